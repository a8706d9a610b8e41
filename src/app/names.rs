//! From names to ids, by asking the endpoint.

use super::error::{Error, usage};
use super::network::Need;
use super::settings::App;
use crate::model::{Attribute, ItemId, PropertyId};
use crate::source::sparql::{self, Candidate, Remote};

impl App {
    /// The properties, or else the items, that the start of a name might mean.
    pub fn complete(&self, name: &str, property: bool) -> Result<Vec<Candidate>, Error> {
        // One client serves all keystrokes, so that it keeps its pace and remembers a ban.
        let mut kept = self.completer.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let remote = kept
            .take()
            .map_or_else(|| self.remote(self.endpoint()?, Need::Background, None), Ok)?;
        let result = self.wait(remote.search(name.trim(), property, &self.language()?));
        *kept = matches!(
            result,
            Ok(_) | Err(Error::Endpoint(sparql::Error::Banned(_) | sparql::Error::Throttled(_)))
        )
        .then_some(remote);
        result
    }

    fn find_id(&self, remote: &Remote, name: &str, property: bool) -> Result<String, Error> {
        let (name, kind) = (name.trim(), if property { "property" } else { "item" });
        let candidates = self.wait(remote.search(name, property, &self.language()?))?;
        if candidates.is_empty() {
            return usage(format!(
                "no {kind} is named {name:?}. Check the spelling and the language, or give its id"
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
        ItemId::parse(name).map_or_else(|| found(self.find_id(remote, name, false)?), Ok)
    }

    pub(super) fn find_property(&self, remote: &Remote, name: &str) -> Result<PropertyId, Error> {
        let found = |id: String| {
            PropertyId::from_id(&id).map_or_else(|| usage(format!("{id} is not a property")), Ok)
        };
        PropertyId::parse(name).map_or_else(|| found(self.find_id(remote, name, true)?), Ok)
    }

    /// The attribute in the notation, or a property by name, or `property=value` by names.
    pub(super) fn find_attribute(&self, remote: &Remote, name: &str) -> Result<Attribute, Error> {
        Ok(match (Attribute::parse(name), name.split_once('=')) {
            (Some(attribute), _) => attribute,
            _ if name.contains('|') => {
                let members: Vec<_> = name
                    .split('|')
                    .map(|own| self.find_attribute(remote, own))
                    .collect::<Result<_, _>>()?;
                let id = Attribute::ids(&members).join("|");
                Attribute::parse(&id).unwrap_or(Attribute::Named(id))
            }
            (None, Some((property, value))) => Attribute::Value(
                self.find_property(remote, property)?,
                self.find_item(remote, value)?,
            ),
            (None, None) => Attribute::Property(self.find_property(remote, name)?),
        })
    }
}
