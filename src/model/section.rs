//! The checksummed sections of a snapshot file: reading them, writing them, and their encodings.

use std::cell::RefCell;
use std::io::{self, BufWriter, Read, Write};

use bytes::Bytes;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};
use tempfile::{SpooledData, SpooledTempFile};

use xxhash_rust::xxh3::Xxh3;
use zstd::bulk::Compressor;

use super::storage::{SnapshotError, Storage};
use super::{ItemId, Pairs};

/// Offset, length and CRC-32 of a run of bytes in the file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Section(pub usize, pub usize, pub u32);

impl Section {
    pub fn read(self, file: &Storage) -> Result<Bytes, SnapshotError> {
        let bytes = file.read(self.0, self.1)?;
        if crc32fast::hash(&bytes) == self.2 { Ok(bytes) } else { Err(SnapshotError::Damaged) }
    }

    pub fn bitmap(self, file: &Storage) -> Result<RoaringBitmap, SnapshotError> {
        RoaringBitmap::deserialize_from(&self.read(file)?[..]).or(Err(SnapshotError::Damaged))
    }

    pub fn text(self, file: &Storage) -> Result<String, SnapshotError> {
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
        super::serialized::visit_serialized(&self.read(file)?, visit).ok_or(SnapshotError::Damaged)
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

/// Lays out a file of sections, hashing its content on the way.
pub(super) struct Writer {
    out: BufWriter<SpooledTempFile>,
    length: usize,
    content: Xxh3,
}

impl Writer {
    pub fn starting_with(start: &[u8], out: SpooledTempFile) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        out.write_all(start)?;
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
pub(super) fn pack_links(mut links: Vec<u64>) -> Vec<u8> {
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
