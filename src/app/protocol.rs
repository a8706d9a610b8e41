//! The dialogue as JSON, which `explore --json`, the browser and MCP all speak.

use serde_json::{Map, Value, json};

use super::{App, Error, Repair, Session};
use crate::explore::{Answer, Attribution, Completeness, Entry};
use crate::report::RuleJson;
use crate::report::words::{self, Words};

/// How many refuting items come with a question, unless `show` asks for more.
pub const EXAMPLES: usize = 10;
const MAX_EXAMPLES: usize = 100_000;

/// What an expert sends: an answer, or a request that stores nothing.
#[derive(Clone, Debug)]
pub enum Request {
    /// An answer, with its expert and reason if it names them.
    Answer(Answer, Attribution),
    /// The question again, with this many items.
    Show(usize),
    /// Where a written rule stands.
    Why(String),
    /// Narrower versions of a refuted rule.
    Repair(Repair),
    /// The pending proposals.
    Proposals,
    /// From attributes to objects, or back.
    Turn,
}

fn malformed(error: serde_json::Error) -> Error {
    Error::Usage(format!(r#"{error}. Send one JSON object, such as {{"answer": "accept"}}"#))
}

impl Request {
    /// Reads one JSON object.
    pub fn parse(json: &[u8]) -> Result<Self, Error> {
        Self::from_fields(serde_json::from_slice(json).map_err(malformed)?)
    }

    /// Reads the fields of one JSON object.
    pub fn from_fields(mut fields: Map<String, Value>) -> Result<Self, Error> {
        let mut text = |name| {
            serde_json::from_value(fields.remove(name).unwrap_or_default()).map_err(malformed)
        };
        let by = Attribution {
            expert: text("expert")?,
            reason: text("reason")?,
            ..Attribution::default()
        };
        let field = |name| fields.get(name).unwrap_or(&Value::Null);
        Ok(match field("answer").as_str() {
            Some("show") => Self::Show(field("examples").as_u64().map_or(EXAMPLES, |n| n as usize)),
            Some("why") => Self::Why(field("rule").as_str().unwrap_or_default().into()),
            Some("repair") => {
                Self::Repair(serde_json::from_value(fields.into()).map_err(malformed)?)
            }
            Some("proposals") => Self::Proposals,
            Some("turn") => Self::Turn,
            _ => Self::Answer(serde_json::from_value(fields.into()).map_err(malformed)?, by),
        })
    }
}

impl Session {
    /// Carries out a request. An answer that names no expert is put down to `expert`.
    pub fn respond(&mut self, request: Request, expert: Option<&str>) -> Result<Value, Error> {
        match request {
            Request::Answer(answer, by) => {
                let expert = by.expert.or(expert.map(str::to_owned));
                let outcome = self.answer(answer, &Attribution { expert, ..by })?;
                // An error would say that nothing was stored.
                let stuck =
                    |error: Error| json!({"done": {"complete": false, "stuck": error.to_string()}});
                let mut reply = self.state(EXAMPLES).unwrap_or_else(stuck);
                reply["stored"] = json!(outcome);
                Ok(reply)
            }
            Request::Show(examples) => {
                self.exploration_mut().catch_up()?;
                self.state(examples.min(MAX_EXAMPLES))
            }
            Request::Why(text) => {
                let rule = self.exploration().find_rule(&text)?;
                Ok(json!({"why": self.exploration_mut().why(&rule)?}))
            }
            Request::Repair(asked) => {
                let snapshot = self.exploration().view().snapshot();
                let offers = App::repair(snapshot, Some(self.exploration()), &asked)?;
                let offer = |evidence| {
                    let mut fields = json!(RuleJson::new(snapshot, evidence, &[]));
                    fields["sentence"] = Words(snapshot).full_question(&evidence.rule).into();
                    fields
                };
                Ok(json!({"offers": Vec::from_iter(offers.iter().map(offer))}))
            }
            Request::Proposals => {
                self.exploration_mut().catch_up()?;
                let proposals = self.exploration().proposals();
                Ok(
                    json!({"proposals": Vec::from_iter(proposals.into_iter().map(|entry| self.entry(entry)))}),
                )
            }
            Request::Turn => {
                let subject = self.exploration().subject().other();
                self.exploration_mut().turn(subject)?;
                self.state(EXAMPLES)
            }
        }
    }

    /// An entry as it is stored, and in words.
    pub fn entry(&self, entry: &Entry) -> Value {
        let mut fields = json!(entry);
        fields["words"] = Words(self.exploration().view().snapshot()).entry(entry).into();
        fields
    }

    /// The question with up to `examples` items against it, or that there is none.
    pub fn state(&mut self, examples: usize) -> Result<Value, Error> {
        let Some(question) = self.question()? else {
            let completeness = self.exploration_mut().completeness()?;
            let exploration = self.exploration();
            return Ok(json!({"done": {
                "answers": exploration.entries().len(),
                "rules": exploration.rules().len(),
                "missing": exploration.missing(),
                "complete": completeness == Completeness::Complete,
                "completeness": completeness,
                "sentence": words::completeness(completeness),
                "subject": exploration.subject(),
            }}));
        };
        let examples = self.exploration_mut().examples(examples)?;
        let (snapshot, evidence) = (self.exploration().view().snapshot(), &question.evidence);
        let mut fields = json!(RuleJson::new(snapshot, evidence, &examples));
        fields["sentence"] = Words(snapshot).question(&evidence.rule).into();
        fields["coverage"] = Words(snapshot).extent(evidence).into();
        fields["because"] = words::motive(question.motive, question.gain).into();
        fields["motive"] = json!(question.motive);
        fields["gain"] = question.gain.into();
        fields["constrained"] = json!(question.constrained);
        fields["subject"] = json!(self.exploration().subject());
        if let Some(cause) = self.why_unknown(&evidence.rule).filter(|_| !evidence.exact) {
            fields["whole_scope_unknown"] = cause.into();
        }
        Ok(json!({"question": fields}))
    }
}
