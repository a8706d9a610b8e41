//! The concept lattice, or its frequent part: an iceberg lattice (Stumme and others, 2002).

use hashbrown::HashMap;
use rayon::prelude::*;

use super::concepts::{Limits, Search};
use super::{AttributeSet, Budget, Context, Stopped};

const GENEROUS: usize = if cfg!(test) { 25 } else { 10_000 };

/// A set of attributes that is exactly what its objects have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Concept {
    /// The attributes.
    pub intent: AttributeSet,
    /// How many objects have them.
    pub support: u64,
    /// The positions of the concepts directly above it, ascending.
    pub above: Vec<usize>,
    /// The objects that have these attributes and no others.
    pub objects: Vec<usize>,
}

/// Which concepts to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    /// Only those with at least this many objects.
    pub min_support: u64,
    /// All of those, if there are no more than this.
    pub whole: usize,
    /// Otherwise the support rises until there are no more than this.
    pub largest: usize,
}

impl Cut {
    /// The support that a concept needs. `empty` counts a concept without objects.
    fn support(self, search: &Search, empty: usize) -> u64 {
        let (min_support, budget) = (self.min_support.max(1), &Budget::default());
        // No pair is that confident, so this only counts.
        let limits = Limits { min_support, min_confidence: 2.0, intents: Some(self.whole), budget };
        // Depth first is the quicker way to count many, and best first to find the largest few.
        let is_generous = self.whole > GENEROUS;
        if is_generous
            && search.run(limits).is_ok_and(|all| all.intents.len() + empty <= self.whole)
        {
            return self.min_support;
        }
        let wanted = if is_generous { self.largest } else { self.whole }.max(1) + 1;
        let (supports, floor) = search.largest(wanted, limits);
        match is_generous || floor > min_support || supports.len() + empty > self.whole {
            true => supports.get(self.largest.max(1)).map_or(0, |support| support + 1).max(floor),
            false => self.min_support,
        }
    }
}

/// Concepts with their order. Unknown cells count as absent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lattice {
    /// By descending support, so each comes after those above it.
    pub concepts: Vec<Concept>,
    /// If any concepts were cut, those are the ones with fewer objects than this.
    pub min_support: Option<u64>,
}

impl Lattice {
    /// The concepts of `context` that `cut` keeps. The top one always stays.
    ///
    /// ```
    /// use implicata::fca::{Budget, Context, Cut, Lattice};
    ///
    /// let context = Context::from_rows(2, [vec![0, 1], vec![1], vec![0]]);
    /// let cut = Cut { min_support: 0, whole: 100, largest: 100 };
    /// assert_eq!(Lattice::new(&context, cut, &Budget::default())?.concepts.len(), 4);
    /// # Ok::<(), implicata::fca::Stopped>(())
    /// ```
    pub fn new(context: &Context, cut: Cut, budget: &Budget) -> Result<Self, Stopped> {
        let search = Search::new(context, budget)?;
        let all: AttributeSet = (0..context.attributes()).collect();
        let bottom = context.extent(&all).len() as u64;
        // The search meets only concepts that have objects.
        let empty = usize::from(bottom == 0 && context.objects() > 0 && cut.min_support == 0);
        let min_support = cut.support(&search, empty);
        let limits = Limits {
            min_support: min_support.max(1),
            min_confidence: 0.0,
            intents: Some(usize::MAX),
            budget,
        };
        let mut found = search.run(limits)?;
        found.intents.par_sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let places: HashMap<_, _> = found.intents.iter().map(|(set, _)| set).zip(0..).collect();
        let pair = |cover: &super::Implication| -> (usize, usize) {
            (places[&(&cover.premise | &cover.conclusion)], places[&cover.premise])
        };
        let mut pairs: Vec<_> = found.covers.par_iter().map(pair).collect();
        pairs.par_sort_unstable();
        let concept = |(intent, support): &(AttributeSet, u64)| Concept {
            intent: intent.clone(),
            support: *support,
            ..Concept::default()
        };
        let mut concepts: Vec<_> = found.intents.iter().map(concept).collect();
        let mut is_last = vec![true; concepts.len()];
        for (lower, upper) in pairs {
            concepts[lower].above.push(upper);
            is_last[upper] = false;
        }
        for (object, row) in context.rows().iter().enumerate() {
            places.get(row).into_iter().for_each(|&place| concepts[place].objects.push(object));
        }
        if empty == 1 && min_support == 0 {
            let above = (0..concepts.len()).filter(|&place| is_last[place]).collect();
            concepts.push(Concept { intent: all.clone(), above, ..Concept::default() });
        }
        let is_whole = concepts.last().is_some_and(|last| last.intent == all);
        Ok(Self { concepts, min_support: (!is_whole).then_some(min_support.max(1)) })
    }

    /// The attributes that the concept at `place` has and none above it: its reduced label.
    pub fn introduces(&self, place: usize) -> AttributeSet {
        let concept = &self.concepts[place];
        let mut own = concept.intent.clone();
        concept.above.iter().for_each(|&upper| own -= &self.concepts[upper].intent);
        own
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fca::testing::{random_context, subsets};

    #[test]
    fn matches_the_definition_and_cuts_no_more_than_it_must() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..400 {
            let context = random_context(&mut rng, 40, 6, false);
            let whole = rng.usize(1..50);
            let cut = Cut { min_support: rng.u64(0..3), whole, largest: rng.usize(1..=whole) };
            let lattice = Lattice::new(&context, cut, &Budget::default()).unwrap();

            let support = |set: &AttributeSet| context.extent(set).len() as u64;
            let mut all = subsets(context.attributes());
            all.retain(|set| context.intent(&context.extent(set)) == *set);
            all.sort_by_key(|set| std::cmp::Reverse(support(set)));
            let frequent =
                |floor| all.iter().skip(1).filter(|set| support(set) >= floor).count() + 1;
            let kept = match frequent(cut.min_support) {
                count if count <= cut.whole => count,
                _ => (cut.min_support..).map(frequent).find(|&n| n <= cut.largest).unwrap(),
            };
            let intents: Vec<_> = lattice.concepts.iter().map(|c| c.intent.clone()).collect();
            assert_eq!(intents, all[..kept]);
            assert_eq!(lattice.min_support.map(frequent), (kept < all.len()).then_some(kept));

            let below = |a: usize, b: usize| a != b && all[a].is_subset(&all[b]);
            for (place, concept) in lattice.concepts.iter().enumerate() {
                let covers = |&a: &usize| {
                    below(a, place) && !(0..all.len()).any(|c| below(a, c) && below(c, place))
                };
                assert_eq!(concept.above, Vec::from_iter((0..kept).filter(covers)));
                assert_eq!(concept.support, support(&concept.intent));
                let own = (0..context.objects()).filter(|&g| context.row(g) == concept.intent);
                assert_eq!(concept.objects, Vec::from_iter(own));
                let first = |&m: &usize| support(&[m].into()) == concept.support;
                assert_eq!(
                    lattice.introduces(place),
                    concept.intent.iter().filter(first).collect()
                );
            }
        }
    }
}
