//! The exploration file: a magic line, then records that are only ever appended.
//!
//! A record is a line of JSON behind its CRC-32. A `data` record is followed by a snapshot's bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Entry, Error, Guest, Settings};
use crate::analysis::Evidence;
use crate::model::{EXPLORATION_MAGIC, OutputFile};

const VERSION: u32 = 2;

/// `new` as its differences from `old`, so that refreshing adds little more than what changed.
fn pack(old: &[u8], new: &[u8]) -> io::Result<Bytes> {
    let mut encoder = zstd::Encoder::with_ref_prefix(Vec::new(), 3, old)?;
    encoder.window_log((old.len() + new.len()).next_power_of_two().ilog2().clamp(10, 31))?;
    encoder.long_distance_matching(true)?;
    encoder.include_checksum(true)?;
    encoder.write_all(new)?;
    Ok(encoder.finish()?.into())
}

pub(super) fn unpack(old: &[u8], packed: &[u8]) -> io::Result<Bytes> {
    let (mut decoder, mut new) = (zstd::Decoder::with_ref_prefix(packed, old)?, Vec::new());
    decoder.window_log_max(31)?;
    decoder.read_to_end(&mut new)?;
    Ok(new.into())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Record {
    /// The data from here on.
    Data {
        length: usize,
        /// Set when everything was fetched anew: the named items outside the sample.
        refreshed: Option<Vec<Guest>>,
        /// Whether the bytes are packed as differences from the data before.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        delta: bool,
        #[serde(skip)]
        snapshot: Bytes,
    },
    Settings(Settings),
    /// Answers that are stored together or not at all.
    Answers(Vec<Entry>),
    Evidence(Evidence),
    Guest(Guest),
}

impl Record {
    pub fn data(snapshot: Bytes, refreshed: Option<Vec<Guest>>) -> Self {
        Self::Data { length: snapshot.len(), refreshed, delta: false, snapshot }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let json = serde_json::to_string(self)?;
        out.write_all(format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes())).as_bytes())?;
        if let Self::Data { snapshot, .. } = self {
            out.write_all(snapshot)?;
            out.write_all(b"\n")?;
        }
        Ok(())
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let (crc, json) = str::from_utf8(line).ok()?.split_once(' ')?;
        (u32::from_str_radix(crc, 16).ok()? == crc32fast::hash(json.as_bytes())).then_some(())?;
        serde_json::from_str(json).ok()
    }
}

/// An exploration file, and how much of it has been read.
#[derive(Debug)]
pub(super) struct Store {
    path: PathBuf,
    /// The end of the last whole record.
    end: usize,
    /// Whether a write that was never acknowledged left bytes after it.
    pub torn: bool,
    version: u32,
    /// The latest snapshot in the file.
    data: Bytes,
}

impl Store {
    pub fn create(output: &OutputFile, records: &[Record]) -> Result<Self, Error> {
        output.write::<Error>(|out| {
            out.write_all(&[EXPLORATION_MAGIC, format!("{VERSION}\n").as_bytes()].concat())?;
            records.iter().try_for_each(|record| record.write(out)).map(Ok)
        })?;
        let path = output.path().to_owned();
        let length = path.metadata().map_err(|error| Error::Io(path.clone(), error))?.len();
        let data = records.iter().rev().find_map(|record| {
            if let Record::Data { snapshot, .. } = record { Some(snapshot.clone()) } else { None }
        });
        Ok(Self {
            path,
            end: length as usize,
            torn: false,
            version: VERSION,
            data: data.unwrap_or_default(),
        })
    }

