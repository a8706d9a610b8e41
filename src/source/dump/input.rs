//! Opening each file, and telling from its start what it holds.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::Xxh3;

use super::rdf::{Object, is_of_wikibase};
use super::{Error, blocks, ntriples, turtle};
use crate::model::{Message, SourceFile};
use crate::source::Event;
use crate::source::compression::{Stream, decompressed, is_compressed, peek};
use crate::source::syntax::Syntax;
use crate::source::table;

type Observer = std::sync::Arc<dyn Fn(Event) + Send + Sync>;

/// How much of a file shows what it holds.
const START: u64 = 1 << 18;

/// How many bytes of a file have been read, and their hash.
type Seen = Arc<Mutex<(u64, Xxh3)>>;

struct Measured {
    input: Stream,
    seen: Seen,
    observer: Observer,
}

impl Read for Measured {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        let mut seen = crate::model::lock(&self.seen);
        seen.0 += length as u64;
        seen.1.update(&buffer[..length]);
        (self.observer)(Event::Advance(length as u64));
        Ok(length)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Dump(Syntax),
    ItemList,
    /// Any other text, which can be imported only if it holds triples.
    Table,
}

pub(super) struct Input {
    pub path: PathBuf,
    pub content: Content,
    /// Whether it opens with `[`.
    pub is_array: bool,
    /// Whether it holds a Wikibase's entities, and the base address if its start shows that.
    wikibase: Option<Option<String>>,
    /// A pipe can be read only once, so it stays open.
    pipe: Option<(Stream, Seen)>,
    is_cancelled: Cancellation,
}

/// The files of an import, each known to be readable. Hours of work must not end at a mistyped last name.
pub struct Inputs {
    pub(super) files: Vec<Input>,
    pub(super) observer: Observer,
}

/// A stream that fails once its content is no longer wanted.
struct Interruptible(Stream, Cancellation);

type Cancellation = Arc<dyn Fn() -> bool + Send + Sync>;

impl Read for Interruptible {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1() { Err(io::Error::other("cancelled")) } else { self.0.read(buffer) }
    }
}

fn failure(path: &Path) -> impl Fn(Message) -> Error {
    move |problem| Error::File { path: path.to_owned(), problem }
}

fn open(path: &Path) -> Result<Stream, Message> {
    match path == Path::new("-") {
        true => Ok(Box::new(io::stdin())),
        false => {
            Ok(Box::new(File::open(path).map_err(|error| format!("{error}. Check the path"))?))
        }
    }
}

fn unpack(path: &Path, observer: Observer) -> Result<(Stream, Seen), Message> {
    let seen = Arc::new(Mutex::new((0, Xxh3::new())));
    let measured = Measured { input: open(path)?, seen: Arc::clone(&seen), observer };
    Ok((decompressed(Box::new(measured)).map_err(|error| blocks::broken(&error, "line 1"))?, seen))
}

/// Whether the first triples are a Wikibase's, and if so its base address, if they show it. Other
/// graphs may declare Wikidata's prefixes and link to its items, so only triples can tell.
fn wikibase_in(start: &[u8], syntax: Syntax) -> Option<Option<String>> {
    let mut is_wikibase = false;
    let mut visit = |subject: &str, predicate: &str, _: &Object| {
        is_wikibase |= is_of_wikibase(subject, predicate)
    };
    let text = String::from_utf8_lossy(start);
    let naming = match syntax {
        Syntax::Json | Syntax::JsonLines => return Some(None),
        Syntax::NTriples => {
            text.lines().for_each(|line| {
                _ = ntriples::read(line.trim_start_matches('\u{feff}').trim(), &mut visit)
            });
            &text
        }
        Syntax::Turtle => {
            _ = turtle::read(start, true, |subject, predicate, object| {
                visit(subject, predicate, object);
                Ok(())
            });
            // Its prefixes come first, and later text may mention other Wikibases.
            text.lines().find(|line| line.contains("/prop/direct/")).unwrap_or_default()
        }
    };
    is_wikibase.then(|| crate::source::wikibase::bases(naming).into_iter().next())
}

