//! The start page: what can be opened, and opening it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use axum::extract::Query;

use super::messages::{Form, Reading, Reply};
use super::pages::Pages;
use super::visit::Visit;
use crate::app::{App, Dialogue, Error, Preset, Start, Target, is_exploration, new_file};
use crate::model::lock;
use crate::model::{OutputError, Snapshot};
use crate::report::words::{Words, counted};

/// How many objects of an upload are shown before it is explored, and how many attributes of each.
const SHOWN: (usize, usize) = (5, 12);

fn reading(data: &Snapshot) -> Result<Reading> {
    let row = |key| {
        let has = data.row(key)?.has;
        let more = (has.len() > SHOWN.1).then(|| format!("{} more", has.len() - SHOWN.1));
        Ok((
            data.item(key)?.label,
            data.labels(has.iter().take(SHOWN.1)).into_iter().chain(more).collect(),
        ))
    };
    let mut lines = Words(data).provenance();
    lines.push(format!("{} in all.", counted(data.attributes().count(), "attribute")));
    Ok(Reading { lines, rows: data.keys().take(SHOWN.0).map(row).collect::<Result<_>>()? })
}

impl Form {
    fn target(&self) -> Target {
        Target {
            class: self.classes.clone(),
            with: self.with.clone(),
            without: self.without.clone(),
            listed: Some(self.items.clone()).filter(|own| !own.trim().is_empty()),
            preset: self.preset.clone(),
            attributes: self.attributes.clone(),
            layout: self.layout,
            ..Target::default()
        }
    }

    fn start(&self) -> Start {
        Start {
            mode: self.mode,
            closed_world: self.closed_world,
            blank: self.blank,
            ..Start::default()
        }
    }
}

impl Visit {
    pub fn choices(&self) -> Reply {
        let app = &self.server.app;
        Reply::Choices {
            presets: Preset::all(),
            language: app.chosen_language().map(str::to_owned),
            endpoint: app.endpoint_address(),
        }
    }

    pub fn begin(&self, form: &Form) -> Result<Reply> {
        if let Some(examples) = &form.like {
            let journal =
                self.with_game(|game| Ok(game.dialogue.exploration().journal().clone()))?;
            let start = Start { closed_world: journal.settings.closed_world, ..form.start() };
            return self.wait_for(form, |app| app.explore_like(&journal.data, examples, &start));
        }
        let is_fetch = !form.blank && !form.attributes.is_empty();
        self.wait_for(form, |app| {
            if is_fetch { app.fetching() } else { app }.explore(None, &form.target(), &form.start())
        })
    }

    pub fn upload(&self, uri: &axum::http::Uri, bytes: &[u8]) -> Result<Reply> {
        let Query(form) = Query::<Form>::try_from_uri(uri)?;
        let is_plain = |c: char| c.is_alphanumeric() || "._- ".contains(c);
        let name: String =
            form.name.trim_start_matches('.').chars().filter(|&c| is_plain(c)).take(100).collect();
        let directory =
            tempfile::tempdir().context("cannot keep the upload. Check the temporary directory")?;
        let path = directory.path().join(Path::new(&name).file_name().unwrap_or("upload".as_ref()));
        std::fs::write(&path, bytes).context("cannot keep the upload. Check the free space")?;
        let open = || -> Result<Reply> {
            if is_exploration(&path)? {
                // Further answers need a file that lasts.
                self.server.app.open_exploration(&path)?;
                let copy = new_file(&path.file_stem().unwrap_or_default().to_string_lossy())?;
                copy.write::<OutputError>(|out| out.write_all(bytes).map(Ok))?;
                self.wait_for(&form, |app| {
                    app.resume(copy.path(), &Target::default(), &Start::default())
                })
            } else if form.preview {
                Ok(Reply::Reading(reading(self.server.app.open(&path, form.layout)?.snapshot())?))
            } else {
                self.wait_for(&form, |app| app.explore(Some(&path), &form.target(), &form.start()))
            }
        };
        open()
            .map_err(|error| anyhow!(error.to_string().replace(&path.display().to_string(), &name)))
    }

    /// Opens an exploration. Only the tab that asked sees the progress, and its leaving ends the work.
    fn wait_for(
        &self,
        form: &Form,
        work: impl FnOnce(App) -> Result<Dialogue, Error>,
    ) -> Result<Reply> {
        let server = &self.server;
        let pages = Pages {
            contact: form.contact.clone(),
            is_abandoned: Arc::clone(&self.is_abandoned),
            ..Pages::new(&server.news)
        };
        lock(&server.waiting).insert(self.tab.clone(), pages.clone());
        let dialogue =
            work(server.app.through(Arc::new(pages.clone())).in_language(form.language.clone()));
        lock(&server.waiting).retain(|_, own| !Arc::ptr_eq(&own.stage, &pages.stage));
        let open = server.adopt(dialogue?)?;
        let mut room = lock(&server.room);
        if server.access.is_shared() && room.exploration.is_none() {
            room.move_to(Some(open.path.clone()));
            server.news.announce();
        }
        Ok(Reply::Open { id: open.id.clone() })
    }
}
