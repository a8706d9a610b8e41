//! The reports on data: what it holds, its rules, and its gaps.

use serde_json::json;

use crate::analysis::{Evidence, Example, Mining, RuleKind, RuleSet, Withheld, Worklist};
use crate::explore::Exploration;
use crate::model::{Attribute, Item, Path, Remedy, Snapshot, SnapshotError, View};
use crate::report::document::{Body, Cell, Report};
use crate::report::fields::RuleFields;
use crate::report::words::{self, Words, counted, number, percent};

/// How many attributes fit on a screen below the provenance.
const SCREENFUL: usize = 15;

/// Which attributes a search looked at, and which of them it did not conclude.
pub struct LookedAt {
    /// They are not listed if it looked at all.
    chosen: Option<Vec<Attribute>>,
    sensitive: Vec<Attribute>,
    has_deaths: bool,
}

impl LookedAt {
    pub fn new(attributes: &[Attribute], withheld: &Withheld, all: bool) -> Self {
        let sensitive = withheld.sensitive.iter().map(|m| attributes[m].clone()).collect();
        Self {
            chosen: (!all).then(|| attributes.into()),
            sensitive,
            has_deaths: !withheld.deaths.is_empty(),
        }
    }
}

impl Report {
    /// What a snapshot holds, and how many answers an exploration of it has. Unless `all` attributes
    /// are wanted, it lists a screenful.
    pub fn info(
        snapshot: &Snapshot,
        exploration: Option<&Exploration>,
        all: bool,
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
        let count = coverage.len();
        let listed = if all || count <= 2 * SCREENFUL { count } else { SCREENFUL };
        if listed == count {
            report.field("attributes", coverage.iter().map(attribute).collect::<Vec<_>>());
        }
        report.field("items", items);
        report.field("content_hash", snapshot.content_hash());
        report.notes.extend(Words(snapshot).fingerprints());
        report.field("exact", snapshot.provenance().is_whole());
        let (values, around) = (
            snapshot.holds_values() && snapshot.properties().next().is_some(),
            snapshot.holds_neighbours(),
        );
        report.fields(json!({"values": values, "neighbours": around}));
        report.notes.extend(snapshot.holds_entities().then(|| match (values, around) {
            (_, true) => {
                "It holds the values of statements, and what lies around its items.".into()
            }
            (true, false) => "It holds the values of its items' own statements.".into(),
            _ if snapshot.stated_properties().any(|own| snapshot.holds_path(Path::direct(own))) => {
                "It holds the values of some properties only.".into()
            }
            _ => "It holds no values.".into(),
        }));
        report.field("answers", exploration.map_or(0, |exploration| exploration.log().len()));
        if let Some(exploration) = exploration {
            let (answers, standing) =
                (counted(exploration.log().len(), "answer"), exploration.in_force().len());
            report.note(format!(
                "{answers}, {standing} standing, on {}.",
                counted(exploration.view().attributes().len(), "attribute")
            ));
            report.field("standing", standing);
            report.field("explored", exploration.view().attributes());
            report.field("settings", &*exploration.journal().settings);
        }
        coverage.sort_by_key(|&(_, items)| std::cmp::Reverse(items));
        let row = |&(id, count): &(&Attribute, u64)| {
            let share = (items > 0).then(|| count as f64 / items as f64);
            vec![
                Cell::Count(count),
                Cell::Share(share),
                Cell::Text(if all { id.to_string() } else { snapshot.short_id(id) }),
                Cell::Text(snapshot.label(id)),
            ]
        };
        let mut heading = counted(count, "attribute");
        if listed < count {
            heading = format!("The {listed} most frequent of {heading}");
            report.note(
                Remedy::ListAllAttributes.after(format!(
                    "{} are not listed.",
                    counted(count - listed, "rarer attribute")
                )),
            );
        }
        report.table(
            &heading,
            &["items", "share", "id", "label"],
            coverage.iter().take(listed).map(row),
        );
        Ok(report)
    }

