//! The people who have joined, and how often each may ask.

use std::time::{Duration, Instant};

use crate::report::words::inert;
use anyhow::{Result, bail};

use super::access::Token;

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

struct Person {
    name: String,
    token: Token,
    rate: Rate,
}

#[derive(Default)]
pub struct Room {
    people: Vec<Person>,
    door: Rate,
}

impl Room {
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
        Ok(token)
    }

    pub fn remove(&mut self, name: &str) {
        self.people.retain(|person| person.name != name);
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
