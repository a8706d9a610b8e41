//! What can go wrong between a user's words and a result.

use std::path::Path;

use crate::explore::{self, Conflict};
use crate::model::{LookupError, Message, NotLoaded, OutputError, Remedy, SnapshotError};
use crate::report::WriteError;
use crate::source::{dump, sparql};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read, or makes no sense.
    #[error(transparent)]
    File(Message),
    /// The request does not fit together, or does not fit the data.
    #[error(transparent)]
    Usage(Message),
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error(transparent)]
    NotLoaded(#[from] NotLoaded),
    #[error(transparent)]
    Endpoint(#[from] sparql::Error),
    #[error(transparent)]
    Dump(#[from] dump::Error),
    #[error(transparent)]
    Explore(#[from] explore::Error),
    #[error(transparent)]
    Learn(#[from] crate::analysis::LearnError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl Error {
    pub(super) fn file(path: &Path, problem: impl Into<Message>) -> Self {
        Self::File(problem.into().prefixed(format_args!("cannot read {}: ", path.display())))
    }

    /// What is wrong with a line of a file.
    pub(super) fn line(path: &Path, line: usize, error: impl Into<Self>) -> Self {
        Self::file(path, Message::from(&error.into()).prefixed(format_args!("line {line}: ")))
    }

    pub(super) fn io(path: &Path, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::OutOfMemory => {
                Self::file(path, "it does not fit in memory. Check that it is the right file")
            }
            _ => Self::file(path, format!("{error}. Check the path")),
        }
    }

    pub fn conflict(&self) -> Option<&Conflict> {
        if let Self::Explore(explore::Error::Conflict(conflict)) = self {
            Some(conflict)
        } else {
            None
        }
    }

    pub fn is_stale(&self) -> bool {
        matches!(self, Self::Explore(explore::Error::Stale))
    }

    /// Whether an exploration can go on after it.
    pub fn is_recoverable(&self) -> bool {
        use explore::Error::{Conflict, Lookup, NotLoaded, Refused, Stale};
        matches!(
            self,
            Self::Explore(Conflict(_) | Lookup(_) | NotLoaded(_) | Refused(_) | Stale)
                | Self::Explore(explore::Error::Snapshot(SnapshotError::TooManyPairs(_)))
                | Self::Usage(_)
                | Self::Learn(_)
                | Self::Lookup(_)
                | Self::Endpoint(_)
        )
    }
}

impl From<explore::Refusal> for Error {
    fn from(refusal: explore::Refusal) -> Self {
        Self::Explore(refusal.into())
    }
}

impl From<&Error> for Message {
    fn from(error: &Error) -> Self {
        Self::new(
            error,
            match error {
                Error::File(message)
                | Error::Usage(message)
                | Error::Write(WriteError::Unsuitable(message)) => message.remedy.clone(),
                Error::Lookup(error) => error.remedy(),
                Error::Endpoint(error) => error.remedy(),
                Error::Dump(error) => error.remedy(),
                Error::Explore(error) => error.remedy(),
                Error::Snapshot(SnapshotError::LacksPath(_)) => Some(Remedy::KeepValues),
                Error::Output(OutputError::Exploration(_)) => Some(Remedy::Resume),
                _ => None,
            },
        )
    }
}

pub(super) fn usage<T>(message: impl Into<Message>) -> Result<T, Error> {
    Err(Error::Usage(message.into()))
}
