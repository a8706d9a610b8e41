//! Tracing a claim, or a clash, to the answers behind it.

use schemars::JsonSchema;
use serde::Serialize;

use super::fact::{Effect, Who};
use super::grounds::Grounds;
use super::knowledge::{Knowledge, Object, Status};
use super::table::Cells;
use crate::analysis::Step;
use crate::explore::error::{Clash, Conflict, Error, Witness};
use crate::explore::log::Outsiders;
use crate::fca::{AttributeSet, Implication, ObjectSet};
use crate::model::{AnswerNumber, Attribute, Item, Position, Rule};

/// In a closed world one rule can clash with any number of items. So many are spelt out.
const LISTED_CLASHES: usize = 100;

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
    pub answers: Vec<AnswerNumber>,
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
    pub answers: Vec<AnswerNumber>,
    /// Each attribute of the conclusion.
    pub parts: Vec<Verdict>,
}

/// All that is known about an object that answers speak about: its row in a cross table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Known {
    #[serde(flatten)]
    pub item: Item,
    pub has: Vec<Attribute>,
    pub derived: Vec<Attribute>,
    pub lacks: Vec<Attribute>,
    pub excused: Vec<Attribute>,
    pub wrong: Vec<Attribute>,
}

impl Knowledge {
    /// Traces a rule to the answers that decide it.
    pub fn why(&self, rule: &Rule) -> Result<Explanation, Error> {
        let premise = self.view().set(&rule.premise)?;
        let verdict = |attribute| self.verdict(&premise, self.view().require(attribute)?);
        let parts: Vec<_> = rule.conclusion.iter().map(verdict).collect::<Result<_, _>>()?;
        let status = parts.iter().map(|part| part.status).max().unwrap_or(Status::Entailed);
        let deciding = parts.iter().filter(|part| part.status == status);
        let answers = AnswerNumber::sorted(deciding.flat_map(|part| part.answers.clone()));
        Ok(Explanation { status, rule: rule.clone(), answers, parts })
    }

    fn verdict(&self, premise: &AttributeSet, m: usize) -> Result<Verdict, Error> {
        let (status, mut derivation, mut witness) = (self.status(premise, m), Vec::new(), None);
        let answers = match status {
            Status::Entailed => {
                derivation = self.steps(
                    &self.rules.derivation(premise, &[].into(), &[m].into()).unwrap_or_default(),
                );
                AnswerNumber::sorted(derivation.iter().filter_map(|step| step.answer))
            }
            Status::Refuted => {
                let unmentioned =
                    self.violators(&Implication::new(premise.clone(), [m])).iter().next();
                let unmentioned = unmentioned.map(|item| self.as_recorded(item));
                let refuting = self
                    .objects
                    .iter()
                    .chain(&unmentioned)
                    .filter(|object| self.refutes(object, premise, m));
                if let Some(object) = refuting.min_by_key(|object| !object.cells.lacks.contains(m))
                {
                    witness = self.witness(object, premise, Some(m), &object.cells.lacks)?;
                }
                witness.iter().flat_map(Witness::answers).collect()
            }
            Status::Skipped => AnswerNumber::sorted(
                self.put_aside(premise).filter(|own| own.1.contains(m)).map(|own| own.0),
            ),
            Status::Open => Vec::new(),
        };
        Ok(Verdict {
            attribute: self.view().attributes()[m].clone(),
            status,
            derivation,
            witness,
            answers,
        })
    }

    pub fn refutes(&self, object: &Object, premise: &AttributeSet, m: usize) -> bool {
        premise.is_subset(&object.sure) && self.excludes(object, m, &mut Grounds::new())
    }

    pub(super) fn steps(&self, chain: &[usize]) -> Vec<Step> {
        let step = |&index: &usize| Step {
            rule: self.view().rule(&self.rules.as_slice()[index]),
            answer: self.sources[index],
        };
        chain.iter().map(step).collect()
    }

    /// The object as it is shown, unless it is anonymous.
    pub fn item(&self, who: &Who) -> Result<Option<Item>, Error> {
        Ok(match who {
            Who::Item(item) => Some(self.view().item(*item)?),
            Who::Named(name) => Some(match self.outsiders.get(name) {
                Some(outsider) => outsider.item.clone(),
                None => {
                    Item { url: self.view().snapshot().page(name), ..Item::named(name.clone()) }
                }
            }),
            Who::Anonymous(_) => None,
        })
    }

