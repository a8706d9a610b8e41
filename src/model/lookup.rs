//! From what people type to what a snapshot holds: attributes, items, classes and scopes.

use roaring::RoaringBitmap;

use super::attribute::bracketed_ids;
use super::{
    Attribute, ItemId, ItemKey, Message, Needle, Note, Path, Population, PropertyId, Remedy, Rule,
    RuleError, Sampling, Scope, Snapshot, SnapshotError, reachable,
};

/// A name does not pick out one thing in the data.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LookupError {
    /// No attribute has this id or label.
    #[error("unknown attribute {name:?}{}", hint(.name, .close))]
    Attribute {
        /// What was typed.
        name: String,
        /// Attributes with similar labels.
        close: Vec<String>,
    },
    /// The attribute needs values that the data does not hold.
    #[error("{1}")]
    Values(Attribute, Message),
    /// No item has this id or label.
    #[error("the data holds no item {name:?}. {}", item_hint(.close))]
    Item {
        /// What was typed.
        name: String,
        /// Items with similar labels.
        close: Vec<String>,
    },
    /// No class has this label.
    #[error("the data holds no class named {0:?}. Give its id, such as Q5")]
    Class(String),
    /// Several things have this label.
    #[error("{name:?} is ambiguous. Use one of: {}", .candidates.join(", "))]
    Ambiguous {
        /// What was typed.
        name: String,
        /// The ids that fit.
        candidates: Vec<String>,
    },
    /// A scope cannot be applied to this data.
    #[error("{0}")]
    Scope(Message),
    /// A rule is malformed.
    #[error(transparent)]
    Rule(#[from] RuleError),
    /// The data is damaged.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

impl LookupError {
    /// What the user can do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::Attribute { name, .. } if Path::is_meant(name) => None,
            Self::Attribute { name, close } => match Attribute::parse(name) {
                Some(Attribute::Property(_)) => Some(Remedy::ListAttributes),
                Some(_) => Some(Remedy::FetchAttribute),
                None => close.is_empty().then_some(Remedy::ListAttributes),
            },
            Self::Scope(message) | Self::Values(_, message) => message.remedy.clone(),
            Self::Snapshot(SnapshotError::LacksPath(_)) => Some(Remedy::KeepValues),
            _ => None,
        }
    }
}

fn hint(name: &str, close: &[String]) -> String {
    if Path::is_meant(name) {
        return ". A path has one or two steps, each of them a property, as in P131/P17=?v".into();
    }
    match (Attribute::parse(name), close) {
        (Some(Attribute::Property(_)), _) => ": no item in the data has it".into(),
        (Some(_), _) => ": the data does not record it".into(),
        (None, []) => String::new(),
        (None, _) => format!(": did you mean {}?", close.join(", ")),
    }
}

fn item_hint(close: &[String]) -> String {
    match close {
        [] => "Check the id, and that the item is in scope and not left out by sampling".into(),
        _ => format!("Did you mean {}?", close.join(", ")),
    }
}

fn single<T>(
    name: &str,
    mut found: Vec<T>,
    show: impl Fn(&T) -> String,
) -> Result<Option<T>, LookupError> {
    if found.len() > 1 {
        let candidates = found.iter().take(10).map(show).collect();
        return Err(LookupError::Ambiguous { name: name.into(), candidates });
    }
    Ok(found.pop())
}

impl Snapshot {
    /// Whether its items and properties go by a Wikibase's own ids.
    pub(crate) fn has_wikibase_ids(&self) -> bool {
        self.holds_entities() && !self.is_foreign()
    }
    /// The attribute with this id, URL or label, in any letter case, or written as `label (id)`.
    pub fn find_attribute(&self, name: &str) -> Result<Attribute, LookupError> {
        if self.pairs.is_some() {
            return self.base().find_attribute(name);
        }
        let spellings = || [name].into_iter().chain(bracketed_ids(name));
        let mut ids = spellings().map(Attribute::from_id).chain(Attribute::parse(name));
        if let Some(attribute) = ids.find(|id| self.records(id)) {
            return Ok(attribute);
        }
        for spelling in spellings() {
            if let Some(predicate) =
                single(name, self.predicates_named(spelling), PropertyId::to_string)?
            {
                return Ok(Attribute::plain(predicate));
            }
        }
        if let Some(attribute) =
            spellings().filter(|_| self.holds_entities()).find_map(|own| self.parse_compound(own))
        {
            return self.require_values(attribute);
        }
        let wanted = name.trim().to_lowercase();
        let (same, close): (Vec<_>, Vec<_>) = self
            .attributes()
            .map(|attribute| (attribute, self.label(attribute)))
            .filter(|(_, label)| label.to_lowercase().contains(&wanted))
            .partition(|(_, label)| label.to_lowercase() == wanted);
        if same.is_empty() && name.contains('|') {
            let members: Vec<_> = name
                .split('|')
                .map(|own| self.find_attribute(own.trim()))
                .collect::<Result<_, _>>()?;
            let id = Attribute::ids(&members).join("|");
            return Ok(Attribute::parse(&id)
                .filter(|own| self.records(own))
                .unwrap_or(Attribute::Named(id)));
        }
        let found = single(name, same, |(attribute, _)| attribute.quoted())?;
        found.map(|(attribute, _)| attribute.clone()).ok_or_else(|| LookupError::Attribute {
            name: name.into(),
            close: close.iter().take(3).map(|(_, label)| format!("{label:?}")).collect(),
        })
    }

