//! Proposals: answers that change no result until a person confirms them.

use super::error::refuse;
use super::replay::settled;
use super::{Action, Attribution, Entry, Error, Exploration, Suspension};

impl Exploration {
    /// From now on this handle only proposes its answers. It sees the pending proposals as if they
    /// stood, so that questions move on; every other handle on the file ignores them.
    pub fn propose_only(&mut self) -> Result<(), Error> {
        self.proposing = true;
        self.rebuild(&[])
    }

    /// The proposals that nobody has confirmed or rejected, oldest first.
    pub fn proposals(&self) -> Vec<&Entry> {
        let open =
            self.entries.iter().zip(settled(&self.entries)).filter(|(_, is_settled)| !is_settled);
        open.map(|(entry, _)| entry)
            .filter(|entry| entry.proposed && entry.subject == self.subject)
            .collect()
    }

    /// The entries that can move this handle on to another question, oldest first. Somebody else's
    /// proposing, and withdrawing a proposal, cannot.
    pub fn moves(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| match entry.action {
            _ if self.proposing => true,
            Action::Undo { undoes } => {
                self.entries.get(undoes.wrapping_sub(1)).is_none_or(|own| !own.proposed)
            }
            _ => !entry.proposed,
        })
    }

    pub(super) fn proposal(&self, number: usize) -> Result<&Entry, Error> {
        let found = self.proposals().into_iter().find(|entry| entry.number == number);
        found.map_or_else(|| refuse(format!("answer {number} is not a pending proposal")), Ok)
    }

    /// Leaves out the proposals that clash with what a person has answered since.
    pub(super) fn suspend_overruled(&mut self) {
        let count = self.entries.len();
        while self.proposing
            && let Err(Error::Conflict(conflict)) =
                self.find_conflict(&self.replay(&self.stands(count)), 0, count)
            && let Some(&answer) = conflict.answers.iter().rfind(|&&n| self.entries[n - 1].proposed)
        {
            self.suspended.push(Suspension { answer, cause: "other answers overrule it".into() });
        }
    }

    /// Credits a confirmed answer to whoever proposed it, too.
    pub(super) fn confirming(&self, number: usize, by: &Attribution) -> Result<Attribution, Error> {
        let Attribution { expert, reason, .. } = &self.proposal(number)?.by;
        let mut origin = format!("proposed by {}", expert.as_deref().unwrap_or("someone"));
        origin.extend(reason.iter().map(|reason| format!(": {reason}")));
        let reason = by.reason.iter().cloned().chain([origin]).collect::<Vec<_>>().join("; ");
        Ok(Attribution { reason: Some(reason), confirms: Some(number), ..by.clone() })
    }
}
