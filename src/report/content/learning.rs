//! The reports on what examples teach.

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::{Branch, Condition, Description, Evidence, Feature};
use crate::model::{Attribute, Item, ItemKey, Scope, Snapshot, SnapshotError};
use crate::report::document::{Body, Cell, Report};
use crate::report::fields::RuleFields;
use crate::report::words::{self, Words, and, counted, number};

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
    pub explained: Vec<ItemKey>,
}

#[derive(Serialize, JsonSchema)]
pub struct LikeFields {
    descriptions: Vec<DescriptionFields>,
    explained: Vec<Explained>,
    pick: usize,
    total: u64,
    selected: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
struct DescriptionFields {
    words: String,
    probability: Option<f64>,
    items: u64,
    options: Option<String>,
    options_need_data: bool,
    sparql: Option<String>,
    branches: Vec<BranchFields>,
}

#[derive(Serialize, JsonSchema)]
struct BranchFields {
    conditions: Vec<Condition>,
    selects: bool,
    items: u64,
    words: String,
}

#[derive(Serialize, JsonSchema)]
struct Explained {
    #[serde(flatten)]
    item: Item,
    selected: bool,
    branch: BranchFields,
}

impl LikeFields {
    /// `options` writes a scope as it is typed.
    pub fn new(
        snapshot: &Snapshot,
        likeness: &Likeness,
        options: fn(&Scope) -> String,
    ) -> Result<Self, SnapshotError> {
        let (words, chosen) = (Words(snapshot), &likeness.descriptions[likeness.chosen].0);
        let branch = |own: &Branch| BranchFields {
            conditions: own.conditions.clone(),
            selects: own.selects,
            items: own.items.len(),
            words: words.branch(own),
        };
        let description = |(own, query): &(Description, Option<String>)| {
            let scope = own.scope(snapshot)?;
            Ok(DescriptionFields {
                words: words.description(own),
                probability: own.probability,
                items: own.items().len(),
                options: scope.as_ref().map(|(scope, _)| options(scope)),
                options_need_data: scope.is_some_and(|(_, stands_alone)| !stands_alone),
                sparql: query.clone(),
                branches: own.branches.iter().map(branch).collect(),
            })
        };
        let explained = |(key, own): (_, &Branch)| {
            Ok(Explained { item: snapshot.item(key)?, selected: own.selects, branch: branch(own) })
        };
        let (all, decided) = (
            chosen.items(),
            likeness.explained.iter().filter_map(|&key| Some((key, chosen.branch(key)?))),
        );
        Ok(Self {
            descriptions: likeness
                .descriptions
                .iter()
                .map(description)
                .collect::<Result<_, _>>()?,
            explained: decided.map(explained).collect::<Result<_, _>>()?,
            pick: likeness.chosen + 1,
            total: all.len(),
            selected: all
                .iter()
                .take(likeness.limit)
                .map(|key| snapshot.item(ItemKey(key)))
                .collect::<Result<_, _>>()?,
        })
    }
}

impl Report {
    /// What a few examples have in common.
    pub fn like(snapshot: &Snapshot, like: &LikeFields) -> Self {
        let chosen = &like.descriptions[like.pick - 1];
        let mut report = Self::new(&chosen.words, snapshot);
        report.note(Words(snapshot).coverage());
        report.field("exact", snapshot.provenance().is_whole());
        report.fields(like);
        let row = |(own, place): (&DescriptionFields, u64)| {
            let likely =
                own.probability.map_or("tree".into(), |p| words::percent(Some(p.min(0.999))));
            vec![
                Cell::Count(place),
                Cell::Text(likely),
                Cell::Count(own.items),
                Cell::Text(own.words.clone()),
            ]
        };
        report.table(
            "Descriptions",
            &["pick", "likely", "items", "description"],
            like.descriptions.iter().zip(1..).map(row),
        );
        let verdict = |selects| Cell::Text(if selects { "yes" } else { "no" }.into());
        let row = |own: &BranchFields| {
            vec![verdict(own.selects), Cell::Count(own.items), Cell::Text(own.words.clone())]
        };
        report.table(
            "The tree",
            &["selected", "items", "if it"],
            chosen.branches.iter().filter(|_| chosen.probability.is_none()).map(row),
        );
        let row = |own: &Explained| {
            vec![verdict(own.selected), Cell::Text(format!("{} {}", own.item, own.branch.words))]
        };
        report.table("Why", &["selected", "because"], like.explained.iter().map(row));
        if let Some(options) = chosen.options.clone().filter(|options| !options.is_empty()) {
            let heading = if chosen.options_need_data {
                "As options that narrow this data"
            } else {
                "As scope options"
            };
            report.section(heading, Body::Code(options));
        }
        if let Some(query) = &chosen.sparql {
            report.note_live_query();
            report.section("As SPARQL", Body::Code(query.clone()));
        }
        let heading =
            format!("Selected ({} of {})", number(like.selected.len() as u64), number(like.total));
        let row = |item: &Item| vec![Cell::Item(item.clone()), Cell::Text(item.label.clone())];
        report.table(&heading, &["item", "label"], like.selected.iter().map(row));
        report
    }

    /// Narrower versions of a refuted rule, as questions.
    pub fn repair(snapshot: &Snapshot, offers: &[Evidence]) -> Self {
        let words = Words(snapshot);
        let mut report = Self::new(counted(offers.len(), "narrower rule"), snapshot);
        report.note(words.coverage());
        report.notes.extend(offers.is_empty().then(|| words::NO_REPAIR.into()));
        report.field(
            "rules",
            Vec::from_iter(offers.iter().map(|offer| RuleFields::new(snapshot, offer, Vec::new()))),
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
