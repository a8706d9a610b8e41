//! The command line: parse, call `app`, present.

mod args;
mod commands;
mod console;
mod ending;
mod lines;
mod options;
mod output;
mod play;
mod terminal;
mod values;

use std::io::ErrorKind;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use self::console::Console;
pub use self::ending::Allocator;
use crate::app::{App, Error};
use crate::model::Message;
use crate::report::WriteError;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = args::Cli::parse();
    let console = Arc::new(Console::new(!cli.command.is_scripted()));
    ending::handle_signals(Arc::clone(&console));
    let run = || commands::run(cli.command, App::new(cli.options, console.clone())?, &console);
    run().unwrap_or_else(|error| {
        let message = match (
            error.downcast_ref::<std::io::Error>().map(std::io::Error::kind),
            error.downcast_ref(),
        ) {
            // The reader has all that it wanted.
            (Some(ErrorKind::BrokenPipe), _) => return ExitCode::SUCCESS,
            (Some(ErrorKind::StorageFull), _) => {
                format!("{error}. The output is incomplete: free some space, and run it again")
                    .into()
            }
            (_, Some(WriteError::Unsuitable(message))) => message.clone(),
            _ => error
                .downcast_ref::<Error>()
                .map_or_else(|| error.to_string().into(), Message::from),
        };
        console.say(&format!("error: {}", message.worded(crate::flags::remedy)));
        ending::FAILURE.into()
    })
}
