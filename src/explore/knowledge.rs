//! What the standing answers establish, on attribute indices.

use hashbrown::HashMap;
use serde::Serialize;

use crate::fca::{AttributeSet, Context, Implication, Implications, ObjectSet};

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

/// An object that answers speak about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Who {
    /// An item of the data, by position.
    Item(usize),
    /// A guest or an object that the expert described.
    Named(String),
    /// The witness of the answer with this number.
    Anonymous(usize),
}

impl Who {
    /// What to call an object that is not in the data.
    pub fn name(&self) -> String {
        match self {
            Self::Item(object) => format!("object {object}"),
            Self::Named(name) => name.clone(),
            Self::Anonymous(answer) => format!("witness of answer {answer}"),
        }
    }
}

/// The three disjoint parts of a row. Every other cell is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Cells {
    /// P(g): recorded or described, and not marked wrong.
    pub has: AttributeSet,
    /// N(g): confirmed absent.
    pub lacks: AttributeSet,
    /// E(g): excused.
    pub excused: AttributeSet,
}

impl Cells {
    /// The cells of an item before any answer.
    pub fn recorded(
        has: AttributeSet,
        no_value: AttributeSet,
        closed: Option<&AttributeSet>,
    ) -> Self {
        match closed {
            Some(all) => Self { lacks: all - &has, has, excused: AttributeSet::new() },
            None => Self { has, lacks: AttributeSet::new(), excused: no_value },
        }
    }

    pub fn all(&self) -> AttributeSet {
        &(&self.has | &self.lacks) | &self.excused
    }

    /// Moves the cells of `later` to where it puts them.
    pub fn update(&mut self, later: &Self) {
        let moved = later.all();
        for (own, new) in [
            (&mut self.has, &later.has),
            (&mut self.lacks, &later.lacks),
            (&mut self.excused, &later.excused),
        ] {
            *own -= &moved;
            *own |= new;
        }
    }
}

/// An answer, on indices.
#[derive(Clone, Debug)]
pub(super) enum Fact {
    Rule(Implication),
    Mark { who: Who, recorded: Cells, marked: Cells },
    Skip(Implication),
    Mute(AttributeSet),
    Revisit,
    Nothing,
}

/// What is known about an object that answers speak about.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub who: Who,
    pub cells: Cells,
    /// cl_g(P(g)): what it certainly has.
    pub sure: AttributeSet,
    /// The answers about it.
    pub answers: Vec<usize>,
}

