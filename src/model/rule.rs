//! Rules over named attributes, and their written form `P1, P2 -> P3`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Attribute, ItemId, PropertyId};

/// "Every item with all of the premise should have all of the conclusion."
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Rule {
    /// What an item must have for the rule to apply. It may be empty.
    pub premise: Vec<Attribute>,
    /// What it should then also have.
    pub conclusion: Vec<Attribute>,
}

/// A rule's stable id: `r` and 16 hex digits. The letter keeps spreadsheets from reading a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleId(u64);

impl RuleId {
    /// From the wrapping sum of the attributes' fingerprints on each side.
    pub(crate) fn from_sums(premise: u64, conclusion: u64) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(&conclusion.to_le_bytes(), premise))
    }

    pub(crate) fn text(self) -> [u8; 17] {
        std::array::from_fn(|place| match place {
            0 => b'r',
            _ => b"0123456789abcdef"[(self.0 >> (64 - 4 * place) & 15) as usize],
        })
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.text()))
    }
}

/// An item-requires-statement constraint: whatever has `property` should have `requires`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    /// The property that carries the constraint.
    pub property: PropertyId,
    /// The property that it requires.
    pub requires: PropertyId,
    /// The items that it excepts.
    pub exceptions: Vec<ItemId>,
}

impl Constraint {
    /// Constraints from rows of property, required property and perhaps an exception.
    pub(crate) fn gather(
        rows: impl Iterator<Item = (PropertyId, PropertyId, Option<ItemId>)>,
    ) -> Vec<Self> {
        let rows = Vec::from_iter(rows.collect::<std::collections::BTreeSet<_>>());
        let constraints = rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        constraints
            .map(|rows| Self {
                property: rows[0].0,
                requires: rows[0].1,
                exceptions: rows.iter().filter_map(|row| row.2).collect(),
            })
            .collect()
    }

    /// The constraint as a rule.
    pub fn rule(&self) -> Rule {
        Rule::new(
            vec![Attribute::Property(self.property)],
            vec![Attribute::Property(self.requires)],
        )
    }
}

/// A rule is malformed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rule:?} is not a rule: {problem}. Write it as {:?}", example(.rule))]
pub struct RuleError {
    pub(super) rule: String,
    pub(super) problem: &'static str,
}

fn example(rule: &str) -> &'static str {
    match super::Path::is_meant(rule) {
        true if rule.contains('^') => "^P26=?v -> P26=?v",
        true => "P131/P17=?v -> P17=?v",
        false => "P1, P2 -> P3",
    }
}

pub(super) const ARROWS: &[&str] = &["-->", "==>", "->", "=>", "→", "⇒"];

/// How reports print an empty premise.
const EVERYTHING: &str = "(all)";
/// How the notes start that reports print after a rule.
const NOTES: &[&str] = &[" [answer ", " [sample: ", " [by notation ", "; against: "];

