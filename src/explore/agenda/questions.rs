//! The question on the table, and the evidence that goes with it.

use super::complete::Complete;
use super::gaps::{Gaps, Priority};
use super::situation::{Motive, Situation};
use crate::analysis::{Evidence, Example, Examples, Prospect, Survey, Terms};
use crate::explore::error::Error;
use crate::explore::log::Mode;
use crate::explore::state::{Change, Who};
use crate::fca::Implication;
use crate::model::{Attribute, Rule};

/// The attributes of the best rules are loaded up to so many cells, which take 64 MB.
const LOADED_CELLS: usize = 1 << 29;

/// "Must every item with the premise also have the conclusion?"
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub evidence: Evidence,
    pub motive: Motive,
    /// The worklist entries that accepting all of it would add directly.
    pub gain: usize,
    /// The part of the conclusion that a property constraint already requires.
    pub constrained: Vec<Attribute>,
    /// The premise that says the same of the whole class: a type, or in data of one class, nothing.
    pub class: Vec<Attribute>,
    /// In values mode, how many of the statements that it finds would be held.
    pub prospect: Prospect,
}

/// Each part is built on first use, since a worklist needs none of them.
#[derive(Debug, Default)]
pub struct Agenda {
    survey: Option<(Terms, Survey)>,
    gaps: Option<Gaps>,
    complete: Option<Complete>,
    examples: Option<Examples>,
    current: Option<Option<(Implication, Motive, Option<Priority>)>>,
}

impl Agenda {
    /// Keeps whatever work `change` has left valid.
    pub fn follow(&mut self, situation: Situation, change: &Change) {
        self.current = None;
        if self.survey.as_ref().is_some_and(|own| own.0 != situation.terms()) {
            self.restart();
        }
        self.gaps.iter_mut().for_each(|gaps| gaps.follow(change));
        self.complete.iter_mut().for_each(|complete| complete.follow(change));
    }

    /// Forgets all that rests on the table's indices.
    pub fn restart(&mut self) {
        *self = Self { survey: self.survey.take(), ..Self::default() };
    }

    fn survey(&mut self, situation: Situation) -> Result<&Survey, Error> {
        let terms = situation.terms();
        let kept = self.survey.take().filter(|own| own.0 == terms).map(|own| Ok(own.1));
        let survey =
            kept.unwrap_or_else(|| Survey::new(situation.state.view().snapshot(), &terms))?;
        Ok(&self.survey.insert((terms, survey)).1)
    }

    /// The attributes that the table must load before the first question.
    pub fn prepare(&mut self, situation: Situation) -> Result<Vec<Attribute>, Error> {
        let view = situation.state.view();
        let mut needed = match situation.mode() {
            _ if self.gaps.is_some() => return Ok(Vec::new()),
            Mode::Values => {
                Attribute::distinct(situation.findings().flat_map(|own| own.rule.attributes()))
            }
            _ if !situation.is_open_to_all() => return Ok(Vec::new()),
            _ => Attribute::distinct(
                self.survey(situation)?.notable.iter().flat_map(|own| own.rule.attributes()),
            ),
        };
        // The paths make the pairs, whose number the survey has bounded already.
        let objects =
            if situation.perspective.on_pairs { 1 } else { view.context().objects().max(1) };
        needed.truncate((LOADED_CELLS / objects).max(100));
        needed.retain(|attribute| view.index(attribute).is_none());
        Ok(needed)
    }

    pub fn gaps(&mut self, situation: Situation) -> Result<&mut Gaps, Error> {
        let gaps = match (self.gaps.take(), situation.mode()) {
            (Some(gaps), _) => gaps,
            (None, Mode::Values) => Gaps::of_values(situation)?,
            (None, _) => Gaps::new(situation, self.survey(situation)?),
        };
        Ok(self.gaps.insert(gaps))
    }

