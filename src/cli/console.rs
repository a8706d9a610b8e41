//! Progress, messages and the occasional question, all on standard error.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, mpsc};
use std::time::Duration;

use crate::app::Frontend;
use crate::fca::Budget;
use crate::model::Remedy;
use crate::model::lock;
use crate::report::words::{counted, hanging};
use crate::source::Event;
use crate::source::sparql::Candidate;
use indicatif::{ProgressBar, ProgressStyle};

pub struct Console {
    interactive: bool,
    bar: Mutex<Option<ProgressBar>>,
}

/// The width to wrap at, if `stream` is a terminal.
pub fn width(stream: &impl IsTerminal) -> Option<usize> {
    let columns = || {
        crossterm::terminal::size()
            .ok()
            .filter(|size| size.0 > 0)
            .map_or(80, |size| usize::from(size.0))
    };
    stream.is_terminal().then(|| columns().clamp(40, 120))
}

impl Console {
    pub fn new(may_ask: bool) -> Self {
        let interactive =
            may_ask && std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        Self { interactive, bar: Mutex::new(None) }
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        lock(&self.bar)
    }

    pub fn say(&self, text: &str) {
        // With standard error gone, there is nowhere left to complain.
        let write =
            || _ = writeln!(std::io::stderr(), "{}", hanging("", text, width(&std::io::stderr())));
        self.bar().as_ref().map_or_else(write, |bar| bar.suspend(write));
    }

    fn ask(&self, lines: impl IntoIterator<Item = String>, prompt: &str) -> Option<String> {
        self.interactive.then_some(())?;
        lines.into_iter().for_each(|line| self.say(&line));
        write!(std::io::stderr(), "{prompt} ").ok()?;
        Some(std::io::stdin().lines().next()?.ok()?.trim().to_owned())
    }

    fn start(&self, message: &'static str, total: Option<u64>, template: &str) -> ProgressBar {
        self.settle();
        let bar =
            total.map_or_else(ProgressBar::new_spinner, ProgressBar::new).with_message(message);
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(150));
        }
        self.bar().insert(bar).clone()
    }
}

impl Frontend for Console {
    fn remedy(&self, remedy: &Remedy) -> Option<String> {
        crate::flags::remedy(remedy)
    }

    /// Shows the progress once the search has taken a moment.
    fn watch(&self, budget: &Budget, search: &mut dyn FnMut()) {
        if !std::io::stderr().is_terminal() {
            return search();
        }
        let (done, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut bar = None;
                while ended.recv_timeout(Duration::from_millis(300))
                    == Err(mpsc::RecvTimeoutError::Timeout)
                {
                    let bar = bar
                        .get_or_insert_with(|| self.start("", None, "{spinner} {msg} {elapsed}"));
                    bar.set_message(format!(
                        "{} from {}",
                        counted(budget.rules(), "rule"),
                        counted(budget.visited(), "set")
                    ));
                }
                self.settle();
            });
            search();
            drop(done);
        });
    }

    fn tell(&self, event: Event) {
        match event {
            Event::Stage(name, None) => _ = self.start(name, None, "{spinner} {msg} {elapsed}"),
            Event::Stage(name, total) => {
                _ = self.start(name, total, "{msg:>16} {wide_bar} {human_pos}/{human_len} {eta}")
            }
            Event::Bytes(None) => {
                _ = self.start("", None, "{spinner} {bytes} {bytes_per_sec} {elapsed}")
            }
            Event::Bytes(total) => {
                _ = self.start(
                    "",
                    total,
                    "{wide_bar} {bytes}/{total_bytes} {bytes_per_sec}, {eta} left",
                )
            }
            Event::Advance(units) => self.bar().iter().for_each(|bar| bar.inc(units)),
            Event::Notice(text) => self.say(&text),
        }
    }

    fn settle(&self) {
        self.bar().take().iter().for_each(ProgressBar::finish_and_clear);
    }

    fn choose(&self, name: &str, candidates: &[Candidate]) -> Option<usize> {
        let line = |(c, n): (&Candidate, usize)| {
            format!("{n:>3}  {} ({})  {}", c.label, c.id, c.description)
        };
        let lines = [format!("{name:?} could mean:")]
            .into_iter()
            .chain(candidates.iter().zip(1..).map(line));
        self.ask(lines, "Which number?")?.parse::<usize>().ok()?.checked_sub(1)
    }

    fn ask_contact(&self) -> Option<String> {
        let why = "Wikimedia asks tools to say who runs them, and limits anonymous ones. \
                   Your answer is kept in your config directory and sent with each request.";
        self.ask([why.to_owned()], "Your email address or user page (Enter for none):")
    }

    fn confirm(&self, question: &str) -> bool {
        self.ask([question.to_owned()], "[y/N]")
            .is_some_and(|answer| answer.to_lowercase().starts_with('y'))
    }
}
