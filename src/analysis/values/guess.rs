//! Likely values for a property of an item.
//!
//! Each basis, a path or a group of similar items, predicts some values, and is right for a known
//! share of the items that have the property. A logistic regression turns those shares into one
//! chance. It is fitted for each property, on items that have it and whose values are hidden.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use hashbrown::HashMap;
use rayon::prelude::*;

use super::graph::{Counter, Graph, Node, spread};
use super::profile::Profile;
use super::route::{Route, RouteRule};
use super::support::supports;
use crate::analysis::certainty;
use crate::analysis::numeric::solve;
use crate::fca::Counts;
use crate::model::{Hop, ItemId, PropertyId, Snapshot, SnapshotError};

/// The most items on which one basis is tried.
const TRIED: usize = 1000;
/// Where those items have many values, fewer are tried, so that a route takes about this many first steps.
const STEPS: usize = 3000;
/// The most routes that are tried for one property. Hubs give tens of thousands some support.
const ROUTES: usize = 1000;
/// The most items on which the regression is fitted.
const TAUGHT: usize = 400;
/// The most values that one basis puts forward for one item.
const OFFERED: usize = 12;
/// The regression starts from "the best basis is right as often as it has been", and this holds it
/// there while examples are few.
const RIDGE: f32 = 3.0;
const SIGNS: usize = 10;
const PRIOR: [f32; SIGNS] = [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];

/// Why an item may have a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Basis {
    /// This leads from the item to the value.
    Route(Route),
    /// Other items have it that can take this hop too, perhaps to this same entity.
    Peers(Hop, Option<ItemId>),
    /// Other items have it.
    Frequency,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    pub value: ItemId,
    /// The surest basis that predicts it.
    pub basis: Basis,
    /// How often that basis is right, among the items that have the property.
    pub counts: Counts,
    /// The chance that it is a value, if the item should have the property at all.
    pub score: f64,
}

/// The most frequent values of some items, and how many of those items have any.
#[derive(Debug, Default)]
struct Tally {
    values: Vec<(Node, u64)>,
    holders: u64,
    /// Whether every one of the items was counted.
    is_whole: bool,
}

/// All that speaks for one value.
#[derive(Clone, Debug)]
struct Candidate {
    guess: Guess,
    /// The two best shares among routes, and among peers.
    routes: [f32; 2],
    peers: [f32; 2],
    /// The sum of its shares among all groups of peers.
    votes: f32,
    /// The best share among routes of one hop.
    direct: f32,
}

#[derive(Debug)]
struct Model {
    head: Hop,
    /// By their first hop.
    routes: HashMap<Hop, Vec<(Route, Counts)>>,
    tallies: RwLock<HashMap<Basis, Arc<Tally>>>,
    weights: [f32; SIGNS],
}

#[derive(Debug)]
pub struct Guesser {
    graph: Graph,
    models: HashMap<PropertyId, Model>,
}

fn share(supporting: u64, all: u64) -> Counts {
    Counts { supporting, refuting: all.saturating_sub(supporting), no_value: 0 }
}

fn chance(signs: &[f32; SIGNS], weights: &[f32; SIGNS]) -> f32 {
    1.0 / (1.0 + (-signs.iter().zip(weights).map(|(x, w)| x * w).sum::<f32>()).exp())
}

impl Model {
    fn tally(&self, graph: &Graph, basis: Basis) -> Arc<Tally> {
        if let Some(known) = self.tallies.read().unwrap_or_else(PoisonError::into_inner).get(&basis)
        {
            return known.clone();
        }
        let holders = graph.sources(self.head).cloned().unwrap_or_default();
        let peers = match basis {
            Basis::Peers(hop, Some(shared)) => {
                let edges =
                    graph.node(shared).map_or(&[][..], |own| graph.along(own, hop.reversed()));
                edges.iter().map(|edge| edge.1).filter(|&peer| holders.contains(peer)).collect()
            }
            Basis::Peers(hop, None) => graph.starts(Route::One(hop), Some(self.head)),
            _ => holders,
        };
        let (mut tally, mut counts) = (Tally::default(), HashMap::<_, u64>::new());
        for peer in spread(peers.iter(), TRIED) {
            tally.holders += 1;
            graph
                .along(peer, self.head)
                .iter()
                .for_each(|edge| *counts.entry(edge.1).or_default() += 1);
        }
        (tally.values, tally.is_whole) = (Vec::from_iter(counts), tally.holders == peers.len());
        tally.values.sort_unstable_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
        tally.values.truncate(OFFERED);
        let mut tallies = self.tallies.write().unwrap_or_else(PoisonError::into_inner);
        tallies.entry(basis).or_insert(Arc::new(tally)).clone()
    }

