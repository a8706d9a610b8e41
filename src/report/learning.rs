//! The reports on what examples teach, and on what several experts think.

use serde_json::{Value, json};

use super::RuleJson;
use super::model::{Body, Cell, Report};
use super::words::{self, Words, and, counted, number};
use crate::analysis::{Branch, Condition, Description, Evidence, Feature};
use crate::explore::{Agreement, Claim, Merge};
use crate::model::{Attribute, Scope, Snapshot, SnapshotError};

impl Words<'_> {
    fn condition(self, Condition { feature, holds }: &Condition) -> String {
        let class = |class: String| words::labelled(self.0.term(class.clone()), &class);
        let not = if *holds { "" } else { " not" };
        match feature {
            Feature::Class(own) => format!("is{not} in the class {}", class(own.to_string())),
            Feature::Attribute(own @ Attribute::Value(_, value)) if self.0.is_type(own) => {
                format!("is{not} an instance of {}", class(value.to_string()))
            }
            Feature::Attribute(own) if *holds => format!("has {}", self.0.label(own)),
            Feature::Attribute(own) => format!("lacks {}", self.0.label(own)),
        }
    }

    /// What the items of a branch have in common, as the rest of a sentence that starts with "it".
    pub fn branch(self, branch: &Branch) -> String {
        match branch.conditions.is_empty() {
            true => "is in the data".into(),
            false => and(branch.conditions.iter().map(|condition| self.condition(condition))),
        }
    }

    /// What a description selects.
    pub fn description(self, description: &Description) -> String {
        let ways: Vec<_> = description.selecting().map(|branch| self.branch(branch)).collect();
        format!("Every {} that {}", self.noun(), ways.join("; or that "))
    }
}

/// A scope of one class at most, as it is typed on the command line.
fn options(scope: &Scope) -> String {
    let each = |name: &str, attributes: &[Attribute]| {
        Vec::from_iter(
            attributes.iter().map(|a| format!("--{name} {}", words::argument(&a.quoted()))),
        )
    };
    let classes = scope.classes.iter().flatten().map(|class| format!("--class {class}")).collect();
    [classes, each("where", &scope.with), each("without", &scope.without)].concat().join(" ")
}

/// Descriptions, and what is to be shown of one of them.
#[derive(Clone, Debug)]
pub struct Likeness {
    /// The descriptions, each with its SPARQL query if it has one.
    pub descriptions: Vec<(Description, Option<String>)>,
    /// The position of the one to show.
    pub chosen: usize,
    /// How many of its items to list.
    pub limit: usize,
    /// The keys of the items whose branches are shown.
    pub explained: Vec<u32>,
}

impl<'a> Report<'a> {
    /// What a few examples have in common.
    pub fn like(snapshot: &'a Snapshot, likeness: &Likeness) -> Result<Self, SnapshotError> {
        let (words, (chosen, query)) = (Words(snapshot), &likeness.descriptions[likeness.chosen]);
        let mut report = Self::new(words.description(chosen), snapshot);
        report.note(words.coverage());
        report.field("exact", snapshot.provenance().is_whole());
        let branch = |branch: &Branch| json!({"conditions": branch.conditions, "selects": branch.selects, "items": branch.items.len(), "words": words.branch(branch)});
        let fields = |(description, query): &(Description, _)| {
            json!({
                "words": words.description(description),
                "probability": description.probability,
                "items": description.items().len(),
                "options": description.scope().as_ref().map(options),
                "sparql": query,
                "branches": Vec::from_iter(description.branches.iter().map(branch)),
            })
        };
        report.field("descriptions", Vec::from_iter(likeness.descriptions.iter().map(fields)));
        let row = |((description, _), place): (&(Description, _), u64)| {
            let likely = description
                .probability
                .map_or("tree".into(), |p| words::percent(Some(p.min(0.999))));
            vec![
                Cell::Count(place),
                Cell::Text(likely),
                Cell::Count(description.items().len()),
                Cell::Text(words.description(description)),
            ]
        };
        report.table(
            "Descriptions",
            &["pick", "likely", "items", "description"],
            likeness.descriptions.iter().zip(1..).map(row),
        );
        let verdict =
            |branch: &Branch| Cell::Text(if branch.selects { "yes" } else { "no" }.into());
        if chosen.probability.is_none() {
            let row = |b: &Branch| {
                vec![verdict(b), Cell::Count(b.items.len()), Cell::Text(words.branch(b))]
            };
            report.table(
                "The tree",
                &["selected", "items", "if it"],
                chosen.branches.iter().map(row),
            );
        }
        let (mut rows, mut explained) = (Vec::new(), Vec::<Value>::new());
        for (key, own) in
            likeness.explained.iter().filter_map(|&key| Some((key, chosen.branch(key)?)))
        {
            let item = snapshot.item(key)?;
            rows.push(vec![
                verdict(own),
                Cell::Text(format!("{} {}", words::item(&item), words.branch(own))),
            ]);
            explained.push(json!({"item": item.id, "label": item.label, "selected": own.selects, "branch": branch(own)}));
        }
        report.table("Why", &["selected", "because"], rows);
        report.field("explained", explained);
        if let Some(scope) = chosen.scope().filter(|scope| !scope.is_everything()) {
            report.section("As scope options", Body::Code(options(&scope)));
        }
        if let Some(query) = query {
            report.note_live_query();
            report.section("As SPARQL", Body::Code(query.clone()));
        }
        let all = chosen.items();
        let items: Vec<_> = all
            .iter()
            .take(likeness.limit)
            .map(|key| snapshot.item(key))
            .collect::<Result<_, _>>()?;
        report.table(
            &format!("Selected ({} of {})", number(items.len() as u64), number(all.len())),
            &["item", "label"],
            items.iter().map(|item| vec![Cell::Item(item.clone()), Cell::Text(item.label.clone())]),
        );
        report.fields(json!({"pick": likeness.chosen + 1, "total": all.len(), "selected": items}));
        Ok(report)
    }

    /// Narrower versions of a refuted rule, as questions.
    pub fn repair(snapshot: &'a Snapshot, offers: &[Evidence]) -> Self {
        let words = Words(snapshot);
        let mut report = Self::new(counted(offers.len(), "narrower rule"), snapshot);
        report.note(words.coverage());
        report.notes.extend(offers.is_empty().then(|| words::NO_REPAIR.into()));
        report.field(
            "rules",
            Vec::from_iter(offers.iter().map(|offer| RuleJson::new(snapshot, offer, &[]))),
        );
        let row = |Evidence { rule, counts, .. }: &Evidence| {
            let question = format!("{} [{rule}]", words.full_question(rule));
            vec![
                Cell::Share(counts.confidence()),
                Cell::Count(counts.supporting),
                Cell::Count(counts.refuting),
                Cell::Text(question),
            ]
        };
        report.table(
            "True, but only for…",
            &["holds", "for", "against", "question"],
            offers.iter().map(row),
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
        report.notes.extend((merge.left_out > 0).then(|| {
            format!("The first exploration's data lacks attributes that {} name. Those are compared, but not tried together or saved.", counted(merge.left_out, "answer"))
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
