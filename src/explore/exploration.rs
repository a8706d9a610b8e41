//! The state machine that every front end drives: ask, try an answer, store it, move on.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::agenda::{Agenda, Question, Situation};
use super::answer::Answer;
use super::derive::{derive, derive_sound, derive_with};
use super::error::{Error, Refusal};
use super::interpret::Interpreter;
use super::log::{
    Action, Attribution, Entry, Home, Journal, Log, Pending, Perspective, Record, Settings,
    Subject, Suspension,
};
use super::objects::can_turn;
use super::state::{Change, Effect, Explanation, Grounds, Knowledge, State};
use crate::analysis::Example;
use crate::fca::Implication;
use crate::model::{AnswerNumber, Attribute, OutputFile, Rule, Snapshot, View};

/// A journal, seen from one perspective. All but the journal and its home is derived.
#[derive(Debug)]
pub struct Exploration {
    journal: Journal,
    home: Home,
    perspective: Perspective,
    suspended: Vec<Suspension>,
    state: State,
    agenda: Agenda,
}

/// What a stored answer did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// The answer's number.
    pub number: AnswerNumber,
    /// How many entries the worklist gained. It is negative if the worklist lost some.
    pub found: i64,
    /// How many it has now.
    pub missing: usize,
    /// The questions that an undo or a revisit made open again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reopened: Vec<Rule>,
}

impl Exploration {
    /// Starts an exploration in memory, with a copy of the data of its own.
    pub fn new(data: &Snapshot, settings: Settings) -> Result<Self, Error> {
        Self::of(Journal::new(data.detached()?, settings), Perspective::default())
    }

    pub(super) fn of(journal: Journal, perspective: Perspective) -> Result<Self, Error> {
        let (suspended, known) = derive_sound(&journal, perspective, None)?;
        Ok(Self {
            journal,
            home: Home::Memory,
            perspective,
            suspended,
            state: State::new(known),
            agenda: Agenda::default(),
        })
    }

