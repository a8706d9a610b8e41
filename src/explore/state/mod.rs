//! What follows from a table and the answers in force: knowledge, and a worklist.
//!
//! Nothing here reads a file or changes its input. An earlier result may be passed in, but only
//! to save work.

mod change;
mod completion;
mod explain;
mod fact;
mod grounds;
mod knowledge;
mod table;
mod worklist;

pub use change::Change;
pub use explain::{Explanation, Known, Verdict};
pub use fact::{Effect, Who};
pub use grounds::Grounds;
pub use knowledge::{Knowledge, Object, Status};
pub use table::{Cells, Table};
pub use worklist::State;
