//! Answers about entries of the worklist: marks, and approved values.

use super::{Interpreter, Name, Names, non_empty};
use crate::analysis::Progress;
use crate::explore::error::{Error, Refusal};
use crate::explore::log::{Action, Perspective, Subject};
use crate::explore::marks::{Lack, approvals, entries_of, marks};
use crate::explore::state::Object;
use crate::model::{Attribute, Item, ItemId, PropertyId, Value, ValueKind};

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
            return Err(
                Refusal::BadValue(named.id, data.label(&plain), "another item".into()).into()
            );
        }
        if data.statements(property)?.values_of(&[item]).contains(&(item, value.clone())) {
            return Err(Refusal::AlreadyStated(named.id).into());
        }
        Ok(Action::Value { item: named.id, attribute: property, value })
    }

    fn value_for(self, property: PropertyId, text: &str) -> Result<Value, Error> {
        let data = &self.journal.data;
        let value = match ValueKind::of(data, property)? {
            Some(kind) => kind.read(data, property, text)?,
            None => Err("it on the item's page, as only items, identifiers and addresses can be approved here".into()),
        };
        let refusal =
            |wanted| Refusal::BadValue(text.into(), data.term(property.to_string()), wanted);
        Ok(value.map_err(refusal)?)
    }
}
