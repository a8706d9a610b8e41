//! Long lists of ids in batches, halved whenever the service finds one too heavy.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::client::{Call, Effort, PARALLEL};
use super::query::{Sparql, fill};
use super::{Error, Event, Remote, reply};
use crate::model::ItemId;

/// Timeouts in a row after which a list is given up. That is enough to halve any batch to a few ids.
const PATIENCE: usize = 30;

pub(super) fn words(select: Sparql) -> Sparql {
    fill!("words", select = select)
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

    /// The words of one query, which the caller can do without.
    pub(super) async fn try_words(&self, select: Sparql) -> Result<Vec<String>, Error> {
        self.get(&self.call(words(select))?, Effort::Once, reply::words).await
    }

    /// The words of `select` for all of `units`.
    pub(super) async fn batched_words<U: Sync>(
        &self,
        units: &[U],
        size: usize,
        call: impl Fn(&[U]) -> Result<Call, Error> + Sync,
    ) -> Result<Vec<String>, Error> {
        self.batched(units, size, call, |body, _| reply::words(body)).await
    }

    /// The results for all of `units`, in order. Batches are only ever halved, so their bounds
    /// are the same in every run, and a run that was interrupted finds its replies in the cache.
    pub(super) async fn batched<U: Sync, T: Send>(
        &self,
        units: &[U],
        size: usize,
        call: impl Fn(&[U]) -> Result<Call, Error> + Sync,
        read: impl Fn(&[u8], usize) -> Option<Vec<T>> + Sync,
    ) -> Result<Vec<T>, Error> {
        let (failures, passed) = (AtomicUsize::new(0), AtomicUsize::new(0));
        // The size that last timed out, and how often it has.
        let (heavy, strikes) = (AtomicUsize::new(usize::MAX), AtomicUsize::new(0));
        let run = async |start: usize| {
            let (mut pending, mut results) =
                (vec![&units[start..units.len().min(start + size)]], Vec::new());
            while let Some(batch) = pending.pop() {
                let (call, read) = (call(batch)?, |body: &[u8]| read(body, batch.len()));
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