    /// The evidence for one rule.
    pub fn check(snapshot: &Snapshot, evidence: &Evidence, examples: &[Example]) -> Self {
        let (words, counts) = (Words(snapshot), evidence.counts);
        let mut report = Self::new(words.rule(&evidence.rule), snapshot);
        report.fields(RuleFields::new(snapshot, evidence, examples.into()));
        report.note(words.extent(evidence));
        report.notes.extend(words.surprise(evidence));
        report.notes.extend(evidence.rule.is_about_pairs().then(|| {
            "Counts are pairs of an item and a value. Each pair against the rule is a statement that it predicts, unless the premise is what is wrong.".into()
        }));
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
            let Item { value, value_label, .. } = &example.item;
            let value =
                value.as_ref().filter(|_| value != value_label).map(|id| format!(" ({id})"));
            vec![
                Cell::Item(example.item.clone()),
                Cell::Text(format!("{}{}{lacks}", example.item.title(), value.unwrap_or_default())),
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
    pub(super) fn looked_at(
        &mut self,
        view: &View,
        LookedAt { chosen, sensitive, has_deaths }: &LookedAt,
    ) {
        let snapshot = view.snapshot();
        let recorded =
            snapshot.attributes().filter(|attribute| !snapshot.is_type(attribute)).count();
        if let Some(chosen) = chosen
            && chosen.iter().filter(|attribute| !snapshot.is_type(attribute)).count() < recorded
        {
            let chosen = chosen.len();
            self.note(
                Remedy::ChooseAttributes
                    .after(format!("Looked at {chosen} of {}.", counted(recorded, "attribute"))),
            );
        }
        Words(snapshot).withheld(sensitive).into_iter().for_each(|note| self.note(note));
        self.field("withheld", sensitive);
        self.notes.extend(has_deaths.then(|| {
            "A death is concluded only from a premise that says that someone has died.".into()
        }));
        let labels = view.attributes().iter().map(|id| (id.to_string(), snapshot.label(id).into()));
        self.field("labels", labels.collect::<serde_json::Map<_, _>>());
    }

    pub(super) fn thresholds(&mut self, view: &View, mining: &Mining) {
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

    /// Says what the counts of `set` cover, and whether its queries reach beyond the data.
    pub(super) fn exactness(&mut self, set: &RuleSet) {
        let (exact, whole) = (
            set.exact.iter().filter(|&&exact| exact).count(),
            self.snapshot.provenance().is_whole(),
        );
        self.field("exact", exact == set.exact.len() && (whole || exact > 0));
        self.note(match exact {
            _ if whole || exact == 0 => self.words().coverage(),
            _ => format!("Counts cover the whole scope for {exact} of {}; the others are marked. Thresholds, lift and improvement are the sample's.", counted(set.exact.len(), "rule")),
            });
        if !set.counted_by.is_empty() {
            self.note(format!(
                "The whole scope was counted by {}.",
                words::and(set.counted_by.clone())
            ));
            self.field("counted_by", &set.counted_by);
        }
        if set.details.iter().flat_map(|own| &own.examples).any(|own| own.value.is_some()) {
            self.note("A rule with ?v counts pairs of an item and a value.");
        }
        if set.expected.iter().any(Option::is_some) {
            self.note("Expected is how many would be against a rule, going only by how well its items are described.");
        }
        if set
            .measures
            .iter()
            .zip(&set.details)
            .any(|(own, detail)| own.counts.refuting > detail.examples.len() as u64)
        {
            self.note(
                Remedy::ListAllRefuting.after("Each rule names only the first items against it."),
            );
        }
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
    pub fn mined(view: &View, set: RuleSet, mining: &Mining, looked_at: &LookedAt) -> Self {
        let title = match mining.kind {
            RuleKind::Notable => counted(set.rules.len(), "notable rule"),
            RuleKind::Values => counted(set.rules.len(), "value rule"),
            RuleKind::Horn => counted(set.rules.len(), "Horn rule"),
            RuleKind::Concise => counted(set.rules.len(), "concise rule"),
            RuleKind::Canonical => format!("Canonical basis: {}", counted(set.rules.len(), "rule")),
            RuleKind::Luxenburger => {
                format!("Luxenburger basis: {}", counted(set.rules.len(), "rule"))
            }
        };
        let mut report = Self::new(title, view.snapshot());
        if mining.kind.is_basis() {
            report.unknown_as_absent(view);
        }
        report.looked_at(view, looked_at);
        report.thresholds(view, mining);
        report.exactness(&set);
        report.section("", Body::rules(view, set));
        report
    }

    /// Missing statements: `worklist` holds the first of `total`, which is unknown if the search
    /// stopped early. It is `exact` if it is drawn from the whole scope.
    pub fn worklist(
        view: &View,
        about: &Snapshot,
        worklist: Worklist,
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
        let held = worklist.gaps.iter().filter(|gap| worklist.reason(gap).held.is_some()).count();
        report.notes.extend((held > 0).then(|| format!("Held, as the item says otherwise: {}. Those are things to check, and are never exported as edits.", number(held as u64))));
        report.section("", Body::Worklist(view.clone(), worklist));
        report
    }

    /// Says that a worklist rests on mined rules, which nobody has confirmed.
    pub fn note_mined(&mut self, view: &View, mining: &Mining, looked_at: &LookedAt) {
        self.note(
            Remedy::Explore(None)
                .after("These are guesses from mined rules that nobody has confirmed."),
        );
        self.looked_at(view, looked_at);
        self.thresholds(view, mining);
    }

    pub(super) fn unknown_as_absent(&mut self, view: &View) {
        let cells = view.context().unknown_cells();
        self.field("no_value_as_absent", cells);
        self.notes.extend((cells > 0).then(|| {
            format!("{} with no value or `?` count as absent here.", counted(cells, "cell"))
        }));
    }
}
