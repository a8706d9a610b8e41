//! An exploration with its endpoint behind it. No question ever waits for the network.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

use super::error::usage;
use super::network::Errand;
use super::whole::{GIVE_UP, count, guests};
use super::{App, Error};
use crate::analysis::Evidence;
use crate::explore::{self, Answer, Attribution, Exploration, Guest, Outcome, Question};
use crate::model::{Attribute, Item, ItemId, LookupError, Row, Rule};
use crate::source::sparql::{self, Remote};

/// How many questions are counted ahead, the current one included.
const AHEAD: usize = 3;
/// How many refuting items are fetched for each.
const EXAMPLES: usize = 20;

type Counted = (Rule, Result<(Evidence, Vec<Guest>), sparql::Error>);

/// An exploration that is being played. On a sample it counts the whole scope in the background.
pub struct Session {
    app: App,
    exploration: Exploration,
    /// The background counter, or why there is none.
    counter: Option<Result<Counter, String>>,
    /// The rules whose count failed, and why.
    unknown: HashMap<Rule, String>,
    /// Items that came with counts, ready to be named in an answer.
    at_hand: HashMap<String, Guest>,
}

struct Counter {
    remote: Arc<Remote>,
    /// Leaves a connection free for what the user is waiting for.
    slots: Arc<Semaphore>,
    channel: (mpsc::Sender<Counted>, mpsc::Receiver<Counted>),
    running: HashMap<Rule, JoinHandle<()>>,
    timeouts: usize,
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.running.values().for_each(JoinHandle::abort);
    }
}

impl Session {
    pub(super) fn new(app: &App, exploration: Exploration) -> Self {
        let snapshot = exploration.view().snapshot();
        let counter = (!snapshot.provenance().is_whole()).then(|| {
            let remote =
                app.remote_for(snapshot, Errand::Background).map_err(|error| error.to_string())?;
            Ok(Counter {
                remote: remote.into(),
                slots: Semaphore::new(2).into(),
                channel: mpsc::channel(),
                running: HashMap::new(),
                timeouts: 0,
            })
        });
        Self {
            app: app.clone(),
            exploration,
            counter,
            unknown: HashMap::new(),
            at_hand: HashMap::new(),
        }
    }

    /// Its settings.
    pub fn app(&self) -> &App {
        &self.app
    }

    /// The exploration.
    pub fn exploration(&self) -> &Exploration {
        &self.exploration
    }

    /// The exploration, for what needs no endpoint.
    pub fn exploration_mut(&mut self) -> &mut Exploration {
        &mut self.exploration
    }

    /// The next question with the best counts at hand. Better ones are asked for meanwhile.
    pub fn question(&mut self) -> Result<Option<Question>, Error> {
        self.collect(Duration::ZERO)?;
        if let Some(Ok(counter)) = &mut self.counter {
            let upcoming = self.exploration.upcoming(AHEAD)?;
            // Counts for accepted rules still serve the report; the others would be wasted.
            let accepted = self.exploration.rules();
            counter
                .running
                .extract_if(|rule, _| !upcoming.contains(rule) && !accepted.contains(rule))
                .for_each(|(_, task)| task.abort());
            for (place, rule) in upcoming.into_iter().enumerate() {
                if self.exploration.has_counted(&rule)
                    || self.unknown.contains_key(&rule)
                    || counter.running.contains_key(&rule)
                {
                    continue;
                }
                let (remote, slots, sender) = (
                    Arc::clone(&counter.remote),
                    Arc::clone(&counter.slots),
                    counter.channel.0.clone(),
                );
                let (like, own) =
                    (self.exploration.view().snapshot().provenance().clone(), rule.clone());
                let task = self.app.runtime()?.spawn(async move {
                    // A script may answer at once. The pause also lets the current question go first.
                    tokio::time::sleep(Duration::from_millis(50 + 20 * place as u64)).await;
                    let _slot = slots.acquire().await;
                    let result = count(&remote, &like, &own, EXAMPLES).await;
                    let _ = sender.send((own, result));
                });
                counter.running.insert(rule, task);
            }
        }
        Ok(self.exploration.question()?)
    }