    /// The same, with a name made up for an anonymous witness.
    pub fn named_item(&self, who: &Who) -> Result<Item, Error> {
        let number = if let Who::Anonymous(number) = who { number.0 } else { 0 };
        Ok(self
            .item(who)?
            .unwrap_or_else(|| Item::named(format!("the unnamed case of answer {number}"))))
    }

    /// The objects that answers speak about, oldest first.
    pub fn marked(&self) -> Result<Vec<Known>, Error> {
        let known = |Object { who, cells, sure, .. }: &Object| {
            let recorded = self.facts.iter().find_map(|fact| match &fact.effect {
                Effect::Mark { who: own, recorded, .. } if own == who => Some(&recorded.has),
                _ => None,
            });
            let wrong = recorded.map(|has| has & &cells.excused).unwrap_or_default();
            let sets = [
                &cells.has,
                &(sure - &cells.has),
                &cells.lacks,
                &(&cells.excused - &wrong),
                &wrong,
            ];
            let [has, derived, lacks, excused, wrong] = sets.map(|set| self.view().names(set));
            Ok(Known { item: self.named_item(who)?, has, derived, lacks, excused, wrong })
        };
        self.objects.iter().filter(|object| !object.answers.is_empty()).map(known).collect()
    }

    /// What the accepted rules give the item or pair with this name, and the data does not.
    pub fn lacking(&self, name: &str, outsiders: &Outsiders) -> Result<Vec<Attribute>, Error> {
        let (view, who) = (self.view(), Who::of(&self.table, name)?);
        let Cells { has, excused, .. } = match (self.object(&who), &who, outsiders.get(name)) {
            (Some(object), ..) => object.cells.clone(),
            (_, Who::Item(item), _) => self.table.recorded(*item),
            (.., Some(outsider)) => {
                let row = outsider.row(view.attributes());
                self.table.cells(view.loaded(&row.has), view.loaded(&row.no_value))
            }
            _ => return Ok(Vec::new()),
        };
        Ok(view.names(&(&self.rules.closure_avoiding(&has, &excused) - &has)))
    }

    /// For each object that an answer made a counterexample to `rule`, its name and all that it has,
    /// of `ranges` too.
    pub fn against(
        &self,
        rule: &Rule,
        ranges: &[Attribute],
    ) -> Result<Vec<(String, Vec<Attribute>)>, Error> {
        let (view, mut rows) = (self.view(), Vec::new());
        let conclusion = view.loaded(&rule.conclusion);
        for object in self.objects.iter().filter(|object| object.cells.lacks.meets(&conclusion)) {
            let (item, data) = (self.named_item(&object.who)?, view.snapshot().base());
            let (id, derived) = (item.name(), ranges.iter().chain(&rule.premise));
            let mut has = match object.item().and(data.key(&item.id)?) {
                Some(key) => data.full_row(key, derived)?.has,
                None => self.outsiders.get(&id).map(|own| own.row(derived).has).unwrap_or_default(),
            };
            has.retain(|attribute| view.index(attribute).is_none());
            has.extend(view.names(&object.sure));
            rows.extend(
                rule.premise.iter().all(|attribute| has.contains(attribute)).then_some((id, has)),
            );
        }
        Ok(rows)
    }

    /// The cells that the answer with this number marked.
    fn marked_by(&self, number: AnswerNumber) -> Option<&super::table::Cells> {
        let fact =
            &self.facts[self.facts.binary_search_by_key(&number, |fact| fact.number).ok()?];
        if let Effect::Mark { marked, .. } = &fact.effect { Some(marked) } else { None }
    }

    /// Each answer about an object, with those of its cells that no later answer has taken over.
    pub fn owned_cells(&self) -> Vec<(&Object, AnswerNumber, AttributeSet)> {
        let mut owned = Vec::new();
        for object in &self.objects {
            let (mut taken, first) = (AttributeSet::new(), owned.len());
            for &answer in object.answers.iter().rev() {
                let own =
                    &self.marked_by(answer).map(|cells| cells.all()).unwrap_or_default() - &taken;
                taken |= &own;
                owned.extend((!own.is_empty()).then_some((object, answer, own)));
            }
            owned[first..].reverse();
        }
        owned
    }

