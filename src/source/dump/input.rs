//! Opening each file, and handing it to the reader for its syntax.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::Xxh3;

use super::facts::{Collected, Facts};
use super::wanted::Wanted;
use super::{Error, Observer, blocks, json, ntriples, turtle};
use crate::model::{Message, Provenance, Remedy, Source, SourceFile};
use crate::source::Event;
use crate::source::compression::{Stream, decompressed, is_compressed, peek};
use crate::source::syntax::Syntax;
use crate::source::table::{self, Layout};

/// The most bytes of JSON that is not one entity to a line, since it is read whole.
const MAX_DOCUMENT: u64 = 1 << 30;

/// Hashes and counts the bytes of a file as they are read.
struct Measured {
    input: Stream,
    seen: Arc<Mutex<(u64, Xxh3)>>,
    observer: Observer,
}

impl Read for Measured {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        let mut seen = blocks::lock(&self.seen);
        seen.0 += length as u64;
        seen.1.update(&buffer[..length]);
        (self.observer)(Event::Advance(length as u64));
        Ok(length)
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

/// The unpacked stream and its start.
fn unpack(input: Stream) -> Result<(Vec<u8>, Stream), Message> {
    decompressed(input)
        .and_then(|stream| peek(stream, 1 << 16))
        .map_err(|error| blocks::broken(&error, "line 1"))
}

/// Fails on what the start of a file already shows to be useless.
fn recognise(start: &[u8]) -> Result<Option<Syntax>, Message> {
    let syntax = Syntax::of(start);
    if syntax.is_none() && !table::is_item_list(&table::decode(start)) {
        return Err("it is not JSON, N-Triples, Turtle or an item list. Other tables need no import: use them as DATA".into());
    }
    Ok(syntax)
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

/// The base address of the Wikibase that the first of these RDF dumps is from. A pipe does not
/// tell, since it can be read only once.
pub fn base_of(paths: &[PathBuf]) -> Option<String> {
    let path = survey(paths).ok()?.0.into_iter().find(|path| path.is_file())?;
    let (start, stream) = unpack(open(&path).ok()?).ok()?;
    let start = match Syntax::of(&start)? {
        Syntax::NTriples => peek(stream, 1 << 20).ok()?.0,
        // Its prefixes come first, and later text may mention other Wikibases.
        Syntax::Turtle => start
            .split(|&byte| byte == b'\n')
            .find(|line| memchr::memmem::find(line, b"/prop/direct/").is_some())?
            .into(),
        Syntax::Json | Syntax::JsonLines => return None,
    };
    crate::source::wikibase::bases(&String::from_utf8_lossy(&start)).into_iter().next()
}

/// The files behind `paths` and their total size, after checking that each can be read.
/// Hours of work must not end at a mistyped last name.
pub(super) fn survey(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Option<u64>), Error> {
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
    let mut size = Some(0);
    for path in &files {
        // A pipe can be read only once.
        if path == Path::new("-") || path.exists() && !path.is_file() {
            size = None;
            continue;
        }
        open(path)
            .and_then(unpack)
            .and_then(|(start, _)| recognise(&start))
            .map_err(failure(path))?;
        size = size.zip(path.metadata().ok()).map(|(size, metadata)| size + metadata.len());
    }
    Ok((files, size))
}

fn whole(stream: Stream, limit: u64) -> Result<Vec<u8>, Message> {
    let mut bytes = Vec::new();
    let read = stream.take(limit + 1).read_to_end(&mut bytes);
    read.map_err(|error| blocks::broken(&error, &format!("byte {}", bytes.len())))?;
    if bytes.len() as u64 > limit {
        return Err(format!(
            "this form is read whole, and may have {} GB at most. Split it, or give one entity to a line",
            limit >> 30
            ).into());
    }
    Ok(bytes)
}

/// A dump that opens with `[` proves itself whole by closing with `]`. A file whose name says that
/// it is only a list of lines need not: filters leave the first bracket and drop the last.
fn is_cut(path: &Path, start: &[u8], last: Option<u8>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let opens = start.iter().find(|byte| b"[{".contains(byte)) == Some(&b'[');
    opens && last != Some(b']') && !name.split('.').any(|part| part == "ndjson" || part == "jsonl")
}

/// Adds one file to `collected`.
pub(super) fn read(
    path: &Path,
    wanted: &Wanted,
    collected: &mut Collected,
    observer: &Observer,
) -> Result<SourceFile, Error> {
    let seen = Arc::new(Mutex::new((0, Xxh3::new())));
    let mut read = || {
        let (start, stream) = unpack(Box::new(Measured {
            input: open(path)?,
            seen: Arc::clone(&seen),
            observer: Arc::clone(observer),
        }))?;
        match recognise(&start)? {
            Some(Syntax::JsonLines) => {
                let end = blocks::read(stream, wanted, collected, json::line)?;
                let is_cut = is_cut(path, &start, end.last);
                collected.is_cut |= is_cut;
                if is_cut && !wanted.import.skip_bad_lines {
                    let cause = format!(
                        "it is cut short after line {}: the closing ] is missing. Download it again",
                        end.lines
                    );
                    return Err(Remedy::SkipBadLines.after(cause));
                }
                Ok(())
            }
            Some(Syntax::NTriples) => {
                blocks::read(stream, wanted, collected, ntriples::line).map(drop)
            }
            Some(Syntax::Turtle) => turtle::read(stream, wanted, collected),
            Some(Syntax::Json) => {
                let mut facts = Facts::default();
                json::document(&table::decode(&whole(stream, MAX_DOCUMENT)?), wanted, &mut facts)?;
                collected.absorb(&mut facts);
                Ok(())
            }
            None => {
                let bytes = whole(stream, table::MAX_BYTES)?;
                let text = table::decode(&bytes);
                let mut text = &text[..];
                if let Some(start) =
                    table::unfinished_line(text).filter(|_| wanted.import.skip_bad_lines)
                {
                    (text, collected.is_cut) = (&text[..start], true);
                }
                let list = table::parse(text, Some(Layout::Items), Provenance::new(Source::Blank));
                Ok(collected.absorb_list(list.map_err(|error| error.to_string())?)?)
            }
        }
    };
    read().map_err(failure(path))?;
    collected.lacks_ranks |= !std::mem::take(&mut collected.rest.has_ranks);
    let seen = blocks::lock(&seen);
    Ok(SourceFile {
        bytes: seen.0,
        xxh128: format!("{:032x}", seen.1.digest128()),
        ..SourceFile::new(path, &[])
    })
}
