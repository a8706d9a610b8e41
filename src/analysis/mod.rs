//! Snapshot in, findings out: which attributes to look at, evidence, rules and gaps.

mod evidence;
mod rules;
mod select;
mod sensitive;
mod worklist;

pub use evidence::{Evidence, Example, Examples};
pub(crate) use rules::certainty;
pub use rules::{Mining, RuleKind, RuleSet};
pub use select::{Selection, choose_attributes};
pub use sensitive::{Withheld, is_sensitive};
pub use worklist::{Gap, Reason, Step, Worklist};
