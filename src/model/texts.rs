//! A text for each item key, stored in compressed blocks so that a lookup reads one block.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::sync::OnceLock;

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::SnapshotError;
use super::needle::{Fit, Haystack, Needle};
use super::section::{Section, Writer, compress, decompress, pack, unpack};
use super::spill::{Parcel, Spill};
use super::storage::Storage;

/// Texts in a block.
const BLOCK: usize = 2048;
/// Bytes of text that are kept uncompressed while collecting.
const LOOSE: usize = if cfg!(test) { 1000 } else { 16 << 20 };

/// Keys with their texts, side by side.
#[derive(Clone, Debug, Default)]
struct Block {
    keys: Vec<u32>,
    ends: Vec<usize>,
    text: String,
}

impl Block {
    fn push(&mut self, key: u32, parts: &[&str]) {
        self.text.extend(parts.iter().copied());
        self.keys.push(key);
        self.ends.push(self.text.len());
    }

    fn text(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.keys.iter().enumerate().map(|(index, &key)| (key, self.text(index)))
    }

    /// A count, each key's distance from the one before, the lengths, and the texts.
    fn encode<'a>(entries: impl ExactSizeIterator<Item = (u32, &'a str)> + Clone) -> Vec<u8> {
        let steps =
            entries.clone().scan(0, |last, (key, _)| Some(key - std::mem::replace(last, key)));
        let lengths = entries.clone().map(|(_, text)| text.len() as u32);
        let mut bytes = pack([entries.len() as u32].into_iter().chain(steps).chain(lengths));
        entries.for_each(|(_, text)| bytes.extend_from_slice(text.as_bytes()));
        bytes
    }

    fn decode(packed: &[u8]) -> Option<Self> {
        let bytes = decompress(packed).ok()?;
        let count = unpack(&bytes).next()? as usize;
        let (steps, rest) = bytes[4..].split_at_checked(count.checked_mul(4)?)?;
        let (lengths, text) = rest.split_at_checked(count * 4)?;
        let sums = |bytes| {
            unpack(bytes).scan(0u32, |sum, step| {
                *sum = sum.wrapping_add(step);
                Some(*sum)
            })
        };
        let ends: Vec<_> = sums(lengths).map(|end| end as usize).collect();
        let text = simdutf8::basic::from_utf8(text).ok()?.to_owned();
        let sound = ends.is_sorted() && ends.iter().all(|&at| text.is_char_boundary(at));
        sound.then(|| Self { keys: sums(steps).collect(), ends, text })
    }

    /// The positions of the entries by key, with only the greatest text of each.
    fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.keys.len()).collect();
        order.sort_unstable_by(|&a, &b| {
            self.keys[a].cmp(&self.keys[b]).then_with(|| self.text(b).cmp(self.text(a)))
        });
        order.dedup_by_key(|index| self.keys[*index]);
        order
    }
}

/// Labels or names being collected, in any order.
///
/// Of several texts for a key, the one of highest rank wins, then the greatest. So the result does
/// not depend on the order.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// Each text starts with its rank.
    loose: Block,
    /// Earlier stretches, each sorted and compressed. All of Wikidata's labels would not fit else.
    runs: Vec<Vec<Parcel>>,
}

impl Texts {
    /// Offers a text for `key`.
    pub fn push(&mut self, key: u32, text: &str) {
        self.push_ranked(key, 0, text);
    }

    /// Offers a text with a rank below 128.
    pub fn push_ranked(&mut self, key: u32, rank: u8, text: &str) {
        self.loose.push(key, &[char::from(rank & 127).encode_utf8(&mut [0]), text]);
        if self.loose.text.len() > LOOSE {
            self.pack_loose();
        }
    }

    /// Takes over the texts of `other`.
    pub fn append(&mut self, other: &mut Self) {
        let loose = std::mem::take(&mut other.loose);
        loose.iter().for_each(|(key, text)| self.push_ranked(key, text.as_bytes()[0], &text[1..]));
        self.runs.append(&mut other.runs);
    }

    fn pack_loose(&mut self) {
        let loose = std::mem::take(&mut self.loose);
        let pack = |indices: &[usize]| {
            Parcel::Memory(compress(&Block::encode(
                indices.iter().map(|&i| (loose.keys[i], loose.text(i))),
            )))
        };
        self.runs.push(loose.order().chunks(BLOCK).map(pack).collect());
    }

