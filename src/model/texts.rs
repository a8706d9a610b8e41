//! A text for each item key, stored in compressed blocks so that a lookup reads one block.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::SnapshotError;
use super::format::{Section, Writer, compress, decompress, pack, unpack};

const BLOCK: usize = 2048;

/// Labels or names being collected, in any order. The last text for a key wins.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// Key, length and start.
    entries: Vec<(u32, u32, usize)>,
    arena: String,
}

impl Texts {
    /// Sets the text of `key`.
    pub fn push(&mut self, key: u32, text: &str) {
        self.entries.push((key, text.len() as u32, self.arena.len()));
        self.arena.push_str(text);
    }

    /// A block is a count, each key's distance from the one before, the lengths, and the texts.
    pub(super) fn write(mut self, writer: &mut Writer) -> Vec<(u32, Section)> {
        self.entries.sort_unstable_by_key(|&(key, _, start)| (key, std::cmp::Reverse(start)));
        self.entries.dedup_by_key(|entry| entry.0);
        let encode = |entries: &[(u32, u32, usize)]| {
            let steps = entries.iter().scan(0, |last, e| Some(e.0 - std::mem::replace(last, e.0)));
            let lengths = entries.iter().map(|entry| entry.1);
            let mut bytes = pack([entries.len() as u32].into_iter().chain(steps).chain(lengths));
            for &(_, length, start) in entries {
                bytes.extend_from_slice(&self.arena.as_bytes()[start..][..length as usize]);
            }
            (entries[0].0, compress(&bytes))
        };
        let blocks: Vec<_> = self.entries.par_chunks(BLOCK).map(encode).collect();
        blocks.into_iter().map(|(first, bytes)| (first, writer.section(&bytes))).collect()
    }
}

/// Stored texts. Blocks are decoded on first use and then kept.
#[derive(Debug)]
pub(super) struct StoredTexts(Vec<(u32, Section, OnceLock<Option<Block>>)>);

#[derive(Debug)]
struct Block {
    keys: Vec<u32>,
    bounds: Vec<usize>,
    text: String,
}

impl Block {
    fn decode(file: &[u8], section: Section) -> Option<Self> {
        let bytes = decompress(section.read(file).ok()?).ok()?;
        let count = unpack(&bytes).next()? as usize;
        let (steps, rest) = bytes[4..].split_at_checked(count.checked_mul(4)?)?;
        let (lengths, text) = rest.split_at_checked(count * 4)?;
        let sums = |bytes| {
            unpack(bytes).scan(0u32, |sum, step| {
                *sum = sum.wrapping_add(step);
                Some(*sum)
            })
        };
        let bounds: Vec<_> = [0].into_iter().chain(sums(lengths)).map(|end| end as usize).collect();
        let text = String::from_utf8(text.to_vec()).ok()?;
        let sound = bounds.is_sorted() && bounds.iter().all(|&at| text.is_char_boundary(at));
        sound.then(|| Self { keys: sums(steps).collect(), bounds, text })
    }

    fn text(&self, index: usize) -> &str {
        &self.text[self.bounds[index]..self.bounds[index + 1]]
    }
}

impl StoredTexts {
    pub fn new(blocks: &[(u32, Section)]) -> Self {
        Self(blocks.iter().map(|&(first, section)| (first, section, OnceLock::new())).collect())
    }

    pub fn get(&self, file: &[u8], key: u32) -> Result<Option<&str>, SnapshotError> {
        let after = self.0.partition_point(|block| block.0 <= key);
        let Some((_, section, cell)) = self.0[..after].last() else { return Ok(None) };
        let block = cell.get_or_init(|| Block::decode(file, *section));
        let block = block.as_ref().ok_or(SnapshotError::Damaged)?;
        Ok(block.keys.binary_search(&key).ok().map(|index| block.text(index)))
    }

    /// The entries that `keep` accepts. It keeps no block, so it suits any size.
    pub fn filter(
        &self,
        file: &[u8],
        keep: impl Fn(u32, &str) -> bool + Sync,
    ) -> Result<Texts, SnapshotError> {
        let scan = |&(_, section, _): &(u32, Section, _)| {
            let block = Block::decode(file, section).ok_or(SnapshotError::Damaged)?;
            let mut kept = Texts::default();
            for (index, &key) in block.keys.iter().enumerate() {
                if keep(key, block.text(index)) {
                    kept.push(key, block.text(index));
                }
            }
            Ok(kept)
        };
        let mut all = Texts::default();
        for kept in self.0.par_iter().map(scan).collect::<Result<Vec<_>, _>>()? {
            kept.iter().for_each(|(key, text)| all.push(key, text));
        }
        Ok(all)
    }
}

impl Texts {
    /// The keys and texts in the order in which they were pushed.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        let entries = self.entries.iter();
        entries.map(|&(key, length, start)| (key, &self.arena[start..][..length as usize]))
    }
}
