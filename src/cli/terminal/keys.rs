//! The loop that reads keys, and what each key does.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::card::HELP;
use super::input::Key;
use super::screen::{Terminal, print};
use crate::app::{Dialogue, Error};
use crate::explore::Mode;
use crate::report::words;

pub fn run(dialogue: &mut Dialogue, expert: Option<String>) -> Result<()> {
    let mut terminal = Terminal::new(dialogue, expert);
    terminal.greet()?;
    terminal.present()?;
    loop {
        let Terminal { input, dialogue, question, .. } = &mut terminal;
        let news = || {
            Ok(dialogue
                .collect(Duration::ZERO)?
                .iter()
                .any(|rule| question.iter().any(|own| own.evidence.rule == *rule)))
        };
        let result = match input.key(news)? {
            Key::End | Key::Pressed('q') => return terminal.part(),
            Key::Interrupted => terminal.update(),
            Key::Pressed(key) => terminal.act(key),
        };
        let Some(error) = result
            .as_ref()
            .err()
            .and_then(|error| error.downcast_ref::<Error>())
            .filter(|error| error.is_recoverable())
        else {
            result?;
            continue;
        };
        terminal.say(&format!(
            "Not stored: {}",
            words::sentence(&terminal.dialogue.app().worded(error))
        ))?;
        if error.is_stale() {
            terminal.present()?;
        }
    }
}

impl Terminal<'_> {
    fn act(&mut self, key: char) -> Result<()> {
        self.height = None;
        let earlier =
            std::mem::replace(&mut self.lettered, key.is_ascii_uppercase().then(Instant::now));
        // Whoever types AB means two parts of one question, not a part of the next.
        let is_hasty = self.input.is_terminal()
            && earlier.is_some_and(|time| time.elapsed() < Duration::from_millis(700));
        match (key, &self.question) {
            ('A'..='Z', _) if is_hasty => self.say(
                "Not stored: this is a new question. To accept several parts of one, press p.",
            ),
            ('?', _) => print(&format!("  {HELP}")),
            ('l', _) => self.worklist(20),
            ('k', _) => self.explain(),
            ('c', _) => self.review(),
            ('f', _) => self.repair(),
            ('t', _) => self.dialogue.turn().map_err(Into::into).and_then(|()| self.present()),
            ('=', _) => {
                let is_on = self.dialogue.exploration().situation().mode() == Mode::Values;
                self.dialogue.switch(if is_on { Mode::Gaps } else { Mode::Values })?;
                self.present()
            }
            ('m', None) => self.present(),
            ('b', Some(question)) => {
                self.say(&self.words().motive(question.motive, &question.evidence, question.gain))
            }
            ('m', Some(_)) => self.more(),
            _ => self.read_answer(key)?.map_or(Ok(()), |answer| self.submit(answer)),
        }
    }
}
