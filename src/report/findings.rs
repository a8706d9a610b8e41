//! The report of each command.

use serde_json::json;

use super::RuleJson;
use super::model::{Body, Cell, Report, Rules};
use super::words::{self, Words, counted, number, percent};
use crate::analysis::{Evidence, Example, Mining, RuleKind, RuleSet, Withheld, Worklist};
use crate::explore::{
    Completeness, Entry, Explanation, Exploration, Marked, Refresh, Summary, Suspension, Vote,
};
use crate::model::{Attribute, Snapshot, SnapshotError, View};

impl<'a> Report<'a> {
    /// What a snapshot holds, and how many answers an exploration of it has.
    pub fn info(
        snapshot: &'a Snapshot,
        exploration: Option<&Exploration>,
    ) -> Result<Self, SnapshotError> {
        let mut report =
            Self::new(if exploration.is_some() { "Exploration" } else { "Data" }, snapshot);
        let (items, mut coverage) = (snapshot.items().len(), snapshot.coverage(|_| true)?);
        // An exploration can have attributes of its own, which no item of the data has.
        let own = exploration.iter().flat_map(|exploration| exploration.view().attributes());
        coverage.extend(
            own.filter(|attribute| !snapshot.records(attribute)).map(|attribute| (attribute, 0)),
        );
        let attribute = |&(id, items): &(&Attribute, u64)| json!({"id": id, "label": snapshot.label(id), "items": items});
        report.field("attributes", coverage.iter().map(attribute).collect::<Vec<_>>());
        report.field("items", items);
        report.field("content_hash", snapshot.content_hash());
        report.notes.extend(snapshot.content_hash().map(|hash| format!("Content hash: {hash}.")));
        report.field("exact", snapshot.provenance().is_whole());
        report.field("answers", exploration.map_or(0, |exploration| exploration.entries().len()));
        if let Some(exploration) = exploration {
            let (answers, standing) =
                (counted(exploration.entries().len(), "answer"), exploration.standing().count());
            report.note(format!(
                "{answers}, {standing} standing, on {}.",
                counted(exploration.view().attributes().len(), "attribute")
            ));
            report.field("standing", standing);
            report.field("explored", exploration.view().attributes());
            report.field("settings", exploration.settings());
        }
        coverage.sort_by_key(|&(_, items)| std::cmp::Reverse(items));
        let row = |&(id, count): &(&Attribute, u64)| {
            let share = (items > 0).then(|| count as f64 / items as f64);
            vec![
                Cell::Count(count),
                Cell::Share(share),
                Cell::Text(id.to_string()),
                Cell::Text(snapshot.label(id)),
            ]
        };
        report.table(
            &counted(coverage.len(), "attribute"),
            &["items", "share", "id", "label"],
            coverage.iter().map(row),
        );
        Ok(report)
    }

    /// The evidence for one rule.
    pub fn check(snapshot: &'a Snapshot, evidence: &Evidence, examples: &[Example]) -> Self {
        let (words, counts) = (Words(snapshot), evidence.counts);
        let mut report = Self::new(words.rule(&evidence.rule), snapshot);
        report.fields(RuleJson::new(snapshot, evidence, examples));
        report.note(words.extent(evidence));
        let [supporting, refuting, no_value] =
            [counts.supporting, counts.refuting, counts.no_value].map(number);
        let confidence = words::confidence(counts, evidence.exact);
        let part = |(attribute, counts): (_, &crate::fca::Counts)| {
            let cells = [counts.supporting, counts.refuting, counts.no_value].map(Cell::Count);
            [
                &cells[..],
                &[Cell::Share(counts.confidence()), Cell::Text(words.attribute(attribute))],
            ]
            .concat()
        };
        report.table(
            &format!("{supporting} supporting, {refuting} refuting, {no_value} with no value: confidence {confidence}"),
            &["present", "missing", "no value", "confidence", "attribute"],
            evidence.rule.conclusion.iter().zip(&evidence.parts).map(part),
        );
        let several = evidence.rule.conclusion.len() > 1;
        let example = |example: &Example| {
            let lacks = if several {
                format!(": lacks {}", words.list(&example.lacks))
            } else {
                String::new()
            };
            vec![
                Cell::Item(example.item.clone()),
                Cell::Text(format!("{}{lacks}", example.item.label)),
            ]
        };
        report.table(
            &format!("Refuting ({} of {refuting})", examples.len()),
            &["item", "label"],
            examples.iter().map(example),
        );
        report
    }

    /// Says which attributes were looked at, and which were kept out of conclusions.
    pub(super) fn looked_at(&mut self, view: &View, withheld: &Withheld) {
        let snapshot = view.snapshot();
        let recorded =
            snapshot.attributes().filter(|attribute| !snapshot.is_type(attribute)).count();
        if view.attributes().iter().filter(|attribute| !snapshot.is_type(attribute)).count()
            < recorded
        {
            let chosen = view.attributes().len();
            self.note(format!(
                "Looked at {chosen} of {}. Choose with --attributes or --top.",
                counted(recorded, "attribute")
            ));
        }
        let sensitive = view.names(&withheld.sensitive);
        self.notes.extend(Words(snapshot).withheld(&sensitive));
        self.field("withheld", sensitive);
        let labels = view.attributes().iter().map(|id| (id.to_string(), snapshot.label(id).into()));
        self.field("labels", labels.collect::<serde_json::Map<_, _>>());
    }

    fn thresholds(&mut self, view: &View, mining: &Mining) {
        let thresholds = mining.thresholds(view.context().objects());
        let (support, confidence) =
            (thresholds.min_support, percent(Some(thresholds.min_confidence)));
        self.notes.extend((support > 0).then(|| {
            format!(
                "Rules have support of at least {support} and confidence of at least {confidence}."
            )
        }));
        self.fields(json!({"kind": mining.kind, "min_support": support, "min_confidence": thresholds.min_confidence}));
    }

