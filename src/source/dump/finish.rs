//! From all that the dumps said to a snapshot: joins, scope and sample.

use std::collections::{BTreeMap, BTreeSet};

use roaring::RoaringBitmap;

use super::facts::{Collected, Facts, Kept, Key};
use super::wanted::Wanted;
use super::{Error, Import};
use crate::model::{
    Attribute, Column, Constraint, Draft, ItemId, Note, Population, PropertyId, Provenance,
    Sampling, Scope, Snapshot, Source, SourceFile, Statements, reachable,
};

type Columns = BTreeMap<Attribute, Column>;

pub(super) fn snapshot(
    wanted: &Wanted,
    mut collected: Collected,
    files: Vec<SourceFile>,
) -> Result<Snapshot, Error> {
    let import = wanted.import;
    let mut joined = Facts::default();
    // Joining counts no further details, so this is final.
    let keeps_details = wanted.keeps_details();
    for statement in std::mem::take(&mut collected.rest.statements).into_values() {
        joined.joined(wanted, statement, &collected.rest);
    }
    let pages = collected
        .rest
        .pages
        .values()
        .filter_map(|&(item, site)| Some((Key::Richer(site? as u32), item?.0)));
    joined.cells.extend(pages);
    collected.absorb(&mut joined);
    check_sources(wanted, &collected)?;

    let (from_lists, mut items) = (collected.listed.is_some(), RoaringBitmap::new());
    let mut columns = collected.listed.take().unwrap_or_default();
    for (key, set) in collected.sets() {
        if matches!(key, Key::Item | Key::Has(_) | Key::NoValue(_)) {
            items |= &set;
        }
        let attribute = match key {
            Key::Item => continue,
            Key::Has(property) | Key::NoValue(property) => Attribute::Property(property),
            Key::Type(class) => Attribute::Value(import.wikibase.instance_of, class),
            Key::Richer(index) | Key::RicherNoValue(index) => wanted.richer[index as usize].clone(),
        };
        let is_no_value = matches!(key, Key::NoValue(_) | Key::RicherNoValue(_));
        *columns.entry(attribute).or_default().part(is_no_value) |= set;
    }
    let mut facts = collected.rest;
    items -= facts.redirects.iter().map(|(old, _)| old.0).collect::<RoaringBitmap>();
    if items.is_empty() {
        return Err(Error::Unsuitable(crate::model::Remedy::endpoints(&[]).after(
            "the input holds no item. If it is from another Wikibase, give it as a file, or put its base in the config file",
        )));
    }
    facts.hierarchy.sort_unstable();
    join_value_classes(wanted, &facts, &mut columns);
    let named: Vec<_> = import
        .attributes
        .iter()
        .chain(import.scope.attributes())
        .flat_map(Attribute::columns)
        .collect();
    named.iter().for_each(|attribute| _ = columns.entry(attribute.clone()).or_default());

    let mut requested = import.attributes.clone();
    requested.sort();
    requested.dedup();
    let statements = match from_lists {
        true => BTreeMap::new(),
        false => statements(wanted, &mut facts, &columns, collected.lacks_ranks),
    };
    let mut notes = notes(&facts, collected.is_cut, items.len());
    notes.extend((import.values.is_none() && !keeps_details).then_some(Note::NoLiterals));
    let sampling =
        if facts.skipped > 0 || collected.is_cut { Sampling::Partial } else { Sampling::Whole };
    let source = Source::Dump { files, skipped: facts.skipped };
    let (language, wikibase) = (import.language.clone(), Some(import.wikibase.clone()));
    let mut draft = Draft::new(Provenance {
        sampling,
        requested,
        language,
        wikibase,
        notes,
        ..Provenance::new(source)
    });
    (draft.items, draft.columns, draft.labels) =
        (items, columns.into_iter().collect(), facts.labels);
    draft.hierarchy = (!from_lists).then_some(facts.hierarchy);
    draft.statements = statements;
    if !from_lists {
        draft.reach.whole = wanted.all_values;
        draft.reach.paths = import.attributes.iter().filter_map(Attribute::path).collect();
    }
    let (properties, _) = draft.mentioned();
    facts.terms.sort();
    draft.terms = facts
        .terms
        .into_iter()
        .filter(|term| properties.contains(&term.0))
        .map(|(p, _, label)| (p.to_string(), label))
        .collect();
    draft.identifiers =
        facts.identifiers.into_iter().filter(|property| properties.contains(property)).collect();
    // A dump without any constraint has had them stripped, and says nothing about them.
    if import.wikibase.is_wikidata() && facts.constraint_kinds.iter().any(|found| found.1.is_some())
    {
        for (property, kind, suggests) in
            facts.constraint_kinds.into_iter().filter(|found| properties.contains(&found.0))
        {
            let known = draft.constraint_kinds.entry(property).or_default();
            known.kinds.extend(kind);
            known.suggests.extend(suggests);
        }
    }
    draft.constraints = Constraint::gather(
        facts
            .constraints
            .into_iter()
            .filter(|c| import.wikibase.is_wikidata() && properties.contains(&c.0)),
    );
    if import.scope.is_everything() && import.sample.is_none() {
        return Ok(draft.finish());
    }
    select(import, draft, follow(&import.scope, facts.redirects), &named)
}