    /// In a closed world, the unmentioned items that break `rule`.
    fn violators(&self, rule: &Implication) -> ObjectSet {
        let Some(mut violators) = self.unmentioned_with(&rule.premise) else {
            return ObjectSet::default();
        };
        violators -= &self.view().context().extent(&rule.conclusion);
        violators
    }

    fn as_recorded(&self, item: usize) -> Object {
        let cells = self.table.recorded(Position::new(item));
        Object {
            who: Who::Item(Position::new(item)),
            sure: cells.has.clone(),
            cells,
            answers: Default::default(),
        }
    }

    /// How `object` comes to have `premise`, and how it, given `assumed` too, runs into one of `absences`.
    fn witness(
        &self,
        object: &Object,
        premise: &AttributeSet,
        assumed: Option<usize>,
        absences: &AttributeSet,
    ) -> Result<Option<Witness>, Error> {
        let (cells, rules) = (&object.cells, &self.rules);
        let start = assumed.map_or(cells.has.clone(), |m| object.sure.with(m));
        let reached = &rules.closure_avoiding(&start, &cells.excused) & absences;
        let route = |m: usize| Some((rules.derivation(&start, &cells.excused, &[m].into())?, m));
        let Some((onward, lacks)) =
            reached.iter().filter_map(route).min_by_key(|route| route.0.len())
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
        let confirms = |&number: &AnswerNumber| {
            self.marked_by(number).is_some_and(|cells| cells.lacks.contains(lacks))
        };
        Ok(Some(Witness {
            item: self.item(&object.who)?,
            has: self.view().names(&(&needs(&chain) & &cells.has)),
            lacks: self.view().attributes()[lacks].clone(),
            confirmed_by: object.answers.iter().copied().rfind(confirms),
            chain: self.steps(&chain),
        }))
    }

    /// Every way in which the rules give an object what it truly lacks. Only the first `stored`
    /// answers can be undone. `sound` is knowledge without such a clash, and saves checking its rules again.
    pub fn conflict(&self, stored: usize, sound: Option<&Self>) -> Result<Option<Conflict>, Error> {
        let mut violators = ObjectSet::empty(
            self.unmentioned.as_ref().map_or(0, |_| self.view().context().objects()),
        );
        if let Some(items) = &self.unmentioned {
            let sound = sound.filter(|sound| {
                std::sync::Arc::ptr_eq(&sound.table, &self.table)
                    && sound.unmentioned.iter().all(|earlier| items.is_subset(earlier))
            });
            let is_new = |number| sound.is_none_or(|sound| !sound.is_accepted(number));
            self.accepted()
                .filter(|own| is_new(own.0))
                .for_each(|(_, rule)| violators |= &self.violators(rule));
        }
        let unmentioned: Vec<_> =
            violators.iter().take(LISTED_CLASHES).map(|item| self.as_recorded(item)).collect();
        let mentioned = self.objects.iter().filter(|object| object.sure.meets(&object.cells.lacks));
        let mut conflict =
            Conflict { clashes: Vec::new(), total: violators.len() - unmentioned.len() };
        for object in mentioned.chain(&unmentioned) {
            let reached = self.rules.closure_avoiding(&object.cells.has, &object.cells.excused);
            for m in (&reached & &object.cells.lacks).iter() {
                conflict.total += 1;
                if conflict.clashes.len() < LISTED_CLASHES {
                    conflict.clashes.extend(
                        self.witness(object, &[].into(), None, &[m].into())?
                            .map(|witness| clash(witness, stored)),
                    );
                }
            }
        }
        conflict.clashes.sort_by_key(|clash| clash.witness.chain.len());
        Ok((!conflict.clashes.is_empty()).then_some(conflict))
    }
}

fn clash(witness: Witness, stored: usize) -> Clash {
    let mut answers = witness.answers();
    answers.retain(|number| number.0 <= stored);
    let links = witness.chain.iter().flat_map(|step| &step.rule.premise);
    let links = links.filter(|attribute| !witness.has.contains(attribute)).chain([&witness.lacks]);
    let exceptions = Attribute::distinct(links.filter(|_| witness.item.is_some()));
    Clash { witness, answers, exceptions }
}
