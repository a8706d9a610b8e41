//! The start page: what can be opened, and opening it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::app::{App, Frontend, Preset, Start, Target, data_directory, is_exploration, new_file};
use crate::model::OutputError;
use anyhow::{Context, Result, anyhow, bail};
use axum::extract::Query;

use super::game::Game;
use super::messages::{Form, Reply, Saved};
use super::server::{Page, Server, lock};

/// How many files of a directory are looked at.
const MAX_FILES: usize = 5000;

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
    pub fn choices(&self) -> Reply {
        let file = |(changed, path): (_, PathBuf)| {
            Some(Saved {
                path: path.to_str()?.into(),
                name: path.file_stem()?.to_str()?.into(),
                changed,
            })
        };
        let (language, endpoint) =
            (self.app.chosen_language().map(str::to_owned), self.app.endpoint_address());
        Reply::Choices {
            presets: Preset::all(),
            saved: saved().into_iter().filter_map(file).collect(),
            language,
            endpoint,
        }
    }

    pub fn open(&self, form: &Form) -> Result<()> {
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

    pub fn upload(&self, uri: &axum::http::Uri, bytes: &[u8]) -> Result<()> {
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
        let copy = new_file(&path.file_stem().unwrap_or_default().to_string_lossy())?;
        copy.write::<OutputError>(|out| out.write_all(bytes).map(Ok))?;
        self.begin(Some(copy.path()), &Form::default())
    }

    fn begin(&self, path: Option<&Path>, form: &Form) -> Result<()> {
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
        let frontend = Arc::new(Page { contact: form.contact.clone(), ..self.page.clone() });
        let app: App = self.app.through(frontend).in_language(form.language.clone());
        let is_fetch = path.is_none() && !form.blank && !form.attributes.is_empty();
        let dialogue = if is_fetch { app.fetching() } else { app }.explore(path, &target, &start);
        self.page.settle();
        *lock(&self.game) = Some(Game::new(dialogue?)?);
        Ok(())
    }
}
