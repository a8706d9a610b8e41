//! Gathering what a constraint proposal needs.

use super::error::{Error, usage};
use super::network::Need;
use super::settings::App;
use crate::analysis::{ConstraintDraft, Evidence, Objection, Withheld};
use crate::explore::{Background, Exploration, Status};
use crate::fca::Counts;
use crate::model::{
    Item, ItemId, Message, Provenance, Remedy, Rule, Scope, Snapshot, Source, View,
};
use crate::source::sparql::refuting_query;

/// How many violators are named, and how many of their classes.
const VIOLATORS: usize = 5;

impl App {
    /// Drafts `rule` as a constraint, for the data's scope or `everywhere`.
    pub fn propose(
        &self,
        snapshot: &Snapshot,
        exploration: Option<&Exploration>,
        rule: &Rule,
        everywhere: bool,
        include_sensitive: bool,
    ) -> Result<ConstraintDraft, Error> {
        let provenance = snapshot.provenance();
        let scope = if everywhere { Scope::default() } else { provenance.scope.clone() };
        let (mut exceptions, mut status, mut has_unnamed_counterexample) =
            (Vec::new(), Status::Open, false);
        let mut spared = Vec::new();
        if let Some(exploration) = exploration {
            // A constraint excepts the item that carries the statement, which in a reverse rule is the value.
            let is_reverse =
                rule.is_about_pairs() && ConstraintDraft::standard(rule, &scope).is_some();
            let carrying = |name: &str| match Item::split(name) {
                (_, Some(value)) if is_reverse => ItemId::from_id(value),
                (item, _) => ItemId::from_id(item),
            };
            let excused = Background::of(exploration).exceptions;
            exceptions.extend(
                excused
                    .iter()
                    .filter(|own| excused.excuses(own.1, rule))
                    .filter_map(|own| carrying(own.1)),
            );
            status = exploration.why(rule)?.status;
            let against = exploration.state_for(rule).known.against(rule, &[])?;
            let named = Vec::from_iter(against.iter().map(|own| carrying(&own.0)));
            spared = excused.of(rule);
            spared.extend(against.iter().filter_map(|own| ItemId::from_id(Item::split(&own.0).0)));
            spared.sort_unstable();
            spared.dedup();
            has_unnamed_counterexample =
                named.contains(&None) || named.is_empty() && status == Status::Refuted;
            status = if named.is_empty() { status } else { Status::Refuted };
            exceptions.extend(named.into_iter().flatten());
            exceptions.sort_unstable();
            exceptions.dedup();
        }
        let query = refuting_query(
            &Provenance { scope: scope.clone(), ..provenance.clone() },
            rule,
            &spared,
        );
        let Some(query) = query.filter(|_| provenance.wikibase.iter().all(|own| own.is_wikidata()))
        else {
            return usage("a constraint needs data from Wikidata, and a premise or a scope");
        };
        let (evidence, examples) = self.weigh(snapshot, rule, VIOLATORS + spared.len())?;
        let is_spared =
            |own: &Item| ItemId::from_id(&own.id).is_some_and(|id| spared.contains(&id));
        let violators = examples
            .into_iter()
            .map(|own| own.item)
            .filter(|own| !is_spared(own))
            .take(VIOLATORS)
            .collect();
        let counts = self.count_everywhere(snapshot, &evidence);
        let judged =
            counts.as_ref().filter(|_| everywhere).map_or(evidence.counts, |counts| counts.0);
        let view = View::new(
            &snapshot.restricted(
                &Default::default(),
                Provenance { scope: scope.clone(), ..provenance.clone() },
            ),
            rule.attributes(),
        )?;
        let (withheld, own) = (
            Withheld::new(view.snapshot(), view.attributes(), &[], include_sensitive),
            view.implication(rule)?,
        );
        let objection = if own.conclusion.meets(&withheld.sensitive) {
            Some(Objection::Sensitive)
        } else if withheld.presumes_death(&own) && status != Status::Entailed {
            Some(Objection::Death)
        } else {
            (judged.refuting > judged.supporting && status != Status::Entailed)
                .then_some(Objection::MostlyBroken)
        };
        let mut draft = ConstraintDraft {
            evidence,
            scope,
            everywhere: counts,
            exists: ConstraintDraft::exists(rule, snapshot.constraints(), |property| {
                snapshot.constraint_kinds(property)
            }),
            carried: None,
            objection,
            is_refuted: status == Status::Refuted,
            has_unnamed_counterexample,
            exceptions,
            violators,
            outside: Default::default(),
            query,
        };
        if draft
            .everywhere
            .iter()
            .any(|own| own.1.is_some() && own.0.refuting > draft.evidence.counts.refuting)
        {
            let unknown = |error: Error| {
                self.note(
                    Message::from(&error)
                        .prefixed("The classes of the other violators are unknown: "),
                )
            };
            draft.outside = self.outside(snapshot, rule).map_err(unknown).unwrap_or_default();
        }
        if self.has_endpoint(snapshot) {
            // A batch is safe only on what the property carries now.
            let service = self.service_about(snapshot, Need::Fresh);
            let properties = Vec::from_iter(
                rule.attributes()
                    .flat_map(|own| own.properties())
                    .chain(draft.carrier().map(|own| own.0)),
            );
            if let Ok((binding, kinds)) = service
                .and_then(|service| self.ask(&service, |remote| remote.constraints(&properties)))
            {
                draft.exists =
                    ConstraintDraft::exists(rule, &binding, |property| kinds.get(&property))
                        .or(draft.exists);
                draft.carried = draft.carrier().and_then(|own| kinds.get(&own.0).cloned());
            }
        } else {
            draft.carried =
                draft.carrier().and_then(|own| snapshot.constraint_kinds(own.0).cloned());
        }
        Ok(draft)
    }

