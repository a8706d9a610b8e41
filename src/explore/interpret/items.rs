//! Answers about one item: finding it, and holding the answer against what is recorded.

use super::{Attributes, Interpreter, Name, non_empty};
use crate::explore::error::{Error, Refusal};
use crate::explore::log::{Action, Subject};
use crate::explore::state::{Object, Who};
use crate::model::{Attribute, Item, ItemId, ItemKey, LookupError, Row, Rule, View};

/// An item that an answer names. Its row is without the statements marked wrong.
pub(super) struct Named<'a> {
    pub id: String,
    pub row: Row,
    /// Whether it is in the data, rather than described by the expert.
    pub is_real: bool,
    pub object: Option<&'a Object>,
}

impl<'a> Interpreter<'a> {
    fn check_absent(self, named: &Named, lacks: &[Attribute]) -> Result<(), Refusal> {
        let recorded = self.labels(non_empty(lacks)?.iter().filter(|a| named.row.has.contains(a)));
        if recorded.is_empty() {
            Ok(())
        } else {
            Err(Refusal::Recorded(named.id.clone(), recorded))
        }
    }

    pub(super) fn check_recorded(self, named: &Named, has: &[Attribute]) -> Result<(), Refusal> {
        let unrecorded = self.labels(has.iter().filter(|a| !named.row.has.contains(a)));
        if unrecorded.is_empty() {
            Ok(())
        } else {
            Err(Refusal::NotRecorded(named.id.clone(), unrecorded))
        }
    }

    pub(super) fn exception(self, item: Name, lacks: Attributes) -> Result<Action, Error> {
        let named = self.named(item, lacks.as_deref().unwrap_or_default())?;
        let lacks = lacks.map_or_else(
            || self.only(absent(&self.asked()?.conclusion, &named.row), "lacks"),
            Ok,
        )?;
        self.check_absent(&named, &lacks)?;
        if named
            .object
            .zip(self.known.view().set(&lacks).ok())
            .is_some_and(|(object, lacks)| lacks.is_subset(&object.cells.excused))
        {
            return Err(Refusal::AlreadyExcused(named.id).into());
        }
        Ok(Action::Exception { item: named.id, lacks, row: named.is_real.then_some(named.row) })
    }

    pub(super) fn counterexample(
        self,
        claim: &Rule,
        item: Option<Name>,
        has: Attributes,
        lacks: Attributes,
    ) -> Result<Action, Error> {
        let view = self.known.view();
        let mentioned =
            Attribute::distinct(has.iter().chain(&lacks).flatten().chain(&claim.premise));
        let named = match item.map(|name| self.named(name, &mentioned)).transpose() {
            Err(Error::Lookup(LookupError::Item { .. })) if has.is_some() => None,
            other => other?,
        };
        if let Some(named) = named.as_ref().filter(|named| named.is_real) {
            self.check_recorded(named, &has.unwrap_or_default())?;
            let lacks = lacks
                .map_or_else(|| self.only(absent(&claim.conclusion, &named.row), "lacks"), Ok)?;
            self.check_absent(named, &lacks)?;
            return Ok(Action::Counterexample {
                item: named.id.clone(),
                lacks,
                row: named.row.clone(),
            });
        }
        let name = item.map(|own| own.0.trim()).filter(|name| !name.is_empty()).map(str::to_owned);
        if let Some(name) = name.clone().filter(|name| {
            self.perspective.subject == Subject::Objects
                && self.journal.data.find_attribute(name).is_ok()
        }) {
            return Err(Refusal::NameTaken(name).into());
        }
        // Whoever says what is lacked leaves the rest unknown, even in a closed world.
        let is_whole_row = has.is_some() && self.journal.settings.closed_world;
        let has = has
            .or(named.as_ref().map(|named| named.row.has.clone()))
            .unwrap_or_else(|| claim.premise.clone());
        let row = Row { has, no_value: Vec::new() };
        let lacks = match lacks.filter(|lacks| !lacks.is_empty()) {
            Some(lacks) => lacks,
            None if is_whole_row => absent(view.attributes(), &row),
            None => self.only(absent(&claim.conclusion, &row), "lacks")?,
        };
        if lacks.is_empty() || lacks.iter().any(|a| row.has.contains(a)) {
            return Err(Refusal::LacksNothing.into());
        }
        if let Some(Named { id, object: Some(Object { cells, answers, .. }), .. }) = named {
            let differing =
                &(&cells.has & &view.loaded(&lacks)) | &(&cells.lacks & &view.loaded(&row.has));
            if !differing.is_empty() {
                return Err(Refusal::DescribedOtherwise(
                    answers[0],
                    id,
                    self.labels(&view.names(&differing)),
                )
                .into());
            }
        }
        Ok(Action::Witness { name, has: row.has, lacks })
    }