    /// Says what the counts of `sets` cover.
    pub(super) fn exactness(&mut self, set: &RuleSet) {
        let (exact, whole) = (
            set.exact.iter().filter(|&&exact| exact).count(),
            self.snapshot.provenance().is_whole(),
        );
        self.field("exact", exact == set.exact.len() && (whole || exact > 0));
        self.note(match exact {
            _ if whole || exact == 0 => Words(self.snapshot).coverage(),
            _ => format!("Counts cover the whole scope for {exact} of {}; the others are marked. Thresholds, lift and improvement are the sample's.", counted(set.exact.len(), "rule")),
        });
    }

    /// Says so if the rules' queries reach beyond the data.
    pub(super) fn note_queries(&mut self, set: &RuleSet) {
        if set.details.iter().any(|detail| detail.link.is_some()) {
            self.note_live_query();
        }
    }

    pub(super) fn note_live_query(&mut self) {
        if !matches!(self.snapshot.provenance().source, crate::model::Source::Endpoint { .. }) {
            self.note(
                "A query asks today's Wikidata, and is not limited to the items of this data.",
            );
        }
    }

    /// Mined rules.
    pub fn mined(view: &'a View, set: &'a RuleSet, mining: &Mining, withheld: &Withheld) -> Self {
        let title = match mining.kind {
            RuleKind::Concise => counted(set.rules.len(), "concise rule"),
            RuleKind::Canonical => format!("Canonical basis: {}", counted(set.rules.len(), "rule")),
            RuleKind::Luxenburger => {
                format!("Luxenburger basis: {}", counted(set.rules.len(), "rule"))
            }
        };
        let mut report = Self::new(title, view.snapshot());
        if mining.kind != RuleKind::Concise {
            report.unknown_as_absent(view);
        }
        report.looked_at(view, withheld);
        report.thresholds(view, mining);
        report.exactness(set);
        report.note_queries(set);
        report.section("", Body::Rules(Rules { key: "rules", view, set, answers: &[] }));
        report
    }

    /// Missing statements: `worklist` holds the first of `total`, which is unknown if the search
    /// stopped early. It is `exact` if it is drawn from the whole scope.
    pub fn worklist(
        view: &'a View,
        about: &'a Snapshot,
        worklist: &'a Worklist,
        total: Option<usize>,
        exact: bool,
    ) -> Self {
        let shown = worklist.gaps.len();
        let title = match total {
            Some(total) if total == shown => counted(total, "missing statement"),
            Some(total) => format!(
                "The first {} of {}",
                number(shown as u64),
                counted(total, "missing statement")
            ),
            None => format!("{}, out of more", counted(shown, "missing statement")),
        };
        let mut report = Self::new(title, about);
        report.fields(json!({"total": total, "exact": exact}));
        report.note(if exact {
            "The list is drawn from the whole scope."
        } else {
            "The list covers only the sample. The whole scope has more."
        });
        report.notes.extend(
            (!about.provenance().is_whole()).then(|| "Confidences are the sample's.".into()),
        );
        report.section("", Body::Worklist(view, worklist));
        report
    }

    /// Says that a worklist rests on mined rules, which nobody has confirmed.
    pub fn note_mined(&mut self, view: &View, mining: &Mining, withheld: &Withheld) {
        self.note("These are guesses from mined rules that nobody has confirmed. `implicata explore` asks you first.");
        self.looked_at(view, withheld);
        self.thresholds(view, mining);
    }

    fn marks(&mut self, key: &str, heading: &str, marks: &[Marked], verb: &str) {
        let words = Words(self.snapshot);
        let row = |mark: &Marked| {
            let mut text = match &mark.item {
                Some(item) if mark.described => format!("{} (described by the expert)", item.label),
                Some(item) => words::item(item),
                None => "An anonymous witness".into(),
            };
            text += &match (mark.has.is_empty(), mark.lacks.is_empty()) {
                (false, false) => {
                    format!(" with {} {verb} {}", words.list(&mark.has), words.list(&mark.lacks))
                }
                (_, _) => format!(" {verb} {}", words.list(&[&mark.has[..], &mark.lacks].concat())),
            };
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

    pub(super) fn lines(&mut self, heading: &str, lines: impl IntoIterator<Item = String>) {
        self.table(heading, &["text"], lines.into_iter().map(|line| vec![Cell::Text(line)]));
    }

    /// What an exploration has established.
    pub fn exploration(exploration: &'a Exploration, summary: &'a Summary) -> Self {
        let view = exploration.view();
        let words = Words(view.snapshot());
        let (rules, missing) = (
            counted(summary.answers.len(), "accepted rule"),
            counted(summary.missing, "missing statement"),
        );
        let mut report =
            Self::new(format!("{rules}, {missing}{}", words.within()), view.snapshot());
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

    pub(super) fn unknown_as_absent(&mut self, view: &View) {
        let cells = view.context().unknown_cells();
        self.field("no_value_as_absent", cells);
        self.notes.extend((cells > 0).then(|| {
            format!("{} with no value or `?` count as absent here.", counted(cells, "cell"))
        }));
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
            report.lines(
                &format!("{}: {}", words::status(part.status), words.attribute(&part.attribute)),
                words.verdict(part),
            );
        }
        report
    }

    /// What fetching anew changed.
    pub fn refresh(snapshot: &'a Snapshot, refresh: &Refresh) -> Self {
        let words = Words(snapshot);
        let title = format!(
            "{} fixed, {} newly missing",
            counted(refresh.fixed.len(), "statement"),
            number(refresh.newly_missing.len() as u64)
        );
        let mut report = Self::new(title, snapshot);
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
}
