//! From named examples to descriptions, and to narrower rules.

use roaring::RoaringBitmap;
use serde::Deserialize;

use super::error::{Error, usage};
use crate::analysis::{self, Branch, Description, Emphasis, Evidence, Lesson, describe};
use crate::explore::Exploration;
use crate::model::{ItemId, ItemKey, Note, Remedy, Rule, Sampling, Snapshot, View, split_list};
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

/// The data of the items that the picked description selects, and that description in words.
pub(super) fn selection(data: &Snapshot, examples: &Like) -> Result<(Snapshot, String), Error> {
    let likeness = like(data, examples)?;
    let description = &likeness.descriptions[likeness.chosen].0;
    let (words, items) = (Words(data).description(description), description.items());
    if let [(scope, excluded)] = &Vec::from_iter(description.selecting().map(Branch::scope))[..]
        && excluded.is_empty()
    {
        return Ok((data.narrow(scope)?, words));
    }
    // No scope can say "or", so the items are listed. Of those it has all, even on a sample.
    let mut provenance = data.provenance().clone();
    provenance.notes.push(Note::FromExamples);
    provenance.scope.items = data.holds_entities().then(|| items.iter().map(ItemId).collect());
    if provenance.sampling != Sampling::Partial {
        provenance.sampling = Sampling::Whole;
    }
    Ok((data.restricted(&items, provenance), words))
}

/// Narrower versions of a rule, which its counterexamples do not refute.
pub fn repair(
    snapshot: &Snapshot,
    exploration: Option<&Exploration>,
    asked: &Repair,
) -> Result<Vec<Evidence>, Error> {
    let rule: Rule = snapshot.find_rule(&asked.rule)?;
    let (view, own) = View::of_rule(snapshot, &rule)?;
    let (table, refuting) = (view.snapshot(), view.keys(&view.context().refuting(&own)));
    // For a rule with `?v`, an item stands for all of its pairs against the rule.
    let objects = |names: &[String]| {
        let mut objects = RoaringBitmap::new();
        for name in names {
            if let Some(key) = table.key(name)?.filter(|_| rule.is_about_pairs()) {
                objects.insert(key.0);
                continue;
            }
            for key in keys(snapshot, std::slice::from_ref(name))? {
                let pairs = RoaringBitmap::from_iter(table.pairs_of(ItemId(key)).map(|own| own.0));
                let own = if rule.is_about_pairs() { pairs & &refuting } else { [key].into() };
                if own.is_empty() || !own.is_subset(&refuting) {
                    let (item, has) = (
                        snapshot.item(ItemKey(key))?.id,
                        snapshot.row_among(ItemKey(key), rule.premise.iter())?.has,
                    );
                    let cause = match has.len() == rule.premise.len() {
                        true => format!("has {}", Words(snapshot).list(&rule.conclusion)),
                        false => "lacks the premise".into(),
                    };
                    return usage(
                        Remedy::ListRefuting.after(format!(
                            "{item} {cause}, so it does not speak against the rule"
                        )),
                    );
                }
                objects |= own;
            }
        }
        Ok(objects)
    };
    if asked.counterexamples.len() + asked.incomplete.len() > MAX_EXAMPLES {
        return usage(format!("give {MAX_EXAMPLES} examples at most"));
    }
    let (named, incomplete) = (objects(&asked.counterexamples)?, objects(&asked.incomplete)?);
    let items = |keys: &RoaringBitmap| {
        RoaringBitmap::from_iter(
            keys.iter().map(|key| table.pair(ItemKey(key)).map_or(key, |own| own.0.0)),
        )
    };
    let known = exploration.map(|own| &own.state_for(&rule).known);
    let answered = known.iter().flat_map(|own| {
        own.objects.iter().filter_map(|object| Some(own.view().key(object.item()?)))
    });
    let answered = answered.map(|key| {
        known.and_then(|own| own.view().snapshot().pair(key)).map_or(key.0, |own| own.0.0)
    });
    let marked = items(&named) | RoaringBitmap::from_iter(answered);
    let ranges = analysis::ranges(
        snapshot,
        &items(&view.keys(&view.context().extent(&own.premise))),
        &marked,
    )?;
    let row = |key| Ok(snapshot.full_row(ItemKey(key), &ranges)?.has);
    let mut counterexamples = items(&named).iter().map(row).collect::<Result<Vec<_>, Error>>()?;
    let stored = known.map(|own| own.against(&rule, &ranges)).transpose()?;
    counterexamples.extend(stored.into_iter().flatten().map(|own| own.1));
    if counterexamples.is_empty() {
        return usage(
            Remedy::NameCounterexample.after("no counterexample to that rule is named yet"),
        );
    }
    let conditions = Vec::from_iter(snapshot.attributes().cloned().chain(ranges));
    Ok(analysis::repair((view, own), &conditions, &counterexamples, &incomplete, OFFERS)?)
}
