//! `explore` for a person: show a question, read a key, say what it did.

mod answers;
mod detours;

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use crossterm::cursor::MoveToPreviousLine;
use crossterm::execute;
use crossterm::terminal::{Clear, ClearType};
use implicata::analysis::Example;
use implicata::app::{Error, Request, Session};
use implicata::explore::{self, Answer, Attribution, Conflict, Outcome, Question};
use implicata::model::Snapshot;
use implicata::report::words::{self, Words, counted, fitted, hanging, number};

use super::card::{Card, HELP, PAGE};
use super::console::width;
use super::input::{Input, Key};

/// How long to wait at the end for counts that are on their way, so that they are not asked again.
pub const LINGER: Duration = Duration::from_secs(3);

/// A command on the exploration's file, quoted so that it can be pasted into a shell.
pub fn command(name: &str, session: &Session) -> String {
    let exploration = session.exploration();
    let path = exploration.path().map(|path| path.display().to_string()).unwrap_or_default();
    let is_turned = exploration.subject() == explore::Subject::Objects;
    format!(
        "implicata {name} {}{}{}",
        words::argument(&path),
        if is_turned { " --objects" } else { "" },
        session.app().restraints()
    )
}

struct Dialogue<'a> {
    session: &'a mut Session,
    by: Attribution,
    input: Input,
    width: usize,
    question: Option<Question>,
    /// The items on the screen, and how many came before them.
    examples: Vec<Example>,
    skipped: usize,
    /// The lines of the card, while it is the last thing on the screen.
    height: Option<usize>,
    /// When a letter last accepted a part.
    lettered: Option<Instant>,
}

pub fn run(session: &mut Session, by: Attribution) -> Result<()> {
    let width = width(&std::io::stdout()).unwrap_or(80);
    let mut dialogue = Dialogue {
        session,
        by,
        input: Input::new(),
        width,
        question: None,
        examples: Vec::new(),
        skipped: 0,
        height: None,
        lettered: None,
    };
    dialogue.greet()?;
    dialogue.present()?;
    loop {
        let Dialogue { input, session, question, .. } = &mut dialogue;
        let news = || {
            Ok(session
                .collect(Duration::ZERO)?
                .iter()
                .any(|rule| question.iter().any(|q| q.evidence.rule == *rule)))
        };
        let result = match input.key(news)? {
            Key::End | Key::Pressed('q') => return dialogue.part(),
            Key::Interrupted => dialogue.update(),
            Key::Pressed(key) => {
                dialogue.height = None;
                dialogue.act(key)
            }
        };
        match result {
            Err(error) if error.downcast_ref::<Error>().is_some_and(Error::is_recoverable) => {
                dialogue.say(&format!("Not stored: {}", words::sentence(&error.to_string())))?;
                if let Some(Error::Explore(explore::Error::Overtaken)) = error.downcast_ref() {
                    dialogue.present()?;
                }
            }
            other => other?,
        }
    }
}

