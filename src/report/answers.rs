//! The reports on explorations: what one has established, and where several agree.

use serde_json::json;

use super::model::{Body, Cell, Report, Rules};
use super::words::{self, Words, and, counted, number};
use crate::explore::{
    Agreement, Claim, Completeness, Entry, Explanation, Exploration, Marked, Merge, Refresh,
    Subject, Summary, Suspension, Vote,
};
use crate::model::Snapshot;

impl<'a> Report<'a> {
    fn marks(&mut self, key: &str, heading: &str, marks: &[Marked], verb: &str) {
        let words = Words(self.snapshot);
        let row = |mark: &Marked| {
            let mut text = match &mark.item {
                Some(item) if mark.described => format!("{} (as described)", item.label),
                Some(item) => words::item(item),
                None => "An anonymous witness".into(),
            };
            text += &match (mark.has.is_empty(), mark.lacks.is_empty()) {
                (false, false) => {
                    format!(" with {} {verb} {}", words.list(&mark.has), words.list(&mark.lacks))
                }
                (_, _) => format!(" {verb} {}", words.list(&[&mark.has[..], &mark.lacks].concat())),
            };
            text += &words::attribution(&mark.by);
            text.extend(mark.item.iter().flat_map(|item| &item.url).map(|url| format!(" {url}")));
            vec![Cell::Count(mark.answer as u64), Cell::Text(text)]
        };
        self.table(heading, &["answer", "finding"], marks.iter().map(row));
        self.field(key, marks);
    }

    fn suspended(&mut self, suspended: &[Suspension]) {
        let row = |s: &Suspension| vec![Cell::Count(s.answer as u64), Cell::Text(s.cause.clone())];
        self.table("Suspended by newer data", &["answer", "cause"], suspended.iter().map(row));
        self.field("suspended", suspended);
    }

    /// What an exploration has established.
    pub fn exploration(exploration: &'a Exploration, summary: &'a Summary) -> Self {
        let view = exploration.view();
        let words = Words(view.snapshot());
        let (rules, missing) = (
            counted(summary.answers.len(), "accepted rule"),
            counted(summary.missing, "missing statement"),
        );
        let title = match exploration.subject() {
            Subject::Attributes => format!("{rules}, {missing}{}", words.within()),
            Subject::Objects => format!("{rules} between objects"),
        };
        let mut report = Self::new(title, view.snapshot());
        report.field("missing_exact", view.snapshot().provenance().is_whole());
        report.exceptions = exploration.exceptions();
        report.looked_at(view, &exploration.withheld());
        report.exactness(&summary.rules);
        report.note_queries(&summary.rules);
        if exploration.settings().closed_world {
            report.note("Closed world: every absence in the data counts as confirmed.");
            report.unknown_as_absent(view);
        }
        report.note(words::completeness(summary.completeness));
        report.fields(json!({
            "complete": summary.completeness == Completeness::Complete,
            "completeness": summary.completeness,
            "answers": exploration.entries().len(),
            "missing": summary.missing,
            "skipped": summary.skipped,
            "muted": summary.muted,
            "open": summary.open,
        }));
        report.section(
            "Rules as accepted",
            Body::Rules(Rules {
                key: "rules",
                view,
                set: &summary.rules,
                answers: &summary.answers,
            }),
        );
        report.section(
            "Their canonical basis",
            Body::Rules(Rules { key: "basis", view, set: &summary.basis, answers: &[] }),
        );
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
        let row =
            |entry: &&Entry| vec![Cell::Count(entry.number as u64), Cell::Text(words.entry(entry))];
        report.table(
            "Proposals, which count for nothing until confirmed",
            &["answer", "proposal"],
            proposals.iter().map(row),
        );
        report.field("proposals", proposals);
        report.field("subject", exploration.subject());
        let muted = summary
            .muted
            .iter()
            .map(|attribute| format!("anything -> {}", words.attribute(attribute)));
        report.lines("Skipped", summary.skipped.iter().map(|step| words.step(step)).chain(muted));
        report.lines("Next to ask", summary.open.iter().map(|rule| words.rule(rule)));
        report
    }

    fn dissent(&mut self, exploration: &Exploration) {
        let words = Words(self.snapshot);
        let dissent: Vec<_> = exploration
            .standing()
            .flat_map(|entry| entry.dissent().map(move |vote| (entry, vote)))
            .collect();
        let row = |(entry, vote): &(&Entry, &Vote)| {
            let text = format!(
                "{} voted {}. The answer: {}",
                vote.name,
                words.vote(vote),
                words.entry(entry)
            );
            vec![Cell::Count(entry.number as u64), Cell::Text(text)]
        };
        self.table("Dissent", &["answer", "vote"], dissent.iter().map(row));
        let fields = |(entry, vote): &(&Entry, &Vote)| json!({"answer": entry.number, "vote": vote, "votes": entry.by.votes.len()});
        self.field("dissent", Vec::from_iter(dissent.iter().map(fields)));
    }