    /// An attribute that follows from statements, whose names may be labels or local names.
    fn parse_compound(&self, name: &str) -> Option<Attribute> {
        let property = |name: &str| {
            Attribute::parse(name)
                .filter(|_| !self.is_foreign())
                .or_else(|| self.find_attribute(name).ok())?
                .property()
        };
        let by_names = || Attribute::compound(name, &property, &|name| self.find_class(name).ok());
        let typed = Attribute::parse(name).filter(|_| !self.is_foreign());
        typed.or_else(by_names).filter(|own| own.is_derived() || self.records(own))
    }

    /// `attribute`, or else the reason why the statements do not tell who has it.
    fn require_values(&self, attribute: Attribute) -> Result<Attribute, LookupError> {
        if self.records(&attribute) {
            return Ok(attribute);
        }
        let (properties, is_path) = (attribute.properties(), attribute.path().is_some());
        let is_known = |own| {
            self.records(&Attribute::plain(own))
                || self.stated_properties().any(|other| other == own)
        };
        let cause = if let Some(own) = properties.iter().find(|&&own| !is_known(own)) {
            Remedy::ListAttributes.after(format!("no item in the data has {own}"))
        } else if is_path
            && attribute.stated().is_none()
            && let Some(own) = properties.iter().find(|&&own| self.takes_literals(own))
        {
            let cause =
                format!("the values of {own} are not items, so only {own}=?v can lead to them");
            return Err(LookupError::Scope(cause.into()));
        } else if !is_path && self.holds_path(Path::direct(properties[0])) {
            let cause = format!("the data has no dates or quantities for {}", properties[0]);
            return Err(LookupError::Scope(cause.into()));
        } else if attribute
            .path()
            .is_some_and(|path| self.holds_neighbours() && !self.reach().covers(path))
        {
            Remedy::FetchAttribute
                .after(format!("{attribute} leads further than the data around the items"))
        } else {
            Remedy::KeepValues
                .after(format!("the data does not hold the values that {attribute} needs"))
        };
        Err(LookupError::Values(attribute, cause))
    }

    /// Reads a written rule over this snapshot's attributes.
    pub fn find_rule(&self, text: &str) -> Result<Rule, LookupError> {
        Rule::parse(text, |name| self.find_attribute(name))
    }

    /// The key of the item with this id, URL or label.
    pub fn find_item(&self, name: &str) -> Result<ItemKey, LookupError> {
        let entity = ItemId::parse(name)
            .filter(|_| self.provenance().wikibase.is_some() && !self.is_foreign());
        let unknown = || {
            let close =
                self.items_matching(name, self.items(), if entity.is_some() { 0 } else { 3 });
            let show = |key| self.item(key).ok().map(|item| format!("{:?}", item.label));
            LookupError::Item {
                name: name.into(),
                close: close.into_iter().flatten().filter_map(show).collect(),
            }
        };
        if let Some(item) = entity {
            return self.key(&item.to_string())?.ok_or_else(unknown);
        }
        if let Some(key) = self.key(name)? {
            return Ok(key);
        }
        let wanted = name.trim().to_lowercase();
        let mut found = Vec::new();
        self.scan_names(
            |_, text| text.to_lowercase() == wanted,
            |key, _| found.push(ItemKey(key)),
        )?;
        if found.is_empty() {
            let nodes =
                self.nodes_named(name)?.into_iter().filter(|own| self.items().contains(own.0));
            found.extend(nodes.map(|own| ItemKey(own.0)));
        }
        let found = found.into_iter().take(10).map(|key| Ok((key, self.item(key)?.id)));
        let found = found.collect::<Result<_, SnapshotError>>()?;
        Ok(single(name, found, |(_, id)| id.clone())?.ok_or_else(unknown)?.0)
    }

