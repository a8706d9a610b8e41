//! The room: its links, the people who have joined, and how often each may ask.
//!
//! It is kept in a file of its own, since an exploration gets passed around and must hold no secret.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::access::Token;
use crate::app::data_directory;
use crate::report::words::inert;

/// How long the links outlast the server.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

const MAX_PEOPLE: usize = 200;
const MAX_NAME: usize = 40;
/// The requests that a guest may make in one window.
const GUEST_RATE: usize = 200;
/// The same, for all who have the link and have not joined yet.
const DOOR_RATE: usize = 1000;
const WINDOW: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Rate {
    since: Option<Instant>,
    requests: usize,
}

impl Rate {
    fn allows(&mut self, most: usize) -> bool {
        if self.since.is_none_or(|since| since.elapsed() > WINDOW) {
            *self = Self { since: Some(Instant::now()), requests: 0 };
        }
        self.requests += 1;
        self.requests <= most
    }
}

#[derive(Serialize, Deserialize)]
struct Person {
    name: String,
    token: Token,
    #[serde(skip)]
    rate: Rate,
}

#[derive(Serialize, Deserialize)]
pub struct Room {
    /// The host's token, and the invitation's.
    pub tokens: [Token; 2],
    people: Vec<Person>,
    /// The file of the exploration that guests see, and that an address without one means.
    pub exploration: Option<PathBuf>,
    /// All that it has been at. A restart on any of these goes on with the same room.
    visited: BTreeSet<PathBuf>,
    #[serde(skip)]
    door: Rate,
    #[serde(skip)]
    file: Option<PathBuf>,
}

impl Room {
    /// A room that nobody is invited to, and that is not kept.
    pub fn new() -> Result<Self> {
        let (people, exploration, visited, door, file) = Default::default();
        Ok(Self {
            tokens: [Token::new()?, Token::new()?],
            people,
            exploration,
            visited,
            door,
            file,
        })
    }

    /// The room at `port`. It goes on from the last run, unless that was about another
    /// `exploration`, ended over a day ago, or `is_new` says otherwise.
    pub fn at(port: u16, exploration: Option<&Path>, is_new: bool) -> Result<Self> {
        let file = data_directory().map(|own| own.join("rooms").join(format!("{port}.json")));
        let read = |file: &PathBuf| {
            let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
            let room: Self = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
            let is_same = exploration.is_none_or(|own| {
                room.visited.contains(own) || !room.visited.iter().any(|earlier| earlier.exists())
            });
            (is_same && age < LIFETIME && !is_new).then_some(room)
        };
        Ok(Self { file: file.clone(), ..file.as_ref().and_then(read).map_or_else(Self::new, Ok)? })
    }

    /// Writes the file, which only its owner can read. The room goes on if that fails.
    pub fn keep(&self) {
        let Some((file, directory)) = self.file.as_ref().and_then(|own| Some((own, own.parent()?)))
        else {
            return;
        };
        let write = || -> Result<()> {
            std::fs::create_dir_all(directory)?;
            let temporary = tempfile::NamedTempFile::new_in(directory)?;
            std::fs::write(&temporary, serde_json::to_vec(self)?)?;
            Ok(temporary.persist(file).map(drop)?)
        };
        if let Err(error) = write() {
            eprintln!(
                "Cannot write {}: {error}. After a restart the links will change.",
                file.display()
            );
        }
    }

    pub fn move_to(&mut self, exploration: Option<PathBuf>) {
        self.visited.extend(exploration.clone());
        self.exploration = exploration;
        self.keep();
    }

    pub fn names(&self) -> Vec<String> {
        self.people.iter().map(|person| person.name.clone()).collect()
    }

    pub fn join(&mut self, name: &str) -> Result<Token> {
        let name = inert(name).split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_NAME).contains(&name.chars().count()) {
            bail!("give a name of 1 to {MAX_NAME} characters");
        }
        if self.people.iter().any(|person| person.name.to_lowercase() == name.to_lowercase()) {
            bail!(
                "someone here is called {name} already. Choose another name, or ask the host to remove that one"
            );
        }
        if self.people.len() >= MAX_PEOPLE {
            bail!("the room is full, at {MAX_PEOPLE} people. Ask the host to remove someone");
        }
        let token = Token::new()?;
        self.people.push(Person { name, token: token.clone(), rate: Rate::default() });
        self.keep();
        Ok(token)
    }

    pub fn remove(&mut self, name: &str) {
        self.people.retain(|person| person.name != name);
        self.keep();
    }

    /// The name behind a token, and whether they are within their rate.
    pub fn recognise(&mut self, token: &str) -> Option<(String, bool)> {
        let person = self.people.iter_mut().find(|person| person.token.is(token))?;
        Some((person.name.clone(), person.rate.allows(GUEST_RATE)))
    }

    /// Whether one more stranger may knock.
    pub fn is_open(&mut self) -> bool {
        self.door.allows(DOOR_RATE)
    }
}
