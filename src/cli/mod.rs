//! The command line: parse, call the library, present.

mod args;
mod batch;
mod card;
mod commands;
mod console;
mod dialogue;
mod ending;
mod input;
mod options;
mod output;
mod play;
mod protocol;
mod suggest;

use std::io::ErrorKind;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use implicata::app::App;

use self::console::Console;
pub use self::ending::Allocator;
use self::ending::FAILURE;

pub fn main() -> ExitCode {
    let cli = args::Cli::parse();
    let console = Arc::new(Console::new(!cli.command.is_scripted()));
    ending::handle_signals(Arc::clone(&console));
    let run = || commands::run(cli.command, App::new(cli.options, console.clone())?, &console);
    match run() {
        Ok(code) => code,
        // The reader has all that it wanted.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|e| e.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let is_full = error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|e| e.kind() == ErrorKind::StorageFull);
            let remedy = if is_full {
                ". The output is incomplete: free some space, and run it again"
            } else {
                ""
            };
            console.say(&format!("error: {error}{remedy}"));
            ExitCode::from(FAILURE)
        }
    }
}
