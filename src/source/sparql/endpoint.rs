//! Query services: the known ones by name, and any other by address.

use jiff::Timestamp;
use reqwest::Url;
use serde::Deserialize;

use super::Error;
use super::gate::Gate;
use crate::model::{PropertyId, Wikibase};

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

/// What the user has said about an endpoint's Wikibase. The endpoint itself tells the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stated {
    /// What precedes `entity/Q1`.
    pub base: Option<String>,
    /// Its "instance of" property.
    pub instance_of: Option<PropertyId>,
    /// Its "subclass of" property.
    pub subclass_of: Option<PropertyId>,
}

/// A SPARQL service over a Wikibase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// Where queries go.
    pub url: Url,
    /// Whose data it serves.
    pub wikibase: Wikibase,
    /// It is set as long as `wikibase` is only assumed.
    pub unconfirmed: Option<Stated>,
    /// Which part of that data.
    pub graph: Graph,
    /// Where classes and labels are, if not here: a scholarly graph has neither.
    pub main: Option<Url>,
    /// The wiki's `api.php`, for search by name.
    pub api: Option<Url>,
}

/// Wikimedia's two query services, each with a main graph and a scholarly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Generation {
    Legacy,
    Next,
}

/// 1 July 2027, the first day without the legacy service.
const CLOSED: Timestamp = Timestamp::constant(1_814_400_000, 0);

impl Generation {
    pub fn host(self, is_scholarly: bool) -> String {
        let graph = if is_scholarly { "-scholarly" } else { "" };
        format!(
            "https://query{graph}{}.wikidata.org",
            if self == Self::Next { "-next" } else { "" }
        )
    }

    fn url(self, is_scholarly: bool) -> String {
        self.host(is_scholarly) + "/sparql"
    }

    /// The one to send people to: the one that has answered this process, or else the one that
    /// the data came from while that is open. The successor may admit only listed clients.
    pub fn alive(recorded: &str, now: Timestamp) -> Self {
        let any_graph = |own: Self, test: &dyn Fn(&str) -> bool| {
            [false, true].iter().any(|&graph| test(&own.url(graph)))
        };
        let answered = [Self::Next, Self::Legacy]
            .into_iter()
            .find(|&own| any_graph(own, &|url| Gate::of(url).last_answer().is_some()));
        let is_next = now >= CLOSED || any_graph(Self::Next, &|url| url == recorded);
        answered.unwrap_or(if is_next { Self::Next } else { Self::Legacy })
    }
}

impl Endpoint {
    /// The names that stand for whichever of two endpoints works, with the one to try first.
    pub const GROUPS: [(&str, [&str; 2]); 2] = [
        ("wikidata", ["wikidata-next", "wikidata-legacy"]),
        ("scholarly", ["scholarly-next", "scholarly-legacy"]),
    ];

    /// A service at `url`, whose Wikibase is yet to be confirmed. Nothing goes to any other host.
    pub fn new(url: &str) -> Result<Self, Error> {
        let (wikibase, stated, graph) = Default::default();
        Ok(Self {
            url: Self::address(url)?,
            wikibase,
            unconfirmed: Some(stated),
            graph,
            main: None,
            api: None,
        })
    }

    /// Parses an HTTP address.
    pub fn address(text: &str) -> Result<Url, Error> {
        let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        url.ok_or_else(|| {
            let names = Self::GROUPS.iter().map(|own| own.0).chain(Self::presets().map(|own| own.0));
            let names = Vec::from_iter(names).join(", ");
            Error::invalid(format!("{text:?} is no endpoint. Give an http(s) address, a name from the config file, or one of: {names}"))
        })
    }

    /// The known endpoints, by name.
    pub fn presets() -> impl Iterator<Item = (&'static str, Self)> {
        use Generation::{Legacy, Next};
        let presets = [
            ("wikidata-next", Next.url(false), Graph::Main, None),
            ("wikidata-legacy", Legacy.url(false), Graph::Main, None),
            ("scholarly-next", Next.url(true), Graph::Scholarly, Some(Next.url(false))),
            ("scholarly-legacy", Legacy.url(true), Graph::Scholarly, Some(Legacy.url(false))),
            ("qlever", "https://qlever.dev/api/wikidata".into(), Graph::Whole, None),
        ];
        presets.into_iter().filter_map(|(name, url, graph, main)| {
            let main = main.and_then(|main| main.parse().ok());
            let api = "https://www.wikidata.org/w/api.php".parse().ok();
            Some((name, Self { graph, main, api, unconfirmed: None, ..Self::new(&url).ok()? }))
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

#[test]
fn links_lead_to_a_service_that_is_open() {
    use Generation::{Legacy, Next};
    let [before, after] =
        ["2027-06-30T23:59:59Z", "2027-07-01T00:00:00Z"].map(|own| own.parse().unwrap());
    assert_eq!(
        [before, after].map(|time| Generation::alive(&Legacy.url(false), time)),
        [Legacy, Next]
    );
    assert_eq!(
        [Next.url(true), String::new()].map(|url| Generation::alive(&url, before)),
        [Next, Legacy]
    );
    Gate::of(&Next.url(false)).note_answer();
    assert_eq!(Generation::alive(&Legacy.url(false), before), Next);
}
