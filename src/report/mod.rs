//! Findings as text and data.
//!
//! Each command builds one [`Report`], and each [`Format`] has one writer.

mod csv;
mod export;
mod findings;
mod json;
mod model;
mod rows;
mod text;
pub mod words;

pub use export::Export;
pub use json::RuleJson;
pub use model::{Format, Report, WriteError};
