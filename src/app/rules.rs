//! Rules that come from a file, and the details that reports give for rules.

use std::path::Path;

use rayon::prelude::*;

use super::error::{Error, usage};
use super::files::{is_exploration, read_text};
use super::settings::App;
use crate::analysis::{Detail, Exceptions, RuleSet, Sketch, lacking_any};
use crate::explore::{Background, covers};
use crate::model::{Attribute, LookupError, Position, Remedy, Rule, Snapshot, SnapshotError, View};
use crate::report::words::Words;
use crate::source::sparql::{query_link, refuting_query};

/// Longer lists of rules go without examples and queries, which would be most of their size.
const DETAILED: usize = 20_000;

/// Says of each rule how many exceptions richness alone would give it. `sketch` is made if there is none.
pub fn add_expected(
    view: &View,
    set: &mut RuleSet,
    sketch: Option<Sketch>,
) -> Result<(), SnapshotError> {
    // Richness says nothing about which value an item has.
    let on_pairs = view.attributes().iter().any(|own| own.path().is_some());
    if (1..=DETAILED).contains(&set.rules.len()) && !on_pairs {
        let rules = Vec::from_iter(set.rules.iter().map(|rule| view.rule(rule)));
        let sketch = sketch.map_or_else(|| Sketch::of_rules(view.snapshot(), &rules), Ok)?;
        set.expected = rules.par_iter().map(|rule| lacking_any(&sketch.expected(rule))).collect();
    }
    Ok(())
}

/// Gives rules about Wikibase items three refuting items each, and the query for all.
pub fn add_details(
    view: &View,
    set: &mut RuleSet,
    exceptions: &Exceptions,
) -> Result<(), SnapshotError> {
    let provenance = view.snapshot().provenance();
    if !view.snapshot().base().holds_entities() || set.rules.len() > DETAILED {
        return Ok(());
    }
    let detail = |implication| {
        let (rule, refuting) = (view.rule(implication), view.context().refuting(implication));
        let excused = exceptions.of(&rule);
        let items = refuting.iter().map(|item| view.item(Position::new(item)));
        let unexcused = items
            .filter(|item| !item.as_ref().is_ok_and(|own| exceptions.excuses(&own.name(), &rule)));
        let examples = unexcused.take(3).collect::<Result<_, _>>()?;
        let query = refuting_query(provenance, &rule, &excused);
        Ok(Detail {
            examples,
            link: query.as_ref().and_then(|query| query_link(provenance, query)),
            query,
        })
    };
    set.details = set.rules.par_iter().map(detail).collect::<Result<_, SnapshotError>>()?;
    Ok(())
}

impl App {
    /// The rules in a file, or an exploration's accepted rules with its exceptions, for the items
    /// of `view`. A well-formed id that the data lacks is no typing error.
    pub(super) fn read_rules(
        &self,
        path: &Path,
        view: &View,
        any_scope: bool,
    ) -> Result<Background, Error> {
        if is_exploration(path)? {
            let exploration = self.open_exploration(path)?;
            self.check_scope(view.snapshot(), &exploration.journal().data, path, any_scope)?;
            return Ok(Background::of(&exploration));
        }
        let find = |name: &str| match view.find_attribute(name) {
            Err(error @ LookupError::Attribute { .. }) => Attribute::parse(name).ok_or(error),
            Err(LookupError::Values(attribute, _)) => Ok(attribute),
            found => found,
        };
        let rules = Rule::parse_lines(&read_text(path)?, find)
            .map_err(|(line, error)| Error::line(path, line, error))?;
        Ok(Background { rules, ..Background::default() })
    }

    /// Lets rules that were accepted for `other`, at `path`, apply to `own` only if they are known
    /// to hold there, or the user says so.
    pub(super) fn check_scope(
        &self,
        own: &Snapshot,
        other: &Snapshot,
        path: &Path,
        any_scope: bool,
    ) -> Result<(), Error> {
        let [wanted, given] = [own, other].map(|data| Words(data).scope());
        let doubt =
            format!("{} is about {given}, which may not include all {wanted}", path.display());
        match any_scope
            || covers(other, own)
            || self.frontend.confirm(&format!("Note that {doubt}. Use its rules anyway?"))
        {
            true => Ok(()),
            false => usage(Remedy::AcceptAnyScope.after(doubt)),
        }
    }
}
