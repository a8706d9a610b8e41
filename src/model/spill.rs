//! A scratch file for what an import cannot keep in memory.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// The file has no name, so it goes with the process however that ends.
#[derive(Clone, Debug)]
pub(crate) struct Spill(Arc<Mutex<BufWriter<File>>>);

/// Some bytes, in memory or in a spill.
#[derive(Clone, Debug)]
pub(crate) enum Parcel {
    Memory(Vec<u8>),
    Spilled(Spill, u64, usize),
}

impl Spill {
    pub fn new(directory: &Path) -> io::Result<Self> {
        let file = BufWriter::with_capacity(1 << 20, tempfile::tempfile_in(directory)?);
        Ok(Self(Arc::new(file.into())))
    }

    /// Moves those of `parcels` to the file that are not there yet.
    pub fn take<'a>(&self, parcels: impl Iterator<Item = &'a mut Parcel>) -> io::Result<()> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut end = file.seek(SeekFrom::End(0))?;
        for parcel in parcels {
            if let Parcel::Memory(bytes) = parcel {
                file.write_all(bytes)?;
                let (start, length) = (end, bytes.len());
                (*parcel, end) =
                    (Parcel::Spilled(self.clone(), start, length), start + length as u64);
            }
        }
        file.flush()
    }
}

impl Parcel {
    pub fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::Spilled(_, _, length) => *length,
        }
    }

    pub fn read(&self) -> io::Result<std::borrow::Cow<'_, [u8]>> {
        match self {
            Self::Memory(bytes) => Ok(bytes.into()),
            Self::Spilled(spill, start, length) => {
                let (mut file, mut bytes) =
                    (spill.0.lock().unwrap_or_else(PoisonError::into_inner), vec![0; *length]);
                file.seek(SeekFrom::Start(*start))?;
                file.get_mut().read_exact(&mut bytes).map(|()| bytes.into())
            }
        }
    }
}
