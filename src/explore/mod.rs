//! Attribute exploration on incomplete data.
//!
//! Data is evidence; only an expert makes a counterexample. An [`Exploration`] joins three parts:
//!
//! - `log` holds what is stored: the data and the answers. It says which answers are in force.
//! - `state` derives from those what is known and what is missing. It is pure.
//! - `agenda` chooses the next question from that state.
//!
//! An `inquiry` holds the last two for one table: that of items, or that of the pairs which rules
//! with `?v` are about. The other modules are uses of these three. `docs/concepts.md` defines the terms.

mod agenda;
mod answer;
mod background;
mod ballot;
mod derive;
mod error;
mod exploration;
mod follow;
mod inquiry;
mod interpret;
mod log;
mod marks;
mod merge;
mod objects;
mod overlap;
mod recover;
mod refresh;
mod review;
mod seen;
mod state;
mod summary;
mod worklist;

pub use agenda::{Motive, Question};
pub use answer::Answer;
pub use background::{Background, covers};
pub use ballot::Objection;
pub use error::{Clash, Conflict, Error, Refusal, Witness};
pub use exploration::{Exploration, Outcome};
pub use log::{
    Action, Attribution, Cast, Cause, Choice, Entry, Journal, Mode, Motion, Origin, Outsider,
    Perspective, Record, Settings, Subject, Suspension, Vote, is_exploration,
};
pub use merge::{Agreement, Claim, Merge};
pub use objects::can_turn;
pub use recover::{Recovery, recover};
pub use refresh::{Departure, Moved, Refresh, WholeScope, refresh};
pub use seen::Seen;
pub use state::{Explanation, Known, Status, Verdict};
pub use summary::{Completeness, Marked, Summary, completeness};
