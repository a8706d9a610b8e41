//! Which attributes a command looks at.

use std::cmp::Reverse;

use crate::model::{Attribute, Snapshot, SnapshotError, Source};

/// The user's choice of attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Exactly these.
    pub named: Vec<Attribute>,
    /// This many of the most frequent, beside those named.
    pub top: Option<usize>,
}

/// An item list with more properties than this is a slice of Wikidata, not a prepared context.
const WHOLE_ITEM_LIST: usize = 100;

/// The attributes to look at, in the snapshot's order.
///
/// Without a selection that is all of a context file, and otherwise about `usual` informative
/// attributes. Types are chosen only by name.
pub fn choose_attributes(
    snapshot: &Snapshot,
    selection: &Selection,
    usual: usize,
) -> Result<Vec<Attribute>, SnapshotError> {
    let mut chosen: hashbrown::HashSet<&Attribute> = selection.named.iter().collect();
    if selection.top.is_some() || chosen.is_empty() {
        let mut ranked = snapshot.coverage(|a| !snapshot.is_type(a) && !chosen.contains(a))?;
        ranked.sort_by_key(|&(_, items)| Reverse(items));
        let is_table = matches!(snapshot.provenance().source, Source::Table { .. } | Source::Blank);
        match selection.top {
            Some(top) => ranked.truncate(top),
            None if is_table && (!snapshot.holds_entities() || ranked.len() <= WHOLE_ITEM_LIST) => {
            }
            None => keep_informative(snapshot, &mut ranked, usual),
        }
        chosen.extend(ranked.into_iter().map(|(attribute, _)| attribute));
    }
    // Alternatives, ranges and values need no column of their own.
    let asked = if *selection == Selection::default() {
        &snapshot.provenance().requested
    } else {
        &selection.named
    };
    let derived = asked.iter().filter(|own| snapshot.records(own) && own.path().is_none());
    Ok(Attribute::distinct(
        snapshot.attributes().filter(|attribute| chosen.contains(attribute)).chain(derived),
    ))
}

/// Keeps what was fetched on purpose, then the most frequent attributes that can show a gap.
fn keep_informative(snapshot: &Snapshot, ranked: &mut Vec<(&Attribute, u64)>, usual: usize) {
    let provenance = snapshot.provenance();
    let requested = |attribute: &Attribute| {
        provenance.requested.contains(attribute) || provenance.scope.any_of.contains(attribute)
    };
    ranked.retain(|&(attribute, items)| items > 0 || requested(attribute));
    if ranked.len() <= usual {
        return;
    }
    ranked.retain(|&(attribute, items)| items < snapshot.items().len() || requested(attribute));
    // Identifiers are numerous and mostly correlate with fame, so they get a fifth of the places.
    let mut identifiers = 0;
    let mut rank = |attribute: &Attribute| match is_identifier(snapshot, attribute) {
        _ if requested(attribute) => 0,
        true => {
            identifiers += 1;
            1 + u8::from(identifiers > usual / 5)
        }
        false => 1,
    };
    let mut classed: Vec<_> = ranked.drain(..).map(|entry| (rank(entry.0), entry)).collect();
    classed.sort_by_key(|&(rank, _)| rank);
    let keep = usual.max(classed.iter().filter(|&&(rank, _)| rank == 0).count());
    ranked.extend(classed.into_iter().take(keep).map(|(_, entry)| entry));
}

/// Whether the attribute links to another database or wiki, rather than stating a fact.
fn is_identifier(snapshot: &Snapshot, attribute: &Attribute) -> bool {
    let Attribute::Property(_) = attribute else { return false };
    // Not every source states datatypes, but labels follow a convention.
    let label = snapshot.label(attribute);
    snapshot.is_identifier(attribute)
        || label
            .split([' ', '-'])
            .any(|word| ["ID", "identifier", "ISNI", "Commons"].contains(&word))
}