    /// Every value that some basis predicts for `item`, with the signs that the regression weighs.
    /// The item's own values count for nothing.
    fn candidates(&self, graph: &Graph, item: &Profile) -> Vec<(Node, Guess, [f32; SIGNS])> {
        let mut all = HashMap::<Node, Candidate>::new();
        let mut offer = |value, basis, counts| {
            let guess = Guess { value: graph.id(value), basis, counts, score: certainty(counts) };
            let (none, share) = ([0.0; 2], guess.score as f32);
            let own = all.entry(value).or_insert(Candidate {
                guess,
                routes: none,
                peers: none,
                votes: 0.0,
                direct: 0.0,
            });
            let best = if let Basis::Route(_) = basis { &mut own.routes } else { &mut own.peers };
            *best = [best[0].max(share), best[1].max(best[0].min(share))];
            match basis {
                Basis::Route(Route::One(_)) => own.direct = own.direct.max(share),
                Basis::Route(_) => {}
                _ => own.votes += share,
            }
            if guess.score > own.guess.score {
                own.guess = guess;
            }
        };
        let (mut groups, stated) = (vec![Basis::Frequency], item.along(self.head));
        for &(hop, edges) in &item.runs {
            for &(route, counts) in self.routes.get(&hop).into_iter().flatten() {
                let ends = item.few_ends(graph, route, 8 * OFFERED);
                ends.into_iter().for_each(|end| offer(end, Basis::Route(route), counts));
            }
            if hop != self.head {
                groups.push(Basis::Peers(hop, None));
                groups.extend(
                    edges
                        .iter()
                        .take(OFFERED)
                        .map(|edge| Basis::Peers(hop, Some(graph.id(edge.1)))),
                );
            }
        }
        let others = item.unlinked.iter().copied().filter(|&hop| hop != self.head);
        groups.extend(others.map(|hop| Basis::Peers(hop, None)));
        for &basis in &groups {
            let tally = self.tally(graph, basis);
            let is_among = tally.is_whole && !stated.is_empty();
            for &(value, count) in &tally.values {
                let count = count
                    - u64::from(is_among && stated.binary_search(&(self.head, value)).is_ok());
                if count > 0 && Some(value) != item.node {
                    offer(value, basis, share(count, tally.holders - u64::from(is_among)));
                }
            }
        }
        let mut scores = Vec::from_iter(all.values().map(|own| own.guess.score as f32));
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        let signs = |(value, own): (Node, Candidate)| {
            let best = own.guess.score as f32;
            let rival =
                if best < scores[0] { scores[0] } else { scores.get(1).copied().unwrap_or(0.0) };
            let odds = ((best + 0.002) / (1.002 - best)).ln();
            let [routes, peers] =
                [own.routes, own.peers].map(|shares| shares.map(|share| 3.0 * share.sqrt()));
            let votes = 6.0 * (own.votes / groups.len() as f32).sqrt();
            let is_direct = f32::from(own.direct > 0.0);
            (
                value,
                own.guess,
                [
                    1.0,
                    odds,
                    routes[0],
                    routes[1],
                    peers[0],
                    peers[1],
                    votes,
                    3.0 * own.direct,
                    3.0 * is_direct,
                    3.0 * rival,
                ],
            )
        };
        let mut candidates = Vec::from_iter(all.into_iter().map(signs));
        candidates.sort_unstable_by_key(|own| own.0);
        candidates
    }

    /// Fits the weights by Newton's method.
    fn fit(&mut self, graph: &Graph) {
        let mut examples = Vec::new();
        for item in graph.sources(self.head).into_iter().flat_map(|own| spread(own.iter(), TAUGHT))
        {
            let mut candidates = self.candidates(graph, &Profile::of(graph, item));
            candidates.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
            let likeliest = candidates.into_iter().take(OFFERED);
            examples.extend(likeliest.map(|own| (own.2, graph.has(item, (self.head, own.0)))));
        }
        for _ in 0..20 {
            let held = |i: usize| {
                let mut row = vec![0.0; SIGNS + 1];
                (row[i], row[SIGNS]) = (RIDGE, RIDGE * (PRIOR[i] - self.weights[i]));
                row
            };
            let mut system = Vec::from_iter((0..SIGNS).map(held));
            for (signs, is_right) in &examples {
                let p = chance(signs, &self.weights);
                for (row, own) in system.iter_mut().zip(signs) {
                    row.iter_mut()
                        .zip(signs)
                        .for_each(|(sum, other)| *sum += own * other * p * (1.0 - p));
                    row[SIGNS] += own * (f32::from(*is_right) - p);
                }
            }
            let step = solve(system);
            let longest = step.iter().fold(0.0, |most, own| own.abs().max(most));
            if !(longest > 0.01 && step.iter().all(|own| own.is_finite())) {
                break;
            }
            self.weights
                .iter_mut()
                .zip(step)
                .for_each(|(weight, own)| *weight += own / longest.max(1.0));
        }
    }
}

