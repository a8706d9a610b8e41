//! Long lists of ids in batches, halved whenever the service finds one too heavy.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::client::{Call, Effort};
use super::gate::PARALLEL;
use super::query::{Sparql, fill};
use super::{Error, Event, Remote, reply};
use crate::model::ItemId;

/// Timeouts in a row after which a list is given up. That is enough to halve any batch to a few ids.
const PATIENCE: usize = 30;

/// The usual number of ids in a query. Virtuoso takes 4,094 at most.
pub(super) const BATCH: usize = 4000;

pub(super) fn words(pattern: Sparql) -> Sparql {
    fill!("words", pattern = pattern)
}

/// The query for up to `most` of the items that match.
pub(super) fn listing(pattern: &Sparql, most: usize) -> Sparql {
    words(fill!("items", pattern = pattern, limit = most + 1))
}

/// The words that are item ids.
pub(super) fn ids(words: &[String]) -> Vec<ItemId> {
    words.iter().filter_map(|word| ItemId::from_id(word)).collect()
}

/// The words of the form "item/rest".
pub(super) fn pairs(words: &[String]) -> impl Iterator<Item = (ItemId, &str)> {
    words.iter().filter_map(|word| {
        let (item, rest) = word.split_once('/')?;
        Some((ItemId::from_id(item)?, rest))
    })
}

impl Remote {
    /// One query that has no cheaper form, tried twice.
    pub(super) async fn insist<T>(
        &self,
        call: &Call,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Error> {
        match self.get(call, Effort::Insist, &read).await {
            Err(Error::TooHeavy(_)) => self.get(call, Effort::Insist, &read).await,
            result => result,
        }
    }

    /// The ids of up to `most` entities that match. The caller can do without them, so it is tried once.
    pub(super) async fn try_listing(
        &self,
        pattern: &Sparql,
        most: usize,
    ) -> Result<Vec<String>, Error> {
        self.get(&self.call(listing(pattern, most))?, Effort::Once, |body| {
            reply::listed(body, most, true)
        })
        .await
    }

    /// The words for all of `units`, in order. Batches are only ever halved, so their bounds
    /// are the same in every run, and a run that was interrupted finds its replies in the cache.
    pub(super) async fn batched_words<U: Sync>(
        &self,
        units: &[U],
        size: usize,
        call: impl Fn(&[U]) -> Result<Call, Error> + Sync,
    ) -> Result<Vec<String>, Error> {
        let (failures, passed) = (AtomicUsize::new(0), AtomicUsize::new(0));
        // The size that last timed out, and how often it has.
        let (heavy, strikes) = (AtomicUsize::new(usize::MAX), AtomicUsize::new(0));
        let run = async |start: usize| {
            let (mut pending, mut results) =
                (vec![&units[start..units.len().min(start + size)]], Vec::new());
            while let Some(batch) = pending.pop() {
                let (call, read) = (call(batch)?, reply::words);
                // One timeout may be chance. After several, larger batches are not even sent.
                let hopeless = strikes.load(Relaxed) >= 3
                    && batch.len() >= heavy.load(Relaxed)
                    && batch.len() > passed.load(Relaxed);
                let reply = match batch.len() {
                    1 => self.insist(&call, read).await,
                    _ => {
                        self.get(&call, if hopeless { Effort::Presume } else { Effort::Once }, read)
                            .await
                    }
                };
                match reply {
                    Ok(found) => {
                        results.extend(found);
                        failures.store(0, Relaxed);
                        passed.fetch_max(batch.len(), Relaxed);
                        self.tell(Event::Advance(batch.len() as u64));
                    }
                    Err(Error::TooHeavy(_))
                        if batch.len() > 1
                            && (hopeless || failures.fetch_add(1, Relaxed) < PATIENCE) =>
                    {
                        heavy.fetch_min(batch.len(), Relaxed);
                        strikes.fetch_add(1, Relaxed);
                        let (first, second) = batch.split_at(batch.len() / 2);
                        pending.extend([second, first]);
                    }
                    Err(error) => return Err(error),
                }
            }
            Ok(results)
        };
        let batches: Vec<_> = (0..units.len()).step_by(size).map(&run).collect();
        stream::iter(batches).buffered(PARALLEL).try_concat().await
    }
}
