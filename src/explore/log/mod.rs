//! What an exploration stores, and the one definition of which answers are in force.

mod entry;
mod file;
mod history;
mod journal;
mod motion;

pub use entry::{Action, Attribution, Choice, Entry, Origin, Pending, Subject, Vote, meet};
pub use file::{Home, is_exploration, unpack};
pub use history::{Cause, Log, Perspective, Suspension};
pub use journal::{Journal, Mode, Outsider, Outsiders, Record, Settings};
pub use motion::{Cast, Motion};
