//! Ending early, on a signal or without memory, and leaving nothing behind.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::Arc;

use crate::app::Frontend;
use crate::model::OutputFile;

use super::console::Console;

/// The exit code when a command could not run. Clap uses it for bad options too.
pub const FAILURE: u8 = 2;

fn exit(code: i32) -> ! {
    let _nothing_else_is_written = OutputFile::remove_unfinished();
    let _ = crossterm::terminal::disable_raw_mode();
    std::process::exit(code)
}

/// Makes Ctrl-C, a hang-up and a request to terminate clean up first. Should that fail to be set
/// up, they still end the process.
pub fn handle_signals(console: Arc<Console>) {
    let end = move |signal: i32| {
        console.settle();
        exit(128 + signal)
    };
    #[cfg(unix)]
    {
        // `nohup` and a shell's `&` ignore signals for us, and that must stay so.
        // SAFETY: ignoring a signal installs no code. The handler below replaces it at once.
        let is_wanted =
            |&signal: &i32| unsafe { libc::signal(signal, libc::SIG_IGN) } != libc::SIG_IGN;
        let wanted = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_wanted);
        if let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) {
            std::thread::spawn(move || signals.forever().next().map(end));
        }
    }
    #[cfg(not(unix))]
    let _ = ctrlc::set_handler(move || end(2));
}

/// The system's allocator, which gives advice when it fails. Rust would abort.
pub struct Allocator;

fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        let _ = std::io::stderr().write_all(
            b"error: out of memory. Use a machine with more, or less data: filter a dump before \
              importing it, or look at fewer items and attributes\n",
        );
        exit(FAILURE.into())
    }
    memory
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}
