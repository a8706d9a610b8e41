//! The commands that scripts act on: `check` with its exit codes, and `diff`.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use implicata::analysis::{Diff, Mining, RuleSet};
use implicata::app::{App, Data, Target};
use implicata::explore::Exploration;
use implicata::model::{Rule, Snapshot, View};
use implicata::report::Report;

use super::commands::mine_view;
use super::options::Limits;
use super::output::Reporter;

/// 1 if a rule is broken. Counts that do not cover the scope decide nothing, and are a failure.
fn verdict(exact: bool, broken: bool) -> Result<ExitCode> {
    if !exact {
        bail!(
            "the counts do not cover the whole scope, so they cannot decide. Check a whole snapshot, or let the endpoint count"
        );
    }
    Ok(ExitCode::from(u8::from(broken)))
}

pub fn check(
    app: &App,
    snapshot: &Snapshot,
    rule: &str,
    threshold: Option<f64>,
    limit: usize,
    reporter: &Reporter,
) -> Result<ExitCode> {
    if !Path::new(rule).is_file() {
        let (evidence, examples) = app.check(snapshot, &snapshot.find_rule(rule)?, limit)?;
        reporter.write(&Report::check(snapshot, &evidence, &examples))?;
        let below = |threshold| {
            evidence.counts.confidence().is_some_and(|confidence| confidence < threshold)
        };
        return threshold
            .map_or(Ok(ExitCode::SUCCESS), |threshold| verdict(evidence.exact, below(threshold)));
    }
    let (rules, exceptions) = app.read_rules(Path::new(rule), snapshot)?;
    if rules.is_empty() {
        bail!("{rule} holds no rule to check");
    }
    let view = View::new(snapshot, rules.iter().flat_map(Rule::attributes))?;
    let mut set = RuleSet::new(&view, rules.iter().map(|rule| view.implication(rule)).collect());
    app.count_rules(&view, &mut set, Duration::MAX);
    App::add_details(&view, &mut set, &exceptions)?;
    let threshold = threshold.unwrap_or(1.0);
    let broken = set.broken(&view, &exceptions, threshold)?;
    let mut report = Report::rules(&view, &set, exceptions);
    report.note_broken(&broken, threshold);
    reporter.write(&report)?;
    verdict(!set.exact.contains(&false), !broken.is_empty())
}

pub fn diff(
    app: &App,
    paths: [&Path; 2],
    target: &Target,
    mining: &Mining,
    limits: &Limits,
    reporter: &Reporter,
) -> Result<()> {
    let sides = [app.load(Some(paths[0]), target)?, app.load(Some(paths[1]), target)?];
    let snapshots = sides.each_ref().map(|(data, _)| data.snapshot());
    if snapshots.iter().any(|s| {
        !s.holds_entities() || s.provenance().wikibase != snapshots[0].provenance().wikibase
    }) {
        bail!("diff needs two snapshots or item lists of the same Wikibase");
    }
    let mut attributes = std::collections::BTreeSet::new();
    for (data, selection) in &sides {
        attributes.extend(data.attributes(selection)?);
        // Without one of its attributes, an accepted rule would turn into another.
        let accepted = data.exploration().map(Exploration::rules).unwrap_or_default();
        attributes.extend(accepted.iter().flat_map(Rule::attributes).cloned());
    }
    if let Some(attribute) = attributes.iter().find(|a| !Diff::can_compare(snapshots, a)) {
        bail!("only one side records {attribute}. Choose what to compare with --attributes");
    }
    let views = [View::new(snapshots[0], &attributes)?, View::new(snapshots[1], &attributes)?];
    let rules = |side: usize| match &sides[side] {
        (Data::Exploration(exploration), _) => anyhow::Ok(
            exploration.rules().iter().map(|rule| views[side].implication(rule)).collect(),
        ),
        (_, selection) => {
            Ok(mine_view(&views[side], selection, mining, limits, &limits.budget())?.1.rules)
        }
    };
    let diff = Diff::new(views.each_ref(), [&rules(0)?, &rules(1)?])?;
    reporter.write(&Report::diff(
        snapshots[0],
        &views[1],
        &diff,
        sides.iter().any(|(data, _)| data.exploration().is_none()).then_some(mining),
    ))
}
