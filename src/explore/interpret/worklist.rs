//! Answers about entries of the worklist: marks, and approved values.

use super::{Interpreter, Name, Names, non_empty};
use crate::analysis::Progress;
use crate::explore::error::{Error, Refusal};
use crate::explore::log::{Action, Perspective, Subject};
use crate::explore::marks::{Lack, approvals, entries_of, marks};
use crate::explore::state::Object;
use crate::model::{Attribute, Item, ItemId, PropertyId, Value};

impl Interpreter<'_> {
    /// The name and the attributes by which an answer marks entries of the worklist.
    pub(super) fn marking(
        self,
        (item, value): Name,
        lacks: &Names,
        progress: Progress,
    ) -> Result<(String, Vec<Attribute>), Error> {
        let perspective = Perspective { on_pairs: false, ..self.perspective };
        let items = Self { perspective, known: self.tables[0], ..self };
        let (id, value) = (items.named((item, None), &[])?.id, value.map(str::trim));
        let in_force = self.journal.log.in_force(perspective, &[]);
        let mut listed = entries_of(self.tables, self.journal, &id)?;
        let approved =
            approvals(&in_force).into_iter().filter(|own| ItemId::from_id(&id) == Some(own.0.0));
        listed.extend(
            approved.map(|((_, own), (_, value))| Lack::new(&Attribute::plain(own), Some(value))),
        );
        let lacks = match items.resolve(lacks)? {
            Some(lacks) => lacks,
            None if listed.is_empty() => return Err(Refusal::NotListed(id).into()),
            None => {
                items.only(Attribute::distinct(listed.iter().map(|own| &own.topic)), "lacks")?
            }
        };
        let marks = marks(self.journal, &in_force);
        for attribute in non_empty(&lacks)? {
            let meant = Lack::named(attribute, value);
            if !listed.iter().any(|own| meant.covers(own)) {
                return Err(Refusal::NotListed(id).into());
            }
            let latest =
                marks.get(&*id).and_then(|own| own.iter().rfind(|own| own.lack.covers(&meant)));
            if let Some(mark) = latest.filter(|own| own.progress == progress) {
                return Err(Refusal::AlreadyMarked(mark.answer).into());
            }
        }
        Ok((Item::join(&id, value.filter(|_| ItemId::from_id(&id).is_some())), lacks))
    }

    pub(super) fn approval(
        self,
        item: &str,
        attribute: &str,
        value: &str,
    ) -> Result<Action, Error> {
        let (data, view) = (&self.journal.data, self.known.view());
        let property = view.find_attribute(attribute)?.stated().filter(|_| data.holds_entities());
        let (property, is_turned) =
            (property.ok_or(Refusal::NotAStatement)?, self.perspective.subject == Subject::Objects);
        let plain = Attribute::plain(property);
        let named = self.named((item, None), std::slice::from_ref(&plain))?;
        let item = ItemId::from_id(&named.id)
            .filter(|_| named.is_real && !is_turned)
            .ok_or(Refusal::NotAStatement)?;
        let value = self.value_for(property, value.trim())?;
        let is_spared = |(object, m): (&Object, usize)| {
            object.cells.lacks.contains(m) || object.cells.excused.contains(m)
        };
        if named.row.no_value.contains(&plain)
            || named.object.zip(view.index(&plain)).is_some_and(is_spared)
        {
            return Err(Refusal::NotMissing(named.id).into());
        }
        if value.item() == Some(item) {
            return Err(Refusal::BadValue(named.id, data.label(&plain), "another item").into());
        }
        if data.statements(property)?.values_of(&[item]).contains(&(item, value.clone())) {
            return Err(Refusal::AlreadyStated(named.id).into());
        }
        Ok(Action::Value { item: named.id, attribute: property, value })
    }

    /// The value that `text` means. It must be of the property's kind, or the edit would fail or mislead.
    fn value_for(self, property: PropertyId, text: &str) -> Result<Value, Error> {
        let data = &self.journal.data;
        let bad =
            |wanted| Refusal::BadValue(text.into(), data.term(property.to_string()), wanted).into();
        match (data.statements(property)?.any_value(), data.datatype(property)) {
            (Some(Value::Item(_)), _) | (None, Some("Item")) => match if data.is_foreign() {
                data.find_class(text).ok()
            } else {
                ItemId::parse(text)
            } {
                Some(item) => Ok(Value::Item(item)),
                None => data
                    .find_item(text)
                    .map(|key| Value::Item(ItemId(key.0)))
                    .or(Err(bad("an item's id, such as Q183"))),
            },
            (Some(Value::Text(_)), _) | (None, Some("ExternalId" | "String")) => Value::text(text)
                .ok_or_else(|| bad("one line of 100 characters at most, without tabs")),
            _ => Err(bad(
                "it on the item's page, as only items and identifiers can be approved here",
            )),
        }
    }
}
