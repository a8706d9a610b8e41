//! Choosing the items to fetch, by the best plan that the service can manage.
//!
//! 1. List the scope, and sample here if it is large.
//! 2. Try random ids, which never scans the scope. This suits scopes that fill much of the wiki.
//! 3. Let the service filter by a hash, which scans the scope but sends only the sample.
//! 4. Take the first items that it returns, and say that they are not a uniform sample.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use roaring::RoaringBitmap;

use super::batch::{BATCH, ids, listing};
use super::error::unless_heavy;
use super::patterns::{Patterns, Start};
use super::query::{Sparql, fill};
use super::scope::Resolved;
use super::{Error, Event, Remote, reply};
use crate::model::{ItemId, Population, Sampling, draw_sample};

/// Unless a sample is asked for, a scope up to this size is fetched whole.
const WHOLE: usize = 20_000;
/// A larger one gets a sample of this size, which finds a share of 2% to within 0.4 points.
const USUAL_SAMPLE: usize = 5_000;
/// If that is out of reach, a uniform sample this small still beats a biased one.
const SMALL_SAMPLE: usize = 500;
/// The most ids that plan 1 lists.
pub(super) const LISTED: usize = 50_000;
/// Ids in one probe. That is half of the 1 MB that a request may have.
const PROBE: usize = 32_000;
/// So many probes are cheaper than a scan.
const FEW_PROBES: usize = 4;
/// So many are worth sending for a sample size that the user asked for.
const MANY_PROBES: usize = 64;
/// Ids are drawn from each block of 2 to this power in turn.
const BLOCK: u32 = 22;

/// How many items are wanted.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub sample: Option<usize>,
    pub seed: u64,
}

type Chosen = (Vec<ItemId>, Sampling);

impl Wanted {
    fn whole(self) -> usize {
        self.sample.unwrap_or(WHOLE)
    }

    fn size(self) -> usize {
        self.sample.unwrap_or(USUAL_SAMPLE)
    }

    /// What to fetch when `all` is the entire scope.
    pub fn out_of(self, all: Vec<ItemId>) -> Chosen {
        if all.len() <= self.whole() {
            return (all, Sampling::Whole);
        }
        let sampling =
            Sampling::Hashed { seed: self.seed, population: Population::Exactly(all.len() as u64) };
        (draw_sample(all.into_iter(), self.size(), self.seed), sampling)
    }
}

/// Ids drawn without repetition from 1 to `bound`, and the hits among them in order. A higher bound
/// only adds ids between the others, so a seed gives the same hits on every engine.
struct Probes {
    bound: u32,
    /// How many ids have been drawn from every block, and the block that comes next.
    turn: (u32, u32),
    tried: RoaringBitmap,
    hits: Vec<ItemId>,
}

impl Probes {
    /// Ids are handed out in sequence, so none lies far above the highest that was seen.
    fn above(highest: u32) -> Self {
        let bound = (f64::from(highest) * 1.15) as u32;
        Self {
            bound: bound.saturating_add(100),
            turn: (0, 0),
            tried: RoaringBitmap::new(),
            hits: Vec::new(),
        }
    }

    fn left(&self) -> usize {
        (u64::from(self.bound) - self.tried.len()) as usize
    }

    fn draw(&mut self, count: usize, seed: u64) -> Vec<ItemId> {
        let count = count.min(self.left());
        let ids = std::iter::repeat_with(|| {
            let (round, block) = self.turn;
            self.turn =
                if block < self.bound >> BLOCK { (round, block + 1) } else { (round + 1, 0) };
            let place = (u64::from(round) << 32 | u64::from(block)).to_le_bytes();
            let id = block << BLOCK
                | (xxhash_rust::xxh3::xxh3_64_with_seed(&place, seed) >> (64 - BLOCK)) as u32;
            ((1..=self.bound).contains(&id) && self.tried.insert(id)).then_some(ItemId(id))
        });
        ids.flatten().take(count).collect()
    }

