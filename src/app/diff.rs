//! What changed between two states of some data.

use std::collections::BTreeSet;
use std::path::Path;

use super::data::Opened;
use super::error::{Error, usage};
use super::files::is_exploration;
use super::search::Search;
use super::settings::App;
use super::target::Target;
use crate::analysis::{Diff, Fate, Present, Selection, Standing};
use crate::explore::{Background, Exploration};
use crate::fca::Implication;
use crate::model::{Attribute, Remedy, Rule, Snapshot, View};
use crate::report::Report;

impl App {
    /// Compares the rules of the file `given`, or of the one exploration. Two explorations bring
    /// their own, and plain data is mined. Mined rules are listed if they changed, or if `all` are wanted.
    pub fn diff(
        &self,
        paths: [&Path; 2],
        given: Option<&Path>,
        target: &Target,
        search: Search,
        all: bool,
    ) -> Result<Report, Error> {
        let sides = [self.load(Some(paths[0]), target)?, self.load(Some(paths[1]), target)?];
        // A scope turns an exploration into plain data, and its rules still apply.
        let own = match [is_exploration(paths[0])?, is_exploration(paths[1])?] {
            [true, false] => Some(paths[0]),
            [false, true] => Some(paths[1]),
            [true, true] if target.has_scope() && given.is_none() => {
                self.note_answers_left_out();
                None
            }
            _ => None,
        };
        self.compare(sides.each_ref().map(|own| (&own.0, &own.1)), given.or(own), search, all)
    }

    /// The same for data that is open, each with its attributes.
    pub fn compare(
        &self,
        sides: [(&Opened, &Selection); 2],
        given: Option<&Path>,
        mut search: Search,
        all: bool,
    ) -> Result<Report, Error> {
        let snapshots = sides.each_ref().map(|(data, _)| data.snapshot());
        let base = |own: &Snapshot| own.provenance().wikibase.as_ref().map(|own| own.base.clone());
        if snapshots.iter().any(|own| !own.holds_entities()) {
            return usage(Remedy::RecountRules.after("a comparison needs data about a Wikibase's items, and cannot match the rows of other tables"));
        }
        if base(snapshots[0]) != base(snapshots[1]) {
            return usage("a comparison needs two snapshots or item lists of the same Wikibase");
        }
        match (given, sides.map(|own| own.0.exploration())) {
            (Some(path), _) => {
                return Self::diff_rules(snapshots, self.followed(path, snapshots[1])?);
            }
            (None, [Some(own), None] | [None, Some(own)]) => {
                return Self::diff_rules(snapshots, Background::of(own));
            }
            _ => {}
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
            self.note("Rules with ?v are left out when two explorations are compared.");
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

    /// The rules at `path` with their exceptions, for following them through time.
    pub(super) fn followed(&self, path: &Path, data: &Snapshot) -> Result<Background, Error> {
        let background = self.read_rules(path, &View::new(data, [])?, true)?;
        match background.rules.is_empty() {
            true => usage(format!("{} holds no rule to follow", path.display())),
            false => Ok(background),
        }
    }

    fn diff_rules(
        [old, new]: [&Snapshot; 2],
        Background { rules, exceptions }: Background,
    ) -> Result<Report, Error> {
        let attributes = || rules.iter().flat_map(Rule::attributes);
        if let Some(attribute) = attributes().find(|own| !Diff::can_compare([old, new], own)) {
            let remedy =
                if attribute.is_derived() { Remedy::KeepValues } else { Remedy::FetchAttribute };
            return usage(remedy.after(format!("not both sides record {attribute}")));
        }
        let view = &View::new(new, attributes())?;
        let present = Present {
            view,
            rules: rules.len(),
            exceptions: &exceptions,
            earlier: Some(old.items()),
        };
        let change = |rule| {
            let standings = [&Standing::of(old, rule)?, &Standing::of(new, rule)?];
            Ok::<_, Error>(present.change(view.implication(rule)?, standings)?)
        };
        let diff =
            Diff::with_rules([old, new], rules.iter().map(change).collect::<Result<_, _>>()?)?;
        Ok(Report::followed(view, diff, Some(old), &exceptions)?)
    }
}
