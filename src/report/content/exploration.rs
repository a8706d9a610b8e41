//! The reports on one exploration: what it has established, why, and what fresh data changed.

use serde_json::json;

use crate::analysis::Exceptions;
use crate::explore::{
    Cast, Completeness, Departure, Entry, Explanation, Exploration, Marked, Moved, Refresh,
    Subject, Summary, Suspension, Vote,
};
use crate::model::{Item, Snapshot};
use crate::report::document::{Body, Cell, Report, Rules, Table};
use crate::report::fields::SuspensionFields;
use crate::report::words::{self, Words, counted, number};

/// A text, followed by the address of its item as a link.
fn with_page(text: String, page: Option<String>) -> Cell {
    let page = page.into_iter().flat_map(|url| [(" ".into(), None), (url.clone(), Some(url))]);
    Cell::Spans([(text, None)].into_iter().chain(page).collect())
}

impl Report {
    fn marks(&mut self, key: &str, heading: &str, marks: &[Marked], verb: &str) {
        let words = self.words();
        let row = |mark: &Marked| {
            let mut text = match &mark.item {
                Some(item) if mark.described => format!("{} (as described)", item.label),
                Some(item) => item.to_string(),
                None => "An unnamed case".into(),
            };
            text += &match (mark.has.is_empty(), mark.lacks.is_empty()) {
                (false, false) => {
                    format!(" with {} {verb} {}", words.list(&mark.has), words.list(&mark.lacks))
                }
                (_, _) => format!(" {verb} {}", words.list(&[&mark.has[..], &mark.lacks].concat())),
            };
            text += &words::attribution(&mark.by);
            vec![
                Cell::Count(mark.answer.0 as u64),
                with_page(text, mark.item.as_ref().and_then(|item| item.url.clone())),
            ]
        };
        self.table(heading, &["answer", "finding"], Vec::from_iter(marks.iter().map(row)));
        self.field(key, marks);
    }

    fn suspended(&mut self, suspended: &[Suspension]) {
        let suspended =
            Vec::from_iter(suspended.iter().map(|own| SuspensionFields::new(self.words(), own)));
        let row = |s: &SuspensionFields| {
            vec![Cell::Count(s.answer.0 as u64), Cell::Text(s.cause.clone())]
        };
        self.table("Suspended by newer data", &["answer", "cause"], suspended.iter().map(row));
        self.field("suspended", suspended);
    }

    /// What an exploration has established.
    pub fn exploration(
        exploration: &Exploration,
        summary: Summary,
        exceptions: Exceptions,
        with_basis: bool,
    ) -> Self {
        let (view, subject, gaps) =
            (&summary.view, exploration.perspective().subject, exploration.missing());
        let words = Words(view.snapshot());
        let (rules, missing) =
            (counted(summary.answers.len(), "accepted rule"), counted(gaps, "missing statement"));
        let title = match subject {
            Subject::Attributes => format!("{rules}, {missing}{}", words.within()),
            Subject::Objects => format!("{rules} between objects"),
        };
        let mut report = Self::new(title, view.snapshot());
        report.field("missing_exact", view.snapshot().provenance().is_whole());
        report.exceptions = exceptions;
        let (attributes, withheld) = exploration.situation().withheld();
        report.looked_at(
            view,
            &super::data::LookedAt::new(
                &attributes,
                &withheld,
                exploration.situation().is_open_to_all(),
            ),
        );
        report.exactness(&summary.rules);
        if exploration.journal().settings.closed_world {
            report.note("Closed world: every absence in the data counts as confirmed.");
            report.unknown_as_absent(view);
        }
        report.note(words::completeness(summary.completeness));
        report.fields(json!({
            "complete": summary.completeness == Completeness::Complete,
            "completeness": summary.completeness,
            "answers": exploration.log().len(),
            "missing": gaps,
            "skipped": summary.skipped,
            "muted": summary.muted,
            "open": summary.open,
        }));
        let rules =
            |key, set, answers| Body::Rules(Rules { key, view: view.clone(), set, answers });
        report.section("Rules as accepted", rules("rules", summary.rules, summary.answers));
        if with_basis {
            report.section("Their canonical basis", rules("basis", summary.basis, Vec::new()));
        }
        report.marks("counterexamples", "Counterexamples", &summary.counterexamples, "lacks");
        report.marks("exceptions", "Exceptions", &summary.exceptions, "is excused from");
        report.marks(
            "to_check",
            "Statements to check or remove",
            &summary.to_check,
            "should not have",
        );
        report.suspended(&summary.suspended);
        report.dissent(exploration);
        let proposals = exploration.proposals();
        let row = |entry: &&Entry| {
            vec![Cell::Count(entry.number.0 as u64), Cell::Text(words.entry(entry))]
        };
        report.table(
            "Proposals, which count for nothing until confirmed",
            &["answer", "proposal"],
            proposals.iter().map(row),
        );
        report.field("proposals", proposals);
        report.field("subject", subject);
        let muted = summary
            .muted
            .iter()
            .map(|attribute| format!("anything -> {}", words.attribute(attribute)));
        report.lines(
            "Skipped",
            &["rule"],
            summary.skipped.iter().map(|step| words.step(step)).chain(muted),
        );
        report.lines("Next to ask", &["rule"], summary.open.iter().map(|rule| words.rule(rule)));
        report
    }

