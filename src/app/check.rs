//! Holding one rule, or a file of them, against data.

use std::path::Path;
use std::time::Duration;

use super::error::{Error, usage};
use super::rules::{add_details, add_expected};
use super::settings::App;
use crate::analysis::RuleSet;
use crate::explore::Background;
use crate::model::{Attribute, Rule, Snapshot, ValueRule, View};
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
        if data.holds_entities() && ValueRule::is_meant(rule) {
            let predictions = super::values::predict(data, rule, limit)?;
            return Ok((Report::predictions(data, &predictions)?, judge(predictions.counts, true)));
        }
        let (evidence, examples) = self.weigh(data, &data.find_rule(rule)?, limit)?;
        Ok((Report::check(data, &evidence, &examples), judge(evidence.counts, evidence.exact)))
    }

    pub fn check_file(
        &self,
        data: &Snapshot,
        path: &Path,
        threshold: f64,
        any_scope: bool,
    ) -> Result<(Report, Judgement), Error> {
        let mut view = View::new(data, [])?;
        let Background { rules, exceptions } = self.read_rules(path, &view, any_scope)?;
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
        view.extend(rules.iter().flat_map(Rule::attributes))?;
        let mut set = RuleSet::new(
            &view,
            rules.iter().map(|rule| view.implication(rule)).collect::<Result<_, _>>()?,
        );
        self.count_rules(&view, &mut set, Duration::MAX);
        add_expected(&view, &mut set, None)?;
        add_details(&view, &mut set, &exceptions)?;
        let broken = set.broken(&view, &exceptions, threshold)?;
        let judgement = Judgement::new(!set.exact.contains(&false), !broken.is_empty());
        let mut report = Report::rules(&view, set, exceptions);
        report.note_broken(&broken, threshold);
        Ok((report, judgement))
    }
}