/// Splits at any of `separators` outside double quotes.
pub(super) fn split<'a>(text: &'a str, separators: &[&str]) -> Vec<&'a str> {
    let (mut parts, mut start, mut quoted) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices() {
        quoted ^= c == '"';
        let separator = separators.iter().find(|&s| text[at..].starts_with(s));
        if let Some(separator) = separator.filter(|_| !quoted && at >= start) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

/// The names in a list separated by commas or semicolons. Double quotes protect a name that
/// holds one.
pub fn split_list(text: &str) -> Vec<String> {
    let unquote = |part: &str| match part.strip_prefix('"').and_then(|p| p.strip_suffix('"')) {
        Some(inner) => vec![inner.replace("\"\"", "\"")],
        // Ids hold no spaces, so spaces may separate them.
        None if part.split_whitespace().all(|id| Attribute::parse(id).is_some()) => {
            part.split_whitespace().map(str::to_owned).collect()
        }
        None => vec![part.to_owned()],
    };
    split(text, &[",", ";"]).into_iter().flat_map(|part| unquote(part.trim())).collect()
}

/// `name` as it stands in a list or a rule: in quotes if it could be misread there.
pub(crate) fn quoted(name: &str) -> String {
    let is_marked = name.contains(['"', '#'])
        || name == EVERYTHING
        || NOTES.iter().any(|note| name.contains(note));
    let is_plain = !is_marked && split(name, ARROWS).len() == 1 && split_list(name) == [name];
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

impl Rule {
    /// A rule without repeats, whose conclusion does not repeat its premise.
    pub fn new(premise: Vec<Attribute>, conclusion: Vec<Attribute>) -> Self {
        let mut seen = hashbrown::HashSet::new();
        let [premise, conclusion] = [premise, conclusion]
            .map(|side| side.into_iter().filter(|a| seen.insert(a.clone())).collect());
        Self { premise, conclusion }
    }

    /// Reads a written rule, turning each name into an attribute with `resolve`.
    pub fn parse<E: From<RuleError>>(
        text: &str,
        mut resolve: impl FnMut(&str) -> Result<Attribute, E>,
    ) -> Result<Self, E> {
        let malformed = |problem| RuleError { rule: text.chars().take(200).collect(), problem };
        let (premise, conclusion) = match split(split(text, NOTES)[0], ARROWS)[..] {
            [premise, conclusion] if premise.trim() == EVERYTHING => ("", conclusion),
            [premise, conclusion] => (premise, conclusion),
            [_] => return Err(malformed("it has no arrow").into()),
            _ => return Err(malformed("it has more than one arrow").into()),
        };
        let mut side = |text| split_list(text).iter().map(|name| resolve(name)).collect();
        let (premise, conclusion): (Result<_, E>, Result<_, E>) = (side(premise), side(conclusion));
        let rule = Self::new(premise?, conclusion?);
        if rule.conclusion.is_empty() {
            return Err(malformed("it concludes nothing beyond its premise").into());
        }
        Ok(rule.checked()?)
    }

    /// The names in a written rule, which need not make sense.
    pub(crate) fn names(text: &str) -> Vec<String> {
        split(split(text, NOTES)[0], ARROWS).into_iter().flat_map(split_list).collect()
    }

    /// Whether it has `?v`, and so is about pairs of an item and a value.
    pub fn is_about_pairs(&self) -> bool {
        self.attributes().any(|own| own.path().is_some())
    }

    /// The rule, unless it uses `?v` in a way that names no missing statement.
    pub fn checked(self) -> Result<Self, RuleError> {
        let is_statement = |own: &Attribute| own.path().is_some() && own.stated().is_some();
        let problem = match self.premise.iter().any(|own| own.path().is_some()) {
            _ if !self.is_about_pairs() => return Ok(self),
            false => "nothing in its premise says what ?v is",
            true if self.conclusion.iter().all(is_statement) => return Ok(self),
            true => "with ?v it must conclude a statement of the item itself",
        };
        Err(RuleError { rule: self.to_string(), problem })
    }

    /// An id that depends only on the attributes of each side, not on their order or the data.
    pub fn id(&self) -> RuleId {
        let [premise, conclusion] = [&self.premise, &self.conclusion]
            .map(|side| side.iter().map(Attribute::fingerprint).fold(0, u64::wrapping_add));
        RuleId::from_sums(premise, conclusion)
    }

    /// A rule for each attribute of the conclusion.
    pub fn parts(&self) -> impl Iterator<Item = Self> {
        self.conclusion
            .iter()
            .map(|part| Self { premise: self.premise.clone(), conclusion: vec![part.clone()] })
    }

    /// The attributes of both sides.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.premise.iter().chain(&self.conclusion)
    }
}

impl Attribute {
    /// The XXH3 hash of the id.
    pub(crate) fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.to_string().as_bytes())
    }

    /// The id as it stands in a list or a rule: quoted if it could be misread there.
    pub fn quoted(&self) -> String {
        quoted(&self.to_string())
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [premise, conclusion] = [&self.premise, &self.conclusion]
            .map(|side| side.iter().map(Attribute::quoted).collect::<Vec<_>>().join(", "));
        f.write_str(format!("{premise} -> {conclusion}").trim_start())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Rule, RuleError> {
        Rule::parse(text, |name| Ok(Attribute::from_id(name)))
    }

    #[test]
    fn written_rules_read_back() {
        for text in ["P1, P2 -> P3", "-> P3", r#""a, b", c d -> "x->y", "say ""hi""""#] {
            assert_eq!(parse(text).unwrap().to_string(), text);
        }
        assert_eq!(parse("P1 P2,→P3;P1").unwrap().to_string(), "P1, P2 -> P3");
        for text in ["P1", "P1 ->", "P1 -> P1", "P1 -> P2 -> P3"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