    /// The size of the scope if it holds the hits' share of all ids, less `deviations` of error.
    fn population(&self, deviations: f64) -> f64 {
        let hits = self.hits.len() as f64;
        (hits - deviations * hits.sqrt()).max(0.0) * f64::from(self.bound)
            / self.tried.len().max(1) as f64
    }

    /// How many more probes should bring the hits to `size`.
    fn needed(&self, size: usize) -> usize {
        let per_hit = self.tried.len() as f64 / (self.hits.len() as f64).max(1e-6);
        (size.saturating_sub(self.hits.len()) as f64 * per_hit / PROBE as f64).ceil() as usize
    }
}

impl Remote {
    pub(super) async fn choose(
        &self,
        resolved: &Resolved,
        wanted: Wanted,
    ) -> Result<Chosen, Error> {
        self.tell(Event::Stage("items", None));
        let mut first = Vec::new();
        for (limit, classes) in [(wanted.whole().max(LISTED) + 1, BATCH), (wanted.whole() + 1, 500)]
        {
            match unless_heavy(self.list(resolved, &Sparql::default(), limit, classes).await)? {
                Some(all) if all.len() < limit => return Ok(wanted.out_of(all)),
                Some(some) => first = some,
                None => continue,
            }
            break;
        }
        self.tell(Event::Stage("sampling", None));
        let mut probes =
            Probes::above(self.highest_id().await?.max(first.last().map_or(0, |item| item.0)));
        let probed = unless_heavy(self.probe(resolved, &mut probes, wanted, 1).await)?.is_some();
        let large = probes.population(2.0) > wanted.whole() as f64 || !first.is_empty();
        if !(probed && large && probes.needed(wanted.size()) < FEW_PROBES) {
            let at_least = probes.population(2.0).max(first.len() as f64);
            if let Some(Some(chosen)) = unless_heavy(self.hashed(resolved, wanted, at_least).await)?
            {
                return Ok(chosen);
            }
            self.tell(Event::Notice(
                "The endpoint cannot scan this scope in time. Trying random ids.".into(),
            ));
        }
        let (least, budget) =
            wanted.sample.map_or((SMALL_SAMPLE, FEW_PROBES), |size| (size, MANY_PROBES));
        let budget = if probes.needed(wanted.size()) < FEW_PROBES { MANY_PROBES } else { budget };
        if probed && large && probes.needed(least) <= budget {
            unless_heavy(self.probe(resolved, &mut probes, wanted, budget).await)?;
            if probes.hits.len() >= least {
                let population = Population::About(probes.population(0.0) as u64);
                probes.hits.truncate(wanted.size());
                return Ok((probes.hits, Sampling::Probed { seed: wanted.seed, population }));
            }
        }
        if first.is_empty() {
            resolved.only_items.store(false, Relaxed);
            let pattern = resolved.pattern(
                &Patterns::new(&self.endpoint.wikibase),
                None,
                &[],
                Start::Classes,
            )?;
            let most = wanted.size() + 1;
            first = ids(&self
                .insist(&self.call(listing(&pattern, most))?, |body| {
                    reply::listed(body, most, true)
                })
                .await?);
            if first.len() <= wanted.size() {
                return Ok((first, Sampling::Whole));
            }
        }
        Ok((
            draw_sample(first.into_iter(), wanted.size(), wanted.seed),
            Sampling::Arbitrary { seed: wanted.seed },
        ))
    }

