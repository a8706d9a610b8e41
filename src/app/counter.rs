//! Counting a sample's questions in the whole scope, in the background.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use hashbrown::HashMap;

use tokio::task::JoinHandle;

use super::counts::{GIVE_UP, count};
use super::error::Error;
use super::network::Need;
use super::settings::App;
use crate::analysis::Evidence;
use crate::explore::{self, Exploration, Outsider, Record};
use crate::model::{Message, Rule, Snapshot};
use crate::source::sparql::{self, Service};

/// How many questions are counted ahead, the current one included.
const AHEAD: usize = 3;
/// How many refuting items are fetched for each.
const EXAMPLES: usize = 20;

type Counted = (Rule, Result<(Evidence, Vec<Outsider>), sparql::Error>);

pub struct Counter {
    /// The endpoint, or why it is not asked.
    service: Result<Arc<Service>, Message>,
    channel: (mpsc::Sender<Counted>, mpsc::Receiver<Counted>),
    running: HashMap<Rule, JoinHandle<()>>,
    timeouts: usize,
    /// The rules whose count failed, and why.
    failed: HashMap<Rule, Message>,
    /// The items that came with counts, ready to be named in an answer.
    pub at_hand: HashMap<String, Outsider>,
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.running.values().for_each(JoinHandle::abort);
    }
}

impl Counter {
    pub fn new(app: &App, sample: &Snapshot) -> Self {
        let service = app
            .service_for(sample, Need::Ahead)
            .map(Arc::new)
            .map_err(|error| Message::from(&error));
        let (running, timeouts, failed, at_hand) = Default::default();
        Self { service, channel: mpsc::channel(), running, timeouts, failed, at_hand }
    }

    /// Asks for the counts of the next questions.
    pub fn look_ahead(&mut self, app: &App, exploration: &mut Exploration) -> Result<(), Error> {
        let Ok(service) = &self.service else { return Ok(()) };
        // Counts for accepted rules still serve the report. The others would be wasted.
        let (upcoming, accepted) = (exploration.upcoming(AHEAD)?, exploration.rules());
        self.running
            .extract_if(|rule, _| !upcoming.contains(rule) && !accepted.contains(rule))
            .for_each(|(_, task)| task.abort());
        for (rule, place) in upcoming.into_iter().zip(0..) {
            if exploration.journal().counts.contains_key(&rule)
                || self.failed.contains_key(&rule)
                || self.running.contains_key(&rule)
            {
                continue;
            }
            let (service, sender) = (service.clone(), self.channel.0.clone());
            let (like, own) = (exploration.journal().data.provenance().clone(), rule.clone());
            let task = app.runtime()?.spawn(async move {
                // A script may answer at once. The pause also lets the current question go first.
                tokio::time::sleep(Duration::from_millis(50 + 20 * place)).await;
                let result = service.run(|remote| count(remote, &like, &own, EXAMPLES)).await;
                let _ = sender.send((own, result));
            });
            self.running.insert(rule, task);
        }
        Ok(())
    }

    /// Stores the counts that have arrived, waiting up to `time` for those still running.
    /// Returns the rules on which there is news.
    pub fn collect(
        &mut self,
        exploration: &mut Exploration,
        time: Duration,
    ) -> Result<Vec<Rule>, Error> {
        let (deadline, mut news) = (Instant::now() + time, Vec::new());
        while !self.running.is_empty()
            && let Ok((rule, result)) =
                self.channel.1.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            self.running.remove(&rule);
            match result {
                Ok((evidence, outsiders)) => {
                    self.timeouts = 0;
                    self.at_hand.extend(outsiders.into_iter().map(|own| (own.item.name(), own)));
                    match exploration.store(Record::Evidence(evidence)) {
                        Ok(()) | Err(explore::Error::Stale) => {}
                        Err(error) => return Err(error.into()),
                    }
                }
                Err(sparql::Error::TooHeavy(how)) if self.timeouts + 1 < GIVE_UP => {
                    self.timeouts += 1;
                    self.failed.insert(rule.clone(), format!("the endpoint {how}").into());
                }
                Err(sparql::Error::Offline) => {
                    _ = self.failed.insert(rule.clone(), "you are offline".into())
                }
                Err(error) => {
                    news.extend(
                        self.running
                            .drain()
                            .inspect(|(_, task)| task.abort())
                            .map(|(rule, _)| rule),
                    );
                    self.service = Err(Message::from(&Error::from(error)));
                }
            }
            news.push(rule);
        }
        Ok(news)
    }

    /// Why the whole scope's counts for `rule` cannot be had, if they cannot.
    pub fn why_unknown(&self, rule: &Rule) -> Option<&Message> {
        self.failed.get(rule).or(self.service.as_ref().err())
    }
}