/// An attribute that the source cannot show would look absent everywhere.
fn check_sources(wanted: &Wanted, collected: &Collected) -> Result<(), Error> {
    let named = wanted.import.attributes.iter().chain(wanted.import.scope.attributes());
    let derived = named.flat_map(Attribute::members).filter(|own| own.is_derived());
    for attribute in wanted.richer.iter().chain(derived) {
        let in_full_only = matches!(
            attribute,
            Attribute::Qualifier(..) | Attribute::QualifierValue(..) | Attribute::Sitelink(_)
        );
        match &collected.listed {
            Some(listed) if !listed.contains_key(attribute) => {
                return Err(Error::Unsuitable(
                    format!("the item lists do not record {attribute}. Import a JSON dump instead")
                        .into(),
                ));
            }
            None if in_full_only && !collected.rest.is_full => {
                return Err(Error::Unsuitable(format!(
                    "a truthy dump cannot show {attribute}. Import a JSON dump or a full RDF one"
                ).into()));
            }
            _ => {}
        }
    }
    Ok(())
}

fn join_value_classes(wanted: &Wanted, facts: &Facts, columns: &mut Columns) {
    for (index, attribute) in wanted.richer.iter().enumerate() {
        let Attribute::ValueClass(_, class) = attribute else { continue };
        let mut instances = RoaringBitmap::new();
        for class in reachable(&facts.hierarchy, &[*class]) {
            let column =
                columns.get(&Attribute::Value(wanted.import.wikibase.instance_of, ItemId(class)));
            column.into_iter().for_each(|column| instances |= &column.has);
        }
        let holders = facts
            .values
            .iter()
            .filter(|&&(of, _, value)| of == index && instances.contains(value.0));
        columns.entry(attribute.clone()).or_default().has |=
            crate::model::bitmap(holders.map(|holder| holder.1.0).collect());
    }
}

fn statements(
    wanted: &Wanted,
    facts: &mut Facts,
    columns: &Columns,
    lacks_ranks: bool,
) -> BTreeMap<PropertyId, Statements> {
    let (wikibase, mut kept) = (&wanted.import.wikibase, std::mem::take(&mut facts.kept));
    let properties = columns.keys().flat_map(Attribute::properties).chain(wanted.valued.clone());
    let has_remarks = !lacks_ranks && wanted.keeps_details() && wikibase.is_wikidata();
    let statements = |property| {
        let Kept { best, mut literals, precise, deprecated, remarks } =
            kept.remove(&property).unwrap_or_default();
        if !precise.is_empty() {
            literals = literals.with_precisions(&precise);
        }
        let own = Statements {
            best: wanted.keeps_statements(property).then_some(best),
            literals: wanted.keeps_literals(property).then_some(literals),
            deprecated: (!lacks_ranks && wanted.needs_ranks(property)).then_some(deprecated),
            remarks: has_remarks.then_some(remarks),
        };
        (own != Statements::default()).then_some((property, own))
    };
    let properties = BTreeSet::from_iter(properties.chain([wikibase.instance_of]));
    properties.into_iter().filter_map(statements).collect()
}

fn notes(facts: &Facts, is_cut: bool, items: u64) -> Vec<Note> {
    let repeats = facts.entities.saturating_sub(items);
    let notes = [
        (facts.skipped > 0).then_some(Note::SkippedLines(facts.skipped)),
        is_cut.then_some(Note::CutShort),
        (repeats > 0).then_some(Note::Repeated(repeats)),
    ];
    notes.into_iter().flatten().collect()
}

/// The scope with its redirected ids replaced.
fn follow(scope: &Scope, redirects: Vec<(ItemId, ItemId)>) -> Scope {
    let (mut scope, redirects) = (scope.clone(), BTreeMap::from_iter(redirects));
    scope
        .classes
        .iter_mut()
        .chain(&mut scope.items)
        .flatten()
        .for_each(|item| *item = *redirects.get(item).unwrap_or(item));
    scope
}

/// Keeps the scope, or a sample of it, and only the columns that those items or the user need.
fn select(
    import: &Import,
    mut draft: Draft,
    scope: Scope,
    named: &[Attribute],
) -> Result<Snapshot, Error> {
    // A class may be no item of the dump, and its label must still be kept.
    draft.provenance.scope.classes = scope.classes.clone();
    let everything = draft.finish();
    let unscoped = Provenance { scope: Scope::default(), ..everything.provenance().clone() };
    let mut chosen = everything.restricted(everything.items(), unscoped).narrow(&scope)?;
    if chosen.items().is_empty() {
        return Err(Error::Unsuitable(
            "no item of the dump is in this scope. Check its ids and conditions".into(),
        ));
    }
    if let Some(size) = import.sample.filter(|&size| (size as u64) < chosen.items().len()) {
        let sample =
            crate::model::draw_sample(chosen.items().iter().map(ItemId), size, import.seed);
        let population = Population::Exactly(chosen.items().len());
        let sampling = if chosen.provenance().is_whole() {
            Sampling::Hashed { seed: import.seed, population }
        } else {
            Sampling::Partial
        };
        chosen = chosen.restricted(
            &sample.iter().map(|item| item.0).collect(),
            Provenance { sampling, ..chosen.provenance().clone() },
        );
    }
    let mut draft = chosen.to_draft()?;
    let mut columns: Columns = std::mem::take(&mut draft.columns)
        .into_iter()
        .filter(|(_, column)| *column != Column::default())
        .collect();
    named.iter().for_each(|attribute| _ = columns.entry(attribute.clone()).or_default());
    draft.columns = columns.into_iter().collect();
    Ok(draft.finish())
}
