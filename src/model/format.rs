//! The snapshot file: a magic line, checksummed sections, and a JSON header that locates them.
//!
//! Sections are read only when needed. `docs/formats.md` gives the layout.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::Xxh3;

use super::storage::{SnapshotError, Storage};
use super::{
    Attribute, Constraint, ConstraintKinds, ItemId, Pairs, PropertyId, Provenance, Reach,
    Statements, Values,
};

pub(super) const MAGIC: &[u8] = b"implicata snapshot ";
const VERSION: u32 = 2;
const FOOTER: usize = 12;

/// Offset, length and CRC-32 of a run of bytes in the file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Section(usize, usize, u32);

impl Section {
    pub fn read(self, file: &Storage) -> Result<Bytes, SnapshotError> {
        let bytes = file.read(self.0, self.1)?;
        if crc32fast::hash(&bytes) == self.2 { Ok(bytes) } else { Err(SnapshotError::Damaged) }
    }

    pub fn bitmap(self, file: &Storage) -> Result<RoaringBitmap, SnapshotError> {
        RoaringBitmap::deserialize_from(&self.read(file)?[..]).or(Err(SnapshotError::Damaged))
    }

    fn text(self, file: &Storage) -> Result<String, SnapshotError> {
        String::from_utf8(decompress(&self.read(file)?)?).or(Err(SnapshotError::Damaged))
    }

    pub fn pairs(self, file: &Storage) -> Result<Pairs, SnapshotError> {
        let bytes = decompress(&self.read(file)?)?;
        let mut numbers = unpack(&bytes).map(ItemId);
        let pair = || Some((numbers.next()?, Some(numbers.next()?).filter(|value| value.0 > 0)));
        Ok(std::iter::from_fn(pair).collect())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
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

    pub fn statements(&self, file: &Storage) -> Result<Statements, SnapshotError> {
        let text = |part: Option<Section>| part.map(|own| own.text(file)).transpose();
        let remarks = |json: String| match json.is_empty() {
            true => Ok(Vec::new()),
            false => serde_json::from_str(&json).or(Err(SnapshotError::Damaged)),
        };
        Ok(Statements {
            best: self.best.map(|own| own.pairs(file)).transpose()?,
            literals: text(self.literals)?.map(Values),
            deprecated: text(self.deprecated_values)?.map(Values),
            remarks: text(self.remarks)?.map(remarks).transpose()?,
        })
    }
}

/// The sections of one property's statements, packed and not yet placed.
pub(super) struct PackedStatements([Option<Vec<u8>>; 4]);

impl PackedStatements {
    /// Only the statements of `items` are kept, unless `with_neighbours`.
    pub fn new(own: Statements, items: &RoaringBitmap, with_neighbours: bool) -> Self {
        let is_kept = |item: ItemId| with_neighbours || items.contains(item.0);
        let values = |own: Values| compress(own.among(|item| items.contains(item)).0.as_bytes());
        let best = own.best.map(|mut pairs| {
            pairs.retain(|pair| is_kept(pair.0));
            pack_pairs(pairs)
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
        let texts = texts.map(|block| block.1);
        columns.chain(statements).flatten().chain(texts).chain(self.hierarchy)
    }

    pub fn read(file: &Storage) -> Result<Self, SnapshotError> {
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
            serde_json::from_slice(&json).ok().filter(|_| version > 0).map(Ok)
        };
        parse().unwrap_or(Err(SnapshotError::Damaged))
    }
}

/// Lays out a snapshot file in memory, hashing its content on the way.
pub(super) struct Writer {
    bytes: Vec<u8>,
    content: Xxh3,
}

impl Writer {
    pub fn new() -> Self {
        Self { bytes: [MAGIC, format!("{VERSION}\n").as_bytes()].concat(), content: Xxh3::new() }
    }

    #[cfg(test)]
    pub fn storage(self) -> Storage {
        Storage::Memory(self.bytes.into())
    }

    /// Makes `content` part of the hash.
    pub fn hash(&mut self, content: &[u8]) {
        self.content.update(&(content.len() as u64).to_le_bytes());
        self.content.update(content);
    }

    pub fn digest(&self) -> String {
        format!("{:032x}", self.content.digest128())
    }

    /// Stores `packed`. The hash takes what it unpacks to, so that no compressor affects it.
    pub fn packed(&mut self, packed: &[u8], plain: &[u8]) -> Section {
        self.hash(plain);
        self.bytes.extend_from_slice(packed);
        Section(self.bytes.len() - packed.len(), packed.len(), crc32fast::hash(packed))
    }

    pub fn bitmap(&mut self, mut bitmap: RoaringBitmap) -> Section {
        // Starting from one form makes equal sets equal bytes.
        bitmap.remove_run_compression();
        bitmap.optimize();
        let mut bytes = Vec::with_capacity(bitmap.serialized_size());
        bitmap.serialize_into(&mut bytes).expect("writing to memory succeeds");
        self.packed(&bytes, &bytes)
    }

    pub fn pairs(&mut self, pairs: Pairs) -> Section {
        self.packed(&pack_pairs(pairs), &[])
    }

    pub fn statements(&mut self, packed: PackedStatements) -> StatementsEntry {
        let [best, literals, deprecated_values, remarks] =
            packed.0.map(|part| part.map(|bytes| self.packed(&bytes, &[])));
        StatementsEntry { best, literals, deprecated_values, remarks, read: OnceLock::new() }
    }

    pub fn finish(mut self, header: &Header) -> Vec<u8> {
        let json = serde_json::to_vec(header).expect("a header is plain data");
        let Section(offset, _, crc) = self.packed(&json, &[]);
        self.bytes.extend((offset as u64).to_le_bytes());
        self.bytes.extend(crc.to_le_bytes());
        self.bytes
    }
}

fn pack_pairs(mut pairs: Pairs) -> Vec<u8> {
    pairs.sort_unstable();
    pairs.dedup();
    compress(&pack(pairs.iter().flat_map(|(item, value)| [item.0, value.map_or(0, |own| own.0)])))
}

/// Nothing stays nothing, since most properties have an empty section or two.
pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    if bytes.is_empty() {
        return Vec::new();
    }
    // The result has room for the worst case, which a copy gives back.
    zstd::bulk::compress(bytes, 1).expect("compressing in memory succeeds").as_slice().to_vec()
}

pub(super) fn decompress(bytes: &[u8]) -> Result<Vec<u8>, SnapshotError> {
    if bytes.is_empty() {
        return Ok(Vec::new());
    }
    zstd::decode_all(bytes).or(Err(SnapshotError::Damaged))
}

pub(super) fn pack(numbers: impl Iterator<Item = u32>) -> Vec<u8> {
    numbers.flat_map(u32::to_le_bytes).collect()
}

pub(super) fn unpack(bytes: &[u8]) -> impl Iterator<Item = u32> + '_ {
    bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number))
}
