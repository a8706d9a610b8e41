//! Snapshot in, findings out: evidence, rules, gaps, suggestions and differences.

mod diagram;
mod diff;
mod evidence;
mod learn;
mod proposal;
mod rules;
mod select;
mod sensitive;
mod suggest;
mod worklist;

pub use diagram::{Diagram, Established, Node};
pub use diff::{Diff, Fate, RuleChange};
pub use evidence::{Evidence, Example, Examples};
pub use learn::{
    Branch, Condition, Description, Emphasis, Feature, LearnError, Lesson, describe, repair,
};
pub use proposal::Proposal;
pub(crate) use rules::certainty;
pub use rules::{Detail, Exceptions, Mining, RuleKind, RuleSet};
pub use select::{Selection, choose_attributes};
pub use sensitive::{Withheld, is_sensitive};
pub use suggest::{Suggester, Suggestion};
pub use worklist::{Gap, Grouping, Listing, Reason, Step, Worklist};
