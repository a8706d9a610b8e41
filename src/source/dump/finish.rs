//! From all that the dumps said to a snapshot of everything in them.

use std::collections::{BTreeMap, BTreeSet};

use roaring::RoaringBitmap;

use super::Error;
use super::blocks::no_room;
use super::classes::classify;
use super::collected::Collected;
use super::facts::{Facts, Key};
use super::wanted::Wanted;
use crate::model::{
    Attribute, Constraint, Draft, ItemId, Note, PropertyId, Provenance, Remedy, Sampling, Scope,
    Snapshot, Source, SourceFile, Statements, Values,
};

/// The most attributes that an expansion may find.
const MAX_EXPANDED: usize = 1_000_000;

fn failed(error: std::io::Error) -> Error {
    Error::Unsuitable(no_room(error))
}

/// The snapshot, and the import's scope with its redirected ids replaced.
pub(super) fn snapshot(
    wanted: &Wanted,
    mut collected: Collected,
    files: Vec<SourceFile>,
) -> Result<(Snapshot, Scope), Error> {
    // Joining counts no further details, so this is final.
    let (import, keeps_details) = (wanted.import, wanted.keeps_details());
    join_nodes(wanted, &mut collected).map_err(failed)?;
    collected.pack();
    check_sources(wanted, &collected)?;
    classify(wanted, &mut collected).map_err(failed)?;
    if !import.expand.is_empty() && collected.columns.len() > MAX_EXPANDED {
        return Err(Error::Unsuitable("the expansion gives over a million attributes. Expand fewer properties, or fewer kinds".into()));
    }
    let redirects = BTreeMap::from_iter(std::mem::take(&mut collected.rest.redirects));
    let items =
        collected.take_items() - RoaringBitmap::from_iter(redirects.keys().map(|old| old.0));
    if items.is_empty() {
        return Err(Error::Unsuitable(Remedy::endpoints(&[]).after(
            "the input holds no item. If it is from another Wikibase, give it as a file, or put its base in the config file",
        )));
    }
    let scope = follow(&import.scope, &redirects);
    let (skipped, is_cut) = (collected.rest.skipped, collected.is_cut);
    let repeats = collected.rest.entities.saturating_sub(items.len());
    let notes = [
        (skipped > 0).then_some(Note::SkippedLines(skipped)),
        is_cut.then_some(Note::CutShort),
        (repeats > 0).then_some(Note::Repeated(repeats)),
        (import.values.is_none() && !keeps_details).then_some(Note::NoLiterals),
    ];
    let mut draft = Draft::new(Provenance {
        sampling: if skipped > 0 || is_cut { Sampling::Partial } else { Sampling::Whole },
        requested: Vec::from_iter(BTreeSet::from_iter(import.attributes.iter().cloned())),
        language: import.language.clone(),
        wikibase: Some(import.wikibase.clone()),
        notes: notes.into_iter().flatten().collect(),
        // A class may be no item of the dump, and its label must still be kept.
        scope: Scope { classes: scope.classes.clone(), ..Scope::default() },
        ..Provenance::new(Source::Dump { files, skipped })
    });
    draft.items = items;
    draft.labels = std::mem::take(&mut collected.rest.labels);
    add_columns(wanted, &mut collected, &mut draft);
    if !collected.lacks_values {
        draft.statements = statements(wanted, &mut collected, &draft);
        draft.hierarchy = Some(std::mem::take(&mut collected.rest.hierarchy));
        draft.reach.whole = wanted.all_values;
        draft.reach.paths = import.attributes.iter().filter_map(Attribute::path).collect();
    }
    describe_properties(&mut collected.rest, &mut draft, import.wikibase.is_wikidata());
    let out = tempfile::spooled_tempfile_in(import.memory, &import.scratch);
    Ok((draft.encode(&collected, out).map_err(failed)?, scope))
}

/// RDF gives the parts of a statement or of a sitelink as separate triples.
fn join_nodes(wanted: &Wanted, collected: &mut Collected) -> std::io::Result<()> {
    let mut joined = Facts::default();
    for statement in std::mem::take(&mut collected.rest.statements).into_values() {
        joined.joined(wanted, statement, &collected.rest);
    }
    let pages = collected.rest.pages.values();
    joined
        .cells
        .extend(pages.filter_map(|&(item, site)| Some((Key::Richer(site? as u32), item?.0))));
    collected.absorb(&mut joined)
}