    /// Opens an exploration file. Further answers are appended to it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (home, journal) = Home::open(path)?;
        Ok(Self { home, ..Self::of(journal, Perspective::default())? })
    }

    /// A copy in memory, as a person sees it.
    pub fn copy(&self) -> Result<Self, Error> {
        Self::of(self.journal.clone(), Perspective { proposing: false, ..self.perspective })
    }

    /// Gives an exploration in memory its file: at once, or else with its first answer.
    pub fn save(&mut self, file: OutputFile, at_once: bool) -> Result<(), Error> {
        let at_once = at_once || self.log().len() > 0;
        self.home = if at_once { Home::create(&file, &self.journal)? } else { Home::Planned(file) };
        Ok(())
    }

    /// The bytes of a file that holds the exploration.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        Home::write(&self.journal.records()?, &mut bytes)
            .map_err(|error| Error::Io(Default::default(), error))?;
        Ok(bytes)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn log(&self) -> &Log {
        &self.journal.log
    }

    pub fn perspective(&self) -> Perspective {
        self.perspective
    }

    pub fn suspended(&self) -> &[Suspension] {
        &self.suspended
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The table that the questions are about, with the attributes under exploration loaded.
    pub fn view(&self) -> &View {
        self.state.view()
    }

    /// The attributes that it started with and those that answers name, without the others that
    /// gaps mode has loaded.
    pub fn explored(&self) -> Vec<Attribute> {
        let known = &self.state.known;
        let own = &self.view().matching(|_| true) - &self.view().loaded(&known.table.extra);
        self.view().names(&known.facts.iter().fold(own, |all, fact| &all | &fact.attributes))
    }

    pub fn in_force(&self) -> Vec<&Entry> {
        self.log().in_force(self.perspective, &self.suspended)
    }

    pub fn rules(&self) -> Vec<Rule> {
        self.state.known.accepted().map(|(_, rule)| self.view().rule(rule)).collect()
    }

    /// What questions are chosen from.
    pub fn situation(&self) -> Situation<'_> {
        Situation { journal: &self.journal, perspective: self.perspective, state: &self.state }
    }

    /// The agenda, once the table has every attribute that it may ask about.
    pub(super) fn agenda(&mut self) -> Result<(&mut Agenda, Situation<'_>), Error> {
        let (agenda, situation) = self.parts();
        let needed = agenda.prepare(situation)?;
        if !needed.is_empty() {
            let extra = [self.state.known.table.extra.clone(), needed].concat();
            self.state = State::new(derive_with(
                &self.journal,
                self.perspective,
                &self.suspended,
                &extra,
                Some(&self.state.known),
            )?);
        }
        Ok(self.parts())
    }

    fn parts(&mut self) -> (&mut Agenda, Situation<'_>) {
        (
            &mut self.agenda,
            Situation { journal: &self.journal, perspective: self.perspective, state: &self.state },
        )
    }

    /// The next question, unless nothing is left to ask.
    pub fn question(&mut self) -> Result<Option<Question>, Error> {
        let (agenda, situation) = self.agenda()?;
        agenda.question(situation)
    }

    /// The current question and the likeliest next ones, `count` at most.
    pub fn upcoming(&mut self, count: usize) -> Result<Vec<Rule>, Error> {
        let (agenda, situation) = self.agenda()?;
        agenda.upcoming(situation, count)
    }

    /// The first `limit` items against the current question that no answer has explained.
    pub fn examples(&mut self, limit: usize) -> Result<Vec<Example>, Error> {
        let (agenda, situation) = self.agenda()?;
        agenda.examples(situation, limit)
    }

    /// Runs `work` on the knowledge, with `attributes` loaded for the occasion.
    pub(super) fn knowing<'a, T>(
        &self,
        attributes: impl Iterator<Item = &'a Attribute>,
        work: impl FnOnce(&Knowledge) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match &Attribute::distinct(attributes.filter(|a| self.view().index(a).is_none()))[..] {
            [] => work(&self.state.known),
            extra => work(&derive_with(
                &self.journal,
                self.perspective,
                &self.suspended,
                &[&self.state.known.table.extra, extra].concat(),
                Some(&self.state.known),
            )?),
        }
    }

    /// Traces a rule to the answers that decide it.
    pub fn why(&self, rule: &Rule) -> Result<Explanation, Error> {
        self.knowing(rule.attributes(), |known| known.why(rule))
    }

    /// Reads answers as if they were given to `question`.
    pub fn interpreter<'a>(&'a self, question: Option<&'a Rule>) -> Interpreter<'a> {
        Interpreter {
            journal: &self.journal,
            perspective: self.perspective,
            known: &self.state.known,
            question,
        }
    }

    /// Checks an answer, and stores it together with its ways out of a conflict.
    pub fn answer(
        &mut self,
        answer: &Answer,
        ways_out: &[Answer],
        by: &Attribution,
    ) -> Result<Outcome, Error> {
        let question = if answer.needs_question() { self.upcoming(1)?.pop() } else { None };
        self.commit(&self.interpreter(question.as_ref()).entries(answer, ways_out, by)?)
    }

    /// What would be known with `answers`, unless they cannot stand. It changes nothing.
    pub(super) fn try_out(&self, answers: &[Pending]) -> Result<(Vec<Entry>, Knowledge), Error> {
        let (entries, mut journal) =
            (self.log().number(answers, self.perspective), self.journal.clone());
        journal.log.extend(entries.clone());
        let known = derive(&journal, self.perspective, &self.suspended, Some(&self.state.known))?;
        if let Some(conflict) = known.conflict(self.log().len(), Some(&self.state.known))? {
            return Err(Error::Conflict(conflict.into()));
        }
        check_counterexamples(&known, self.log().len())?;
        check_other_direction(&journal, self.perspective.turned())?;
        Ok((entries, known))
    }

    /// Stores all of the answers, or none. They are durable when this returns.
    pub(super) fn commit(&mut self, answers: &[Pending]) -> Result<Outcome, Error> {
        let known = loop {
            let (entries, known) = self.try_out(answers)?;
            if self.append(Record::Answers(entries))? {
                break known;
            }
            // Only proposals came between, or their withdrawal. The answers get new numbers.
            let pending = self.log().proposals(self.perspective.subject);
            if answers
                .iter()
                .filter_map(|own| own.by.confirms)
                .any(|number| pending.iter().all(|own| own.number != number))
            {
                return Err(Error::Stale);
            }
        };
        let (before, reopened) =
            (self.state.missing(), reopened(answers, &self.state.known, &known));
        self.advance(known);
        let missing = self.state.missing();
        Ok(Outcome {
            number: AnswerNumber(self.log().len()),
            found: missing as i64 - before as i64,
            missing,
            reopened,
        })
    }

    /// Stores a record that is no answer: counts, an item from outside the sample, data or settings.
    pub fn store(&mut self, record: Record) -> Result<(), Error> {
        let is_reset = is_reset(&record);
        if matches!(&record, Record::Settings(new) if new.closed_world != self.journal.settings.closed_world)
        {
            return Err(Refusal::WorldIsFixed.into());
        }
        while !self.append(record.clone())? {}
        if is_reset { self.look(self.perspective) } else { Ok(()) }
    }

    /// Derives everything anew, from `perspective`.
    pub fn look(&mut self, perspective: Perspective) -> Result<(), Error> {
        if perspective.subject == Subject::Objects {
            can_turn(&self.journal.data)?;
        }
        let new = Self::of(self.journal.clone(), perspective)?;
        *self = Self { home: std::mem::replace(&mut self.home, Home::Memory), ..new };
        Ok(())
    }

    /// Takes in what other processes have stored. Returns whether there is anything new to show.
    pub fn catch_up(&mut self) -> Result<bool, Error> {
        let (before, news) = (self.log().len(), self.home.news()?);
        Ok(self.take_in(news)? || self.log().len() > before)
    }

    /// Returns whether `record` was stored. If not, other processes came first with records that
    /// leave the question as it is.
    fn append(&mut self, record: Record) -> Result<bool, Error> {
        match self.home.append(&self.journal, &record)? {
            news if news.is_empty() => Ok(self.journal.apply(record).map(|()| true)?),
            news => {
                if self.take_in(news)? {
                    Err(Error::Stale)
                } else {
                    Ok(false)
                }
            }
        }
    }

    /// Returns whether the news bears on the question.
    fn take_in(&mut self, news: Vec<Record>) -> Result<bool, Error> {
        let (moves, is_reset) =
            (self.log().moves(self.perspective).count(), news.iter().any(is_reset));
        news.into_iter().try_for_each(|record| self.journal.apply(record))?;
        let has_moved = self.log().moves(self.perspective).count() > moves;
        // The rows of a transposed table are the attributes that the other direction explores.
        if is_reset || has_moved && self.perspective.subject == Subject::Objects {
            self.look(self.perspective)?;
        } else if has_moved {
            let (suspended, known) =
                derive_sound(&self.journal, self.perspective, Some(&self.state.known))?;
            self.suspended = suspended;
            self.advance(known);
        }
        Ok(is_reset || has_moved)
    }

    fn advance(&mut self, known: Knowledge) {
        if Arc::ptr_eq(&known.table, &self.state.known.table) {
            let change = Change::between(&self.state.known, &known);
            self.state.advance(known, &change);
            let (agenda, situation) = self.parts();
            agenda.follow(situation, &change);
        } else {
            self.state = State::new(known);
            self.agenda.restart();
        }
    }
}

