//! Saving what is intact in a damaged exploration file.

use std::path::Path;

use bytes::Bytes;
use serde_json::value::RawValue;

use super::derive::{derive_sound, suspend_clashing};
use super::error::Error;
use super::log::{Action, Entry, Home, Journal, Perspective, Record, Settings, Subject, unpack};
use crate::analysis::{Selection, choose_attributes};
use crate::model::{AnswerNumber, OutputFile, Snapshot};

/// What recovering a file kept and lost.
#[derive(Debug, Default)]
pub struct Recovery {
    pub intact: usize,
    /// The numbers of the answers that are lost from between those.
    pub lost: Vec<AnswerNumber>,
    /// Whether there is damage after the last intact answer, which may have held further ones.
    pub may_have_lost_more: bool,
    /// Whether the latest data is lost, and other data stands in for it.
    pub lost_data: bool,
    pub lost_settings: bool,
    /// The answers that clash without the lost ones. They have become proposals.
    pub to_review: Vec<AnswerNumber>,
}

/// Each record whose checksum holds, with where it starts and ends. It does not rely on line
/// breaks or lengths, since those may be what is damaged.
fn intact_records(file: &Bytes) -> Vec<(usize, Record, usize)> {
    let read = |space: usize| {
        let crc =
            u32::from_str_radix(str::from_utf8(&file[space.checked_sub(8)?..space]).ok()?, 16)
                .ok()?;
        let json = serde_json::Deserializer::from_slice(&file[space + 1..])
            .into_iter::<&RawValue>()
            .next()?
            .ok()?
            .get();
        let record =
            serde_json::from_str(json).ok().filter(|_| crc32fast::hash(json.as_bytes()) == crc)?;
        Some((space - 8, record, space + json.len() + 2))
    };
    memchr::memmem::find_iter(file, " {\"").filter_map(read).collect()
}

fn verified(bytes: Bytes) -> Option<Bytes> {
    Snapshot::from_bytes(bytes).and_then(|snapshot| snapshot.to_bytes()).ok()
}

/// Writes every intact answer of the file at `path` to `output`, under its old number.
/// `replacement` serves if the file's own data is lost.
pub fn recover(
    path: &Path,
    replacement: Option<&Snapshot>,
    output: &OutputFile,
) -> Result<Recovery, Error> {
    let file = Bytes::from(std::fs::read(path).map_err(|error| Error::Io(path.into(), error))?);
    let (mut recovery, mut end) =
        (Recovery::default(), memchr::memchr(b'\n', &file).unwrap_or(0) + 1);
    let records = intact_records(&file);
    // If the line before the first snapshot is damaged, the snapshot itself may still be whole.
    let first = memchr::memmem::find(&file, b"implicata snapshot ").zip(records.first());
    let mut data = first
        .filter(|(start, next)| *start < next.0)
        .and_then(|(start, next)| verified(file.slice(start..next.0 - 1)));
    // The ids of a foreign graph can be read only once its snapshot has been opened.
    let records = intact_records(&file);
    let (mut settings, mut kept, mut entries) = (None, Vec::new(), Vec::<Entry>::new());
    let mut refreshed_after = None;
    for (start, record, after) in records {
        recovery.may_have_lost_more |= start > end;
        end = after;
        match record {
            Record::Data { length, delta, refreshed, .. } => {
                end = end.saturating_add(length).saturating_add(1);
                let stored = file.get(after..end - 1).map(|bytes| file.slice_ref(bytes));
                let whole =
                    stored
                        .and_then(|bytes| {
                            if delta { unpack(data.as_ref()?, &bytes).ok() } else { Some(bytes) }
                        })
                        .and_then(verified);
                recovery.lost_data = whole.is_none();
                if let Some(outsiders) = refreshed.filter(|_| whole.is_some()) {
                    refreshed_after = Some(entries.len());
                    kept.retain(|own| !matches!(own, Record::Evidence(_) | Record::Outsider(_)));
                    kept.extend(outsiders.into_iter().map(Record::Outsider));
                }
                data = whole.or(data);
            }
            Record::Settings(own) => settings = Some(own),
            Record::Answers(own) => {
                for entry in own {
                    for number in (entries.len() + 1..entry.number.0).map(AnswerNumber) {
                        recovery.lost.push(number);
                        entries.push(Entry {
                            number,
                            action: Action::Lost,
                            question: None,
                            by: Default::default(),
                            proposed: false,
                            ..entry
                        });
                    }
                    recovery.intact += 1;
                    entries.push(Entry { number: AnswerNumber(entries.len() + 1), ..entry });
                }
                recovery.may_have_lost_more = false;
            }
            other => kept.push(other),
        }
    }
    recovery.may_have_lost_more |= end < file.len();
    recovery.lost_data |= data.is_none();
    let data = match (replacement.filter(|_| recovery.lost_data), data) {
        (Some(replacement), _) => {
            // Other data may contradict answers, just as fresh data may.
            refreshed_after = Some(entries.len());
            replacement.detached()?
        }
        (None, Some(bytes)) => Snapshot::from_bytes(bytes)?,
        (None, None) => return Err(Error::DataLost(path.into(), recovery.intact)),
    };
    recovery.lost_settings = settings.is_none();
    let usual = || {
        choose_attributes(&data, &Selection::default(), 20)
            .map(|attributes| Settings { attributes, ..Settings::default() })
    };
    let mut journal =
        Journal { refreshed_after, ..Journal::new(data.clone(), settings.map_or_else(usual, Ok)?) };
    kept.into_iter().try_for_each(|record| journal.apply(record))?;
    let mut trial = journal.clone();
    trial.log.extend(entries.clone());
    for (subject, on_pairs) in
        [(Subject::Attributes, false), (Subject::Attributes, true), (Subject::Objects, false)]
            .into_iter()
            .filter(|own| entries.iter().any(|entry| entry.subject == own.0))
    {
        let perspective = Perspective { subject, proposing: false, on_pairs };
        let (mut suspended, known) = derive_sound(&trial, perspective, None)?;
        let by_refresh = suspended.len();
        suspend_clashing(&trial, perspective, &mut suspended, Some(&known), |_, answers| {
            answers.last().copied()
        })?;
        recovery.to_review.extend(suspended[by_refresh..].iter().map(|own| own.answer));
    }
    recovery.to_review.iter().for_each(|number| entries[number.index()].proposed = true);
    journal.log.extend(entries);
    Home::create(output, &journal)?;
    Ok(recovery)
}
