//! The question on the table, and the evidence that goes with it.

use serde::Serialize;

use super::complete::Complete;
use super::completion::Completion;
use super::gaps::{Gaps, History, State};
use super::knowledge::Who;
use super::store::Record;
use super::{Action, Error, Exploration, Mode, Subject};
use crate::analysis::{Evidence, Example, Examples, Mining, Withheld};
use crate::fca::{Budget, Counts, Implication};
use crate::model::{Attribute, Rule, View};

/// Why a question is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Motive {
    /// The opening question: most items have these attributes.
    Checklist,
    /// It would find many missing statements, and the data makes it likely.
    ManyGaps,
    /// It has few exceptions for how rare its conclusion is.
    NearCertain,
    /// It finds nothing new now, but could guard the data as a constraint.
    Constraint,
    /// Its premise is the best supported one that is still undecided.
    Undecided {
        /// The items that have the premise.
        support: usize,
        /// How many premises are decided.
        decided: usize,
    },
}

/// "Must every item with the premise also have the conclusion?"
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// The rule and its counts.
    pub evidence: Evidence,
    /// Why it is asked.
    pub motive: Motive,
    /// The worklist entries that accepting all of it would add directly.
    pub gain: usize,
    /// The part of the conclusion that a property constraint already requires.
    pub constrained: Vec<Attribute>,
}

/// What finds questions, built on first use: reports and worklists never need it.
#[derive(Debug, Default)]
pub(super) struct Agenda {
    pub gaps: Option<Gaps>,
    pub complete: Option<Complete>,
    pub examples: Option<Examples>,
    pub current: Option<Option<(Implication, Motive)>>,
}

impl Agenda {
    /// Drops what only holds while decided claims stay decided.
    pub fn reopen(&mut self) {
        self.gaps.iter_mut().for_each(Gaps::reopen);
        self.complete = None;
    }
}

impl Exploration {
    /// The order of questions. Objects are few, so they are always explored completely.
    pub fn mode(&self) -> Mode {
        if self.subject == Subject::Objects { Mode::Complete } else { self.settings.mode }
    }

    pub(super) fn min_support(&self) -> Option<u64> {
        self.settings.min_support.filter(|_| self.subject == Subject::Attributes)
    }

    /// The next question; none if nothing is left to ask.
    pub fn question(&mut self) -> Result<Option<Question>, Error> {
        let Some((rule, motive)) = self.current()? else { return Ok(None) };
        let gain = |m| self.completion.gain(self.view.context(), &rule.premise, m);
        let gain = rule.conclusion.iter().map(gain).sum();
        let evidence = self.evidence(&rule);
        let constraints = self.view.snapshot().constraints().iter();
        let applying = constraints
            .filter(|c| evidence.rule.premise.contains(&Attribute::Property(c.property)));
        let required: Vec<_> = applying.map(|c| Attribute::Property(c.requires)).collect();
        let constrained = self.view.names(&(&self.view.set(&required) & &rule.conclusion));
        Ok(Some(Question { evidence, motive, gain, constrained }))
    }

    pub(super) fn current(&mut self) -> Result<Option<(Implication, Motive)>, Error> {
        if self.agenda.current.is_none() {
            self.agenda.current = Some(match self.mode() {
                Mode::Gaps => self.with_gaps(|gaps, state| gaps.next(state, &[]))?,
                Mode::Complete => self.next_undecided()?,
            });
        }
        Ok(self.agenda.current.clone().flatten())
    }

    /// The current question and the likeliest next ones, `count` at most.
    pub fn upcoming(&mut self, count: usize) -> Result<Vec<Rule>, Error> {
        let mut rules: Vec<_> = self.current()?.into_iter().map(|(rule, _)| rule).collect();
        while self.mode() == Mode::Gaps && (1..count).contains(&rules.len()) {
            let taken: Vec<_> = rules.iter().map(|rule| rule.premise.clone()).collect();
            let Some((rule, _)) = self.with_gaps(|gaps, state| gaps.next(state, &taken))? else {
                break;
            };
            rules.push(rule);
        }
        Ok(rules.iter().map(|rule| self.view.rule(rule)).collect())
    }

    fn next_undecided(&mut self) -> Result<Option<(Implication, Motive)>, Error> {
        let (context, min_support) = (self.view.context(), self.min_support().unwrap_or(0));
        let complete = self.agenda.complete.get_or_insert_with(|| {
            let excluded = self.view.set(&self.view.snapshot().provenance().scope.without);
            Complete::new(context, min_support as usize, excluded)
        });
        let rule = complete.next(context, &self.known)?;
        let motive = Motive::Undecided { support: complete.support(), decided: complete.decided };
        Ok(rule.map(|rule| (rule, motive)))
    }

    pub(super) fn with_gaps<T>(
        &mut self,
        work: impl FnOnce(&mut Gaps, State) -> T,
    ) -> Result<T, Error> {
        let gaps = match self.agenda.gaps.take() {
            Some(gaps) => gaps,
            None => {
                let withheld = self.withheld();
                let rules = self.candidates(&withheld)?;
                let askable =
                    &self.view.set(self.view.attributes()) - &(&withheld.all | &withheld.deaths);
                Gaps::new(self.view.context(), rules, &askable)
            }
        };
        let history = &self.history();
        let state = State {
            context: self.view.context(),
            known: &self.known,
            completion: &self.completion,
            history,
        };
        Ok(work(self.agenda.gaps.insert(gaps), state))
    }

