//! The state machine that every front end drives: check an answer, store it, move on.

use std::path::Path;

use hashbrown::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::completion::Completion;
use super::error::refuse;
use super::knowledge::{Fact, Knowledge};
use super::question::Agenda;
use super::store::{Record, Store};
use super::{Action, Answer, Attribution, Entry, Error, Guest, Settings, Subject, Suspension};
use crate::analysis::Evidence;
use crate::fca::Implication;
use crate::model::{Attribute, EXPLORATION_MAGIC, OutputFile, Rule, Snapshot, View};

/// A snapshot and the answers given about it.
#[derive(Debug)]
pub struct Exploration {
    // What is stored.
    pub(super) data: Snapshot,
    pub(super) settings: Settings,
    pub(super) entries: Vec<Entry>,
    pub(super) counted: HashMap<Rule, Evidence>,
    pub(super) guests: HashMap<String, Guest>,
    /// How many answers had been given when the data was last fetched anew.
    pub(super) refreshed_after: Option<usize>,
    store: Option<Store>,
    /// The file that the first answer will create.
    planned: Option<OutputFile>,
    // How this handle looks at it.
    pub(super) subject: Subject,
    pub(super) proposing: bool,
    // What is derived.
    /// The subject of the view, and the other side's answers that are columns of it.
    pub(super) oriented: (Subject, Vec<usize>),
    pub(super) view: View,
    pub(super) facts: Vec<Fact>,
    pub(super) suspended: Vec<Suspension>,
    pub(super) known: Knowledge,
    pub(super) completion: Completion,
    pub(super) agenda: Agenda,
}

/// What a stored answer did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// The answer's number.
    pub number: usize,
    /// How many entries the worklist gained; negative if it lost some.
    pub found: i64,
    /// How many it has now.
    pub missing: usize,
    /// Earlier questions that an undo or a revisit made open again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reopened: Vec<Rule>,
}

/// An answer that is ready for the log: what it says, to which question, and from whom.
pub(super) type Pending = (Action, Option<Rule>, Attribution);

impl Exploration {
    /// Starts an exploration that lives in memory only.
    pub fn new(snapshot: &Snapshot, settings: Settings) -> Result<Self, Error> {
        let mut exploration = Self::unbuilt(&snapshot.detached()?, settings)?;
        exploration.rebuild(&[])?;
        Ok(exploration)
    }

