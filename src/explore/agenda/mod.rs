//! Which question comes next. An agenda holds only work that can be done again from the state.

mod complete;
mod gaps;
mod questions;
mod situation;

pub use questions::{Agenda, Question};
pub use situation::{Motive, Situation, withheld};
