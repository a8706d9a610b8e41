//! Reading the files that users name, and naming new ones.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;

use super::error::{Error, usage};
use crate::model::lock;
use crate::model::{OutputError, OutputFile, Remedy, Snapshot};
use crate::source::table;

/// The first `limit` bytes of a file.
pub fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let read = |file: File| {
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
        file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
    };
    File::open(path).and_then(read).map_err(|error| Error::io(path, &error))
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_start(path, (64 << 20) + 1)?;
    if bytes.len() > 64 << 20 {
        return Err(Error::file(path, "it has over 64 MB. Check that it is the right file"));
    }
    table::text(&bytes, None).map(Into::into).map_err(|error| Error::file(path, error.to_string()))
}

pub fn is_snapshot(path: &Path) -> Result<bool, Error> {
    Ok(path.is_file() && Snapshot::recognises(&read_start(path, 32)?))
}

pub fn is_item_list(path: &Path) -> Result<bool, Error> {
    Ok(path.is_file() && table::is_item_list(&table::decode(&read_start(path, 1 << 16)?)))
}

pub fn is_exploration(path: &Path) -> Result<bool, Error> {
    Ok(path != "sample" && path.is_file() && crate::explore::is_exploration(&read_start(path, 32)?))
}

/// Where explorations go that are given no file.
pub fn data_directory() -> Option<PathBuf> {
    let given = std::env::var_os("IMPLICATA_DATA_DIR").map(PathBuf::from);
    given.or_else(|| Some(dirs::data_dir()?.join("implicata")))
}

/// A free name in the user's data directory, after the date and `topic`.
pub fn new_file(topic: &str) -> Result<OutputFile, Error> {
    let Some(directory) = data_directory() else {
        return usage(Remedy::NameFile.after("this system has no data directory"));
    };
    if let Err(error) = std::fs::create_dir_all(&directory) {
        return usage(Remedy::NameFile.after(format!(
            "cannot create {}: {}",
            directory.display(),
            error.kind()
        )));
    }
    let topic: String =
        topic.chars().filter(|c| c.is_alphanumeric() || *c == '-').take(30).collect();
    // The process id keeps apart two runs that start in the same second. Within one run no second is
    // used twice, since a name's file may not exist yet.
    static LAST: Mutex<Timestamp> = Mutex::new(Timestamp::UNIX_EPOCH);
    let (mut time, process) = (lock(&LAST), std::process::id() % 4096);
    *time = Timestamp::now().max(*time + Duration::from_secs(1));
    loop {
        let name = format!("{}-{topic}-{process:x}.implicata", time.strftime("%Y%m%d-%H%M%S"));
        match OutputFile::new(&directory.join(name)) {
            Err(OutputError::Exists(_) | OutputError::Exploration(_)) => {
                *time += Duration::from_secs(1)
            }
            other => return Ok(other?),
        }
    }
}
