//! Attribute exploration on incomplete data.
//!
//! Data is evidence; only an expert makes a counterexample. An [`Exploration`] is a snapshot plus
//! an append-only log of answers. The accepted rules, the next [`Question`] and the worklist are
//! derived from those two and never stored. `docs/concepts.md` defines the terms.
//!
//! ```
//! use implicata::explore::{Answer, Exploration, Settings};
//!
//! let snapshot = implicata::source::sample();
//! let settings = Settings::new(snapshot.attributes().cloned().collect());
//! let mut exploration = Exploration::new(&snapshot, settings)?;
//! let outcome = exploration.answer(&Answer::rule("P11245 -> P2397"), &Default::default())?;
//! assert_eq!(outcome.found, 146);
//! # Ok::<(), implicata::explore::Error>(())
//! ```

mod answer;
mod background;
mod ballot;
mod complete;
mod completion;
mod dual;
mod error;
mod explain;
mod exploration;
mod gaps;
mod knowledge;
mod log;
mod merge;
mod question;
mod recover;
mod refresh;
mod replay;
mod review;
mod store;
mod summary;

pub use answer::Answer;
pub use background::{Background, Loaded};
pub use ballot::{Ballot, Choice, Vote};
pub use error::Error;
pub use explain::{Conflict, Explanation, Verdict, Witness};
pub use exploration::{Exploration, Outcome};
pub use knowledge::Status;
pub use log::{Action, Attribution, Entry, Guest, Mode, Settings, Subject};
pub use merge::{Agreement, Claim, Merge};
pub use question::{Motive, Question};
pub use recover::{Recovery, recover};
pub use refresh::{Refresh, Suspension};
pub use summary::{Completeness, Known, Marked, Summary};