    fn dissent(&mut self, exploration: &Exploration) {
        let words = Words(exploration.view().snapshot());
        let dissent: Vec<_> = exploration
            .in_force()
            .into_iter()
            .flat_map(|entry| entry.dissent().map(move |vote| (entry, vote)))
            .collect();
        let row = |(entry, vote): &(&Entry, &Vote)| {
            let text = format!(
                "{} voted {}. The answer: {}",
                vote.name,
                words.vote(vote),
                words.entry(entry)
            );
            let page = vote.item.as_ref().and_then(|name| words.0.page(Item::split(name).0));
            vec![Cell::Count(entry.number.0 as u64), with_page(text, page)]
        };
        self.table("Dissent", &["answer", "vote"], dissent.iter().map(row));
        let fields = |(entry, vote): &(&Entry, &Vote)| json!({"answer": entry.number, "vote": vote, "votes": entry.by.votes.len()});
        self.field("dissent", Vec::from_iter(dissent.iter().map(fields)));
        let waiting = exploration.objections().into_iter().filter(|own| !own.is_set_aside);
        let waiting = Vec::from_iter(waiting.map(|own| own.cast));
        let line = |cast: &Cast| {
            format!(
                "{} voted {}, on {}",
                cast.vote.name,
                words.vote(&cast.vote),
                words.rule(&cast.question)
            )
        };
        self.lines("Counterexamples that wait for the host", &["vote"], waiting.iter().map(line));
        let fields = |cast: &Cast| json!({"question": cast.question, "vote": cast.vote});
        self.field("objections", Vec::from_iter(waiting.iter().map(fields)));
    }

    /// Where a rule stands, and the answers behind that.
    pub fn why(snapshot: &Snapshot, explanation: &Explanation) -> Self {
        let words = Words(snapshot);
        let mut report = Self::new(
            format!("{}: {}", words::status(explanation.status), words.rule(&explanation.rule)),
            snapshot,
        );
        report.fields(explanation);
        let mut rows = Vec::new();
        for part in &explanation.parts {
            report.lines(&words.heading(part), &["reason"], words.verdict(part));
            let row = |reason| {
                [reason, part.attribute.to_string(), words::status(part.status).to_lowercase()]
            };
            rows.extend(
                words.verdict(part).into_iter().map(|reason| row(reason).map(Cell::Text).into()),
            );
        }
        report.main_table = Some(Table { columns: &["reason", "attribute", "status"], rows });
        report
    }

    /// What fetching anew changed.
    pub fn refresh(snapshot: &Snapshot, refresh: &Refresh) -> Self {
        let words = Words(snapshot);
        let lapsed = match refresh.lapsed.len() {
            0 => String::new(),
            count => format!(", {} gone unfixed", number(count as u64)),
        };
        let title = format!(
            "{} fixed, {} newly missing{lapsed}{}",
            counted(refresh.fixed.len(), "statement"),
            number(refresh.newly_missing.len() as u64),
            if refresh.is_whole { "" } else { ", as far as was compared" }
        );
        let mut report = Self::new(title, snapshot);
        if refresh.confirmed + refresh.brought_back.len() > 0 {
            let [confirmed, back] =
                [refresh.confirmed, refresh.brought_back.len()].map(|own| number(own as u64));
            report.note(format!("Of what was marked as done, {confirmed} confirmed and {back} back on the worklist. A query service may take a few minutes to show an edit."));
        }
        if refresh.entered + refresh.left > 0 {
            report.note(format!(
                "{} entered the data and {} left it.",
                counted(refresh.entered as usize, "item"),
                refresh.left
            ));
        }
        report.fields(json!({
            "entered": refresh.entered, "left": refresh.left, "lapsed": refresh.lapsed.len(),
            "confirmed": refresh.confirmed, "exact": refresh.is_whole,
        }));
        let row = |Moved { item, attribute, departure }: &Moved| {
            let cause = match departure {
                None => String::new(),
                Some(Departure::LeftScope) => {
                    ". It was deleted or merged, or has left the scope".into()
                }
                Some(Departure::NoValue) => ". It now states that there is no value".into(),
                Some(Departure::PremiseGone(gone)) if gone.is_empty() => {
                    ". Its premise is gone".into()
                }
                Some(Departure::PremiseGone(gone)) => {
                    format!(". It no longer has {}", words.list(gone))
                }
            };
            vec![
                Cell::Item(item.clone()),
                Cell::Text(format!("{}: {}{cause}", item.title(), words.attribute(attribute))),
            ]
        };
        let mut rows = Vec::new();
        for (key, heading, entries) in [
            ("fixed", "Fixed", &refresh.fixed),
            ("brought_back", "Marked as done, but still missing", &refresh.brought_back),
            (
                "left_unfixed",
                "Left the worklist unfixed. Check that this was no vandalism",
                &refresh.lapsed,
            ),
            ("newly_missing", "Newly missing", &refresh.newly_missing),
        ] {
            report.field(key, entries);
            report.table(heading, &["item", "attribute"], entries.iter().map(row));
            rows.extend(
                entries.iter().map(|own| [row(own), vec![Cell::Text(key.into())]].concat()),
            );
        }
        report.main_table = Some(Table { columns: &["item", "attribute", "change"], rows });
        report.suspended(&refresh.suspended);
        report.field("reopened", &refresh.reopened);
        report.lines(
            "Counterexamples that no longer hold",
            &["rule"],
            refresh.reopened.iter().map(|step| words.step(step)),
        );
        report
    }
}