    pub(super) fn unbuilt(snapshot: &Snapshot, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            data: snapshot.clone(),
            settings,
            entries: Vec::new(),
            counted: HashMap::new(),
            guests: HashMap::new(),
            refreshed_after: None,
            store: None,
            planned: None,
            subject: Subject::Attributes,
            proposing: false,
            oriented: Default::default(),
            view: View::new(snapshot, [])?,
            facts: Vec::new(),
            suspended: Vec::new(),
            known: Knowledge::default(),
            completion: Completion::default(),
            agenda: Agenda::default(),
        })
    }

    /// The same answers and data in memory, as a person sees them.
    pub fn copy(&self) -> Result<Self, Error> {
        let mut copy = Self::unbuilt(&self.data, self.settings.clone())?;
        (copy.entries, copy.counted, copy.guests) =
            (self.entries.clone(), self.counted.clone(), self.guests.clone());
        (copy.refreshed_after, copy.subject) = (self.refreshed_after, self.subject);
        copy.rebuild(&[])?;
        Ok(copy)
    }

    /// Puts off saving until there is an answer, so that a mere look leaves no file behind.
    pub fn save_when_answered(&mut self, file: OutputFile) {
        self.planned = Some(file);
    }

    /// Whether its file exists.
    pub fn is_saved(&self) -> bool {
        self.store.is_some()
    }

    /// Gives an exploration that lives in memory its file.
    pub fn save(&mut self, file: &OutputFile) -> Result<(), Error> {
        let (earlier, later) = self.entries.split_at(self.refreshed_after.unwrap_or(0));
        let answers = |entries: &[Entry]| {
            Vec::from_iter(entries.iter().map(|entry| Record::Answers(vec![entry.clone()])))
        };
        let bytes = self.data.to_bytes()?;
        let mut records =
            vec![Record::data(bytes.clone(), None), Record::Settings(self.settings.clone())];
        records.extend(answers(earlier));
        records.extend(self.refreshed_after.map(|_| Record::data(bytes, Some(Vec::new()))));
        records.extend(answers(later));
        records.extend(self.guests.values().cloned().map(Record::Guest));
        records.extend(self.counted.values().cloned().map(Record::Evidence));
        (self.store, self.planned) = (Some(Store::create(file, &records)?), None);
        Ok(())
    }

    /// Whether `bytes` start like an exploration file.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(EXPLORATION_MAGIC)
    }

    /// Opens an exploration file. Further answers are appended to it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (store, records) = Store::open(path)?;
        let [Record::Data { snapshot, .. }, Record::Settings(settings), ..] = &records[..] else {
            return Err(store.damaged());
        };
        let mut exploration =
            Self::unbuilt(&Snapshot::from_bytes(snapshot.clone())?, settings.clone())?;
        records.into_iter().skip(2).try_for_each(|record| exploration.absorb(record))?;
        if !exploration.entries.iter().zip(1..).all(|(entry, number)| entry.number == number) {
            return Err(store.damaged());
        }
        exploration.store = Some(store);
        exploration.rebuild(&[])?;
        Ok(exploration)
    }

    /// Its file, if it has one.
    pub fn path(&self) -> Option<&Path> {
        self.store.as_ref().map(Store::path).or(self.planned.as_ref().map(OutputFile::path))
    }

    /// Whether the file ends in an incomplete record, which was ignored.
    pub fn ends_torn(&self) -> bool {
        self.store.as_ref().is_some_and(|store| store.torn)
    }

    /// The data, with the attributes under exploration loaded.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The data as stored, without what object exploration has added.
    pub fn data(&self) -> &Snapshot {
        &self.data
    }

    /// How it runs.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Every answer given, retracted ones and undos included.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The accepted rules that stand.
    pub fn rules(&self) -> Vec<Rule> {
        self.known.accepted().map(|(_, rule)| self.view.rule(rule)).collect()
    }

    /// Changes the order of questions or their filters.
    pub fn configure(&mut self, settings: Settings) -> Result<(), Error> {
        if settings.closed_world != self.settings.closed_world {
            return refuse(
                "--closed-world changes what earlier answers mean. Start a new exploration, with --background to keep these rules",
            );
        }
        if settings != self.settings {
            self.append(Record::Settings(settings))?;
            self.rebuild(&[])?;
        }
        Ok(())
    }

    /// Lets answers name an item that is in scope but outside the sample.
    pub fn admit(&mut self, guest: Guest) -> Result<(), Error> {
        self.append(Record::Guest(guest))
    }

    /// The item with this id, if it was admitted from outside the sample.
    pub fn guest(&self, id: &str) -> Option<&Guest> {
        self.guests.get(id)
    }

    /// Whether answers can name the item with this id.
    pub fn knows_item(&self, id: &str) -> Result<bool, Error> {
        Ok(self.guests.contains_key(id) || self.view.snapshot().key(id)?.is_some())
    }

    /// Takes in what other processes have stored. Returns whether there is anything new to show.
    pub fn catch_up(&mut self) -> Result<bool, Error> {
        let (before, news) =
            (self.entries.len(), self.store.as_mut().map(Store::news).transpose()?);
        Ok(self.take_in(news.unwrap_or_default())? || self.entries.len() > before)
    }

    /// Returns whether the news bears on the question.
    fn take_in(&mut self, news: Vec<Record>) -> Result<bool, Error> {
        let (before, is_reset) = (
            self.moves().count(),
            news.iter().any(|r| matches!(r, Record::Data { .. } | Record::Settings(_))),
        );
        news.into_iter().try_for_each(|record| self.absorb(record))?;
        let moved = is_reset || self.moves().count() > before;
        match moved {
            true => self.rebuild(&[])?,
            false => self.facts.resize(self.entries.len(), Fact::Nothing),
        }
        Ok(moved)
    }

    /// Makes a record durable, first catching up with what other processes have stored. Answers are
    /// numbered anew if proposals came between.
    fn persist(&mut self, record: &mut Record) -> Result<(), Error> {
        if let (Record::Answers(_), Some(file)) = (&record, self.planned.clone()) {
            self.save(&file)?;
        }
        while let Some(store) = &mut self.store {
            let news = store.append(record)?;
            if news.is_empty() {
                break;
            }
            let (moved, pending) = (self.take_in(news)?, self.proposals());
            let Record::Answers(entries) = record else {
                if moved {
                    return Err(Error::Overtaken);
                }
                continue;
            };
            let is_withdrawn = |number| pending.iter().all(|entry| entry.number != number);
            if moved || entries.iter().filter_map(|entry| entry.by.confirms).any(is_withdrawn) {
                return Err(Error::Overtaken);
            }
            entries
                .iter_mut()
                .zip(self.entries.len() + 1..)
                .for_each(|(entry, number)| entry.number = number);
        }
        Ok(())
    }

    pub(super) fn append(&mut self, mut record: Record) -> Result<(), Error> {
        self.persist(&mut record)?;
        self.absorb(record)
    }

    /// Runs `work` with `attributes` loaded. Those that no stored answer names are unloaded again.
    pub(super) fn borrowing<T>(
        &mut self,
        attributes: &[Attribute],
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if attributes.iter().all(|attribute| self.view.index(attribute).is_some()) {
            return work(self);
        }
        let result = self.rebuild(attributes).and_then(|()| work(self));
        if self.explored() != self.view.attributes() {
            self.rebuild(&[])?;
        }
        result
    }

    /// Checks an answer and stores it. It is durable when this returns.
    pub fn answer(&mut self, answer: &Answer, by: &Attribution) -> Result<Outcome, Error> {
        let (action, claim) = self.interpret(answer)?;
        let by = match answer {
            Answer::Confirm { number } => self.confirming(*number, by)?,
            _ => by.clone(),
        };
        self.commit(vec![(action, claim, by)])
    }

    /// The entries that `answers` would become.
    pub(super) fn number(&self, answers: Vec<Pending>) -> Vec<Entry> {
        let time = Timestamp::now();
        let entry = |((action, question, by), number)| Entry {
            // Taking back a proposal needs no review.
            proposed: self.proposing && !matches!(action, Action::Undo { .. }),
            number,
            action,
            question,
            by,
            time,
            subject: self.subject,
        };
        answers.into_iter().zip(self.entries.len() + 1..).map(entry).collect()
    }

    /// What would be known with `entries`, unless they cannot stand.
    fn try_out(&mut self, entries: &[Entry]) -> Result<(Vec<Fact>, Knowledge), Error> {
        let first = self.entries.len();
        let facts = entries.iter().map(|entry| self.fact(entry)).collect::<Result<Vec<_>, _>>()?;
        self.entries.extend_from_slice(entries);
        self.facts.extend_from_slice(&facts);
        let known = self.replay(&self.stands(self.entries.len()));
        let verdict = self.vet(&known, first).and_then(|()| self.check_other_side());
        self.entries.truncate(first);
        self.facts.truncate(first);
        verdict.map(|()| (facts, known))
    }

    /// Checks the answers as a commit would, and stores nothing.
    pub(super) fn check(&mut self, answers: Vec<Pending>) -> Result<(), Error> {
        let entries = self.number(answers);
        let named: Vec<_> = entries.iter().flat_map(Entry::attributes).cloned().collect();
        self.borrowing(&named, |this| this.try_out(&entries).map(drop))
    }

    /// Stores all of the answers, or none.
    pub(super) fn commit(&mut self, answers: Vec<Pending>) -> Result<Outcome, Error> {
        let entries = self.number(answers);
        let named: Vec<_> = entries.iter().flat_map(Entry::attributes).cloned().collect();
        let before = self.missing();
        let reopened = self.borrowing(&named, |this| {
            let (count, before) = (entries.len(), this.entries.len());
            let (mut facts, mut known) = this.try_out(&entries)?;
            this.append(Record::Answers(entries))?;
            let first = this.entries.len() - count;
            if first > before {
                let renumbered = this.entries.split_off(first);
                let outcome = this.try_out(&renumbered);
                this.entries.extend(renumbered);
                (facts, known) = outcome?;
            }
            this.facts.extend(facts);
            Ok(this.advance(known, first))
        })?;
        let missing = self.missing();
        Ok(Outcome {
            number: self.entries.len(),
            found: missing as i64 - before as i64,
            missing,
            reopened,
        })
    }

    /// Moves to `known`, which has the answers from position `first` on. Returns what reopened.
    fn advance(&mut self, known: Knowledge, first: usize) -> Vec<Rule> {
        let old = std::mem::replace(&mut self.known, known);
        let (context, known) = (self.view.context(), &self.known);
        let any = |test: fn(&Action) -> bool| self.entries[first..].iter().any(|e| test(&e.action));
        self.agenda.current = None;
        if any(|action| matches!(action, Action::Undo { .. })) {
            self.completion = Completion::new(context, known);
        } else {
            let changed =
                known.objects.iter().filter(|object| object.answers.last() > Some(&first));
            changed.for_each(|object| self.completion.set_row(object));
            self.completion.apply(context, known, old.sources.len());
        }
        let retracts = any(|action| matches!(action, Action::Undo { .. } | Action::Revisit));
        // Moving a cell can undo a refutation, and a lapsed skip frees the claims under it.
        let revises = known.objects.iter().zip(&old.objects).any(|(new, old)| {
            !(old.cells.has.is_subset(&new.cells.has)
                && old.cells.lacks.is_subset(&new.cells.lacks))
        });
        let excuses =
            any(|action| matches!(action, Action::Exception { .. } | Action::Wrong { .. }));
        if any(|action| matches!(action, Action::Add { .. })) {
            self.agenda = Agenda::default();
        } else if retracts || revises || excuses || !known.skips.starts_with(&old.skips) {
            self.agenda.reopen();
        }
        let mut seen = hashbrown::HashSet::new();
        let asked =
            self.entries.iter().filter(|entry| retracts && self.bears(entry)).filter_map(|entry| {
                match &entry.action {
                    Action::Accept { rule } => Some(rule),
                    _ => entry.question.as_ref(),
                }
            });
        let reopened = asked.map(|rule| self.view.implication(rule)).filter_map(|rule| {
            let now = Implication::new(rule.premise.clone(), known.open(context, &rule));
            let fresh =
                (!now.conclusion.is_empty()).then(|| &now.conclusion - &old.open(context, &now));
            let fresh = Implication::new(rule.premise, fresh.filter(|fresh| !fresh.is_empty())?);
            seen.insert(fresh.clone()).then(|| self.view.rule(&fresh))
        });
        reopened.collect()
    }
}