    /// How many bytes of text are not compressed yet.
    pub(crate) fn loose_size(&self) -> usize {
        self.loose.text.len()
    }

    /// Moves what has been compressed out of memory.
    pub(crate) fn spill(&mut self, spill: &Spill) -> io::Result<()> {
        spill.take(self.runs.iter_mut().flatten())
    }

    pub(super) fn renumber(&mut self, new: impl Fn(u32) -> u32) {
        let moved = std::mem::take(self).for_each(|key, text| {
            self.push(new(key), text);
            Ok(())
        });
        moved.expect("only an import spills texts")
    }

    /// Visits each key's winning text, by ascending key.
    fn for_each(mut self, mut visit: impl FnMut(u32, &str) -> io::Result<()>) -> io::Result<()> {
        if self.runs.is_empty() {
            let mut order = self.loose.order().into_iter();
            return order.try_for_each(|i| visit(self.loose.keys[i], &self.loose.text(i)[1..]));
        }
        self.pack_loose();
        let mut runs =
            Vec::from_iter(self.runs.into_iter().map(|run| (run.into_iter(), Block::default())));
        // Loads the next block of a run, and gives its first key.
        let advance = |(parcels, block): &mut (std::vec::IntoIter<Parcel>, Block)| {
            let Some(parcel) = parcels.next() else { return Ok(None) };
            *block = Block::decode(&parcel.read()?).ok_or(io::ErrorKind::InvalidData)?;
            Ok::<_, io::Error>(Some(block.keys[0]))
        };
        let (mut heap, mut best) = (BinaryHeap::new(), String::new());
        for (place, run) in runs.iter_mut().enumerate() {
            heap.extend(advance(run)?.map(|key| Reverse((key, place, 0))));
        }
        while let Some(Reverse((key, place, index))) = heap.pop() {
            let block = &runs[place].1;
            if block.text(index) > best.as_str() {
                block.text(index).clone_into(&mut best);
            }
            match block.keys.get(index + 1) {
                Some(&next) => heap.push(Reverse((next, place, index + 1))),
                None => heap.extend(advance(&mut runs[place])?.map(|key| Reverse((key, place, 0)))),
            }
            if heap.peek().is_none_or(|following| following.0.0 != key) {
                visit(key, &best[1..])?;
                best.clear();
            }
        }
        Ok(())
    }

    /// Writes the texts that `keep` accepts. Returns the blocks, each with its first key.
    pub(super) fn write(
        self,
        writer: &mut Writer,
        mut keep: impl FnMut(u32, &str) -> bool,
    ) -> io::Result<Vec<(u32, Section)>> {
        let (mut sections, mut pending) = (Vec::new(), Block::default());
        let mut flush = |pending: Block| {
            let encode = |start: usize| {
                let bytes = Block::encode(
                    (start..pending.keys.len().min(start + BLOCK))
                        .map(|i| (pending.keys[i], pending.text(i))),
                );
                (pending.keys[start], compress(&bytes), bytes)
            };
            for (first, packed, plain) in (0..pending.keys.len())
                .into_par_iter()
                .step_by(BLOCK)
                .map(encode)
                .collect::<Vec<_>>()
            {
                sections.push((first, writer.packed(&packed, &plain)?));
            }
            Ok(())
        };
        self.for_each(|key, text| {
            if keep(key, text) {
                pending.push(key, &[text]);
            }
            if pending.keys.len() == 64 * BLOCK {
                flush(std::mem::take(&mut pending))
            } else {
                Ok(())
            }
        })?;
        flush(pending)?;
        Ok(sections)
    }
}

/// Stored texts. Blocks are decoded on first use and then kept.
#[derive(Debug)]
pub(super) struct StoredTexts(Vec<Stored>);

#[derive(Debug)]
struct Stored {
    first: u32,
    section: Section,
    block: OnceLock<Option<Block>>,
    haystack: OnceLock<Option<Haystack>>,
}

impl Stored {
    fn decode(&self, file: &Storage) -> Option<Block> {
        Block::decode(&self.section.read(file).ok()?)
    }

    fn fold(&self, file: &Storage) -> Option<Haystack> {
        self.decode(file).map(|own| Haystack::new(own.iter(), own.text.len()))
    }
}

/// So many blocks are kept folded for searching: 20 million labels, in about 1.5 GB.
const SEARCHABLE: usize = 10_000;

