//! What a source tells a front end while it works.

/// What a source is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A stage begins, with this many units of work if known.
    Stage(&'static str, Option<u64>),
    /// Reading begins, of this many bytes if known.
    Bytes(Option<u64>),
    /// This many more units are done.
    Advance(u64),
    /// It is waiting, or changing plan.
    Notice(String),
}
