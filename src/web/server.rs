//! What the server holds, and how pages learn that it has changed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use tokio::sync::watch;

use super::access::{Access, Role};
use super::game::Game;
use super::messages::{Stage, State};
use super::room::Room;
use crate::app::{App, Error, Frontend};
use crate::source::Event;

pub struct Server {
    pub app: App,
    pub access: Access,
    pub expert: Option<String>,
    pub game: Mutex<Option<Game>>,
    pub room: Mutex<Room>,
    pub page: Page,
}

/// The pages, as the front end that `app` speaks to.
#[derive(Clone)]
pub struct Page {
    pub stage: Arc<Mutex<Option<Stage>>>,
    /// It changes whenever a page has something new to show.
    pub version: watch::Sender<u64>,
    /// The start form's answer to Wikimedia's request for a contact.
    pub contact: Option<String>,
}

/// One request's panic must not lock everyone else out. Whatever counts is on disk.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Page {
    pub fn new() -> Self {
        // A page that outlives the server must not mistake the next one's version for its own.
        let version = watch::Sender::new(jiff::Timestamp::now().as_millisecond() as u64);
        Self { stage: Arc::default(), version, contact: None }
    }

    pub fn announce(&self) {
        self.version.send_modify(|version| *version += 1);
    }
}

impl Frontend for Page {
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
        self.announce();
    }

    fn settle(&self) {
        *lock(&self.stage) = None;
    }

    fn ask_contact(&self) -> Option<String> {
        self.contact.clone()
    }
}

impl Server {
    pub fn with_game<T>(&self, work: impl FnOnce(&mut Game) -> Result<T>) -> Result<T> {
        work(
            lock(&self.game)
                .as_mut()
                .context("no exploration is open. Choose one on the start page")?,
        )
    }

    /// The same, unless another exploration has been opened since the page saw the one of this name.
    pub fn with_named<T>(
        &self,
        name: &str,
        work: impl FnOnce(&mut Game) -> Result<T>,
    ) -> Result<T> {
        self.with_game(|game| {
            if game.name() == name {
                work(game)
            } else {
                Err(Error::from(crate::explore::Error::Stale).into())
            }
        })
    }

    pub fn state(&self, role: &Role) -> State {
        let game = lock(&self.game);
        let (version, people) = (*self.page.version.borrow(), lock(&self.room).names());
        let guest = if let Role::Guest(name) = role { Some(name.clone()) } else { None };
        let (invitations, progress) = if guest.is_none() {
            (self.access.invitations(), lock(&self.page.stage).clone())
        } else {
            Default::default()
        };
        State {
            version,
            game: game.as_ref().map(|game| game.state(guest.as_deref(), people)),
            guest,
            invitations,
            progress,
        }
    }
}
