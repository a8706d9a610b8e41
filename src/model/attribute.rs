//! What an item can have, and the notation for it.

use std::fmt;

use super::symbols::unbracketed;
use super::{Hop, ItemId, Path, PropertyId, Range, Wikibase, serde_as_text};

/// Something that an item has or lacks.
///
/// Only best-rank statements with a value or an unknown value count: what `wdt:` shows. See
/// <https://www.mediawiki.org/wiki/Wikibase/Indexing/RDF_Dump_Format#Truthy_statements>.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Attribute {
    /// `P569`: has the property.
    Property(PropertyId),
    /// `P106=Q82594`: has it with this value.
    Value(PropertyId, ItemId),
    /// `^P40`: is the value of it on some other item.
    Incoming(PropertyId),
    /// `P39@P580`: has a statement of it with this qualifier.
    Qualifier(PropertyId, PropertyId),
    /// `P39@P2937=Q1`: has a statement of it with this qualifier value.
    QualifierValue(PropertyId, PropertyId, ItemId),
    /// `P19:Q515`: has it with a value that is an instance of this class or of a subclass.
    ValueClass(PropertyId, ItemId),
    /// `^P26@P580`, `^P39@P2937=Q1`, `^P22:Q5`: is the value of a statement that gives some other
    /// item this qualified or classified attribute.
    IncomingForm(Box<Attribute>),
    /// `sitelink:enwiki`: has a page on this site.
    Sitelink(String),
    /// `label:de`: has a label in this language.
    Label(String),
    /// `description:de`: has a description in this language.
    Description(String),
    /// `P22|P25`: has any of these. There are two or more, in order, and none has alternatives itself.
    Any(Vec<Attribute>),
    /// `P569<1900`: has a date or a quantity in this range.
    Range(Range),
    /// `P131/P17=?v`: the path leads from the item to the value. Only a pair can have it.
    Path(Path),
    /// A table's column, or a predicate of a foreign graph.
    Named(String),
}

impl Attribute {
    /// "Has this property."
    pub fn plain(property: PropertyId) -> Self {
        property.name().map_or(Self::Property(property), Self::Named)
    }

    /// The property, if having it is all that the attribute says.
    pub fn property(&self) -> Option<PropertyId> {
        match self {
            Self::Property(property) => Some(*property),
            Self::Named(name) => PropertyId::from_id(name),
            _ => None,
        }
    }

    /// Whether it rests on a statement of another item.
    pub fn is_incoming(&self) -> bool {
        matches!(self, Self::Incoming(_) | Self::IncomingForm(_))
            || self.path().is_some_and(|own| own.first.is_inverse)
    }

    /// The attribute with exactly this id. Whatever is not notation names a column.
    pub fn from_id(id: &str) -> Self {
        // A snapshot's header may have a hundred thousand types.
        if let Some((property, value)) = id
            .split_once('=')
            .and_then(|own| PropertyId::numbered(own.0).zip(ItemId::numbered(own.1)))
        {
            return Self::Value(property, value);
        }
        let is_exact = |attribute: &Self| attribute.to_string() == id;
        let item =
            |name: &str| ItemId::from_id(name).or_else(|| ItemId::from_id(&format!("<{name}>")));
        let exact = Self::parse(id)
            .filter(is_exact)
            .or_else(|| Self::compound(id, &PropertyId::from_id, &item).filter(is_exact));
        exact.unwrap_or_else(|| Self::Named(id.to_owned()))
    }

    /// Reads a path, a range, an incoming property or a value, given the meaning of each name.
    pub(super) fn compound(
        text: &str,
        property: &dyn Fn(&str) -> Option<PropertyId>,
        item: &dyn Fn(&str) -> Option<ItemId>,
    ) -> Option<Self> {
        if Path::is_meant(text) {
            return Path::parse(text, property).map(Self::Path);
        }
        let property = |name: &str| property(unbracketed(name.trim()));
        let value = |(at, _): (usize, _)| {
            Some(Self::Value(property(&text[..at])?, item(unbracketed(text[at + 1..].trim()))?))
        };
        Range::parse(text, property)
            .map(Self::Range)
            .or_else(|| property(text.strip_prefix('^')?).map(Self::Incoming))
            .or_else(|| text.match_indices('=').find_map(value))
    }

    /// The id of each.
    pub fn ids(attributes: &[Self]) -> Vec<String> {
        attributes.iter().map(Self::to_string).collect()
    }

