//! What each tool takes, and what it calls.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use implicata::analysis::{Listing, Suggester};
use implicata::app::{App, Data, EXAMPLES, Error, Request, Session, Start, Target, is_exploration};
use implicata::explore::{self, Exploration};
use implicata::model::Attribute;
use implicata::report::words::Words;
use implicata::report::{Format, Report, RuleJson};
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The most entries that one reply lists.
const MAX_LISTED: usize = 1000;

#[derive(Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Open {
    /// `sample`, or a snapshot, table or exploration in or below the working directory.
    data: Option<PathBuf>,
    /// Only instances of this class, such as Q5. Without `data` they are fetched.
    class: Option<String>,
    /// A ready-made scope to fetch: paintings, people, films, taxa or elements.
    preset: Option<String>,
    /// The attributes to ask about, such as P569. By default the 20 most frequent.
    attributes: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shown {
    /// How many items against the rule to list; by default 10.
    examples: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// Its id, such as Q42, or its label.
    item: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// Such as `P20, P569 -> P570`, with ids or labels. The premise may be empty.
    rule: String,
    /// How many items against it to list; by default 10.
    examples: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Why {
    /// Such as `P20 -> P570`.
    rule: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listed {
    /// How many entries to list; by default 50.
    limit: Option<usize>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Kind {
    Accept,
    Counterexample,
    Exception,
    Wrong,
    Skip,
    Undo,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answering {
    /// accept: the rule must hold. counterexample: `item` truly lacks `lacks`, so the rule is false. exception: `item` is excused from `lacks`. wrong: `has` is an error on `item`. skip: you are unsure. undo: take back an answer of yours.
    answer: Kind,
    /// Why, in a sentence. A person reads it when reviewing your answer.
    reason: String,
    /// The `id` of the question that you answer. Required, unless you give `rule` or undo.
    #[serde(skip_serializing)]
    question: Option<String>,
    /// For accept or skip: only this part of the conclusion.
    conclusion: Option<Vec<String>>,
    /// For accept: a rule of your own in place of the question, such as `P20 -> P570`.
    rule: Option<String>,
    /// The item's id.
    item: Option<String>,
    /// The attributes that the item lacks.
    lacks: Option<Vec<String>>,
    /// The attributes that the item has.
    has: Option<Vec<String>>,
    /// For undo: the answer's number; by default your latest.
    number: Option<usize>,
}

/// The exploration that an assistant works on, and the terms that the user has set.
pub struct Assistant {
    pub(super) app: App,
    usual: (Option<PathBuf>, Target, Start),
    expert: Option<String>,
    trusted: bool,
    session: Option<Session>,
    /// The file that the usual data was saved to, once it has been opened.
    usual_file: Option<PathBuf>,
    /// The index for suggestions, with the hash of its data.
    suggester: Option<(Option<String>, Suggester)>,
}

fn parsed(report: &Report) -> Result<Value> {
    let mut value: Value = serde_json::from_slice(&report.to_bytes(Format::Json)?)?;
    // `open` has said that once, and every word costs the assistant.
    value.as_object_mut().map(|fields| fields.remove("provenance"));
    Ok(value)
}

impl Assistant {
    /// `usual` is what `open` opens by default. Unless `trusted`, answers are proposals.
    pub fn new(
        app: App,
        usual: (Option<PathBuf>, Target, Start),
        expert: Option<String>,
        trusted: bool,
    ) -> Self {
        Self { app, usual, expert, trusted, session: None, usual_file: None, suggester: None }
    }

    fn begin(&mut self, open: &Open) -> Result<()> {
        let (data, target, start) = &self.usual;
        let is_usual = *open == Open::default();
        let mut session = match self.usual_file.as_ref().filter(|file| file.exists()) {
            Some(file) if is_usual => {
                self.app.explore(Some(file), &Target::default(), &Start::default())?
            }
            None if is_usual => self.app.explore(data.as_deref(), target, start)?,
            _ => {
                let here = std::env::current_dir()?.canonicalize()?;
                let is_below = |path: &PathBuf| {
                    path == "sample"
                        || path.canonicalize().is_ok_and(|path| path.starts_with(&here))
                };
                if !open.data.iter().all(is_below) {
                    bail!(
                        "name an existing file in or below the working directory. The user can start `implicata mcp FILE` for any other"
                    );
                }
                let target = Target {
                    class: Vec::from_iter(open.class.clone()),
                    preset: open.preset.clone(),
                    attributes: open.attributes.clone(),
                    ..Target::default()
                };
                // Adding attributes is an answer that would stand without review.
                if !open.attributes.is_empty()
                    && open.data.iter().any(|path| is_exploration(path).unwrap_or(false))
                {
                    bail!("an exploration keeps its attributes. Leave them out");
                }
                self.app.explore(open.data.as_deref(), &target, &Start::default())?
            }
        };
        if is_usual {
            self.usual_file = session.exploration().path().map(PathBuf::from);
        }
        if !self.trusted {
            session.exploration_mut().propose_only()?;
        }
        (self.session, self.suggester) = (Some(session), None);
        Ok(())
    }

    fn session(&mut self) -> Result<&mut Session> {
        if self.session.is_none() {
            self.begin(&Open::default())?;
        }
        self.session.as_mut().context("call open first")
    }

    /// The exploration as people see it, without the proposals.
    fn confirmed(&mut self) -> Result<Exploration> {
        let exploration = self.session()?.exploration_mut();
        exploration.catch_up()?;
        Ok(exploration.copy()?)
    }

    pub(super) fn open(&mut self, open: &Open) -> Result<Value> {
        self.begin(open)?;
        let mut reply = self.question(&Shown { examples: None })?;
        reply["answers_are"] = if self.trusted { "standing" } else { "proposals" }.into();
        let exploration = self.session()?.exploration();
        let label = |id: &Attribute| (id.to_string(), exploration.data().label(id));
        reply["attributes"] = exploration.view().attributes().iter().map(label).collect();
        reply["file"] = json!(exploration.path().map(|path| path.display().to_string()));
        reply["about"] = Words::opening(exploration).into();
        Ok(reply)
    }

    pub(super) fn question(&mut self, shown: &Shown) -> Result<Value> {
        let examples = shown.examples.unwrap_or(EXAMPLES).min(MAX_LISTED);
        Ok(self.session()?.respond(Request::Show(examples), None)?)
    }

    pub(super) fn inspect(&mut self, Item { item }: &Item) -> Result<Value> {
        let session = self.session()?;
        let (item, row) = session.inspect(item)?;
        let exploration = session.exploration();
        let labelled = |side: &[Attribute]| {
            Value::from_iter(side.iter().map(|id| (id.to_string(), exploration.data().label(id))))
        };
        let mut absent = exploration.view().attributes().to_vec();
        absent.retain(|id| !row.has.contains(id) && !row.no_value.contains(id));
        let answers = exploration.standing().filter(|entry| entry.action.item() == Some(&item.id));
        let mut reply = json!(item);
        reply["has"] = labelled(&row.has);
        reply["no_value"] = labelled(&row.no_value);
        reply["not_recorded"] = labelled(&absent);
        reply["answers"] = answers.map(|entry| session.entry(entry)["words"].take()).collect();
        Ok(reply)
    }

    pub(super) fn check(&mut self, check: &Check) -> Result<Value> {
        let data = self.session()?.exploration().data().clone();
        let limit = check.examples.unwrap_or(EXAMPLES).min(MAX_LISTED);
        let (evidence, examples) = self.app.check(&data, &data.find_rule(&check.rule)?, limit)?;
        Ok(json!(RuleJson::new(&data, &evidence, &examples)))
    }

    pub(super) fn answer(&mut self, answering: Answering, client: Option<String>) -> Result<Value> {
        if answering.reason.trim().is_empty() {
            bail!("give a reason, for the person who reviews your answer");
        }
        let expert = self
            .expert
            .clone()
            .unwrap_or_else(|| format!("{} (AI)", client.as_deref().unwrap_or("assistant")));
        let (trusted, session) = (self.trusted, self.session()?);
        let current = session.respond(Request::Show(0), None)?["question"]["id"].take();
        let needs_question = answering.rule.is_none() && !matches!(answering.answer, Kind::Undo);
        if needs_question && answering.question.as_deref() != current.as_str() {
            bail!(
                "nothing was stored: `question` must be the id of the current question. Call next_question"
            );
        }
        let mut fields: serde_json::Map<_, _> = serde_json::from_value(json!(answering))?;
        fields.retain(|_, value| !value.is_null());
        let mut reply = session.respond(Request::from_fields(fields)?, Some(&expert)).map_err(|error| match error {
            Error::Explore(explore::Error::Conflict(conflict)) => {
                let clash = Words(session.exploration().data()).clash(&conflict);
anyhow!("conflict, so nothing was stored: {clash}. Undo one of your answers, or skip")
}
other => other.into(),
        })?;
        if !trusted {
            let stored = reply["stored"].take();
            reply["stored"] = json!({"number": stored["number"], "proposed": true, "would_find": stored["found"]});
        }
        Ok(reply)
    }

    pub(super) fn why(&mut self, Why { rule }: &Why) -> Result<Value> {
        let mut exploration = self.confirmed()?;
        Ok(json!(exploration.why(&exploration.find_rule(rule)?)?))
    }

    pub(super) fn worklist(&mut self, listed: &Listed) -> Result<Value> {
        let exploration = self.confirmed()?;
        let listing = Listing {
            limit: Some(listed.limit.unwrap_or(50).min(MAX_LISTED)),
            ..Listing::default()
        };
        let mut reply = self.app.with_worklist(&exploration, &listing, Format::Json, parsed)??;
        reply["pending_proposals"] = exploration.proposals().len().into();
        Ok(reply)
    }

    pub(super) fn suggest(&mut self, Item { item }: &Item) -> Result<Value> {
        let exploration = self.confirmed()?;
        let sensitive = exploration.settings().include_sensitive;
        let data = Data::Exploration(exploration.into());
        let (query, hash) =
            (App::query(&data, item)?, data.snapshot().content_hash().map(str::to_owned));
        let kept = self.suggester.take().filter(|kept| kept.0 == hash).map(|kept| Ok(kept.1));
        let (_, suggester) = self
            .suggester
            .insert((hash, kept.unwrap_or_else(|| Suggester::new(data.snapshot(), sensitive))?));
        let suggestions = suggester.suggest(&query.has, &query.without, 10)?;
        parsed(&Report::suggestions(
            data.snapshot(),
            &query.title,
            &suggestions,
            suggester.items(),
            sensitive,
        ))
    }
}
