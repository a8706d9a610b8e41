//! Opening or fetching data, and what can be done with it.

use std::path::{Path, PathBuf};

use super::error::{Error, public};
use super::game::Game;
use crate::analysis::{Example, Selection};
use crate::app::{App, Opened, Search, Start, Target};
use crate::explore::Mode;
use crate::fca::Counts;
use crate::model::{Rule, Snapshot};

/// Opens a snapshot, an exploration, a table, or `sample`, which is built in.
pub fn open(path: impl AsRef<Path>) -> Result<Data, Error> {
    let app = App::silent(None).map_err(public)?;
    let opened = app.open(path.as_ref(), None).map_err(public)?;
    let exploration = opened.exploration().map(|_| path.as_ref().into());
    Ok(Data {
        app,
        snapshot: opened.snapshot().clone(),
        selection: Selection::default(),
        exploration,
    })
}

/// What to fetch from a SPARQL endpoint. The user's config file gives the defaults.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Fetch {
    target: Target,
    endpoint: Option<String>,
}

impl Fetch {
    /// The instances of a class or its subclasses, by id or name.
    pub fn class(class: &str) -> Self {
        Self { target: Target { class: vec![class.into()], ..Target::default() }, endpoint: None }
    }

    /// Only the items that have this attribute.
    pub fn with(mut self, attribute: &str) -> Self {
        self.target.with.push(attribute.into());
        self
    }

    /// The attributes to look at, separated by commas. All plain properties are recorded too.
    pub fn attributes(mut self, names: &str) -> Self {
        self.target.attributes.push(names.into());
        self
    }

    /// A uniform sample of this many items.
    pub fn sample(mut self, items: usize) -> Self {
        self.target.sample = Some(items);
        self
    }

    /// The endpoint, by address or name.
    pub fn endpoint(self, endpoint: &str) -> Self {
        Self { endpoint: Some(endpoint.into()), ..self }
    }

    /// Fetches the data. It blocks, so an async program calls it through `spawn_blocking`.
    pub fn run(self) -> Result<Data, Error> {
        let app = App::silent(self.endpoint).map_err(public)?;
        let (opened, selection) = app.load(None, &self.target).map_err(public)?;
        Ok(Data { app, snapshot: opened.snapshot().clone(), selection, exploration: None })
    }
}

/// Items and their attributes.
#[derive(Clone)]
pub struct Data {
    app: App,
    snapshot: Snapshot,
    selection: Selection,
    exploration: Option<PathBuf>,
}

/// A rule with its evidence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// The items for and against it.
    pub counts: Counts,
    /// Whether the counts cover the whole scope, rather than a sample.
    pub exact: bool,
    /// How many items would be against it, going only by how well they are described.
    pub expected: Option<f64>,
    /// A few items against it. Mining lists none.
    pub examples: Vec<Example>,
}

impl Data {
    /// The data itself, with its labels and provenance.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Counts the items for and against a written rule, such as `P20 -> P570`.
    pub fn check(&self, rule: &str) -> Result<Finding, Error> {
        let (data, rule) = self.app.find_rule(&self.snapshot, rule).map_err(public)?;
        let (evidence, examples) = self.app.weigh(&data, &rule, 10).map_err(public)?;
        Ok(Finding {
            rule,
            expected: evidence.expected_refuting(),
            counts: evidence.counts,
            exact: evidence.exact,
            examples,
        })
    }

    /// The notable rules, the best first.
    pub fn mine(&self) -> Result<Vec<Finding>, Error> {
        let mined = self
            .app
            .rules(&Opened::Snapshot(self.snapshot.clone()), &self.selection, &Search::default())
            .map_err(public)?;
        let exact = self.snapshot.provenance().is_whole();
        let rules = mined.set.rules.iter().zip(&mined.set.measures).enumerate();
        Ok(rules
            .map(|(place, (rule, own))| Finding {
                expected: mined.set.expected_refuting(place),
                rule: mined.view.rule(rule),
                counts: own.counts,
                exact,
                examples: Vec::new(),
            })
            .collect())
    }

    /// Prepares an exploration. Data that was opened from one resumes it.
    pub fn explore(&self) -> Setup {
        Setup { data: self.clone(), start: Start::default(), target: Target::default() }
    }
}

/// How an exploration is to run.
#[must_use]
pub struct Setup {
    data: Data,
    start: Start,
    target: Target,
}

impl Setup {
    /// Keeps the exploration in this new file. Without one it stays in memory.
    pub fn save(mut self, path: impl Into<PathBuf>) -> Self {
        self.start.save = Some(path.into());
        self
    }

    /// Which questions to ask.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.start.mode = Some(mode);
        self
    }

    /// Whether every absence in the data counts as confirmed.
    pub fn closed_world(mut self, is_closed: bool) -> Self {
        self.start.closed_world = is_closed;
        self
    }

    /// The attributes to ask about, separated by commas.
    pub fn attributes(mut self, names: &str) -> Self {
        self.target.attributes.push(names.into());
        self
    }

    /// Stores every answer as a proposal, which changes no result until a person confirms it.
    pub fn proposing(mut self) -> Self {
        self.start.proposing = true;
        self
    }

    /// Starts or resumes the exploration.
    pub fn start(self) -> Result<Game, Error> {
        let Data { app, snapshot, mut selection, exploration } = self.data;
        let dialogue = || match exploration {
            Some(path) => app.resume(&path, &self.target, &self.start),
            None => {
                for name in self.target.attribute_names() {
                    selection.named.push(snapshot.find_attribute(&name)?);
                }
                app.begin(&snapshot, selection, &self.start, self.start.file()?)
            }
        };
        dialogue().map(Game::new).map_err(public)
    }
}
