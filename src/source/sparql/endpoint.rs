//! Query services: the known ones by name, and any other by address.

use reqwest::Url;
use serde::Deserialize;

use super::Error;
use crate::model::Wikibase;

/// Which part of Wikidata a service holds. Scholarly works have lived apart since 2025.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Graph {
    /// Everything.
    #[default]
    Whole,
    /// Everything but scholarly works.
    Main,
    /// Scholarly works only.
    Scholarly,
}

/// A SPARQL service over a Wikibase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// Where queries go.
    pub url: Url,
    /// Whose data it serves.
    pub wikibase: Wikibase,
    /// Which part of that data.
    pub graph: Graph,
    /// Where classes and labels are, if not here: a scholarly graph has neither.
    pub main: Option<Url>,
    /// The wiki's `api.php`, for search by name.
    pub api: Option<Url>,
}

const CURRENT: &str = "https://query.wikidata.org/sparql";
const NEXT: &str = "https://query-next.wikidata.org/sparql";

/// Name, address, graph, and the main graph that goes with a scholarly one.
const PRESETS: [(&str, &str, Graph, Option<&str>); 5] = [
    ("wikidata", CURRENT, Graph::Main, None),
    ("scholarly", "https://query-scholarly.wikidata.org/sparql", Graph::Scholarly, Some(CURRENT)),
    ("wikidata-next", NEXT, Graph::Main, None),
    (
        "scholarly-next",
        "https://query-scholarly-next.wikidata.org/sparql",
        Graph::Scholarly,
        Some(NEXT),
    ),
    ("qlever", "https://qlever.dev/api/wikidata", Graph::Whole, None),
];

impl Endpoint {
    /// A service at `url` that holds Wikidata, or part of it. Nothing goes to any other host.
    pub fn new(url: &str) -> Result<Self, Error> {
        let url = Self::address(url)?;
        Ok(Self { url, wikibase: Wikibase::default(), graph: Graph::Whole, main: None, api: None })
    }

    /// Parses an HTTP address.
    pub fn address(text: &str) -> Result<Url, Error> {
        let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        url.ok_or_else(|| {
            let names = PRESETS.map(|preset| preset.0).join(", ");
            Error::invalid(format!("{text:?} is no endpoint. Give an http(s) address, a name from the config file, or one of: {names}"))
        })
    }

    /// The known services, by name. The first is the default.
    pub fn presets() -> impl Iterator<Item = (&'static str, Self)> {
        PRESETS.into_iter().filter_map(|(name, url, graph, main)| {
            let main = main.and_then(|main| main.parse().ok());
            let api = "https://www.wikidata.org/w/api.php".parse().ok();
            Some((name, Self { graph, main, api, ..Self::new(url).ok()? }))
        })
    }

    /// Whether Wikimedia runs it.
    pub fn is_wikimedia(&self) -> bool {
        self.url.scheme() == "https"
            && self.url.host_str().is_some_and(|host| host.ends_with(".wikidata.org"))
    }

    /// The address without credentials or parameters, fit for files and messages.
    pub fn public_url(&self) -> String {
        public(&self.url)
    }
}

pub(super) fn public(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
