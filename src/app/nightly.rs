//! A night's run: count some rules on today's data, compare with the last run, and remember this one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::{Error, usage};
use super::files::{is_exploration, read_start};
use super::network::Need;
use super::settings::App;
use super::target::Target;
use crate::analysis::{Diff, Night, Present, Standing};
use crate::explore::Background;
use crate::model::{OutputError, OutputFile, Remedy, Rule, Scope, Snapshot, View};
use crate::report::Report;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 30;

/// What a history file holds. Rules go by their ids.
#[derive(Serialize, Deserialize)]
struct Stored {
    implicata_history: u32,
    scope: Scope,
    nights: Vec<Night>,
    last: BTreeMap<String, Standing>,
}

/// The history with tonight's run in it. It is saved only once the report is written, so that a
/// failure loses no night's changes.
pub struct History(OutputFile, Stored);

impl History {
    pub fn save(&self) -> Result<(), Error> {
        Ok(self.0.write::<OutputError>(|out| Ok(Ok(serde_json::to_writer(out, &self.1)?)))?)
    }
}

fn read(path: &Path) -> Result<Option<Stored>, Error> {
    if !path.exists() {
        return Ok(None);
    }
    match serde_json::from_slice::<Stored>(&read_start(path, MAX_BYTES)?) {
        Ok(stored) if stored.implicata_history == VERSION => Ok(Some(stored)),
        _ => Err(Error::file(
            path,
            Remedy::NameHistory.after("it is no history that this version wrote, or it is damaged"),
        )),
    }
}

impl App {
    /// Follows the rules at `rules` on DATA, or else on a scope that is fetched: the target's, or
    /// that of the exploration which holds the rules.
    pub fn nightly(
        &self,
        rules: &Path,
        data: Option<&Path>,
        target: &Target,
        history: &Path,
    ) -> Result<(Report, History), Error> {
        let (stored, file) = (read(history)?, OutputFile::replacing(history)?);
        let is_own = data.is_none() && !target.has_scope() && is_exploration(rules)?;
        let opened = self.load(if is_own { Some(rules) } else { data }, target)?.0;
        let (data, scope) = (opened.snapshot(), opened.snapshot().provenance().scope.clone());
        let is_asked = is_own || !data.provenance().is_whole();
        if !data.holds_entities() || is_asked && !Self::is_fetched(data) {
            return usage(
                "a night's run needs today's items: data from an endpoint, or a whole snapshot after the rules",
            );
        }
        let new = || Stored {
            implicata_history: VERSION,
            scope: scope.clone(),
            nights: Vec::new(),
            last: BTreeMap::new(),
        };
        let mut stored = stored.unwrap_or_else(new);
        if stored.scope != scope {
            return Err(Error::file(
                history,
                Remedy::NameHistory.after("it is the history of another scope"),
            ));
        }
        let Background { rules, exceptions } = self.followed(rules, data)?;
        let attributes = || rules.iter().flat_map(Rule::attributes);
        let unrecorded = attributes().find(|own| !Diff::can_compare([data; 2], own));
        let is_asked = is_asked || unrecorded.is_some() && Self::is_fetched(data);
        let (data, standings) = match unrecorded {
            _ if is_asked => self.ask_standings(data, &rules, &stored)?,
            Some(own) => {
                return usage(
                    Remedy::FetchAttribute.after(format!("the data does not record {own}")),
                );
            }
            None => (
                data.clone(),
                rules.iter().map(|rule| Standing::of(data, rule)).collect::<Result<_, _>>()?,
            ),
        };
        let view = &View::new(&data, attributes())?;
        let present = Present { view, rules: rules.len(), exceptions: &exceptions, earlier: None };
        let (ids, mut diff) = (rules.iter().map(|rule| rule.id().to_string()), Diff::default());
        for ((rule, id), now) in rules.iter().zip(ids.clone()).zip(&standings) {
            diff.rules.push(
                present
                    .change(view.implication(rule)?, [stored.last.get(&id).unwrap_or(now), now])?,
            );
        }
        stored.last = ids.zip(standings).collect();
        let counts = stored.last.iter().map(|(id, own)| (id.clone(), own.counts)).collect();
        stored.nights.push(Night {
            time: data.provenance().retrieved.unwrap_or_else(jiff::Timestamp::now),
            counts,
        });
        let mut report = Report::followed(view, diff, None, &exceptions)?;
        if is_asked {
            report.note("Only the items against a rule, now or at the last run, were fetched. Counts cover the whole scope.");
        }
        report.add_trend(&rules, &stored.nights);
        Ok((report, History(file, stored)))
    }

    /// The rules as the endpoint of `data` counts them now, with the items that break one or did so.
    fn ask_standings(
        &self,
        data: &Snapshot,
        rules: &[Rule],
        stored: &Stored,
    ) -> Result<(Snapshot, Vec<Standing>), Error> {
        let (service, like) = (self.service_for(data, Need::Fresh)?, data.provenance());
        let earlier =
            Vec::from_iter(BTreeSet::from_iter(stored.last.values().flat_map(Standing::items)));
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
