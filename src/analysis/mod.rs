//! Snapshot in, findings out: evidence, rules, gaps, suggestions and differences.

mod diff;
mod evidence;
mod proposal;
mod rules;
mod select;
mod sensitive;
mod suggest;
mod worklist;

pub use diff::{Diff, Fate, RuleChange};
pub use evidence::{Evidence, Example, Examples};
pub use proposal::Proposal;
pub(crate) use rules::certainty;
pub use rules::{Detail, Exceptions, Mining, RuleKind, RuleSet};
pub use select::{Selection, choose_attributes};
pub use sensitive::{Withheld, is_sensitive};
pub use suggest::{Suggester, Suggestion};
pub use worklist::{Gap, Grouping, Listing, Reason, Step, Worklist};
