//! What changed between two states of some data.

use std::collections::BTreeSet;
use std::path::Path;

use super::data::Opened;
use super::error::{Error, usage};
use super::mine::Search;
use super::settings::App;
use super::target::Target;
use crate::analysis::{Diff, Fate};
use crate::explore::Exploration;
use crate::fca::Implication;
use crate::model::{Attribute, Remedy, Rule, View};
use crate::report::Report;

impl App {
    /// An exploration brings its accepted rules, and other data is mined. Mined rules are listed if
    /// they changed, or if `all` are wanted.
    pub fn diff(
        &self,
        paths: [&Path; 2],
        target: &Target,
        mut search: Search,
        all: bool,
    ) -> Result<Report, Error> {
        let sides = [self.load(Some(paths[0]), target)?, self.load(Some(paths[1]), target)?];
        let snapshots = sides.each_ref().map(|(data, _)| data.snapshot());
        if snapshots.iter().any(|own| {
            !own.holds_entities() || own.provenance().wikibase != snapshots[0].provenance().wikibase
        }) {
            return usage("a comparison needs two snapshots or item lists of the same Wikibase");
        }
        // A badly kept rule can change as much as a good one.
        search.mining.min_confidence.get_or_insert(0.5);
        let mut accepted = sides
            .each_ref()
            .map(|(data, _)| data.exploration().map(Exploration::rules).unwrap_or_default());
        if accepted
            .iter_mut()
            .map(|rules| rules.extract_if(.., |own| own.is_about_pairs()).count())
            .sum::<usize>()
            > 0
        {
            self.note("Rules with ?v are not compared.");
        }
        let mut attributes =
            BTreeSet::from_iter(accepted.iter().flatten().flat_map(Rule::attributes).cloned());
        for (data, selection) in &sides {
            attributes.extend(self.searchable(data, selection, &search)?);
        }
        let is_comparable = |attribute: &Attribute| Diff::can_compare(snapshots, attribute);
        if let Some(attribute) = attributes.iter().find(|own| !is_comparable(own)) {
            return usage(
                Remedy::ChooseAttributes.after(format!("only one side records {attribute}")),
            );
        }
        let mut rules = accepted.clone();
        for ((data, selection), rules) in
            sides.iter().zip(&mut rules).filter(|own| matches!(own.0.0, Opened::Snapshot(_)))
        {
            let (chosen, named) = (attributes.iter().cloned().collect(), selection.named.clone());
            let mined = self.search_among(
                data.snapshot(),
                chosen,
                data.is_open_to_all(selection),
                named,
                &search,
            )?;
            rules.extend(
                mined
                    .set
                    .rules
                    .iter()
                    .map(|rule| mined.view.rule(rule))
                    .filter(|rule| rule.attributes().all(is_comparable)),
            );
        }
        attributes.extend(rules.iter().flatten().flat_map(Rule::attributes).cloned());
        let views = [View::new(snapshots[0], &attributes)?, View::new(snapshots[1], &attributes)?];
        let indexed = |rules: &[Rule]| {
            rules.iter().map(|rule| views[1].implication(rule)).collect::<Result<Vec<_>, _>>()
        };
        let accepted = indexed(&accepted.concat())?;
        // A basis has no threshold to waver around, so whatever it gains or loses is a change.
        let is_wanted = |rule: &Implication, fate, is_significant| {
            all || is_significant
                || accepted.contains(rule)
                || search.mining.kind.is_basis() && fate != Fate::Kept
        };
        let diff =
            Diff::new(views.each_ref(), [&indexed(&rules[0])?, &indexed(&rules[1])?], is_wanted)?;
        let is_mined = sides.iter().any(|(data, _)| data.exploration().is_none());
        Ok(Report::diff(snapshots[0], &views[1], diff, is_mined.then_some(&search.mining)))
    }
}
