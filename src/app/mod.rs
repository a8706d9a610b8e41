//! Every use case, once. A front end decodes a request, calls this, and renders the result.
//!
//! An [`App`] is synchronous. It starts a runtime only when something has to be sent.

mod check;
mod config;
mod counter;
mod counts;
mod data;
mod destination;
mod details;
mod dialogue;
mod diff;
mod edits;
mod errand;
mod error;
mod files;
mod findings;
mod frontend;
mod guesses;
mod history;
mod import;
mod lattice;
mod learn;
mod merge;
mod mine;
mod names;
mod network;
mod nightly;
mod page;
mod pager;
mod presets;
mod propose;
mod protocol;
mod refresh;
mod respond;
mod rules;
mod search;
mod settings;
mod start;
mod suggest;
mod target;
mod value_rules;
mod wikibase;
mod worklist;

pub use check::Judgement;
pub use config::Options;

pub use data::Opened;
pub use destination::{Destination, exploration_file};
pub use details::{Details, GapName};
pub use dialogue::Dialogue;
pub use error::Error;
pub use files::{data_directory, is_exploration, new_file};
pub use findings::{ConflictCard, EntryCard, Group, ItemSearch, Receipt, Refuted};
pub use frontend::Frontend;
pub use guesses::Guesses;
pub use lattice::{Concept, Drawing};
pub use learn::{Like, Repair, like, repair};

pub use names::Completion;
pub use page::{PAGE_SIZE, Page};
pub use pager::{Filter, GapCard};
pub use presets::Preset;
pub use protocol::{EXAMPLES, Offer, Prompt, Request, Submission};
pub use respond::Reply;
pub use search::Search;
pub use settings::App;
pub use start::Start;
pub use suggest::Suggestions;
pub use target::Target;
