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
            Key::Pressed(key) if terminal.is_hasty(key, "yngsx123456789")? => continue,
            Key::Pressed(key) => {
                let result = terminal.act(key);
                terminal.pressed = Some((key, Instant::now()));
                result
            }
        };
        let is_stale =
            result.as_ref().is_err_and(|error| error.downcast_ref().is_some_and(Error::is_stale));
        terminal.recover(result)?;
        if is_stale {
            terminal.present()?;
        }
    }
}

impl Terminal<'_> {
    /// Says why something could not be done, unless the dialogue cannot go on after that.
    pub(super) fn recover<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        let error = result.as_ref().err().and_then(|error| error.downcast_ref::<Error>());
        let Some(error) = error.filter(|error| error.is_recoverable()) else {
            return result.map(Some);
        };
        self.say(&format!("Not stored: {}", words::sentence(&self.dialogue.app().worded(error))))
            .map(|()| None)
    }

    /// Refuses a key that would answer what nobody has seen: one of `answers` pressed twice, or a
    /// second letter. Whoever types AB means two parts of one question, not a part of the next.
    pub(super) fn is_hasty(&mut self, key: char, answers: &str) -> Result<bool> {
        let earlier = self.pressed.filter(|_| self.input.is_terminal());
        let refusal = match earlier.map(|(own, time)| (own, time.elapsed().as_millis())) {
            Some(('A'..='Z', ..700)) if key.is_ascii_uppercase() => {
                "this is a new question. To accept several parts of one, press p"
            }
            Some((own, ..300)) if own == key && answers.contains(key) => {
                "that key came twice, just as the screen changed"
            }
            _ => return Ok(false),
        };
        (self.height, self.pressed) = (None, Some((key, Instant::now())));
        self.say(&format!("Not stored: {refusal}.")).map(|()| true)
    }

    fn act(&mut self, key: char) -> Result<()> {
        self.height = None;
        match (key, &self.question) {
            ('j', _) => self.walk(),
            ('?', _) => print(HELP),
            ('l', _) => self.worklist(20).and_then(|()| self.say("Press j to work through it.")),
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
