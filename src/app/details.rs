//! What helps with an entry of the worklist: who the item is, where its premise leads, and a guess.
//! It may need the endpoint, so it comes after the page.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::guesses::{guessable, is_worth_showing};
use super::network::Need;
use super::settings::App;
use crate::explore::Journal;
use crate::model::{Attribute, Item, ItemId, Path, PropertyId, Snapshot, Value, starting_at};
use crate::report::GuessFields;
use crate::source::sparql;

/// The most values of one property that are shown.
const VALUES: usize = 3;

/// What Wikibase escapes when it puts an identifier into an address.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~')
    .remove(b'/')
    .remove(b':')
    .remove(b'@')
    .remove(b',')
    .remove(b';')
    .remove(b'!')
    .remove(b'*')
    .remove(b'(')
    .remove(b')')
    .remove(b'$');

/// An entry of the worklist.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct GapName {
    pub item: String,
    /// Its value, if it comes from a rule with `?v`.
    pub pair: Option<String>,
    pub attribute: Attribute,
    /// The attributes that its reason starts from.
    pub given: Vec<Attribute>,
    /// Whether it is a thing to check, so that the values which the item has are of interest.
    pub is_held: bool,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Details {
    /// The item's description, or else its types.
    pub description: Option<String>,
    /// The values of the premise and those that contradict the entry, each with its property in words.
    pub sources: Vec<(String, Item)>,
    pub guess: Option<GuessFields>,
}

/// The property whose statement on the item itself makes it have `attribute`.
pub(super) fn own_property(attribute: &Attribute) -> Option<PropertyId> {
    attribute.properties().first().copied().filter(|_| !attribute.is_incoming())
}

/// The values of some items for each property, and what the endpoint says about all of those.
#[derive(Default)]
struct Known {
    values: BTreeMap<PropertyId, Vec<(ItemId, Value)>>,
    entities: BTreeMap<String, sparql::Details>,
    /// The statements of the items outside the sample that want a guess.
    profiles: BTreeMap<ItemId, Vec<(PropertyId, Option<ItemId>)>>,
}

impl Known {
    fn shown(
        &self,
        data: &Snapshot,
        item: ItemId,
        property: PropertyId,
    ) -> Result<Vec<Item>, Error> {
        let formatter =
            self.entities.get(&property.to_string()).and_then(|own| own.formatter.as_ref());
        let show = |(_, value): &(_, Value)| {
            let mut shown = data.shown(value)?;
            if let Some(label) = self
                .entities
                .get(&shown.id)
                .and_then(|own| own.label.clone())
                .filter(|_| value.item().is_some())
            {
                shown.label = label;
            }
            let statement = || Some(format!("{}#{property}", data.page(&item.to_string())?));
            let outside =
                formatter.filter(|own| own.starts_with("https://") || own.starts_with("http://"));
            let outside = outside
                .map(|own| own.replace("$1", &utf8_percent_encode(&shown.id, ESCAPED).to_string()));
            shown.url = shown.url.or(outside).or_else(statement);
            Ok(shown)
        };
        let values = self.values.get(&property).map_or(&[][..], |all| starting_at(all, item));
        values.iter().take(VALUES).map(show).collect()
    }
}