impl StoredTexts {
    pub fn new(blocks: &[(u32, Section)]) -> Self {
        Self(
            blocks
                .iter()
                .map(|&(first, section)| Stored {
                    first,
                    section,
                    block: OnceLock::new(),
                    haystack: OnceLock::new(),
                })
                .collect(),
        )
    }

    /// Does on one thread what the first search would have to do.
    pub fn prepare(&self, file: &Storage) {
        self.0
            .iter()
            .take(SEARCHABLE)
            .for_each(|own| _ = own.haystack.get_or_init(|| own.fold(file)));
    }

    /// The `limit` texts that fit `needle` best, of those whose keys are `within`. They are in no order.
    pub fn search(
        &self,
        file: &Storage,
        needle: &Needle,
        within: &RoaringBitmap,
        limit: usize,
    ) -> Result<Vec<Fit>, SnapshotError> {
        let search = |mut best: BinaryHeap<Fit>, (place, stored): (usize, &Stored)| {
            let offer = |fit: Fit| {
                if (best.len() < limit || best.peek() > Some(&fit)) && within.contains(fit.2) {
                    best.push(fit);
                    if best.len() > limit {
                        best.pop();
                    }
                }
            };
            let searched = if needle.is_literal {
                let fit = |(key, text): (u32, &str)| {
                    needle.is_in(text).then_some((0, text.len() as u32, key))
                };
                stored.decode(file).map(|own| own.iter().filter_map(fit).for_each(offer))
            } else if place < SEARCHABLE {
                stored
                    .haystack
                    .get_or_init(|| stored.fold(file))
                    .as_ref()
                    .map(|own| own.search(needle, offer))
            } else {
                stored.fold(file).map(|own| own.search(needle, offer))
            };
            searched.map(|()| best).ok_or(SnapshotError::Damaged)
        };
        let parts = self.0.par_iter().enumerate().try_fold(BinaryHeap::new, search);
        let mut all = Vec::from_iter(parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        if all.len() > limit {
            all.select_nth_unstable(limit);
            all.truncate(limit);
        }
        Ok(all)
    }

    pub fn get(&self, file: &Storage, key: u32) -> Result<Option<&str>, SnapshotError> {
        let after = self.0.partition_point(|block| block.first <= key);
        let Some(stored) = self.0[..after].last() else { return Ok(None) };
        let block = stored.block.get_or_init(|| stored.decode(file));
        let block = block.as_ref().ok_or(SnapshotError::Damaged)?;
        Ok(block.keys.binary_search(&key).ok().map(|index| block.text(index)))
    }

    /// Visits the entries that `keep` accepts, by ascending key. It keeps no block, so it suits any size.
    pub fn scan(
        &self,
        file: &Storage,
        keep: impl Fn(u32, &str) -> bool + Sync,
        mut visit: impl FnMut(u32, &str),
    ) -> Result<(), SnapshotError> {
        let filter = |stored: &Stored| {
            let block = stored.decode(file).ok_or(SnapshotError::Damaged)?;
            let mut kept = Block::default();
            block
                .iter()
                .filter(|&(key, text)| keep(key, text))
                .for_each(|(key, text)| kept.push(key, &[text]));
            Ok(kept)
        };
        for stretch in self.0.chunks(256) {
            let kept = stretch.par_iter().map(filter).collect::<Result<Vec<_>, _>>()?;
            kept.iter().flat_map(Block::iter).for_each(|(key, text)| visit(key, text));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_text_of_each_key_wins_across_runs() {
        let mut rng = fastrand::Rng::with_seed(11);
        let (mut texts, mut expected) = (Texts::default(), std::collections::BTreeMap::new());
        for _ in 0..9000 {
            let (key, offer) = (rng.u32(..5000), (rng.u8(..3), "é".repeat(rng.usize(..4))));
            texts.push_ranked(key, offer.0, &offer.1);
            let best = expected.entry(key).or_insert(offer.clone());
            *best = offer.max(best.clone());
        }
        texts.spill(&Spill::new(&std::env::temp_dir()).unwrap()).unwrap();
        let mut writer = Writer::new(tempfile::spooled_tempfile(usize::MAX)).unwrap();
        let stored = StoredTexts::new(&texts.write(&mut writer, |_, _| true).unwrap());
        let storage = writer.storage().unwrap();
        for key in 0..5000 {
            assert_eq!(
                stored.get(&storage, key).unwrap(),
                expected.get(&key).map(|best| best.1.as_str())
            );
        }
    }
}