    /// The keys of up to `limit` items among `within` whose label or name holds `text`, or whose id it
    /// is. Shorter labels come first.
    pub fn items_matching(
        &self,
        text: &str,
        within: &RoaringBitmap,
        limit: usize,
    ) -> Result<Vec<ItemKey>, SnapshotError> {
        if limit == 0 {
            return Ok(Vec::new());
        }
        if let Some(pairs) = &self.pairs {
            let items = pairs.base.items_matching(text, pairs.base.items(), usize::MAX)?;
            let keys = items.into_iter().flat_map(|item| self.pairs_of(ItemId(item.0)));
            return Ok(keys.filter(|key| within.contains(key.0)).take(limit).collect());
        }
        let mut found = self.searchable().search(
            &self.file.bytes,
            &Needle::new(text),
            &(within & self.items()),
            limit,
        )?;
        found.sort_unstable();
        let named = self.key_of_id(text)?.filter(|&key| within.contains(key));
        let others = found.into_iter().map(|own| own.2).filter(|&key| Some(key) != named);
        Ok(named.into_iter().chain(others).take(limit).map(ItemKey).collect())
    }

    /// The keys of all items whose label or name holds `text`, or whose id it is.
    pub fn items_named(&self, text: &str) -> Result<RoaringBitmap, SnapshotError> {
        let found = self.searchable().search(
            &self.file.bytes,
            &Needle::new(text),
            self.items(),
            usize::MAX,
        )?;
        Ok(super::bitmap(found.into_iter().map(|own| own.2).chain(self.key_of_id(text)?).collect()))
    }

    fn key_of_id(&self, text: &str) -> Result<Option<u32>, SnapshotError> {
        let key = ItemId::parse(text).map(|item| self.key(&item.to_string())).transpose()?;
        Ok(key.flatten().map(|key| key.0))
    }

    /// The class with this id, or with this label among the items' types.
    pub fn find_class(&self, name: &str) -> Result<ItemId, LookupError> {
        let node = single(name, self.nodes_named(name)?, ItemId::to_string)?;
        if let Some(class) = node.or_else(|| ItemId::parse(name)) {
            return Ok(class);
        }
        let wanted = name.trim().to_lowercase();
        let named = self.terms().iter().filter(|(_, label)| label.to_lowercase() == wanted);
        let found = named.filter_map(|(id, _)| ItemId::from_id(id)).collect();
        single(name, found, ItemId::to_string)?.ok_or_else(|| LookupError::Class(name.into()))
    }

    /// The items that also lie in `scope`. Nothing is copied.
    pub fn narrow(&self, scope: &Scope) -> Result<Self, LookupError> {
        if scope.is_everything() {
            return Ok(self.clone());
        }
        if scope.pattern.is_some() {
            return Err(LookupError::Scope(
                Remedy::NarrowByAttribute.after("a SPARQL pattern needs an endpoint"),
            ));
        }
        if let Some(path) = scope.attributes().find_map(Attribute::path) {
            return Err(LookupError::Scope(
                format!("{path} has ?v, so it can stand only in a rule").into(),
            ));
        }
        let mut provenance = self.provenance().clone();
        let mut items = self.items().clone();
        for classes in &scope.classes {
            items &= self.instances(classes, &mut provenance.notes)?;
        }
        for attribute in &scope.with {
            items &= self.column(attribute)?.has;
        }
        for attribute in &scope.without {
            items -= self.column(attribute)?.has;
        }
        if !scope.any_of.is_empty() {
            items &= self.holders(&Vec::from_iter(&scope.any_of))?;
            provenance.scope.any_of.clone_from(&scope.any_of);
        }
        if let Some(listed) = &scope.items {
            if !self.holds_entities() {
                return Err(LookupError::Scope(
                    "a list of items needs data whose objects are Q-ids".into(),
                ));
            }
            let listed: RoaringBitmap = listed.iter().map(|item| item.0).collect();
            items &= &listed;
            let earlier =
                provenance.scope.items.get_or_insert_with(|| listed.iter().map(ItemId).collect());
            earlier.retain(|item| listed.contains(item.0));
        }
        provenance.scope.classes.extend_from_slice(&scope.classes);
        provenance.scope.with.extend_from_slice(&scope.with);
        provenance.scope.without.extend_from_slice(&scope.without);
        if let Sampling::Hashed { population, .. } | Sampling::Probed { population, .. } =
            &mut provenance.sampling
        {
            *population = Population::Unknown;
        }
        Ok(self.restricted(&items, provenance))
    }

    fn instances(
        &self,
        classes: &[ItemId],
        notes: &mut Vec<Note>,
    ) -> Result<RoaringBitmap, LookupError> {
        let mut types: Vec<_> = self.attributes().filter(|id| self.is_type(id)).collect();
        if types.is_empty() {
            return Err(LookupError::Scope(
                Remedy::NarrowByAttribute
                    .after("a class needs the items' types, and this data has none"),
            ));
        }
        let hierarchy = self.hierarchy()?.unwrap_or_else(|| {
            notes.push(Note::NoHierarchy);
            Vec::new()
        });
        let below = reachable(&hierarchy, classes);
        types.retain(|id| id.item().is_some_and(|own| below.contains(own.0)));
        Ok(self.holders(&types)?)
    }
}
