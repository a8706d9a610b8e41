//! The same answers on other data.

use std::collections::BTreeSet;

use super::derive::derive;
use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Journal, Outsider, Record, Suspension};
use super::state::{Grounds, State};
use crate::analysis::{Listing, Step};
use crate::fca::Implication;
use crate::model::{Attribute, Snapshot};

/// What fetching anew changed. A statement is an item's id and an attribute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refresh {
    pub fixed: Vec<(String, Attribute)>,
    pub newly_missing: Vec<(String, Attribute)>,
    /// How many statements left the worklist for another reason, such as a premise that is gone.
    pub lapsed: usize,
    pub suspended: Vec<Suspension>,
    /// The questions that a counterexample no longer refutes, each with that answer.
    pub reopened: Vec<Step>,
    pub entered: u64,
    pub left: u64,
}

impl State {
    /// What the answers in force say about `items`, which are others of the same scope.
    pub fn on_other_items(exploration: &Exploration, items: Snapshot) -> Result<Self, Error> {
        let journal = Journal { data: items, ..exploration.journal().clone() };
        Ok(Self::new(derive(&journal, exploration.perspective(), exploration.suspended(), None)?))
    }
}

/// Stores newly fetched data, and says what it changes.
pub fn refresh(
    exploration: &mut Exploration,
    data: &Snapshot,
    outsiders: Vec<Outsider>,
) -> Result<Refresh, Error> {
    let (before, were_refuted) = (gaps(exploration.state())?, refuted(exploration));
    let (items, suspended) =
        (exploration.journal().data.items().clone(), exploration.suspended().to_vec());
    exploration.store(Record::data(data, Some(outsiders))?)?;
    let (after, are_refuted) = (gaps(exploration.state())?, refuted(exploration));
    let mut refresh = Refresh {
        newly_missing: after.difference(&before).cloned().collect(),
        suspended: exploration
            .suspended()
            .iter()
            .filter(|own| !suspended.contains(own))
            .cloned()
            .collect(),
        reopened: were_refuted.into_iter().filter(|claim| !are_refuted.contains(claim)).collect(),
        entered: data.items().difference_len(&items),
        left: items.difference_len(data.items()),
        ..Refresh::default()
    };
    let view = exploration.view();
    for (id, attribute) in before.difference(&after) {
        match view
            .find(id)?
            .zip(view.index(attribute))
            .is_some_and(|(item, m)| view.context().column(m).contains(item.index()))
        {
            true => refresh.fixed.push((id.clone(), attribute.clone())),
            false => refresh.lapsed += 1,
        }
    }
    Ok(refresh)
}

fn gaps(state: &State) -> Result<BTreeSet<(String, Attribute)>, Error> {
    let (view, mut worklist) = (state.view(), state.worklist(state.view())?);
    Listing::default().apply(view, &mut worklist);
    worklist.gaps.iter().map(|gap| Ok((view.item(gap.item)?.id, gap.lacks(view).clone()))).collect()
}

/// The claims that real counterexamples were given against, and that are refuted now.
fn refuted(exploration: &Exploration) -> Vec<Step> {
    let (known, view, mut refuted) = (&exploration.state().known, exploration.view(), Vec::new());
    let is_real = |number| {
        exploration
            .log()
            .get(number)
            .is_some_and(|entry| matches!(entry.action, Action::Counterexample { .. }))
    };
    for (answer, claim) in known
        .facts
        .iter()
        .filter(|fact| is_real(fact.number))
        .filter_map(|fact| Some((Some(fact.number), fact.question.as_ref()?)))
    {
        let parts = &claim.conclusion
            - &known.unrefuted(&claim.premise, claim.conclusion.clone(), &mut Grounds::new());
        refuted.extend(parts.iter().map(|m| Step {
            rule: view.rule(&Implication::new(claim.premise.clone(), [m])),
            answer,
        }));
    }
    refuted
}
