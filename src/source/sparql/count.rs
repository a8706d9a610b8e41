//! What the whole scope says about a rule, when a snapshot holds only a sample of it.

use std::collections::BTreeSet;

use super::batch::{ids, words};
use super::client::Effort;
use super::error::unless_heavy;
use super::fetch::MAX_ITEMS;
use super::patterns::Patterns;
use super::query::{Sparql, fill};
use super::scope::Resolved;
use super::{Error, Event, Remote, reply};
use crate::fca::Counts;
use crate::model::{Draft, ItemId, Provenance, Remedy, Rule, Scope, Snapshot};

const PAGE: usize = 10_000;

impl Remote {
    /// The counts of `rule` in all of `scope`, and when they were taken.
    pub async fn count(
        &self,
        scope: &Scope,
        rule: &Rule,
    ) -> Result<(Counts, Option<jiff::Timestamp>), Error> {
        self.richer(rule.attributes())?;
        let resolved = self.resolve(scope).await?;
        let query = {
            let patterns = Patterns::new(&self.endpoint.wikibase);
            let within =
                |pattern| Ok::<_, Error>(Sparql::all([resolved.pattern(&patterns)?, pattern]));
            let all: Vec<_> = rule.attributes().cloned().collect();
            let premise = within(patterns.has_all(&rule.premise)?)?;
            let (supporting, refuting) =
                (within(patterns.has_all(&all)?)?, within(patterns.refuting(rule)?)?);
            match rule.is_about_pairs() {
                true => fill!(
                    "pair_counts",
                    premise = premise,
                    supporting = supporting,
                    refuting = refuting
                ),
                false => {
                    fill!("counts", premise = premise, supporting = supporting, refuting = refuting)
                }
            }
        };
        let read = |body: &[u8]| {
            let [row] = &reply::solutions(body)?[..] else { return None };
            let (supporting, refuting) = (row.count("supporting")?, row.count("refuting")?);
            Some(Counts {
                supporting,
                refuting,
                no_value: row.count("premise")?.checked_sub(supporting)?.checked_sub(refuting)?,
            })
        };
        Ok((self.get(&self.call(query)?, Effort::Once, read).await?, self.oldest()))
    }

    pub(super) fn refuting_pattern(
        &self,
        resolved: &Resolved,
        rule: &Rule,
    ) -> Result<Sparql, Error> {
        let patterns = Patterns::new(&self.endpoint.wikibase);
        Ok(Sparql::all([resolved.pattern(&patterns)?, patterns.refuting(rule)?]))
    }

    /// The items in the scope of `like` that refute any of `rules`, with its attributes, and
    /// whether that is all of them. It is, unless there are more than `limit`. The items `also`
    /// come too, as far as they are in scope.
    pub async fn fetch_refuting(
        &self,
        like: &Provenance,
        rules: &[Rule],
        also: &[ItemId],
        limit: Option<usize>,
    ) -> Result<(Snapshot, bool), Error> {
        let job = async {
            let (resolved, mut draft, whole) = self.find_refuting(like, rules, also, limit).await?;
            self.drop_vanished(&resolved, &mut draft).await?;
            Ok((draft.finish(), whole))
        };
        self.resumable((&like.scope, rules, limit), job).await
    }

    /// Up to `limit` items to show with the counts of `rule`. Like those, they may be a day old.
    pub async fn examples(
        &self,
        like: &Provenance,
        rule: &Rule,
        limit: usize,
    ) -> Result<Snapshot, Error> {
        let (resolved, mut draft, _) =
            self.find_refuting(like, std::slice::from_ref(rule), &[], Some(limit)).await?;
        self.add_values(&mut draft, true).await?;
        draft.items -= resolved.visibly_outside(&draft);
        Ok(draft.finish())
    }

    async fn find_refuting(
        &self,
        like: &Provenance,
        rules: &[Rule],
        also: &[ItemId],
        limit: Option<usize>,
    ) -> Result<(Resolved, Draft, bool), Error> {
        let resolved = self.resolve(&like.scope).await?;
        self.tell(Event::Stage("rules", Some(rules.len() as u64)));
        let (mut items, mut whole) = (BTreeSet::new(), true);
        for rule in rules {
            let pattern = self.refuting_pattern(&resolved, rule)?;
            // Sorting makes the service read every match, so the first try goes without.
            let first = limit.unwrap_or(PAGE).min(PAGE) + 1;
            let some = unless_heavy(
                self.try_words(fill!("items", pattern = &pattern, limit = first)).await,
            )?;
            match some {
                Some(some) if some.len() < first || limit < Some(some.len()) && limit.is_some() => {
                    whole &= some.len() < first;
                    items.extend(ids(&some));
                }
                _ => whole &= self.pages(&pattern, limit, &mut items).await?,
            }
            self.tell(Event::Advance(1));
        }
        let others = Vec::from_iter(also.iter().copied().filter(|item| !items.contains(item)));
        if !others.is_empty() {
            items.extend(self.still_in_scope(&resolved, like, &others).await?);
        }
        let items: Vec<_> = items.into_iter().collect();
        Ok((
            resolved,
            self.describe(&items, like.asking(rules.iter().flat_map(Rule::attributes))).await?,
            whole,
        ))
    }

    /// Adds the items that match, page by page. Says whether it reached the end.
    async fn pages(
        &self,
        pattern: &Sparql,
        limit: Option<usize>,
        items: &mut BTreeSet<ItemId>,
    ) -> Result<bool, Error> {
        let (mut after, mut size, mut seen) = (String::new(), PAGE, 0);
        while limit.is_none_or(|limit| seen <= limit) {
            let call = self.call(words(fill!(
                "page",
                pattern = pattern,
                after = Sparql::text(&after),
                limit = size
            )))?;
            let page = match self.get(&call, Effort::Once, reply::words).await {
                Err(Error::TooHeavy(_)) if size > PAGE / 16 => {
                    size /= 4;
                    continue;
                }
                page => page?,
            };
            items.extend(ids(&page));
            seen += page.len();
            if items.len() > MAX_ITEMS {
                return Err(Error::Invalid(
                    Remedy::LimitEntries.after("over 1,000,000 items have gaps"),
                ));
            }
            match page.iter().max() {
                Some(last) if page.len() == size && *last > after => after = last.clone(),
                Some(_) if page.len() == size => return Err(Error::Incomplete),
                _ => return Ok(true),
            }
        }
        Ok(false)
    }
}