impl Input {
    fn new(path: &Path, observer: &Observer) -> Result<Self, Message> {
        let is_pipe = path == Path::new("-") || path.exists() && !path.is_file();
        let (stream, seen) = unpack(path, if is_pipe { observer.clone() } else { Arc::new(drop) })?;

        let (start, stream) =
            peek(stream, START).map_err(|error| blocks::broken(&error, "line 1"))?;
        let (content, wikibase) = match Syntax::of(&start) {
            Some(syntax) => (Content::Dump(syntax), wikibase_in(&start, syntax)),
            None if table::is_item_list(&table::decode(&start)) => (Content::ItemList, Some(None)),
            None => (Content::Table, None),
        };
        let is_array = start.iter().find(|byte| b"[{".contains(byte)) == Some(&b'[');
        Ok(Self {
            path: path.into(),
            content,
            is_array,
            wikibase,
            pipe: is_pipe.then_some((stream, seen)),
            is_cancelled: Arc::new(|| false),
        })
    }

    /// Hands the unpacked stream to `read`, and describes the file that it came from.
    pub fn read(
        mut self,
        observer: &Observer,
        read: impl FnOnce(&Self, Stream) -> Result<(), Message>,
    ) -> Result<SourceFile, Error> {
        let opened = self.pipe.take().map_or_else(|| unpack(&self.path, observer.clone()), Ok);
        let seen = opened
            .and_then(|(stream, seen)| {
                read(&self, Box::new(Interruptible(stream, self.is_cancelled.clone())))
                    .map(|()| seen)
            })
            .map_err(failure(&self.path))?;
        let seen = crate::model::lock(&seen);
        Ok(SourceFile {
            bytes: seen.0,
            xxh128: format!("{:032x}", seen.1.digest128()),
            ..SourceFile::new(&self.path, &[])
        })
    }
}

impl Inputs {
    /// Looks at the files, or at standard input for `-`. A directory stands for the files in it.
    pub fn open(
        paths: &[PathBuf],
        observer: Arc<dyn Fn(Event) + Send + Sync>,
    ) -> Result<Self, Error> {
        let mut files = Vec::new();
        for path in paths {
            let Ok(entries) = path.read_dir() else {
                files.push(path.clone());
                continue;
            };
            let entries = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
            let mut entries = entries.map_err(|error| failure(path)(error.to_string().into()))?;
            // Spark leaves `_SUCCESS` and checksums beside its part files.
            entries.retain(|entry| {
                !entry.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '_'])
            });
            entries.sort();
            files.extend(entries);
        }
        let files = files.iter().map(|path| Input::new(path, &observer).map_err(failure(path)));
        let inputs = Self { files: files.collect::<Result<_, _>>()?, observer };
        match inputs.files.iter().find(|own| own.content == Content::Table && !inputs.are_triples()) {
            Some(own) => Err(failure(&own.path)("it is not JSON, N-Triples, Turtle or an item list, as the other files are. Import it apart".into())),
            None => Ok(inputs),
        }
    }

    /// The same, where reading fails as soon as `is_cancelled` says so.
    pub fn until(mut self, is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>) -> Self {
        self.files.iter_mut().for_each(|own| own.is_cancelled = is_cancelled.clone());
        self
    }

    /// Whether they hold plain triples, rather than a Wikibase's entities.
    pub fn are_triples(&self) -> bool {
        !self.files.is_empty() && self.files.iter().all(|own| own.wikibase.is_none())
    }

    /// The base address of the Wikibase that they are from, if an RDF file shows it. A pipe does not
    /// count, since finding that Wikibase's classes takes a pass of its own.
    pub fn base(&self) -> Option<String> {
        self.files.iter().filter(|own| own.pipe.is_none()).find_map(|own| own.wikibase.clone()?)
    }

    /// Their size in bytes, unless one is a pipe.
    pub(super) fn size(&self) -> Option<u64> {
        self.files
            .iter()
            .map(|own| Some(own.path.metadata().ok().filter(|_| own.pipe.is_none())?.len()))
            .sum()
    }
}

/// Whether the file at `path` holds entities or triples, or is compressed, as only dumps and tables are.
pub fn is_dump(path: &Path) -> bool {
    let Ok((start, _)) =
        open(path).and_then(|file| peek(file, 1 << 20).map_err(|error| Message::new(error, None)))
    else {
        return false;
    };
    let holds = |text: &str| memchr::memmem::find(&start, text.as_bytes()).is_some();
    match Syntax::of(&start) {
        // Reports are JSON too, and shapes are Turtle.
        Some(Syntax::Json | Syntax::JsonLines) => {
            ["\"claims\":", "\"mainsnak\"", "\"entities\":", "\"sitelinks\":", "\"language\":"]
                .iter()
                .any(|key| holds(key))
                && !holds("\"provenance\":")
        }
        Some(Syntax::Turtle) => {
            !(start.starts_with(b"# ") && (holds("/ns/shacl#") || holds("\nstart = ")))
        }
        Some(Syntax::NTriples) => true,
        None => is_compressed(&start),
    }
}
