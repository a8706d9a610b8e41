//! From names to ids, by asking the endpoint.

use super::error::{Error, usage};
use super::network::Need;
use super::settings::App;
use crate::model::{Attribute, ItemId, PropertyId, split_list};
use crate::source::sparql::{self, Candidate, Remote};

/// The most names that are looked up from one line of text.
const MAX_NAMES: usize = 50;

/// What a line of text might mean.
#[derive(Default, serde::Serialize, schemars::JsonSchema)]
pub struct Completion {
    pub candidates: Vec<Candidate>,
    /// Whether the text names all of these, rather than perhaps one of them.
    pub is_list: bool,
    /// The ids and names in a list that stand for nothing, or for several things.
    pub unknown: Vec<String>,
}

impl App {
    /// The attributes, or else the items, that a text means: the start of a name, an id, a link, or a list.
    pub fn complete(&self, text: &str, property: bool) -> Result<Completion, Error> {
        // One client serves all keystrokes, so that it keeps its pace and remembers a ban.
        let mut kept = self.completer.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let remote = kept
            .take()
            .map_or_else(|| self.remote(self.endpoint()?, Need::Background, None), Ok)?;
        let result = self.completion(&remote, text.trim(), property);
        *kept = matches!(
            result,
            Ok(_) | Err(Error::Endpoint(sparql::Error::Banned(_) | sparql::Error::Throttled(_)))
        )
        .then_some(remote);
        result
    }

    fn completion(&self, remote: &Remote, text: &str, property: bool) -> Result<Completion, Error> {
        let (names, language) = (split_list(text), self.language()?);
        if names.len() > MAX_NAMES {
            return usage(format!("give {MAX_NAMES} names at most at a time"));
        }
        let id_of = |name: &str| match property {
            true => Attribute::parse(name).map(|own| own.to_string()),
            false => ItemId::parse(name).map(|own| own.to_string()),
        };
        // A label may hold a comma, so a list of names is only the second reading.
        if names.iter().all(|name| id_of(name).is_none()) {
            let candidates = self.wait(remote.search(text, property, &language))?;
            if names.len() < 2 || !candidates.is_empty() {
                return Ok(Completion { candidates, ..Completion::default() });
            }
        }
        let mut completion = Completion { is_list: true, ..Completion::default() };
        for name in names {
            let found = match id_of(&name) {
                Some(id) => self.identify(remote, id, &language)?,
                None => {
                    Candidate::sole(&self.wait(remote.search(&name, property, &language))?, &name)
                        .cloned()
                }
            };
            match found {
                Some(candidate) => completion.candidates.push(candidate),
                None => completion.unknown.push(id_of(&name).unwrap_or(name)),
            }
        }
        Ok(completion)
    }

    /// Labels each entity in an id such as `P17=Q155`, unless one of them does not exist.
    fn identify(
        &self,
        remote: &Remote,
        id: String,
        language: &str,
    ) -> Result<Option<Candidate>, Error> {
        let is_entity =
            |part: &&str| ItemId::from_id(part).is_some() || PropertyId::from_id(part).is_some();
        let mut labels = Vec::new();
        for entity in id.split(|c: char| !c.is_alphanumeric()).filter(is_entity) {
            match self.wait(remote.identify(entity, language)) {
                Ok(Some(label)) => labels.push(label),
                Ok(None) => return Ok(None),
                // The cache may still hold the fetch that it is meant for.
                Err(Error::Endpoint(sparql::Error::Offline)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Some(Candidate {
            id,
            label: labels.join(": "),
            description: String::new(),
            exact: true,
        }))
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