impl Object {
    pub fn is_consistent(&self) -> bool {
        !self.sure.meets(&self.cells.lacks)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Knowledge {
    /// The rules given by notation and scope.
    pub given: Implications,
    /// Those, followed by the accepted rules.
    pub rules: Implications,
    /// For each of `rules`, the answer that accepted it.
    pub sources: Vec<Option<usize>>,
    pub objects: Vec<Object>,
    /// Skips that have not lapsed, with their answers.
    pub skips: Vec<(usize, Implication)>,
    pub mutes: Vec<(usize, AttributeSet)>,
    /// In a closed world, the items that no answer mentions: each is a witness as it stands.
    pub plain: Option<ObjectSet>,
}

impl Knowledge {
    /// Replays the standing answers.
    pub fn new<'a>(
        context: &Context,
        given: Implications,
        closed_world: bool,
        facts: impl Iterator<Item = (usize, &'a Fact)>,
    ) -> Self {
        let mut known = Self {
            sources: vec![None; given.as_slice().len()],
            rules: given.clone(),
            given,
            plain: closed_world.then(|| ObjectSet::full(context.objects())),
            ..Self::default()
        };
        let mut places = HashMap::new();
        let mut skips = Vec::new();
        for (number, fact) in facts {
            match fact {
                Fact::Rule(rule) => {
                    known.rules.push(rule.clone());
                    known.sources.push(Some(number));
                }
                Fact::Mark { who, recorded, marked } => {
                    let place = *places.entry(who).or_insert(known.objects.len());
                    if place == known.objects.len() {
                        let (who, cells) = (who.clone(), recorded.clone());
                        known.objects.push(Object {
                            who,
                            cells,
                            sure: [].into(),
                            answers: Vec::new(),
                        });
                    }
                    known.objects[place].cells.update(marked);
                    known.objects[place].answers.push(number);
                    if let (Who::Item(object), Some(plain)) = (who, &mut known.plain) {
                        plain.remove(*object);
                    }
                }
                Fact::Skip(rule) => skips.push((number, rule)),
                Fact::Mute(attributes) => known.mutes.push((number, attributes.clone())),
                Fact::Revisit => {
                    skips.clear();
                    known.mutes.clear();
                }
                Fact::Nothing => {}
            }
        }
        for object in &mut known.objects {
            object.sure = known.rules.closure_avoiding(&object.cells.has, &object.cells.excused);
        }
        for (number, rule) in skips {
            let unproven = &rule.conclusion - &known.rules.closure(&rule.premise);
            let conclusion = known.unrefuted(context, &rule.premise, unproven);
            // Questions leave out of their premise whatever is given.
            let premise = known.given.closure(&rule.premise);
            known.skips.extend(
                (!conclusion.is_empty()).then_some((number, Implication { premise, conclusion })),
            );
        }
        known
    }

    /// The accepted rules, with their answers.
    pub fn accepted(&self) -> impl Iterator<Item = (usize, &Implication)> {
        self.sources.iter().zip(self.rules.as_slice()).filter_map(|(n, rule)| Some(((*n)?, rule)))
    }

    /// Whether `object` has the premise and cannot have `m`.
    pub fn refutes(&self, object: &Object, premise: &AttributeSet, m: usize) -> bool {
        let Cells { lacks, excused, .. } = &object.cells;
        premise.is_subset(&object.sure)
            && !excused.contains(m)
            && (lacks.contains(m)
                || !object.sure.contains(m) && self.rules.leads_to(&object.sure, m, excused, lacks))
    }

    /// In a closed world, the unmentioned items that have the premise and lack some of the conclusion.
    pub fn plain_violators(&self, context: &Context, rule: &Implication) -> Option<ObjectSet> {
        let mut violators = self.plain_extent(context, &rule.premise)?;
        violators -= &context.extent(&rule.conclusion);
        Some(violators)
    }

    fn plain_extent(&self, context: &Context, premise: &AttributeSet) -> Option<ObjectSet> {
        let mut extent = self.plain.clone()?;
        premise.iter().for_each(|m| extent &= context.column(m));
        Some(extent)
    }

    /// Those of `candidates` that nothing refutes as a conclusion of `premise`.
    fn unrefuted(
        &self,
        context: &Context,
        premise: &AttributeSet,
        mut candidates: AttributeSet,
    ) -> AttributeSet {
        if let Some(extent) = self.plain_extent(context, premise) {
            candidates =
                candidates.iter().filter(|&m| extent.is_subset(context.column(m))).collect();
        }
        // Confirmed absences settle most claims. Only the rest need a closure for each witness.
        let mut witnesses = Vec::new();
        for object in &self.objects {
            if candidates.is_empty() {
                break;
            }
            if premise.is_subset(&object.sure) && !object.cells.lacks.is_empty() {
                candidates -= &object.cells.lacks;
                witnesses.push(object);
            }
        }
        let survives =
            |&m: &usize| !witnesses.iter().any(|object| self.refutes(object, premise, m));
        candidates.iter().filter(survives).collect()
    }

    /// The answers that put aside conclusions of `premise`, with those conclusions.
    pub fn put_aside<'a>(
        &'a self,
        premise: &'a AttributeSet,
    ) -> impl Iterator<Item = (usize, &'a AttributeSet)> {
        let skips = self.skips.iter().filter(|(_, skip)| premise.is_subset(&skip.premise));
        let mutes = self.mutes.iter().map(|(number, attributes)| (*number, attributes));
        skips.map(|(number, skip)| (*number, &skip.conclusion)).chain(mutes)
    }

    /// Those of `candidates`, none of them entailed, that are open as conclusions of `premise`.
    pub fn undecided(
        &self,
        context: &Context,
        premise: &AttributeSet,
        mut candidates: AttributeSet,
    ) -> AttributeSet {
        self.put_aside(premise).for_each(|(_, attributes)| candidates -= attributes);
        self.unrefuted(context, premise, candidates)
    }

    /// The open part of the rule's conclusion.
    pub fn open(&self, context: &Context, rule: &Implication) -> AttributeSet {
        let unproven = &rule.conclusion - &self.rules.closure(&rule.premise);
        self.undecided(context, &rule.premise, unproven)
    }

    pub fn status(&self, context: &Context, premise: &AttributeSet, m: usize) -> Status {
        if self.rules.closure(premise).contains(m) {
            Status::Entailed
        } else if self.unrefuted(context, premise, [m].into()).is_empty() {
            Status::Refuted
        } else if self.put_aside(premise).any(|(_, attributes)| attributes.contains(m)) {
            Status::Skipped
        } else {
            Status::Open
        }
    }
}
