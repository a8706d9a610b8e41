//! The snapshot file: a magic line, checksummed sections, and a JSON header that locates them.
//!
//! Sections are read only when needed. `docs/formats.md` gives the layout.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

use super::section::{Section, Writer, compress, link, pack_links};
use super::storage::{SnapshotError, Storage};
use super::vocabulary::{Renumbering, Vocabulary};
use super::{
    Attribute, Constraint, ConstraintKinds, ItemId, PropertyId, Provenance, Reach, Statements,
    Values,
};

pub(super) const MAGIC: &[u8] = b"implicata snapshot ";
const VERSION: u32 = 2;
const FOOTER: usize = 12;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    /// It comes first, since the ids in the rest cannot be read without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vocabulary: Option<Vocabulary>,
    pub provenance: Provenance,
    /// The hash of the items, cells and item labels.
    pub content: String,
    pub items: Section,
    pub columns: Vec<ColumnEntry>,
    /// Blocks of item labels, each with its first key.
    pub labels: Vec<(u32, Section)>,
    /// Blocks of object names, when keys are row numbers rather than Q-numbers.
    pub names: Option<Vec<(u32, Section)>>,
    /// The labels of the ids that attributes and the scope mention.
    pub terms: BTreeMap<String, String>,
    pub identifiers: Vec<PropertyId>,
    pub hierarchy: Option<Section>,
    pub constraints: Vec<Constraint>,
    #[serde(default)]
    pub constraint_kinds: BTreeMap<PropertyId, ConstraintKinds>,
    #[serde(default)]
    pub statements: BTreeMap<PropertyId, StatementsEntry>,
    #[serde(default)]
    pub reach: Reach,
    /// Blocks of labels of the entities that only statements mention.
    #[serde(default)]
    pub neighbours: Vec<(u32, Section)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StatementsEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best: Option<Section>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub literals: Option<Section>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deprecated_values: Option<Section>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remarks: Option<Section>,
    /// The statements, once they have been read.
    #[serde(skip)]
    pub read: OnceLock<Option<Arc<Statements>>>,
}

impl StatementsEntry {
    fn sections(&self) -> [Option<Section>; 4] {
        [self.best, self.literals, self.deprecated_values, self.remarks]
    }

    /// The statements, with only the links that `keep` accepts.
    pub fn statements(
        &self,
        file: &Storage,
        keep: impl Fn(&(ItemId, Option<ItemId>)) -> bool,
    ) -> Result<Statements, SnapshotError> {
        let text = |part: Option<Section>| part.map(|own| own.text(file)).transpose();
        let remarks = |json: String| match json.is_empty() {
            true => Ok(Vec::new()),
            false => serde_json::from_str(&json).or(Err(SnapshotError::Damaged)),
        };
        Ok(Statements {
            best: self.best.map(|own| own.pairs(file, keep)).transpose()?,
            literals: text(self.literals)?.map(Values),
            deprecated: text(self.deprecated_values)?.map(Values),
            remarks: text(self.remarks)?.map(remarks).transpose()?,
        })
    }
}

/// The sections of one property's statements, packed and not yet placed.
pub(super) struct PackedStatements([Option<Vec<u8>>; 4]);

impl PackedStatements {
    /// Only the statements of `items` are kept, unless `with_neighbours`. `links` are further ones
    /// of best rank, each with its item in the upper half.
    pub fn new(
        own: Statements,
        mut links: Vec<u64>,
        items: &RoaringBitmap,
        with_neighbours: bool,
    ) -> Self {
        let is_kept = |item: ItemId| with_neighbours || items.contains(item.0);
        let values = |own: Values| compress(own.among(|item| items.contains(item)).0.as_bytes());
        let best = own.best.map(|pairs| {
            links.extend(pairs.into_iter().map(|(item, value)| link(item, value)));
            links.retain(|own| is_kept(ItemId((own >> 32) as u32)));
            pack_links(links)
        });
        let remarks = own.remarks.map(|mut remarks| {
            remarks.retain(|remark| is_kept(remark.0));
            remarks.sort_unstable();
            remarks.dedup();
            let json = || serde_json::to_vec(&remarks).expect("remarks are plain data");
            compress(&if remarks.is_empty() { Vec::new() } else { json() })
        });
        Self([best, own.literals.map(values), own.deprecated.map(values), remarks])
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ColumnEntry {
    pub id: Attribute,
    pub items: u64,
    pub has: Section,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_value: Option<Section>,
}

impl Header {
    pub fn sections(&self) -> impl Iterator<Item = Section> {
        let columns = self.columns.iter().flat_map(|column| [Some(column.has), column.no_value]);
        let statements = self.statements.values().flat_map(StatementsEntry::sections);
        let texts = self.labels.iter().chain(self.names.iter().flatten()).chain(&self.neighbours);
        let texts =
            texts.chain(self.vocabulary.iter().flat_map(|own| &own.nodes)).map(|block| block.1);
        columns.chain(statements).flatten().chain(texts).chain(self.hierarchy)
    }

    pub fn read(file: &Storage) -> Result<(Self, Renumbering), SnapshotError> {
        let (json, moved) = Self::locate(file)?;
        Ok((serde_json::from_slice(&json).or(Err(SnapshotError::Damaged))?, moved))
    }

    /// Its JSON, after making the names of its vocabulary known.
    pub fn locate(file: &Storage) -> Result<(Bytes, Renumbering), SnapshotError> {
        let start = file.read(0, file.len().min(MAGIC.len() + 12))?;
        let parse = || {
            let line = start.strip_prefix(MAGIC)?.split(|&byte| byte == b'\n').next()?;
            let version = str::from_utf8(line).ok()?.parse().ok()?;
            if version > VERSION {
                return Some(Err(SnapshotError::Newer(version)));
            }
            let end = file.len().checked_sub(FOOTER)?;
            let footer = file.read(end, FOOTER).ok()?;
            let (offset, crc) = footer.split_first_chunk()?;
            let offset = usize::try_from(u64::from_le_bytes(*offset)).ok()?;
            let crc = u32::from_le_bytes(crc.try_into().ok()?);
            let json = Section(offset, end.checked_sub(offset)?, crc).read(file).ok()?;
            let moved = match json.strip_prefix(br#"{"vocabulary":"#) {
                Some(rest) => {
                    Vocabulary::deserialize(&mut serde_json::Deserializer::from_slice(rest))
                        .ok()?
                        .intern(file)
                        .ok()?
                }
                None => Renumbering::new(),
            };
            (version > 0).then_some(Ok((json, moved)))
        };
        parse().unwrap_or(Err(SnapshotError::Damaged))
    }
}

impl Writer {
    /// Starts a snapshot file.
    pub fn new(out: SpooledTempFile) -> io::Result<Self> {
        Self::starting_with(&[MAGIC, format!("{VERSION}\n").as_bytes()].concat(), out)
    }

    pub fn statements(&mut self, packed: PackedStatements) -> io::Result<StatementsEntry> {
        let [best, literals, deprecated_values, remarks] =
            packed.0.map(|part| part.map(|bytes| self.packed(&bytes, &[])).transpose());
        Ok(StatementsEntry {
            best: best?,
            literals: literals?,
            deprecated_values: deprecated_values?,
            remarks: remarks?,
            read: OnceLock::new(),
        })
    }

    pub fn finish(mut self, header: &Header) -> io::Result<Storage> {
        let Section(offset, _, crc) = self.packed(&serde_json::to_vec(header)?, &[])?;
        self.packed(&[&(offset as u64).to_le_bytes()[..], &crc.to_le_bytes()].concat(), &[])?;
        self.storage()
    }
}
