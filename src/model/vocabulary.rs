//! The names of a foreign graph as its snapshot stores them, and the short forms that people type.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::section::{Section, Writer};
use super::storage::Storage;
use super::symbols::{local_name, unbracketed};
use super::texts::StoredTexts;
use super::{Attribute, Draft, ItemId, PropertyId, Snapshot, SnapshotError, Texts, Values, bitmap};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Vocabulary {
    predicates: Vec<String>,
    /// Blocks of the nodes' names, by key.
    pub nodes: Vec<(u32, Section)>,
}

/// For each key of a file that stands for another name in this process, the key of its own name.
pub(super) type Renumbering = HashMap<u32, u32>;

impl Vocabulary {
    /// Stores every name that `draft` uses.
    pub fn write(draft: &Draft, writer: &mut Writer) -> std::io::Result<Self> {
        let (mut properties, classes) = draft.mentioned();
        let wikibase = draft.provenance.wikibase.iter();
        properties.extend(wikibase.flat_map(|own| [own.instance_of, own.subclass_of]));
        let linked = draft.hierarchy.iter().flatten().flat_map(|&(class, sub)| [class, sub]);
        let listed = draft.provenance.scope.items.iter().flatten().copied();
        let others = bitmap(linked.chain(classes).chain(listed).map(|own| own.0).collect());
        let mut names = Texts::default();
        for key in draft.entities() | others | &draft.items {
            ItemId(key).name().iter().for_each(|name| names.push(key, name));
        }
        Ok(Self {
            predicates: properties.into_iter().filter_map(PropertyId::name).collect(),
            nodes: names.write(writer, |_, _| true)?,
        })
    }

    /// Makes the names known, so that the ids in the header and in answers can be read.
    pub fn intern(&self, file: &Storage) -> Result<Renumbering, SnapshotError> {
        self.predicates.iter().for_each(|name| _ = PropertyId::named(name));
        let mut moved = Renumbering::new();
        StoredTexts::new(&self.nodes).scan(
            file,
            |_, _| true,
            |key, name| moved.extend(Some((key, ItemId::named(name).0)).filter(|own| own.1 != key)),
        )?;
        Ok(moved)
    }
}

impl Draft {
    /// Changes the keys. Attributes and the scope hold names, and are right already.
    pub(super) fn renumber(&mut self, moved: &Renumbering) {
        let key = |key: u32| moved.get(&key).copied().unwrap_or(key);
        let item = |own: ItemId| ItemId(key(own.0));
        let columns = self.columns.iter_mut().flat_map(|own| [&mut own.1.has, &mut own.1.no_value]);
        for keys in columns.chain([&mut self.items]) {
            *keys = bitmap(keys.iter().map(key).collect());
        }
        self.labels.renumber(key);
        self.hierarchy.iter_mut().flatten().for_each(|own| *own = (item(own.0), item(own.1)));
        for statements in self.statements.values_mut() {
            let links = statements.best.iter_mut().flatten();
            links.for_each(|own| *own = (item(own.0), own.1.map(item)));
            let moved = |all: &Values| all.iter().map(|own| (item(own.0), own.1)).collect();
            statements.literals = statements.literals.as_ref().map(moved);
        }
    }
}

impl Snapshot {
    /// Whether it is a graph other than a Wikibase, whose items and properties go by their names.
    pub fn is_foreign(&self) -> bool {
        self.provenance().wikibase.iter().any(|own| own.is_foreign())
    }

    /// The id of `attribute` with local names, wherever they are unambiguous.
    pub(crate) fn short_id(&self, attribute: &Attribute) -> String {
        if !self.is_foreign() {
            return attribute.to_string();
        }
        let file = &self.base().file;
        let sharing = file.local_names.get_or_init(|| {
            let mut counts = HashMap::new();
            for id in file.header.terms.keys() {
                *counts.entry_ref(local_name(id)).or_default() += 1;
            }
            counts
        });
        attribute.spelled(&|id| match sharing.get(local_name(&id)) {
            Some(2..) => id,
            _ => local_name(&id).into(),
        })
    }

    /// The nodes that have this name, or else this local name in any letter case.
    pub(super) fn nodes_named(&self, name: &str) -> Result<Vec<ItemId>, SnapshotError> {
        let Some(vocabulary) = &self.file.header.vocabulary else { return Ok(Vec::new()) };
        let (name, mut found) = (unbracketed(name.trim()), Vec::new());
        let lower = name.to_lowercase();
        let is_near =
            |_, own: &str| unbracketed(own) == name || local_name(own).to_lowercase() == lower;
        StoredTexts::new(&vocabulary.nodes)
            .scan(&self.file.bytes, is_near, |key, _| found.push(ItemId(key)))?;
        Ok(closest(found, name, ItemId::to_string))
    }

    /// The same for predicates.
    pub(super) fn predicates_named(&self, name: &str) -> Vec<PropertyId> {
        let (name, all) = (unbracketed(name.trim()), self.file.header.vocabulary.iter());
        let is_near =
            |own: &&String| *own == name || local_name(own).to_lowercase() == name.to_lowercase();
        let found = all.flat_map(|own| &own.predicates).filter(is_near);
        closest(found.map(|own| PropertyId::named(own)).collect(), name, PropertyId::to_string)
    }
}

/// Those that are spelled most like `name`.
fn closest<T>(mut found: Vec<T>, name: &str, id: impl Fn(&T) -> String) -> Vec<T> {
    let distance = |own: &T| (unbracketed(&id(own)) != name, local_name(&id(own)) != name);
    let least = found.iter().map(distance).min();
    found.retain(|own| Some(distance(own)) == least);
    found
}
