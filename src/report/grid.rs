//! Any section as rows of cells, for the formats that are markup.

use super::document::{Body, Cell, Report, Rules, Section, Span, Table};
use super::fields::{GuessFields, listed};
use super::words::{self, Words};
use crate::analysis::Diagram;
use crate::model::SnapshotError;

/// A report for a page to lay out.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Outline {
    title: String,
    notes: Vec<String>,
    /// Each heading with its number of rows, and the first of those as texts with links.
    sections: Vec<(String, usize, Vec<Vec<Span>>)>,
}

impl Report {
    /// The report with up to `limit` rows of each section.
    pub fn outline(&self, limit: usize) -> Result<Outline, SnapshotError> {
        let section = |Section { heading, body }: &Section| {
            let row = |index| Ok(body.row(index)?.iter().flat_map(Cell::spans).collect());
            Ok((
                heading.clone(),
                body.len(),
                (0..body.len().min(limit)).map(row).collect::<Result<_, _>>()?,
            ))
        };
        let sections = self.sections.iter().map(section).collect::<Result<_, _>>()?;
        Ok(Outline { title: self.title.clone(), notes: self.notes.clone(), sections })
    }
}

impl Cell {
    /// The cell as people read it, with links.
    pub fn spans(&self) -> Vec<Span> {
        match self {
            Self::Text(text) => vec![(text.clone(), None)],
            Self::Count(count) => vec![(words::number(*count), None)],
            Self::Estimate(count) => {
                vec![(count.map_or(String::new(), |own| words::number(own.round() as u64)), None)]
            }
            Self::Share(share) => vec![(words::percent(*share), None)],
            Self::Item(item) => vec![(item.id.clone(), item.url.clone())],
            Self::Spans(spans) => spans.clone(),
        }
    }

    /// The cell without its links.
    pub fn plain(&self) -> String {
        self.spans().into_iter().map(|span| span.0).collect()
    }

    /// Its value, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(*count as f64),
            Self::Share(share) | Self::Estimate(share) => Some(share.unwrap_or(-1.0)),
            _ => None,
        }
    }
}

impl Body {
    pub fn columns(&self) -> &'static [&'static str] {
        match self {
            Self::Rules(rules) if rules.set.expected.is_empty() => {
                &["items with", "should have", "holds", "for", "against", "items against"]
            }
            Self::Rules(_) => &[
                "items with",
                "should have",
                "holds",
                "for",
                "against",
                "expected",
                "items against",
            ],
            Self::Worklist(..) => &["item", "missing", "holds", "because"],
            Self::Lattice(_) => &["concept", "items", "under", "attributes"],
            Self::Table(table) => table.columns,
            Self::Code(_) => &[],
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Rules(rules) => rules.set.rules.len(),
            Self::Worklist(_, worklist) => worklist.gaps.len(),
            Self::Lattice(diagram) => diagram.lattice.concepts.len(),
            Self::Table(table) => table.rows.len(),
            Self::Code(_) => 0,
        }
    }

    pub fn to_table(&self) -> Result<Table, SnapshotError> {
        let rows = (0..self.len()).map(|index| self.row(index)).collect::<Result<_, _>>()?;
        Ok(Table { columns: self.columns(), rows })
    }

    pub fn row(&self, index: usize) -> Result<Vec<Cell>, SnapshotError> {
        Ok(match self {
            Self::Rules(rules) => rule_row(rules, index),
            Self::Worklist(view, worklist) => {
                let (words, gap) = (Words(view.snapshot()), worklist.gaps[index]);
                let (item, reason) = (view.item(gap.item)?, worklist.reason(&gap));
                let own = listed(view, worklist, &gap)?;
                let mut missing = vec![(words.attribute(gap.lacks(view)), None)];
                if let Some((id, label)) = own.value.zip(own.value_label) {
                    missing.extend([
                        (": ".into(), None),
                        (words::labelled(label, &id), own.value_url),
                    ]);
                }
                missing.extend(
                    GuessFields::of(worklist, &gap)?.map(|guess| (format!(": {guess}"), None)),
                );
                missing.push((words::remark(reason), None));
                vec![
                    Cell::Spans(vec![(item.to_string(), item.url)]),
                    Cell::Spans(missing),
                    Cell::Share(Some(reason.confidence)),
                    Cell::Text(words.reason(reason)),
                ]
            }
            Self::Lattice(diagram) => concept_row(diagram, index),
            Self::Table(table) => table.rows[index].clone(),
            Self::Code(_) => Vec::new(),
        })
    }
}

fn rule_row(rules: &Rules, index: usize) -> Vec<Cell> {
    let (view, rule, counts) =
        (&rules.view, &rules.set.rules[index], rules.set.measures[index].counts);
    let side = |side| {
        view.names(side)
            .iter()
            .map(|a| Words(view.snapshot()).in_rule(a))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut against = Vec::new();
    if let Some(detail) = rules.set.details.get(index) {
        let examples = detail.examples.iter().map(|item| (item.title(), item.url.clone()));
        let more = counts.refuting.saturating_sub(detail.examples.len() as u64);
        let examples =
            examples.chain((more > 0).then(|| (format!("{} more", words::number(more)), None)));
        let spans =
            examples.chain(detail.link.iter().map(|link| ("query".into(), Some(link.clone()))));
        against.extend(spans.flat_map(|span| [(" · ".into(), None), span]).skip(1));
    }
    let answer = rules.answers.get(index).map(|number| format!(" [answer {number}]"));
    let sampled = if rules.set.exact[index] {
        String::new()
    } else {
        format!(" [sample: {}]", words::confidence(counts, false))
    };
    let mut cells = vec![
        Cell::Text(if rule.premise.is_empty() { "(all)".into() } else { side(&rule.premise) }),
        Cell::Text(side(&rule.conclusion) + &answer.unwrap_or_default() + &sampled),
        Cell::Share(counts.confidence()),
        Cell::Count(counts.supporting),
        Cell::Count(counts.refuting),
    ];
    cells.extend(
        (!rules.set.expected.is_empty())
            .then(|| Cell::Estimate(rules.set.expected_refuting(index))),
    );
    cells.push(Cell::Spans(against));
    cells
}

fn concept_row(diagram: &Diagram, place: usize) -> Vec<Cell> {
    let (view, concept) = (&diagram.view, &diagram.lattice.concepts[place]);
    let above: Vec<_> = concept.above.iter().map(usize::to_string).collect();
    let labels: Vec<_> =
        view.names(&concept.intent).iter().map(|a| view.snapshot().label(a)).collect();
    vec![
        Cell::Count(place as u64),
        Cell::Count(concept.support),
        Cell::Text(above.join(" ")),
        Cell::Text(labels.join(", ")),
    ]
}
