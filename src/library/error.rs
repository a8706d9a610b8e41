//! The one error of the crate's root.

use crate::explore::Conflict;

/// Something could not be done, and nothing was stored. The message names the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(crate::app::Error);

impl Error {
    /// How an answer contradicts earlier ones, if that is the cause.
    pub fn conflict(&self) -> Option<&Conflict> {
        self.0.conflict()
    }

    /// Whether a game can go on after it.
    pub fn is_recoverable(&self) -> bool {
        self.0.is_recoverable()
    }
}

pub fn public(error: impl Into<crate::app::Error>) -> Error {
    Error(error.into())
}
