//! The front end for Rust programs. The crate's root exports all of it.

mod data;
mod error;
mod game;

pub use data::{Data, Fetch, Finding, Setup, open};
pub use error::Error;
pub use game::{Game, Missing, Question};