/// An attribute that the source cannot show would look absent everywhere.
fn check_sources(wanted: &Wanted, collected: &Collected) -> Result<(), Error> {
    let unsuitable = |cause: String| Err(Error::Unsuitable(cause.into()));
    let named = wanted.import.named();
    let mut richer = named
        .iter()
        .flat_map(Attribute::members)
        .filter(|own| !wanted.import.wikibase.always_records(own));
    if collected.has_lists {
        return match richer.find(|own| {
            !collected.columns.contains_key(*own)
                && (own.path().is_none() || collected.lacks_values)
        }) {
            Some(own) => unsuitable(format!(
                "the item lists do not record {own}. Import a JSON dump instead"
            )),
            None if wanted.import.expand.is_empty() => Ok(()),
            None => unsuitable("item lists cannot be expanded. Import a JSON dump instead".into()),
        };
    }
    let needs_full = richer.find(|own| {
        matches!(
            own.outgoing(),
            Attribute::Qualifier(..) | Attribute::QualifierValue(..) | Attribute::Sitelink(_)
        )
    });
    let qualifiers = wanted.qualified.first().map(|own| format!("the qualifiers of {own}"));
    match (needs_full.map(Attribute::to_string).or(qualifiers.clone()), qualifiers) {
        (Some(own), _) if !collected.rest.is_full => unsuitable(format!(
            "a truthy dump cannot show {own}. Import a JSON dump or a full RDF one"
        )),
        (_, Some(own)) if collected.rest.is_simplified => {
            unsuitable(format!("simplified entities cannot show {own}. Import them unsimplified"))
        }
        _ => Ok(()),
    }
}

/// Lists every attribute. The cells of most are still with `collected`.
fn add_columns(wanted: &Wanted, collected: &mut Collected, draft: &mut Draft) {
    let mut columns = std::mem::take(&mut collected.columns);
    let named = wanted.import.named();
    for attribute in named.iter().flat_map(Attribute::columns).chain(collected.attributes()) {
        columns.entry(attribute).or_default();
    }
    let mut waived = BTreeMap::<_, RoaringBitmap>::new();
    for (attribute, item) in collected.rest.waived.drain(..) {
        waived.entry(attribute).or_default().insert(item);
    }
    for (attribute, column) in columns.iter_mut().take_while(|_| !waived.is_empty()) {
        if let Attribute::Qualifier(main, qualifier)
        | Attribute::QualifierValue(main, qualifier, _) = *attribute
        {
            waived
                .get(&Attribute::Qualifier(main, qualifier))
                .into_iter()
                .for_each(|own| column.no_value |= own);
        }
    }
    draft.columns = Vec::from_iter(columns);
}

/// Which parts of each property's statements are kept. Its links and literals are still with `collected`.
fn statements(
    wanted: &Wanted,
    collected: &mut Collected,
    draft: &Draft,
) -> BTreeMap<PropertyId, Statements> {
    let (wikibase, lacks_ranks) = (&wanted.import.wikibase, collected.lacks_ranks);
    let properties =
        draft.columns.iter().flat_map(|own| own.0.properties()).chain(wanted.valued.clone());
    let has_remarks = !lacks_ranks && wanted.keeps_details() && wikibase.is_wikidata();
    let statements = |property| {
        let kept = collected.rest.kept.entry(property).or_default();
        let own = Statements {
            best: wanted.keeps_statements(property).then(Vec::new),
            literals: (wanted.keeps_literals(property) && !collected.has_lists)
                .then(Values::default),
            deprecated: (!lacks_ranks && wanted.needs_ranks(property))
                .then_some(std::mem::take(&mut kept.deprecated)),
            remarks: has_remarks.then_some(std::mem::take(&mut kept.remarks)),
        };
        (own != Statements::default()).then_some((property, own))
    };
    BTreeSet::from_iter(properties.chain([wikibase.instance_of]))
        .into_iter()
        .filter_map(statements)
        .collect()
}

/// Adds the labels, kinds and constraints of the properties that the draft mentions.
fn describe_properties(facts: &mut Facts, draft: &mut Draft, is_wikidata: bool) {
    let (properties, _) = draft.mentioned();
    facts.terms.sort();
    let terms = facts.terms.drain(..).filter(|term| properties.contains(&term.0));
    draft.terms = terms.map(|(property, _, label)| (property.to_string(), label)).collect();
    draft.identifiers =
        facts.identifiers.drain(..).filter(|own| properties.contains(own)).collect();
    // A dump without any constraint has had them stripped, and says nothing about them.
    if is_wikidata && facts.constraint_kinds.iter().any(|found| found.1.is_some()) {
        for (property, kind, suggests) in
            facts.constraint_kinds.drain(..).filter(|own| properties.contains(&own.0))
        {
            let known = draft.constraint_kinds.entry(property).or_default();
            known.kinds.extend(kind);
            known.suggests.extend(suggests);
        }
    }
    draft.constraints = Constraint::gather(
        facts.constraints.drain(..).filter(|own| is_wikidata && properties.contains(&own.0)),
    );
}

fn follow(scope: &Scope, redirects: &BTreeMap<ItemId, ItemId>) -> Scope {
    let mut scope = scope.clone();
    let ids = scope.classes.iter_mut().chain(&mut scope.items).flatten();
    ids.for_each(|item| *item = *redirects.get(item).unwrap_or(item));
    scope
}
