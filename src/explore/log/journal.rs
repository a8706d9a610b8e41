//! All that an exploration stores, and the records from which it is put together.

use std::sync::Arc;

use bytes::Bytes;
use hashbrown::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::history::Log;
use super::motion::{Motion, Motions};
use crate::analysis::Evidence;
use crate::model::{Attribute, Item, PropertyId, Row, Rule, Snapshot, SnapshotError, Value};

/// The order in which questions come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// The rules that find the most missing statements.
    #[default]
    Gaps,
    /// Every rule, as the canonical basis, simplest first.
    Complete,
    /// The rules that also say which value is missing.
    Values,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The attributes that the exploration starts with. Answers can add more.
    pub attributes: Vec<Attribute>,
    /// Whether gaps mode also asks about any other attribute that is in a notable rule.
    #[serde(default)]
    pub all_attributes: bool,
    /// Those that the user named, which may be concluded even if sensitive.
    pub named: Vec<Attribute>,
    pub mode: Mode,
    /// Whether every absence in the data counts as confirmed.
    pub closed_world: bool,
    pub min_support: Option<u64>,
    pub include_sensitive: bool,
}

/// An item or a pair in scope that the sample does not hold. It was fetched because an answer names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outsider {
    #[serde(flatten)]
    pub item: Item,
    pub row: Row,
    /// The values of the item's statements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<(PropertyId, Value)>,
    pub retrieved: Option<jiff::Timestamp>,
}

impl Outsider {
    /// Its row, which also covers those of `attributes` that have no column.
    pub fn row<'a>(&self, attributes: impl IntoIterator<Item = &'a Attribute> + Clone) -> Row {
        let mut row = self.row.clone();
        row.add_derived(attributes, &self.values);
        row
    }
}

pub type Outsiders = Arc<HashMap<String, Outsider>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// The data from here on.
    Data {
        length: usize,
        /// It is set when everything was fetched anew.
        refreshed: Option<Vec<Outsider>>,
        /// Whether the bytes are packed as differences from the data before.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        delta: bool,
        #[serde(skip)]
        snapshot: Bytes,
    },
    Settings(Settings),
    /// Answers that are stored together or not at all.
    Answers(Vec<Entry>),
    Evidence(Evidence),
    /// Files of every version store it under the name "guest".
    #[serde(rename = "guest")]
    Outsider(Outsider),
    Motion(Motion),
    /// What its owner calls the exploration.
    Title(String),
}

impl Record {
    pub fn data(
        snapshot: &Snapshot,
        refreshed: Option<Vec<Outsider>>,
    ) -> Result<Self, SnapshotError> {
        let snapshot = snapshot.to_bytes()?;
        Ok(Self::Data { length: snapshot.len(), refreshed, delta: false, snapshot })
    }
}

/// What the records add up to. Copies are cheap, so an answer can be tried on one.
#[derive(Clone, Debug)]
pub struct Journal {
    pub data: Snapshot,
    pub settings: Arc<Settings>,
    pub log: Log,
    /// The whole scope's counts, where the data is a sample.
    pub counts: Arc<HashMap<Rule, Evidence>>,
    pub outsiders: Outsiders,
    /// How many answers had been given when the data was last fetched anew.
    pub refreshed_after: Option<usize>,
    pub motions: Arc<Motions>,
    pub title: Option<String>,
}

impl Journal {
    pub fn new(data: Snapshot, settings: Settings) -> Self {
        let (log, counts, outsiders, refreshed_after, motions, title) = Default::default();
        Self {
            data,
            settings: settings.into(),
            log,
            counts,
            outsiders,
            refreshed_after,
            motions,
            title,
        }
    }

    pub fn apply(&mut self, record: Record) -> Result<(), SnapshotError> {
        match record {
            Record::Data { snapshot, refreshed, .. } => {
                self.data = Snapshot::from_bytes(snapshot)?;
                if let Some(outsiders) = refreshed {
                    (self.refreshed_after, self.counts, self.outsiders) =
                        (Some(self.log.len()), Arc::default(), Arc::default());
                    outsiders.into_iter().try_for_each(|own| self.apply(Record::Outsider(own)))?;
                }
            }
            Record::Settings(settings) => self.settings = settings.into(),
            Record::Answers(entries) => self.log.extend(entries),
            Record::Motion(motion) => Arc::make_mut(&mut self.motions).apply(motion),
            Record::Title(title) => self.title = Some(title).filter(|title| !title.is_empty()),
            Record::Evidence(own) => {
                _ = Arc::make_mut(&mut self.counts).insert(own.rule.clone(), own)
            }
            Record::Outsider(own) => {
                _ = Arc::make_mut(&mut self.outsiders).insert(own.item.name(), own)
            }
        }
        Ok(())
    }

    /// Records that add up to this journal. Each answer has its own, so that damage costs only one.
    pub fn records(&self) -> Result<Vec<Record>, SnapshotError> {
        let mut records = vec![
            Record::data(&self.data, None)?,
            Record::Settings(Settings::clone(&self.settings)),
        ];
        records.extend(self.log.iter().map(|entry| Record::Answers(vec![entry.clone()])));
        if let Some(count) = self.refreshed_after {
            records.insert(2 + count, Record::data(&self.data, Some(Vec::new()))?);
        }
        records.extend(self.outsiders.values().cloned().map(Record::Outsider));
        records.extend(self.counts.values().cloned().map(Record::Evidence));
        records.extend(self.motions.as_slice().iter().cloned().map(Record::Motion));
        records.extend(self.title.clone().map(Record::Title));
        Ok(records)
    }

    /// Whether answers can name the item or pair with this name.
    pub fn knows_item(&self, name: &str) -> Result<bool, SnapshotError> {
        Ok(self.outsiders.contains_key(name) || self.data.key(Item::split(name).0)?.is_some())
    }
}
