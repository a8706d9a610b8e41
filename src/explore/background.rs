//! Knowledge from elsewhere, loaded as ordinary answers so that each can be retracted.

use super::error::refuse;
use super::{Action, Attribution, Error, Exploration};
use crate::analysis::{Exceptions, is_sensitive};
use crate::model::{Attribute, ItemId, LookupError, Rule, Source};

/// Rules and exceptions from outside an exploration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Background {
    /// Where they come from. It becomes the reason of each answer.
    pub origin: String,
    /// The rules.
    pub rules: Vec<Rule>,
    /// Items by id, with what they are excused from.
    pub exceptions: Vec<(String, Vec<Attribute>)>,
}

/// What loading background knowledge did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    /// How many rules were stored.
    pub rules: usize,
    /// How many exceptions were stored.
    pub exceptions: usize,
    /// The rules that name attributes which this data does not record.
    pub left_out: Vec<Rule>,
}

impl Exploration {
    /// The items that standing answers excuse from attributes.
    pub fn exceptions(&self) -> Exceptions {
        let mut exceptions = Exceptions::default();
        for (item, lacks) in self.as_background(String::new()).exceptions {
            lacks.into_iter().for_each(|attribute| {
                _ = exceptions.0.entry(attribute).or_default().insert(item.clone())
            });
        }
        exceptions
    }

    /// Its accepted rules and exceptions, for another exploration to load.
    pub fn as_background(&self, origin: String) -> Background {
        let exceptions = self.standing().filter_map(|entry| match &entry.action {
            Action::Exception { item, lacks, .. } => Some((item.clone(), lacks.clone())),
            _ => None,
        });
        Background { origin, rules: self.rules(), exceptions: exceptions.collect() }
    }

    /// The data's item-requires-statement constraints whose premise is under exploration.
    pub fn constraints(&self) -> Background {
        let mut background =
            Background { origin: "the property constraints".into(), ..Background::default() };
        let withheld = |rule: &Rule| {
            !self.settings.include_sensitive
                && is_sensitive(self.view.snapshot(), &rule.conclusion[0])
        };
        for constraint in self.view.snapshot().constraints() {
            let rule = constraint.rule();
            if self.settings.attributes.contains(&rule.premise[0])
                && !rule.conclusion.is_empty()
                && !withheld(&rule)
            {
                let excused = |item: &ItemId| (item.to_string(), rule.conclusion.clone());
                background.exceptions.extend(constraint.exceptions.iter().map(excused));
                background.rules.push(rule);
            }
        }
        background
    }

    /// Reads a file of rules, one to a line, with `#` before comments.
    pub fn read_background(&self, origin: String, text: &str) -> Result<Background, Error> {
        let rules = Rule::parse_lines(text, |name| match self.find_attribute(name) {
            // A well-formed id that this data lacks is no typing error.
            Err(error @ LookupError::Attribute { .. }) => Attribute::parse(name).ok_or(error),
            found => found,
        });
        match rules {
            Ok(rules) => Ok(Background { origin, rules, ..Background::default() }),
            Err((line, error)) => refuse(format!("{origin}, line {line}: {error}")),
        }
    }

    /// Whether the rules of `other` are known to cover every item explored here.
    pub fn is_covered_by(&self, other: &Self) -> bool {
        let [own, wider] = [self, other].map(|exploration| exploration.view.snapshot());
        let (inner, outer) = (own.provenance(), wider.provenance());
        // A file is a scope of its own: rules about the brands in it say nothing of other items.
        let same_world = match &outer.source {
            Source::Endpoint { .. } => inner.wikibase == outer.wikibase,
            _ => {
                inner.source == outer.source
                    || own.holds_entities()
                        && wider.holds_entities()
                        && own.items().is_subset(wider.items())
            }
        };
        same_world && inner.scope.lies_within(&outer.scope)
    }

    /// Stores the background as answers: all of it, or on a conflict none.
    ///
    /// What was loaded before is not loaded again, even if it has since been undone.
    pub fn load(&mut self, background: &Background) -> Result<Loaded, Error> {
        let snapshot = self.view.snapshot();
        let recorded = |a: &Attribute| snapshot.records(a) || self.view.index(a).is_some();
        let by = Attribution {
            reason: Some(format!("from {}", background.origin)),
            ..Attribution::default()
        };
        let stands = self.stands(self.entries.len());
        let earlier = self.entries.iter().zip(stands).filter(|(e, stands)| *stands || e.by == by);
        let (mut rules, mut exceptions) = (hashbrown::HashSet::new(), hashbrown::HashSet::new());
        for (entry, _) in earlier {
            match &entry.action {
                Action::Accept { rule } => _ = rules.insert(rule.id()),
                Action::Exception { item, lacks, .. } => {
                    exceptions.extend(lacks.iter().map(|a| (item.clone(), a.clone())))
                }
                _ => {}
            }
        }
        let (mut loaded, mut actions) = (Loaded::default(), Vec::new());
        for (item, lacks) in &background.exceptions {
            let Some(key) = snapshot.key(item)? else { continue };
            let row = self.view.row(key, lacks.iter())?;
            let applies = |a: &&Attribute| {
                recorded(a)
                    && !row.has.contains(a)
                    && exceptions.insert((item.clone(), (*a).clone()))
            };
            let lacks: Vec<_> = lacks.iter().filter(applies).cloned().collect();
            if !lacks.is_empty() {
                actions.push(Action::Exception { item: item.clone(), lacks, row: Some(row) });
            }
        }
        loaded.exceptions = actions.len();
        for rule in &background.rules {
            let (kept, lost): (Vec<_>, Vec<_>) =
                rule.conclusion.iter().cloned().partition(&recorded);
            let usable = rule.premise.iter().all(recorded) && !kept.is_empty();
            if !usable || !lost.is_empty() {
                loaded.left_out.push(if usable {
                    Rule::new(rule.premise.clone(), lost)
                } else {
                    rule.clone()
                });
            }
            let rule = Rule::new(rule.premise.clone(), kept);
            if usable && rules.insert(rule.id()) {
                actions.push(Action::Accept { rule });
            }
        }
        loaded.rules = actions.len() - loaded.exceptions;
        if !actions.is_empty() {
            self.commit(actions.into_iter().map(|action| (action, None, by.clone())).collect())?;
        }
        Ok(loaded)
    }
}
