//! A writer for each format.

mod csv;
mod error;
mod export;
mod format;
#[cfg(feature = "python")]
pub mod frame;
mod html;
mod json;
mod latex;
mod lattice;
mod main_table;
mod markup;
mod rows;
mod shapes;
mod text;
mod wiki;
mod wiki_page;

pub use error::WriteError;
pub use export::Export;
pub use format::Format;
pub use html::PALETTE;
pub use json::InertJson;
pub use lattice::svg::{STYLE as LATTICE_STYLE, write as write_svg};
