//! What the answers in force establish, and where a claim stands by them.

use std::sync::Arc;

use hashbrown::HashMap;
use serde::Serialize;
use smallvec::SmallVec;

use super::completion::Completion;
use super::fact::{Effect, Fact, Who};
use super::grounds::{Grounds, Witnesses};
use super::table::{Cells, Table};
use crate::explore::error::Error;
use crate::explore::log::{Entry, Outsiders};
use crate::fca::{AttributeSet, Context, Implication, Implications, ObjectSet};
use crate::model::{AnswerNumber, View};

/// Where a claim stands. A longer conclusion has the greatest status among its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It follows from accepted rules.
    Entailed,
    /// The expert put it aside.
    Skipped,
    /// Nothing decides it.
    Open,
    /// A counterexample rules it out.
    Refuted,
}

/// What is known about an object that answers speak about.
#[derive(Clone, Debug)]
pub struct Object {
    pub who: Who,
    pub cells: Cells,
    /// cl_g(P(g)): what it certainly has.
    pub sure: AttributeSet,
    pub answers: SmallVec<[AnswerNumber; 2]>,
}

#[derive(Debug)]
pub struct Knowledge {
    pub table: Arc<Table>,
    pub(super) outsiders: Outsiders,
    pub facts: Vec<Arc<Fact>>,
    /// The table's given rules, followed by the accepted ones.
    pub rules: Implications,
    /// For each of `rules`, the answer that accepted it.
    pub(super) sources: Vec<Option<AnswerNumber>>,
    pub objects: Vec<Object>,
    /// The same objects by column, so that the witnesses for a premise are found at once.
    columns: Completion,
    /// The skips since the last revisit, less what has become entailed.
    pub skips: Vec<(AnswerNumber, Implication)>,
    pub mutes: Vec<(AnswerNumber, AttributeSet)>,
    /// In a closed world, the items that no answer mentions. Each is a witness as it stands.
    pub(super) unmentioned: Option<ObjectSet>,
}

impl Knowledge {
    /// What `entries` establish on `table`. `earlier` lends the facts that it has on that table.
    pub fn derive(
        table: Arc<Table>,
        outsiders: &Outsiders,
        entries: &[&Entry],
        earlier: Option<&Self>,
    ) -> Result<Self, Error> {
        let earlier = earlier.filter(|earlier| Arc::ptr_eq(&earlier.table, &table));
        let mut lent = earlier.iter().flat_map(|earlier| &earlier.facts).peekable();
        let fact = |entry: &&Entry| {
            while lent.next_if(|fact| fact.number < entry.number).is_some() {}
            match lent.next_if(|fact| fact.number == entry.number) {
                Some(fact) => Ok(Arc::clone(fact)),
                None => Fact::new(&table, outsiders, entry).map(Arc::new),
            }
        };
        let facts: Vec<_> = entries.iter().map(fact).collect::<Result<_, _>>()?;
        let (mut rules, mut sources) =
            (table.given.clone(), vec![None; table.given.as_slice().len()]);
        let (mut skips, mut mutes) = (Vec::new(), Vec::new());
        for fact in &facts {
            match &fact.effect {
                Effect::Rule(rule) => {
                    rules.push(rule.clone());
                    sources.push(Some(fact.number));
                }
                // Questions leave out of their premise whatever is given.
                Effect::Skip(rule) => skips.push((
                    fact.number,
                    Implication { premise: table.given.closure(&rule.premise), ..rule.clone() },
                )),
                Effect::Mute(attributes) => mutes.push((fact.number, attributes.clone())),
                Effect::Revisit => (skips, mutes) = Default::default(),
                Effect::Mark { .. } | Effect::Add | Effect::Nothing => {}
            }
        }
        let mut objects = objects(&table, &facts);
        let columns = close(&table.view, &rules, &mut objects, &mut skips);
        let unmentioned = table.closed_world.then(|| {
            let mut items = ObjectSet::full(table.view.context().objects());
            objects.iter().filter_map(Object::item).for_each(|item| items.remove(item.index()));
            items
        });
        Ok(Self {
            table,
            outsiders: outsiders.clone(),
            facts,
            rules,
            sources,
            objects,
            columns,
            skips,
            mutes,
            unmentioned,
        })
    }

