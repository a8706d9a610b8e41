//! The snapshot file: a magic line, checksummed sections, and a JSON header that locates them.
//!
//! Sections are read only when needed. `docs/formats.md` gives the layout.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Read, Write};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};
use tempfile::{SpooledData, SpooledTempFile};

use xxhash_rust::xxh3::Xxh3;
use zstd::bulk::Compressor;

use super::storage::{SnapshotError, Storage};
use super::vocabulary::{Renumbering, Vocabulary};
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

    /// The keys of the bitmap that are among `keys`. It unpacks only the parts that can hold any.
    pub fn bitmap_among(
        self,
        file: &Storage,
        keys: &RoaringBitmap,
    ) -> Result<RoaringBitmap, SnapshotError> {
        keys.intersection_with_serialized_unchecked(io::Cursor::new(self.read(file)?))
            .or(Err(SnapshotError::Damaged))
    }

    /// Visits the keys of the bitmap in order, without building it.
    pub fn visit(self, file: &Storage, visit: impl FnMut(u32)) -> Result<(), SnapshotError> {
        super::column::visit_serialized(&self.read(file)?, visit).ok_or(SnapshotError::Damaged)
    }

    /// The pairs that `keep` accepts. The others are never all in memory.
    pub fn pairs(
        self,
        file: &Storage,
        keep: impl Fn(&(ItemId, Option<ItemId>)) -> bool,
    ) -> Result<Pairs, SnapshotError> {
        let (packed, mut pairs, mut bytes) = (self.read(file)?, Pairs::new(), Vec::new());
        if packed.is_empty() {
            return Ok(pairs);
        }
        let mut stream = zstd::Decoder::with_buffer(&packed[..]).or(Err(SnapshotError::Damaged))?;
        while stream
            .by_ref()
            .take(1 << 18)
            .read_to_end(&mut bytes)
            .or(Err(SnapshotError::Damaged))?
            > 0
        {
            let pair = |own: &[u8; 8]| {
                let both = u64::from_le_bytes(*own);
                (ItemId(both as u32), Some(ItemId((both >> 32) as u32)).filter(|value| value.0 > 0))
            };
            pairs.extend(bytes.as_chunks().0.iter().map(pair).filter(&keep));
            bytes.clear();
        }
        Ok(pairs)
    }
}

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

/// Lays out a snapshot file, hashing its content on the way.
pub(super) struct Writer {
    out: BufWriter<SpooledTempFile>,
    length: usize,
    content: Xxh3,
}

impl Writer {
    pub fn new(out: SpooledTempFile) -> io::Result<Self> {
        let (mut out, start) = (
            BufWriter::with_capacity(1 << 16, out),
            [MAGIC, format!("{VERSION}\n").as_bytes()].concat(),
        );
        out.write_all(&start)?;
        Ok(Self { out, length: start.len(), content: Xxh3::new() })
    }

    pub fn storage(self) -> io::Result<Storage> {
        Ok(match self.out.into_inner()?.into_inner() {
            SpooledData::InMemory(bytes) => Storage::Memory(bytes.into_inner().into()),
            SpooledData::OnDisk(file) => Storage::File(file, self.length),
        })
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
    pub fn packed(&mut self, packed: &[u8], plain: &[u8]) -> io::Result<Section> {
        self.hash(plain);
        self.out.write_all(packed)?;
        self.length += packed.len();
        Ok(Section(self.length - packed.len(), packed.len(), crc32fast::hash(packed)))
    }

    /// Stores what [`pack_bitmap`] gave.
    pub fn bitmap(&mut self, bytes: &[u8]) -> io::Result<Section> {
        self.packed(bytes, bytes)
    }

    pub fn pairs(&mut self, pairs: Vec<(ItemId, ItemId)>) -> io::Result<Section> {
        self.packed(
            &pack_links(pairs.into_iter().map(|own| link(own.0, Some(own.1))).collect()),
            &[],
        )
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

pub(super) fn pack_bitmap(mut bitmap: RoaringBitmap) -> Vec<u8> {
    // Starting from one form makes equal sets equal bytes.
    bitmap.remove_run_compression();
    bitmap.optimize();
    let mut bytes = Vec::with_capacity(bitmap.serialized_size());
    bitmap.serialize_into(&mut bytes).expect("writing to memory succeeds");
    bytes
}

/// A statement as one number, which sorts by item and then by value.
pub(crate) fn link(item: ItemId, value: Option<ItemId>) -> u64 {
    u64::from(item.0) << 32 | value.map_or(0, |own| u64::from(own.0))
}

/// A frame for each million, so that the largest properties need no second copy.
fn pack_links(mut links: Vec<u64>) -> Vec<u8> {
    links.par_sort_unstable();
    links.dedup();
    let frame = |own: &[u64]| {
        compress(
            &Vec::from_iter(own.iter().map(|link| link.rotate_left(32).to_le_bytes()))
                .into_flattened(),
        )
    };
    let frames: Vec<_> = links.par_chunks(1 << 20).map(frame).collect();
    drop(links);
    frames.concat()
}

/// Nothing stays nothing, since most properties have an empty section or two.
pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    if bytes.is_empty() {
        return Vec::new();
    }
    // Setting a compressor up takes longer than packing a small section does.
    thread_local! {
        static COMPRESSOR: RefCell<Compressor<'static>> = Compressor::new(1).expect("level 1 exists").into();
    }
    // The result has room for the worst case, which a copy gives back.
    let packed = COMPRESSOR.with_borrow_mut(|own| own.compress(bytes));
    packed.expect("compressing in memory succeeds").as_slice().to_vec()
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