impl Guesser {
    /// Learns what predicts these properties.
    pub fn new(data: &Snapshot, properties: &BTreeSet<PropertyId>) -> Result<Self, SnapshotError> {
        let graph = Graph::new(data, data.stated_properties().chain(data.properties()))?;
        let mut supported = Vec::from_iter(supports(&graph, |own| properties.contains(&own)));
        supported.retain(|(rule, support)| *support >= 2 || rule.premise.hops().1.is_none());
        // A path that the data holds only in part has been seen just where it succeeds.
        supported
            .retain(|own| own.0.premise.paths().into_iter().all(|path| data.reach().covers(path)));
        supported.sort_unstable_by_key(|&(rule, support)| {
            (rule.conclusion, std::cmp::Reverse(support), rule)
        });
        let by_property = supported.chunk_by(|a, b| a.0.conclusion == b.0.conclusion);
        let mut rules =
            Vec::from_iter(by_property.flat_map(|own| own.iter().take(ROUTES)).map(|own| own.0));
        rules.sort_unstable();
        let items = roaring::RoaringBitmap::from_iter(graph.nodes_among(data.items()));
        // Each item counts once, so that one with a thousand values does not speak for all.
        let measure = |counter: &mut Counter, &RouteRule { premise, conclusion }: &RouteRule| {
            let (head, mut right, mut all) = (Hop::forward(conclusion), 0.0, 0);
            let tried = spread((graph.starts(premise, Some(head)) & &items).into_iter(), TRIED);
            // A hub as the item would lead nearly everywhere.
            let steps = |item| graph.along(item, premise.hops().0).len();
            let tried = Vec::from_iter(tried.filter(|&item| steps(item) <= TRIED));
            let stride = tried.iter().map(|&item| steps(item)).sum::<usize>().div_ceil(STEPS);
            for item in tried.into_iter().step_by(stride.max(1)) {
                if let ends @ 1.. = counter.other_ends(item, premise) {
                    right += graph.confirmed(item, premise, head) as f64 / ends as f64;
                    all += 1;
                }
            }
            (right >= 2.0 || right >= 1.0 && premise.hops().1.is_none())
                .then(|| (head, premise, share(right as u64, all)))
        };
        let measured: Vec<_> =
            rules.par_iter().map_init(|| Counter::new(&graph), measure).flatten_iter().collect();
        let model = |&property: &PropertyId| {
            let head = Hop::forward(property);
            let mut model =
                Model { head, routes: HashMap::new(), tallies: RwLock::default(), weights: PRIOR };
            for &(_, route, counts) in
                measured.iter().filter(|own| own.0 == head && certainty(own.2) > 0.01)
            {
                model.routes.entry(route.hops().0).or_default().push((route, counts));
            }
            model.fit(&graph);
            (property, model)
        };
        let models: Vec<_> = properties.par_iter().map(model).collect();
        Ok(Self { models: models.into_iter().collect(), graph })
    }

    /// Whether it has learnt about `property`.
    pub fn knows(&self, property: PropertyId) -> bool {
        self.models.contains_key(&property)
    }

    /// Up to `limit` values that the item does not have yet, the likeliest first.
    pub fn guess(&self, item: ItemId, property: PropertyId, limit: usize) -> Vec<Guess> {
        let profile = self.graph.node(item).map(|node| Profile::of(&self.graph, node));
        self.rank(&profile.unwrap_or_default(), property, limit)
    }

    /// The likeliest value for an item outside the data that has these statements.
    pub fn guess_outside(
        &self,
        item: ItemId,
        statements: &[(PropertyId, Option<ItemId>)],
        property: PropertyId,
    ) -> Option<Guess> {
        let edge =
            |&(own, value): &(_, Option<_>)| Some((Hop::forward(own), self.graph.node(value?)?));
        let edges = Vec::from_iter(BTreeSet::from_iter(statements.iter().filter_map(edge)));
        let runs = Vec::from_iter(edges.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run)));
        let mut unlinked = BTreeSet::from_iter(statements.iter().map(|own| Hop::forward(own.0)));
        unlinked.retain(|hop| runs.iter().all(|run| run.0 != *hop));
        let profile =
            Profile { node: self.graph.node(item), runs, unlinked: Vec::from_iter(unlinked) };
        self.rank(&profile, property, 1).pop()
    }

    fn rank(&self, item: &Profile, property: PropertyId, limit: usize) -> Vec<Guess> {
        let (graph, Some(model)) = (&self.graph, self.models.get(&property)) else {
            return Vec::new();
        };
        let is_new = |value| !item.along(model.head).contains(&(model.head, value));
        let scored = |(value, guess, signs)| {
            is_new(value).then(|| Guess { score: chance(&signs, &model.weights).into(), ..guess })
        };
        let mut guesses =
            Vec::from_iter(model.candidates(graph, item).into_iter().filter_map(scored));
        guesses.sort_by(|a, b| b.score.total_cmp(&a.score));
        guesses.truncate(limit);
        guesses
    }
}