    pub fn view(&self) -> &View {
        &self.table.view
    }

    /// The accepted rules, with their answers.
    pub fn accepted(&self) -> impl Iterator<Item = (AnswerNumber, &Implication)> {
        self.sources.iter().zip(self.rules.as_slice()).filter_map(|(n, rule)| Some(((*n)?, rule)))
    }

    pub fn object(&self, who: &Who) -> Option<&Object> {
        self.objects.iter().find(|object| object.who == *who)
    }

    /// Everything that follows from `premise`.
    pub fn closure(&self, premise: &AttributeSet, grounds: &mut Grounds) -> AttributeSet {
        self.rules.traced_closure(premise, |index| grounds.answers.extend(self.sources[index]))
    }

    /// Whether adding `m` to the closed set `closed` leads to any of `goal`, without passing `blocked`.
    pub fn leads_to(
        &self,
        closed: &AttributeSet,
        m: usize,
        [blocked, goal]: [&AttributeSet; 2],
        grounds: &mut Grounds,
    ) -> bool {
        let before = grounds.answers.len();
        let reaches = self.rules.leads_to(closed, m, [blocked, goal], |index| {
            grounds.answers.extend(self.sources[index])
        });
        grounds.answers.truncate(if reaches { usize::MAX } else { before });
        reaches
    }

    /// Whether this answer is a rule that is in force.
    pub fn is_accepted(&self, number: AnswerNumber) -> bool {
        self.sources.binary_search(&Some(number)).is_ok()
    }

    /// Whether `object` cannot have `m`.
    pub fn excludes(&self, object: &Object, m: usize, grounds: &mut Grounds) -> bool {
        let Cells { lacks, excused, .. } = &object.cells;
        lacks.contains(m)
            || !excused.contains(m)
                && !object.sure.contains(m)
                && self.leads_to(&object.sure, m, [excused, lacks], grounds)
    }

    /// In a closed world, the unmentioned items that have all of `premise`.
    pub(super) fn unmentioned_with(&self, premise: &AttributeSet) -> Option<ObjectSet> {
        let mut extent = self.unmentioned.clone()?;
        premise.iter().for_each(|m| extent &= self.view().context().column(m));
        Some(extent)
    }

    /// Those of `candidates` that nothing refutes as a conclusion of `premise`.
    pub fn unrefuted(
        &self,
        premise: &AttributeSet,
        mut candidates: AttributeSet,
        grounds: &mut Grounds,
    ) -> AttributeSet {
        if let Some(extent) = self.unmentioned_with(premise) {
            // Any item of the data may be the witness.
            grounds.others = Witnesses::ALL;
            candidates = candidates
                .iter()
                .filter(|&m| extent.is_subset(self.view().context().column(m)))
                .collect();
        }
        let holders = self.columns.extent(premise);
        let witnesses = || {
            holders
                .iter()
                .filter_map(|place| self.objects.get(place))
                .filter(|own| !own.cells.lacks.is_empty())
        };
        // Confirmed absences settle most claims. Only the rest need a closure for each witness.
        for witness in witnesses() {
            if candidates.meets(&witness.cells.lacks) {
                grounds.lacking |= Witnesses::of(&witness.who);
                candidates -= &witness.cells.lacks;
            }
            if candidates.is_empty() {
                break;
            }
        }
        let survives = |&m: &usize| {
            let mut able = witnesses().take_while(|_| !self.rules.using(m).is_empty());
            let witness = able.find(|own| self.excludes(own, m, grounds));
            witness.inspect(|own| grounds.others |= Witnesses::of(&own.who)).is_none()
        };
        candidates.iter().filter(survives).collect()
    }

