//! The exploration file: a magic line, then records that are only ever appended.
//!
//! A record is a line of JSON behind its CRC-32. A `data` record is followed by a snapshot's bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::journal::{Journal, Record};
use crate::explore::error::Error;
use crate::model::{EXPLORATION_MAGIC, OutputFile, Snapshot};

const VERSION: u32 = 2;

/// Whether `bytes` start like an exploration file.
pub fn is_exploration(bytes: &[u8]) -> bool {
    bytes.starts_with(EXPLORATION_MAGIC)
}

/// `new` as its differences from `old`, so that refreshing adds little more than what changed.
fn pack(old: &[u8], new: &[u8]) -> io::Result<Bytes> {
    let mut encoder = zstd::Encoder::with_ref_prefix(Vec::new(), 3, old)?;
    encoder.window_log((old.len() + new.len()).next_power_of_two().ilog2().clamp(10, 31))?;
    encoder.long_distance_matching(true)?;
    encoder.include_checksum(true)?;
    encoder.write_all(new)?;
    Ok(encoder.finish()?.into())
}

pub fn unpack(old: &[u8], packed: &[u8]) -> io::Result<Bytes> {
    let (mut decoder, mut new) = (zstd::Decoder::with_ref_prefix(packed, old)?, Vec::new());
    decoder.window_log_max(31)?;
    decoder.read_to_end(&mut new)?;
    Ok(new.into())
}

/// Writes `record`. `data` is the latest snapshot in the file, and is kept so.
fn write(record: &Record, data: &mut Bytes, out: &mut dyn Write) -> io::Result<()> {
    let mut line = |record: &Record| {
        let json = serde_json::to_string(record)?;
        out.write_all(format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes())).as_bytes())
    };
    let Record::Data { snapshot, refreshed, .. } = record else { return line(record) };
    let (delta, earlier) = (!data.is_empty(), std::mem::replace(data, snapshot.clone()));
    let stored = if delta { pack(&earlier, snapshot)? } else { snapshot.clone() };
    line(&Record::Data {
        length: stored.len(),
        refreshed: refreshed.clone(),
        delta,
        snapshot: Bytes::new(),
    })?;
    out.write_all(&stored).and_then(|()| out.write_all(b"\n"))
}

fn parse(line: &[u8]) -> Option<Record> {
    let (crc, json) = str::from_utf8(line).ok()?.split_once(' ')?;
    (u32::from_str_radix(crc, 16).ok()? == crc32fast::hash(json.as_bytes())).then_some(())?;
    serde_json::from_str(json).ok()
}

/// Where an exploration is kept.
#[derive(Debug)]
pub enum Home {
    Memory,
    /// The first answer or vote will create this file, so that a mere look leaves nothing behind.
    Planned(OutputFile),
    File(Store),
}

/// An exploration file, and how much of it has been read.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    version: u32,
    /// The end of the last whole record.
    end: usize,
    /// Whether bytes follow it, as after a write that was never acknowledged.
    is_torn: bool,
    /// The latest snapshot in the file.
    data: Bytes,
}

impl Home {
    /// Writes a whole file. Returns its latest snapshot.
    pub fn write(records: &[Record], out: &mut dyn Write) -> io::Result<Bytes> {
        let mut data = Bytes::new();
        out.write_all(&[EXPLORATION_MAGIC, format!("{VERSION}\n").as_bytes()].concat())?;
        records.iter().try_for_each(|record| write(record, &mut data, out)).map(|()| data)
    }

    pub fn create(output: &OutputFile, journal: &Journal) -> Result<Self, Error> {
        let (records, path, mut data) =
            (journal.records()?, output.path().to_owned(), Bytes::new());
        output
            .write::<Error>(|out| Self::write(&records, out).map(|latest| data = latest).map(Ok))?;
        let end = path.metadata().map_err(|error| Error::Io(path.clone(), error))?.len() as usize;
        Ok(Self::File(Store { path, version: VERSION, end, is_torn: false, data }))
    }

