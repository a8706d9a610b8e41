//! What the whole scope says about a rule, when a snapshot holds only a sample of it.

use jiff::Timestamp;

use super::batch::words;
use super::client::Effort;
use super::patterns::{Patterns, Start};
use super::query::{Sparql, fill};
use super::reply::{self, DONE};
use super::scope::Resolved;
use super::{Error, Remote};
use crate::fca::Counts;
use crate::model::{ItemId, Provenance, Rule};

/// An endpoint's counts for a rule.
#[derive(Clone, Debug)]
pub struct Tally {
    /// For the whole conclusion.
    pub counts: Counts,
    /// For each of its parts.
    pub parts: Vec<Counts>,
    /// When they were taken.
    pub time: Option<Timestamp>,
    /// The endpoint's address.
    pub by: String,
}

/// Each signature of a reply to `counts.rq`, with its number.
fn signatures(body: &[u8]) -> Option<Vec<(String, u64)>> {
    let read = |word: &String| {
        word.split_once('/').and_then(|(marks, size)| Some((marks.to_owned(), size.parse().ok()?)))
    };
    let mut all: Vec<_> = reply::words(body)?.iter().map(read).collect::<Option<_>>()?;
    all.swap_remove(all.iter().position(|own| own.0 == DONE)?);
    Some(all)
}

/// The counts for these parts of the conclusion. The mark `n` says that part `n` is had, and `!n` that it is spared.
fn counts(signatures: &[(String, u64)], parts: std::ops::Range<usize>) -> Counts {
    let mut counts = Counts::default();
    for (signature, size) in signatures {
        let bears = |mark: String| signature.split(',').any(|own| own == mark);
        let lacked = Vec::from_iter(parts.clone().filter(|n| !bears(n.to_string())));
        *match lacked.iter().all(|n| bears(format!("!{n}"))) {
            _ if lacked.is_empty() => &mut counts.supporting,
            true => &mut counts.no_value,
            false => &mut counts.refuting,
        } += size;
    }
    counts
}

impl Remote {
    fn counts_query(
        &self,
        resolved: &Resolved,
        among: Option<&[ItemId]>,
        rule: &Rule,
        start: Start,
    ) -> Result<Sparql, Error> {
        let (patterns, mut had, mut spared) =
            (Patterns::new(&self.endpoint.wikibase), Vec::new(), Vec::new());
        let premise = resolved.pattern(&patterns, among, &rule.premise, start)?;
        for (n, part) in rule.conclusion.iter().enumerate() {
            had.push((patterns.has(part)?, n.to_string()));
            spared.extend(patterns.spared(part).map(|own| (own, format!("!{n}"))));
        }
        let [had, spared] = [(had, "?_had"), (spared, "?_spared")].map(|(marks, variable)| {
            let variable = Sparql::fixed(variable);
            let branch = |(pattern, mark): (_, String)| {
                fill!(
                    "patterns/mark",
                    pattern = pattern,
                    mark = Sparql::text(&mark),
                    variable = &variable
                )
            };
            match marks.is_empty() {
                true => Sparql::default(),
                false => fill!(
                    "patterns/marks",
                    branches = Sparql::any(marks.into_iter().map(branch)),
                    variable = &variable
                ),
            }
        });
        let object = Sparql::fixed(if rule.is_about_pairs() { "?item ?_value" } else { "?item" });
        Ok(words(fill!("counts", object = object, premise = premise, had = had, spared = spared)))
    }

    /// The counts of `rule` in all of the scope of `like`.
    pub async fn count(&self, like: &Provenance, rule: &Rule) -> Result<Tally, Error> {
        self.richer(rule.attributes())?;
        let (resolved, mut all) = (&self.resolve_like(like).await?, Vec::new());
        for among in resolved.batches() {
            let ask = |start| async move {
                self.get(
                    &self.call(self.counts_query(resolved, among, rule, start)?)?,
                    Effort::Once,
                    signatures,
                )
                .await
            };
            all.extend(self.either_start(resolved.has_two_starts(&rule.premise), ask).await?);
        }
        let size = rule.conclusion.len();
        Ok(Tally {
            counts: counts(&all, 0..size),
            parts: (0..size).map(|n| counts(&all, n..n + 1)).collect(),
            time: self.oldest(),
            by: self.endpoint.public_url(),
        })
    }
}
