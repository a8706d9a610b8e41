//! What the terminal shows, and what it remembers of that.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use super::card::{Card, PAGE};
use super::input::Input;
use crate::analysis::Example;
use crate::app::Dialogue;
use crate::cli::console::width;
use crate::explore::{Question, Subject, completeness};
use crate::model::Snapshot;
use crate::report::words::{self, Words, counted, fitted, hanging, number};
use anyhow::Result;
use crossterm::cursor::MoveToPreviousLine;
use crossterm::execute;
use crossterm::terminal::{Clear, ClearType};

/// How long to wait at the end for counts that are on their way, so that they are not asked again.
pub const LINGER: Duration = Duration::from_secs(3);

/// A command on the exploration's file, quoted so that it can be pasted into a shell.
pub fn command(name: &str, dialogue: &Dialogue) -> String {
    let path = dialogue.exploration().home().path().map(crate::flags::path).unwrap_or_default();
    let objects = if dialogue.exploration().perspective().subject == Subject::Objects {
        " --objects"
    } else {
        ""
    };
    format!(
        "implicata {name} {path}{objects}{}",
        if dialogue.app().is_offline() { " --offline" } else { "" }
    )
}

pub struct Terminal<'a> {
    pub dialogue: &'a mut Dialogue,
    pub expert: Option<String>,
    pub input: Input,
    pub width: usize,
    pub question: Option<Question>,
    /// The items on the screen, and how many came before them.
    pub examples: Vec<Example>,
    skipped: usize,
    /// The lines of the card, while it is the last thing on the screen.
    pub height: Option<usize>,
    /// The last key, and when its effect was shown.
    pub pressed: Option<(char, Instant)>,
}

pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

impl<'d> Terminal<'d> {
    pub fn new(dialogue: &'d mut Dialogue, expert: Option<String>) -> Self {
        let (question, examples, skipped, height, pressed) = Default::default();
        let width = width(&std::io::stdout()).unwrap_or(80);
        Self {
            dialogue,
            expert,
            input: Input::new(),
            width,
            question,
            examples,
            skipped,
            height,
            pressed,
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.dialogue.exploration().view().snapshot()
    }

    pub fn words(&self) -> Words<'_> {
        Words(self.snapshot())
    }

    pub fn say(&self, text: &str) -> Result<()> {
        self.list("", text)
    }

    pub fn list(&self, lead: &str, text: &str) -> Result<()> {
        print(&hanging(lead, text, Some(self.width)))
    }

    pub fn greet(&self) -> Result<()> {
        self.dialogue.opening().iter().try_for_each(|line| self.say(line))?;
        if let rules @ 1.. = self.dialogue.exploration().accepted() {
            let missing = counted(self.dialogue.exploration().missing(), "missing statement");
            let (rules, within) = (counted(rules, "accepted rule"), self.words().within());
            self.say(&format!("So far: {rules} and {missing}{within}. Press j for the worklist."))?;
        }
        if let count @ 1.. = self.dialogue.exploration().proposals().len() {
            self.say(&format!("Press c to review {}.", counted(count, "proposal")))?;
        }
        print(&words::inert(&format!("Resume with: {}", command("explore", self.dialogue))))
    }

    fn card<'a>(&'a self, question: &'a Question) -> Card<'a> {
        let unknown = self.dialogue.why_unknown(&question.evidence.rule);
        Card { words: self.words(), question, examples: &self.examples, unknown, width: self.width }
    }

    fn turn_page(&mut self, skipped: usize) -> Result<()> {
        let all = self.dialogue.exploration_mut().examples(skipped + PAGE)?;
        // A long checklist leaves less room on a screen of 24 lines.
        let parts = self.question.as_ref().map_or(0, |question| question.evidence.parts.len());
        let lines = all.first().map_or(1, |own| 1 + usize::from(own.item.value.is_some()));
        let page = (12usize.saturating_sub(parts) / lines).clamp(2, PAGE);
        self.skipped = if all.len() > skipped { skipped } else { 0 };
        self.examples = all.into_iter().skip(self.skipped).take(page).collect();
        Ok(())
    }

