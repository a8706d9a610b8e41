//! `explore --json`: one line out at the start, then one for each line in.

use std::io::{BufRead, Read, Write};

use anyhow::Result;
use implicata::app::{EXAMPLES, Error, Request, Session};
use implicata::explore;
use implicata::report::words::Words;
use serde_json::json;

use super::console::Console;
use super::dialogue::{LINGER, command};

const MAX_LINE: u64 = 16 << 20;

pub fn run(session: &mut Session, expert: Option<&str>, console: &Console) -> Result<()> {
    let (mut input, mut out) = (std::io::stdin().lock(), std::io::stdout().lock());
    let exploration = session.exploration();
    Words::opening(exploration).iter().for_each(|line| console.say(line));
    console.say(&format!("Resume with: {}", command("explore", session)));
    let mut reply = session.state(EXAMPLES)?;
    loop {
        implicata::report::InertJson(&mut out).write_all(format!("{reply}\n").as_bytes())?;
        out.flush()?;
        let mut line = Vec::new();
        if (&mut input).take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
            session.collect(LINGER)?;
            return Ok(());
        }
        if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            reply = json!({"error": "a line may have 16 MB at most"});
            continue;
        }
        let request = Request::parse(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line));
        reply = match request.and_then(|request| session.respond(request, expert)) {
            Ok(reply) => reply,
            Err(Error::Explore(explore::Error::Conflict(conflict))) => {
                json!({"conflict": conflict})
            }
            Err(error) if error.is_recoverable() => json!({"error": error.to_string()}),
            Err(error) => {
                writeln!(out, "{}", json!({"error": error.to_string()}))?;
                return Err(error.into());
            }
        };
    }
}
