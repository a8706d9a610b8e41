//! The items of the whole scope that speak against a rule.

use std::collections::BTreeSet;

use roaring::RoaringBitmap;

use super::batch::{ids, words};
use super::client::Effort;

use super::fetch::MAX_ITEMS;
use super::patterns::{Patterns, Start};
use super::query::{Sparql, fill};
use super::scope::Resolved;
use super::{Error, Event, Remote, reply};
use crate::model::{Draft, ItemId, Provenance, Remedy, Rule, Scope, Snapshot};

/// The usual and the smallest number of ids on a page.
const PAGE: usize = 10_000;
const SMALL_PAGE: usize = PAGE / 16;
/// The most violators whose classes are looked at.
const VIOLATORS: usize = 2000;

impl Remote {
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
            let (resolved, (mut draft, absent), whole) =
                self.find_refuting(like, rules, also, limit).await?;
            self.drop_vanished(&resolved, &mut draft, absent).await?;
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
        let (resolved, (mut draft, _), _) =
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
    ) -> Result<(Resolved, (Draft, Option<RoaringBitmap>), bool), Error> {
        let resolved = self.resolve_like(like).await?;
        self.tell(Event::Stage("rules", Some(rules.len() as u64)));
        let (mut items, mut whole) = (BTreeSet::new(), true);
        for rule in rules {
            let (found, is_all) = self.refuting(&resolved, rule, limit).await?;
            items.extend(found);
            whole &= is_all;
            check_size(items.len())?;
            self.tell(Event::Advance(1));
        }
        let others = Vec::from_iter(also.iter().copied().filter(|item| !items.contains(item)));
        if !others.is_empty() {
            items.extend(self.still_in_scope(&resolved, like, &others).await?);
        }
        let like = like.asking(rules.iter().flat_map(Rule::attributes));
        Ok((resolved, self.describe(&Vec::from_iter(items), like).await?, whole))
    }

    /// The items that refute `rule`, and whether they are all. They are, unless they exceed `limit`.
    async fn refuting(
        &self,
        resolved: &Resolved,
        rule: &Rule,
        limit: Option<usize>,
    ) -> Result<(Vec<ItemId>, bool), Error> {
        let mut items = Vec::new();
        for among in resolved.batches() {
            let left = limit.map(|limit| limit - items.len());
            let ask = |start: Start| async move {
                let pattern = {
                    let patterns = Patterns::new(&self.endpoint.wikibase);
                    patterns.lacking(
                        resolved.pattern(&patterns, among, &rule.premise, start)?,
                        &rule.conclusion,
                    )?
                };
                self.matching(&pattern, left).await
            };
            let (found, is_all) =
                self.either_start(resolved.has_two_starts(&rule.premise), ask).await?;
            items.extend(found);
            if !is_all || limit.is_some_and(|limit| items.len() > limit) {
                return Ok((items, false));
            }
        }
        Ok((items, true))
    }

    async fn matching(
        &self,
        pattern: &Sparql,
        limit: Option<usize>,
    ) -> Result<(Vec<ItemId>, bool), Error> {
        // Sorting makes the service read every match, so the first try goes without.
        let mut most = limit.unwrap_or(PAGE).min(PAGE) + 1;
        let some = match self.try_listing(pattern, most).await {
            // Pages can help only if it was the size of the reply that was too much.
            Err(Error::TooHeavy(_)) if most > SMALL_PAGE => {
                most = SMALL_PAGE;
                self.try_listing(pattern, most).await?
            }
            some => some?,
        };
        if some.len() < most || limit.is_some_and(|limit| limit < some.len()) {
            return Ok((ids(&some), some.len() < most));
        }
        let (mut items, mut after, mut size) = (Vec::new(), String::new(), PAGE);
        while limit.is_none_or(|limit| items.len() <= limit) {
            let call = self.call(words(fill!(
                "page",
                pattern = pattern,
                after = Sparql::text(&after),
                limit = size + 1
            )))?;
            let page = match self
                .get(&call, Effort::Once, |body| reply::listed(body, size, false))
                .await
            {
                Err(Error::TooHeavy(_)) if size > SMALL_PAGE => {
                    size /= 4;
                    continue;
                }
                page => page?,
            };
            items.extend(ids(&page));
            check_size(items.len())?;
            match page.iter().max() {
                Some(last) if page.len() == size && *last > after => after = last.clone(),
                Some(_) if page.len() == size => return Err(Error::Incomplete),
                _ => return Ok((items, true)),
            }
        }
        Ok((items, false))
    }

    /// Looks at some of the items that break `rule` outside the scope of `like`. Gives their
    /// number, and each of their classes with its instances among them.
    pub async fn classes_outside(
        &self,
        like: &Provenance,
        rule: &Rule,
    ) -> Result<(usize, Vec<(ItemId, u64)>), Error> {
        let all =
            self.resolve(&Scope { with: rule.premise.clone(), ..Scope::default() }, false).await?;
        let (mut items, _) = self.refuting(&all, rule, Some(VIOLATORS - 1)).await?;
        items.sort_unstable();
        let inside = self.still_in_scope(&self.resolve_like(like).await?, like, &items).await?;
        items.retain(|item| inside.binary_search(item).is_err());
        let columns = self.plain(&items, &like.language).await?.columns.into_iter();
        let mut classes = Vec::from_iter(
            columns.filter_map(|(own, column)| Some((own.item()?, column.has.len()))),
        );
        classes.sort_by_key(|own| std::cmp::Reverse(own.1));
        Ok((items.len(), classes))
    }
}

fn check_size(items: usize) -> Result<(), Error> {
    match items > MAX_ITEMS {
        true => Err(Error::Invalid(Remedy::LimitEntries.after("over 1,000,000 items have gaps"))),
        false => Ok(()),
    }
}
