//! Long work on a thread of its own. The calling thread waits without the interpreter's lock, shows
//! the progress, and looks out for Ctrl-C. So no runtime ever meets a notebook's event loop.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::app::{Error, Frontend};
use crate::fca::Budget;
use crate::model::Remedy;
use crate::model::lock;
use crate::report::words::{counted, percent};
use crate::source::Event;

const TICK: Duration = Duration::from_millis(50);
/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Progress {
    stage: String,
    done: u64,
    total: Option<u64>,
    notices: Vec<String>,
}

#[derive(Default)]
struct Caller {
    progress: Mutex<Progress>,
    is_gone: AtomicBool,
}

impl Frontend for Caller {
    fn tell(&self, event: Event) {
        let mut own = lock(&self.progress);
        match event {
            Event::Stage(name, total) => (own.stage, own.done, own.total) = (name.into(), 0, total),
            Event::Bytes(total) => (own.stage, own.done, own.total) = ("reading".into(), 0, total),
            Event::Advance(units) => own.done += units,
            Event::Notice(text) => own.notices.push(text),
        }
    }

    fn watch(&self, budget: &Budget, search: &mut dyn FnMut()) {
        let (done, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    let mut own = lock(&self.progress);
                    (own.stage, own.total) =
                        (format!("{} so far", counted(budget.rules(), "rule")), None);
                    if self.is_cancelled() {
                        budget.exhaust();
                    }
                }
            });
            search();
            drop(done);
        });
    }

    fn is_cancelled(&self) -> bool {
        self.is_gone.load(Relaxed)
    }

    fn remedy(&self, remedy: &Remedy) -> Option<String> {
        super::errors::remedy(remedy)
    }
}

/// Runs `work`, which speaks through the front end that it is given.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Arc<dyn Frontend>) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let (caller, (sender, receiver), start) =
        (Arc::new(Caller::default()), mpsc::channel(), Instant::now());
    let (frontend, receiver) = (Arc::clone(&caller), Mutex::new(receiver));
    std::thread::Builder::new().stack_size(8 << 20).spawn(move || sender.send(work(frontend)))?;
    let tell = |name: &str, text: Option<String>| {
        py.import("implicata._progress")?.call_method1(name, (text,)).map(drop)
    };
    let wait = || loop {
        let result = py.detach(|| lock(&receiver).recv_timeout(TICK));
        let (notices, line) = {
            let mut own = lock(&caller.progress);
            let share = own
                .total
                .filter(|&total| total > 0)
                .map(|total| percent(Some(own.done as f64 / total as f64)));
            let stage = if own.stage.is_empty() { "working" } else { &own.stage };
            let line = format!("{stage} {}", share.unwrap_or_default());
            (
                std::mem::take(&mut own.notices),
                format!("{}, {} s", line.trim_end(), start.elapsed().as_secs()),
            )
        };
        notices.into_iter().try_for_each(|text| tell("notice", Some(text)))?;
        match result {
            Ok(result) => return Ok(result?),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err(
                    "implicata has failed. Please report it, with the message above",
                ));
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
        }
        if start.elapsed() > PATIENCE {
            tell("show", Some(line))?;
        }
    };
    let result = wait();
    // A game goes on speaking through the front end of a call that has succeeded.
    caller.is_gone.store(result.is_err(), Relaxed);
    if start.elapsed() > PATIENCE {
        tell("show", None)?;
    }
    result
}
