//! Finding the rules that conclude a constant, such as `P106=Q937857 -> P641=Q2736`.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::finding::{ValueFinding, beats_chance, may_reach};
use super::graph::{Graph, spread};
use crate::fca::{Counts, Thresholds};
use crate::model::{Attribute, Hop, ItemId, PropertyId, Rule, Snapshot, SnapshotError, bitmap};

/// The most items on which one premise is tried.
const TRIED: usize = 2000;
/// Of the items that have the conclusion's property at all, this share must have the constant.
const AGREEING: f64 = 0.9;
/// A rule about a whole class needs this confidence.
const CLASS_WIDE: f64 = 2.0 / 3.0;

/// A premise, or none for all items, with the keys of its items.
type Premise = (Option<Attribute>, RoaringBitmap);

fn premises(data: &Snapshot, least: u64) -> Result<Vec<Premise>, SnapshotError> {
    let of = |&property: &PropertyId| {
        let plain = Attribute::plain(property);
        let mut premises = vec![(Some(plain.clone()), data.column(&plain)?.has)];
        let mut links = data.along(Hop::forward(property).reversed())?;
        links.retain(|link| data.items().contains(link.1.0));
        for own in links.chunk_by(|a, b| a.0 == b.0).filter(|own| own.len() as u64 >= least) {
            let items = bitmap(own.iter().map(|link| link.1.0).collect());
            premises.push((Some(Attribute::Value(property, own[0].0)), items));
        }
        premises.retain(|own| own.1.len() >= least);
        Ok(premises)
    };
    let each: Vec<_> =
        Vec::from_iter(data.properties()).par_iter().map(of).collect::<Result<_, _>>()?;
    Ok([(None, data.items().clone())].into_iter().chain(each.into_iter().flatten()).collect())
}

/// The rules, the best supported first. One that is only a case of a rule in `general` is left out.
pub(super) fn constant_rules(
    data: &Snapshot,
    graph: &Graph,
    thresholds: Thresholds,
    general: &[ValueFinding],
) -> Result<Vec<ValueFinding>, SnapshotError> {
    let premises = premises(data, thresholds.min_support.max(2))?;
    let sizes = HashMap::<_, _>::from_iter(
        premises.iter().filter_map(|own| Some((own.0.as_ref()?, own.1.len()))),
    );
    let is_a_case = |premise: &Attribute, property, value: ItemId| {
        let Some((first, middle)) = premise.statement() else { return false };
        let explains = |own: &ValueFinding| {
            let path =
                own.rule.premise[0].path().filter(|path| path.first == Hop::forward(first))?;
            (!own.is_weak && own.rule.conclusion[0].stated() == Some(property)).then_some(())?;
            Some(match path.second {
                Some(second) => graph.has(graph.node(middle)?, (second, graph.node(value)?)),
                None => middle == value,
            })
        };
        first == property || general.iter().any(|own| explains(own) == Some(true))
    };
    let weigh = |(place, (premise, items)): (usize, &Premise)| {
        let (mut tried, mut tallies) = (0, HashMap::<_, u64>::new());
        for key in spread(items.iter(), TRIED) {
            tried += 1;
            let hops = graph.node(ItemId(key)).into_iter().flat_map(|node| graph.runs(node));
            for (hop, edges) in hops.filter(|run| !run.0.is_inverse) {
                let values = edges.iter().map(|edge| Some(edge.1)).chain([None]);
                values.for_each(|value| *tallies.entry((hop.property, value)).or_default() += 1);
            }
        }
        let scale = items.len().div_ceil(TRIED as u64);
        let finding = |(&(property, value), &right): (&(PropertyId, Option<u32>), &u64)| {
            let counts = Counts {
                supporting: right * scale,
                refuting: (tried - right) * scale,
                no_value: 0,
            };
            let value = graph.id(value.filter(|_| may_reach(counts, thresholds))?);
            let (right, known) = (right as f64, tallies[&(property, None)] as f64);
            let (conclusion, plain) =
                (Attribute::Value(property, value), Attribute::plain(property));
            let usual = *sizes.get(&conclusion)? as f64 / *sizes.get(&plain)? as f64;
            let is_notable = match premise {
                None => counts.confidence() >= Some(CLASS_WIDE),
                Some(own) => {
                    *own != plain
                        && beats_chance(right, known, known * usual, premises.len())
                        && !is_a_case(own, property, value)
                }
            };
            let rule =
                Rule { premise: Vec::from_iter(premise.clone()), conclusion: vec![conclusion] };
            (is_notable && right >= AGREEING * known)
                .then_some((place, ValueFinding { rule, counts, is_weak: false }))
        };
        Vec::from_iter(tallies.iter().filter_map(finding))
    };
    let mut found: Vec<_> = premises.par_iter().enumerate().flat_map_iter(weigh).collect();
    found.sort_by_cached_key(|(place, own)| {
        (Reverse(own.counts.supporting), *place, own.rule.conclusion.clone())
    });
    // Many premises describe the same items. A further one must be mostly about others.
    let mut covered = HashMap::<_, RoaringBitmap>::new();
    found.retain(|(place, own)| {
        let (items, earlier) =
            (&premises[*place].1, covered.entry(own.rule.conclusion[0].clone()).or_default());
        let is_new = 2 * items.intersection_len(earlier) < items.len();
        if is_new {
            *earlier |= items;
        }
        is_new
    });
    Ok(found.into_iter().map(|own| own.1).collect())
}
