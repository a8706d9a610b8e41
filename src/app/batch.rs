//! What unattended reports need beyond counts: examples, queries, files of rules and proposals.

use std::path::Path;

use rayon::prelude::*;

use super::data::{is_exploration, read_text};
use super::error::usage;
use super::{App, Error};
use crate::analysis::{Detail, Exceptions, RuleSet};
use crate::model::{Attribute, Rule, Snapshot, View};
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
}
