//! Horn rules, in the language of AMIE (Galárraga and others, 2013) and with its measures.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::graph::{Counter, Graph};
use super::route::{Route, RouteRule};
use super::support::supports;
use crate::fca::{Counts, Thresholds};
use crate::model::Hop;

/// A conclusion needs this many statements, and a rule must predict one in so many of them.
const STATEMENTS: u64 = 100;
const COVERAGE: u64 = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct HornRule {
    pub rule: RouteRule,
    /// Of all pairs that the premise connects, those with the statement and those without.
    pub counts: Counts,
    /// The premise's pairs in which the item has the conclusion's property. If that has more
    /// distinct values than items, the pairs in which the value is one of its values.
    pub pca_body: u64,
    pub head_coverage: f64,
}

impl HornRule {
    pub fn pca_confidence(&self) -> f64 {
        self.counts.supporting as f64 / self.pca_body as f64
    }
}

/// The rules that reach the thresholds, the surest first. The confidence is that of the PCA.
pub fn horn_rules(graph: &Graph, thresholds: Thresholds) -> Vec<HornRule> {
    let is_candidate = |(rule, support): &(RouteRule, u64)| {
        support * COVERAGE >= graph.size(rule.conclusion)
            && *support >= thresholds.min_support
            && rule.premise.hops().1.iter().count() < thresholds.max_premise
    };
    let all = supports(graph, |property| graph.size(property) >= STATEMENTS);
    let candidates = Vec::from_iter(all.into_iter().filter(is_candidate));
    let measure = |counter: &mut Counter, &(rule, supporting): &(RouteRule, u64)| {
        let (head, premise) = (Hop::forward(rule.conclusion), rule.premise);
        let by_value = graph.sources(head.reversed())?.len() > graph.sources(head)?.len();
        let (route, head) =
            if by_value { (premise.reversed(), head.reversed()) } else { (premise, head) };
        let limit = (supporting as f64 / thresholds.min_confidence + 1e-6) as u64;
        let pca_body = counter.pairs(&graph.starts(route, Some(head)), route, limit)?;
        Some((rule, supporting, pca_body))
    };
    let confident: Vec<_> =
        candidates.par_iter().map_init(|| Counter::new(graph), measure).flatten_iter().collect();
    // Many rules share a premise, which connects as many pairs as its reverse.
    let shared = |route: Route| {
        let starts = |own: Route| (graph.sources(own.hops().0).map_or(0, |nodes| nodes.len()), own);
        starts(route).min(starts(route.reversed())).1
    };
    let routes = BTreeSet::from_iter(confident.iter().map(|own| shared(own.0.premise)));
    let body = |counter: &mut Counter, route| {
        Some((route, counter.pairs(&graph.starts(route, None), route, u64::MAX)?))
    };
    let bodies: BTreeMap<_, _> =
        routes.into_par_iter().map_init(|| Counter::new(graph), body).flatten_iter().collect();
    let mut rules =
        Vec::from_iter(confident.into_iter().map(|(rule, supporting, pca_body)| HornRule {
            rule,
            counts: Counts {
                supporting,
                refuting: bodies[&shared(rule.premise)] - supporting,
                no_value: 0,
            },
            pca_body,
            head_coverage: supporting as f64 / graph.size(rule.conclusion) as f64,
        }));
    rules.sort_by(|a, b| {
        let by_support = b.counts.supporting.cmp(&a.counts.supporting);
        b.pca_confidence().total_cmp(&a.pca_confidence()).then(by_support).then(a.rule.cmp(&b.rule))
    });
    rules
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ItemId, PropertyId};

    type Relation = BTreeSet<(u32, u32)>;

    /// Every rule of the language, by joining whole relations.
    fn plain(relations: &[Relation]) -> Vec<HornRule> {
        let of = |hop: Hop| -> Relation {
            let pairs = relations[hop.property.0 as usize].iter();
            pairs.map(|&(a, b)| if hop.is_inverse { (b, a) } else { (a, b) }).collect()
        };
        let forward = Vec::from_iter((0..relations.len() as u32).map(PropertyId).map(Hop::forward));
        let hops = Vec::from_iter(forward.iter().flat_map(|&hop| [hop, hop.reversed()]));
        let mut routes = Vec::from_iter(hops.iter().map(|&hop| (Route::One(hop), of(hop))));
        for (&s, &t) in hops.iter().flat_map(|s| hops.iter().map(move |t| (s, t))) {
            let (first, second) = (of(s), of(t));
            let onwards =
                |&(a, b): &(u32, u32)| second.range((b, 0)..(b + 1, 0)).map(move |own| (a, own.1));
            routes.push((Route::Chain(s, t), first.iter().flat_map(onwards).collect()));
            routes.extend((s < t).then(|| (Route::Both(s, t), &first & &second)));
        }
        let mut rules = Vec::new();
        for ((premise, body), &hop) in
            routes.iter().flat_map(|own| forward.iter().map(move |hop| (own, hop)))
        {
            let head = of(hop);
            let (items, values): (BTreeSet<_>, BTreeSet<_>) = head.iter().copied().unzip();
            let is_known = |(a, b): &&(u32, u32)| {
                if values.len() > items.len() { values.contains(b) } else { items.contains(a) }
            };
            let [supporting, pca_body, size] =
                [(body & &head).len(), body.iter().filter(is_known).count(), head.len()]
                    .map(|own| own as u64);
            let is_circular = !matches!(premise, Route::Chain(..))
                && (premise.hops().0 == hop || premise.hops().1 == Some(hop));
            if !is_circular
                && size >= 100
                && supporting * 100 >= size
                && supporting * 10 >= pca_body
            {
                rules.push(HornRule {
                    rule: RouteRule { premise: *premise, conclusion: hop.property },
                    counts: Counts {
                        supporting,
                        refuting: body.len() as u64 - supporting,
                        no_value: 0,
                    },
                    pca_body,
                    head_coverage: supporting as f64 / size as f64,
                });
            }
        }
        rules
    }

    #[test]
    fn rules_match_plain_joins() {
        let (mut rng, mut total) = (fastrand::Rng::with_seed(4), 0);
        for _ in 0..20 {
            let nodes = rng.f64() * 100.0 + 25.0;
            let relation = |_| {
                // A power makes hubs.
                let powers = [rng.i32(1..6), rng.i32(1..3)];
                let pairs = (0..rng.usize(60..400))
                    .map(|_| powers.map(|own| (nodes * rng.f64().powi(own)) as u32 + 1));
                pairs.map(|[a, b]| (a, b)).collect::<Relation>()
            };
            let relations = Vec::from_iter((0..3).map(relation));
            let statements = relations.iter().zip(0..).map(|(pairs, number)| {
                (
                    PropertyId(number),
                    pairs.iter().map(|&(a, b)| (ItemId(a), Some(ItemId(b)))).collect(),
                )
            });
            let thresholds = Thresholds { min_support: 1, min_confidence: 0.1, max_premise: 3 };
            let mut both = [
                horn_rules(&Graph::of(&Vec::from_iter(statements)), thresholds),
                plain(&relations),
            ];
            both.iter_mut().for_each(|rules| rules.sort_by_key(|own| own.rule));
            assert_eq!(both[0], both[1]);
            total += both[0].len();
        }
        assert!(total > 200, "{total}");
    }
}
