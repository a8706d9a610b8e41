//! `explore --json`: one line out at the start, then one for each line in.

use std::io::{BufRead, Read, Write};

use anyhow::Result;
use implicata::app::{Error, Session};
use implicata::explore::{self, Answer, Attribution};
use implicata::report::RuleJson;
use implicata::report::words::{self, Words};
use serde_json::{Map, Value, json};

use super::console::Console;
use super::dialogue::{LINGER, command};

const MAX_LINE: u64 = 16 << 20;
/// How many refuting items come with a question, unless `show` asks for more.
const EXAMPLES: usize = 10;

pub fn run(session: &mut Session, by: Attribution, console: &Console) -> Result<()> {
    let (mut input, mut out) = (std::io::stdin().lock(), std::io::stdout().lock());
    let exploration = session.exploration();
    let words = Words(exploration.view().snapshot());
    let withheld = words.withheld(&exploration.view().names(&exploration.withheld().sensitive));
    words.provenance().into_iter().chain(withheld).for_each(|line| console.say(&line));
    console.say(&format!("Resume with: {}", command("explore", exploration)));
    let mut reply = state(session, EXAMPLES)?;
    loop {
        out.write_all(format!("{reply}\n").as_bytes())?;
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
        reply = match respond(session, &line, &by) {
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

fn respond(session: &mut Session, line: &[u8], by: &Attribution) -> Result<Value, Error> {
    let malformed = |error| {
        Error::Usage(format!(
            r#"{error}. Send one JSON object a line, such as {{"answer": "accept"}}"#
        ))
    };
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let mut fields: Map<String, Value> = serde_json::from_slice(line).map_err(malformed)?;
    let mut text = |name| {
        fields
            .remove(name)
            .map(serde_json::from_value::<Option<String>>)
            .transpose()
            .map(Option::flatten)
            .map_err(malformed)
    };
    let by = Attribution { expert: text("expert")?.or(by.expert.clone()), reason: text("reason")? };
    match fields.get("answer").and_then(Value::as_str) {
        Some("show") => state(
            session,
            fields.get("examples").and_then(Value::as_u64).map_or(EXAMPLES, |n| n as usize),
        ),
        Some("why") => {
            let rule = session
                .exploration()
                .find_rule(fields.get("rule").and_then(Value::as_str).unwrap_or_default())?;
            Ok(json!({"why": session.exploration_mut().why(&rule)?}))
        }
        _ => {
            let answer: Answer = serde_json::from_value(fields.into()).map_err(malformed)?;
            let outcome = session.answer(answer, &by)?;
            let mut reply = state(session, EXAMPLES)?;
            reply["stored"] = json!(outcome);
            Ok(reply)
        }
    }
}

/// The question, or that there is none.
fn state(session: &mut Session, examples: usize) -> Result<Value, Error> {
    let Some(question) = session.question()? else {
        let completeness = session.exploration_mut().completeness()?;
        let exploration = session.exploration();
        return Ok(json!({"done": {
            "answers": exploration.entries().len(),
            "rules": exploration.rules().len(),
            "missing": exploration.missing(),
            "complete": completeness == explore::Completeness::Complete,
            "completeness": completeness,
        }}));
    };
    let examples = session.exploration_mut().examples(examples)?;
    let mut fields = json!(RuleJson::new(
        session.exploration().view().snapshot(),
        &question.evidence,
        &examples
    ));
    fields["because"] = words::motive(question.motive, question.gain).into();
    fields["motive"] = json!(question.motive);
    fields["gain"] = question.gain.into();
    fields["constrained"] = json!(question.constrained);
    if let Some(cause) =
        session.why_unknown(&question.evidence.rule).filter(|_| !question.evidence.exact)
    {
        fields["whole_scope_unknown"] = cause.into();
    }
    Ok(json!({"question": fields}))
}
