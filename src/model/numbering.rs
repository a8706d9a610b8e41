//! Many short names, each with a number.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Names side by side in one string, since there may be millions of very short ones.
#[derive(Debug, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    pub fn push(&mut self, name: &str) -> u32 {
        self.text.push_str(name);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[number as usize]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len() as u32).map(|number| self.get(number))
    }
}

/// Numbers names in order of first appearance.
#[derive(Debug, Default)]
pub(crate) struct Numbering {
    pub names: Names,
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Numbering {
    /// The number of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<u32> {
        let hash = self.hasher.hash_one(name);
        self.numbers.find(hash, |&number| self.names.get(number) == name).copied()
    }

    /// The number of `name`, and whether it is new.
    pub fn number(&mut self, name: &str) -> (usize, bool) {
        if let Some(number) = self.find(name) {
            return (number as usize, false);
        }
        let Self { names, numbers, hasher } = self;
        let number = names.push(name);
        numbers.insert_unique(hasher.hash_one(name), number, |&number| {
            hasher.hash_one(names.get(number))
        });
        (number as usize, true)
    }
}