    /// Stores the counts that have arrived, waiting up to `time` for those still running.
    /// Returns the rules on which there is news.
    pub fn collect(&mut self, time: Duration) -> Result<Vec<Rule>, Error> {
        let (deadline, mut news) = (Instant::now() + time, Vec::new());
        while let Some(Ok(counter)) = &mut self.counter
            && !counter.running.is_empty()
            && let Ok((rule, result)) =
                counter.channel.1.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            counter.running.remove(&rule);
            match result {
                Ok((evidence, guests)) => {
                    counter.timeouts = 0;
                    self.at_hand
                        .extend(guests.into_iter().map(|guest| (guest.item.id.clone(), guest)));
                    match self.exploration.record_evidence(evidence) {
                        Ok(()) | Err(explore::Error::Overtaken) => {}
                        Err(error) => return Err(error.into()),
                    }
                }
                Err(sparql::Error::TooHeavy(how)) if counter.timeouts + 1 < GIVE_UP => {
                    counter.timeouts += 1;
                    self.unknown.insert(rule.clone(), format!("the endpoint {how}"));
                }
                Err(sparql::Error::Offline) => {
                    _ = self.unknown.insert(rule.clone(), "you are offline".into())
                }
                Err(error) => {
                    news.extend(counter.running.keys().cloned());
                    self.counter = Some(Err(error.to_string()));
                }
            }
            news.push(rule);
        }
        Ok(news)
    }

    /// Why the whole scope's counts for `rule` cannot be had, if they cannot.
    pub fn why_unknown(&self, rule: &Rule) -> Option<&str> {
        self.unknown.get(rule).or(self.counter.as_ref()?.as_ref().err()).map(String::as_str)
    }

    /// Checks and stores an answer, first fetching an item or attribute that the data lacks.
    pub fn answer(&mut self, mut answer: Answer, by: &Attribution) -> Result<Outcome, Error> {
        if let Some(name) = answer.item_mut()
            && let Some(item) = ItemId::parse(name).filter(|_| self.counter.is_some())
        {
            *name = self.admit(item)?;
        }
        if let Answer::Add { attributes } = &answer {
            self.widen(attributes)?;
        }
        Ok(self.exploration.answer(&answer, by)?)
    }

    /// Lets `answer` name an item that came with the counts. It sends nothing.
    pub fn admit_at_hand(&mut self, answer: &mut Answer) -> Result<(), Error> {
        let guest = answer.item_mut().and_then(|name| self.at_hand.remove(name));
        Ok(guest.into_iter().try_for_each(|guest| self.exploration.admit(guest))?)
    }

    /// An item in scope and everything recorded about it, fetched if the sample does not hold it.
    pub fn inspect(&mut self, name: &str) -> Result<(Item, Row), Error> {
        let id = match ItemId::parse(name).filter(|_| self.counter.is_some()) {
            Some(item) => self.admit(item)?,
            None => name.into(),
        };
        if let Some(guest) = self.exploration.guest(&id) {
            return Ok((guest.item.clone(), guest.row.clone()));
        }
        let (data, key) = (self.exploration.data(), self.exploration.data().find_item(&id)?);
        Ok((data.item(key)?, data.row(key)?))
    }

    /// Makes sure that answers can name `item`, and gives the id that it has now.
    fn admit(&mut self, item: ItemId) -> Result<String, Error> {
        if self.exploration.knows_item(&item.to_string())? {
            return Ok(item.to_string());
        }
        let guest = match self.at_hand.remove(&item.to_string()) {
            Some(guest) => guest,
            None => {
                let snapshot = self.exploration.view().snapshot();
                let remote = self.app.remote_for(snapshot, Errand::Background)?;
                let found = self.app.wait(remote.fetch_items(snapshot.provenance(), &[item]))?;
                guests(&found)?.pop().map_or_else(
                    || {
                        usage(format!(
                            "{item} is not in this exploration's scope. Name an item that is"
                        ))
                    },
                    Ok,
                )?
            }
        };
        let id = guest.item.id.clone();
        self.exploration.admit(guest)?;
        Ok(id)
    }

    /// Fetches a column for each of `names` that is an id unknown to the data.
    fn widen(&mut self, names: &[String]) -> Result<(), Error> {
        let unknown = names.iter().filter(|name| {
            matches!(self.exploration.find_attribute(name), Err(LookupError::Attribute { .. }))
        });
        let new: Vec<_> = unknown.filter_map(|name| Attribute::parse(name)).collect();
        let snapshot = self.exploration.data();
        if new.is_empty()
            || self.exploration.subject() == explore::Subject::Objects
            || !matches!(snapshot.provenance().source, crate::model::Source::Endpoint { .. })
        {
            return Ok(());
        }
        let remote = self.app.remote_for(snapshot, Errand::Foreground)?;
        let wider = self.app.wait(remote.widen(snapshot, &new))?;
        let guests = self.app.fetch_guests(&remote, &self.exploration, &wider)?;
        self.at_hand.clear();
        Ok(self.exploration.widen(&wider, guests)?)
    }
}