    /// The items in scope that pass `filter`, sorted: all of them, or else at least `limit`.
    async fn list(
        &self,
        resolved: &Resolved,
        filter: &Sparql,
        limit: usize,
        classes: usize,
    ) -> Result<Vec<ItemId>, Error> {
        let chunks: Vec<_> = match resolved.classes.first() {
            Some(all) => all.chunks(classes).map(Some).collect(),
            None => vec![None],
        };
        let mut found = BTreeSet::new();
        for chunk in chunks {
            let ask = |start| async move {
                let pattern = {
                    let patterns = Patterns::new(&self.endpoint.wikibase);
                    let typed =
                        chunk.map(|classes| patterns.typed(classes, start)).unwrap_or_default();
                    Sparql::all([
                        typed,
                        resolved.conditions(&patterns, &[])?,
                        resolved.item_filter(&patterns),
                        filter.clone(),
                    ])
                };
                self.try_listing(&pattern, limit).await
            };
            let mut listed = self.either_start(resolved.has_two_starts(&[]), ask).await?;
            // Properties and lexemes can have classes too. From now on every query keeps them out.
            if ids(&listed).len() < listed.len()
                && resolved.only_items.swap(false, Relaxed)
                && listed.len() >= limit
            {
                listed = self.either_start(resolved.has_two_starts(&[]), ask).await?;
            }
            found.extend(ids(&listed));
            if listed.len() >= limit && found.len() < limit {
                return Err(Error::Incomplete);
            }
            if found.len() >= limit {
                break;
            }
        }
        Ok(found.into_iter().collect())
    }

    /// The highest id in use among a ladder of ids, each 1% above the last.
    async fn highest_id(&self) -> Result<u32, Error> {
        let rungs = std::iter::successors(Some(1u32), |id| id.checked_add(id / 100 + 1));
        let existing =
            unless_heavy(self.current_ids(&rungs.map(ItemId).collect::<Vec<_>>(), true).await)?;
        existing
            .map(|ids| ids.keys().last().map_or(0, |item| item.0))
            .ok_or(Error::TooHeavy("timed out"))
    }

    /// Sends up to `budget` probes, until there are enough hits.
    async fn probe(
        &self,
        resolved: &Resolved,
        probes: &mut Probes,
        wanted: Wanted,
        mut budget: usize,
    ) -> Result<(), Error> {
        while budget > 0 && probes.left() > 0 && probes.hits.len() < wanted.size() {
            let count = probes.needed(wanted.size()).clamp(1, budget);
            budget -= count;
            let candidates = probes.draw(count * PROBE, wanted.seed);
            self.tell(Event::Stage("random ids", Some(candidates.len() as u64)));
            probes.hits.extend(self.members(resolved, &candidates, PROBE).await?);
            // A hit near the bound shows that it was too low, and the hits so far are not uniform.
            let highest = probes.hits.iter().max().map_or(0, |item| item.0);
            if f64::from(highest) * 1.05 > f64::from(probes.bound) && probes.bound < u32::MAX {
                *probes = Probes::above(highest.saturating_mul(2));
                budget += 1;
            }
        }
        Ok(())
    }

    /// Plan 3, for a scope of `at_least` so many items.
    async fn hashed(
        &self,
        resolved: &Resolved,
        wanted: Wanted,
        at_least: f64,
    ) -> Result<Option<Chosen>, Error> {
        let (size, limit) = (wanted.size(), wanted.whole().max(LISTED) * 4);
        let mut share = if at_least > wanted.whole() as f64 {
            (size as f64 * 1.3 + 50.0) / at_least
        } else {
            1.0
        };
        for _ in 0..4 {
            let below = Sparql::text(&format!("{:08x}", (share * 2f64.powi(32)) as u32));
            let hashed = fill!(
                "patterns/hashed",
                seed = Sparql::text(&wanted.seed.to_string()),
                below = below
            );
            let filter = if share < 1.0 { hashed } else { Sparql::default() };
            let found = match self.list(resolved, &filter, limit, 1000).await {
                // It may be the size of the reply, not the scan, that is too much.
                Err(Error::TooHeavy(_)) if share >= 1.0 && at_least > 0.0 => {
                    share = 1.0 / 16.0;
                    continue;
                }
                found => found?,
            };
            if found.len() >= limit {
                share = share.min(1.0) / 16.0;
            } else if share >= 1.0 {
                return Ok(Some(wanted.out_of(found)));
            } else if found.len() < size {
                share *= 4.0;
            } else {
                let population = Population::About((found.len() as f64 / share) as u64);
                let sample = draw_sample(found.into_iter(), size, wanted.seed);
                return Ok(Some((sample, Sampling::Hashed { seed: wanted.seed, population })));
            }
        }
        Ok(None)
    }
}
