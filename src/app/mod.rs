//! What all front ends share: settings, opening DATA, and counts from the endpoint.
//!
//! An [`App`] is synchronous. It starts a runtime only when something has to be sent.

mod batch;
mod config;
mod data;
mod error;
mod names;
mod network;
mod presets;
mod queries;
mod session;
mod start;
mod whole;

use std::sync::{Arc, OnceLock};

pub use config::Options;
pub use data::{Data, Target, is_exploration};
pub use error::Error;
pub use presets::Preset;
pub use queries::Query;
pub use session::Session;
pub use start::Start;
pub use whole::Missing;

use crate::source::Event;
use crate::source::sparql::Candidate;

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
pub struct App {
    options: Options,
    config: config::Config,
    frontend: Arc<dyn Frontend>,
    runtime: OnceLock<tokio::runtime::Runtime>,
}

impl App {
    /// Reads the config file, which `options` override.
    pub fn new(options: Options, frontend: Arc<dyn Frontend>) -> Result<Self, Error> {
        let config = config::Config::read(options.config.as_deref())?;
        Ok(Self { options, config, frontend, runtime: OnceLock::new() })
    }

    fn note(&self, note: impl Into<String>) {
        self.frontend.tell(Event::Notice(note.into()));
    }
}
