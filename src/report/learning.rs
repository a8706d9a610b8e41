//! The reports on what examples teach.

use serde_json::{Value, json};

use super::RuleJson;
use super::model::{Body, Cell, Report};
use super::words::{self, Words, and, counted, number};
use crate::analysis::{Branch, Condition, Description, Evidence, Feature};
use crate::model::{Attribute, Scope, Snapshot, SnapshotError};

impl Words<'_> {
    fn condition(self, Condition { feature, holds }: &Condition) -> String {
        let class = |class: String| words::labelled(self.0.term(class.clone()), &class);
        let not = if *holds { "" } else { " not" };
        match feature {
            Feature::Class(own) => format!("is{not} in the class {}", class(own.to_string())),
            Feature::Attribute(own @ Attribute::Value(_, value)) if self.0.is_type(own) => {
                format!("is{not} directly an instance of {}", class(value.to_string()))
            }
            // A column's name may be a phrase, such as "has limbs".
            Feature::Attribute(own @ Attribute::Named(_)) => {
                format!("is{not} marked \"{}\"", self.0.label(own))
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
            let scope = description.scope(snapshot)?;
            Ok(json!({
                "words": words.description(description),
                "probability": description.probability,
                "items": description.items().len(),
                "options": scope.as_ref().map(|(scope, _)| options(scope)),
                "options_need_data": scope.is_some_and(|(_, stands_alone)| !stands_alone),
                "sparql": query,
                "branches": Vec::from_iter(description.branches.iter().map(branch)),
            }))
        };
        report.field(
            "descriptions",
            likeness.descriptions.iter().map(fields).collect::<Result<Vec<_>, SnapshotError>>()?,
        );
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
        if let Some((scope, stands_alone)) =
            chosen.scope(snapshot)?.filter(|own| !own.0.is_everything())
        {
            report.section(
                if stands_alone { "As scope options" } else { "As options that narrow this data" },
                Body::Code(options(&scope)),
            );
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
}
