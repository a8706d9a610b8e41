//! Limits on a search whose result can grow exponentially.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Bounds a search's memory, and lets another thread watch its progress.
#[derive(Debug)]
pub struct Budget {
    limit: usize,
    spent: AtomicUsize,
    visited: AtomicUsize,
    rules: AtomicUsize,
}

/// A search was given up. Nothing partial is returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    /// It outgrew a [`Budget`] of this many bytes.
    #[error("the search needs more than its memory limit of {} MB", .0 >> 20)]
    Memory(usize),
    /// There are too many attributes for a basis.
    #[error("a basis can have 65,536 attributes at most")]
    TooWide,
}

impl Budget {
    /// The default limit, in bytes.
    pub const DEFAULT_LIMIT: usize = 4 << 30;

    /// A budget of about `limit` bytes for one search and its result.
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: 0.into(), visited: 0.into(), rules: 0.into() }
    }

    /// The same, or less if this process could not get that much, so that the search is stopped
    /// before the system stops the process.
    pub fn within_reach(mut limit: usize) -> Self {
        // Reserving touches no page. Growing lists need room for a copy, hence twice the limit.
        let can_reserve = |bytes| memmap2::MmapMut::map_anon(bytes).is_ok();
        while limit > 64 << 20 && !can_reserve(limit.saturating_mul(2)) {
            limit /= 2;
        }
        Self::new(limit)
    }

    /// How many attribute sets the search has visited so far.
    pub fn visited(&self) -> usize {
        self.visited.load(Relaxed)
    }

    /// How many rules it has found so far.
    pub fn rules(&self) -> usize {
        self.rules.load(Relaxed)
    }

    /// Makes the search stop at its next step. Another thread may call it.
    pub fn exhaust(&self) {
        self.spent.store(self.limit, Relaxed);
    }

    pub(super) fn exceeded(&self) -> Stopped {
        Stopped::Memory(self.limit)
    }

    /// Accounts for a stretch of work that keeps `bytes` more in memory, apart from its rules.
    pub(super) fn spend(&self, visited: usize, rules: usize, bytes: usize) -> Result<(), Stopped> {
        // What a rule takes by the time it has its measures.
        const RULE_BYTES: usize = 256;
        self.visited.fetch_add(visited, Relaxed);
        self.rules.fetch_add(rules, Relaxed);
        let bytes = bytes + rules * RULE_BYTES;
        if self.spent.fetch_add(bytes, Relaxed).saturating_add(bytes) >= self.limit {
            return Err(self.exceeded());
        }
        Ok(())
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::within_reach(Self::DEFAULT_LIMIT)
    }
}