    /// The item of this name. Its row covers the attributes under exploration, and those `mentioned`.
    pub(super) fn named(
        self,
        (item, value): Name,
        mentioned: &[Attribute],
    ) -> Result<Named<'a>, Error> {
        let item = if value.is_some() { Item::split(item.trim()).0 } else { item.trim() };
        let (view, name) = (self.known.view(), &Item::join(item, value.map(str::trim)));
        let outsider = self
            .journal
            .outsiders
            .get(name)
            .filter(|own| own.item.value.is_some() == self.perspective.on_pairs);
        let (id, mut row, is_real) = if let Some(outsider) = outsider {
            (name.to_owned(), outsider.row(view.attributes().iter().chain(mentioned)), true)
        } else if let Some(object) = self.known.object(&Who::Named(name.into())) {
            (
                name.to_owned(),
                Row { has: view.names(&object.cells.has), no_value: Vec::new() },
                false,
            )
        } else {
            let wider =
                match mentioned.iter().all(|own| own.path().is_none() || view.index(own).is_some())
                {
                    true => view,
                    false => &View::new(
                        &view.snapshot().table_for(view.attributes().iter().chain(mentioned))?,
                        view.attributes(),
                    )?,
                };
            let mut key = view.snapshot().base().find_item(item)?;
            if self.perspective.on_pairs {
                key = self.pair(wider, ItemId(key.0), value)?;
            }
            (wider.snapshot().item(key)?.name(), wider.row(key, mentioned.iter())?, true)
        };
        let object = self.known.object(&Who::of(&self.known.table, &id)?);
        row.has.retain(|a| {
            view.index(a).zip(object).is_none_or(|(m, object)| object.cells.has.contains(m))
        });
        Ok(Named { id, row, is_real, object })
    }

    /// The pair of `item` and `value`. Without a value it is the item's only pair against the question.
    fn pair(self, view: &View, item: ItemId, value: Option<&str>) -> Result<ItemKey, Error> {
        let (table, wanted) = (view.snapshot(), value.map(|own| own.trim().to_lowercase()));
        if let Some(key) = value
            .map(|own| table.key(&Item::join(&item.to_string(), Some(own.trim()))))
            .transpose()?
            .flatten()
        {
            return Ok(key);
        }
        let asked = self
            .question
            .filter(|own| own.is_about_pairs())
            .and_then(|own| view.implication(own).ok());
        let against = asked.map(|rule| view.context().refuting(&rule));
        let (mut fitting, mut refuting) = (Vec::new(), Vec::new());
        for key in table.pairs_of(item) {
            let pair = table.item(key)?;
            let (id, label) =
                (pair.value.unwrap_or_default(), pair.value_label.unwrap_or_default());
            let is_meant = |own: &String| {
                label.to_lowercase() == *own
                    || ItemId::parse(own).is_some_and(|own| own.to_string() == id)
            };
            let is_against = against.iter().all(|own| own.contains(key.0 as usize));
            fitting.extend(wanted.as_ref().map_or(is_against, is_meant).then(|| (key, id.clone())));
            refuting.extend(is_against.then_some(id));
        }
        match &fitting[..] {
            [] => Err(Refusal::NoSuchPair(item.to_string(), refuting).into()),
            [(key, _)] => Ok(*key),
            _ => Err(Refusal::Ambiguous(
                "value",
                fitting.into_iter().map(|own| own.1).take(10).collect(),
            )
            .into()),
        }
    }
}

/// Those of `attributes` that the row neither has nor states as no value.
fn absent(attributes: &[Attribute], row: &Row) -> Vec<Attribute> {
    attributes
        .iter()
        .filter(|a| !row.has.contains(a) && !row.no_value.contains(a))
        .cloned()
        .collect()
}