    pub fn open(path: &Path) -> Result<(Self, Journal), Error> {
        let mut store =
            Store { path: path.into(), version: 0, end: 0, is_torn: false, data: Bytes::new() };
        let bytes = store.read_shared()?;
        let line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        match line
            .strip_prefix(EXPLORATION_MAGIC)
            .and_then(|v| str::from_utf8(v).ok()?.parse().ok())
        {
            Some(version) if version > VERSION => return Err(Error::Newer(store.path, version)),
            Some(version @ 1..) if bytes.len() > line.len() => {
                (store.end, store.version) = (line.len() + 1, version)
            }
            _ => return Err(store.damaged()),
        }
        let mut records = store.parse(bytes.slice(store.end..))?.into_iter();
        let (Some(Record::Data { snapshot, .. }), Some(Record::Settings(settings))) =
            (records.next(), records.next())
        else {
            return Err(store.damaged());
        };
        let mut journal = Journal::new(Snapshot::from_bytes(snapshot)?, settings);
        records.try_for_each(|record| journal.apply(record))?;
        if !journal.log.iter().enumerate().all(|(index, entry)| entry.number.index() == index) {
            return Err(store.damaged());
        }
        Ok((Self::File(store), journal))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Memory => None,
            Self::Planned(output) => Some(output.path()),
            Self::File(store) => Some(&store.path),
        }
    }

    pub fn is_saved(&self) -> bool {
        matches!(self, Self::File(_))
    }

    /// Whether the file ends in an unfinished record, which was ignored.
    pub fn is_torn(&self) -> bool {
        matches!(self, Self::File(store) if store.is_torn)
    }

    /// The records that other processes have appended.
    pub fn news(&mut self) -> Result<Vec<Record>, Error> {
        if let Self::File(store) = self {
            store.parse(store.read_shared()?)
        } else {
            Ok(Vec::new())
        }
    }

    /// Makes `record` durable as the next after `journal`. If other processes have appended
    /// records, it stores nothing and returns those.
    pub fn append(&mut self, journal: &Journal, record: &Record) -> Result<Vec<Record>, Error> {
        if let (Self::Planned(output), Record::Answers(_) | Record::Motion(_)) = (&self, record) {
            *self = Self::create(output, journal)?;
        }
        if let Self::File(store) = self { store.append(record) } else { Ok(Vec::new()) }
    }
}

impl Store {
    fn io(&self, error: io::Error) -> Error {
        Error::Io(self.path.clone(), error)
    }

    fn damaged(&self) -> Error {
        Error::Damaged(self.path.clone(), self.end)
    }

    fn read_rest(&self, file: &mut File) -> io::Result<Bytes> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.end as u64))?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    fn read_shared(&self) -> Result<Bytes, Error> {
        let read = |mut file: File| file.lock_shared().and_then(|()| self.read_rest(&mut file));
        File::open(&self.path).and_then(read).map_err(|error| self.io(error))
    }

    fn parse(&mut self, mut rest: Bytes) -> Result<Vec<Record>, Error> {
        let (mut records, mut end, mut data) = (Vec::new(), self.end, self.data.clone());
        while let Some(newline) = memchr::memchr(b'\n', &rest) {
            let damaged = || Error::Damaged(self.path.clone(), end);
            let (mut record, mut size) =
                (parse(&rest[..newline]).ok_or_else(damaged)?, newline + 1);
            if let Record::Data { length, snapshot, delta, .. } = &mut record {
                if rest.len() - size <= *length {
                    break;
                }
                let stored = rest.slice(size..size + *length);
                data = if *delta { unpack(&data, &stored).map_err(|_| damaged())? } else { stored };
                Snapshot::learn_names(&data);
                (*snapshot, size) = (data.clone(), size + *length + 1);
            }
            records.push(record);
            (rest, end) = (rest.slice(size..), end + size);
        }
        (self.end, self.data, self.is_torn) = (end, data, !rest.is_empty());
        Ok(records)
    }

    fn append(&mut self, record: &Record) -> Result<Vec<Record>, Error> {
        // It is opened anew each time, so that answers never go to a file that was moved or deleted.
        let open = File::options().read(true).write(true).open(&self.path);
        let mut file = open.and_then(|file| file.lock().map(|()| file)).map_err(|e| self.io(e))?;
        let length = file.metadata().map_err(|error| self.io(error))?.len();
        if length < self.end as u64 {
            return Err(self.damaged());
        }
        if length > self.end as u64 {
            let news = self.parse(self.read_rest(&mut file).map_err(|error| self.io(error))?)?;
            if !news.is_empty() {
                return Ok(news);
            }
            file.set_len(self.end as u64).map_err(|error| self.io(error))?;
        }
        let mut data = self.data.clone();
        let mut extend = || {
            if self.version < VERSION {
                // What is appended may be more than an older release understands.
                file.seek(SeekFrom::Start(EXPLORATION_MAGIC.len() as u64))?;
                write!(file, "{VERSION}")?;
            }
            file.seek(SeekFrom::Start(self.end as u64))?;
            write(record, &mut data, &mut file)?;
            file.sync_data()?;
            file.stream_position()
        };
        let end = extend().map_err(|error| {
            // If this fails too, the next reader treats the remains as an unfinished record.
            let _ = file.set_len(self.end as u64);
            self.io(error)
        })?;
        (self.end, self.data, self.version, self.is_torn) = (end as usize, data, VERSION, false);
        Ok(Vec::new())
    }
}
