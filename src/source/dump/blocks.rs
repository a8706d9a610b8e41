//! Reading a stream of lines on all cores. Each thread takes the next block, then parses it.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use super::collected::Collected;
use super::facts::Facts;
use super::wanted::Wanted;
use crate::model::lock;
use crate::model::{Message, Remedy};
use crate::source::compression::Stream;

/// Small enough to stay in a core's cache between reading and parsing.
const BLOCK: usize = 1 << 19;
/// The largest entities have a few megabytes.
const MAX_LINE: usize = 128 << 20;

/// Reads one trimmed line that is not blank.
pub(super) type Parse = fn(&str, &Wanted, &mut Facts) -> Result<(), String>;

/// The message for a stream that fails.
pub(super) fn broken(error: &io::Error, place: &str) -> Message {
    format!("it is cut short or corrupt near {place}  ({error}). Download it again").into()
}

/// The message for a line that cannot be read.
pub(super) fn bad_line(line: usize, problem: &str) -> Message {
    Remedy::SkipBadLines.after(format!("line {line}: {problem}. Get an intact copy"))
}

/// The message for a spill that cannot be written or read.
pub(super) fn no_room(error: io::Error) -> Message {
    format!("cannot use a scratch file ({error}). Make room beside the output, or choose another disk for it").into()
}

/// How a stream ended.
pub(super) struct End {
    pub lines: usize,
    /// Its last byte that is not white space.
    pub last: Option<u8>,
}

struct Blocks {
    stream: Option<Stream>,
    /// The start of a line that the last block did not finish.
    rest: Vec<u8>,
    end: End,
}

impl Blocks {
    fn new(stream: Stream) -> Self {
        Self { stream: Some(stream), rest: Vec::new(), end: End { lines: 0, last: None } }
    }
    /// Fills the start of `buffer` with whole lines. Returns their length and the first one's number.
    fn next(&mut self, buffer: &mut Vec<u8>) -> Result<Option<(usize, usize)>, (usize, Message)> {
        let Some(mut stream) = self.stream.take() else { return Ok(None) };
        let (first, mut filled) = (self.end.lines + 1, self.rest.len());
        buffer.resize(buffer.len().max(filled + BLOCK), 0);
        buffer[..filled].copy_from_slice(&self.rest);
        let length = loop {
            if filled > MAX_LINE {
                return Err((
                    first,
                    format!(
                        "line {first} has over 128 MB, far more than any entity. Check that it is the right file"
                        ).into(),
                ));
            }
            buffer.resize(buffer.len().max(filled + BLOCK), 0);
            let start = filled;
            match stream.read(&mut buffer[start..start + BLOCK]) {
                Ok(0) => break filled,
                Ok(length) => filled += length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    return Err((
                        usize::MAX,
                        broken(
                            &error,
                            &format!(
                                "line {}",
                                first + memchr::memchr_iter(b'\n', &buffer[..filled]).count()
                            ),
                        ),
                    ));
                }
            }
            if let Some(newline) =
                memchr::memrchr(b'\n', &buffer[start..filled]).filter(|_| filled >= BLOCK / 2)
            {
                self.stream = Some(stream);
                break start + newline + 1;
            }
        };
        buffer[length..filled].clone_into(&mut self.rest);
        self.end.lines += memchr::memchr_iter(b'\n', &buffer[..length]).count();
        self.end.lines += usize::from(buffer[..length].last().is_some_and(|&byte| byte != b'\n'));
        self.end.last = buffer[..length].trim_ascii_end().last().copied().or(self.end.last);
        Ok(Some((length, first)))
    }
}

/// Returns how many bad lines it has skipped, if it may.
fn parse_block(
    block: &[u8],
    first: usize,
    skips: bool,
    mut parse: impl FnMut(&str) -> Result<(), String>,
) -> Result<u64, (usize, Message)> {
    let mut skipped = 0;
    let (mut start, text) = (0, simdutf8::basic::from_utf8(block).ok());
    for (end, number) in memchr::memchr_iter(b'\n', block).chain([block.len()]).zip(first..) {
        let range = std::mem::replace(&mut start, end + 1)..end;
        let line = text
            .map_or_else(|| str::from_utf8(&block[range.clone()]), |text| Ok(&text[range.clone()]));
        let parsed = match line.map(|line| line.trim_start_matches('\u{feff}').trim_ascii()) {
            Ok("") => Ok(()),
            Ok(line) => parse(line),
            Err(_) => Err("it is not UTF-8".into()),
        };
        match parsed {
            Err(_) if skips => skipped += 1,
            Err(problem) => return Err((number, bad_line(number, &problem))),
            Ok(()) => {}
        }
    }
    Ok(skipped)
}

/// Parses every line in order, on one thread. Returns how many bad ones it has skipped, if it may.
pub(super) fn read_in_order(
    stream: Stream,
    skips: bool,
    mut parse: impl FnMut(&str) -> Result<(), String>,
) -> Result<u64, Message> {
    let (mut blocks, mut buffer, mut skipped) = (Blocks::new(stream), Vec::new(), 0);
    while let Some((length, first)) = blocks.next(&mut buffer).map_err(|own| own.1)? {
        skipped += parse_block(&buffer[..length], first, skips, &mut parse).map_err(|own| own.1)?;
    }
    Ok(skipped)
}

/// Parses every line. Of several errors it returns the earliest.
pub(super) fn read(
    stream: Stream,
    wanted: &Wanted,
    collected: &mut Collected,
    parse: Parse,
) -> Result<End, Message> {
    let blocks = Mutex::new(Blocks::new(stream));
    let collected = Mutex::new(collected);
    let work = |_: rayon::BroadcastContext| {
        let (mut buffer, mut facts) = (Vec::new(), Facts::default());
        let absorb = |collected: &mut Collected, facts: &mut Facts| {
            collected.absorb(facts).map_err(|error| (0, no_room(error)))
        };
        let mut all = || loop {
            let Some((length, first)) = lock(&blocks).next(&mut buffer)? else {
                return absorb(&mut lock(&collected), &mut facts);
            };
            let skipped =
                parse_block(&buffer[..length], first, wanted.import.skip_bad_lines, |line| {
                    parse(line, wanted, &mut facts)
                })?;
            facts.skipped += skipped;
            // While another thread is merging, there is more to parse.
            let free = if facts.cells.len() + facts.links.len() > 1_000_000 {
                Some(lock(&collected))
            } else {
                collected.try_lock().ok()
            };
            free.into_iter().try_for_each(|mut collected| absorb(&mut collected, &mut facts))?;
        };
        all().inspect_err(|_| lock(&blocks).stream = None)
    };
    match rayon::broadcast(work)
        .into_iter()
        .filter_map(Result::<(), (usize, Message)>::err)
        .min_by_key(|error| error.0)
    {
        Some((_, problem)) => Err(problem),
        None => Ok(blocks.into_inner().unwrap_or_else(PoisonError::into_inner).end),
    }
}
