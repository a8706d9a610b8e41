//! A worklist as a page for Wikidata, within what MediaWiki renders.

use std::io::Write;

use super::error::WriteError;
use super::markup::Markup;
use crate::analysis::{Gap, Reason, Worklist, topic};
use crate::model::{Attribute, Rule, View};
use crate::report::document::Report;
use crate::report::escape::safe_url;
use crate::report::fields::{GuessFields, listed};
use crate::report::templates;
use crate::report::words::{self, counted, number};
use crate::source::sparql::{query_link, refuting_query};

/// A page may look up 500 entities. Each template call is one.
const CALLS: usize = 450;
/// The most lists on a page, so that each has room for some entries.
const LISTS: usize = 30;

/// The entries that lack one attribute for one reason.
struct List<'a> {
    attribute: &'a Attribute,
    reason: &'a Reason,
    gaps: Vec<&'a Gap>,
}

fn calls(text: &str) -> usize {
    text.matches("{{").count()
}

/// The lists by property, in the order of their likeliest entries.
fn lists<'a>(view: &'a View, worklist: &'a Worklist) -> Vec<List<'a>> {
    let mut lists = Vec::<List>::new();
    let mut places = hashbrown::HashMap::new();
    for gap in &worklist.gaps {
        let (attribute, reason) = (gap.lacks(view), worklist.reason(gap));
        let place = *places.entry((gap.attribute, gap.reason)).or_insert_with(|| {
            let is_same = |own: &List| {
                (own.attribute, &own.reason.chain, own.reason.held)
                    == (attribute, &reason.chain, reason.held)
            };
            lists.iter().position(is_same).unwrap_or_else(|| {
                lists.push(List { attribute, reason, gaps: Vec::new() });
                lists.len() - 1
            })
        });
        lists[place].gaps.push(gap);
    }
    let topics = Vec::from_iter(lists.iter().map(|own| topic(own.attribute)));
    lists.sort_by_cached_key(|list| topics.iter().position(|own| *own == topic(list.attribute)));
    lists
}

impl List<'_> {
    fn reason(&self, report: &Report) -> String {
        let steps = self
            .reason
            .chain
            .iter()
            .map(|step| templates::rule(report.words(), &step.towards(self.attribute)));
        let reason = match Vec::from_iter(steps).join(", and ") {
            none if none.is_empty() => "These values were chosen by hand.".into(),
            steps if self.attribute.path().is_some() => format!("Listed as A → B because {steps}."),
            steps => format!("Listed because {steps}."),
        };
        match words::obstacle(self.reason.held) {
            None => reason,
            Some(obstacle) => format!("{reason} '''Check these first.''' {obstacle}"),
        }
    }

    /// Says how many entries are left out, and where they are.
    fn rest(&self, report: &Report, count: usize) -> String {
        let (provenance, rule) = (
            report.snapshot.provenance(),
            Rule::new(self.reason.given(), vec![self.attribute.clone()]),
        );
        let query = refuting_query(provenance, &rule, &report.exceptions.of(&rule));
        let link = safe_url(query.and_then(|query| query_link(provenance, &query)));
        let link = link.map(|url| format!(" [{url} This query] lists all that there are now."));
        format!(
            "{} more did not fit on this page.{}",
            number(count as u64),
            link.unwrap_or_default()
        )
    }
}

pub(super) fn worklist(
    report: &Report,
    view: &View,
    worklist: &Worklist,
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    report
        .preamble()
        .iter()
        .try_for_each(|line| writeln!(out, "{}", Markup::Wikitext.text(line)))?;
    let (words, mut lists) = (report.words(), lists(view, worklist));
    let (mut left, mut leads, mut heading) = (CALLS, Vec::new(), None);
    for list in lists.iter().take(LISTS) {
        let own = topic(list.attribute);
        let title = (heading.as_ref() != Some(&own))
            .then(|| format!("\n== {} ==", templates::attribute(words, &own)));
        let lead = format!("{}\n{}", title.unwrap_or_default(), list.reason(report));
        if left < calls(&lead) + CALLS / 2 {
            break;
        }
        (left, heading) = (left - calls(&lead), Some(own));
        leads.push(lead);
    }
    let unlisted = lists.split_off(leads.len());
    // Short lists come first, so that what they leave of their share goes to the long ones.
    let mut order = Vec::from_iter(0..lists.len());
    order.sort_by_key(|&place| lists[place].gaps.len());
    let mut lines = vec![Vec::new(); lists.len()];
    for (done, &place) in order.iter().enumerate() {
        let mut share = left / (order.len() - done);
        for gap in &lists[place].gaps {
            let guess = GuessFields::of(worklist, gap)?.filter(|own| own.score >= 0.5);
            let guess = guess.map(|own| format!(" (perhaps {})", templates::entity(&own.value)));
            let line = templates::item(&listed(view, worklist, gap)?) + &guess.unwrap_or_default();
            let Some(rest) = share.checked_sub(calls(&line)) else { break };
            (share, left) = (rest, left - calls(&line));
            lines[place].push(line);
        }
    }
    let shown = lines.iter().map(Vec::len).sum::<usize>();
    let part = (shown < worklist.gaps.len())
        .then(|| format!(" This page has room for {}.", number(shown as u64)));
    writeln!(out, "\n'''{}.'''{}", Markup::Wikitext.text(&report.title), part.unwrap_or_default())?;
    for ((list, lead), lines) in lists.iter().zip(leads).zip(lines) {
        writeln!(out, "{lead}")?;
        lines.iter().try_for_each(|line| writeln!(out, "# {line}"))?;
        if lines.len() < list.gaps.len() {
            writeln!(out, "{}", list.rest(report, list.gaps.len() - lines.len()))?;
        }
    }
    if !unlisted.is_empty() {
        writeln!(out, "\n== Further properties ==")?;
    }
    for list in unlisted.iter().take(5 * LISTS) {
        writeln!(
            out,
            "* {}: {}",
            Markup::Wikitext.text(&words.attribute(list.attribute)),
            list.rest(report, list.gaps.len())
        )?;
    }
    if let Some(more @ 1..) = unlisted.len().checked_sub(5 * LISTS) {
        writeln!(out, "* And {}.", counted(more, "further list"))?;
    }
    Ok(())
}
