//! Snapshots from dumps: JSON, N-Triples, Turtle and item lists, in one parallel pass.
//!
//! Each reader turns blocks of lines into the same facts. Whatever needs two facts from different
//! places, such as subclasses or the class of a value, is joined at the end. So no file is read
//! twice, and a pipe works like a file. The triples of any other graph go to `source::graph`.

mod blocks;
mod claims;
mod classes;
mod collected;
mod error;
mod facts;
mod finish;
mod input;
mod json;
mod ntriples;
mod rdf;
mod readers;
mod request;
mod scanner;
mod select;
mod turtle;
mod wanted;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::error::Error;
pub use self::input::{Inputs, is_dump};
pub use self::request::Import;
use super::Event;
use super::graph::Graph;
use crate::model::{Draft, Note, Provenance, Sampling, Snapshot, Source};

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
}
