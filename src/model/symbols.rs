//! Numbers for the names in a foreign graph, which is any graph that is no Wikibase.
//!
//! The engine knows items and properties by number, and prints and reads their ids without a
//! snapshot at hand. So a name is interned, as a compiler interns identifiers: it gets a number
//! above those of any Wikibase, and keeps it until the process ends. Files hold the names, and
//! `vocabulary.rs` matches their numbers to these.

use std::sync::{OnceLock, PoisonError, RwLock};

use super::numbering::Numbering;

/// The number of the first name. Wikidata's ids are below a seventh of it.
pub(super) const FIRST: u32 = 1 << 30;

/// It stays unset in a process that sees no foreign graph, which then takes no lock.
pub(super) struct Symbols(OnceLock<RwLock<Numbering>>);

impl Symbols {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn intern(&self, name: &str) -> u32 {
        let table = self.0.get_or_init(RwLock::default);
        FIRST + table.write().unwrap_or_else(PoisonError::into_inner).number(name).0 as u32
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        Some(FIRST + self.0.get()?.read().unwrap_or_else(PoisonError::into_inner).find(name)?)
    }

    pub fn name(&self, number: u32) -> Option<String> {
        let place = number.checked_sub(FIRST)?;
        let table = self.0.get()?.read().unwrap_or_else(PoisonError::into_inner);
        ((place as usize) < table.names.len()).then(|| table.names.get(place).into())
    }
}

/// A name without the angle brackets that may enclose it.
pub(crate) fn unbracketed(name: &str) -> &str {
    name.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(name)
}

/// What follows the namespace of an IRI or of a prefixed name.
pub(crate) fn local_name(name: &str) -> &str {
    let name = unbracketed(name);
    let separators: &[char] = if name.contains("://") { &['/', '#'] } else { &[':'] };
    let last = name.trim_end_matches(separators).rsplit(separators).next();
    last.filter(|last| !last.is_empty() && !name.starts_with("_:")).unwrap_or(name)
}

/// A name as it stands beside the signs of the notation: in brackets, unless it is a plain word.
pub(super) fn delimited(name: String) -> String {
    let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word { name } else { format!("<{}>", unbracketed(&name)) }
}
