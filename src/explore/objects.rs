//! The table for either direction. Object exploration is the same dialogue on the transposed context.
//!
//! Both directions share one log. A counterexample that is described in one is a new column in the
//! other, with its cells. No other answer crosses over.

use super::error::{Error, Refusal};
use super::log::{Action, Entry, Journal, Perspective, Subject};
use super::state::{Cells, Table};
use crate::model::{Attribute, Column, Draft, Position, Provenance, Snapshot, Texts, View};

/// The most objects that can be explored as if they were attributes.
const MAX_OBJECTS: u64 = 1000;

/// Fails if the objects of `data` cannot be explored.
pub fn can_turn(data: &Snapshot) -> Result<(), Refusal> {
    let fits = data.provenance().is_whole() && data.items().len() <= MAX_OBJECTS;
    if fits { Ok(()) } else { Err(Refusal::CannotTurn(MAX_OBJECTS)) }
}

/// The name of what an entry describes, as an attribute of the other direction.
pub fn described(entry: &Entry) -> Option<Attribute> {
    if let Action::Witness { name: Some(name), .. } = &entry.action {
        Some(Attribute::from_id(name))
    } else {
        None
    }
}

/// The answers in the other direction that describe a column of this one.
pub fn crossing(journal: &Journal, perspective: Perspective) -> Vec<(&Entry, Attribute)> {
    let entries = if perspective.on_pairs {
        Vec::new()
    } else {
        journal.log.on_table(perspective.turned(), &[])
    };
    entries.into_iter().filter_map(|entry| Some((entry, described(entry)?))).collect()
}

/// The table for `entries`, with `extra` attributes loaded too. `earlier` lends its columns if it
/// is of the same data.
pub fn table(
    journal: &Journal,
    perspective: Perspective,
    entries: &[&Entry],
    extra: &[Attribute],
    earlier: Option<&View>,
) -> Result<Table, Error> {
    let crossing = crossing(journal, perspective);
    let named = Attribute::distinct(entries.iter().flat_map(|entry| entry.attributes()));
    let (data, base) = match perspective.subject {
        _ if perspective.on_pairs => {
            // A pair stays in the table as long as an answer names it.
            let rows =
                entries.iter().filter_map(|entry| entry.action.row()).flat_map(|row| &row.has);
            let mut base = Attribute::distinct(rows.filter(|own| own.path().is_some()));
            base.retain(|own| journal.data.records(own));
            let paths: Vec<_> =
                base.iter().chain(extra).chain(&named).filter_map(Attribute::path).collect();
            let lends = |own: &&Snapshot| {
                own.base().is_same(&journal.data)
                    && paths.iter().all(|&path| own.stores(&Attribute::Path(path)))
            };
            let lent = earlier.map(View::snapshot).filter(lends).cloned();
            (lent.map_or_else(|| journal.data.pairs(paths), Ok)?, base)
        }
        Subject::Attributes => (journal.data.clone(), journal.settings.attributes.clone()),
        Subject::Objects => {
            let data = transposed(journal, perspective)?;
            (data.clone(), data.attributes().cloned().collect())
        }
    };
    let (data, crossed) = (with_columns(data, &crossing)?, || crossing.iter().map(|own| &own.1));
    let attributes = Attribute::distinct(base.iter().chain(extra).chain(&named).chain(crossed()));
    let lends =
        |view: &&View| view.snapshot().is_same(&data) && attributes.starts_with(view.attributes());
    let mut view = earlier.filter(lends).cloned().map_or_else(|| View::new(&data, []), Ok)?;
    view.extend(&attributes)?;
    let mut table = Table {
        given: view.given(),
        base: view.set(base.iter().chain(extra).chain(crossed()))?,
        extra: extra.into(),
        closed_world: journal.settings.closed_world,
        crossing: crossing.iter().map(|own| own.0.number).collect(),
        crossed: Default::default(),
        unknown: Default::default(),
        view,
    };
    add_crossed_cells(&mut table, &crossing)?;
    Ok(table)
}

fn add_crossed_cells(table: &mut Table, crossing: &[(&Entry, Attribute)]) -> Result<(), Error> {
    for (entry, column) in crossing {
        let (Action::Witness { has, lacks, .. }, m) = (&entry.action, table.view.require(column)?)
        else {
            continue;
        };
        for (objects, cells) in [
            (has, Cells { has: [m].into(), ..Cells::default() }),
            (lacks, Cells { lacks: [m].into(), ..Cells::default() }),
        ] {
            objects.iter().for_each(|object| {
                table.crossed.entry(object.to_string()).or_default().update(&cells)
            });
        }
    }
    let columns = table.view.set(crossing.iter().map(|own| &own.1))?;
    for item in (0..table.view.context().objects())
        .map(Position::new)
        .take_while(|_| table.closed_world && !columns.is_empty())
    {
        let said =
            table.crossed.get(&table.view.item(item)?.id).map(Cells::all).unwrap_or_default();
        table.unknown.extend(Some((item, &columns - &said)).filter(|own| !own.1.is_empty()));
    }
    Ok(())
}

fn transposed(journal: &Journal, perspective: Perspective) -> Result<Snapshot, Error> {
    let (data, other) = (&journal.data, perspective.turned());
    let named = journal.log.on_table(other, &[]).into_iter().flat_map(Entry::attributes);
    let mut attributes = Attribute::distinct(journal.settings.attributes.iter().chain(named));
    // Those that were described in this direction are witnesses here, and no rows of the data.
    let described = crossing(journal, other);
    attributes.retain(|attribute| described.iter().all(|own| own.1 != *attribute));
    let view = View::new(data, &attributes)?;
    let source = data.provenance().source.clone();
    let mut draft =
        Draft::new(Provenance { wikibase: None, transposed: true, ..Provenance::new(source) });
    let mut names = Texts::default();
    for (attribute, key) in attributes.iter().zip(0..) {
        draft.items.insert(key);
        names.push(key, &attribute.to_string());
        draft.labels.push(key, &data.label(attribute));
    }
    draft.names = Some(names);
    for object in 0..view.context().objects() {
        let item = view.item(Position::new(object))?;
        let [has, no_value] = [view.context().row(object), view.context().unknown_row(object)]
            .map(|row| row.iter().map(|m| m as u32).collect());
        draft.columns.push((Attribute::from_id(&item.id), Column { has, no_value }));
        draft.terms.insert(item.id, item.label);
    }
    Ok(draft.finish())
}

fn with_columns(data: Snapshot, crossing: &[(&Entry, Attribute)]) -> Result<Snapshot, Error> {
    if crossing.is_empty() {
        return Ok(data);
    }
    let mut draft = data.to_draft()?;
    draft.terms = data.terms().clone();
    for (entry, name) in crossing {
        let Action::Witness { has, .. } = &entry.action else { continue };
        let mut column = Column::default();
        for object in has {
            column.has.extend(data.key(&object.to_string())?.map(|key| key.0));
        }
        match draft.columns.iter_mut().find(|(id, _)| id == name) {
            Some((_, earlier)) => earlier.merge(column),
            None => draft.columns.push((name.clone(), column)),
        }
    }
    Ok(draft.finish())
}
