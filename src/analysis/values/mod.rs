//! What the values of statements show: rules about them, and likely ones for an item.

mod constants;
mod finding;
mod graph;
mod guess;
mod horn;
mod paths;
mod profile;
mod route;
mod support;
mod survey;

pub use finding::ValueFinding;
pub use graph::Graph;
pub use guess::{Basis, Guess, Guesser};
pub use horn::{HornRule, horn_rules};
pub use route::Route;
pub use survey::value_rules;
