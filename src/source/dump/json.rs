//! Entities in Wikibase's JSON: <https://doc.wikimedia.org/Wikibase/master/php/docs_topics_json.html>.
//!
//! Strings are borrowed, and whatever an import may not need stays unread until it does.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::claims::{Claim, Rank, unprefixed};
use super::facts::{Facts, Key, Statement, Value};
use super::scanner::{Error, Index, Result, Scanner};
use super::wanted::{CONSTRAINT, Wanted};
use crate::model::{Attribute, ItemId, PropertyId, Remark};

/// An entity, or a reply of the API that holds some.
#[derive(Default)]
struct Entity<'a> {
    id: Option<Cow<'a, str>>,
    labels: Option<Scanner<'a>>,
    descriptions: Option<Scanner<'a>>,
    sitelinks: Option<Scanner<'a>>,
    datatype: Option<Cow<'a, str>>,
    /// Those of one property stand together.
    claims: Vec<Claim<'a>>,
    /// The properties with an empty list, which is all that the simplified form shows of "no value".
    emptied: Vec<PropertyId>,
    is_missing: bool,
    entities: Option<Scanner<'a>>,
}

/// Whether the JSON of some references has a property that marks an inference.
fn is_inferred(references: &str) -> bool {
    static FINDERS: LazyLock<[Finder; 2]> = LazyLock::new(|| {
        Remark::INFERENCES.map(|own| Finder::new(&format!("\"{own}\"")).into_owned())
    });
    !references.is_empty() && FINDERS.iter().any(|own| own.find(references.as_bytes()).is_some())
}

