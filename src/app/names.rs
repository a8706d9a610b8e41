//! From names to ids, by asking the endpoint.

use super::error::usage;
use super::{App, Error};
use crate::model::{Attribute, ItemId, PropertyId};
use crate::source::sparql::{Candidate, Remote};

impl App {
    fn search(&self, remote: &Remote, name: &str, property: bool) -> Result<String, Error> {
        let (name, kind) = (name.trim(), if property { "property" } else { "item" });
        let candidates = self.wait(remote.search(name, property, &self.language()?))?;
        if candidates.is_empty() {
            return usage(format!(
                "no {kind} is named {name:?}. Check the spelling and --language, or give its id"
            ));
        }
        let describe = |c: &Candidate| {
            format!(
                "{} {} {}",
                c.id,
                c.label,
                if c.description.is_empty() {
                    String::new()
                } else {
                    format!("({})", c.description)
                }
            )
            .trim_end()
            .to_owned()
        };
        let chosen = Candidate::sole(&candidates, name)
            .or_else(|| candidates.get(self.frontend.choose(name, &candidates)?));
        let Some(chosen) = chosen else {
            let list: Vec<_> = candidates.iter().map(describe).collect();
            return usage(format!(
                "{name:?} could mean several things. Give one of these ids: {}",
                list.join("; ")
            ));
        };
        self.note(format!("{name:?} is {}.", describe(chosen)));
        Ok(chosen.id.clone())
    }

    pub(super) fn find_item(&self, remote: &Remote, name: &str) -> Result<ItemId, Error> {
        let found = |id: String| {
            ItemId::from_id(&id).map_or_else(|| usage(format!("{id} is not an item")), Ok)
        };
        ItemId::parse(name).map_or_else(|| found(self.search(remote, name, false)?), Ok)
    }

    pub(super) fn find_property(&self, remote: &Remote, name: &str) -> Result<PropertyId, Error> {
        let found = |id: String| {
            PropertyId::from_id(&id).map_or_else(|| usage(format!("{id} is not a property")), Ok)
        };
        PropertyId::parse(name).map_or_else(|| found(self.search(remote, name, true)?), Ok)
    }

    /// The attribute in the notation, or a property by name, or `property=value` by names.
    pub(super) fn find_attribute(&self, remote: &Remote, name: &str) -> Result<Attribute, Error> {
        Ok(match (Attribute::parse(name), name.split_once('=')) {
            (Some(attribute), _) => attribute,
            (None, Some((property, value))) => Attribute::Value(
                self.find_property(remote, property)?,
                self.find_item(remote, value)?,
            ),
            (None, None) => Attribute::Property(self.find_property(remote, name)?),
        })
    }
}
