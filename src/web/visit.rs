//! One request: who sends it, from which tab, and about which exploration.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};

use super::access::Role;
use super::game::Game;
use super::messages::State;
use super::server::{Open, Server};
use crate::app::Error;
use crate::model::lock;

pub struct Visit {
    pub server: Arc<Server>,
    pub role: Role,
    /// The exploration that the tab's address names.
    pub address: Option<String>,
    pub tab: String,
    /// It is set once the page has stopped waiting for the reply.
    pub is_abandoned: Arc<AtomicBool>,
}

impl Visit {
    /// The exploration that it is about. For a guest that is always the room's.
    pub fn open(&self) -> Result<Arc<Open>> {
        let id = self.own_address().or_else(|| self.server.shared());
        self.server.find(&id.context("no exploration is open. Choose one on the start page")?)
    }

    fn own_address(&self) -> Option<String> {
        self.address.clone().filter(|_| self.role == Role::Host)
    }

    pub fn with_game<T>(&self, work: impl FnOnce(&mut Game) -> Result<T>) -> Result<T> {
        work(&mut lock(&self.open()?.game))
    }

    /// The same, unless the page saw another exploration, or saw it in the other direction.
    pub fn with_named<T>(
        &self,
        name: &str,
        work: impl FnOnce(&mut Game) -> Result<T>,
    ) -> Result<T> {
        self.with_game(|game| match game.name() == name {
            true => work(game),
            false => Err(Error::from(crate::explore::Error::Stale).into()),
        })
    }

    /// The people who vote on `open`, if a room is at it.
    pub fn people(&self, open: &Open) -> Option<Vec<String>> {
        let room = lock(&self.server.room);
        (self.server.access.is_shared() && room.exploration.as_ref() == Some(&open.path))
            .then(|| room.names())
    }

    pub fn state(&self) -> State {
        let (server, open) = (&self.server, self.open());
        let game = open.as_ref().ok().map(|open| (lock(&open.game), open));
        let version = *server.news.0.borrow();
        let guest = if let Role::Guest(name) = &self.role { Some(name.clone()) } else { None };
        let game = game.map(|(game, open)| game.state(guest.as_deref(), self.people(open)));
        if guest.is_some() {
            return State { version, guest, game, ..State::default() };
        }
        let pages = lock(&server.waiting)
            .get(&self.tab)
            .cloned()
            .or(open.as_ref().ok().map(|own| own.pages.clone()));
        State {
            version,
            guest,
            game,
            invitations: server.access.invitations(),
            progress: pages.and_then(|own| lock(&own.stage).clone()),
            lost: self.own_address().and(open.err()).map(|error| error.to_string()),
        }
    }
}
