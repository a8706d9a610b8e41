//! The reports that follow given rules through time.

use roaring::RoaringBitmap;
use serde_json::json;

use crate::analysis::{Diff, Exceptions, Night, RuleChange};
use crate::model::{ItemKey, Remedy, Rule, Snapshot, SnapshotError, View};
use crate::report::document::{Body, Cell, Report, Section, Table};
use crate::report::words::{Words, counted, moment, number};

/// The most items that one table names, and the most runs that one shows.
const NAMED: usize = 1000;
const RUNS: usize = 30;

/// Picks some of a change's items.
type Items = fn(&RuleChange) -> RoaringBitmap;

fn broken(change: &RuleChange) -> RoaringBitmap {
    change.newly_refuting.clone()
}

fn mended(change: &RuleChange) -> RoaringBitmap {
    &change.fixed - &change.premise_gone
}

/// Counts as a row of bars. The bars start at zero, so that a small change looks small.
fn bars(counts: &[u64]) -> String {
    let most = counts.iter().max().copied().unwrap_or(0).max(1);
    let bar = |count: &u64| {
        ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((count * 7 + most / 2) / most) as usize]
    };
    counts.iter().map(bar).collect()
}

impl Report {
    /// What became of given rules, with the items by name. `old` is the earlier data, if it is at hand.
    pub fn followed(
        view: &View,
        diff: Diff,
        old: Option<&Snapshot>,
        exceptions: &Exceptions,
    ) -> Result<Self, SnapshotError> {
        let (data, words) = (view.snapshot(), Words(view.snapshot()));
        let sum = |items: Items| diff.rules.iter().map(|own| items(own).len()).sum::<u64>();
        let title = format!(
            "{}: {} fixed, {} newly broken",
            counted(diff.rules.len(), "rule"),
            number(sum(mended)),
            number(sum(broken))
        );
        let mut report = Self::new(title, data);
        old.iter().for_each(|old| report.compared(old, view, &diff));
        if exceptions.iter().next().is_some() {
            report.note(
                "The counts include the items that are excused from a rule. Those are never named.",
            );
        }
        let row = |change: &RuleChange| {
            let counts = [
                change.counts[0].refuting,
                change.counts[1].refuting,
                mended(change).len(),
                broken(change).len() + change.entered.len(),
                change.premise_gone.len() + change.left.len(),
            ];
            let rule = Cell::Text(words.rule(&view.rule(&change.rule)));
            [
                &counts.map(Cell::Count)[..],
                &change.counts.map(|own| Cell::Share(own.confidence())),
                &[rule],
            ]
            .concat()
        };
        let columns = &[
            "against then",
            "now",
            "fixed",
            "came",
            "gone unfixed",
            "held then",
            "holds now",
            "rule",
        ];
        report.table("Rules", columns, diff.rules.iter().map(row));
        for change in diff.rules.iter().filter(|own| own.counts[1].supporting == 0) {
            let rule = words.rule(&view.rule(&change.rule));
            report.note(format!("No item supports {rule}. Check it for a typing error."));
        }
        let lists: [(_, Items); 6] = [
            ("Newly broken", broken),
            ("Against, and new to the data", |own| own.entered.clone()),
            ("No longer against, as the premise is gone", |own| own.premise_gone.clone()),
            ("No longer against, having left the scope", |own| own.left.clone()),
            ("Fixed", mended),
            ("Still against", |own| own.still_refuting.clone()),
        ];
        for (heading, items) in lists {
            let each = diff
                .rules
                .iter()
                .flat_map(|change| items(change).into_iter().map(move |key| (key, change)));
            let row = |(key, change): (u32, &RuleChange)| {
                let item = old
                    .filter(|_| !data.items().contains(key))
                    .unwrap_or(data)
                    .item(ItemKey(key))?;
                let rule = words.sides(&view.rule(&change.rule)).join(" -> ");
                Ok(vec![Cell::Spans(vec![(item.to_string(), item.url)]), Cell::Text(rule)])
            };
            report.table(
                heading,
                &["item", "rule"],
                each.take(NAMED).map(row).collect::<Result<Vec<_>, _>>()?,
            );
            if sum(items) > NAMED as u64 {
                let note = format!(
                    "{heading}: only the first {} of {} are named.",
                    number(NAMED as u64),
                    number(sum(items))
                );
                report.note(Remedy::ChooseFormat("json").after(note));
            }
        }
        report.changes = Some((view.clone(), diff));
        Ok(report)
    }

    /// Adds how `rules` fared in each run, of which this report's is the last.
    pub fn add_trend(&mut self, rules: &[Rule], nights: &[Night]) {
        self.fields(json!({"history": nights, "exact": true}));
        self.note(match nights {
            [.., last, tonight] if last.time == tonight.time => format!(
                "The data is as old as in the last run, of {}. Check that newer data arrives.",
                moment(last.time)
            ),
            [.., last, _] => format!("It is compared with the run of {}.", moment(last.time)),
            _ => "This is the first run, so there is nothing to compare it with yet.".into(),
        });
        if let [earlier @ .., tonight] = nights
            && let Some(last) = earlier.last()
        {
            let is_new = |rule: &&Rule| {
                earlier.iter().all(|night| !night.counts.contains_key(&rule.id().to_string()))
            };
            for rule in rules.iter().filter(is_new) {
                self.note(format!(
                    "New in this run, and so compared with itself: {}.",
                    self.words().rule(rule)
                ));
            }
            if let dropped @ 1.. =
                last.counts.keys().filter(|&id| !tonight.counts.contains_key(id)).count()
            {
                self.note(format!(
                    "The last run had {} that this one does not.",
                    counted(dropped, "rule")
                ));
            }
        }
        let trend = |rule: &Rule| {
            let id = rule.id().to_string();
            let counts = nights
                .iter()
                .filter_map(|night| Some((night.time, night.counts.get(&id)?.refuting)));
            (self.words().sides(rule).join(" -> "), Vec::from_iter(counts))
        };
        self.trends = rules.iter().map(trend).filter(|own| own.1.len() > 1).collect();
        let row = |(rule, points): &crate::report::document::Trend| {
            let points = &points[points.len().saturating_sub(RUNS)..];
            let counts = Vec::from_iter(points.iter().map(|own| own.1));
            let since = Cell::Text(points[0].0.strftime("%F").to_string());
            vec![
                since,
                Cell::Count(counts[0]),
                Cell::Text(bars(&counts)),
                Cell::Count(counts[counts.len() - 1]),
                Cell::Text(rule.clone()),
            ]
        };
        if !self.trends.is_empty() {
            let (columns, rows) = (
                &["first run shown", "against then", "in each run", "now", "rule"],
                self.trends.iter().map(row).collect(),
            );
            self.sections.insert(
                1,
                Section { heading: "Trend".into(), body: Body::Table(Table { columns, rows }) },
            );
        }
    }
}
