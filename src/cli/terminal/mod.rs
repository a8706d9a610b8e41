//! `explore` for a person: show a question, read a key, say what it did.

mod answers;
mod card;
mod input;
mod keys;
mod review;
mod screen;
mod walk;

pub use keys::run;
pub use screen::{LINGER, command};
