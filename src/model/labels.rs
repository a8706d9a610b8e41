//! What a snapshot calls its items and attributes: their ids, labels and pages.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::snapshot::File;
use super::texts::StoredTexts;
use super::{Attribute, Item, ItemId, ItemKey, PropertyId, Snapshot, SnapshotError};

impl Snapshot {
    /// The item with this key.
    pub fn item(&self, ItemKey(key): ItemKey) -> Result<Item, SnapshotError> {
        if let Some((item, value)) = self.pair(ItemKey(key)) {
            return Ok(self.base().item(ItemKey(item.0))?.with_value(self.shown(&value)?));
        }
        let id = match &self.file.names {
            Some(names) => {
                names.get(&self.file.bytes, key)?.ok_or(SnapshotError::Damaged)?.to_owned()
            }
            None => ItemId(key).to_string(),
        };
        let label = self.item_label(key)?.unwrap_or(&id).to_owned();
        Ok(Item { url: self.page(&id), id, label, ..Item::default() })
    }

    fn item_label(&self, key: u32) -> Result<Option<&str>, SnapshotError> {
        let File { bytes, items, labels, neighbours, .. } = &*self.file;
        if items.contains(key) { labels } else { neighbours }.get(bytes, key)
    }

    /// The key of the item with exactly this id or name.
    pub fn key(&self, id: &str) -> Result<Option<ItemKey>, SnapshotError> {
        if let Some(pairs) = &self.pairs {
            return Ok(pairs.key(id));
        }
        let key = match &self.file.names {
            None => ItemId::from_id(id).map(|item| item.0),
            Some(names) => {
                let keys = self.file.keys.get_or_init(|| {
                    let mut keys = HashMap::new();
                    names
                        .scan(
                            &self.file.bytes,
                            |_, _| true,
                            |key, name| _ = keys.insert(name.to_owned(), key),
                        )
                        .ok()
                        .map(|()| keys)
                });
                keys.as_ref().ok_or(SnapshotError::Damaged)?.get(id).copied()
            }
        };
        Ok(key.filter(|&key| self.items().contains(key)).map(ItemKey))
    }

    /// The page of the item with this id, if it is an entity.
    pub fn page(&self, id: &str) -> Option<String> {
        let page = self.provenance().wikibase.as_ref()?.page(ItemId::from_id(id)?);
        // A name in a foreign graph may be anything, and only an address of the web is a safe link.
        Some(page).filter(|own| own.starts_with("http://") || own.starts_with("https://"))
    }

    /// The items' names in a table, or else their labels.
    pub(super) fn searchable(&self) -> &StoredTexts {
        self.file.names.as_ref().unwrap_or(&self.file.labels)
    }

    /// Makes the first search of the labels as quick as later ones.
    pub(crate) fn prepare_search(&self) {
        self.searchable().prepare(&self.file.bytes)
    }

    /// Visits the items whose name in a table, or else whose label, passes `test`.
    pub(super) fn scan_names(
        &self,
        test: impl Fn(u32, &str) -> bool + Sync,
        visit: impl FnMut(u32, &str),
    ) -> Result<(), SnapshotError> {
        self.searchable().scan(
            &self.file.bytes,
            |key, text| test(key, text) && self.items().contains(key),
            visit,
        )
    }

    /// The label of an id that attributes or the scope mention, or failing that the id.
    pub fn term(&self, id: String) -> String {
        let built_in = || Some(self.built_in(PropertyId::from_id(&id)?)?.1.to_owned());
        self.own_term(&id).or_else(built_in).unwrap_or(id)
    }

    pub(super) fn own_term(&self, id: &str) -> Option<String> {
        let base = self.base();
        let as_item = || {
            let item = ItemId::from_id(id).filter(|_| base.holds_entities())?;
            base.item_label(item.0).ok()?.map(str::to_owned)
        };
        base.terms().get(id).cloned().or_else(as_item)
    }

    pub(crate) fn terms(&self) -> &BTreeMap<String, String> {
        &self.file.header.terms
    }

    /// The attribute in words.
    pub fn label(&self, attribute: &Attribute) -> String {
        attribute.describe(&|id| self.term(id))
    }

    pub(crate) fn labels<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Vec<String> {
        attributes.into_iter().map(|attribute| self.label(attribute)).collect()
    }
}
