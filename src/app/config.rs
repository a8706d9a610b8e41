//! Options, and the config file that supplies their defaults.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::data::read_text;
use super::error::usage;
use super::{App, Error};
use crate::model::{PropertyId, Wikibase};
use crate::source::sparql::{DiskCache, Endpoint, Graph};

/// The settings that every command takes.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Everywhere"))]
pub struct Options {
    /// SPARQL endpoint: a URL, a name from the config file, or wikidata (the default),
    /// scholarly, wikidata-next, scholarly-next or qlever
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "NAME|URL"))]
    pub endpoint: Option<String>,
    /// Send nothing: use only files and cached replies
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub offline: bool,
    /// Language of labels, such as de; by default en
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "CODE"))]
    pub language: Option<String>,
    /// Your email address or user page, which Wikimedia asks for in the User-Agent
    #[cfg_attr(
        feature = "cli",
        arg(long, global = true, env = "IMPLICATA_CONTACT", hide_env_values = true)
    )]
    pub contact: Option<String>,
    /// Where replies are cached
    #[cfg_attr(
        feature = "cli",
        arg(long, global = true, env = "IMPLICATA_CACHE_DIR", value_name = "DIR")
    )]
    pub cache_dir: Option<PathBuf>,
    /// The config file
    #[cfg_attr(
        feature = "cli",
        arg(long, global = true, env = "IMPLICATA_CONFIG", value_name = "FILE")
    )]
    pub config: Option<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    endpoint: Option<String>,
    language: Option<String>,
    contact: Option<String>,
    cache_dir: Option<PathBuf>,
    cache_limit_mb: Option<u32>,
    endpoints: BTreeMap<String, Custom>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Custom {
    url: String,
    base: Option<String>,
    instance_of: Option<PropertyId>,
    subclass_of: Option<PropertyId>,
    #[serde(default)]
    graph: Graph,
    main: Option<String>,
    api: Option<String>,
}

fn config_directory() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("implicata"))
}

impl Config {
    pub fn endpoints(&self) -> Result<Vec<(&str, Endpoint)>, Error> {
        self.endpoints
            .iter()
            .map(|(name, custom)| Ok((name.as_str(), custom.endpoint()?)))
            .collect()
    }

    pub fn read(given: Option<&Path>) -> Result<Self, Error> {
        let usual = || Some(config_directory()?.join("config.toml")).filter(|path| path.exists());
        let Some(path) = given.map(Path::to_owned).or_else(usual) else {
            return Ok(Self::default());
        };
        let text = read_text(&path)?;
        toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            Error::file(&path, format!("line {line}: {}. Correct that line", error.message()))
        })
    }
}

impl Custom {
    fn endpoint(&self) -> Result<Endpoint, Error> {
        let usual = Wikibase::default();
        let base = self
            .base
            .as_deref()
            .unwrap_or(&usual.base)
            .trim_end_matches('/')
            .trim_end_matches("/entity");
        let base = format!("{base}/");
        // Another Wikibase numbers its own properties, so P31 there is something else.
        if base != usual.base && (self.instance_of.is_none() || self.subclass_of.is_none()) {
            return usage(format!(
                "the config file gives {} its own base, so it must give instance_of and subclass_of too",
                self.url
            ));
        }
        let address = |url: &Option<String>| url.as_deref().map(Endpoint::address).transpose();
        Ok(Endpoint {
            url: Endpoint::address(&self.url)?,
            wikibase: Wikibase {
                base,
                instance_of: self.instance_of.unwrap_or(usual.instance_of),
                subclass_of: self.subclass_of.unwrap_or(usual.subclass_of),
            },
            graph: self.graph,
            main: address(&self.main)?,
            api: address(&self.api)?,
        })
    }
}

impl App {
    /// The config file that was named.
    pub fn config_file(&self) -> Option<&Path> {
        self.options.config.as_deref()
    }

    /// The endpoint of the options, else of the config file, else Wikidata.
    pub(super) fn endpoint_name(&self) -> &str {
        self.options.endpoint.as_deref().or(self.config.endpoint.as_deref()).unwrap_or("wikidata")
    }

    pub(super) fn endpoint(&self) -> Result<Endpoint, Error> {
        let wanted = self.endpoint_name();
        let mut named = self
            .config
            .endpoints()?
            .into_iter()
            .chain(Endpoint::presets().map(|(name, endpoint)| (name as &str, endpoint)));
        match named.find(|(name, endpoint)| {
            name.eq_ignore_ascii_case(wanted) || endpoint.url.as_str() == wanted
        }) {
            Some((_, endpoint)) => Ok(endpoint),
            None => Ok(Endpoint::new(wanted)?),
        }
    }

    /// Where a fetch would go, without any credentials.
    pub fn endpoint_address(&self) -> Option<String> {
        self.endpoint().ok().map(|endpoint| endpoint.public_url())
    }

    /// The language of the options, else of the config file.
    pub fn chosen_language(&self) -> Option<&str> {
        self.options.language.as_deref().or(self.config.language.as_deref())
    }

    pub(super) fn language(&self) -> Result<String, Error> {
        let code = self.chosen_language().unwrap_or("en");
        if code.is_empty() || !code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        {
            return usage(format!("{code:?} is not a language code. Give one such as de or pt-br"));
        }
        Ok(code.to_ascii_lowercase())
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
