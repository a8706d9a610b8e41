//! What a person can do beside answering: ask why, narrow a refuted rule, review proposals.

use crate::app::{EntryCard, Refuted, Repair};
use crate::explore::Answer;
use crate::model::split_list;
use crate::report::words;
use anyhow::Result;

use super::input::Key;
use super::screen::{Terminal, print};

impl Terminal<'_> {
    pub(super) fn explain(&mut self) -> Result<()> {
        let Some(text) = self.prompt("Which rule, such as P1, P2 -> P3?")? else { return Ok(()) };
        for part in self.dialogue.why(&text)?.parts {
            self.say(&self.words().heading(&part))?;
            self.words().verdict(&part).iter().try_for_each(|line| self.list("  ", line))?;
        }
        Ok(())
    }

    /// Offers narrower premises for the rule that was refuted last.
    pub(super) fn repair(&mut self) -> Result<()> {
        let Some(Refuted { rule, .. }) = self.dialogue.last_refuted() else {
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
        let offers = self.dialogue.offers(&asked)?;
        if offers.is_empty() {
            return self.say(words::NO_REPAIR);
        }
        for (offer, key) in offers.iter().zip(1..) {
            let tally = words::tally(offer.evidence.tally.counts);
            self.list(
                &format!("  [{key}] "),
                &format!("{} {tally}{}", offer.sentence, self.words().within()),
            )?;
        }
        let reply = self.prompt("Accept which number? Enter for none:")?;
        match reply.and_then(|reply| offers.get(reply.parse::<usize>().ok()?.wrapping_sub(1))) {
            Some(offer) => self.submit(Answer::rule(&offer.evidence.rule.to_string())),
            None => self.present(),
        }
    }

    pub(super) fn review(&mut self) -> Result<()> {
        self.dialogue.exploration_mut().catch_up()?;
        let proposals = self.dialogue.proposals()?;
        if proposals.is_empty() {
            self.say("No proposal is waiting.")?;
        }
        for EntryCard { entry, words, case, clash, .. } in proposals {
            self.list(&format!("Proposal {}: ", entry.number), &words)?;
            clash.iter().try_for_each(|clash| self.list("  It clashes: ", clash))?;
            for (text, link) in case {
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
