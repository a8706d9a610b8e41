//! What the server holds: the explorations that are open, and the room.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use hashbrown::HashMap;

use super::access::Access;
use super::game::Game;
use super::pages::{News, Pages};
use super::room::Room;
use super::saved::{self, Shelf};
use crate::app::{App, Dialogue, Start, Target};
use crate::model::lock;

/// How many explorations stay in memory. The others are read again when a page asks for them.
const MAX_OPEN: usize = 8;

/// An exploration that is open.
pub struct Open {
    pub id: String,
    pub path: PathBuf,
    pub game: Mutex<Game>,
    pub pages: Pages,
    /// Its own, so that progress shows on its pages alone.
    pub app: App,
}

pub struct Server {
    pub app: App,
    pub access: Access,
    pub expert: Option<String>,
    pub room: Mutex<Room>,
    pub news: News,
    pub shelf: Shelf,
    /// The one that was used last comes last.
    pub open: Mutex<Vec<Arc<Open>>>,
    /// The files of all that have been open, wherever they are.
    pub paths: Mutex<HashMap<String, PathBuf>>,
    /// The tabs that wait for an exploration to open.
    pub waiting: Mutex<HashMap<String, Pages>>,
}

impl Server {
    /// Gives a dialogue its address. If its file is open already, that game goes on.
    pub fn adopt(&self, mut dialogue: Dialogue) -> Result<Arc<Open>> {
        let pages = Pages::new(&self.news);
        let app = dialogue.app().through(Arc::new(pages.clone()));
        dialogue.speak_through(&app);
        let path = saved::absolute(
            dialogue.exploration().home().path().context("the exploration has no file")?,
        );
        let (id, game) = (saved::id(&path), Game::new(dialogue, &path)?.into());
        lock(&self.paths).insert(id.clone(), path.clone());
        let (shared, mut all) = (lock(&self.room).exploration.clone(), lock(&self.open));
        if let Some(earlier) = all.iter().find(|own| own.id == id) {
            return Ok(Arc::clone(earlier));
        }
        // One without a file would have to be fetched again, so it goes last.
        let idle = (0..all.len()).filter(|&at| Some(&all[at].path) != shared.as_ref());
        if let Some(at) =
            idle.min_by_key(|&at| !all[at].path.exists()).filter(|_| all.len() >= MAX_OPEN)
        {
            all.remove(at);
        }
        let open = Arc::new(Open { id, path, game, pages, app });
        all.push(Arc::clone(&open));
        Ok(open)
    }

    /// The file of the exploration with this id.
    pub fn path(&self, id: &str) -> Result<PathBuf> {
        let known = [lock(&self.paths).get(id).cloned(), lock(&self.room).exploration.clone()];
        let is_meant = |path: &PathBuf| saved::id(path) == id && path.exists();
        let listed = || saved::files().into_iter().map(|own| own.1).find(is_meant);
        known.into_iter().flatten().find(is_meant).or_else(listed).context(
            "that exploration is not here any more. It was deleted or moved, or had no answer yet. If it is in another directory, open it with `implicata serve FILE`",
        )
    }

    /// The exploration with this id, which is read if it is not open.
    pub fn find(&self, id: &str) -> Result<Arc<Open>> {
        let mut all = lock(&self.open);
        if let Some(at) = all.iter().position(|own| own.id == id) {
            all[at..].rotate_left(1);
            return Ok(Arc::clone(&all[all.len() - 1]));
        }
        drop(all);
        self.adopt(self.app.resume(&self.path(id)?, &Target::default(), &Start::default())?)
    }

    /// The id of the exploration that the room is at.
    pub fn shared(&self) -> Option<String> {
        lock(&self.room).exploration.as_deref().map(saved::id)
    }

    pub fn delete(&self, id: &str) -> Result<()> {
        let path = self.path(id)?;
        std::fs::remove_file(&path)
            .map_err(|error| anyhow::anyhow!("cannot delete {}: {error}", path.display()))?;
        lock(&self.open).retain(|own| own.id != id);
        if self.shared().as_deref() == Some(id) {
            lock(&self.room).move_to(None);
        }
        Ok(())
    }

    /// Takes in background counts and other processes' answers, wherever no request is at work.
    pub fn catch_up(&self) {
        let all = lock(&self.open).clone();
        for open in all {
            if open.game.try_lock().is_ok_and(|mut game| game.catch_up()) {
                self.news.announce();
            }
        }
    }
}
