//! A rule as a candidate for a Wikidata constraint.

use serde::Serialize;

use super::Evidence;
use crate::fca::Counts;
use crate::model::{
    Attribute, Constraint, ConstraintKinds, Item, ItemId, Path, PropertyId, Rule, Scope,
};

/// Why a rule must not be put to other editors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Objection {
    /// It would have editors add a sensitive personal property.
    Sensitive,
    /// It would have them declare people dead.
    Death,
    /// Most items break it, and nobody has accepted it.
    MostlyBroken,
}

/// How strictly a constraint should be meant: its value for P2316, unless it is ordinary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Strictness {
    Mandatory,
    Ordinary,
    Suggestion,
}

impl Strictness {
    pub fn item(self) -> Option<ItemId> {
        match self {
            Self::Mandatory => Some(ItemId(21_502_408)),
            Self::Ordinary => None,
            Self::Suggestion => Some(ItemId(62_026_391)),
        }
    }
}

/// What editors need in order to decide on a constraint.
#[derive(Clone, Debug, PartialEq)]
pub struct ConstraintDraft {
    /// The rule, with its counts in the data's scope.
    pub evidence: Evidence,
    /// The items that it is proposed for.
    pub scope: Scope,
    /// Its counts among all items that have the premise, and the endpoint if one gave them.
    pub everywhere: Option<(Counts, Option<String>)>,
    /// Whether a standard constraint already says it, if that is known.
    pub exists: Option<bool>,
    /// All constraints of the property that would carry it, if they are known.
    pub carried: Option<ConstraintKinds>,
    /// Why no text is drafted, if none is.
    pub objection: Option<Objection>,
    /// Whether an expert has refuted it.
    pub is_refuted: bool,
    /// Whether they did so without naming an item, so that no exception can mend it.
    pub has_unnamed_counterexample: bool,
    /// The items that an expert has excused, or named as counterexamples.
    pub exceptions: Vec<ItemId>,
    /// A few items in scope that break it.
    pub violators: Vec<Item>,
    /// How many violators outside the scope were looked at, and their commonest classes with the
    /// number of instances.
    pub outside: (usize, Vec<(Item, u64)>),
    /// The query for its violations.
    pub query: String,
}

impl ConstraintDraft {
    /// The property that can carry the rule as a standard constraint, and the kind of that. Those
    /// apply to every use of one property, so neither a scope nor a second condition fits.
    pub fn standard(rule: &Rule, scope: &Scope) -> Option<(PropertyId, ItemId)> {
        let [premise] = &rule.premise[..] else { return None };
        let is_plain =
            |own: &Attribute| matches!(own, Attribute::Property(_) | Attribute::Value(..));
        let standard = match (premise, &rule.conclusion[..]) {
            (&Attribute::Property(property), all) if all.iter().all(is_plain) => {
                (property, ConstraintKinds::REQUIRES_STATEMENT)
            }
            (Attribute::Path(Path { first, second: None }), [only]) if first.is_inverse => {
                let is_symmetric = only.stated() == Some(first.property);
                (
                    first.property,
                    if is_symmetric {
                        ConstraintKinds::SYMMETRIC
                    } else {
                        ConstraintKinds::INVERSE
                    },
                )
            }
            _ => return None,
        };
        Scope { with: vec![premise.clone()], ..Scope::default() }
            .lies_within(scope)
            .then_some(standard)
    }

    pub fn carrier(&self) -> Option<(PropertyId, ItemId)> {
        Self::standard(&self.evidence.rule, &self.scope)
    }

    /// It is mandatory only if a hundred items keep it and nothing speaks against it. It is a
    /// suggestion if over a tenth break it, or if that is not known for all that it applies to.
    pub fn strictness(&self) -> Strictness {
        let counts = match self.scope.is_everything() || self.carrier().is_some() {
            true => self.everywhere.as_ref().map(|own| own.0),
            false => self.evidence.exact.then_some(self.evidence.counts),
        };
        match counts.filter(|own| own.confidence() >= Some(0.9) && !self.has_unnamed_counterexample)
        {
            None => Strictness::Suggestion,
            Some(Counts { supporting: 100.., refuting: 0, .. }) if self.exceptions.is_empty() => {
                Strictness::Mandatory
            }
            Some(_) => Strictness::Ordinary,
        }
    }

    /// Whether QuickStatements can add it. A background batch attaches its qualifiers to the first
    /// constraint of that kind on the property, even after `!P`. So there must be none, and the
    /// batch must not make two.
    pub fn suits_a_batch(&self) -> bool {
        self.evidence.rule.conclusion.len() == 1
            && !self.has_unnamed_counterexample
            && self
                .carried
                .as_ref()
                .zip(self.carrier())
                .is_some_and(|(own, (_, kind))| !own.kinds.contains(&kind))
    }

    /// Whether constraints on the premise already require or suggest all of the conclusion.
    pub fn exists<'a>(
        rule: &Rule,
        binding: &[Constraint],
        kinds: impl Fn(PropertyId) -> Option<&'a ConstraintKinds>,
    ) -> Option<bool> {
        if rule.is_about_pairs() {
            let (carrier, kind) = Self::standard(rule, &Scope::default())?;
            // Recorded inverse constraints do not name their other property.
            let is_carried = kinds(carrier)?.kinds.contains(&kind);
            return (!is_carried || kind == ConstraintKinds::SYMMETRIC).then_some(is_carried);
        }
        let carriers: Vec<_> = rule
            .premise
            .iter()
            .filter(|a| !a.is_incoming() && !matches!(a, Attribute::Any(_)))
            .filter_map(|a| a.properties().first().copied())
            .collect();
        let mentions = |required: PropertyId| {
            binding.iter().any(|own| carriers.contains(&own.property) && own.requires == required)
                || carriers
                    .iter()
                    .filter_map(|&carrier| kinds(carrier))
                    .any(|own| own.suggests.contains(&required))
        };
        let is_required =
            |a: &Attribute| matches!(a, Attribute::Property(property) if mentions(*property));
        // Recorded constraints name no values, so one on the same property leaves the question open.
        let may_be_required =
            |a: &Attribute| a.properties().first().is_some_and(|&property| mentions(property));
        let is_known =
            !carriers.is_empty() && carriers.iter().all(|&carrier| kinds(carrier).is_some());
        match rule.conclusion.iter().all(is_required) {
            true => Some(true),
            false => (is_known && !rule.conclusion.iter().all(may_be_required)).then_some(false),
        }
    }
}
