//! Snapshots from dumps: JSON, N-Triples, Turtle and item lists, in one parallel pass.
//!
//! Each reader turns blocks of lines into the same facts. Whatever needs two facts from different
//! places, such as subclasses or the class of a value, is joined at the end. So no file is read
//! twice, and a pipe works like a file. The triples of any other graph go to `source::graph`.

mod blocks;
mod claims;
mod classes;
mod collected;
mod facts;
mod finish;
mod input;
mod json;
mod ntriples;
mod rdf;
mod readers;
mod scanner;
mod select;
mod turtle;
mod wanted;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::input::{Inputs, is_dump};
use super::graph::Graph;
use super::{Event, Kind, table};
use crate::model::{
    Attribute, Draft, LookupError, Message, Note, PropertyId, Provenance, Remedy, Sampling, Scope,
    Snapshot, SnapshotError, Source, Wikibase,
};

/// What to take from dumps.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// The items; by default all.
    pub scope: Scope,
    /// Attributes to record beside every plain property and direct type.
    pub attributes: Vec<Attribute>,
    /// Properties whose richer attributes are all to be recorded. Without a scope, the items are
    /// then those at either end of their statements.
    pub expand: Vec<PropertyId>,
    /// Which richer attributes those are.
    pub kinds: Vec<Kind>,
    /// The most items to keep, as a uniform sample.
    pub sample: Option<usize>,
    /// The seed of the sample.
    pub seed: u64,
    /// The languages of labels, with commas between.
    pub language: String,
    /// Whose dump it is.
    pub wikibase: Wikibase,
    /// Whether to count bad lines rather than fail on them.
    pub skip_bad_lines: bool,
    /// Whether to keep all values of statements, or none. By default it keeps those that are items,
    /// and the short literals of a dump that has five million at most.
    pub values: Option<bool>,
    /// How to read a file of triples.
    pub table: table::Options,
    /// About how many bytes are collected in memory before they go to disk.
    pub memory: usize,
    /// The directory for that. Its files have no names, and go with the snapshot.
    pub scratch: PathBuf,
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
            expand: Vec::new(),
            kinds: Kind::ALL.into(),
            table: table::Options::default(),
            memory: 256 << 20,
            scratch: std::env::temp_dir(),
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
        self.read(Inputs::open(paths, observer)?)
    }

    /// The same for files that have been opened.
    pub fn read(&self, inputs: Inputs) -> Result<Snapshot, Error> {
        if self.sample == Some(0) {
            return Err(Error::Unsuitable("a sample needs at least one item".into()));
        }
        (inputs.observer)(Event::Bytes(inputs.size()));
        if inputs.are_triples() {
            return self.select(&self.read_graph(inputs)?);
        }
        let (Inputs { files, observer }, wanted) = (inputs, wanted::Wanted::new(self)?);
        let mut collected = collected::Collected::new(&wanted);
        let read = |input: input::Input| {
            input.read(&observer, |input, stream| {
                readers::entities(input, stream, &wanted, &mut collected)
            })
        };
        let files = files.into_iter().map(read).collect::<Result<_, _>>()?;
        observer(Event::Stage("building the snapshot", None));
        let (everything, scope) = finish::snapshot(&wanted, collected, files)?;
        Self { scope, ..self.clone() }.select(&everything)
    }

    fn read_graph(&self, Inputs { files, observer }: Inputs) -> Result<Snapshot, Error> {
        let (mut graph, mut skipped) = (Graph::new(&self.language), 0);
        let read = |(place, input): (usize, input::Input)| {
            input.read(&observer, |input, stream| {
                readers::triples(input, place, stream, self, &mut graph).map(|own| skipped += own)
            })
        };
        let files = files.into_iter().enumerate().map(read).collect::<Result<_, _>>()?;
        let mut draft = Draft::new(Provenance {
            language: self.language.clone(),
            sampling: if skipped > 0 { Sampling::Partial } else { Sampling::Whole },
            notes: Vec::from_iter((skipped > 0).then_some(Note::SkippedLines(skipped))),
            ..Provenance::new(Source::Dump { files, skipped })
        });
        graph.fill(&mut draft);
        if draft.items.is_empty() {
            return Err(Error::Unsuitable(
                "the input holds no item. Check that it is the right file".into(),
            ));
        }
        Ok(draft.finish())
    }

    /// The plain and incoming forms of the expanded properties.
    fn directions(&self) -> Vec<Attribute> {
        let incoming = self.expand.iter().filter(|_| self.kinds.contains(&Kind::Incoming));
        self.expand
            .iter()
            .map(|&own| Attribute::plain(own))
            .chain(incoming.map(|&own| Attribute::Incoming(own)))
            .collect()
    }

    /// Every attribute that it asks for by name.
    fn named(&self) -> Vec<Attribute> {
        self.attributes
            .iter()
            .chain(self.scope.attributes())
            .cloned()
            .chain(self.directions())
            .collect()
    }
}
