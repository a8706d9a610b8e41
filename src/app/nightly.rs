//! A night's run: count some rules on today's data, compare with the last run, and remember this one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::error::{Error, usage};
use super::files::is_exploration;
use super::history::History;
use super::network::Need;
use super::settings::App;
use super::target::Target;
use crate::analysis::{Diff, Night, Present, Standing};
use crate::explore::Background;
use crate::model::{Remedy, Rule, Snapshot, View};
use crate::report::Report;
use crate::report::words::{moment, number};

/// The result of a run.
pub struct Tonight {
    pub report: Report,
    /// The history with this run in it. It is for the caller to save once the report is written,
    /// so that a failure loses no night's changes.
    pub history: History,
    /// How many items break a rule that they did not break in the last run.
    pub newly_broken: u64,
}

/// Why tonight's counts may not be the successors of the last run's. A service that is half loaded
/// would otherwise report that nearly everything is fixed.
fn doubt(last: &Night, tonight: &Night) -> Option<String> {
    let shared = last.counts.iter().filter_map(|(id, then)| Some([then, tonight.counts.get(id)?]));
    let [then, now] = [0, 1].map(|side| {
        shared.clone().map(|own| own[side].supporting + own[side].refuting).sum::<u64>()
    });
    if tonight.time < last.time {
        let [time, earlier] = [tonight.time, last.time].map(moment);
        Some(format!("the data is of {time}, and so older than the last run's, of {earlier}"))
    } else if then >= 20 && 2 * now < then {
        let [now, then] = [now, then].map(number);
        Some(format!(
            "the rules apply to {now} items, against {then} in the last run, so the data may be incomplete"
        ))
    } else {
        None
    }
}

impl App {
    /// Follows the rules at `rules` on DATA, or else on a scope that is fetched: the target's, or
    /// that of the exploration which holds the rules. Data that is older or far smaller than the
    /// last run's is refused unless `is_forced`.
    pub fn nightly(
        &self,
        rules: &Path,
        data: Option<&Path>,
        target: &Target,
        history_path: &Path,
        is_forced: bool,
    ) -> Result<Tonight, Error> {
        let mut history = History::open(history_path)?;
        let (runs, (data, is_current)) =
            (&mut history.runs, self.tonights_data(rules, data, target)?);
        if runs.nights.is_empty() {
            runs.scope = data.provenance().scope.clone();
        } else if runs.scope != data.provenance().scope {
            let cause = Remedy::NameHistory.after("it is the history of another scope");
            return Err(Error::file(history_path, cause));
        }
        let Background { rules, exceptions } = self.followed(rules, &data)?;
        let attributes = || rules.iter().flat_map(Rule::attributes);
        let unrecorded = attributes().find(|own| !Diff::can_compare([&data; 2], own));
        let is_asked = !is_current || unrecorded.is_some() && Self::is_fetched(&data);
        let (data, standings) = match unrecorded {
            _ if is_asked => self.ask_standings(&data, &rules, &runs.last)?,
            Some(own) => {
                return usage(
                    Remedy::FetchAttribute.after(format!("the data does not record {own}")),
                );
            }
            None => {
                let standings = rules.iter().map(|rule| Standing::of(&data, rule));
                (data.clone(), standings.collect::<Result<_, _>>()?)
            }
        };
        let ids = Vec::from_iter(rules.iter().map(|rule| rule.id().to_string()));
        let tonight = Night {
            time: data.provenance().retrieved.unwrap_or_else(jiff::Timestamp::now),
            counts: ids.iter().cloned().zip(standings.iter().map(|own| own.counts)).collect(),
        };
        if let Some(doubt) =
            runs.nights.last().and_then(|last| doubt(last, &tonight)).filter(|_| !is_forced)
        {
            return usage(Remedy::RecordAnyway.after(format!("nothing was recorded: {doubt}")));
        }
        let (view, mut diff) = (&View::new(&data, attributes())?, Diff::default());
        let present = Present { view, rules: rules.len(), exceptions: &exceptions, earlier: None };
        for ((rule, id), now) in rules.iter().zip(&ids).zip(&standings) {
            let before = runs.last.get(id).unwrap_or(now);
            diff.rules.push(present.change(view.implication(rule)?, [before, now])?);
        }
        runs.last.extend(ids.into_iter().zip(standings));
        runs.nights.push(tonight);
        let newly_broken = diff.rules.iter().map(|own| own.newly_refuting.len()).sum();
        let mut report = Report::followed(view, diff, None, &exceptions)?;
        if is_asked {
            report.note("Only the items against a rule, now or at the last run, were fetched. Counts cover the whole scope.");
        }
        report.add_trend(&rules, &runs.nights);
        Ok(Tonight { report, history, newly_broken })
    }

    /// The data of a run, and whether it has all of today's items. If not, its endpoint must be asked.
    fn tonights_data(
        &self,
        rules: &Path,
        path: Option<&Path>,
        target: &Target,
    ) -> Result<(Snapshot, bool), Error> {
        let is_own = path.is_none() && !target.has_scope() && is_exploration(rules)?;
        let data = match path.or(is_own.then_some(rules)) {
            Some(path) => self.load(Some(path), target)?.0.snapshot().clone(),
            // Last night's replies may still be in the cache.
            None => self.fetch_as(Need::Fresh, target, Some(false))?,
        };
        let is_current = !is_own && data.provenance().is_whole();
        match path {
            _ if data.holds_entities() && (is_current || Self::is_fetched(&data)) => {
                Ok((data, is_current))
            }
            Some(path) if data.holds_entities() => Err(Error::file(
                path,
                "it is incomplete or a sample, and would hide items that break a rule. Import it whole",
            )),
            _ => usage(
                "a night's run needs today's items: data from an endpoint, or a whole snapshot after the rules",
            ),
        }
    }

    /// The rules as the endpoint of `data` counts them now, with the items that break one or did so.
    fn ask_standings(
        &self,
        data: &Snapshot,
        rules: &[Rule],
        last: &BTreeMap<String, Standing>,
    ) -> Result<(Snapshot, Vec<Standing>), Error> {
        let (service, like) = (self.service_for(data, Need::Fresh)?, data.provenance());
        let earlier = rules.iter().filter_map(|rule| last.get(&rule.id().to_string()));
        let earlier = Vec::from_iter(BTreeSet::from_iter(earlier.flat_map(Standing::items)));
        let mut draft = self
            .ask(&service, |remote| remote.fetch_refuting(like, rules, &earlier, None))?
            .0
            .to_draft()?;
        draft.terms = data.terms().clone();
        (draft.provenance.sampling, draft.provenance.notes) =
            (crate::model::Sampling::Whole, Vec::new());
        let found = draft.finish();
        let standing = |rule| {
            let counts = self.ask(&service, |remote| remote.count(like, rule))?.counts;
            Ok::<_, Error>(Standing { counts, ..Standing::of(&found, rule)? })
        };
        let standings = rules.iter().map(standing).collect::<Result<_, _>>()?;
        Ok((found, standings))
    }
}