    /// The first occurrence of each.
    pub(crate) fn distinct<'a>(attributes: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut seen = hashbrown::HashSet::new();
        attributes.into_iter().filter(|&attribute| seen.insert(attribute)).cloned().collect()
    }

    /// Reads the notation as people type it: in either case, with prefixes or URLs as ids, or in
    /// brackets after a label, as reports print it.
    pub fn parse(text: &str) -> Option<Self> {
        let text = bracketed_ids(text).last().unwrap_or(text).trim();
        if text.contains('|') {
            let members = text
                .split('|')
                .map(|member| Self::parse(member).filter(|own| own.path().is_none()))
                .collect::<Option<std::collections::BTreeSet<_>>>()?;
            return if members.len() > 1 {
                Some(Self::Any(Vec::from_iter(members)))
            } else {
                members.into_iter().next()
            };
        }
        let (property, item) = (PropertyId::parse, ItemId::parse);
        if Path::is_meant(text) {
            return Path::parse(text, property).map(Self::Path);
        }
        if let Some(range) = Range::parse(text, property) {
            return Some(Self::Range(range));
        }
        if let Some(incoming) = text.strip_prefix('^') {
            return Self::parse(incoming)?.incoming();
        }
        if let Some((main, rest)) = text.split_once('@') {
            return Some(match rest.split_once('=') {
                Some((q, value)) => {
                    Self::QualifierValue(property(main)?, property(q)?, item(value)?)
                }
                None => Self::Qualifier(property(main)?, property(rest)?),
            });
        }
        if let Some((main, value)) = text.split_once('=') {
            return Some(Self::Value(property(main)?, item(value)?));
        }
        if let Some(plain) = property(text) {
            return Some(Self::Property(plain));
        }
        let (kind, rest) = text.split_once(':')?;
        let code = || {
            let valid = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
            (!rest.is_empty() && rest.chars().all(valid)).then(|| rest.to_ascii_lowercase())
        };
        match kind.to_ascii_lowercase().as_str() {
            "sitelink" => code().map(Self::Sitelink),
            "label" => code().map(Self::Label),
            "description" => code().map(Self::Description),
            _ => Some(Self::ValueClass(property(kind)?, item(rest)?)),
        }
    }

    /// What the value of a statement has if the statement gives its item this attribute.
    pub(crate) fn incoming(&self) -> Option<Self> {
        match self {
            Self::Qualifier(..) | Self::QualifierValue(..) | Self::ValueClass(..) => {
                Some(Self::IncomingForm(self.clone().into()))
            }
            Self::Property(property) => Some(Self::Incoming(*property)),
            _ => None,
        }
    }

    /// The attribute that an incoming form is the form of, or else itself.
    pub(crate) fn outgoing(&self) -> &Self {
        if let Self::IncomingForm(own) = self { own } else { self }
    }

    /// Its alternatives, or else just itself.
    pub fn members(&self) -> &[Self] {
        if let Self::Any(members) = self { members } else { std::slice::from_ref(self) }
    }

    /// The properties that the attribute mentions, the main one first.
    pub fn properties(&self) -> Vec<PropertyId> {
        match *self {
            Self::Property(p) | Self::Value(p, _) | Self::Incoming(p) | Self::ValueClass(p, _) => {
                vec![p]
            }
            Self::Qualifier(p, q) | Self::QualifierValue(p, q, _) => vec![p, q],
            Self::IncomingForm(ref own) => own.properties(),
            Self::Any(ref members) => members.iter().flat_map(Self::properties).collect(),
            Self::Range(ref range) => vec![range.property],
            Self::Path(path) => path.hops().map(|hop| hop.property).collect(),
            _ => Vec::from_iter(self.property()),
        }
    }

    /// The item that the attribute mentions.
    pub fn item(&self) -> Option<ItemId> {
        match *self.outgoing() {
            Self::Value(_, q) | Self::QualifierValue(_, _, q) | Self::ValueClass(_, q) => Some(q),
            _ => None,
        }
    }

    /// The property and value, if the attribute says all that a statement needs.
    pub fn statement(&self) -> Option<(PropertyId, ItemId)> {
        if let Self::Value(property, value) = *self { Some((property, value)) } else { None }
    }

    /// The path, if it is one.
    pub fn path(&self) -> Option<Path> {
        if let Self::Path(path) = *self { Some(path) } else { None }
    }

    /// The property of which an item that lacks the attribute needs a statement.
    pub fn stated(&self) -> Option<PropertyId> {
        match *self {
            Self::Value(property, _) => Some(property),
            Self::Path(path) => path.property(),
            _ => self.property(),
        }
    }

    /// Whether only the values of statements tell who has it, and no column is stored for it.
    pub(crate) fn is_derived(&self) -> bool {
        matches!(self, Self::Range(_) | Self::Path(_))
    }

    /// The properties whose statements a source must keep for it.
    pub(crate) fn valued(&self) -> Vec<PropertyId> {
        if self.is_derived() || self.statement().is_some() { self.properties() } else { Vec::new() }
    }

    /// The attributes that follow from this one by the notation alone.
    pub fn implied(&self) -> Vec<Self> {
        match *self {
            Self::Value(p, _) | Self::Qualifier(p, _) | Self::ValueClass(p, _) => {
                vec![Self::plain(p)]
            }
            Self::QualifierValue(p, q, _) => vec![Self::Property(p), Self::Qualifier(p, q)],
            Self::Range(ref range) => vec![Self::plain(range.property)],
            Self::IncomingForm(ref own) => {
                own.implied().iter().filter_map(Self::incoming).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The columns that a source must record for it: its members, and the plain properties that they need.
    pub(crate) fn columns(&self) -> impl Iterator<Item = Self> {
        self.members().iter().flat_map(|own| {
            own.implied().into_iter().take(1).chain((!own.is_derived()).then(|| own.clone()))
        })
    }

    /// The attribute in words, given the label of each id.
    pub fn describe(&self, label: &dyn Fn(String) -> String) -> String {
        let (p, q) = (|p: &PropertyId| label(p.to_string()), |q: &ItemId| label(q.to_string()));
        match self {
            Self::Property(main) => p(main),
            Self::Value(main, value) => format!("{}: {}", p(main), q(value)),
            Self::Incoming(main) => format!("incoming {}", p(main)),
            Self::Qualifier(main, qualifier) => format!("{} with {}", p(main), p(qualifier)),
            Self::QualifierValue(main, qualifier, value) => {
                format!("{} with {}: {}", p(main), p(qualifier), q(value))
            }
            Self::ValueClass(main, class) => format!("{} of class {}", p(main), q(class)),
            Self::IncomingForm(own) => format!("incoming {}", own.describe(label)),
            Self::Sitelink(site) => format!("{site} sitelink"),
            Self::Label(language) => format!("label in {language}"),
            Self::Description(language) => format!("description in {language}"),
            Self::Any(members) => {
                Vec::from_iter(members.iter().map(|own| own.describe(label))).join(" or ")
            }
            Self::Range(range) => {
                format!("{} {} {}", p(&range.property), range.sign(), range.bound())
            }
            Self::Path(path) => {
                let hop = |hop: Hop| match hop.is_inverse {
                    true => Self::Incoming(hop.property).describe(label),
                    false => p(&hop.property),
                };
                Vec::from_iter(path.hops().map(hop)).join(" / ")
            }
            Self::Named(name) => label(name.clone()),
        }
    }

    /// Its id, with each name in a foreign graph changed by `name`. A name that is left whole goes
    /// in brackets, so that the id is never that of a table's column, such as `colour=red`.
    pub(super) fn spelled(&self, name: &dyn Fn(String) -> String) -> String {
        let term = |own: Option<String>, id: &dyn fmt::Display| match own
            .map(|own| (name(own.clone()), own))
        {
            None => id.to_string(),
            Some((short, own)) if short != own => super::symbols::delimited(short),
            Some((_, own)) => format!("<{}>", unbracketed(&own)),
        };
        let p = |own: &PropertyId| term(own.name(), own);
        match self {
            Self::Property(own) => own.to_string(),
            Self::Value(own, value) => format!("{}={}", p(own), term(value.name(), value)),
            Self::Incoming(own) => format!("^{}", p(own)),
            Self::Qualifier(p, q) => format!("{p}@{q}"),
            Self::QualifierValue(p, q, value) => format!("{p}@{q}={value}"),
            Self::ValueClass(p, class) => format!("{p}:{class}"),
            Self::IncomingForm(own) => format!("^{own}"),
            Self::Sitelink(site) => format!("sitelink:{site}"),
            Self::Label(language) => format!("label:{language}"),
            Self::Description(language) => format!("description:{language}"),
            Self::Any(members) => Self::ids(members).join("|"),
            Self::Range(range) => {
                format!("{}{}{}", p(&range.property), range.sign(), range.bound())
            }
            Self::Path(path) => path.spelled(name),
            Self::Named(own) => name(own.clone()),
        }
    }
}

/// Each way to read `text` as `label (id)`, the longest id first.
pub(super) fn bracketed_ids(text: &str) -> impl Iterator<Item = &str> {
    let inner = text.trim().strip_suffix(')').unwrap_or_default();
    let opening =
        inner.match_indices('(').filter(|&(at, _)| inner[..at].ends_with(char::is_whitespace));
    opening.map(|(at, _)| &inner[at + 1..])
}

impl Wikibase {
    /// Whether every snapshot records `attribute` unasked: a plain property or a direct type.
    pub(crate) fn always_records(&self, attribute: &Attribute) -> bool {
        match attribute {
            Attribute::Value(property, _) => *property == self.instance_of,
            other => matches!(other, Attribute::Property(_)),
        }
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&|name| name))
    }
}

serde_as_text!(Attribute, |id| Some(Attribute::from_id(id)));

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notation_round_trips_in_either_case() {
        let ids = "P569 P22|P25|P106=Q1 P106=Q82594 ^P40 P39@P580 P39@P2937=Q1 P19:Q515 ^P19:Q515 ^P39@P2937=Q1 sitelink:enwiki \
                   label:de-ch description:de";
        for id in ids.split(' ') {
            let attribute = Attribute::from_id(id);
            assert!(!matches!(attribute, Attribute::Named(_)), "{id}");
            assert_eq!(attribute.to_string(), id);
            assert_eq!(Attribute::parse(&id.to_lowercase()), Some(attribute.clone()));
            assert_eq!(Attribute::parse(&id.to_uppercase()), Some(attribute));
        }
        for name in ["p569", "colour=red", "label:\"}", "P1@", ""] {
            assert_eq!(Attribute::from_id(name), Attribute::Named(name.into()));
        }
    }
}
