//! `explore --json`: one line out at the start, then one for each line in.

use std::io::{BufRead, Read, Write};

use anyhow::Result;

use super::console::Console;
use super::terminal::{LINGER, command};
use crate::app::{Dialogue, EXAMPLES, Reply, Request};
use crate::report::InertJson;

const MAX_LINE: u64 = 16 << 20;

fn send(reply: &Reply) -> Result<()> {
    let (mut out, line) =
        (InertJson(std::io::stdout().lock()), serde_json::to_string(reply)? + "\n");
    Ok(out.write_all(line.as_bytes()).and_then(|()| out.flush())?)
}

pub fn run(dialogue: &mut Dialogue, expert: Option<String>, console: &Console) -> Result<()> {
    dialogue.opening().iter().for_each(|line| console.say(line));
    console.say(&format!("Resume with: {}", command("explore", dialogue)));
    send(&dialogue.prompt(EXAMPLES)?.into())?;
    let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
    while (&mut input).take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
        let line = std::mem::take(&mut line);
        if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            send(&Reply::Error("a line may have 16 MB at most".into()))?;
            continue;
        }
        let request = Request::parse(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line));
        match request.and_then(|request| dialogue.respond(request, expert.clone())) {
            Ok(reply) => send(&reply)?,
            Err(error) => {
                send(&Reply::Error(dialogue.app().worded(&error)))?;
                if !error.is_recoverable() {
                    return Err(error.into());
                }
            }
        }
    }
    Ok(dialogue.collect(LINGER).map(drop)?)
}
