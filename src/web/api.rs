//! What the page can ask for, and who may.

use anyhow::{Context, Result, bail};
use implicata::app::{App, Request};
use implicata::report::{Format, Report};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::access::Role;
use super::game::Game;
use super::{Server, announce, findings, lattice, lock};

pub struct Call {
    pub role: Role,
    pub action: String,
    pub uri: axum::http::Uri,
    pub body: bytes::Bytes,
}

pub enum Reply {
    Json(Value),
    /// A file, with notes for its reader.
    File(Vec<u8>, Vec<String>),
}

#[derive(Debug, thiserror::Error)]
#[error("that question is no longer the current one, so nothing was stored")]
pub struct Stale;

impl Role {
    pub fn may(&self, action: &str) -> bool {
        match self {
            Self::Host => !matches!(action, "join" | "vote"),
            Self::Guest(_) => matches!(action, "state" | "vote" | "items"),
            Self::Invited => action == "join",
        }
    }
}

/// An answer or a vote, with the stamp of the question that its sender saw.
#[derive(Deserialize)]
struct Stamped {
    stamp: String,
    #[serde(flatten)]
    request: Map<String, Value>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

impl Call {
    fn read<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_slice(&self.body)?)
    }

    fn stamped(&self) -> Result<(String, Request)> {
        let Stamped { stamp, request } = self.read()?;
        Ok((stamp, Request::from_fields(request)?))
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

    /// Runs `work`, tells every page, and adds the new state to its reply.
    fn change(&self, role: &Role, work: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let result = work();
        // Even a refusal can bring news, such as another process's answers.
        announce(&self.version);
        let mut reply = result?;
        reply["state"] = self.state(role);
        Ok(reply)
    }

    fn play(&self, role: &Role, work: impl FnOnce(&mut Game) -> Result<Value>) -> Result<Value> {
        self.change(role, || self.with_game(work))
    }

    pub fn call(&self, call: &Call) -> Result<Reply> {
        let role = &call.role;
        Ok(Reply::Json(match (call.action.as_str(), role) {
            ("state", _) => self.state(role),
            ("codes", _) => json!({"codes": self.access.codes()?}),
            ("choices", _) => self.choices(),
            ("complete", _) => self.complete(&call.read()?)?,
            ("open", _) => self.change(role, || self.open(&call.read()?))?,
            ("upload", _) => self.change(role, || self.upload(&call.uri, &call.body))?,
            ("answer", _) => {
                let (stamp, request) = call.stamped()?;
                self.play(role, |game| game.answer(&stamp, request, self.expert.as_deref()))?
            }
            ("vote", Role::Guest(name)) => {
                let (stamp, request) = call.stamped()?;
                self.play(role, |game| game.vote(&stamp, name, request))?
            }
            ("join", _) => {
                let token = lock(&self.room).join(&call.read::<Named>()?.name)?;
                announce(&self.version);
                json!({"token": token.text()})
            }
            ("reveal", _) => self.play(role, |game| {
                game.moderate(&call.read::<Stamped>()?.stamp, |ballot| ballot.reveal())
            })?,
            ("set-aside", _) => {
                let Named { name } = call.read()?;
                self.play(role, |game| {
                    game.moderate(&call.read::<Stamped>()?.stamp, |ballot| ballot.set_aside(&name))
                })?
            }
            ("remove", _) => self.change(role, || {
                let Named { name } = call.read()?;
                lock(&self.room).remove(&name);
                lock(&self.game).iter_mut().for_each(|game| game.ballot.withdraw(&name));
                Ok(json!({}))
            })?,
            ("items", _) => {
                self.with_game(|game| findings::items(game, &call.read()?, *role == Role::Host))?
            }
            ("findings", _) => self.with_game(|game| findings::panel(game, &call.read()?))?,
            ("why", _) => self.with_game(|game| findings::why(game, &call.read()?))?,
            ("repair", _) => self.with_game(|game| {
                Ok(game.session.respond(Request::Repair(call.read()?), None)?)
            })?,
            ("lattice", _) => lattice::drawing(self, &call.read()?)?,
            ("concept", _) => {
                self.with_game(|game| lattice::concept(game.exploration(), &call.read()?))?
            }
            ("like", _) => {
                let data = self.with_game(|game| Ok(game.exploration().data().clone()))?;
                let report = Report::like(&data, &App::like(&data, &call.read()?)?)?;
                return Ok(Reply::File(report.to_bytes(Format::Json)?, Vec::new()));
            }
            ("download", _) => {
                return findings::download(self, &call.read()?)
                    .map(|(bytes, notes)| Reply::File(bytes, notes));
            }
            (other, _) => bail!("there is no action {other:?}"),
        }))
    }

    /// Everything that `role` may see of the game and the room.
    fn state(&self, role: &Role) -> Value {
        let game = lock(&self.game);
        let (version, people) = (*self.version.borrow(), lock(&self.room).names());
        let guest = if let Role::Guest(name) = role { Some(name.as_str()) } else { None };
        let mut state = json!({
            "version": version,
            "guest": guest,
            "game": game.as_ref().map(|game| game.state(guest, &people)),
        });
        if guest.is_none() {
            state["invitations"] = self.access.invitations().into();
            state["progress"] = self.progress.state();
        }
        state
    }
}
