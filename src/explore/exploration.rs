//! The state machine that every front end drives: ask, try an answer, store it, move on.

use std::path::Path;

use serde::Serialize;

use super::agenda::{Agenda, Question, Situation};
use super::answer::Answer;
use super::derive::derive_sound;
use super::error::{Error, Refusal};
use super::inquiry::{Inquiry, reopened};
use super::interpret::Interpreter;
use super::log::{
    Action, Attribution, Entry, Home, Journal, Log, Mode, Pending, Perspective, Record, Settings,
    Subject, Suspension,
};
use super::marks::count_done;
use super::objects::can_turn;
use super::overlap::count_missing;
use super::state::{Explanation, Knowledge, State};
use crate::analysis::{Example, ValueFinding, value_rules};
use crate::model::{AnswerNumber, Attribute, OutputFile, Rule, Snapshot, View};

/// A journal, seen from one perspective. All but the journal and its home is derived.
#[derive(Debug)]
pub struct Exploration {
    journal: Journal,
    home: Home,
    /// About items, and about pairs of an item and a value.
    pub(super) inquiries: [Inquiry; 2],
    /// What values mode asks about, once it has looked.
    values: Option<Vec<ValueFinding>>,
    missing: usize,
}

/// What some answers would establish, on each table that they bear on.
type Trial = [Option<Knowledge>; 2];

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
        let inquiry = |on_pairs| Inquiry::new(&journal, Perspective { on_pairs, ..perspective });
        let inquiries = [inquiry(false)?, inquiry(true)?];
        let mut new = Self { journal, home: Home::Memory, inquiries, values: None, missing: 0 };
        new.recount().map(|()| new)
    }

    fn recount(&mut self) -> Result<(), Error> {
        let tables = self.states().map(|own| &own.known);
        let done = count_done(tables, &self.journal, &self.in_force())?;
        self.missing = count_missing(self.states()).saturating_sub(done);
        Ok(())
    }

    /// Opens an exploration file. Further answers are appended to it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (home, journal) = Home::open(path)?;
        Ok(Self { home, ..Self::of(journal, Perspective::default())? })
    }

    /// A copy in memory, as a person sees it.
    pub fn copy(&self) -> Result<Self, Error> {
        Self::of(self.journal.clone(), Perspective { proposing: false, ..self.perspective() })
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
        self.inquiries[0].perspective
    }

    pub fn suspended(&self) -> Vec<Suspension> {
        let mut all = Vec::from_iter(self.inquiries.iter().flat_map(|own| own.suspended.clone()));
        all.sort_by_key(|own| own.answer);
        all
    }

    /// What is known about items.
    pub fn state(&self) -> &State {
        &self.inquiries[0].state
    }

    /// The same, and what is known about pairs.
    pub fn states(&self) -> [&State; 2] {
        self.inquiries.each_ref().map(|own| &own.state)
    }

    /// What is known on the table that `rule` is about.
    pub fn state_for(&self, rule: &Rule) -> &State {
        self.states()[usize::from(rule.is_about_pairs())]
    }

    /// The table of items, with the attributes under exploration loaded.
    pub fn view(&self) -> &View {
        self.state().view()
    }

    /// The number of statements that the accepted rules find missing, and that are not done.
    pub fn missing(&self) -> usize {
        self.missing
    }

    /// The number of accepted rules.
    pub fn accepted(&self) -> usize {
        self.states().iter().map(|state| state.known.accepted().count()).sum()
    }

    /// The attributes that it started with and those that answers name, without the others that
    /// gaps mode has loaded.
    pub fn explored(&self) -> Vec<Attribute> {
        let explored = |state: &State| {
            let (known, view) = (&state.known, state.view());
            let own = &view.matching(|_| true) - &view.loaded(&known.table.extra);
            view.names(&known.facts.iter().fold(own, |all, fact| &all | &fact.attributes))
        };
        Attribute::distinct(&self.states().map(explored).concat())
    }

    pub fn in_force(&self) -> Vec<&Entry> {
        self.log().in_force(self.perspective(), &self.suspended())
    }

    pub fn rules(&self) -> Vec<Rule> {
        let rules = |state: &State| {
            Vec::from_iter(state.known.accepted().map(|own| state.view().rule(own.1)))
        };
        self.states().map(rules).concat()
    }

    /// What questions about items are chosen from.
    pub fn situation(&self) -> Situation<'_> {
        Situation {
            journal: &self.journal,
            perspective: self.perspective(),
            state: self.state(),
            values: &[],
        }
    }

    /// The agendas that have questions in this mode. The one whose question comes next is first.
    pub(super) fn agendas(&mut self) -> Result<Vec<(&mut Agenda, Situation<'_>)>, Error> {
        let has_values = self.situation().mode() == Mode::Values;
        if has_values && self.values.is_none() {
            let (terms, reverse) =
                (self.situation().terms(), self.situation().reverse_thresholds());
            self.values = Some(value_rules(&self.journal.data, &terms, reverse)?);
        }
        let mut agendas = Vec::new();
        for inquiry in self.inquiries.iter_mut().take(1 + usize::from(has_values)) {
            let (agenda, situation) =
                inquiry.agenda(&self.journal, self.values.as_deref().unwrap_or_default())?;
            let priority = if has_values { agenda.priority(situation)? } else { None };
            agendas.push((priority, (agenda, situation)));
        }
        agendas.sort_by_key(|own| std::cmp::Reverse(own.0));
        Ok(agendas.into_iter().map(|own| own.1).collect())
    }

    /// The next question, unless nothing is left to ask.
    pub fn question(&mut self) -> Result<Option<Question>, Error> {
        let (agenda, situation) = self.agendas()?.remove(0);
        agenda.question(situation)
    }

    /// The current question and the likeliest next ones, `count` at most.
    pub fn upcoming(&mut self, count: usize) -> Result<Vec<Rule>, Error> {
        let mut rules = Vec::new();
        for (agenda, situation) in self.agendas()? {
            rules.extend(agenda.upcoming(situation, count - rules.len())?);
        }
        Ok(rules)
    }

    /// The first `limit` items against the current question that no answer has explained.
    pub fn examples(&mut self, limit: usize) -> Result<Vec<Example>, Error> {
        let (agenda, situation) = self.agendas()?.remove(0);
        agenda.examples(situation, limit)
    }

    /// Traces a rule to the answers that decide it.
    pub fn why(&self, rule: &Rule) -> Result<Explanation, Error> {
        let inquiry = &self.inquiries[usize::from(rule.is_about_pairs())];
        inquiry.knowing(&self.journal, rule.attributes(), |known| known.why(rule))
    }

    /// Reads answers as if they were given to `question`.
    pub fn interpreter<'a>(&'a self, question: Option<&'a Rule>) -> Interpreter<'a> {
        let tables = self.states().map(|state| &state.known);
        Interpreter {
            journal: &self.journal,
            perspective: self.perspective(),
            tables,
            known: tables[0],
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
    pub(super) fn try_out(&self, answers: &[Pending]) -> Result<Trial, Error> {
        let (entries, mut journal) =
            (self.log().number(answers, self.perspective()), self.journal.clone());
        journal.log.extend(entries.clone());
        let try_out = |inquiry: &Inquiry| {
            let bears = |entry: &Entry| {
                match entry.action {
                    Action::Undo { undoes } => journal.log.get(undoes).unwrap_or(entry),
                    _ => entry,
                }
                .action
                .bears_on(inquiry.perspective.on_pairs)
            };
            entries
                .iter()
                .any(bears)
                .then(|| inquiry.try_out(&journal, self.log().len()))
                .transpose()
        };
        let known = [try_out(&self.inquiries[0])?, try_out(&self.inquiries[1])?];
        check_other_direction(&journal, self.perspective().turned())?;
        Ok(known)
    }

    /// Stores all of the answers, or none. They are durable when this returns.
    pub(super) fn commit(&mut self, answers: &[Pending]) -> Result<Outcome, Error> {
        let known = loop {
            let known = self.try_out(answers)?;
            let entries = self.log().number(&self.with_votes(answers)?, self.perspective());
            if self.append(Record::Answers(entries))? {
                break known;
            }
            // Only votes, proposals or their withdrawal came between. The answers get new numbers.
            let pending = self.log().proposals(self.perspective().subject);
            if answers
                .iter()
                .filter_map(|own| own.by.confirms)
                .any(|number| pending.iter().all(|own| own.number != number))
            {
                return Err(Error::Stale);
            }
        };
        let mut open_again = Vec::new();
        for (inquiry, known) in self.inquiries.iter_mut().zip(known) {
            if let Some(known) = known {
                open_again.extend(reopened(answers, &inquiry.state.known, &known));
                inquiry.advance(&self.journal, known);
            }
        }
        let before = self.missing;
        let missing = self.recount().map(|()| self.missing)?;
        Ok(Outcome {
            number: AnswerNumber(self.log().len()),
            found: missing as i64 - before as i64,
            missing,
            reopened: open_again,
        })
    }

    /// Stores a record that is no answer, such as counts, a vote, data or settings.
    pub fn store(&mut self, record: Record) -> Result<(), Error> {
        let is_reset = is_reset(&record);
        if matches!(&record, Record::Settings(new) if new.closed_world != self.journal.settings.closed_world)
        {
            return Err(Refusal::WorldIsFixed.into());
        }
        while !self.append(record.clone())? {}
        if is_reset { self.look(self.perspective()) } else { Ok(()) }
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
        let perspective = self.perspective();
        let (moves, is_reset) = (self.log().moves(perspective).count(), news.iter().any(is_reset));
        news.into_iter().try_for_each(|record| self.journal.apply(record))?;
        let has_moved = self.log().moves(perspective).count() > moves;
        // The rows of a transposed table are the attributes that the other direction explores.
        if is_reset || has_moved && perspective.subject == Subject::Objects {
            self.look(perspective)?;
        } else if has_moved {
            self.inquiries.iter_mut().try_for_each(|own| own.catch_up(&self.journal))?;
            self.recount()?;
        }
        Ok(is_reset || has_moved)
    }
}

fn is_reset(record: &Record) -> bool {
    matches!(record, Record::Data { .. } | Record::Settings(_))
}

/// Fails if the journal gives the `other` direction a table that breaks its answers.
fn check_other_direction(journal: &Journal, other: Perspective) -> Result<(), Error> {
    if journal.log.iter().all(|entry| entry.subject != other.subject) {
        return Ok(());
    }
    let conflict = derive_sound(journal, other, None)?.1.conflict(journal.log.len(), None)?;
    let answer = conflict.and_then(|conflict| conflict.clashes[0].answers.last().copied());
    answer.map_or(Ok(()), |answer| Err(Refusal::ContradictsOtherDirection(answer).into()))
}
