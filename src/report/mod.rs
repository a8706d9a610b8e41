//! Findings as text and data.
//!
//! Each command builds one [`Report`], and each [`Format`] has one writer.

mod answers;
mod batch;
mod constraint;
mod csv;
mod export;
mod findings;
mod grid;
mod html;
mod json;
mod lattice;
mod learning;
mod markup;
mod model;
mod rows;
mod shapes;
mod text;
mod wiki;
pub mod words;

pub use export::Export;
pub use html::PALETTE;
pub use json::{InertJson, RuleJson};
pub use lattice::svg::{STYLE as LATTICE_STYLE, write as write_svg};
pub use learning::Likeness;
pub use model::{Format, Report, WriteError};