fn print(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

impl Dialogue<'_> {
    fn snapshot(&self) -> &Snapshot {
        self.session.exploration().view().snapshot()
    }

    fn words(&self) -> Words<'_> {
        Words(self.snapshot())
    }

    fn say(&self, text: &str) -> Result<()> {
        self.list("", text)
    }

    fn list(&self, lead: &str, text: &str) -> Result<()> {
        print(&hanging(lead, text, Some(self.width)))
    }

    fn greet(&self) -> Result<()> {
        let exploration = self.session.exploration();
        Words::opening(exploration).iter().try_for_each(|line| self.say(line))?;
        self.mention_proposals()?;
        print(&words::inert(&format!("Resume with: {}", command("explore", self.session))))
    }

    fn card<'a>(&'a self, question: &'a Question) -> Card<'a> {
        let unknown = self.session.why_unknown(&question.evidence.rule);
        Card { words: self.words(), question, examples: &self.examples, unknown, width: self.width }
    }

    fn turn_page(&mut self, skipped: usize) -> Result<()> {
        let all = self.session.exploration_mut().examples(skipped + PAGE)?;
        // A long checklist leaves less room on a screen of 24 lines.
        let parts = self.question.as_ref().map_or(0, |question| question.evidence.parts.len());
        let page = 12usize.saturating_sub(parts).clamp(2, PAGE);
        self.skipped = if all.len() > skipped { skipped } else { 0 };
        self.examples = all.into_iter().skip(self.skipped).take(page).collect();
        Ok(())
    }

    fn present(&mut self) -> Result<()> {
        self.show(0)
    }

    fn show(&mut self, skipped: usize) -> Result<()> {
        self.question = self.session.question()?;
        self.turn_page(skipped)?;
        let Some(question) = &self.question else {
            let completeness = self.session.exploration_mut().completeness()?;
            print("")?;
            self.say(&format!("Nothing is left to ask. {}", words::completeness(completeness)))?;
            return print("[r]ule of your own  [a]dd attributes  [v] revisit  [u]ndo  [q]uit  [?]");
        };
        let (card, exploration) = (self.card(question), self.session.exploration());
        let heading = card.heading(exploration.moves().count() + 1, exploration.missing());
        let text = [heading, card.counts(), card.items(), card.keys()].join("\n");
        self.height = Some(text.lines().count());
        print(&text)
    }

    /// Shows the question again with the whole scope's counts, in place if nothing came after it.
    fn update(&mut self) -> Result<()> {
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

    fn act(&mut self, key: char) -> Result<()> {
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
            ('t', _) => {
                self.session.respond(Request::Turn, None)?;
                self.present()
            }
            ('b', Some(question)) => self.say(&words::motive(question.motive, question.gain)),
            ('m', Some(_)) => {
                self.turn_page(self.skipped + self.examples.len())?;
                if self.skipped == 0 {
                    self.say("There are no further items.")?;
                }
                self.question.iter().try_for_each(|question| print(&self.card(question).items()))
            }
            _ => match self.read_answer(key)? {
                Some(answer) => self.submit(answer),
                None => Ok(()),
            },
        }
    }

    fn submit(&mut self, answer: Answer) -> Result<()> {
        self.store(answer)?;
        self.present()
    }

    /// Stores an answer, resolving any conflicts on the way.
    fn store(&mut self, answer: Answer) -> Result<()> {
        let mut pending = vec![answer];
        while let Some(answer) = pending.last_mut() {
            match self.session.answer(answer.clone(), &self.by) {
                Ok(outcome) => {
                    pending.pop();
                    self.acknowledge(&outcome)?;
                }
                Err(Error::Explore(explore::Error::Conflict(conflict))) => {
                    // The way out may change the question, and the answer must keep its meaning.
                    self.question.iter().for_each(|question| answer.pin(&question.evidence.rule));
                    self.show_conflict(&conflict)?;
                    let Some(way_out) = self.read_way_out(&conflict)? else { break };
                    if conflict.is_replaced_by(&way_out, self.session.exploration().entries().len())
                    {
                        pending.pop();
                    }
                    pending.push(way_out);
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    fn acknowledge(&self, outcome: &Outcome) -> Result<()> {
        let exploration = self.session.exploration();
        let entry = &exploration.entries()[outcome.number - 1];
        self.say(&self.words().outcome(entry, outcome, exploration.mode()))?;
        if entry.refuted().is_some() && exploration.mode() == explore::Mode::Gaps {
            self.say("Is it true, but only for some? Press f for narrower rules.")?;
        }
        outcome
            .reopened
            .iter()
            .take(10)
            .try_for_each(|rule| self.list("  Open again: ", &self.words().rule(rule)))
    }

    fn show_conflict(&self, conflict: &Conflict) -> Result<()> {
        self.say(&format!(
            "Conflict, so nothing was stored. {}, yet these rules give it that:",
            self.words().witness(&conflict.witness)
        ))?;
        conflict.witness.chain.iter().try_for_each(|step| self.list("  ", &self.words().step(step)))
    }

    /// A few entries for each reason, `limit` in all.
    fn worklist(&self, limit: usize) -> Result<()> {
        let exploration = self.session.exploration();
        let (view, worklist) = (exploration.view(), exploration.worklist()?);
        let within = self.words().within();
        self.say(&format!("{}{within}.", counted(worklist.gaps.len(), "missing statement")))?;
        for group in worklist.gaps.chunk_by(|a, b| a.reason == b.reason).take(limit.div_ceil(3)) {
            let (attribute, reason) = (
                &view.attributes()[group[0].attribute as usize],
                &worklist.reasons[group[0].reason as usize],
            );
            let premise = reason
                .chain
                .first()
                .map(|step| self.words().list(&step.rule.premise))
                .filter(|list| !list.is_empty());
            let because = premise.map(|list| format!(", given {list}")).unwrap_or_default();
            self.say(&format!(
                "{} without {}{because}{}:",
                number(group.len() as u64),
                self.words().attribute(attribute),
                words::held(reason.held)
            ))?;
            for gap in &group[..group.len().min(3)] {
                let item = view.item(gap.object as usize)?;
                print(
                    format!(
                        "  {} {}",
                        fitted(&item.label, self.width.clamp(60, 80) - 45),
                        item.url.unwrap_or_default()
                    )
                    .trim_end(),
                )?;
            }
        }
        Ok(())
    }

    fn part(&mut self) -> Result<()> {
        print("")?;
        if !self.session.exploration().is_saved() {
            return self.say("Nothing was answered, so no file was saved.");
        }
        if !self.snapshot().items().is_empty() && !self.snapshot().provenance().transposed {
            self.worklist(12)?;
        }
        print("")?;
        let next = [("Worklist", "missing"), ("Report", "report"), ("Resume", "explore")];
        for (purpose, name) in &next[usize::from(self.snapshot().provenance().transposed)..] {
            print(&words::inert(&format!("{purpose:>8}: {}", command(name, self.session))))?;
        }
        self.session.collect(if self.input.is_terminal() { Duration::ZERO } else { LINGER })?;
        Ok(())
    }
}
