//! An object as it is shown to people, and its row.

use serde::{Deserialize, Serialize};

use super::{Attribute, PropertyId, Value};

/// An item as it is shown to people. With a value it is a pair.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Item {
    /// Its id, or its name in a table.
    #[serde(rename = "item")]
    pub id: String,
    /// Its label, or failing that its id.
    pub label: String,
    /// Its page, if it is an entity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The value of a pair: an id, or the literal itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The value's label, or failing that the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_label: Option<String>,
    /// The value's page, if it is an entity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_url: Option<String>,
}

impl Item {
    pub(crate) fn named(name: String) -> Self {
        Self { id: name.clone(), label: name, ..Self::default() }
    }

    pub(crate) fn with_value(self, value: Self) -> Self {
        Self { value: Some(value.id), value_label: Some(value.label), value_url: value.url, ..self }
    }

    /// What answers call it: its id, and for a pair a space and the value.
    pub fn name(&self) -> String {
        Self::join(&self.id, self.value.as_deref())
    }

    pub(crate) fn join(item: &str, value: Option<&str>) -> String {
        value.map_or_else(|| item.into(), |value| format!("{item} {value}"))
    }

    /// The item and the value in the name of a pair. Any other name has no value.
    pub(crate) fn split(name: &str) -> (&str, Option<&str>) {
        let end =
            if name.starts_with('<') { name.find("> ").map(|at| at + 1) } else { name.find(' ') };
        let parts = end.map(|end| (&name[..end], &name[end + 1..]));
        let parts = parts.filter(|own| super::ItemId::from_id(own.0).is_some());
        parts.map_or((name, None), |(item, value)| (item, Some(value)))
    }

    /// Its label, and for a pair the value's too.
    pub fn title(&self) -> String {
        let label = &self.label;
        self.value_label
            .as_ref()
            .map_or_else(|| label.clone(), |value| format!("{label} → {value}"))
    }
}

impl std::fmt::Display for Item {
    /// Its label with its id, and for a pair the same of the value.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut write = |before, id, label| match label == id {
            true => write!(f, "{before}{id}"),
            false => write!(f, "{before}{label} ({id})"),
        };
        write("", &self.id, &self.label)?;
        let value = self.value.as_ref().zip(self.value_label.as_ref());
        value.map_or(Ok(()), |(id, label)| write(" → ", id, label))
    }
}

/// What is recorded about one item.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The attributes that it has.
    pub has: Vec<Attribute>,
    /// The attributes for which it states "no value".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub no_value: Vec<Attribute>,
}

impl Row {
    /// Adds those of `attributes` that have no column of their own, and that the row or the item's
    /// `values` settle.
    pub(crate) fn add_derived<'a>(
        &mut self,
        attributes: impl IntoIterator<Item = &'a Attribute> + Clone,
        values: &[(PropertyId, Value)],
    ) {
        let members = attributes.clone().into_iter().flat_map(Attribute::members);
        for attribute in members.chain(attributes) {
            let of =
                |property| values.iter().filter(move |own| own.0 == property).map(|own| &own.1);
            let (has, is_open) = match attribute {
                Attribute::Any(members) => (
                    members.iter().any(|own| self.has.contains(own)),
                    members.iter().all(|own| self.no_value.contains(own)),
                ),
                Attribute::Value(property, item) => {
                    (of(*property).any(|own| own.item() == Some(*item)), false)
                }
                Attribute::Range(range) => (
                    of(range.property).any(|own| range.contains(own) == Some(true)),
                    of(range.property).any(|own| range.contains(own).is_none()),
                ),
                _ => continue,
            };
            let is_open =
                is_open || attribute.implied().iter().any(|own| self.no_value.contains(own));
            if (has || is_open)
                && !self.has.contains(attribute)
                && !self.no_value.contains(attribute)
            {
                if has { &mut self.has } else { &mut self.no_value }.push(attribute.clone());
            }
        }
    }
}
