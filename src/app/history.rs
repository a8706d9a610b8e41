//! The file in which nightly runs are remembered.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::Error;
use super::files::read_start;
use crate::analysis::{Night, Standing};
use crate::model::{OutputError, OutputFile, Remedy, Scope};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 30;

/// What a history file holds. Rules go by their ids.
#[derive(Serialize, Deserialize)]
pub(super) struct Runs {
    implicata_history: u32,
    pub scope: Scope,
    pub nights: Vec<Night>,
    /// Each rule as it stood in the last run that had it.
    pub last: BTreeMap<String, Standing>,
}

/// A history that no other process can open while this one lives.
pub struct History {
    file: OutputFile,
    pub(super) runs: Runs,
    _lock: File,
}

impl History {
    /// Opens the history at `path`, which is empty if there is no such file.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let file = OutputFile::replacing(path)?;
        // Saving replaces the history's own file, so the lock needs one that stays.
        let name = format!(".{}.lock", file.path().file_name().unwrap_or_default().display());
        let lock_path = file.path().with_file_name(name);
        let lock = File::create(&lock_path).map_err(|error| Error::io(&lock_path, &error))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::file(path, "another run is using it. Wait until that one has ended")
            }
            TryLockError::Error(error) => Error::io(&lock_path, &error),
        })?;
        let runs = match path.exists() {
            true => serde_json::from_slice::<Runs>(&read_start(path, MAX_BYTES)?).ok(),
            false => Some(Runs {
                implicata_history: VERSION,
                scope: Scope::default(),
                nights: Vec::new(),
                last: BTreeMap::new(),
            }),
        };
        let damaged =
            Remedy::NameHistory.after("it is no history that this version wrote, or it is damaged");
        let runs = runs
            .filter(|own| own.implicata_history == VERSION)
            .ok_or_else(|| Error::file(path, damaged))?;
        Ok(Self { file, runs, _lock: lock })
    }

    pub fn save(&self) -> Result<(), Error> {
        Ok(self.file.write::<OutputError>(|out| Ok(Ok(serde_json::to_writer(out, &self.runs)?)))?)
    }
}
