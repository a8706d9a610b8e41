//! Why a report cannot be written.

use std::io;

use crate::model::{Message, SnapshotError};

/// A report could not be written in full.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Unsuitable(Message),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

impl From<serde_json::Error> for WriteError {
    fn from(error: serde_json::Error) -> Self {
        Self::Io(error.into())
    }
}