impl App {
    /// The details of each entry, and a note if the endpoint could not add to them.
    pub fn details(
        &self,
        journal: &Journal,
        names: &[GapName],
    ) -> Result<(Vec<Details>, Option<String>), Error> {
        let (data, mut known) = (&journal.data, Known::default());
        let (Some(wikibase), true) = (&data.provenance().wikibase, data.holds_entities()) else {
            return Ok((vec![Details::default(); names.len()], None));
        };
        let properties = |own: &GapName| {
            let unnamed = own
                .given
                .iter()
                .flat_map(Attribute::members)
                .filter(|own| own.statement().is_none());
            let contested = own.attribute.stated().filter(|_| own.is_held);
            BTreeSet::from_iter(unnamed.filter_map(own_property).chain(contested))
        };
        let (mut wanted, mut elsewhere) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::new());
        for (item, own) in names.iter().filter_map(|own| Some((ItemId::from_id(&own.item)?, own))) {
            for property in properties(own).into_iter().chain([wikibase.instance_of]) {
                wanted.entry(property).or_default().insert(item);
            }
        }
        for (property, items) in wanted {
            let is_held = |item: &ItemId| {
                data.items().contains(item.0) && data.holds_path(Path::direct(property))
            };
            let (held, others): (Vec<_>, Vec<_>) = items.into_iter().partition(is_held);
            known.values.insert(property, data.statements(property)?.values_of(&held));
            elsewhere.insert(property, others);
        }
        let guessed = |own: &GapName| {
            ItemId::from_id(&own.item).zip(guessable(
                data,
                &own.attribute,
                journal.settings.include_sensitive,
            ))
        };
        let outside = names.iter().filter_map(guessed).map(|own| own.0);
        let outside = Vec::from_iter(BTreeSet::from_iter(
            outside.filter(|item| !data.items().contains(item.0)),
        ));
        let asked = match self.has_endpoint(data) {
            true => self.ask_details(data, names, elsewhere, &outside, &mut known),
            false => Ok(()),
        };
        let learnt = self.guesser(
            data,
            names.iter().filter_map(guessed).map(|own| own.1).collect(),
            asked.is_ok(),
        );
        let note = asked.as_ref().err().or(learnt.as_ref().err());
        let note = note.map(|error| {
            format!("Descriptions, links or guesses are missing: {}.", self.worded(error))
        });
        let details = |own: &GapName| {
            let Some(item) = ItemId::from_id(&own.item) else { return Ok(Details::default()) };
            let types = known.shown(data, item, wikibase.instance_of)?.into_iter();
            let types =
                Vec::from_iter(types.filter(|own| own.label != own.id).map(|own| own.label));
            let description = known.entities.get(&own.item).and_then(|own| own.description.clone());
            let mut sources = Vec::new();
            for property in properties(own) {
                let values = known.shown(data, item, property)?;
                sources.extend(
                    values.into_iter().map(|value| (data.term(property.to_string()), value)),
                );
            }
            let guess =
                learnt.iter().flatten().zip(guessed(own)).find_map(|(learnt, (item, property))| {
                    let guess = match data.items().contains(item.0) {
                        true => learnt.guesser.guess(item, property, 1).pop(),
                        false => {
                            learnt.guesser.guess_outside(item, known.profiles.get(&item)?, property)
                        }
                    };
                    Some(GuessFields::new(&learnt.data, &guess.filter(is_worth_showing)?))
                });
            let description = description.or((!types.is_empty()).then(|| types.join(", ")));
            Ok::<_, Error>(Details { description, sources, guess: guess.transpose()? })
        };
        Ok((names.iter().map(details).collect::<Result<_, _>>()?, note))
    }

    /// Adds the values that the data does not hold, and then the details of every entity.
    fn ask_details(
        &self,
        data: &Snapshot,
        names: &[GapName],
        elsewhere: BTreeMap<PropertyId, Vec<ItemId>>,
        outside: &[ItemId],
        known: &mut Known,
    ) -> Result<(), Error> {
        let service = self.service_about(data, Need::Background)?;
        for (property, items) in elsewhere.into_iter().filter(|own| !own.1.is_empty()) {
            let values = known.values.entry(property).or_default();
            values
                .extend(self.ask(&service, |remote| remote.statements(&items, property))?.values());
            values.sort();
        }
        if !outside.is_empty() {
            known.profiles = self.ask(&service, |remote| remote.profiles(outside))?;
        }
        let each = known.values.values().flat_map(|all| all.chunk_by(|a, b| a.0 == b.0));
        let values = each.flat_map(|own| own.iter().take(VALUES)).filter_map(|own| own.1.item());
        let items = BTreeSet::from_iter(
            names.iter().filter_map(|own| ItemId::from_id(&own.item)).chain(values),
        );
        let (items, properties) =
            (Vec::from_iter(items), Vec::from_iter(known.values.keys().copied()));
        known.entities = self.ask(&service, |remote| {
            remote.details(&items, &properties, &data.provenance().language)
        })?;
        Ok(())
    }
}
