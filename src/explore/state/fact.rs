//! An entry of the log, put on the indices of a table.

use super::table::{Cells, Table};
use crate::explore::error::Error;
use crate::explore::log::{Action, Entry, Outsiders};
use crate::fca::{AttributeSet, Implication};
use crate::model::{AnswerNumber, Position, Row, Rule};

/// An object that answers speak about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Who {
    Item(Position),
    /// An item outside the sample, or an object that the expert described.
    Named(String),
    Anonymous(AnswerNumber),
}

impl Who {
    /// Who has this id or name.
    pub fn of(table: &Table, id: &str) -> Result<Self, Error> {
        Ok(table.view.find(id)?.map_or_else(|| Self::Named(id.into()), Self::Item))
    }
}

#[derive(Debug)]
pub enum Effect {
    Rule(Implication),
    /// The cells of `marked` replace those that the object had before.
    Mark {
        who: Who,
        recorded: Cells,
        marked: Cells,
    },
    Skip(Implication),
    Mute(AttributeSet),
    Revisit,
    Add,
    Nothing,
}

#[derive(Debug)]
pub struct Fact {
    pub number: AnswerNumber,
    pub effect: Effect,
    /// The question that it answered, as far as that is still under exploration.
    pub question: Option<Implication>,
    /// The attributes that it keeps under exploration.
    pub attributes: AttributeSet,
}

impl Fact {
    /// It fails if the entry claims something about an attribute that the table has not loaded.
    pub fn new(table: &Table, outsiders: &Outsiders, entry: &Entry) -> Result<Self, Error> {
        let (view, none) = (&table.view, Cells::default());
        // A skip also covers smaller premises, so it loses nothing with an attribute that is gone.
        let remainder = |rule: &Rule| {
            Implication::new(view.loaded(&rule.premise), view.loaded(&rule.conclusion))
        };
        let mark = |id: &str, stored: Option<&Row>, marked| {
            let (who, all) = (Who::of(table, id)?, view.attributes());
            let stored = || {
                let mut row = stored?.clone();
                row.add_derived(all, &[]);
                Some(row)
            };
            let recorded = match who {
                Who::Item(item) => table.recorded(item),
                _ => outsiders
                    .get(id)
                    .map(|own| own.row(all))
                    .or_else(stored)
                    .map_or_else(Cells::default, |row| {
                        table.cells(view.loaded(&row.has), view.loaded(&row.no_value))
                    }),
            };
            Ok::<_, Error>(Effect::Mark { who, recorded, marked })
        };
        let effect = match &entry.action {
            Action::Accept { rule } => Effect::Rule(view.implication(rule)?),
            Action::Counterexample { item, lacks, row } => {
                mark(item, Some(row), Cells { lacks: view.set(lacks)?, ..none })?
            }
            Action::Witness { name, has, lacks } => Effect::Mark {
                who: name.clone().map_or(Who::Anonymous(entry.number), Who::Named),
                recorded: name
                    .as_ref()
                    .and_then(|name| table.crossed.get(name))
                    .cloned()
                    .unwrap_or_default(),
                marked: Cells { has: view.set(has)?, lacks: view.set(lacks)?, ..none },
            },
            Action::Exception { item, lacks: cells, row }
            | Action::Wrong { item, has: cells, row } => {
                mark(item, row.as_ref(), Cells { excused: view.set(cells)?, ..none })?
            }
            Action::Skip { rule } => Effect::Skip(remainder(rule)),
            Action::Mute { attributes } => Effect::Mute(view.loaded(attributes)),
            Action::Revisit => Effect::Revisit,
            Action::Add { .. } => Effect::Add,
            Action::Value { .. }
            | Action::Done { .. }
            | Action::Later { .. }
            | Action::Reject { .. }
            | Action::Undo { .. }
            | Action::Lost => Effect::Nothing,
        };
        let (question, attributes) =
            (entry.question.as_ref().map(remainder), view.set(entry.attributes())?);
        Ok(Self { number: entry.number, effect, question, attributes })
    }
}
