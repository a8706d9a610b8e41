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
mod wanted;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::input::{base_of, is_dump};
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
    /// Whether to keep all values of statements, or none. By default it keeps those that are items,
    /// and the short literals of a dump that has five million at most.
    pub values: Option<bool>,
}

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
        let wanted = wanted::Wanted::new(self)?;
        observer(Event::Bytes(size));
        let mut collected = facts::Collected::new(&wanted);
        let files = paths.iter().map(|path| input::read(path, &wanted, &mut collected, &observer));
        let files = files.collect::<Result<_, _>>()?;
        observer(Event::Stage("building the snapshot", None));
        finish::snapshot(&wanted, collected, files)
    }
}
