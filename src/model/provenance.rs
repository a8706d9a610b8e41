//! Where a snapshot came from, and how much of its scope it holds.

use jiff::Timestamp;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use super::{Attribute, ItemId, Note, Scope, Wikibase};

/// Everything needed to judge a snapshot, cite it or make it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// Where the data was read.
    pub source: Source,
    /// Which items were asked for.
    pub scope: Scope,
    /// The attributes that were asked for by name or by expansion.
    pub requested: Vec<Attribute>,
    /// Which items of the scope it holds.
    pub sampling: Sampling,
    /// When the oldest part of the data was read from the live source, if known.
    pub retrieved: Option<Timestamp>,
    /// The language in which labels were preferred.
    pub language: String,
    /// Whose ids these are; none for a table from another domain.
    pub wikibase: Option<Wikibase>,
    /// Whether objects and attributes have changed places.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transposed: bool,
    /// Whether the scope's classes were seen to hold nothing but items, so that no query need test for that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_items: bool,
    /// What a reader must know about the data.
    pub notes: Vec<Note>,
    /// The version of implicata that made it.
    pub version: String,
}

impl Provenance {
    /// The provenance of everything in `source`, taken as Wikidata with English labels.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            scope: Scope::default(),
            requested: Vec::new(),
            sampling: Sampling::Whole,
            retrieved: None,
            language: "en".into(),
            wikibase: Some(Wikibase::default()),
            transposed: false,
            only_items: false,
            notes: Vec::new(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }

    /// The same, with those of `attributes` requested too that a source does not record unasked.
    pub(crate) fn asking<'a>(
        &'a self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Self {
        let is_richer = |own: &&Attribute| {
            !self.wikibase.iter().any(|wikibase| wikibase.always_records(own))
                && !matches!(own, Attribute::Named(_))
        };
        let requested = self.requested.iter().chain(attributes.into_iter().filter(is_richer));
        Self { requested: Attribute::distinct(requested), ..self.clone() }
    }

    /// Whether counts on the snapshot cover the whole scope.
    pub fn is_whole(&self) -> bool {
        self.sampling == Sampling::Whole
    }
}

/// Where data was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Source {
    /// The built-in sample.
    Sample,
    /// A SPARQL endpoint.
    Endpoint {
        /// Its address, without credentials.
        url: String,
    },
    /// A table or an item list.
    Table {
        /// The file.
        file: SourceFile,
    },
    /// Dumps, or item lists read as dumps.
    Dump {
        /// The files, in the order given.
        files: Vec<SourceFile>,
        /// How many bad lines were skipped.
        skipped: u64,
    },
    /// Nothing: the expert supplies every object.
    Blank,
}

/// A file, identified well enough to find it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// Its name, without its directory.
    pub name: String,
    /// Its size as stored.
    pub bytes: u64,
    /// The XXH3-128 hash of its bytes as stored, in hex, as `xxhsum -H2` prints it.
    pub xxh128: String,
}

/// Which items of its scope a snapshot holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Sampling {
    /// All of them.
    Whole,
    /// A uniform sample: those with the lowest hash of seed and id.
    Hashed {
        /// The seed.
        seed: u64,
        /// The size of the scope.
        population: Population,
    },
    /// A uniform sample: the first hits among ids drawn at random.
    Probed {
        /// The seed.
        seed: u64,
        /// The size of the scope.
        population: Population,
    },
    /// Those that could be read from a damaged dump. Not uniform.
    Partial,
    /// Whichever items the endpoint returned first. Not uniform.
    Arbitrary {
        /// The seed that chose among them.
        seed: u64,
    },
}

/// The number of items in a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Population {
    /// Counted.
    Exactly(u64),
    /// Estimated while sampling.
    About(u64),
    /// Not known.
    Unknown,
}

/// The `size` items with the lowest MD5 of `"<seed>Q<number>"`.
///
/// SPARQL can compute the same hash, so a sample does not depend on who drew it.
pub fn draw_sample(items: impl Iterator<Item = ItemId>, size: usize, seed: u64) -> Vec<ItemId> {
    let hash = |item| <[u8; 16]>::from(Md5::digest(format!("{seed}{item}")));
    let mut lowest = std::collections::BinaryHeap::new();
    for item in items {
        lowest.push((hash(item), item));
        if lowest.len() > size {
            lowest.pop();
        }
    }
    lowest.into_iter().map(|(_, item)| item).collect()
}

impl SourceFile {
    /// The file at `path`, whose stored content is `bytes`.
    pub fn new(path: &std::path::Path, bytes: &[u8]) -> Self {
        Self {
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            bytes: bytes.len() as u64,
            xxh128: format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes)),
        }
    }
}
