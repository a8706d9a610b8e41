//! Holding one rule, or a file of them, against data.

use std::path::Path;
use std::time::Duration;

use super::error::{Error, usage};
use super::rules::{add_details, add_expected};
use super::settings::App;
use crate::analysis::RuleSet;
use crate::explore::Background;
use crate::model::{Attribute, Rule, Snapshot, View};
use crate::report::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Holds,
    Broken,
    /// Counts that do not cover the scope decide nothing.
    Undecided,
}

impl Judgement {
    fn new(is_exact: bool, is_broken: bool) -> Self {
        match (is_exact, is_broken) {
            (false, _) => Self::Undecided,
            (true, true) => Self::Broken,
            (true, false) => Self::Holds,
        }
    }
}

impl App {
    /// The evidence for a written rule. It is judged only if there is a `threshold`.
    pub fn check_rule(
        &self,
        data: &Snapshot,
        rule: &str,
        threshold: Option<f64>,
        limit: usize,
    ) -> Result<(Report, Judgement), Error> {
        let judge = |counts: crate::fca::Counts, is_exact| {
            let is_broken = |least| counts.confidence().is_some_and(|own| own < least);
            threshold.map_or(Judgement::Holds, |least| Judgement::new(is_exact, is_broken(least)))
        };
        let (data, rule) = &self.find_rule(data, rule)?;
        let (evidence, examples) = self.weigh(data, rule, limit)?;
        Ok((Report::check(data, &evidence, &examples), judge(evidence.counts, evidence.exact)))
    }

    pub fn check_file(
        &self,
        data: &Snapshot,
        path: &Path,
        threshold: f64,
        any_scope: bool,
    ) -> Result<(Report, Judgement), Error> {
        let Background { rules, exceptions } =
            self.read_rules(path, &View::new(data, [])?, any_scope)?;
        let data = &self.widened(
            data,
            &Vec::from_iter(rules.iter().flat_map(Rule::attributes).map(ToString::to_string)),
        )?;
        if rules.is_empty() {
            return usage(format!("{} holds no rule to check", path.display()));
        }
        // That no item has a plain property may be the finding. Of any other attribute the data says nothing.
        let is_unknown = |a: &&Attribute| {
            !(data.records(a)
                || a.members().iter().all(|own| matches!(own, Attribute::Property(_)))
                    && data.holds_entities())
        };
        for attribute in rules.iter().flat_map(Rule::attributes).filter(is_unknown) {
            data.find_attribute(&attribute.to_string())?;
        }
        let (mut view, mut set, mut broken) =
            (View::new(data, [])?, RuleSet::default(), Vec::new());
        let (about_pairs, about_items): (Vec<_>, Vec<_>) =
            rules.into_iter().partition(Rule::is_about_pairs);
        for rules in [about_items, about_pairs] {
            let attributes = || rules.iter().flat_map(Rule::attributes);
            let table = View::new(&data.table_for(attributes())?, attributes())?;
            let mut own = RuleSet::new(
                &table,
                rules.iter().map(|rule| table.implication(rule)).collect::<Result<_, _>>()?,
            );
            self.count_rules(&table, &mut own, Duration::MAX);
            add_expected(&table, &mut own, None)?;
            add_details(&table, &mut own, &exceptions)?;
            broken.extend(own.broken(&table, &exceptions, threshold)?);
            set.append(&mut view, own, &table)?;
        }
        let judgement = Judgement::new(!set.exact.contains(&false), !broken.is_empty());
        let mut report = Report::rules(&view, set, exceptions);
        report.note_broken(&broken, threshold);
        Ok((report, judgement))
    }
}
