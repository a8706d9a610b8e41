//! What an import is asked for.

use std::path::PathBuf;

use crate::model::{Attribute, PropertyId, Scope, Wikibase};
use crate::source::{Kind, table};

/// What to take from dumps.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// The items; by default all.
    pub scope: Scope,
    /// Attributes to record beside every plain property and direct type.
    pub attributes: Vec<Attribute>,
    /// Properties whose richer attributes are all to be recorded. Without a scope, the items are
    /// then those at either end of their statements.
    pub expand: Vec<PropertyId>,
    /// Which richer attributes those are.
    pub kinds: Vec<Kind>,
    /// The most items to keep, as a uniform sample.
    pub sample: Option<usize>,
    /// The seed of the sample.
    pub seed: u64,
    /// The languages of labels, with commas between.
    pub language: String,
    /// Whose dump it is.
    pub wikibase: Wikibase,
    /// Whether to count bad lines rather than fail on them.
    pub skip_bad_lines: bool,
    /// Whether to keep all values of statements, or none. By default it keeps those that are items,
    /// and the short literals of a dump that has five million at most.
    pub values: Option<bool>,
    /// How to read a file of triples.
    pub table: table::Options,
    /// About how many bytes are collected in memory before they go to disk.
    pub memory: usize,
    /// The directory for that. Its files have no names, and go with the snapshot.
    pub scratch: PathBuf,
}

impl Default for Import {
    fn default() -> Self {
        let (scope, wikibase) = Default::default();
        Self {
            scope,
            attributes: Vec::new(),
            sample: None,
            seed: 0,
            language: "en".into(),
            wikibase,
            skip_bad_lines: false,
            values: None,
            expand: Vec::new(),
            kinds: Kind::ALL.into(),
            table: table::Options::default(),
            memory: 256 << 20,
            scratch: std::env::temp_dir(),
        }
    }
}

impl Import {
    /// The plain and incoming forms of the expanded properties.
    pub(super) fn directions(&self) -> Vec<Attribute> {
        let incoming = self.expand.iter().filter(|_| self.kinds.contains(&Kind::Incoming));
        self.expand
            .iter()
            .map(|&own| Attribute::plain(own))
            .chain(incoming.map(|&own| Attribute::Incoming(own)))
            .collect()
    }

    /// Every attribute that it asks for by name.
    pub(super) fn named(&self) -> Vec<Attribute> {
        self.attributes
            .iter()
            .chain(self.scope.attributes())
            .cloned()
            .chain(self.directions())
            .collect()
    }
}