/// The keys of an object, if it is `needed`.
fn keys(object: Option<Scanner<'_>>, needed: bool) -> Result<Vec<Cow<'_, str>>> {
    let mut keys = Vec::new();
    for mut json in object.into_iter().filter(|_| needed) {
        json.object(|_, key| {
            keys.push(key);
            Ok(())
        })?;
    }
    Ok(keys)
}

/// A label's text, which the simplified form gives bare.
fn label_text(mut json: Scanner<'_>) -> Result<Cow<'_, str>> {
    if json.peek() == Some(b'"') {
        return json.string();
    }
    let mut text = None;
    json.object(
        |json, key| if key == "value" { json.string().map(|own| text = Some(own)) } else { Ok(()) },
    )?;
    text.map_or_else(|| json.error("a label has no value"), Ok)
}

/// Preferred if any statement is, else normal. A deprecated statement is never best.
fn best_rank(claims: &[Claim]) -> Rank {
    claims.iter().map(|claim| claim.rank).fold(Rank::Normal, Rank::max)
}

impl<'a> Entity<'a> {
    fn read(json: &mut Scanner<'a>) -> Result<Self> {
        let mut entity = Self { claims: Vec::with_capacity(16), ..Self::default() };
        json.object(|json, key| {
            match &*key {
                _ if json.peek() == Some(b'n') => {}
                "id" => entity.id = Some(json.string()?),
                "labels" => entity.labels = Some(json.defer()?),
                "descriptions" => entity.descriptions = Some(json.defer()?),
                "sitelinks" => entity.sitelinks = Some(json.defer()?),
                "datatype" => entity.datatype = Some(json.string()?),
                "claims" | "statements" => json.object(|json, id| entity.read_claims(json, &id))?,
                "missing" => entity.is_missing = true,
                "entities" => entity.entities = Some(json.defer()?),
                _ => {}
            }
            Ok(())
        })?;
        Ok(entity)
    }

    fn read_claims(&mut self, json: &mut Scanner<'a>, id: &str) -> Result<()> {
        let Some(property) = PropertyId::numbered(unprefixed(id)) else {
            return json.error("a key of its claims is no property id");
        };
        let before = self.claims.len();
        json.array(|json| Claim::read(property, json).map(|claim| self.claims.push(claim)))?;
        self.emptied.extend((self.claims.len() == before).then_some(property));
        Ok(())
    }

    fn by_property(&self) -> impl Iterator<Item = (&Claim<'a>, bool)> {
        self.claims.chunk_by(|a, b| a.property == b.property).flat_map(|claims| {
            let best = best_rank(claims);
            claims.iter().map(move |claim| (claim, claim.rank == best))
        })
    }

    /// The best label, with its rank.
    fn label(&self, wanted: &Wanted) -> Result<Option<(u8, Cow<'a, str>)>> {
        let Some(labels) = self.labels else { return Ok(None) };
        let (mut preferred, mut any) = (None, None);
        { labels }.object(|json, language| {
            let rank = wanted.languages.preference(&language);
            if rank > preferred.map(|(rank, _)| rank) {
                preferred = rank.map(|rank| (rank, *json));
            }
            Ok(())
        })?;
        if let Some((rank, json)) = preferred {
            return Ok(Some((rank, label_text(json)?)));
        }
        { labels }.object(|json, language| {
            let text = label_text(*json)?;
            any = any.take().max(Some((wanted.languages.rank(&language, &text), text)));
            Ok(())
        })?;
        Ok(any)
    }

    /// The statements of which more than the value matters.
    fn statements(&self, subject: &Value, wanted: &Wanted) -> Result<Vec<Statement>> {
        let (mut statements, keeps_details) = (Vec::new(), wanted.keeps_details());
        for (claim, is_best) in self.by_property() {
            let (property, is_deprecated) = (claim.property, claim.rank == Rank::Deprecated);
            let needs_all = property == CONSTRAINT || wanted.needs_qualifiers(property);
            let qualifiers = match needs_all || keeps_details {
                true => claim.qualifiers(|own| needs_all || Remark::MUTUAL.contains(&own))?,
                false => Vec::new(),
            };
            let is_inferred = keeps_details && is_inferred(claim.references);
            if needs_all
                || is_inferred
                || !qualifiers.is_empty()
                || is_deprecated && wanted.needs_ranks(property)
            {
                let (of, value) = (Some((subject.clone(), property)), Some(claim.snak.value(true)));
                statements.push(Statement {
                    of,
                    value,
                    is_best,
                    is_deprecated,
                    is_inferred,
                    qualifiers,
                    nodes: Vec::new(),
                });
            }
        }
        Ok(statements)
    }

    /// Adds what it says. `end` is where it ends.
    fn report(&self, end: Scanner, wanted: &Wanted, facts: &mut Facts) -> Result<()> {
        let subject = match self.id.as_ref().map(|id| Value::of(unprefixed(id))) {
            _ if self.is_missing => return Ok(()),
            None => return end.error("it is no entity, having no id"),
            Some(None) => return Ok(()),
            Some(Some(subject)) => subject,
        };
        let asks = |test: fn(&Attribute) -> bool| wanted.richer.iter().any(test);
        let (label, statements) = (self.label(wanted)?, self.statements(&subject, wanted)?);
        let labelled = keys(self.labels, asks(|own| matches!(own, Attribute::Label(_))))?;
        let described =
            keys(self.descriptions, asks(|own| matches!(own, Attribute::Description(_))))?;
        let sites = keys(self.sitelinks, !wanted.sites.is_empty())?;

        // Nothing fails from here on, so a skipped line leaves no part of itself.
        (facts.is_full, facts.has_ranks) = (true, true);
        facts.is_simplified |= self.claims.iter().any(|claim| claim.snak.is_simplified);
        statements.iter().for_each(|statement| facts.statement(wanted, statement));
        match subject {
            Value::Property(property) => {
                facts.constraint_kinds.push((property, None, None));
                facts.terms.extend(label.map(|(rank, label)| (property, rank, label.into_owned())));
                facts
                    .identifiers
                    .extend((self.datatype.as_deref() == Some("external-id")).then_some(property));
            }
            Value::Item(item) => {
                facts.entities += 1;
                facts.cells.push((Key::Item, item.0));
                label
                    .iter()
                    .for_each(|(rank, label)| facts.labels.push_ranked(item.0, *rank, label));
                labelled.iter().for_each(|language| facts.term(wanted, item, true, language));
                described.iter().for_each(|language| facts.term(wanted, item, false, language));
                let is_linked = |index: &usize| matches!(&wanted.richer[*index], Attribute::Sitelink(id) if sites.iter().any(|own| own == id));
                let linked = wanted.sites.iter().map(|site| site.1).filter(is_linked);
                facts.cells.extend(linked.map(|index| (Key::Richer(index as u32), item.0)));
                self.report_values(item, wanted, facts);
            }
            _ => {}
        }
        Ok(())
    }

    fn report_values(&self, item: ItemId, wanted: &Wanted, facts: &mut Facts) {
        let emptied =
            self.emptied.iter().filter(|_| self.claims.iter().all(|own| own.snak.is_simplified));
        facts.cells.extend(emptied.map(|&property| (Key::NoValue(property), item.0)));
        for (Claim { property, snak, .. }, _) in self.by_property().filter(|own| own.1) {
            match wanted.needs_values(*property) {
                _ if snak.is_no_value() => facts.cells.push((Key::NoValue(*property), item.0)),
                true => facts.value(
                    wanted,
                    item,
                    *property,
                    &snak.value(wanted.keeps_literals(*property)),
                ),
                false => facts.value(wanted, item, *property, &Value::Other),
            }
        }
    }

    /// Adds what it says, or what the entities in it do.
    fn report_all(&self, end: Scanner, wanted: &Wanted, facts: &mut Facts) -> Result<()> {
        match self.entities {
            Some(mut json) => {
                json.object(|json, _| Entity::read(json)?.report(*json, wanted, facts))
            }
            None => self.report(end, wanted, facts),
        }
    }
}

/// One line of a dump.
pub(super) fn line(
    line: &str,
    wanted: &Wanted,
    facts: &mut Facts,
) -> std::result::Result<(), String> {
    if line == "[" || line == "]" {
        return Ok(());
    }
    let mut read = || {
        let index = Index::new(line.strip_suffix(',').unwrap_or(line))?;
        let mut json = index.scanner();
        let entity = Entity::read(&mut json)?;
        json.peek().map_or_else(
            || entity.report_all(json, wanted, facts),
            |_| json.error("something follows the entity"),
        )
    };
    read().map_err(|Error(problem, at)| format!("{problem} at column {}", at + 1))
}

/// JSON in any layout: entities, arrays of them, or replies of the API.
pub(super) fn document(
    text: &str,
    wanted: &Wanted,
    facts: &mut Facts,
) -> std::result::Result<(), String> {
    let mut read = || {
        let index = Index::new(text)?;
        let mut json = index.scanner();
        let mut entity = |json: &mut Scanner| Entity::read(json)?.report_all(*json, wanted, facts);
        while let Some(first) = json.peek() {
            if first == b'[' { json.array(&mut entity) } else { entity(&mut json) }?;
        }
        Ok(())
    };
    read().map_err(|Error(problem, at)| {
        let line = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count();
        format!("{problem} at line {line}. Get an intact copy")
    })
}