    pub fn present(&mut self) -> Result<()> {
        self.show(0)
    }

    fn values_key(&self) -> &'static str {
        if self.dialogue.offers_values() { "[=] ask about values  " } else { "" }
    }

    fn show(&mut self, skipped: usize) -> Result<()> {
        self.question = self.dialogue.question()?;
        if let Some(notice) =
            self.question.as_ref().and_then(|question| self.dialogue.notice(question.motive))
        {
            print("")?;
            self.say(&notice)?;
            self.say("For another scope, start again with --class, --where or --preset.")?;
            // A person stops here, so that a hasty key answers nothing. Piped keys are meant for the questions.
            if self.input.is_terminal() {
                self.question = None;
                return self.say(&format!(
                    "[j] work through the list  {}[m] weak questions  [r]ule  [u]ndo  [q]uit",
                    self.values_key()
                ));
            }
        }
        self.turn_page(skipped)?;
        let Some(question) = &self.question else {
            let completeness = completeness(self.dialogue.exploration_mut())?;
            print("")?;
            self.say(&format!("Nothing is left to ask. {}", words::completeness(completeness)))?;
            return self.say(&format!(
                "{}[r]ule of your own  [a]dd attributes  [v] revisit  [u]ndo  [q]uit  [?]",
                self.values_key()
            ));
        };
        let (card, exploration) = (self.card(question), self.dialogue.exploration());
        let heading = card.heading(self.dialogue.moves() + 1, exploration.missing());
        let text = [heading, card.counts(), card.items(), card.keys()].join("\n");
        self.height = Some(text.lines().count());
        print(&text)
    }

    /// Shows the question again with the whole scope's counts, in place if nothing came after it.
    pub fn update(&mut self) -> Result<()> {
        if let Some(height) = self.height.filter(|_| std::io::stdout().is_terminal()) {
            // The line of the prompt goes too.
            execute!(
                std::io::stdout(),
                MoveToPreviousLine(height as u16 + 1),
                Clear(ClearType::FromCursorDown)
            )?;
        }
        self.show(self.skipped)
    }

    pub fn more(&mut self) -> Result<()> {
        self.turn_page(self.skipped + self.examples.len())?;
        if self.skipped == 0 {
            self.say("There are no further items.")?;
        }
        self.question.iter().try_for_each(|question| print(&self.card(question).items()))
    }

    /// A few entries for each reason, `limit` in all.
    pub fn worklist(&self, limit: usize) -> Result<()> {
        let missing = counted(self.dialogue.exploration().missing(), "missing statement");
        self.say(&format!("{missing}{}.", self.words().within()))?;
        for group in self.dialogue.groups(3)?.into_iter().take(limit.div_ceil(3)) {
            self.say(&format!(
                "{} without {}{}:",
                number(group.total as u64),
                self.words().attribute(&group.attribute),
                group.held
            ))?;
            for item in group.items {
                let line = format!(
                    "  {} {}",
                    fitted(&item.label, self.width.clamp(60, 80) - 45),
                    item.url.unwrap_or_default()
                );
                print(line.trim_end())?;
                item.value_label.into_iter().try_for_each(|value| self.list("    → ", &value))?;
            }
        }
        Ok(())
    }

    pub fn part(&mut self) -> Result<()> {
        print("")?;
        if !self.dialogue.exploration().home().is_saved() {
            return self.say("Nothing was answered, so no file was saved.");
        }
        if !self.snapshot().items().is_empty() && !self.snapshot().provenance().transposed {
            self.worklist(12)?;
        }
        print("")?;
        let next = [("Worklist", "missing"), ("Report", "report"), ("Resume", "explore")];
        for (purpose, name) in &next[usize::from(self.snapshot().provenance().transposed)..] {
            print(&words::inert(&format!("{purpose:>8}: {}", command(name, self.dialogue))))?;
        }
        self.dialogue.collect(if self.input.is_terminal() { Duration::ZERO } else { LINGER })?;
        Ok(())
    }
}