    /// The answers that put aside conclusions of `premise`, with those conclusions.
    pub fn put_aside<'a>(
        &'a self,
        premise: &'a AttributeSet,
    ) -> impl Iterator<Item = (AnswerNumber, &'a AttributeSet)> {
        let skips = self.skips.iter().filter(|(_, skip)| premise.is_subset(&skip.premise));
        let mutes = self.mutes.iter().map(|(number, attributes)| (*number, attributes));
        skips.map(|(number, skip)| (*number, &skip.conclusion)).chain(mutes)
    }

    /// Those of `candidates`, none of them entailed, that are open as conclusions of `premise`.
    pub fn undecided(
        &self,
        premise: &AttributeSet,
        mut candidates: AttributeSet,
        grounds: &mut Grounds,
    ) -> AttributeSet {
        for (number, attributes) in self.put_aside(premise) {
            grounds.answers.extend(candidates.meets(attributes).then_some(number));
            candidates -= attributes;
        }
        self.unrefuted(premise, candidates, grounds)
    }

    /// The open part of the rule's conclusion.
    pub fn open(&self, rule: &Implication, grounds: &mut Grounds) -> AttributeSet {
        self.undecided(
            &rule.premise,
            &rule.conclusion - &self.closure(&rule.premise, grounds),
            grounds,
        )
    }

    pub fn status(&self, premise: &AttributeSet, m: usize) -> Status {
        if self.rules.closure(premise).contains(m) {
            Status::Entailed
        } else if self.unrefuted(premise, [m].into(), &mut Grounds::new()).is_empty() {
            Status::Refuted
        } else if self.put_aside(premise).any(|(_, attributes)| attributes.contains(m)) {
            Status::Skipped
        } else {
            Status::Open
        }
    }
}

impl Object {
    /// Its position, if it is an item of the table.
    pub fn item(&self) -> Option<crate::model::Position> {
        if let Who::Item(item) = self.who { Some(item) } else { None }
    }

    /// Whether it has the premise and lacks some of the conclusion without an excuse.
    pub fn contradicts(&self, rule: &Implication) -> bool {
        rule.premise.is_subset(&self.cells.has)
            && !rule.conclusion.is_subset(&(&self.cells.has | &self.cells.excused))
    }
}

/// The objects whose cells are not simply those of the data, oldest first.
fn objects(table: &Table, facts: &[Arc<Fact>]) -> Vec<Object> {
    let object =
        |who, cells| Object { who, cells, sure: AttributeSet::new(), answers: SmallVec::new() };
    let partial: Vec<_> =
        table.unknown.keys().map(|&item| (Who::Item(item), table.recorded(item))).collect();
    let mut places: HashMap<_, _> = partial.iter().map(|own| &own.0).zip(0..).collect();
    let mut objects: Vec<_> =
        partial.iter().cloned().map(|(who, cells)| object(who, cells)).collect();
    for fact in facts {
        let Effect::Mark { who, recorded, marked } = &fact.effect else { continue };
        let place = *places.entry(who).or_insert_with(|| {
            objects.push(object(who.clone(), recorded.clone()));
            objects.len() - 1
        });
        objects[place].cells.update(marked);
        objects[place].answers.push(fact.number);
    }
    objects
}

/// Closes every object and every skipped premise under `rules`. Doing them all at once, by column,
/// keeps an answer quick however many came before it.
fn close(
    view: &View,
    rules: &Implications,
    objects: &mut [Object],
    skips: &mut Vec<(AnswerNumber, Implication)>,
) -> Completion {
    let (count, width) = (objects.len() + skips.len(), view.attributes().len());
    let rows = objects
        .iter()
        .map(|object| &object.cells.has)
        .chain(skips.iter().map(|skip| &skip.1.premise));
    let mut columns =
        Completion::new(Context::from_rows(width, rows.map(AttributeSet::iter)).into());
    for (place, object) in objects.iter_mut().enumerate() {
        object.sure.clone_from(&object.cells.has);
        if !object.cells.excused.is_empty() {
            columns.set_row(place, &object.cells.has, &object.cells.excused);
        }
    }
    columns.apply(rules, (0..rules.as_slice().len()).filter(|_| count > 0));
    for m in 0..width {
        for place in columns.derived(m).iter().flat_map(ObjectSet::iter) {
            match place.checked_sub(objects.len()) {
                None => objects[place].sure.insert(m),
                Some(skip) => skips[skip].1.conclusion.remove(m),
            }
        }
    }
    skips.retain(|skip| !skip.1.conclusion.is_empty());
    columns
}
