//! From named examples to descriptions, and to narrower rules.

use serde::Deserialize;

use super::error::usage;
use super::{App, Error};
use crate::analysis::{Description, Emphasis, Evidence, Lesson, describe, repair};
use crate::explore::Exploration;
use crate::model::{Rule, Snapshot, split_list};
use crate::report::Likeness;
use crate::report::words::Words;
use crate::source::sparql::selecting_query;

/// The most examples that can be learnt from.
const MAX_EXAMPLES: usize = 1000;
/// How many descriptions or narrower rules are offered.
const OFFERS: usize = 5;

/// Examples in the user's words.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", derive(clap::Args), group(skip))]
pub struct Like {
    /// Items that you want, by id, link or label
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "ITEM"))]
    pub wanted: Vec<String>,
    /// Items that you do not want
    #[cfg_attr(feature = "cli", arg(long = "not", value_name = "ITEM", num_args = 1..))]
    pub unwanted: Vec<String>,
    /// Prefer these columns, for all examples or as in 'P57 for Q25188'
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B"))]
    pub important: Vec<String>,
    /// Let these columns decide nothing, for all examples or as in 'P18 for Q25188'
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B"))]
    pub ignore: Vec<String>,
    /// Show the branch that decides this item
    #[cfg_attr(feature = "cli", arg(long, value_name = "ITEM"))]
    pub why: Vec<String>,
    /// Which description to show in full; by default the first
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub pick: Option<usize>,
    /// How many selected items to list; by default 10
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub limit: Option<usize>,
}

/// What is known about the items against a rule, in the user's words.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), group(skip))]
pub struct Repair {
    /// Such as 'P1 -> P3'
    #[cfg_attr(feature = "cli", arg(allow_hyphen_values = true))]
    pub rule: String,
    /// Items that truly lack the conclusion. An exploration adds its own
    #[cfg_attr(feature = "cli", arg(long = "counterexample", value_name = "ITEM", num_args = 1..))]
    pub counterexamples: Vec<String>,
    /// Items that should have the conclusion, and are merely incomplete
    #[cfg_attr(feature = "cli", arg(long, value_name = "ITEM", num_args = 1..))]
    pub incomplete: Vec<String>,
}

fn keys(snapshot: &Snapshot, names: &[String]) -> Result<Vec<u32>, Error> {
    if names.len() > MAX_EXAMPLES {
        return usage(format!("give {MAX_EXAMPLES} examples at most"));
    }
    let mut keys = Vec::new();
    for name in names {
        // A label may hold a comma, so a list is only the second reading.
        let listed = || split_list(name).iter().map(|name| snapshot.find_item(name)).collect();
        keys.extend(snapshot.find_item(name).map(|key| vec![key]).or_else(|_| listed())?);
    }
    let mut seen = hashbrown::HashSet::new();
    keys.retain(|&key| seen.insert(key));
    Ok(keys)
}

impl Like {
    fn lesson(&self, snapshot: &Snapshot) -> Result<Lesson, Error> {
        let (wanted, unwanted) = (keys(snapshot, &self.wanted)?, keys(snapshot, &self.unwanted)?);
        if let Some(&both) = wanted.iter().find(|key| unwanted.contains(key)) {
            return usage(format!(
                "{} is both wanted and not. Choose one",
                snapshot.item(both)?.id
            ));
        }
        let emphasis =
            |text: String| match (snapshot.find_attribute(&text), text.rsplit_once(" for ")) {
                (Err(_), Some((column, item))) => {
                    let key = snapshot.find_item(item)?;
                    if !wanted.contains(&key) && !unwanted.contains(&key) {
                        return usage(format!(
                            "{item} is not among the examples. Name one that is"
                        ));
                    }
                    Ok(Emphasis { column: snapshot.find_attribute(column)?, example: Some(key) })
                }
                (column, _) => Ok(Emphasis { column: column?, example: None }),
            };
        let all = |texts: &[String]| -> Result<Vec<_>, Error> {
            texts.iter().flat_map(|text| split_list(text)).map(emphasis).collect()
        };
        Ok(Lesson {
            important: all(&self.important)?,
            ignored: all(&self.ignore)?,
            wanted,
            unwanted,
        })
    }
}

impl App {
    /// Learns descriptions of the wanted items.
    pub fn like(snapshot: &Snapshot, like: &Like) -> Result<Likeness, Error> {
        let descriptions = describe(snapshot, &like.lesson(snapshot)?, OFFERS)?;
        let chosen = like.pick.unwrap_or(1).wrapping_sub(1);
        if chosen >= descriptions.len() {
            return usage(format!("pick a description from 1 to {}", descriptions.len()));
        }
        let with_query = |description: Description| {
            let ways: Vec<_> = description.selecting().map(|branch| branch.scope()).collect();
            let query = selecting_query(snapshot.provenance(), &ways);
            (description, query.filter(|_| snapshot.holds_entities()))
        };
        Ok(Likeness {
            descriptions: descriptions.into_iter().map(with_query).collect(),
            chosen,
            limit: like.limit.unwrap_or(10),
            explained: keys(snapshot, &like.why)?,
        })
    }

    /// Narrower versions of a rule, which its counterexamples do not refute.
    pub fn repair(
        snapshot: &Snapshot,
        exploration: Option<&Exploration>,
        asked: &Repair,
    ) -> Result<Vec<Evidence>, Error> {
        let rule: Rule = snapshot.find_rule(&asked.rule)?;
        let row = |key: u32| {
            let has = snapshot.row(key)?.has;
            let contains = |side: &[_]| side.iter().all(|attribute| has.contains(attribute));
            if !contains(&rule.premise) || contains(&rule.conclusion) {
                let (item, words) = (snapshot.item(key)?.id, Words(snapshot));
                let cause = match contains(&rule.premise) {
                    true => format!("has {}", words.list(&rule.conclusion)),
                    false => "lacks the premise".into(),
                };
                return usage(format!(
                    "{item} {cause}, so it does not speak against the rule. `implicata check` lists items that do"
                ));
            }
            Ok(has)
        };
        let named = keys(snapshot, &asked.counterexamples)?.into_iter().map(row);
        let mut counterexamples = named.collect::<Result<Vec<_>, Error>>()?;
        counterexamples.extend(
            exploration
                .map(|own| own.against(&rule))
                .transpose()?
                .into_iter()
                .flatten()
                .map(|(_, has)| has),
        );
        if counterexamples.is_empty() {
            return usage(
                "no counterexample to that rule is named yet. Give one with --counterexample; `implicata check` lists candidates",
            );
        }
        let incomplete = keys(snapshot, &asked.incomplete)?;
        incomplete.iter().try_for_each(|&key| row(key).map(drop))?;
        Ok(repair(snapshot, &rule, &counterexamples, &incomplete.into_iter().collect(), OFFERS)?)
    }
}
