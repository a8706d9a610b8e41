//! The same answers on other data.

use std::collections::BTreeSet;

use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Outsider, Record, Suspension};
use super::state::{Grounds, State};
use crate::analysis::{Gap, Listing, Step};
use crate::fca::Implication;
use crate::model::{Attribute, ItemId, Snapshot, Value};

/// An entry of a worklist: an item's id, an attribute, and perhaps a value.
pub type Entry = (String, Attribute, Option<Value>);

/// What fetching anew changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refresh {
    pub fixed: Vec<Entry>,
    pub newly_missing: Vec<Entry>,
    /// How many statements left the worklist for another reason, such as a premise that is gone.
    pub lapsed: usize,
    pub suspended: Vec<Suspension>,
    /// The questions that a counterexample no longer refutes, each with that answer.
    pub reopened: Vec<Step>,
    pub entered: u64,
    pub left: u64,
}

/// Stores newly fetched data, and says what it changes.
pub fn refresh(
    exploration: &mut Exploration,
    data: &Snapshot,
    outsiders: Vec<Outsider>,
) -> Result<Refresh, Error> {
    let (before, were_refuted) = (gaps(exploration)?, refuted(exploration));
    let (items, suspended) = (exploration.journal().data.items().clone(), exploration.suspended());
    exploration.store(Record::data(data, Some(outsiders))?)?;
    let (after, are_refuted) = (gaps(exploration)?, refuted(exploration));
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
    let (view, mut stated) = (exploration.view(), hashbrown::HashMap::new());
    for entry @ (id, attribute, value) in before.difference(&after) {
        let is_fixed = match (attribute.stated(), ItemId::from_id(id), value) {
            (Some(property), Some(item), Some(value)) => {
                if !stated.contains_key(&property) {
                    let values = data.statements(property)?.values().into_iter();
                    stated.insert(
                        property,
                        BTreeSet::from_iter(values.map(|own| (own.0, own.1.truthy()))),
                    );
                }
                stated[&property].contains(&(item, value.clone()))
            }
            _ => (view.find(id)?.zip(view.index(attribute)))
                .is_some_and(|(item, m)| view.context().column(m).contains(item.index())),
        };
        match is_fixed {
            true => refresh.fixed.push(entry.clone()),
            false => refresh.lapsed += 1,
        }
    }
    Ok(refresh)
}

fn gaps(exploration: &Exploration) -> Result<BTreeSet<Entry>, Error> {
    let (view, mut worklist) = exploration.worklist()?;
    Listing::default().apply(&view, &mut worklist);
    let entry = |gap: &Gap| {
        let value = gap.value.map(|own| worklist.values[own as usize].clone());
        Ok((view.item(gap.item)?.id, gap.lacks(&view).clone(), value))
    };
    worklist.gaps.iter().map(entry).collect()
}

fn refuted(exploration: &Exploration) -> Vec<Step> {
    exploration.states().map(|state| refuted_in(exploration, state)).concat()
}

/// The claims that real counterexamples were given against, and that are refuted now.
fn refuted_in(exploration: &Exploration, state: &State) -> Vec<Step> {
    let (known, view, mut refuted) = (&state.known, state.view(), Vec::new());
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
