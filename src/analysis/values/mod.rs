//! What the values of statements show: rules about them, and likely ones for an item.

mod graph;
mod guess;
mod horn;
mod predictions;
mod support;

pub use graph::Graph;
pub use guess::{Basis, Guess, Guesser};
pub use horn::{HornRule, horn_rules};
pub use predictions::Predictions;
