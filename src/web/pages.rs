//! The pages as a front end: how they learn that something has changed, and how far a fetch is.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::messages::Stage;
use crate::app::Frontend;
use crate::model::lock;
use crate::source::Event;

/// A number that changes whenever a page has something new to show.
#[derive(Clone)]
pub struct News(pub watch::Sender<u64>);

impl News {
    pub fn new() -> Self {
        // A page that outlives the server must not mistake the next one's version for its own.
        Self(watch::Sender::new(jiff::Timestamp::now().as_millisecond() as u64))
    }

    pub fn announce(&self) {
        self.0.send_modify(|version| *version += 1);
    }
}

/// The pages that show one exploration, or the one that waits for it to open.
#[derive(Clone)]
pub struct Pages {
    pub stage: Arc<Mutex<Option<Stage>>>,
    pub news: News,
    /// The start form's answer to Wikimedia's request for a contact.
    pub contact: Option<String>,
    pub is_abandoned: Arc<AtomicBool>,
}

impl Pages {
    pub fn new(news: &News) -> Self {
        let (stage, contact, is_abandoned) = Default::default();
        Self { stage, news: news.clone(), contact, is_abandoned }
    }
}

impl Frontend for Pages {
    fn tell(&self, event: Event) {
        let mut stage = lock(&self.stage);
        match event {
            Event::Stage(name, total) => *stage = Some(Stage { name, total, ..Stage::default() }),
            Event::Bytes(total) => {
                *stage = Some(Stage { name: "reading", total, ..Stage::default() })
            }
            Event::Advance(units) => stage.iter_mut().for_each(|stage| stage.done += units),
            Event::Notice(notice) => stage.get_or_insert_default().notice = notice,
        }
        self.news.announce();
    }

    fn settle(&self) {
        *lock(&self.stage) = None;
    }

    fn is_cancelled(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }

    fn ask_contact(&self) -> Option<String> {
        self.contact.clone()
    }
}
