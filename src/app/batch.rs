//! What unattended reports need beyond counts: examples, queries, files of rules and proposals.

use std::path::Path;

use rayon::prelude::*;

use super::data::{is_exploration, read_text};
use super::error::usage;
use super::network::Errand;
use super::{App, Data, Error};
use crate::analysis::{Detail, Exceptions, Proposal, RuleSet};
use crate::model::{Attribute, ItemId, Provenance, Rule, Scope, Snapshot, Source, View};
use crate::source::sparql::{query_link, refuting_query};

/// Longer lists of rules go without examples and queries, which would be most of their size.
const DETAILED: usize = 20_000;

impl App {
    /// Gives rules about Wikibase items three refuting items each, and the query for all.
    pub fn add_details(
        view: &View,
        set: &mut RuleSet,
        exceptions: &Exceptions,
    ) -> Result<(), Error> {
        let provenance = view.snapshot().provenance();
        if !view.snapshot().holds_entities() || set.rules.len() > DETAILED {
            return Ok(());
        }
        let detail = |implication| {
            let rule = view.rule(implication);
            let excused = exceptions.of(&rule);
            let refuting = view.context().refuting(implication);
            let unexcused = refuting
                .iter()
                .filter(|&object| excused.iter().all(|item| item.0 != view.key(object)));
            let examples =
                unexcused.take(3).map(|object| view.item(object)).collect::<Result<_, _>>()?;
            let query = refuting_query(provenance, &rule, &excused);
            Ok(Detail {
                examples,
                link: query.as_ref().and_then(|query| query_link(provenance, query)),
                query,
            })
        };
        set.details = set.rules.par_iter().map(detail).collect::<Result<_, Error>>()?;
        Ok(())
    }

    /// The rules in a file, or an exploration's accepted rules with its exceptions.
    ///
    /// A plain property that no item of `data` has is no mistake here: that may be the finding.
    pub fn read_rules(
        &self,
        path: &Path,
        data: &Snapshot,
    ) -> Result<(Vec<Rule>, Exceptions), Error> {
        let find = |name: &str| match Attribute::parse(name) {
            Some(plain @ Attribute::Property(_)) if data.holds_entities() => Ok(plain),
            _ => data.find_attribute(name),
        };
        if !is_exploration(path)? {
            let rules = Rule::parse_lines(&read_text(path)?, find);
            return Ok((
                rules
                    .map_err(|(line, error)| Error::file(path, format!("line {line}: {error}")))?,
                Exceptions::default(),
            ));
        }
        let exploration = self.open_exploration(path)?;
        if !data.provenance().scope.lies_within(&exploration.view().snapshot().provenance().scope) {
            return usage(format!(
                "the rules of {} were accepted for a narrower scope. Narrow the data with --class or --where",
                path.display()
            ));
        }
        exploration
            .rules()
            .iter()
            .flat_map(Rule::attributes)
            .try_for_each(|attribute| find(&attribute.to_string()).map(drop))?;
        Ok((exploration.rules(), exploration.exceptions()))
    }

    /// Gathers what a proposal of `rule` as a constraint needs, for the data's scope or `everywhere`.
    pub fn propose(&self, data: &Data, rule: &Rule, everywhere: bool) -> Result<Proposal, Error> {
        let (snapshot, provenance) = (data.snapshot(), data.snapshot().provenance());
        let scope = if everywhere { Scope::default() } else { provenance.scope.clone() };
        let (mut exceptions, mut is_refuted) = (Vec::new(), false);
        if let Some(exploration) = data.exploration() {
            exceptions = exploration.exceptions().of(rule);
            for (id, _) in exploration.against(rule)? {
                is_refuted = true;
                exceptions.extend(ItemId::from_id(&id).filter(|item| !exceptions.contains(item)));
            }
        }
        let query = refuting_query(
            &Provenance { scope: scope.clone(), ..provenance.clone() },
            rule,
            &exceptions,
        );
        let Some(query) =
            query.filter(|_| provenance.wikibase.iter().all(|wikibase| wikibase.is_wikidata()))
        else {
            return usage("a constraint needs data from Wikidata, and a premise or a scope");
        };
        let (evidence, _) = self.check(snapshot, rule, 0)?;
        let all = Scope { with: rule.premise.clone(), ..Scope::default() };
        let is_complete =
            matches!(provenance.source, Source::Endpoint { .. } | Source::Dump { .. });
        let counts = if is_complete && evidence.exact && all.lies_within(&provenance.scope) {
            Some(evidence.counts)
        } else if rule.premise.is_empty() {
            None
        } else {
            let remote = match provenance.source {
                Source::Endpoint { .. } => self.remote_for(snapshot, Errand::Foreground),
                _ if self.options.endpoint.is_some() => {
                    self.remote(self.endpoint()?, Errand::Foreground, None)
                }
                _ => usage("this data is only part of Wikidata. Name an --endpoint to ask"),
            };
            let counted = remote.and_then(|remote| self.wait(remote.count(&all, rule)));
            counted
                .inspect_err(|error| {
                    self.note(format!("Violations among all items are unknown: {error}."))
                })
                .ok()
                .map(|counted| counted.0)
        };
        let required = |attribute: &Attribute| {
            snapshot.constraints().iter().map(|c| c.rule()).any(|known| {
                rule.premise.contains(&known.premise[0]) && known.conclusion.contains(attribute)
            })
        };
        // Stored constraints name no values, so they cannot settle a rule that does.
        let known =
            rule.conclusion.iter().all(|attribute| matches!(attribute, Attribute::Property(_)))
                && (matches!(provenance.source, Source::Endpoint { .. })
                    || !snapshot.constraints().is_empty());
        let exists = known.then(|| rule.conclusion.iter().all(required));
        Ok(Proposal { evidence, scope, everywhere: counts, exists, is_refuted, exceptions, query })
    }
}
