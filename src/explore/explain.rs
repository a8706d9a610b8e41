//! Tracing a claim, or a clash, to the answers behind it.

use serde::Serialize;

use super::error::refuse;
use super::knowledge::{Fact, Knowledge, Object, Who};
use super::{Action, Answer, Error, Exploration, Status};
use crate::analysis::Step;
use crate::fca::{AttributeSet, Implication};
use crate::model::{Attribute, Item, Rule};

/// An object that truly lacks something that a chain of rules would give it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Witness {
    /// The object; none if it is anonymous.
    #[serde(flatten)]
    pub item: Option<Item>,
    /// What it has that matters here.
    pub has: Vec<Attribute>,
    /// What it truly lacks.
    pub lacks: Attribute,
    /// The answer that confirmed the absence; none if a closed world did.
    pub confirmed_by: Option<usize>,
    /// The accepted rules that take part, in order. None can be left out.
    pub chain: Vec<Step>,
}

/// Answers that cannot all stand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conflict {
    /// The object on which they clash. The refused answer has the next number.
    #[serde(flatten)]
    pub witness: Witness,
    /// The stored answers that take part. Undoing one removes this clash.
    pub answers: Vec<usize>,
    /// An exception for the item from any one of these removes it too.
    pub exceptions: Vec<Attribute>,
}

/// Where one attribute of a conclusion stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// The attribute.
    pub attribute: Attribute,
    /// Its status.
    pub status: Status,
    /// If it is entailed, the rules that derive it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derivation: Vec<Step>,
    /// If it is refuted, by what.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// The answers behind the status.
    pub answers: Vec<usize>,
}

/// Where a rule stands, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// The status of the whole rule.
    pub status: Status,
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// The answers behind that status.
    pub answers: Vec<usize>,
    /// Each attribute of the conclusion.
    pub parts: Vec<Verdict>,
}

