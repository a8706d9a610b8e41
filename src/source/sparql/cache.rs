//! Replies on disk: a file for each, renamed into place, so processes can share the directory.
//!
//! The cache only ever saves work, so its own failures are passed over.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

/// How long a reply is used without asking again.
pub(super) const EXPIRY: Duration = Duration::from_secs(24 * 60 * 60);

const REPLY: &str = "reply";
/// An empty file that says that a query timed out or an endpoint refused, so that a second run goes straight to plan B.
const TIMEOUT: &str = "timeout";

/// A file that says when a fetch began that has not ended, so that it can be resumed.
const BEGUN: &str = "begun";
/// How long after its start a fetch is resumed. Tomorrow's run of a nightly job starts afresh.
const RESUMABLE: Duration = Duration::from_secs(12 * 60 * 60);

/// The directory of cached replies.
#[derive(Clone, Debug)]
pub struct DiskCache {
    directory: PathBuf,
    limit: u64,
}

/// What a cache holds.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct CacheUsage {
    /// Where it is.
    pub directory: PathBuf,
    /// The number of replies.
    pub replies: usize,
    /// Their size on disk.
    pub bytes: u64,
    /// The size above which the oldest are deleted.
    pub limit: u64,
    /// When the oldest was fetched.
    pub oldest: Option<Timestamp>,
}

impl DiskCache {
    /// The default size limit, in bytes.
    pub const DEFAULT_LIMIT: u64 = 500 << 20;

    /// A cache of at most `limit` bytes, below `directory`.
    pub fn new(directory: &Path, limit: u64) -> Self {
        Self { directory: directory.join("replies"), limit }
    }

    fn path(&self, key: u128, kind: &str) -> PathBuf {
        self.directory.join(format!("{key:032x}.{kind}"))
    }

    /// A reply and when it was fetched. The time is inside the file, so copying keeps it.
    pub(crate) fn get(&self, key: u128) -> Option<(Vec<u8>, Timestamp)> {
        let file = fs::read(self.path(key, REPLY)).ok()?;
        let (time, packed) = file.split_first_chunk()?;
        Some((
            zstd::decode_all(packed).ok()?,
            Timestamp::from_millisecond(i64::from_le_bytes(*time)).ok()?,
        ))
    }

    pub(crate) fn put(&self, key: u128, body: &[u8], time: Timestamp) {
        let write = || {
            fs::create_dir_all(&self.directory)?;
            let mut file = crate::model::temporary_in(&self.directory)?;
            file.write_all(&time.as_millisecond().to_le_bytes())?;
            let mut encoder = zstd::Encoder::new(&mut file, 3)?;
            encoder.include_checksum(true)?;
            encoder.write_all(body)?;
            encoder.finish()?;
            file.persist(self.path(key, REPLY))?;
            io::Result::Ok(())
        };
        let _ = write();
    }

    pub(super) fn remove(&self, key: u128) {
        let _ = fs::remove_file(self.path(key, REPLY));
    }

    /// When the fetch with this key began: `now`, unless it was interrupted a short while ago.
    pub(super) fn begin(&self, key: u128, now: Timestamp) -> Timestamp {
        let path = self.path(key, BEGUN);
        let earlier =
            fs::read_to_string(&path).ok().and_then(|text| text.parse::<Timestamp>().ok());
        earlier.filter(|&time| time <= now && now - RESUMABLE < time).unwrap_or_else(|| {
            let _ =
                fs::create_dir_all(&self.directory).and_then(|()| fs::write(path, now.to_string()));
            now
        })
    }

    pub(super) fn end(&self, key: u128) {
        let _ = fs::remove_file(self.path(key, BEGUN));
    }

    /// How long ago the query timed out or the endpoint refused, if it did.
    pub(super) fn marked(&self, key: u128) -> Option<Duration> {
        Some(
            self.path(key, TIMEOUT).metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(),
        )
    }

    pub(super) fn mark(&self, key: u128, has_failed: bool) {
        let path = self.path(key, TIMEOUT);
        let _ = match has_failed {
            true => fs::create_dir_all(&self.directory).and_then(|()| fs::write(path, [])),
            false => fs::remove_file(path),
        };
    }

    /// The cache's own files, newest first. Anything else in the directory is left alone.
    fn files(&self) -> Vec<(SystemTime, u64, PathBuf)> {
        let entries = fs::read_dir(&self.directory).into_iter().flatten().flatten();
        let own = entries.filter(|entry| {
            entry.path().extension().is_some_and(|e| e == REPLY || e == TIMEOUT || e == BEGUN)
        });
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut files: Vec<_> = own.filter_map(describe).collect();
        files.sort_unstable_by(|a, b| b.cmp(a));
        files
    }

    /// Deletes the oldest replies until the rest fit the limit.
    pub(super) fn trim(&self) {
        let mut total = 0;
        for (_, size, path) in self.files() {
            // Even an empty file takes a block.
            total += size.max(4096);
            if total > self.limit {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// What the cache holds.
    pub fn usage(&self) -> CacheUsage {
        let replies: Vec<_> = self
            .files()
            .into_iter()
            .filter(|file| file.2.extension() == Some(REPLY.as_ref()))
            .collect();
        CacheUsage {
            directory: self.directory.clone(),
            replies: replies.len(),
            bytes: replies.iter().map(|file| file.1).sum(),
            limit: self.limit,
            oldest: replies.last().and_then(|file| Timestamp::try_from(file.0).ok()),
        }
    }

    /// Deletes every cached reply.
    pub fn clear(&self) -> io::Result<()> {
        self.files().into_iter().try_for_each(|(_, _, path)| match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_within_its_limit_and_ignores_damage() {
        let directory = tempfile::tempdir().unwrap();
        let cache = DiskCache::new(directory.path(), 3 * 4096);
        (0..10).for_each(|key| cache.put(key, b"reply", Timestamp::UNIX_EPOCH));
        assert_eq!(cache.get(0), Some((b"reply".to_vec(), Timestamp::UNIX_EPOCH)));
        let mut bytes = fs::read(cache.path(0, REPLY)).unwrap();
        bytes[18] ^= 1;
        fs::write(cache.path(0, REPLY), bytes).unwrap();
        assert_eq!(cache.get(0), None);
        cache.trim();
        assert_eq!(cache.usage().replies, 3);
        cache.clear().unwrap();
        assert_eq!(cache.usage().replies, 0);
    }
}
