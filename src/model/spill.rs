//! A scratch file for what an import cannot keep in memory.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

/// The file has no name, so it goes with the process however that ends.
#[derive(Clone, Debug)]
pub(crate) struct Spill(Arc<File>);

/// Some bytes, in memory or in a spill.
#[derive(Clone, Debug)]
pub(crate) enum Parcel {
    Memory(Vec<u8>),
    Spilled(Spill, u64, usize),
}

impl Spill {
    pub fn new(directory: &Path) -> io::Result<Self> {
        Ok(Self(tempfile::tempfile_in(directory)?.into()))
    }

    /// Moves those of `parcels` to the file that are not there yet. Only one thread may do so at a time.
    pub fn take<'a>(&self, parcels: impl Iterator<Item = &'a mut Parcel>) -> io::Result<()> {
        let mut file = BufWriter::with_capacity(1 << 20, &*self.0);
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
                let mut bytes = vec![0; *length];
                super::storage::read_at(&spill.0, *start, &mut bytes).map(|()| bytes.into())
            }
        }
    }
}
