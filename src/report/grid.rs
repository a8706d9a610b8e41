//! Any section as rows of cells, for the formats that are markup.

use super::lattice;
use super::model::{Body, Cell, Rules, Table};
use super::words::{self, Words};
use crate::model::SnapshotError;

/// A run of text, with where it links to.
pub(super) type Span = (String, Option<String>);

impl Cell {
    /// The cell as people read it, with links.
    pub fn spans(&self) -> Vec<Span> {
        match self {
            Self::Text(text) => vec![(text.clone(), None)],
            Self::Count(count) => vec![(words::number(*count), None)],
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
            Self::Share(share) => Some(share.unwrap_or(-1.0)),
            _ => None,
        }
    }
}

impl Body<'_> {
    pub fn columns(&self) -> &'static [&'static str] {
        match self {
            Self::Rules(_) => {
                &["items with", "should have", "holds", "for", "against", "items against"]
            }
            Self::Worklist(..) => &["item", "missing", "holds", "because"],
            Self::Lattice(_) => lattice::COLUMNS,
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
                let (item, reason) =
                    (view.item(gap.object as usize)?, &worklist.reasons[gap.reason as usize]);
                vec![
                    Cell::Spans(vec![(words::item(&item), item.url)]),
                    Cell::Text(
                        words.attribute(&view.attributes()[gap.attribute as usize])
                            + words::held(reason.held),
                    ),
                    Cell::Share(Some(reason.confidence)),
                    Cell::Text(words.chain(&reason.chain)),
                ]
            }
            Self::Lattice(diagram) => lattice::row(diagram, index),
            Self::Table(table) => table.rows[index].clone(),
            Self::Code(_) => Vec::new(),
        })
    }
}

fn rule_row(rules: &Rules, index: usize) -> Vec<Cell> {
    let (view, rule, counts) =
        (rules.view, &rules.set.rules[index], rules.set.measures[index].counts);
    let side = |side| {
        view.names(side)
            .iter()
            .map(|a| Words(view.snapshot()).attribute(a))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut against = Vec::new();
    if let Some(detail) = rules.set.details.get(index) {
        let examples = detail.examples.iter().map(|item| (item.label.clone(), item.url.clone()));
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
    vec![
        Cell::Text(if rule.premise.is_empty() { "(all)".into() } else { side(&rule.premise) }),
        Cell::Text(side(&rule.conclusion) + &answer.unwrap_or_default() + &sampled),
        Cell::Share(counts.confidence()),
        Cell::Count(counts.supporting),
        Cell::Count(counts.refuting),
        Cell::Spans(against),
    ]
}

/// `text` with each character that `is_special` accepts as a numeric character reference, which
/// HTML, Markdown and wikitext all show as that character and never act on.
pub(super) fn referenced(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in words::inert(text).chars() {
        if is_special(c) { escaped += &format!("&#{};", u32::from(c)) } else { escaped.push(c) }
    }
    escaped
}

/// A link that is safe in any markup: only HTTP, and nothing that could end it early.
pub(super) fn safe_url(url: Option<String>) -> Option<String> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:/#%?=+".contains(&byte);
    url.filter(|url| {
        (url.starts_with("https://") || url.starts_with("http://")) && url.bytes().all(plain)
    })
}