    /// Where a rule stands, and the answers behind that.
    pub fn why(snapshot: &'a Snapshot, explanation: &Explanation) -> Self {
        let words = Words(snapshot);
        let mut report = Self::new(
            format!("{}: {}", words::status(explanation.status), words.rule(&explanation.rule)),
            snapshot,
        );
        report.fields(explanation);
        for part in &explanation.parts {
            report.lines(&words.heading(part), words.verdict(part));
        }
        report
    }

    /// What fetching anew changed.
    pub fn refresh(snapshot: &'a Snapshot, refresh: &Refresh) -> Self {
        let words = Words(snapshot);
        let title = format!(
            "{} fixed, {} newly missing{}",
            counted(refresh.fixed.len(), "statement"),
            number(refresh.newly_missing.len() as u64),
            words.within()
        );
        let mut report = Self::new(title, snapshot);
        report.notes.extend((!snapshot.provenance().is_whole()).then(|| "Only the sampled items are compared. `implicata missing` lists what the whole scope still lacks.".into()));
        report.note(format!(
            "{} entered and {} left. {} more left the worklist unfixed.",
            counted(refresh.entered as usize, "item"),
            refresh.left,
            refresh.lapsed
        ));
        report.fields(
            json!({"entered": refresh.entered, "left": refresh.left, "lapsed": refresh.lapsed}),
        );
        for (key, heading, gaps) in [
            ("fixed", "Fixed", &refresh.fixed),
            ("newly_missing", "Newly missing", &refresh.newly_missing),
        ] {
            report.field(
                key,
                gaps.iter()
                    .map(|(item, attribute)| json!({"item": item, "attribute": attribute}))
                    .collect::<Vec<_>>(),
            );
            let row = |(id, attribute): &(String, _)| {
                vec![
                    Cell::Text(snapshot.page(id).unwrap_or(id.clone())),
                    Cell::Text(words.attribute(attribute)),
                ]
            };
            report.table(heading, &["item", "attribute"], gaps.iter().map(row));
        }
        report.suspended(&refresh.suspended);
        report.field("reopened", &refresh.reopened);
        report.lines(
            "Counterexamples that no longer hold",
            refresh.reopened.iter().map(|step| words.step(step)),
        );
        report
    }

    /// Where several experts agree, and where they clash.
    pub fn merge(merge: &'a Merge) -> Self {
        let words = Words(merge.snapshot());
        let group = |agreement| {
            Vec::from_iter(merge.claims.iter().filter(|claim| claim.agreement == agreement))
        };
        let [all, some, clashes] = [Agreement::All, Agreement::Some, Agreement::Clash].map(group);
        let title = format!(
            "{} accepted by all, {} by some, {} in a clash",
            counted(all.len(), "rule"),
            some.len(),
            clashes.len()
        );
        let mut report = Self::new(title, merge.snapshot());
        report.note(format!("Experts: {}.", and(merge.experts.iter().cloned())));
        report.notes.extend((!merge.disputed.is_empty()).then(|| {
            format!(
                "They describe {} differently. Each version is kept.",
                and(merge.disputed.iter().cloned())
            )
        }));
        report.notes.extend(
            (!merge.unshared.is_empty())
                .then(|| format!("Not everyone explored {}.", words.list(&merge.unshared))),
        );
        report.notes.extend(merge.has_objects.then(|| {
            "Answers about objects, and the attributes that they describe, are not merged.".into()
        }));
        report.notes.extend((merge.left_out > 0).then(|| {
            format!("The first exploration's data contradicts {}, or lacks their attributes. Those are compared, but not tried together or saved.", counted(merge.left_out, "answer"))
        }));
        report.fields(json!({"experts": merge.experts, "all": all, "some": some, "clashes": clashes, "disputed": merge.disputed, "left_out": merge.left_out}));
        let row = |claim: &Claim| {
            let mut text = words.rule(&claim.rule);
            if claim.agreement != Agreement::All {
                text += &format!(". Accepted by {}", and(claim.accepted_by.iter().cloned()));
            }
            if let Some(witness) = &claim.witness {
                let by = if claim.refuted_by.is_empty() {
                    "the answers together".into()
                } else {
                    and(claim.refuted_by.iter().cloned())
                };
                text += &format!("; refuted by {by}: {}", words.lacking(witness));
                let through = witness.chain.iter().filter(|step| step.rule != claim.rule);
                text.extend(through.map(|step| format!(", given {}", words.rule(&step.rule))));
            }
            let agreement = ["all", "some", "clash"][claim.agreement as usize];
            vec![Cell::Text(agreement.into()), Cell::Text(text)]
        };
        report.table(
            "Rules",
            &["agreement", "rule"],
            [all, some, clashes].concat().into_iter().map(row),
        );
        report
    }
}
