//! Rules that say nothing about items: those that the notation, the scope or a background gives.

use crate::fca::{Implication, Implications};
use crate::model::{Attribute, Snapshot, View};

/// Rules such as `P106=Q82955 -> P106:Q1210328`. If one holds, that is by the class of the value.
fn about_values(attributes: &[Attribute]) -> impl Iterator<Item = Implication> {
    let classes = attributes.iter().enumerate().filter_map(|(m, own)| {
        if let Attribute::ValueClass(property, _) = own { Some((m, *property)) } else { None }
    });
    classes.flat_map(move |(m, property)| {
        let is_value = move |&other: &usize| other != m && matches!(attributes[other], Attribute::Value(own, _) | Attribute::ValueClass(own, _) if own == property);
        (0..attributes.len()).filter(is_value).map(move |other| Implication::new([other], [m]))
    })
}

/// The rules that are not worth putting forward, over positions in `attributes`.
pub fn evident(snapshot: &Snapshot, attributes: &[Attribute]) -> Implications {
    let mut rules = snapshot.given(attributes);
    about_values(attributes).for_each(|rule| rules.push(rule));
    rules
}

/// What is left to say of `rules` once tautologies and `background` are taken for granted.
/// A canonical basis stays a basis without redundancy, relative to those that hold in the view.
pub fn beyond(
    view: &View,
    rules: Vec<Implication>,
    background: &[Implication],
    is_canonical: bool,
) -> Vec<Implication> {
    let loaded = view.matching(|_| true);
    let holds = |rule: &Implication| {
        (&rule.premise | &rule.conclusion).is_subset(&loaded)
            && view
                .context()
                .extent(&rule.premise)
                .is_subset(&view.context().extent(&rule.conclusion))
    };
    let mut holding = view.given();
    about_values(view.attributes())
        .chain(background.iter().cloned())
        .filter(holds)
        .for_each(|rule| holding.push(rule));
    let granted: Implications = holding.as_slice().iter().chain(background).cloned().collect();
    if granted.as_slice().is_empty() {
        return rules;
    }
    let stated = |rule: Implication| {
        Implication::new(
            holding.generator(&rule.premise),
            &rule.conclusion - &granted.closure(&rule.premise),
        )
    };
    let rules = if is_canonical { holding.complement(rules) } else { rules };
    rules.into_iter().map(stated).filter(|rule| !rule.conclusion.is_empty()).collect()
}
