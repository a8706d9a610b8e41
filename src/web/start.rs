//! The start page: what can be opened, and opening it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, bail};
use axum::extract::Query;
use implicata::app::{
    App, Frontend, Preset, Start, Target, data_directory, is_exploration, new_file,
};
use implicata::explore::Mode;
use implicata::model::OutputError;
use implicata::source::Event;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::game::Game;
use super::{Server, announce, lock};

/// How many files of a directory are looked at.
const MAX_FILES: usize = 5000;

/// What a fetch is doing.
pub struct Progress {
    stage: Mutex<Option<Stage>>,
    version: watch::Sender<u64>,
}

#[derive(Default, serde::Serialize)]
struct Stage {
    name: &'static str,
    done: u64,
    total: Option<u64>,
    notice: String,
}

impl Progress {
    pub fn new(version: watch::Sender<u64>) -> Self {
        Self { stage: Mutex::default(), version }
    }

    pub fn state(&self) -> Value {
        json!(*lock(&self.stage))
    }
}

impl Frontend for Progress {
    fn tell(&self, event: Event) {
        let mut stage = lock(&self.stage);
        match event {
            Event::Stage(name, total) => *stage = Some(Stage { name, total, ..Stage::default() }),
            Event::Bytes(total) => {
                *stage = Some(Stage { name: "reading", total, ..Stage::default() })
            }
            Event::Advance(units) => stage.iter_mut().for_each(|stage| stage.done += units),
            Event::Notice(notice) => stage.get_or_insert_default().notice = notice,
        }
        announce(&self.version);
    }

    fn settle(&self) {
        *lock(&self.stage) = None;
    }
}

/// The start form's answer to Wikimedia's request for a contact.
struct Introduced(Arc<Progress>, Option<String>);

impl Frontend for Introduced {
    fn tell(&self, event: Event) {
        self.0.tell(event);
    }

    fn ask_contact(&self) -> Option<String> {
        self.1.clone()
    }
}

/// The start form. Without a choice it opens the sample.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Form {
    saved: Option<PathBuf>,
    preset: Option<String>,
    classes: Vec<String>,
    attributes: Vec<String>,
    blank: bool,
    /// The name of an uploaded file.
    name: String,
    mode: Option<Mode>,
    closed_world: bool,
    language: Option<String>,
    contact: Option<String>,
}

#[derive(Deserialize)]
pub struct Typed {
    text: String,
    property: bool,
    language: Option<String>,
}

/// The explorations in the data directory and the working directory, the latest first.
fn saved() -> Vec<(jiff::Timestamp, PathBuf)> {
    let directories = [data_directory(), std::env::current_dir().ok()].into_iter().flatten();
    let files = directories
        .flat_map(|directory| directory.read_dir().into_iter().flatten().take(MAX_FILES));
    let dated = |path: PathBuf| {
        is_exploration(&path)
            .ok()?
            .then_some((path.metadata().ok()?.modified().ok()?.try_into().ok()?, path))
    };
    let mut saved: Vec<_> = files.filter_map(|file| dated(file.ok()?.path())).collect();
    saved.sort_by(|a, b| b.cmp(a));
    saved.dedup();
    saved
}

impl Server {
    pub fn choices(&self) -> Value {
        let file = |(time, path): (_, PathBuf)| json!({"path": path.to_str(), "name": path.file_stem().map(|stem| stem.to_string_lossy()), "changed": time});
        json!({
            "presets": Preset::all(),
            "saved": Vec::from_iter(saved().into_iter().map(file)),
            "language": self.app.chosen_language(),
            "endpoint": self.app.endpoint_address(),
        })
    }

    pub fn complete(&self, Typed { text, property, language }: &Typed) -> Result<Value> {
        Ok(
            json!({"candidates": self.app.clone().in_language(language.clone()).complete(text, *property)?}),
        )
    }

    pub fn open(&self, form: &Form) -> Result<Value> {
        // A page names no path of its own, only one that it was offered.
        let is_offered = |path: &PathBuf| {
            path.canonicalize().is_ok_and(|path| {
                saved().iter().any(|own| own.1.canonicalize().is_ok_and(|own| own == path))
            })
        };
        if form.saved.as_ref().is_some_and(|path| !is_offered(path)) {
            bail!(
                "that exploration is not in the data directory or the working directory. Open it with `implicata serve FILE`"
            );
        }
        self.begin(form.saved.as_deref(), form)
    }

    pub fn upload(&self, uri: &axum::http::Uri, bytes: &[u8]) -> Result<Value> {
        let Query(form) = Query::<Form>::try_from_uri(uri)?;
        let is_plain = |c: char| c.is_alphanumeric() || "._- ".contains(c);
        let name: String =
            form.name.trim_start_matches('.').chars().filter(|&c| is_plain(c)).take(100).collect();
        let directory =
            tempfile::tempdir().context("cannot keep the upload. Check the temporary directory")?;
        let path = directory.path().join(Path::new(&name).file_name().unwrap_or("upload".as_ref()));
        std::fs::write(&path, bytes).context("cannot keep the upload. Check the free space")?;
        let in_users_words = |error: anyhow::Error| {
            anyhow!(error.to_string().replace(&path.display().to_string(), &name))
        };
        if !is_exploration(&path)? {
            return self.begin(Some(&path), &form).map_err(in_users_words);
        }
        // Further answers need a file that lasts.
        self.app.open_exploration(&path).map_err(|error| in_users_words(error.into()))?;
        let copy = new_file(Some(&path), &Target::default())?;
        copy.write::<OutputError>(|out| out.write_all(bytes).map(Ok))?;
        self.begin(Some(copy.path()), &Form::default())
    }

    fn begin(&self, path: Option<&Path>, form: &Form) -> Result<Value> {
        let target = Target {
            class: form.classes.clone(),
            preset: form.preset.clone(),
            attributes: form.attributes.clone(),
            ..Target::default()
        };
        let start = Start {
            mode: form.mode,
            closed_world: form.closed_world,
            blank: form.blank,
            ..Start::default()
        };
        let frontend = Arc::new(Introduced(self.progress.clone(), form.contact.clone()));
        let app: App = self.app.through(frontend).in_language(form.language.clone());
        let is_fetch = path.is_none() && !form.blank && !form.attributes.is_empty();
        let session = if is_fetch { app.fetching() } else { app }.explore(path, &target, &start);
        self.progress.settle();
        let game = Game::new(session?)?;
        *lock(&self.game) = Some(game);
        Ok(json!({}))
    }
}