fn is_reset(record: &Record) -> bool {
    matches!(record, Record::Data { .. } | Record::Settings(_))
}

/// Fails unless each counterexample after the first `stored` answers refutes its question.
fn check_counterexamples(known: &Knowledge, stored: usize) -> Result<(), Error> {
    for fact in known.facts.iter().rev().take_while(|fact| fact.number.0 > stored) {
        let (Effect::Mark { who, .. }, Some(claim)) = (&fact.effect, &fact.question) else {
            continue;
        };
        let refutes =
            |object| claim.conclusion.iter().any(|m| known.refutes(object, &claim.premise, m));
        let Some(object) = known.object(who).filter(|&object| !refutes(object)) else { continue };
        let (name, unmet) = (known.named_item(who)?.id, &claim.premise - &object.sure);
        let labels = |set| known.view().snapshot().labels(&known.view().names(set));
        return Err(Error::Refused(match unmet.is_empty() {
            true => Refusal::MayHaveConclusion(name, labels(&claim.conclusion)),
            false => Refusal::LacksPremise(name, labels(&unmet)),
        }));
    }
    Ok(())
}

/// Fails if the journal gives the `other` direction a table that breaks its answers.
fn check_other_direction(journal: &Journal, other: Perspective) -> Result<(), Error> {
    if journal.log.in_force(other, &[]).is_empty() {
        return Ok(());
    }
    let conflict = derive_sound(journal, other, None)?.1.conflict(journal.log.len(), None)?;
    let answer = conflict.and_then(|conflict| conflict.clashes[0].answers.last().copied());
    answer.map_or(Ok(()), |answer| Err(Refusal::ContradictsOtherDirection(answer).into()))
}

/// The questions of the answers that `answers` undo or revisit, as far as they are open again.
fn reopened(answers: &[Pending], old: &Knowledge, new: &Knowledge) -> Vec<Rule> {
    let mut claims = Vec::<&Implication>::new();
    for answer in answers {
        match answer.action {
            Action::Revisit => claims.extend(old.skips.iter().map(|skip| &skip.1)),
            Action::Undo { undoes } => {
                claims.extend(old.facts.iter().find(|fact| fact.number == undoes).and_then(
                    |fact| match &fact.effect {
                        Effect::Rule(rule) | Effect::Skip(rule) => Some(rule),
                        _ => fact.question.as_ref(),
                    },
                ))
            }
            _ => {}
        }
    }
    let open_again = |claim: &Implication| {
        let now = new.view().implication(&old.view().rule(claim)).ok()?;
        let was_open = old.view().names(&old.open(claim, &mut Grounds::new()));
        let open = &new.open(&now, &mut Grounds::new()) - &new.view().loaded(&was_open);
        (!open.is_empty()).then(|| {
            new.view().rule(&Implication::new(new.table.given.generator(&now.premise), open))
        })
    };
    claims.into_iter().filter_map(open_again).collect()
}
