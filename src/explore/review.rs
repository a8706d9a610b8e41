//! The proposals that wait for a person, and what confirming one would meet.

use super::answer::Answer;
use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Attribution, Entry};
use super::state::Grounds;

impl Exploration {
    /// The proposals that nobody has reviewed, without those that a person's answers say by now.
    pub fn proposals(&self) -> Vec<&Entry> {
        let mut pending = self.log().proposals(self.perspective().subject);
        // To whoever is proposing, every proposal seems to stand already.
        pending.retain(|entry| self.perspective().proposing || !self.says_already(entry));
        pending
    }

    fn says_already(&self, entry: &Entry) -> bool {
        match (&entry.action, &entry.question) {
            (Action::Accept { rule }, _) => {
                let known = &self.state_for(rule).known;
                let own = known.view().implication(rule);
                own.is_ok_and(|own| {
                    own.conclusion.is_subset(&known.closure(&own.premise, &mut Grounds::new()))
                })
            }
            (Action::Counterexample { item, lacks, .. }, Some(question)) => {
                let settled = self.settled(question, item);
                lacks.iter().all(|own| settled.contains(own))
            }
            _ => false,
        }
    }

    /// Fails as `answer` would, which must not need the question. It stores nothing.
    pub fn rehearse(&self, answer: &Answer) -> Result<(), Error> {
        let entries = self.interpreter(None).entries(answer, &[], &Attribution::default())?;
        self.try_out(&entries).and_then(|_| self.with_votes(&entries)).map(drop)
    }
}