    /// How many violators beyond the data's scope were looked at, and their commonest classes.
    fn outside(&self, data: &Snapshot, rule: &Rule) -> Result<(usize, Vec<(Item, u64)>), Error> {
        let service = self.service_about(data, Need::Awaited)?;
        let (count, mut classes) =
            self.ask(&service, |remote| remote.classes_outside(data.provenance(), rule))?;
        classes.truncate(VIOLATORS);
        let ids = Vec::from_iter(classes.iter().map(|own| own.0));
        let mut details =
            self.ask(&service, |remote| remote.details(&ids, &[], &data.provenance().language))?;
        let labelled = |(class, instances): (ItemId, u64)| {
            let id = class.to_string();
            let label = details.remove(&id).and_then(|own| own.label).unwrap_or(id.clone());
            (Item { url: data.page(&id), id, label, ..Item::default() }, instances)
        };
        Ok((count, classes.into_iter().map(labelled).collect()))
    }

    /// The counts among all items that have the premise, and the endpoint if one gave them.
    fn count_everywhere(
        &self,
        snapshot: &Snapshot,
        evidence: &Evidence,
    ) -> Option<(Counts, Option<String>)> {
        let (provenance, rule) = (snapshot.provenance(), &evidence.rule);
        let all = Scope { with: rule.premise.clone(), ..Scope::default() };
        let is_complete =
            matches!(provenance.source, Source::Endpoint { .. } | Source::Dump { .. });
        if is_complete && evidence.exact && all.lies_within(&provenance.scope) {
            return Some((evidence.counts, evidence.counted_by.clone()));
        }
        if rule.premise.is_empty() {
            return None;
        }
        let count = || {
            if !self.has_endpoint(snapshot) {
                return usage(Remedy::endpoints(&[]).after("this data is only part of Wikidata"));
            }
            let service = self.service_about(snapshot, Need::Awaited)?;
            let like = Provenance { scope: all.clone(), only_items: false, ..provenance.clone() };
            self.ask(&service, |remote| remote.count(&like, rule))
                .map(|tally| (tally.counts, Some(tally.by)))
        };
        count()
            .inspect_err(|error| {
                self.note(Message::from(error).prefixed("Violations among all items are unknown: "))
            })
            .ok()
    }
}
