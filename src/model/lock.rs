//! Taking a lock, whatever became of the thread that held it last.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one request or one worker must not fail every later one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
