//! What a person can do beside answering: ask why, narrow a refuted rule, review proposals.

use anyhow::Result;
use implicata::app::{App, Error, Repair};
use implicata::explore::{Answer, Entry};
use implicata::model::split_list;
use implicata::report::words::{self, counted};

use super::{Dialogue, print};
use crate::cli::input::Key;

impl Dialogue<'_> {
    pub(super) fn explain(&mut self) -> Result<()> {
        let Some(text) = self.prompt("Which rule, such as P1, P2 -> P3?")? else { return Ok(()) };
        let rule = self.session.exploration().find_rule(&text).map_err(Error::from)?;
        for part in self.session.exploration_mut().why(&rule)?.parts {
            self.say(&self.words().heading(&part))?;
            self.words().verdict(&part).iter().try_for_each(|line| self.list("  ", line))?;
        }
        Ok(())
    }

    /// Offers narrower premises for the rule that was refuted last.
    pub(super) fn repair(&mut self) -> Result<()> {
        let refuted = self.session.exploration().standing().rev().find_map(Entry::refuted);
        let Some(rule) = refuted else {
            return self.say(
                "That narrows a rule which an item has refuted. Pick a counterexample first.",
            );
        };
        self.list("Refuted: ", &self.words().rule(&rule))?;
        let Some(more) = self.input.line("More counterexamples, if you know any:")? else {
            return Ok(());
        };
        let Some(incomplete) = self.input.line("Items that are merely incomplete, if any:")? else {
            return Ok(());
        };
        let asked = Repair {
            rule: rule.to_string(),
            counterexamples: split_list(&more),
            incomplete: split_list(&incomplete),
        };
        let offers = App::repair(self.snapshot(), Some(self.session.exploration()), &asked)?;
        if offers.is_empty() {
            return self.say(words::NO_REPAIR);
        }
        for (offer, key) in offers.iter().zip(1..) {
            let question = self.words().full_question(&offer.rule);
            self.list(
                &format!("  [{key}] "),
                &format!("{question} {}{}", words::tally(offer.counts), self.words().within()),
            )?;
        }
        let reply = self.prompt("Accept which number? Enter for none:")?;
        match reply.and_then(|reply| offers.get(reply.parse::<usize>().ok()?.wrapping_sub(1))) {
            Some(offer) => self.submit(Answer::rule(&offer.rule.to_string())),
            None => self.present(),
        }
    }

    pub(super) fn mention_proposals(&self) -> Result<()> {
        match self.session.exploration().proposals().len() {
            0 => Ok(()),
            count => self.say(&format!("Press c to review {}.", counted(count, "proposal"))),
        }
    }

    pub(super) fn review(&mut self) -> Result<()> {
        self.session.exploration_mut().catch_up()?;
        let proposals: Vec<_> =
            self.session.exploration().proposals().into_iter().cloned().collect();
        if proposals.is_empty() {
            self.say("No proposal is waiting.")?;
        }
        for entry in proposals {
            self.list(&format!("Proposal {}: ", entry.number), &self.words().entry(&entry))?;
            for (text, link) in self.words().case(self.session.exploration(), &entry)? {
                self.list("  ", &format!("{text} {}", link.unwrap_or_default()))?;
            }
            print("[y] confirm  [n] reject  [s] decide later  [q] back to the questions")?;
            match self.input.key(|| Ok(false))? {
                Key::Pressed('y') => self.store(Answer::Confirm { number: entry.number })?,
                Key::Pressed('n') => self.store(Answer::Reject { number: entry.number })?,
                Key::Pressed('q') | Key::End => break,
                _ => {}
            }
        }
        self.present()
    }
}
