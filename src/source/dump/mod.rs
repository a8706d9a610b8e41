//! Snapshots from dumps: JSON, N-Triples, Turtle and item lists, in one parallel pass.
//!
//! Each reader turns blocks of lines into the same facts. Whatever needs two facts from different
//! places, such as subclasses or the class of a value, is joined in memory at the end. So no file
//! is read twice, and a pipe works like a file.

mod blocks;
mod facts;
mod finish;
mod input;
mod json;
mod ntriples;
mod rdf;
mod turtle;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::input::is_dump;
use super::Event;
use crate::model::{
    Attribute, LookupError, Message, Remedy, Scope, Snapshot, SnapshotError, Wikibase,
};

/// What to take from dumps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The items; by default all.
    pub scope: Scope,
    /// Attributes to record beside every plain property and direct type.
    pub attributes: Vec<Attribute>,
    /// The most items to keep, as a uniform sample.
    pub sample: Option<usize>,
    /// The seed of the sample.
    pub seed: u64,
    /// The language of labels.
    pub language: String,
    /// Whose dump it is.
    pub wikibase: Wikibase,
    /// Whether to count bad lines rather than fail on them.
    pub skip_bad_lines: bool,
    /// Whether to keep the values of all statements. By default it does so for small files that
    /// are imported whole.
    pub values: Option<bool>,
}

/// Up to this many bytes of files, values are kept unasked. Each statement then takes memory.
const SMALL: u64 = 256 << 20;

impl Default for Import {
    fn default() -> Self {
        let (scope, wikibase) = Default::default();
        Self {
            scope,
            attributes: Vec::new(),
            sample: None,
            seed: 0,
            language: "en".into(),
            wikibase,
            skip_bad_lines: false,
            values: None,
        }
    }
}

/// An import failed. No partial snapshot comes with it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read, or is damaged.
    #[error("cannot import {}: {problem}", .path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// Where and what, and the remedy.
        problem: Message,
    },
    /// The dumps cannot give what was asked for.
    #[error("{0}")]
    Unsuitable(Message),
    /// The scope does not apply.
    #[error(transparent)]
    Scope(#[from] LookupError),
}

impl Error {
    /// What the user can do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::File { problem, .. } | Self::Unsuitable(problem) => problem.remedy.clone(),
            Self::Scope(error) => error.remedy(),
        }
    }
}

impl From<SnapshotError> for Error {
    fn from(error: SnapshotError) -> Self {
        Self::Scope(error.into())
    }
}

type Observer = Arc<dyn Fn(Event) + Send + Sync>;

impl Import {
    /// Reads the files, or standard input for `-`. A directory stands for the files in it.
    pub fn run(
        &self,
        paths: &[PathBuf],
        observer: Arc<dyn Fn(Event) + Send + Sync>,
    ) -> Result<Snapshot, Error> {
        if self.sample == Some(0) {
            return Err(Error::Unsuitable("a sample needs at least one item".into()));
        }
        let (paths, size) = input::survey(paths)?;
        let is_whole = self.scope.is_everything() && self.sample.is_none();
        if self.values == Some(true) && !is_whole {
            let cause = "paths lead out of a scope or sample, so values are kept only for whole dumps. Leave out one or the other";
            return Err(Error::Unsuitable(cause.into()));
        }
        let is_small = size.is_some_and(|size| size <= SMALL);
        let wanted = facts::Wanted::new(self, self.values.unwrap_or(is_whole && is_small))?;
        observer(Event::Bytes(size));
        let mut collected = facts::Collected::default();
        let files = paths.iter().map(|path| input::read(path, &wanted, &mut collected, &observer));
        let files = files.collect::<Result<_, _>>()?;
        observer(Event::Stage("building the snapshot", None));
        finish::snapshot(&wanted, collected, files)
    }
}
