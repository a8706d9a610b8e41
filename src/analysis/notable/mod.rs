//! Rules, not fame. A well-described item has more of everything, so nearly any two properties go
//! together. A rule is notable when it has far fewer exceptions than the richness of its items
//! would explain. `docs/concepts.md` gives the method.

mod cells;
mod judge;
mod richness;
mod sketch;
mod survey;

pub use sketch::Sketch;
pub use survey::{Survey, Terms};