    fn current(&mut self, situation: Situation) -> Result<Option<(Implication, Motive)>, Error> {
        if self.current.is_none() {
            self.current = Some(match situation.mode() {
                Mode::Gaps | Mode::Values => self
                    .gaps(situation)?
                    .next(situation.state, &[])
                    .map(|own| (own.0, own.1, Some(own.2))),
                Mode::Complete => self
                    .complete
                    .get_or_insert_with(|| Complete::new(situation))
                    .next(&situation.state.known)?
                    .map(|own| (own.0, own.1, None)),
            });
        }
        Ok(self.current.clone().flatten().map(|own| (own.0, own.1)))
    }

    /// How urgent the current question is, to compare with that on another table.
    pub fn priority(&mut self, situation: Situation) -> Result<Option<Priority>, Error> {
        self.current(situation)?;
        Ok(self.current.as_ref().and_then(|own| own.as_ref()?.2))
    }

    pub fn question(&mut self, situation: Situation) -> Result<Option<Question>, Error> {
        let Some((rule, motive)) = self.current(situation)? else { return Ok(None) };
        let class = self.gaps.as_ref().and_then(|gaps| gaps.class(&rule.premise));
        let (gain, mut evidence) = (
            rule.conclusion.iter().map(|m| situation.state.gain(&rule.premise, m)).sum(),
            situation.evidence(&rule),
        );
        evidence.expected = self
            .survey
            .as_ref()
            .map(|own| own.1.sketch.expected(&evidence.rule))
            .unwrap_or_default();
        let Rule { premise, conclusion } = &evidence.rule;
        let constraints = situation.journal.data.constraints().iter();
        let applying =
            constraints.filter(|own| premise.contains(&Attribute::Property(own.property)));
        let required: Vec<_> = applying.map(|own| Attribute::Property(own.requires)).collect();
        let constrained =
            conclusion.iter().filter(|attribute| required.contains(attribute)).cloned().collect();
        let prospect = self.gaps.as_ref().map(|gaps| gaps.prospect(&rule)).unwrap_or_default();
        let class = Vec::from_iter(class);
        Ok(Some(Question { evidence, motive, gain, constrained, class, prospect }))
    }

    pub fn upcoming(&mut self, situation: Situation, count: usize) -> Result<Vec<Rule>, Error> {
        let mut rules = Vec::from_iter(if count > 0 {
            self.current(situation)?.map(|own| own.0)
        } else {
            None
        });
        while situation.mode() != Mode::Complete && (1..count).contains(&rules.len()) {
            let taken: Vec<_> = rules.iter().map(|rule| rule.premise.clone()).collect();
            let Some((rule, ..)) = self.gaps(situation)?.next(situation.state, &taken) else {
                break;
            };
            rules.push(rule);
        }
        Ok(rules.iter().map(|rule| situation.state.view().rule(rule)).collect())
    }

    pub fn examples(&mut self, situation: Situation, limit: usize) -> Result<Vec<Example>, Error> {
        let Some((rule, _)) = self.current(situation)? else { return Ok(Vec::new()) };
        let (state, view) = (situation.state, situation.state.view());
        let picker = self.examples.get_or_insert_with(|| Examples::new(view));
        let mut examples = Vec::new();
        for item in picker.pick(view, &rule, &state.candidates_against(&rule), limit) {
            let lacks = rule.conclusion.iter().filter(|&m| !state.is_settled(item, m)).collect();
            examples.push(Example { item: view.item(item)?, lacks: view.names(&lacks) });
        }
        // The endpoint has supplied further items from outside the sample.
        for mut example in situation
            .journal
            .counts
            .get(&view.rule(&rule))
            .into_iter()
            .flat_map(|own| own.further.clone())
        {
            let who @ Who::Named(_) = Who::of(&state.known.table, &example.item.name())? else {
                continue;
            };
            if let Some(object) = state.known.object(&who) {
                let lacks = &view.set(&example.lacks)? - &object.cells.excused;
                example.lacks =
                    if object.contradicts(&rule) { view.names(&lacks) } else { Vec::new() };
            }
            examples.extend((!example.lacks.is_empty()).then_some(example));
        }
        examples.truncate(limit);
        Ok(examples)
    }
}
