//! From a journal to knowledge. Everything that needs to know what answers imply comes through here.

use super::error::Error;
use super::log::{Action, Cause, Journal, Perspective, Suspension};
use super::objects::{crossing, table};
use super::state::{Effect, Knowledge};
use crate::model::{AnswerNumber, Attribute};

/// What the answers in force establish. `earlier` is knowledge on the same data and settings.
pub fn derive(
    journal: &Journal,
    perspective: Perspective,
    suspended: &[Suspension],
    earlier: Option<&Knowledge>,
) -> Result<Knowledge, Error> {
    let (entries, crossing) =
        (journal.log.on_table(perspective, suspended), crossing(journal, perspective));
    if let Some(own) = earlier
        .filter(|own| own.table.crossing.iter().eq(crossing.iter().map(|(entry, _)| &entry.number)))
    {
        // The table stays unless the answers now need more attributes, or fewer.
        match Knowledge::derive(own.table.clone(), &journal.outsiders, &entries, earlier) {
            Ok(known) => {
                let mut needed = known.table.base.clone();
                known.facts.iter().for_each(|fact| needed |= &fact.attributes);
                if needed.len() == known.view().attributes().len() {
                    return Ok(known);
                }
            }
            Err(Error::NotLoaded(_)) => {}
            Err(error) => return Err(error),
        }
    }
    derive_with(
        journal,
        perspective,
        suspended,
        earlier.map_or(&[], |own| &own.table.extra),
        earlier,
    )
}

/// The same on a new table, which has `extra` attributes loaded too.
pub fn derive_with(
    journal: &Journal,
    perspective: Perspective,
    suspended: &[Suspension],
    extra: &[Attribute],
    earlier: Option<&Knowledge>,
) -> Result<Knowledge, Error> {
    let entries = journal.log.on_table(perspective, suspended);
    let table = table(journal, perspective, &entries, extra, earlier.map(Knowledge::view))?;
    Knowledge::derive(table.into(), &journal.outsiders, &entries, None)
}

/// The answers that must be suspended, and the knowledge without them. Newer data wins over the
/// answers that were given before it, and a person's answers win over proposals.
pub fn derive_sound(
    journal: &Journal,
    perspective: Perspective,
    earlier: Option<&Knowledge>,
) -> Result<(Vec<Suspension>, Knowledge), Error> {
    let (mut suspended, mut before) = (Vec::new(), None);
    if let Some(count) = journal.refreshed_after {
        let then = Journal { log: journal.log.prefix(count), ..journal.clone() };
        let known = derive(&then, perspective, &[], earlier)?;
        suspended = contradicted(&then, &known)?;
        // New statements can make an accepted rule apply to what an item was said to lack.
        let blame = |confirmed_by: Option<_>, answers: &[AnswerNumber]| {
            confirmed_by.or(answers.last().copied())
        };
        before = Some(suspend_clashing(&then, perspective, &mut suspended, Some(&known), blame)?);
    }
    let earlier = earlier.or(before.as_ref());
    let is_proposal =
        |number: &AnswerNumber| journal.log.get(*number).is_some_and(|entry| entry.proposed);
    let known = match perspective.proposing {
        true => suspend_clashing(journal, perspective, &mut suspended, earlier, |_, answers| {
            answers.iter().copied().rfind(is_proposal)
        })?,
        false => derive(journal, perspective, &suspended, earlier)?,
    };
    suspended.sort_by_key(|suspension| suspension.answer);
    Ok((suspended, known))
}

/// Suspends the answer that `blame` picks from a clash, until none is left. It gets the answer that
/// confirmed the absence, and all that take part.
pub fn suspend_clashing(
    journal: &Journal,
    perspective: Perspective,
    suspended: &mut Vec<Suspension>,
    earlier: Option<&Knowledge>,
    blame: impl Fn(Option<AnswerNumber>, &[AnswerNumber]) -> Option<AnswerNumber>,
) -> Result<Knowledge, Error> {
    let mut known = derive(journal, perspective, suspended, earlier)?;
    while let Some(clash) =
        known.conflict(journal.log.len(), None)?.map(|mut own| own.clashes.swap_remove(0))
        && let Some(answer) = blame(clash.witness.confirmed_by, &clash.answers)
    {
        let cause = Cause::RulesApply(clash.witness.has, clash.witness.lacks);
        suspended.push(Suspension { answer, item: clash.witness.item.map(|item| item.id), cause });
        known = derive(journal, perspective, suspended, Some(&known))?;
    }
    Ok(known)
}

/// The answers about real items that the data itself contradicts.
fn contradicted(journal: &Journal, known: &Knowledge) -> Result<Vec<Suspension>, Error> {
    let (mut suspended, mut wrong) = (Vec::new(), hashbrown::HashSet::new());
    for fact in &known.facts {
        let (Effect::Mark { who, recorded, marked }, Some(entry)) =
            (&fact.effect, journal.log.get(fact.number))
        else {
            continue;
        };
        let (id, now_has) =
            (entry.action.item().unwrap_or_default(), &marked.all() & &recorded.has);
        let cause = match &entry.action {
            Action::Witness { .. }
            | Action::Exception { row: None, .. }
            | Action::Wrong { row: None, .. } => continue,
            _ if !journal.outsiders.contains_key(id) && known.view().find(id)?.is_none() => {
                Cause::LeftScope
            }
            Action::Wrong { has, .. } if now_has.is_empty() => Cause::NoLongerHas(has.clone()),
            Action::Wrong { .. } => {
                wrong.extend(now_has.iter().map(|m| (who, m)));
                continue;
            }
            _ if now_has.iter().all(|m| wrong.contains(&(who, m))) => continue,
            _ => Cause::NowHas(known.view().names(&now_has)),
        };
        suspended.push(Suspension { answer: fact.number, item: Some(id.into()), cause });
    }
    Ok(suspended)
}
