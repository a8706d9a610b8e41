//! The explorations that an assistant works on, and what each tool calls.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;

use super::parameters::{Check, Open};
use crate::analysis::Listing;
use crate::app::{
    App, Dialogue, EXAMPLES, Prompt, Start, Submission, Suggestions, Target, data_directory,
    is_exploration,
};
use crate::explore::{Attribution, Explanation, Exploration, Outcome};
use crate::model::AnswerNumber;
use crate::report::{Format, Report, RuleFields};

/// The most entries that one reply lists.
const MAX_LISTED: usize = 1000;
/// The most explorations that stay in memory. Others open again from their files.
const MAX_OPEN: usize = 8;

/// What the user has started the server with.
pub struct Terms {
    pub data: Option<PathBuf>,
    pub target: Target,
    pub start: Start,
    pub expert: Option<String>,
    /// Whether answers stand at once, rather than being proposals.
    pub trusted: bool,
}

pub struct Assistant {
    /// It speaks to the call that is being served.
    pub app: App,
    terms: Terms,
    /// The one that was used last comes last.
    dialogues: Vec<Dialogue>,
    /// The file for the data that the server was started with.
    usual: Option<PathBuf>,
    suggestions: Option<Suggestions>,
}

#[derive(Serialize)]
pub struct Opening {
    #[serde(flatten)]
    prompt: Prompt,
    answers_are: &'static str,
    attributes: BTreeMap<String, String>,
    file: Option<String>,
    about: Vec<String>,
}

#[derive(Serialize)]
pub struct Answered {
    #[serde(flatten)]
    prompt: Prompt,
    stored: Stored,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Stored {
    Standing(Outcome),
    Proposed { number: AnswerNumber, proposed: bool, would_find: i64 },
}

/// A report's JSON without its provenance. `open` has said that once, and every word costs the assistant.
fn fields(report: &Report) -> Result<serde_json::Map<String, serde_json::Value>> {
    let mut fields: serde_json::Map<_, _> =
        serde_json::from_slice(&report.to_bytes(Format::Json)?)?;
    fields.remove("provenance");
    Ok(fields)
}

fn lies_in(path: &Path, directory: Option<PathBuf>) -> bool {
    let directory = directory.and_then(|directory| directory.canonicalize().ok());
    path.canonicalize()
        .ok()
        .zip(directory)
        .is_some_and(|(path, directory)| path.starts_with(directory))
}

impl Assistant {
    pub fn new(app: App, terms: Terms) -> Self {
        let usual = terms
            .start
            .save
            .clone()
            .or(terms.data.clone().filter(|path| is_exploration(path).unwrap_or(false)));
        Self { app, terms, dialogues: Vec::new(), usual, suggestions: None }
    }

    /// The name by which calls can refer to the current exploration.
    pub fn handle(&self) -> Option<String> {
        Some(self.dialogues.last()?.exploration().home().path()?.display().to_string())
    }

    fn explore(&mut self, data: Option<&Path>, target: &Target, start: &Start) -> Result<()> {
        let dialogue = self.app.explore(
            data,
            target,
            &Start { proposing: !self.terms.trusted, ..start.clone() },
        )?;
        self.dialogues
            .retain(|own| own.exploration().home().path() != dialogue.exploration().home().path());
        self.dialogues.drain(..self.dialogues.len().saturating_sub(MAX_OPEN - 1));
        self.dialogues.push(dialogue);
        Ok(())
    }

    fn open_usual(&mut self) -> Result<()> {
        let Terms { data, target, start, .. } = &self.terms;
        let (data, target, start) = (data.clone(), target.clone(), start.clone());
        match self
            .usual
            .clone()
            .filter(|file| Some(file) != data.as_ref() && is_exploration(file).unwrap_or(false))
        {
            Some(file) => self.explore(Some(&file), &Target::default(), &Start::default())?,
            None => self.explore(data.as_deref(), &target, &start)?,
        }
        self.usual = self.handle().map(PathBuf::from);
        Ok(())
    }

    /// Makes the exploration with this handle the current one. Without one, a call means the last.
    pub fn select(&mut self, handle: Option<&Path>) -> Result<()> {
        let place = self
            .dialogues
            .iter()
            .rposition(|own| handle.is_none() || own.exploration().home().path() == handle);
        let Terms { data, target, start, .. } = &self.terms;
        match (place, handle) {
            (Some(place), _) => self.dialogues[place..].rotate_left(1),
            (None, Some(file)) => {
                let is_allowed = Some(file) == self.usual.as_deref()
                    || lies_in(file, data_directory())
                    || lies_in(file, std::env::current_dir().ok());
                ensure!(
                    is_allowed && is_exploration(file)?,
                    "no exploration is stored under that name. Call open"
                );
                self.explore(Some(file), &Target::default(), &Start::default())?;
            }
            (None, None)
                if data.is_some() || *target != Target::default() || *start != Start::default() =>
            {
                self.open_usual()?
            }
            (None, None) => bail!(
                "no exploration is open, as after a restart. Give `exploration`, or call open"
            ),
        }
        self.dialogues.iter_mut().for_each(|dialogue| dialogue.speak_through(&self.app));
        Ok(self.dialogue()?.exploration_mut().catch_up().map(drop)?)
    }

