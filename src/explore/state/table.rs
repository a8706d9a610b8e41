//! The objects and attributes that answers are about. Every index in a state belongs to its table.

use hashbrown::HashMap;

use crate::fca::{AttributeSet, Implications};
use crate::model::{AnswerNumber, Position, View};

/// The three disjoint parts of an object's row. Every other cell is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    /// P(g): recorded or described, and not marked wrong.
    pub has: AttributeSet,
    /// N(g): confirmed absent.
    pub lacks: AttributeSet,
    /// E(g): excused.
    pub excused: AttributeSet,
}

impl Cells {
    pub fn all(&self) -> AttributeSet {
        &(&self.has | &self.lacks) | &self.excused
    }

    /// Moves the cells of `later` to where it puts them.
    pub fn update(&mut self, later: &Self) {
        let moved = later.all();
        for (own, new) in [
            (&mut self.has, &later.has),
            (&mut self.lacks, &later.lacks),
            (&mut self.excused, &later.excused),
        ] {
            *own -= &moved;
            *own |= new;
        }
    }
}

#[derive(Clone, Debug)]
pub struct Table {
    pub view: View,
    /// The rules that hold by the notation or the scope.
    pub given: Implications,
    /// The attributes that are explored whatever the answers.
    pub base: AttributeSet,
    /// Those of them that are loaded only so that they can be asked about.
    pub extra: Vec<crate::model::Attribute>,
    pub closed_world: bool,
    /// The answers in the other direction that describe a column of this table.
    pub crossing: Vec<AnswerNumber>,
    /// The cells that those answers give to objects which were described in this direction.
    pub crossed: HashMap<String, Cells>,
    /// The cells that those answers leave unknown, even in a closed world.
    pub unknown: std::collections::BTreeMap<Position, AttributeSet>,
}

impl Table {
    /// The cells of a row as the data gives it.
    pub fn cells(&self, has: AttributeSet, no_value: AttributeSet) -> Cells {
        match self.closed_world {
            true => Cells { lacks: &self.view.matching(|_| true) - &has, has, ..Cells::default() },
            false => Cells { has, excused: no_value, ..Cells::default() },
        }
    }

    /// The cells of an item before any answer.
    pub fn recorded(&self, item: Position) -> Cells {
        let context = self.view.context();
        let mut cells = self.cells(context.row(item.index()), context.unknown_row(item.index()));
        self.unknown.get(&item).into_iter().for_each(|unknown| cells.lacks -= unknown);
        cells
    }
}
