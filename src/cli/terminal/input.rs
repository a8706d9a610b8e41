//! Keys and typed lines, from a terminal or from a pipe.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::{Duration, Instant};

use crate::report::words::inert;
use crossterm::event::{self, Event, KeyCode, KeyModifiers};
use crossterm::terminal;
use inquire::ui::RenderConfig;
use inquire::{InquireError, Text};

const MAX_LINE: u64 = 1 << 20;
/// The words that people type out, though their first letter is the key.
const WORDS: [&str; 7] = ["yes", "no", "skip", "undo", "quit", "done", "later"];
/// The longest pause between two letters of one word.
const TYPING: Duration = Duration::from_millis(500);

/// In a terminal a key acts at once. Piped input gives a key a line, and what follows the key
/// answers its first prompt.
pub struct Input {
    terminal: bool,
    rest: Option<String>,
    /// The latest key with the letters that have continued it as a word, and when the last one came.
    typed: (String, Instant),
}

pub enum Key {
    Pressed(char),
    /// `interrupt` had news.
    Interrupted,
    End,
}

/// Leaves raw mode whatever happens.
struct Raw;

impl Drop for Raw {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}

fn show(text: &str) -> io::Result<()> {
    io::stdout().write_all(text.as_bytes())?;
    io::stdout().flush()
}

fn read_line() -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let length = io::stdin().lock().take(MAX_LINE).read_until(b'\n', &mut line)?;
    if length as u64 == MAX_LINE {
        return Err(io::Error::other("a line of input has over 1 MB. Give a key on each line"));
    }
    Ok((length > 0)
        .then(|| String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_owned()))
}

impl Input {
    pub fn new() -> Self {
        Self {
            terminal: io::stdin().is_terminal(),
            rest: None,
            typed: (String::new(), Instant::now()),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.terminal
    }

    /// The next key. While a terminal is idle, `interrupt` is polled.
    pub fn key(
        &mut self,
        mut interrupt: impl FnMut() -> anyhow::Result<bool>,
    ) -> anyhow::Result<Key> {
        show("> ")?;
        let key = if self.terminal { self.pressed(&mut interrupt)? } else { self.piped()? };
        show(&if let Key::Pressed(key) = key {
            format!("{}\n", inert(&key.to_string()))
        } else {
            "\n".into()
        })?;
        Ok(key)
    }

    /// Whether `key` goes on spelling a word whose first letter has acted already. The n of "undo"
    /// must not answer a question.
    fn continues_word(&mut self, key: char) -> bool {
        let (word, pause) = (format!("{}{key}", self.typed.0), self.typed.1.elapsed());
        let continues = !self.typed.0.is_empty()
            && pause < TYPING
            && WORDS.iter().any(|own| own.starts_with(&word));
        self.typed = (if continues { word } else { key.into() }, Instant::now());
        continues
    }

    fn pressed(
        &mut self,
        interrupt: &mut impl FnMut() -> anyhow::Result<bool>,
    ) -> anyhow::Result<Key> {
        terminal::enable_raw_mode()?;
        let _raw = Raw;
        // The time that the last key took to act is no pause in typing.
        self.typed.1 = Instant::now();
        loop {
            if !event::poll(Duration::from_millis(100))? {
                if interrupt()? {
                    return Ok(Key::Interrupted);
                }
            } else if let Event::Key(key) = event::read()?
                && let (true, KeyCode::Char(pressed)) = (key.is_press(), key.code)
            {
                match (key.modifiers.contains(KeyModifiers::CONTROL), pressed) {
                    (true, 'c' | 'd') => return Ok(Key::End),
                    (true, _) => {}
                    (false, _) if self.continues_word(pressed) => {}
                    (false, _) => return Ok(Key::Pressed(pressed)),
                }
            }
        }
    }

    fn piped(&mut self) -> io::Result<Key> {
        while let Some(line) = read_line()? {
            let (word, rest) = line.split_once(' ').unwrap_or((&line, ""));
            self.rest = Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty());
            // Any other word is a mistake, and its first letter must not pass for an answer.
            match (word.chars().next(), word.chars().count()) {
                (Some(key), 1) => return Ok(Key::Pressed(key)),
                (Some(key), _) if WORDS.contains(&word) => {
                    return Ok(Key::Pressed(key));
                }
                (Some(_), _) => return Ok(Key::Pressed('?')),
                (None, _) => {}
            }
        }
        Ok(Key::End)
    }

    /// A typed line; none if the user backs out, or at the end of input.
    pub fn line(&mut self, prompt: &str) -> anyhow::Result<Option<String>> {
        if self.terminal {
            self.typed.0.clear();
            let plain = RenderConfig::empty()
                .with_prompt_prefix("".into())
                .with_answered_prompt_prefix("".into());
            return match Text::new(&inert(prompt))
                .with_help_message("Esc cancels")
                .with_render_config(plain)
                .prompt()
            {
                Err(InquireError::OperationCanceled | InquireError::OperationInterrupted) => {
                    Ok(None)
                }
                line => Ok(Some(line?.trim().to_owned())),
            };
        }
        show(&format!("{} ", inert(prompt)))?;
        let line = self.rest.take().map_or_else(read_line, |rest| Ok(Some(rest)))?;
        show(&format!("{}\n", inert(line.as_deref().unwrap_or_default())))?;
        Ok(line)
    }
}
