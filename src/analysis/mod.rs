//! Snapshot in, findings out: evidence, rules, gaps, suggestions and differences.

mod constraint;
mod diagram;
mod diff;
mod edits;
mod evidence;
mod held;
mod learn;
mod listing;
mod notable;
mod numeric;
mod rules;
mod select;
mod sensitive;
mod standing;
mod suggest;
mod tautologies;
mod values;
mod worklist;

pub use constraint::{ConstraintDraft, Objection, Strictness};
pub use diagram::{Diagram, Established, Node};
pub use diff::{Diff, Fate, RuleChange};
pub use edits::{Batch, Edit, Omission, Sources};
pub use evidence::{Evidence, Example, Examples, lacking_any};
pub use held::Prospect;
pub use learn::{
    Branch, Condition, Description, Emphasis, Feature, LearnError, Lesson, describe, ranges, repair,
};
pub use listing::{Listing, topic};
pub use notable::{Sketch, Survey, Terms};
pub(crate) use rules::certainty;
pub use rules::{Detail, Exceptions, Mining, RuleKind, RuleSet};
pub use select::{Selection, choose_attributes};
pub use sensitive::{Withheld, is_sensitive, names_gender};
pub use standing::{Night, Present, Standing};
pub use suggest::{Suggester, Suggestion, network};
pub use values::{Basis, Graph, Guess, Guesser, HornRule, ValueFinding, horn_rules, value_rules};
pub use worklist::{Gap, Grouping, Held, Progress, Reason, Step, Worklist};
