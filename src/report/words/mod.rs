//! Phrases that reports and dialogues share.

mod answers;
mod data;
mod plain;
mod rules;
mod values;

pub use self::answers::{
    NO_REPAIR, attribution, caution, completeness, held, obstacle, recovery, remark, status, torn,
};
pub use self::data::note;
pub use self::plain::{
    and, argument, counted, fitted, hanging, inert, is_active, moment, number, percent, sentence,
};
pub(super) use self::rules::labelled;
pub use self::rules::{Words, approval, confidence, tally};
pub use self::values::{omission, statement};
