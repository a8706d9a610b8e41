//! From named examples to descriptions, and to narrower rules.

use serde::Deserialize;

use super::error::{Error, usage};
use crate::analysis::{self, Description, Emphasis, Evidence, Lesson, describe};
use crate::explore::Exploration;
use crate::model::{ItemKey, Remedy, Rule, Snapshot, split_list};
use crate::report::Likeness;
use crate::report::words::Words;
use crate::source::sparql::selecting_query;

/// The most examples that can be learnt from.
const MAX_EXAMPLES: usize = 1000;
/// How many descriptions or narrower rules are offered.
const OFFERS: usize = 5;

/// Examples in the user's words.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Like {
    pub wanted: Vec<String>,
    pub unwanted: Vec<String>,
    /// Columns, for all examples or as in `P57 for Q25188`.
    pub important: Vec<String>,
    pub ignore: Vec<String>,
    /// The items whose branches are to be shown.
    pub why: Vec<String>,
    /// The description to show in full, from 1.
    pub pick: Option<usize>,
    pub limit: Option<usize>,
}

/// What is known about the items against a rule, in the user's words.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Repair {
    pub rule: String,
    pub counterexamples: Vec<String>,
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
    Ok(keys.into_iter().filter(|&key| seen.insert(key)).map(|key| key.0).collect())
}

impl Like {
    fn lesson(&self, snapshot: &Snapshot) -> Result<Lesson, Error> {
        let (wanted, unwanted) = (keys(snapshot, &self.wanted)?, keys(snapshot, &self.unwanted)?);
        if let Some(&both) = wanted.iter().find(|key| unwanted.contains(key)) {
            return usage(format!(
                "{} is both wanted and not. Choose one",
                snapshot.item(ItemKey(both))?.id
            ));
        }
        let emphasis =
            |text: String| match (snapshot.find_attribute(&text), text.rsplit_once(" for ")) {
                (Err(_), Some((column, item))) => {
                    let key = snapshot.find_item(item)?.0;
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
        explained: keys(snapshot, &like.why)?.into_iter().map(ItemKey).collect(),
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
        let has =
            snapshot.row_among(ItemKey(key), snapshot.attributes().chain(rule.attributes()))?.has;
        let contains = |side: &[_]| side.iter().all(|attribute| has.contains(attribute));
        if !contains(&rule.premise) || contains(&rule.conclusion) {
            let (item, words) = (snapshot.item(ItemKey(key))?.id, Words(snapshot));
            let cause = match contains(&rule.premise) {
                true => format!("has {}", words.list(&rule.conclusion)),
                false => "lacks the premise".into(),
            };
            return usage(
                Remedy::ListRefuting
                    .after(format!("{item} {cause}, so it does not speak against the rule")),
            );
        }
        Ok(has)
    };
    let named = keys(snapshot, &asked.counterexamples)?.into_iter().map(row);
    let mut counterexamples = named.collect::<Result<Vec<_>, Error>>()?;
    counterexamples.extend(
        exploration
            .map(|own| own.state().known.against(&rule))
            .transpose()?
            .into_iter()
            .flatten()
            .map(|(_, has)| has),
    );
    if counterexamples.is_empty() {
        return usage(
            Remedy::NameCounterexample.after("no counterexample to that rule is named yet"),
        );
    }
    let incomplete = keys(snapshot, &asked.incomplete)?;
    incomplete.iter().try_for_each(|&key| row(key).map(drop))?;
    Ok(analysis::repair(
        snapshot,
        &rule,
        &counterexamples,
        &incomplete.into_iter().collect(),
        OFFERS,
    )?)
}
