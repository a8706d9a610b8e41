//! The settings of one run. The use cases are methods on them, each in its own file.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use super::config::{Config, Options, config_directory};
use super::error::{Error, usage};
use super::frontend::{Frontend, Silent};
use crate::analysis::Guesser;
use crate::model::{Message, Snapshot};
use crate::source::Event;
use crate::source::sparql::{DiskCache, Endpoint, Service};

/// A guesser with the data that it was asked about, and the same data with its values.
#[derive(Clone)]
pub(super) struct Learnt {
    pub about: Snapshot,
    pub data: Snapshot,
    pub guesser: Arc<Guesser>,
}

#[derive(Clone)]
pub struct App {
    pub(super) options: Options,
    pub(super) config: Arc<Config>,
    pub(super) frontend: Arc<dyn Frontend>,
    /// The client that completes names.
    pub(super) completer: Arc<Mutex<Option<Service>>>,
    /// It is set once the user has been told that they give Wikimedia no contact.
    pub(super) said_anonymous: Arc<OnceLock<()>>,
    pub(super) learnt: Arc<Mutex<Option<Learnt>>>,
    pub(super) runtime: Arc<OnceLock<tokio::runtime::Runtime>>,
}

impl App {
    /// Reads the config file, which `options` override.
    pub fn new(options: Options, frontend: Arc<dyn Frontend>) -> Result<Self, Error> {
        let config = Config::read(options.config.as_deref())?.into();
        let (completer, said_anonymous, learnt, runtime) = Default::default();
        Ok(Self { options, config, frontend, completer, said_anonymous, learnt, runtime })
    }

    pub fn silent(endpoint: Option<String>) -> Result<Self, Error> {
        Self::new(Options { endpoint, ..Options::default() }, Arc::new(Silent))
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

    pub fn is_offline(&self) -> bool {
        self.options.offline
    }

    /// A message, with its remedy in the front end's terms.
    pub fn worded(&self, message: impl Into<Message>) -> String {
        message.into().worded(|remedy| self.frontend.remedy(remedy))
    }

    pub(super) fn note(&self, note: impl Into<Message>) {
        self.frontend.tell(Event::Notice(self.worded(note)));
    }

    /// The config file that was named.
    pub fn config_file(&self) -> Option<&Path> {
        self.options.config.as_deref()
    }

    /// The endpoint of the options, else of the config file, else Wikidata.
    pub(super) fn endpoint_name(&self) -> &str {
        self.options.endpoint.as_deref().or(self.config.endpoint.as_deref()).unwrap_or("wikidata")
    }

    /// The endpoints that the chosen name stands for, in the order in which to try them.
    pub(super) fn endpoints(&self) -> Result<Vec<Endpoint>, Error> {
        self.endpoints_named(self.endpoint_name())
    }

    /// An entry of the config file replaces a group or a preset of the same name.
    pub(super) fn endpoints_named(&self, wanted: &str) -> Result<Vec<Endpoint>, Error> {
        let mut named = self
            .config
            .endpoints()?
            .into_iter()
            .chain(Endpoint::presets().map(|(name, endpoint)| (name as &str, endpoint)));
        if let Some((_, endpoint)) = named.find(|(name, endpoint)| {
            name.eq_ignore_ascii_case(wanted) || endpoint.url.as_str() == wanted
        }) {
            return Ok(vec![endpoint]);
        }
        match Endpoint::GROUPS.iter().find(|group| group.0.eq_ignore_ascii_case(wanted)) {
            Some((_, [first, second])) => {
                Ok([self.endpoints_named(first)?, self.endpoints_named(second)?].concat())
            }
            None => Ok(vec![Endpoint::new(wanted)?]),
        }
    }

    /// Where a fetch would go, without any credentials.
    pub fn endpoint_address(&self) -> Option<String> {
        Some(
            Vec::from_iter(self.endpoints().ok()?.iter().map(Endpoint::public_url))
                .join(", or else "),
        )
    }

    /// The language of the options, else of the config file.
    pub fn chosen_language(&self) -> Option<&str> {
        self.options.language.as_deref().or(self.config.language.as_deref())
    }

    pub(super) fn language(&self) -> Result<String, Error> {
        let list = self.chosen_language().unwrap_or("en");
        let codes = Vec::from_iter(
            list.split(',').map(|own| own.trim().to_ascii_lowercase().replace('_', "-")),
        );
        let is_code = |own: &String| {
            !own.is_empty() && own.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        if !codes.iter().all(is_code) {
            return usage(format!(
                "{list:?} is not a language code. Give one such as de, or several such as pt-br,es"
            ));
        }
        Ok(codes.join(","))
    }

    /// The user's contact. Before the first request to Wikimedia it is asked for, once.
    pub(super) fn contact(&self, ask: bool) -> Option<String> {
        let file = config_directory().map(|directory| directory.join("contact"));
        let given = self.options.contact.clone().or(self.config.contact.clone());
        // An address given for Wikimedia is not sent to other hosts unasked.
        given.or_else(|| std::fs::read_to_string(file.as_ref().filter(|_| ask)?).ok()).or_else(
            || {
                let answer = (ask && !self.options.offline)
                    .then(|| self.frontend.ask_contact())
                    .flatten()?;
                // If it cannot be kept, the only harm is being asked again.
                let _ = file.map(|file| {
                    std::fs::create_dir_all(file.with_file_name(""))
                        .and_then(|()| std::fs::write(file, &answer))
                });
                Some(answer)
            },
        )
    }

    /// The cache of replies, if the system has a place for one.
    pub fn cache(&self) -> Option<DiskCache> {
        let given = self.options.cache_dir.clone().or(self.config.cache_dir.clone());
        let limit =
            self.config.cache_limit_mb.map_or(DiskCache::DEFAULT_LIMIT, |mb| u64::from(mb) << 20);
        Some(DiskCache::new(&given.or_else(|| Some(dirs::cache_dir()?.join("implicata")))?, limit))
    }
}
