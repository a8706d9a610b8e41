//! The snapshot file: a magic line, checksummed sections, and a JSON header that locates them.
//!
//! Sections are read only when needed. `docs/formats.md` gives the layout.

use std::collections::BTreeMap;

use bytes::Bytes;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::Xxh3;

use super::storage::{SnapshotError, Storage};
use super::{Attribute, Constraint, ConstraintKinds, ItemId, Pairs, PropertyId, Provenance};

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
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StatementsEntry {
    pub best: Option<Section>,
    pub deprecated: Option<Section>,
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
        let statements = self.statements.values().flat_map(|entry| [entry.best, entry.deprecated]);
        let texts = self.labels.iter().chain(self.names.iter().flatten()).map(|block| block.1);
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

    pub fn pairs(&mut self, mut pairs: Pairs) -> Section {
        pairs.sort_unstable();
        pairs.dedup();
        let numbers =
            pairs.iter().flat_map(|(item, value)| [item.0, value.map_or(0, |value| value.0)]);
        self.packed(&compress(&pack(numbers)), &[])
    }

    pub fn finish(mut self, header: &Header) -> Vec<u8> {
        let json = serde_json::to_vec(header).expect("a header is plain data");
        let Section(offset, _, crc) = self.packed(&json, &[]);
        self.bytes.extend((offset as u64).to_le_bytes());
        self.bytes.extend(crc.to_le_bytes());
        self.bytes
    }
}

pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    // The result has room for the worst case, which a copy gives back.
    zstd::bulk::compress(bytes, 1).expect("compressing in memory succeeds").as_slice().to_vec()
}

pub(super) fn decompress(bytes: &[u8]) -> Result<Vec<u8>, SnapshotError> {
    zstd::decode_all(bytes).or(Err(SnapshotError::Damaged))
}

pub(super) fn pack(numbers: impl Iterator<Item = u32>) -> Vec<u8> {
    numbers.flat_map(u32::to_le_bytes).collect()
}

pub(super) fn unpack(bytes: &[u8]) -> impl Iterator<Item = u32> + '_ {
    bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number))
}
