//! Explore property implications in Wikidata, and in any formal context.
//!
//! ```
//! # #[cfg(feature = "online")] {
//! use implicata::Answer;
//!
//! # let directory = tempfile::tempdir()?;
//! # std::env::set_current_dir(&directory)?;
//! let data = implicata::open("sample")?; // or a path, or Fetch::class("Q5").run()?
//! let mut game = data.explore().save("brands.implicata").start()?;
//! while let Some(question) = game.question()? {
//!     let agree = question.counts.confidence() > Some(0.95);
//!     game.answer(&question, if agree { Answer::accept() } else { Answer::skip() })?;
//! }
//! let missing = game.missing()?; // of the whole scope
//! for entry in &missing {
//!     println!("{} lacks {}", entry.item, entry.attribute);
//! }
//! # assert!(missing.iter().any(|entry| entry.item.label == "JD Sports"));
//! # std::env::set_current_dir(std::env::temp_dir())?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With `default-features = false` the crate has no network code and no async runtime. It is then
//! these three modules:
//!
//! - [`fca`]: the mathematics, on attribute indices.
//! - [`model`]: ids, attributes, scopes, and the snapshot that holds items × attributes.
//! - [`source`]: snapshots from dumps and tables.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the front ends use the rest")
)]

pub mod fca;
pub mod model;
pub mod source;

#[cfg(feature = "online")]
mod analysis;
#[cfg(feature = "online")]
mod app;
#[cfg(feature = "online")]
mod explore;
#[cfg(feature = "online")]
mod library;
#[cfg(feature = "online")]
mod report;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod flags;
#[cfg(feature = "cli")]
mod mcp;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "cli")]
mod web;

/// What `cache/fit_suggestions.rs` needs. It is no part of the library's interface.
#[cfg(feature = "online")]
#[doc(hidden)]
pub mod fitting {
    pub use crate::analysis::Suggester;
    pub use crate::analysis::network::{SIGNS, Signs, Unit, activation, chances};
}

#[cfg(feature = "online")]
pub use {
    analysis::{Example, Held, Step},
    explore::{Answer, Clash, Conflict, Explanation, Mode, Outcome, Status, Verdict, Witness},
    library::{Data, Error, Fetch, Finding, Game, Missing, Question, Setup, open},
    model::AnswerNumber,
    report::GuessFields as Guess,
};
