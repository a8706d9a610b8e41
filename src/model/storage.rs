//! Where the bytes of a snapshot are: in memory, or in a file that is read as needed.

use std::fs::File;
use std::io;

use bytes::Bytes;

/// A snapshot cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    /// Its bytes are cut short or altered.
    #[error("the snapshot is damaged or cut short. Restore it from a copy, or make it again")]
    Damaged,
    /// A later implicata wrote it.
    #[error(
        "the snapshot has format version {0}, newer than this program reads. Upgrade implicata"
    )]
    Newer(u32),
    /// A table of pairs was asked for, and the statements along this path are not all there.
    #[error("the data does not hold the values that {0} needs")]
    LacksPath(super::Path),
    /// This path connects too many pairs.
    #[error("{0} connects over 20 million pairs, by way of a hub. Narrow the scope")]
    TooManyPairs(super::Path),
}

/// A file is read rather than mapped. If another program overwrites it, a checksum then fails,
/// where a mapping would kill the process.
#[derive(Debug)]
pub(super) enum Storage {
    Memory(Bytes),
    File(File, usize),
}

/// Fills `bytes` from an offset of its own, so that threads need not take turns.
#[cfg(unix)]
pub(super) fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
pub(super) fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    let mut filled = 0;
    while filled < bytes.len() {
        match std::os::windows::fs::FileExt::seek_read(
            file,
            &mut bytes[filled..],
            offset + filled as u64,
        )? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => filled += length,
        }
    }
    Ok(())
}

impl Storage {
    pub fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::File(_, length) => *length,
        }
    }

    pub fn read(&self, offset: usize, length: usize) -> Result<Bytes, SnapshotError> {
        let end = offset.checked_add(length).filter(|&end| end <= self.len());
        let end = end.ok_or(SnapshotError::Damaged)?;
        match self {
            Self::Memory(bytes) => Ok(bytes.slice(offset..end)),
            Self::File(file, _) => {
                let mut bytes = vec![0; length];
                read_at(file, offset as u64, &mut bytes)
                    .map(|()| bytes.into())
                    .or(Err(SnapshotError::Damaged))
            }
        }
    }
}
