//! From names to ids, by asking the endpoint.

use super::error::{Error, usage};
use super::network::Need;
use super::settings::App;
use crate::model::lock;
use crate::model::{Attribute, ItemId, PropertyId, split_list};
use crate::source::sparql::{self, Candidate, Service};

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
        // One client serves all keystrokes, so that it finds its Wikibase once and remembers its replies.
        let mut kept = lock(&self.completer);
        let service = kept.take().map_or_else(|| self.chosen_service(Need::Background), Ok)?;
        self.completion(kept.insert(service), text.trim(), property)
    }

    fn completion(
        &self,
        service: &Service,
        text: &str,
        property: bool,
    ) -> Result<Completion, Error> {
        let (names, language) = (split_list(text), self.language()?);
        if names.len() > MAX_NAMES {
            return usage(format!("give {MAX_NAMES} names at most at a time"));
        }
        let id_of = |name: &str| match property {
            true => Attribute::parse(name).map(|own| own.to_string()),
            false => ItemId::parse(name).map(|own| own.to_string()),
        };
        let is_other_kind = |name: &&String| {
            id_of(name).is_none()
                && (ItemId::parse(name).is_some() || PropertyId::parse(name).is_some())
        };
        if let Some(name) = names.iter().find(is_other_kind) {
            let [is, wanted] =
                if property { ["an item", "a property"] } else { ["a property", "an item"] };
            return usage(format!("{name} is {is}. Give {wanted} here"));
        }
        // A label may hold a comma, so a list of names is only the second reading.
        if names.iter().all(|name| id_of(name).is_none()) {
            let candidates = self.search_names(service, text, property)?;
            if names.len() < 2 || !candidates.is_empty() {
                return Ok(Completion { candidates, ..Completion::default() });
            }
        }
        let mut completion = Completion { is_list: true, ..Completion::default() };
        for name in names {
            let found = match id_of(&name) {
                Some(id) => self.identify(service, id, &language)?,
                None => {
                    Candidate::sole(&self.search_names(service, &name, property)?, &name).cloned()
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
        service: &Service,
        id: String,
        language: &str,
    ) -> Result<Option<Candidate>, Error> {
        let is_entity =
            |part: &&str| ItemId::from_id(part).is_some() || PropertyId::from_id(part).is_some();
        let mut labels = Vec::new();
        for entity in id.split(|c: char| !c.is_alphanumeric()).filter(is_entity) {
            match self.ask(service, |remote| remote.identify(entity, language)) {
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

    fn search_names(
        &self,
        service: &Service,
        name: &str,
        property: bool,
    ) -> Result<Vec<Candidate>, Error> {
        let language = self.language()?;
        self.ask(service, |remote| remote.search(name, property, &language))
    }

    fn find_id(&self, service: &Service, name: &str, property: bool) -> Result<String, Error> {
        let (name, kind) = (name.trim(), if property { "property" } else { "item" });
        let candidates = self.search_names(service, name, property)?;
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

    pub(super) fn find_item(&self, service: &Service, name: &str) -> Result<ItemId, Error> {
        let found = |id: String| {
            ItemId::from_id(&id).map_or_else(|| usage(format!("{id} is not an item")), Ok)
        };
        ItemId::parse(name).map_or_else(|| found(self.find_id(service, name, false)?), Ok)
    }

    pub(super) fn find_property(&self, service: &Service, name: &str) -> Result<PropertyId, Error> {
        let found = |id: String| {
            PropertyId::from_id(&id).map_or_else(|| usage(format!("{id} is not a property")), Ok)
        };
        PropertyId::parse(name).map_or_else(|| found(self.find_id(service, name, true)?), Ok)
    }

    /// The attribute in the notation, or a property by name, or `property=value` by names.
    pub(super) fn find_attribute(&self, service: &Service, name: &str) -> Result<Attribute, Error> {
        Ok(match (Attribute::parse(name), name.split_once('=')) {
            (Some(attribute), _) => attribute,
            _ if name.contains('|') => {
                let members: Vec<_> = name
                    .split('|')
                    .map(|own| self.find_attribute(service, own))
                    .collect::<Result<_, _>>()?;
                let id = Attribute::ids(&members).join("|");
                Attribute::parse(&id).unwrap_or(Attribute::Named(id))
            }
            (None, Some((property, value))) => Attribute::Value(
                self.find_property(service, property)?,
                self.find_item(service, value)?,
            ),
            (None, None) => Attribute::Property(self.find_property(service, name)?),
        })
    }
}
