//! Staying inside the service's budget: 60 seconds of query time a minute, saved up to 120.

use std::time::{Duration, Instant};

/// Less than the service allows, since it also counts queries that are still running.
const SAVED: Duration = Duration::from_secs(60);

/// When the next request may go.
#[derive(Debug)]
pub(super) struct Pace {
    /// When the query time spent so far will have been earned back.
    repaid: Instant,
    paused_until: Instant,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { repaid: now, paused_until: now }
    }

    pub fn spend(&mut self, now: Instant, time: Duration) {
        self.repaid = self.repaid.max(now.checked_sub(time).unwrap_or(now)) + time;
    }

    pub fn pause(&mut self, now: Instant, time: Duration) {
        self.paused_until = self.paused_until.max(now + time);
    }

    pub fn wait(&self, now: Instant) -> Duration {
        let debt = self.repaid.saturating_duration_since(now).saturating_sub(SAVED);
        debt.max(self.paused(now))
    }

    pub fn paused(&self, now: Instant) -> Duration {
        self.paused_until.saturating_duration_since(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_slow_queries_are_paid_back() {
        let (start, seconds) = (Instant::now(), Duration::from_secs);
        let (mut pace, now) = (Pace::new(start), start + seconds(50));
        pace.spend(now, seconds(50));
        pace.spend(now, seconds(50));
        assert_eq!(pace.wait(now), seconds(0));
        pace.spend(now, seconds(50));
        assert_eq!(pace.wait(now), seconds(40));
        pace.pause(now, seconds(45));
        assert_eq!(pace.wait(now + seconds(5)), seconds(40));
    }
}
