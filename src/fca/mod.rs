//! Formal Concept Analysis on attribute indices: no Wikidata, no I/O.
//!
//! A [`Context`] says which objects have which attributes. It counts the evidence for an
//! [`Implication`], and the miners find rules in it. [`Implications`] reasons from rules alone.
//!
//! ```
//! use implicata::fca::{Context, Implication};
//!
//! // Attributes: 0 flies, 1 has feathers. Objects: sparrow, penguin, bat.
//! let context = Context::from_rows(2, [vec![0, 1], vec![1], vec![0]]);
//! let counts = context.counts(&Implication::new([1], [0]));
//! assert_eq!((counts.supporting, counts.refuting), (1, 1));
//! ```

mod attributes;
mod basis;
mod bits;
mod budget;
mod concepts;
mod concise;
mod context;
mod counts;
mod frequent;
mod implications;
mod lattice;
mod luxenburger;
mod measures;
mod objects;
mod rows;
mod tally;
#[cfg(test)]
pub(crate) mod testing;

pub use attributes::AttributeSet;
pub use basis::canonical_basis;
pub use budget::{Budget, Stopped};
pub use concise::{Thresholds, concise_rules};
pub use context::Context;
pub use counts::Counts;
pub use implications::{Implication, Implications};
pub use lattice::{Concept, Cut, Lattice};
pub use luxenburger::luxenburger_basis;
pub use measures::{Measures, measure};
pub use objects::ObjectSet;
