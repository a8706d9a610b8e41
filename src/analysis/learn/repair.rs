//! "True, but only for…": premises that leave a rule's counterexamples out.

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::features::{CLASS_COST, attribute_cost};
use crate::analysis::Evidence;
use crate::analysis::numeric::gain;
use crate::fca::Implication;
use crate::model::{Attribute, SnapshotError, View};

/// How many of the best attributes are tried in pairs.
const PAIRED: usize = 24;

/// Up to `limit` versions of the view's rule with one or two of `conditions` added to its premise,
/// the best first.
///
/// None is less sure than the rule, or applies to any of `counterexamples`, each given by what it has. All apply to the items with
/// the keys `incomplete`. The other items rank them, by how well the addition tells those that
/// support the rule from those that refute it.
pub fn repair(
    (mut view, own): (View, Implication),
    conditions: &[Attribute],
    counterexamples: &[Vec<Attribute>],
    incomplete: &RoaringBitmap,
    limit: usize,
) -> Result<Vec<Evidence>, SnapshotError> {
    let (snapshot, rule, context) = (view.snapshot().clone(), view.rule(&own), view.context());
    let good = view.keys(&context.extent(&(&own.premise | &own.conclusion))) | incomplete;
    let bad = view.keys(&context.refuting(&own)) - incomplete;
    let (all, usual) = (&good | &bad, attribute_cost(snapshot.base()));
    // People narrow a rule by a type or a range, and hardly ever by an account or a catalogue entry.
    let cost = |own: &Attribute| match own {
        Attribute::Range(_) => (CLASS_COST + usual) / 2.0,
        _ if snapshot.is_type(own) => CLASS_COST,
        _ if snapshot.base().is_identifier(own) => 2.0 * usual,
        _ => usual,
    };

    // An attribute that needs the conclusion would make the rule true by its notation.
    let is_new = |a: &&Attribute| {
        !rule.premise.contains(a)
            && !rule.conclusion.iter().any(|m| {
                *m == **a
                    || a.implied().contains(m)
                    || m.stated().is_some_and(|own| a.properties().contains(&own))
            })
    };
    let is_surer = |items: &RoaringBitmap| {
        good.intersection_len(items) * bad.len() >= bad.intersection_len(items) * good.len()
    };
    let scored = |items: &RoaringBitmap, added: &[Attribute]| {
        let inside = [&good, &bad].map(|side| side.intersection_len(items));
        let outside = [good.len() - inside[0], bad.len() - inside[1]];

        // Where the evidence is weak, a rule that still covers most of its items is worth more.
        let breadth = 2.0 * (inside[0] as f64 / good.len() as f64).ln();
        let evidence = if is_surer(items) { 1.0 } else { -1.0 } * gain([inside, outside]);
        (inside[0] > 0).then_some(evidence + breadth - added.iter().map(cost).sum::<f64>())
    };
    let single = |attribute: &Attribute| {
        let items = snapshot.column(attribute)?.has & &all;
        let score = scored(&items, std::slice::from_ref(attribute))
            .filter(|_| incomplete.is_subset(&items) && items != all);
        Ok(score.map(|score| (score, vec![attribute.clone()], items)))
    };
    let singles = Vec::from_iter(conditions.iter().filter(is_new)).into_par_iter().map(single);
    let mut offers: Vec<_> = singles.filter_map(Result::transpose).collect::<Result<_, _>>()?;
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));

    let spares = |added: &[Attribute]| {
        counterexamples.iter().all(|has| !added.iter().all(|a| has.contains(a)))
    };
    // Of the ranges on one side of one property, the best that spares the counterexamples is enough.
    let mut seen = hashbrown::HashSet::new();
    offers.retain(|(_, added, _)| match &added[0] {
        Attribute::Range(own) => seen.insert((own.property, own.is_below, spares(added))),
        _ => true,
    });
    let mut pairs = Vec::new();
    for (place, a) in offers.iter().enumerate().take(PAIRED) {
        for b in &offers[..place] {
            let (added, items) = ([&b.1[..], &a.1].concat(), &a.2 & &b.2);
            let beats = |score: &f64| [a, b].iter().all(|part| *score > part.0 || !spares(&part.1));
            pairs.extend(scored(&items, &added).filter(beats).map(|score| (score, added, items)));
        }
    }
    offers.extend(pairs);

    offers.retain(|(_, added, items)| spares(added) && is_surer(items));
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let evidence = |(_, added, _): (_, Vec<Attribute>, _)| {
        view.extend(&added)?;
        let premise = view.matching(|a| rule.premise.contains(a) || added.contains(a));
        Ok(Evidence::count(&view, &Implication::new(premise, own.conclusion.clone())))
    };
    offers.into_iter().take(limit).map(evidence).collect()
}
