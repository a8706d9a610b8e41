//! What all front ends share: settings, opening DATA, and counts from the endpoint.
//!
//! An [`App`] is synchronous. It starts a runtime only when something has to be sent.

mod batch;
mod config;
mod data;
mod error;
mod learn;
mod merge;
mod names;
mod network;
mod presets;
mod propose;
mod protocol;
mod queries;
mod reports;
mod session;
mod start;
mod whole;

use std::sync::{Arc, Mutex, OnceLock};

pub use config::Options;
pub use data::{Data, Target, is_exploration, is_item_list, is_snapshot};
pub use error::Error;
pub use learn::{Like, Repair};
pub use presets::Preset;
pub use protocol::{EXAMPLES, Request};
pub use queries::Query;
pub use session::Session;
pub use start::{Start, data_directory, new_file};
pub use whole::Missing;

use crate::source::Event;
use crate::source::sparql::{Candidate, Remote};

/// How the library speaks to whoever is using it. The defaults suit a script.
pub trait Frontend: Send + Sync {
    /// Shows progress or a notice.
    fn tell(&self, _event: Event) {}

    /// Ends any display of progress.
    fn settle(&self) {}

    /// Asks which of several entities `name` means.
    fn choose(&self, _name: &str, _candidates: &[Candidate]) -> Option<usize> {
        None
    }

    /// Asks for an email address or user page. None if nobody can be asked.
    fn ask_contact(&self) -> Option<String> {
        None
    }

    /// Asks for a yes or no.
    fn confirm(&self, _question: &str) -> bool {
        false
    }
}

/// The settings of one run, and the work that depends on them.
#[derive(Clone)]
pub struct App {
    options: Options,
    config: Arc<config::Config>,
    frontend: Arc<dyn Frontend>,
    completer: Arc<Mutex<Option<Remote>>>,
    runtime: Arc<OnceLock<tokio::runtime::Runtime>>,
}

impl App {
    /// Reads the config file, which `options` override.
    pub fn new(options: Options, frontend: Arc<dyn Frontend>) -> Result<Self, Error> {
        let config = config::Config::read(options.config.as_deref())?;
        Ok(Self {
            options,
            config: config.into(),
            frontend,
            completer: Arc::default(),
            runtime: Arc::default(),
        })
    }

    /// The same settings, speaking through another front end.
    pub fn through(&self, frontend: Arc<dyn Frontend>) -> Self {
        Self { frontend, ..self.clone() }
    }

    /// The same settings, with labels in `language` if one is given.
    pub fn in_language(mut self, language: Option<String>) -> Self {
        self.options.language = language.or(self.options.language);
        self
    }

    /// The same settings, where attributes without a scope are fetched, not taken from the sample.
    pub fn fetching(mut self) -> Self {
        self.options.endpoint = Some(self.endpoint_name().into());
        self
    }

    /// The options that a command needs in order to reach no further than this run does.
    pub fn restraints(&self) -> &'static str {
        if self.options.offline { " --offline" } else { "" }
    }

    fn note(&self, note: impl Into<String>) {
        self.frontend.tell(Event::Notice(note.into()));
    }
}
