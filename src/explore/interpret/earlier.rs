//! Answers about earlier answers: which proposal is reviewed, and which answer is taken back.

use super::Interpreter;
use crate::explore::error::Refusal;
use crate::explore::log::{Action, Entry, Perspective};
use crate::explore::objects::described;
use crate::explore::state::Knowledge;
use crate::model::{AnswerNumber, Attribute};

impl<'a> Interpreter<'a> {
    pub(super) fn proposal(self, number: AnswerNumber) -> Result<&'a Entry, Refusal> {
        if self.perspective.proposing {
            return Err(Refusal::OnlyAPerson);
        }
        let pending = self.journal.log.proposals(self.perspective.subject);
        pending.into_iter().find(|entry| entry.number == number).ok_or(Refusal::NotPending(number))
    }

    /// The answer that an undo without a number retracts.
    pub fn latest(self) -> Option<AnswerNumber> {
        let latest = |known: &Knowledge| {
            let mut entries =
                known.facts.iter().filter_map(|fact| self.journal.log.get(fact.number));
            entries
                .rfind(|entry| entry.proposed == self.perspective.proposing)
                .map(|entry| entry.number)
        };
        self.tables.into_iter().filter_map(latest).max()
    }

    /// The answer that an undo with this number retracts.
    pub(super) fn retractable(self, number: Option<AnswerNumber>) -> Result<AnswerNumber, Refusal> {
        let (log, Perspective { subject, proposing, .. }) = (&self.journal.log, self.perspective);
        let number = number.or_else(|| self.latest()).ok_or(Refusal::NothingToUndo)?;
        let entry = log.get(number).ok_or(Refusal::NoSuchAnswer(number, log.len()))?;
        let user = |name: Attribute| {
            let others = log.in_force(self.perspective.turned(), &[]);
            Some((
                others.iter().rfind(|other| other.attributes().any(|a| *a == name))?.number,
                name,
            ))
        };
        Err(match entry.action {
            Action::Undo { .. } => Refusal::IsUndo(number),
            _ if entry.subject != subject => Refusal::OtherDirection(number),
            _ if entry.proposed && !proposing => Refusal::IsProposal(number),
            _ if !entry.proposed && proposing => Refusal::OnlyAPerson,
            _ if log.in_force(self.perspective, &[]).iter().all(|own| own.number != number) => {
                Refusal::AlreadyUndone(number)
            }
            _ => match described(entry).and_then(user) {
                Some((other, name)) => Refusal::UsedInOtherDirection(other, name),
                None => return Ok(number),
            },
        })
    }
}