fn distinct(numbers: impl IntoIterator<Item = usize>) -> Vec<usize> {
    numbers.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

impl Conflict {
    /// Whether `way_out` takes the place of the refused answer, which would have come after the first
    /// `stored`. An exception from the very absence that a counterexample confirms does.
    pub fn is_replaced_by(&self, way_out: &Answer, stored: usize) -> bool {
        self.witness.confirmed_by > Some(stored)
            && matches!(way_out, Answer::Exception { lacks: Some(lacks), .. } if *lacks == [self.witness.lacks.to_string()])
    }
}

impl Witness {
    fn answers(&self) -> Vec<usize> {
        distinct(self.chain.iter().filter_map(|step| step.answer).chain(self.confirmed_by))
    }
}

impl Exploration {
    /// Traces a rule to the answers that decide it.
    pub fn why(&mut self, rule: &Rule) -> Result<Explanation, Error> {
        let attributes: Vec<_> = rule.attributes().cloned().collect();
        let parts: Vec<_> = self.borrowing(&attributes, |this| {
            let premise = this.view.set(&rule.premise);
            let indices = rule.conclusion.iter().filter_map(|a| this.view.index(a));
            indices.map(|m| this.verdict(&premise, m)).collect()
        })?;
        let status = parts.iter().map(|part| part.status).max().unwrap_or(Status::Entailed);
        let deciding = parts.iter().filter(|part| part.status == status);
        let answers = distinct(deciding.flat_map(|part| part.answers.clone()));
        Ok(Explanation { status, rule: rule.clone(), answers, parts })
    }

    /// For each object that an answer made a counterexample to `rule`, its id and all that it has.
    pub fn against(&self, rule: &Rule) -> Result<Vec<(String, Vec<Attribute>)>, Error> {
        let (snapshot, conclusion) = (self.view.snapshot(), self.view.set(&rule.conclusion));
        let mut rows = Vec::new();
        for object in
            self.known.objects.iter().filter(|object| object.cells.lacks.meets(&conclusion))
        {
            let mut has = match &object.who {
                Who::Item(item) => snapshot.row(self.view.key(*item))?.has,
                other => self
                    .guests
                    .get(&other.name())
                    .map(|guest| guest.row.has.clone())
                    .unwrap_or_default(),
            };
            has.retain(|attribute| self.view.index(attribute).is_none());
            has.extend(self.view.names(&object.sure));
            if rule.premise.iter().all(|attribute| has.contains(attribute)) {
                rows.push((self.named_item(&object.who)?.id, has));
            }
        }
        Ok(rows)
    }

    fn verdict(&self, premise: &AttributeSet, m: usize) -> Result<Verdict, Error> {
        let known = &self.known;
        let status = known.status(self.view.context(), premise, m);
        let attribute = self.view.attributes()[m].clone();
        let mut verdict = Verdict {
            attribute,
            status,
            derivation: Vec::new(),
            witness: None,
            answers: Vec::new(),
        };
        match status {
            Status::Entailed => {
                let chain = known.rules.derivation(premise, &[].into(), &[m].into());
                verdict.derivation = self.steps(known, &chain.unwrap_or_default());
                verdict.answers =
                    distinct(verdict.derivation.iter().filter_map(|step| step.answer));
            }
            Status::Refuted => {
                let plain = self.plain_violator(known, &Implication::new(premise.clone(), [m]));
                let refuting =
                    known.objects.iter().chain(&plain).filter(|o| known.refutes(o, premise, m));
                let direct_first = refuting.min_by_key(|object| !object.cells.lacks.contains(m));
                verdict.witness = direct_first
                    .map(|o| self.witness(known, o, premise, Some(m)))
                    .transpose()?
                    .flatten();
                verdict.answers = verdict.witness.iter().flat_map(Witness::answers).collect();
            }
            Status::Skipped => {
                let skips =
                    known.put_aside(premise).filter(|(_, attributes)| attributes.contains(m));
                verdict.answers = distinct(skips.map(|(number, _)| number));
            }
            Status::Open => {}
        }
        Ok(verdict)
    }

    pub(super) fn steps(&self, known: &Knowledge, chain: &[usize]) -> Vec<Step> {
        let step = |&i: &usize| Step {
            rule: self.view.rule(&known.rules.as_slice()[i]),
            answer: known.sources[i],
        };
        chain.iter().map(step).collect()
    }

    pub(super) fn item(&self, who: &Who) -> Result<Option<Item>, Error> {
        Ok(match who {
            Who::Item(object) => Some(self.view.item(*object)?),
            Who::Named(name) => Some(self.guests.get(name).map_or_else(
                || Item {
                    id: name.clone(),
                    label: name.clone(),
                    url: self.view.snapshot().page(name),
                },
                |guest| guest.item.clone(),
            )),
            Who::Anonymous(_) => None,
        })
    }

    fn plain_violator(&self, known: &Knowledge, rule: &Implication) -> Option<Object> {
        let item = known.plain_violators(self.view.context(), rule)?.iter().next()?;
        let cells = self.recorded(item);
        Some(Object { who: Who::Item(item), sure: cells.has.clone(), cells, answers: Vec::new() })
    }

    /// How `object` comes to have `premise`, and how it, given `assumed` too, runs into an absence.
    fn witness(
        &self,
        known: &Knowledge,
        object: &Object,
        premise: &AttributeSet,
        assumed: Option<usize>,
    ) -> Result<Option<Witness>, Error> {
        let (cells, rules) = (&object.cells, &known.rules);
        let start = assumed.map_or(cells.has.clone(), |m| object.sure.with(m));
        let reached = &rules.closure_avoiding(&start, &cells.excused) & &cells.lacks;
        let route = |n: usize| Some((rules.derivation(&start, &cells.excused, &[n].into())?, n));
        let Some((onward, lacks)) =
            reached.iter().filter_map(route).min_by_key(|(chain, _)| chain.len())
        else {
            return Ok(None);
        };
        let needs = |chain: &[usize]| {
            chain
                .iter()
                .fold(premise.clone(), |all, &index| &all | &rules.as_slice()[index].premise)
        };
        let before = if assumed.is_some() { &object.sure } else { &cells.has };
        let leading = rules.derivation(&cells.has, &cells.excused, &(&needs(&onward) & before));
        let chain = [leading.unwrap_or_default(), onward].concat();
        let confirms = |&&number: &&usize| matches!(&self.facts[number - 1], Fact::Mark { marked, .. } if marked.lacks.contains(lacks));
        Ok(Some(Witness {
            item: self.item(&object.who)?,
            has: self.view.names(&(&needs(&chain) & &cells.has)),
            lacks: self.view.attributes()[lacks].clone(),
            confirmed_by: object.answers.iter().rev().find(confirms).copied(),
            chain: self.steps(known, &chain),
        }))
    }

    /// Fails if some object breaks the invariant. The first `trusted` answers are known to fit the
    /// plain data, and those after the first `stored` are tentative.
    pub(super) fn find_conflict(
        &self,
        known: &Knowledge,
        trusted: usize,
        stored: usize,
    ) -> Result<(), Error> {
        let mut suspects = known.accepted().filter(|&(number, _)| number > trusted);
        let plain = suspects.find_map(|(_, rule)| self.plain_violator(known, rule));
        let clash = known.objects.iter().find(|object| !object.is_consistent()).or(plain.as_ref());
        if let Some(witness) =
            clash.map(|o| self.witness(known, o, &[].into(), None)).transpose()?.flatten()
        {
            let mut answers = witness.answers();
            answers.retain(|&number| number <= stored);
            let links = witness.chain.iter().flat_map(|step| &step.rule.premise);
            let links = links.filter(|a| !witness.has.contains(a)).chain([&witness.lacks]);
            let exceptions =
                self.view.names(&self.view.set(links.filter(|_| witness.item.is_some())));
            return Err(Error::Conflict(Box::new(Conflict { witness, answers, exceptions })));
        }
        Ok(())
    }

    /// Checks `known`, which has the tentative answers from position `first` on.
    pub(super) fn vet(&self, known: &Knowledge, first: usize) -> Result<(), Error> {
        let tentative = &self.entries[first..];
        // An undo can return an item to the plain data, where any rule may meet it.
        let undoes = tentative.iter().any(|entry| matches!(entry.action, Action::Undo { .. }));
        self.find_conflict(known, if undoes { 0 } else { first }, first)?;
        for entry in tentative {
            if let (Some(claim), Some(object)) =
                (&entry.question, known.objects.iter().find(|o| o.answers.contains(&entry.number)))
            {
                self.check_refutes(known, object, &self.view.implication(claim))?;
            }
        }
        Ok(())
    }

    fn check_refutes(
        &self,
        known: &Knowledge,
        object: &Object,
        claim: &Implication,
    ) -> Result<(), Error> {
        if claim.conclusion.iter().any(|m| known.refutes(object, &claim.premise, m)) {
            return Ok(());
        }
        let name = self.item(&object.who)?.map_or("the witness".into(), |item| item.id);
        let unmet = &claim.premise - &object.sure;
        refuse(match unmet.is_empty() {
            false => format!(
                "{name} is no counterexample: it does not have {}, which the question assumes",
                self.list(&self.view.names(&unmet))
            ),
            true => format!(
                "{name} is no counterexample unless it truly lacks some of: {}",
                self.list(&self.view.names(&claim.conclusion))
            ),
        })
    }
}