    pub fn open(path: &Path) -> Result<(Self, Vec<Record>), Error> {
        let mut store = Self {
            path: path.to_owned(),
            end: 0,
            torn: false,
            version: VERSION,
            data: Bytes::new(),
        };
        let bytes = store.read_shared()?;
        let line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let version =
            line.strip_prefix(EXPLORATION_MAGIC).and_then(|v| str::from_utf8(v).ok()?.parse().ok());
        match version {
            Some(version @ 1..=VERSION) if bytes.len() > line.len() => {
                (store.end, store.version) = (line.len() + 1, version)
            }
            Some(version) if version > VERSION => return Err(Error::Newer(store.path, version)),
            _ => return Err(store.damaged()),
        }
        let records = store.parse(bytes.slice(store.end..))?;
        Ok((store, records))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn io(&self, error: io::Error) -> Error {
        Error::Io(self.path.clone(), error)
    }

    pub fn damaged(&self) -> Error {
        Error::Damaged(self.path.clone(), self.end)
    }

    fn read_rest(&self, file: &mut File) -> io::Result<Bytes> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.end as u64))?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    fn parse(&mut self, mut rest: Bytes) -> Result<Vec<Record>, Error> {
        let mut records = Vec::new();
        while let Some(newline) = memchr::memchr(b'\n', &rest) {
            let mut record = Record::parse(&rest[..newline]).ok_or_else(|| self.damaged())?;
            let mut size = newline + 1;
            if let Record::Data { length, snapshot, delta, .. } = &mut record {
                if rest.len() - size <= *length {
                    break;
                }
                *snapshot = rest.slice(size..size + *length);
                if std::mem::take(delta) {
                    *snapshot = unpack(&self.data, snapshot).map_err(|_| self.damaged())?;
                }
                self.data = snapshot.clone();
                size += *length + 1;
            }
            records.push(record);
            rest = rest.slice(size..);
            self.end += size;
        }
        self.torn = !rest.is_empty();
        Ok(records)
    }

    /// The records that other processes have appended.
    pub fn news(&mut self) -> Result<Vec<Record>, Error> {
        self.parse(self.read_shared()?)
    }

    fn read_shared(&self) -> Result<Bytes, Error> {
        let read = |mut file: File| file.lock_shared().and_then(|()| self.read_rest(&mut file));
        File::open(&self.path).and_then(read).map_err(|error| self.io(error))
    }

    /// Appends a record durably, unless other processes have appended some: then it returns those.
    pub fn append(&mut self, record: &Record) -> Result<Vec<Record>, Error> {
        // Opened anew each time, so that answers never go to a file that was moved or deleted.
        let open = File::options().read(true).write(true).open(&self.path);
        let mut file = open.and_then(|file| file.lock().map(|()| file)).map_err(|e| self.io(e))?;
        let length = file.metadata().map_err(|error| self.io(error))?.len();
        if length < self.end as u64 {
            return Err(self.damaged());
        }
        if length > self.end as u64 {
            let rest = self.read_rest(&mut file).map_err(|error| self.io(error))?;
            let news = self.parse(rest)?;
            if !news.is_empty() {
                return Ok(news);
            }
            file.set_len(self.end as u64).map_err(|error| self.io(error))?;
        }
        let mut write = || {
            if self.version < VERSION {
                // What is appended may be more than an older release understands.
                file.seek(SeekFrom::Start(EXPLORATION_MAGIC.len() as u64))?;
                write!(file, "{VERSION}")?;
            }
            file.seek(SeekFrom::Start(self.end as u64))?;
            match record {
                Record::Data { snapshot, refreshed, .. } => {
                    let snapshot = pack(&self.data, snapshot)?;
                    Record::Data {
                        length: snapshot.len(),
                        refreshed: refreshed.clone(),
                        delta: true,
                        snapshot,
                    }
                    .write(&mut file)?
                }
                other => other.write(&mut file)?,
            }
            file.sync_data()?;
            file.stream_position()
        };
        match write() {
            Ok(end) => (self.end, self.version, self.torn) = (end as usize, VERSION, false),
            Err(error) => {
                // If this fails too, the next reader treats the remains as a torn record.
                let _ = file.set_len(self.end as u64);
                return Err(self.io(error));
            }
        }
        if let Record::Data { snapshot, .. } = record {
            self.data = snapshot.clone();
        }
        Ok(Vec::new())
    }
}