    /// The concise rules. Hundreds of attributes give millions by chance alone, and then shorter
    /// premises must do.
    fn candidates(&self, withheld: &Withheld) -> Result<Vec<(Implication, Counts)>, Error> {
        let context = self.view.context();
        let rows = 32 * context.objects() * context.attributes().div_ceil(64);
        let mine = |length, budget| {
            let mining = Mining {
                min_support: self.min_support(),
                max_premise: Some(length),
                ..Mining::default()
            };
            mining.concise(&self.view, withheld, &budget)
        };
        let modest = || Budget::new(rows + (128 << 20));
        Ok(mine(3, modest())
            .or_else(|_| mine(2, modest()))
            .or_else(|_| mine(1, Budget::default()))?)
    }

    fn history(&self) -> History {
        let mut history = History::default();
        for entry in self.standing() {
            let (asked, answered, accepted) = match (&entry.question, &entry.action) {
                (_, Action::Revisit) => {
                    history.passed.clear();
                    continue;
                }
                (Some(asked), Action::Accept { rule }) => (asked, &rule.conclusion, true),
                (Some(asked), Action::Skip { rule }) => (asked, &rule.conclusion, false),
                (
                    Some(asked),
                    Action::Counterexample { lacks, .. } | Action::Witness { lacks, .. },
                ) => (asked, lacks, false),
                _ => continue,
            };
            let asked = self.view.implication(asked);
            let answered = self.view.set(answered);
            history.answered += 1;
            history.rejected += usize::from(!accepted);
            for m in asked.premise.iter().filter(|_| !accepted) {
                *history.misleading.entry(m).or_default() += 1;
            }
            for m in asked.conclusion.iter() {
                if !answered.contains(m) {
                    history.passed.insert((asked.premise.clone(), m));
                }
                // That not everything has an attribute says nothing against rules that conclude it.
                if answered.contains(m) != accepted && !asked.premise.is_empty() {
                    *history.doubts.entry(m).or_default() += 1;
                }
            }
        }
        history
    }

    /// The attributes that gaps questions do not conclude.
    pub fn withheld(&self) -> Withheld {
        let added = self.entries.iter().filter(|entry| self.bears(entry)).flat_map(|entry| {
            match &entry.action {
                Action::Add { attributes } => &attributes[..],
                _ => &[],
            }
        });
        let named: Vec<Attribute> = self.settings.named.iter().chain(added).cloned().collect();
        let lifted = self.settings.include_sensitive || self.mode() == Mode::Complete;
        Withheld::new(&self.view, &named, lifted)
    }

    /// The counts for a rule: the endpoint's if it has given them, else the snapshot's.
    pub(super) fn evidence(&self, rule: &Implication) -> Evidence {
        let fetched = self.counted.get(&self.view.rule(rule)).cloned();
        fetched.unwrap_or_else(|| Evidence::count(&self.view, rule))
    }

    /// The data's counts for any rule, and the first `limit` items against it.
    pub fn weigh(&self, rule: &Rule, limit: usize) -> Result<(Evidence, Vec<Example>), Error> {
        let weigh = |view: &View| {
            let rule = view.implication(rule);
            let against = view.context().refuting(&rule);
            let examples =
                against.iter().take(limit).map(|object| Example::new(view, &rule, object));
            Ok((Evidence::count(view, &rule), examples.collect::<Result<_, _>>()?))
        };
        match rule.attributes().all(|attribute| self.view.index(attribute).is_some()) {
            true => weigh(&self.view),
            false => weigh(&View::new(self.view.snapshot(), rule.attributes())?),
        }
    }

    /// Whether whole-scope counts for `rule` are stored.
    pub fn has_counted(&self, rule: &Rule) -> bool {
        self.counted.contains_key(rule)
    }

    /// Stores whole-scope counts beside the data.
    pub fn record_evidence(&mut self, evidence: Evidence) -> Result<(), Error> {
        self.append(Record::Evidence(evidence))
    }

    /// The first `limit` items against the current question that no answer has explained.
    pub fn examples(&mut self, limit: usize) -> Result<Vec<Example>, Error> {
        let Some((rule, _)) = self.current()? else { return Ok(Vec::new()) };
        let mut refuting = Completion::unexplained(self.view.context(), &self.known, &rule);
        // What is on the worklist already could only lead to a conflict.
        refuting -= &self.completion.settled(self.view.context(), &rule.conclusion);
        let picker = self.agenda.examples.get_or_insert_with(|| Examples::new(&self.view));
        let mut examples = picker.pick(&self.view, &rule, &refuting, limit)?;
        for example in &mut examples {
            let object =
                self.view.snapshot().key(&example.item.id)?.and_then(|key| self.view.object(key));
            let is_sure = |a: &Attribute| {
                self.view
                    .index(a)
                    .zip(object)
                    .is_some_and(|(m, g)| self.completion.sure(m).contains(g))
            };
            example.lacks.retain(|attribute| !is_sure(attribute));
        }
        let fetched = self.counted.get(&self.view.rule(&rule)).map_or(&[][..], |e| &e.further);
        let outside = fetched.iter().filter(|e| self.view.snapshot().key(&e.item.id) == Ok(None));
        examples.extend(outside.cloned());
        for object in self.known.objects.iter().filter(|object| !object.cells.excused.is_empty()) {
            let id = match &object.who {
                Who::Item(item) if refuting.contains(*item) => self.view.item(*item)?.id,
                Who::Named(name) => name.clone(),
                _ => continue,
            };
            for example in examples.iter_mut().filter(|example| example.item.id == id) {
                let lacks = &self.view.set(&example.lacks) - &object.cells.excused;
                example.lacks = self.view.names(&lacks);
                example.lacks.retain(|_| object.contradicts(&rule));
            }
        }
        examples.retain(|example| !example.lacks.is_empty());
        examples.truncate(limit);
        Ok(examples)
    }
}
