//! Options, and the config file that supplies their defaults.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::error::Error;
use super::files::read_text;
use crate::model::{PropertyId, Wikibase};
use crate::source::sparql::{Endpoint, Graph, Stated};

/// What the user has set for this run.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub endpoint: Option<String>,
    pub offline: bool,
    pub language: Option<String>,
    pub contact: Option<String>,
    pub cache_dir: Option<PathBuf>,
    pub config: Option<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    pub endpoint: Option<String>,
    pub language: Option<String>,
    pub contact: Option<String>,
    pub cache_dir: Option<PathBuf>,
    pub cache_limit_mb: Option<u32>,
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

pub fn config_directory() -> Option<PathBuf> {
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
        let base = self
            .base
            .as_deref()
            .map(|own| format!("{}/", own.trim_end_matches('/').trim_end_matches("/entity")));
        let stated = Stated { base, instance_of: self.instance_of, subclass_of: self.subclass_of };
        // Only Wikidata is split.
        let is_wikidata = self.graph != Graph::Whole && stated == Stated::default();
        let address = |url: &Option<String>| url.as_deref().map(Endpoint::address).transpose();
        Ok(Endpoint {
            url: Endpoint::address(&self.url)?,
            wikibase: Wikibase::default(),
            unconfirmed: (!is_wikidata).then_some(stated),
            graph: self.graph,
            main: address(&self.main)?,
            api: address(&self.api)?,
        })
    }
}
