//! The command line: parse, call `app`, present.

mod args;
mod commands;
mod console;
mod ending;
mod lines;
mod options;
mod output;
mod overview;
mod play;
mod terminal;
mod values;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches};

use self::console::Console;
pub use self::ending::Allocator;
use crate::app::{App, Error};
use crate::model::Message;
use crate::report::WriteError;

/// Runs a command line, the program's name included, and returns its exit code.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let matches = overview::grouped(args::Cli::command()).get_matches_from(arguments);
    let cli = args::Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let console = Arc::new(Console::new(!cli.command.is_scripted()));
    ending::handle_signals(Arc::clone(&console));
    let run = || commands::run(cli.command, App::new(cli.options, console.clone())?, &console);
    run().unwrap_or_else(|error| {
        let io = match error.downcast_ref() {
            Some(Error::Write(WriteError::Io(own))) => Some(own),
            _ => error.downcast_ref::<std::io::Error>(),
        };
        let message = match (io.map(std::io::Error::kind), error.downcast_ref()) {
            // The reader has all that it wanted.
            (Some(ErrorKind::BrokenPipe), _) => return 0,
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
        ending::FAILURE
    })
}
