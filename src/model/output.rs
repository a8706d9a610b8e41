//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use std::sync::{Mutex, MutexGuard};

use crate::model::lock;
use tempfile::NamedTempFile;

/// How an exploration file starts. No output may replace one.
pub const EXPLORATION_MAGIC: &[u8] = b"implicata exploration ";

/// The temporary files being written.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    lock(&UNFINISHED)
}

/// A new file in `directory` that [`OutputFile::remove_unfinished`] knows about.
pub(crate) fn temporary_in(directory: &Path) -> io::Result<NamedTempFile> {
    // It is opened like any file, so that it gets the usual permissions.
    tempfile::Builder::new().prefix(".implicata").make_in(directory, |path| {
        let mut paths = unfinished();
        paths.retain(|path| path.exists());
        File::create_new(path).inspect(|_| paths.push(path.into()))
    })
}

/// A file cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("{0} is an exploration, and is never overwritten. Choose another path")]
    Exploration(PathBuf),
    #[error("{0} already exists. Choose another path, or delete the file first")]
    Exists(PathBuf),
    #[error("cannot write {0}: {1}. Choose a path in a writable directory with free space")]
    Io(PathBuf, io::Error),
}

/// A destination that has been checked, so that long work is not lost to a bad path.
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    replace: bool,
}

impl OutputFile {
    /// A destination that may replace any file but an exploration.
    pub fn replacing(path: &Path) -> Result<Self, OutputError> {
        Self::checked(path, true)
    }

    /// A destination where no file may be yet.
    pub fn new(path: &Path) -> Result<Self, OutputError> {
        Self::checked(path, false)
    }

    fn checked(path: &Path, replace: bool) -> Result<Self, OutputError> {
        // Writing through a link must not replace the link.
        let link = path.is_symlink() && path.is_file();
        let path = link.then(|| fs::canonicalize(path).ok()).flatten().unwrap_or(path.into());
        let file = Self { path, replace };
        file.guard()?;
        if !file.is_device() {
            temporary_in(file.directory()).map_err(|error| file.error(error))?;
        }
        Ok(file)
    }

    /// Deletes whatever is half written, for a process that is about to end. While the result is
    /// held, no further file can be started. It allocates nothing, since memory may have run out.
    pub fn remove_unfinished() -> impl Sized {
        let attempt = |_| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            UNFINISHED.try_lock().ok()
        };
        // The thread that ran out of memory may be the one that holds the lock.
        let paths = (0..200).find_map(attempt);
        paths.iter().flat_map(|paths| paths.iter()).for_each(|path| _ = fs::remove_file(path));
        paths
    }

    /// Where the file goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn error(&self, error: io::Error) -> OutputError {
        // The library's own message would name the temporary file.
        let error = match error.kind() {
            io::ErrorKind::NotFound => io::Error::other("its directory does not exist"),
            kind => kind.into(),
        };
        OutputError::Io(self.path.clone(), error)
    }

    pub(crate) fn is_device(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn guard(&self) -> Result<(), OutputError> {
        let mut start = [0; EXPLORATION_MAGIC.len()];
        if self.path.is_dir() {
            Err(self.error(io::ErrorKind::IsADirectory.into()))
        } else if self.path.is_file()
            && File::open(&self.path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == EXPLORATION_MAGIC
        {
            Err(OutputError::Exploration(self.path.clone()))
        } else if !self.replace && self.path.exists() {
            Err(OutputError::Exists(self.path.clone()))
        } else {
            Ok(())
        }
    }

    pub(crate) fn directory(&self) -> &Path {
        self.path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    }

    /// Writes the file durably. If `fill` or the system fails, the path is left as it was.
    pub fn write<E: From<OutputError>>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<Result<(), E>>,
    ) -> Result<(), E> {
        let fail = |error| self.error(error);
        let fill = |file: &File| {
            let mut buffer = BufWriter::with_capacity(1 << 16, file);
            fill(&mut buffer).map_err(fail)??;
            Ok::<_, E>(buffer.flush().map_err(fail)?)
        };
        if self.is_device() {
            return fill(&File::create(&self.path).map_err(fail)?);
        }
        let temporary = temporary_in(self.directory()).map_err(fail)?;
        if let Ok(replaced) = self.path.metadata() {
            temporary.as_file().set_permissions(replaced.permissions()).map_err(fail)?;
        }
        fill(temporary.as_file())?;
        temporary.as_file().sync_all().map_err(fail)?;
        self.guard()?;
        match self.replace {
            true => temporary.persist(&self.path),
            false => temporary.persist_noclobber(&self.path),
        }
        .map_err(|error| fail(error.error))?;
        // The new name is durable only once its directory is. Not every system can sync one.
        let _ = File::open(self.directory()).and_then(|directory| directory.sync_all());
        Ok(())
    }
}
