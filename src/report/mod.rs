//! Findings as text and data.
//!
//! `content` turns findings into a [`Report`], which `document` defines, and `formats` writes one.
//! `words` and `fields` hold the phrases and the JSON that reports share with dialogues.

mod content;
mod document;
mod escape;
mod fields;
mod formats;
mod grid;
mod templates;
pub mod words;

pub use content::{LikeFields, Likeness, LookedAt, Texts};
pub use document::Report;
pub use fields::{GuessFields, RuleFields, listed};
#[cfg(feature = "python")]
pub use formats::frame;
pub use formats::{Export, Format, InertJson, LATTICE_STYLE, PALETTE, WriteError, write_svg};
pub use grid::Outline;
