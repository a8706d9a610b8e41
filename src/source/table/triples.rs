//! A graph as lines of item, property and value.

use std::collections::BTreeMap;

use super::TableError;
use super::grid::HEADER_REACH;
use crate::model::{
    Attribute, Column, Draft, ItemId, Pairs, PropertyId, Statements, bitmap, id_fields, lines,
};

fn triple(line: &str) -> Option<(ItemId, PropertyId, ItemId)> {
    let mut fields = id_fields(line);
    let item = |text| ItemId::from_id(text).or_else(|| ItemId::parse(text));
    let property = |text| PropertyId::from_id(text).or_else(|| PropertyId::parse(text));
    let triple = (item(fields.next()?)?, property(fields.next()?)?, item(fields.next()?)?);
    fields.next().is_none().then_some(triple)
}

/// The lines that hold something, from the first that starts with an item. Those above are titles.
fn rows(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let filled = lines(text).filter(|(_, line)| id_fields(line).next().is_some());
    let is_title = |line| id_fields(line).next().and_then(ItemId::parse).is_none();
    filled
        .enumerate()
        .skip_while(move |&(place, (_, line))| place < HEADER_REACH && is_title(line))
        .map(|own| own.1)
}

pub(super) fn recognise(text: &str) -> bool {
    rows(text).next().is_some_and(|(_, line)| triple(line).is_some())
}

pub(super) fn read(text: &str, draft: &mut Draft) -> Result<(), TableError> {
    super::item_list::require_ending(text)?;
    let mut graph = hashbrown::HashMap::<_, Pairs>::new();
    for (number, line) in rows(text) {
        let problem = "this is not an item, a property and an item, as in `Q64 P17 Q183`. Correct or delete the row";
        let (item, property, value) =
            triple(line).ok_or_else(|| TableError::at(number, problem))?;
        graph.entry(property).or_default().push((item, Some(value)));
    }
    let wikibase = draft.provenance.wikibase.clone().unwrap_or_default();
    let edges = |property| {
        graph.get(&property).into_iter().flatten().filter_map(|&(item, value)| Some((value?, item)))
    };
    let mut keys = BTreeMap::<_, Vec<_>>::new();
    for (&property, pairs) in &graph {
        keys.insert(Attribute::Property(property), pairs.iter().map(|own| own.0.0).collect());
    }
    for (class, item) in edges(wikibase.instance_of) {
        keys.entry(Attribute::Value(wikibase.instance_of, class)).or_default().push(item.0);
    }
    for (attribute, keys) in keys {
        let has = bitmap(keys);
        draft.items |= &has;
        draft.columns.push((attribute, Column { has, ..Column::default() }));
    }
    draft.hierarchy = Some(edges(wikibase.subclass_of).collect());
    let statements =
        |(property, pairs)| (property, Statements { best: Some(pairs), ..Statements::default() });
    draft.reach.whole = true;
    draft.statements = graph.into_iter().map(statements).collect();
    Ok(())
}
