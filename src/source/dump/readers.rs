//! Handing each file to the reader for its syntax.

use std::io::Read;

use super::blocks::{self, no_room};
use super::collected::Collected;
use super::facts::Facts;
use super::input::{Content, Input};
use super::rdf::{self, Object};
use super::wanted::Wanted;
use super::{Import, json, ntriples, turtle};
use crate::model::{Message, Numbering, Provenance, Remedy, Source};
use crate::source::compression::Stream;
use crate::source::graph::Graph;
use crate::source::syntax::Syntax;
use crate::source::table;

/// The most bytes of JSON that is not one entity to a line, since it is read whole.
const MAX_DOCUMENT: u64 = 1 << 30;

fn whole(stream: Stream, limit: u64) -> Result<Vec<u8>, Message> {
    let mut bytes = Vec::new();
    let read = stream.take(limit + 1).read_to_end(&mut bytes);
    read.map_err(|error| blocks::broken(&error, &format!("byte {}", bytes.len())))?;
    if bytes.len() as u64 > limit {
        let gigabytes = limit >> 30;
        return Err(format!("this form is read whole, and may have {gigabytes} GB at most. Split it, or give one entity to a line").into());
    }
    Ok(bytes)
}

/// A dump that opens with `[` proves itself whole by closing with `]`. A file whose name says that
/// it is only a list of lines need not: filters leave the first bracket and drop the last.
fn is_cut(input: &Input, last: Option<u8>) -> bool {
    let name = input.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    input.is_array
        && last != Some(b']')
        && !name.split('.').any(|part| part == "ndjson" || part == "jsonl")
}

/// Adds a file of a Wikibase's entities to `collected`.
pub(super) fn entities(
    input: &Input,
    stream: Stream,
    wanted: &Wanted,
    collected: &mut Collected,
) -> Result<(), Message> {
    let (mut facts, skips) = (Facts::default(), wanted.import.skip_bad_lines);
    match input.content {
        Content::Dump(Syntax::JsonLines) => {
            let end = blocks::read(stream, wanted, collected, json::line)?;
            collected.is_cut |= is_cut(input, end.last);
            if collected.is_cut && !skips {
                let cause = format!(
                    "it is cut short after line {}: the closing ] is missing. Download it again",
                    end.lines
                );
                return Err(Remedy::SkipBadLines.after(cause));
            }
        }
        Content::Dump(Syntax::NTriples) => {
            _ = blocks::read(stream, wanted, collected, ntriples::line)?
        }
        Content::Dump(Syntax::Turtle) => {
            let mut count = 0usize;
            let skipped = turtle::read(stream, skips, |subject, predicate, object| {
                facts.triple(wanted, subject, predicate, object);
                count += 1;
                if count.is_multiple_of(50_000) {
                    collected.absorb(&mut facts).map_err(no_room)
                } else {
                    Ok(())
                }
            })?;
            facts.skipped += skipped;
        }
        Content::Dump(Syntax::Json) => {
            json::document(&table::decode(&whole(stream, MAX_DOCUMENT)?), wanted, &mut facts)?
        }
        Content::ItemList | Content::Table => {
            let bytes = whole(stream, table::MAX_BYTES)?;
            let text = table::decode(&bytes);
            let mut text = &text[..];
            if let Some(start) = table::unfinished_line(text).filter(|_| skips) {
                (text, collected.is_cut) = (&text[..start], true);
            }
            let list = table::parse(
                text,
                &Some(table::Layout::Items).into(),
                Provenance::new(Source::Blank),
            );
            collected.absorb_list(list.map_err(|error| error.to_string())?, &mut facts)?;
        }
    }
    collected.absorb(&mut facts).map_err(no_room)?;
    collected.lacks_ranks |=
        !std::mem::take(&mut collected.rest.has_ranks) || collected.rest.is_simplified;
    Ok(())
}

/// Adds the file at this `place` among several to a graph. Returns how many bad lines it has skipped.
pub(super) fn triples(
    input: &Input,
    place: usize,
    stream: Stream,
    import: &Import,
    graph: &mut Graph,
) -> Result<u64, Message> {
    // A blank node's name means nothing beyond its file, and a parser may make it up at random.
    let mut blanks = Numbering::default();
    let mut add = |subject: &str, predicate: &str, object: &Object| {
        let mut renamed = |name: &str| {
            name.starts_with("_:").then(|| format!("_:{}.{}", place + 1, blanks.number(name).0 + 1))
        };
        let (own, other) =
            (renamed(subject), if let Object::Node(name) = object { renamed(name) } else { None });
        let subject = own.as_deref().unwrap_or(subject);
        match other {
            Some(name) => rdf::add_to(graph, subject, predicate, &Object::Node(&name)),
            None => rdf::add_to(graph, subject, predicate, object),
        }
    };
    match input.content {
        Content::Dump(Syntax::NTriples) => {
            blocks::read_in_order(stream, import.skip_bad_lines, |line| {
                ntriples::read(line, &mut add)
            })
        }
        Content::Dump(_) => {
            turtle::read(stream, import.skip_bad_lines, |subject, predicate, object| {
                add(subject, predicate, object);
                Ok(())
            })
        }
        _ => {
            let read = table::read_triples(&whole(stream, table::MAX_BYTES)?, &import.table, graph);
            read.map(|()| 0).map_err(|error| Message::new(&error, error.remedy()))
        }
    }
}