    pub fn dialogue(&mut self) -> Result<&mut Dialogue> {
        self.dialogues.last_mut().context("call open first")
    }

    /// The exploration as people see it, without the proposals.
    fn confirmed(&mut self) -> Result<Exploration> {
        Ok(self.dialogue()?.exploration().copy()?)
    }

    pub fn open(&mut self, open: Open) -> Result<Opening> {
        let mode = open.mode;
        if open == (Open { mode, ..Open::default() }) {
            match mode.filter(|_| !self.dialogues.is_empty()) {
                Some(_) => self.select(None)?,
                None => self.open_usual()?,
            }
        } else {
            let Open { data, class, preset, attributes, .. } = open;
            ensure!(
                data.iter()
                    .all(|path| path == "sample" || lies_in(path, std::env::current_dir().ok())),
                "name an existing file in or below the working directory. The user can start `implicata mcp FILE` for any other"
            );
            // Adding attributes is an answer that would stand without review.
            let is_resumed = data.iter().any(|path| is_exploration(path).unwrap_or(false));
            ensure!(
                attributes.is_empty() || !is_resumed,
                "an exploration keeps its attributes. Leave them out"
            );
            self.explore(
                data.as_deref(),
                &Target { class: Vec::from_iter(class), preset, attributes, ..Target::default() },
                &Start::default(),
            )?;
        }
        if let Some(mode) = mode {
            self.dialogue()?.switch(mode)?;
        }
        let (answers_are, file, prompt) = (
            if self.terms.trusted { "standing" } else { "proposals" },
            self.handle(),
            self.question(None)?,
        );
        let dialogue = self.dialogue()?;
        let attributes = dialogue
            .exploration()
            .explored()
            .into_iter()
            .map(|own| (own.to_string(), dialogue.words().0.label(&own)));
        Ok(Opening {
            prompt,
            answers_are,
            attributes: attributes.collect(),
            file,
            about: dialogue.opening(),
        })
    }

    pub fn question(&mut self, examples: Option<usize>) -> Result<Prompt> {
        Ok(self.dialogue()?.prompt(examples.unwrap_or(EXAMPLES).min(MAX_LISTED))?)
    }

    pub fn check(&mut self, Check { written, shown }: Check) -> Result<RuleFields> {
        let (data, limit) = (
            self.dialogue()?.words().0.clone(),
            shown.examples.unwrap_or(EXAMPLES).min(MAX_LISTED),
        );
        let (data, rule) = self.app.find_rule(&data, &written.rule)?;
        let (evidence, examples) = self.app.weigh(&data, &rule, limit)?;
        Ok(RuleFields::new(&data, &evidence, examples))
    }

    pub fn answer(
        &mut self,
        mut submission: Submission,
        client: Option<String>,
    ) -> Result<Answered> {
        ensure!(
            submission.reason.iter().any(|reason| !reason.trim().is_empty()),
            "give a reason, for the person who reviews your answer"
        );
        submission.expert = self
            .terms
            .expert
            .clone()
            .or_else(|| Some(format!("{} (AI)", client.as_deref().unwrap_or("assistant"))));
        // The server keeps no memory of what an assistant has seen, so it must name its question.
        submission.question = submission
            .answer
            .needs_question()
            .then(|| submission.question.take().unwrap_or_default());
        let (trusted, dialogue) = (self.terms.trusted, self.dialogue()?);
        let outcome = dialogue.submit(submission, Attribution::default()).map_err(|error| match error.conflict() {
            Some(conflict) => anyhow!("conflict, so nothing was stored: {}. Undo one of your answers, or skip", dialogue.words().conflict(conflict)),
            None if error.is_stale() => anyhow!("nothing was stored: `question` must be the id of the current question. Call next_question"),
            None => error.into(),
        })?;
        let proposed =
            Stored::Proposed { number: outcome.number, proposed: true, would_find: outcome.found };
        Ok(Answered {
            prompt: dialogue.next_prompt(),
            stored: if trusted { Stored::Standing(outcome) } else { proposed },
        })
    }

    pub fn why(&mut self, rule: &str) -> Result<Explanation> {
        let exploration = self.confirmed()?;
        Ok(exploration.why(&exploration.view().find_rule(rule)?)?)
    }

    pub fn worklist(&mut self, limit: Option<usize>) -> Result<impl Serialize + use<>> {
        let (exploration, listing) = (
            self.confirmed()?,
            Listing { limit: Some(limit.unwrap_or(50).min(MAX_LISTED)), ..Listing::default() },
        );
        let mut reply = fields(&self.app.worklist(&exploration, &listing, Format::Json)?)?;
        reply.insert("pending_proposals".into(), exploration.proposals().len().into());
        Ok(reply)
    }

    pub fn suggest(&mut self, item: &str) -> Result<impl Serialize + use<>> {
        let exploration = self.confirmed()?;
        let (journal, kept) = (exploration.journal(), self.suggestions.take());
        let kept = kept.filter(|kept| kept.is_about(&journal.data)).map_or_else(
            || Suggestions::new(&journal.data, journal.settings.include_sensitive),
            Ok,
        )?;
        fields(&self.suggestions.insert(kept).one(item, Some(&exploration), 10)?)
    }
}
