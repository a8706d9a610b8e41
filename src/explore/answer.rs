//! Answers as experts give them, and how they become log entries.

use serde::{Deserialize, Serialize};

use super::error::refuse;
use super::knowledge::{Object, Who};
use super::{Action, Entry, Error, Exploration};
use crate::model::{Attribute, LookupError, Row, Rule};

/// The most attributes that answers may bring an exploration to.
const MAX_ATTRIBUTES: usize = 10_000;

/// An answer as an expert gives it: the input of `explore --json`.
///
/// Attributes and items may be ids, URLs or labels. What is left out comes from the question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "answer", rename_all = "snake_case", deny_unknown_fields)]
pub enum Answer {
    /// The question holds, or part of it, or another rule.
    Accept {
        /// With `conclusion`, a rule other than the question.
        premise: Option<Vec<String>>,
        /// The part of the conclusion that holds.
        conclusion: Option<Vec<String>>,
        /// A rule in its written form, in place of the two lists.
        rule: Option<String>,
    },
    /// Something has the premise and truly lacks some of the conclusion.
    Counterexample {
        /// The item. Without one the witness is anonymous.
        item: Option<String>,
        /// What it truly lacks.
        lacks: Option<Vec<String>>,
        /// What it has, if it is a new object.
        has: Option<Vec<String>>,
        /// With `lacks`, a rule to refute other than the question.
        premise: Option<Vec<String>>,
    },
    /// The item need not have these attributes, whatever the rules say.
    Exception {
        /// The item.
        item: String,
        /// What it is excused from.
        lacks: Option<Vec<String>>,
    },
    /// Statements of the item are errors.
    Wrong {
        /// The item.
        item: String,
        /// What it should not have.
        has: Option<Vec<String>>,
    },
    /// Not now.
    Skip {
        /// The part of the conclusion to put aside.
        conclusion: Option<Vec<String>>,
    },
    /// Ask no more about these conclusions.
    Mute {
        /// The attributes.
        attributes: Option<Vec<String>>,
    },
    /// Ask again whatever was skipped or muted.
    Revisit {},
    /// Explore these attributes too.
    Add {
        /// The attributes.
        attributes: Vec<String>,
    },
    /// Retract an earlier answer.
    Undo {
        /// Its number; by default the latest that stands.
        number: Option<usize>,
    },
    /// A proposal stands.
    Confirm {
        /// Its number.
        number: usize,
    },
    /// A proposal is dropped.
    Reject {
        /// Its number.
        number: usize,
    },
}

impl Answer {
    /// Accepts the whole question.
    pub const ACCEPT: Self = Self::Accept { premise: None, conclusion: None, rule: None };

    /// Accepts a written rule, such as `P20 -> P570`.
    pub fn rule(text: &str) -> Self {
        Self::Accept { premise: None, conclusion: None, rule: Some(text.into()) }
    }

    /// Spells out what the answer takes from `question`, so that it can be given later.
    pub fn pin(&mut self, question: &Rule) {
        match self {
            Self::Accept { premise: premise @ None, conclusion, rule: None } => {
                *premise = Some(Attribute::ids(&question.premise));
                conclusion.get_or_insert_with(|| Attribute::ids(&question.conclusion));
            }
            Self::Counterexample { premise: premise @ None, lacks: Some(_), .. } => {
                *premise = Some(Attribute::ids(&question.premise))
            }
            _ => {}
        }
    }

    /// The item that it names, unless it describes a new one.
    pub fn item_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Counterexample { item, has: None, .. } => item.as_mut(),
            Self::Exception { item, .. } | Self::Wrong { item, .. } => Some(item),
            _ => None,
        }
    }
}

impl Action {
    /// The answer that says the same about a rule or a named item, whatever the question is.
    /// A counterexample is to `premise`, or else to the question.
    pub(super) fn spelt_out(&self, premise: Option<&[Attribute]>) -> Option<Answer> {
        let ids = |side: &[Attribute]| Some(Attribute::ids(side));
        let against = |item: &str, has, lacks| Answer::Counterexample {
            item: Some(item.into()),
            has,
            lacks: ids(lacks),
            premise: premise.and_then(ids),
        };
        Some(match self {
            Self::Accept { rule } => Answer::Accept {
                premise: ids(&rule.premise),
                conclusion: ids(&rule.conclusion),
                rule: None,
            },
            Self::Counterexample { item, lacks, .. } => against(item, None, lacks),
            Self::Witness { name, has, lacks } => against(name.as_ref()?, ids(has), lacks),
            Self::Exception { item, lacks, .. } => {
                Answer::Exception { item: item.clone(), lacks: ids(lacks) }
            }
            Self::Wrong { item, has, .. } => Answer::Wrong { item: item.clone(), has: ids(has) },
            _ => return None,
        })
    }
}

type Names = Option<Vec<String>>;

/// An item that an answer names.
struct Named {
    id: String,
    row: Row,
    /// Whether it is in the data, rather than described by the expert.
    real: bool,
}

impl Exploration {
    /// The attribute with this id or label, in the exploration or in its data.
    pub fn find_attribute(&self, name: &str) -> Result<Attribute, LookupError> {
        let own = Attribute::from_id(name);
        if self.view.index(&own).is_some() {
            Ok(own)
        } else {
            self.view.snapshot().find_attribute(name)
        }
    }

    /// Reads a written rule.
    pub fn find_rule(&self, text: &str) -> Result<Rule, LookupError> {
        Rule::parse(text, |name| self.find_attribute(name))
    }

    fn resolve(&self, names: &Names) -> Result<Option<Vec<Attribute>>, Error> {
        let Some(names) = names else { return Ok(None) };
        let all: Vec<_> =
            names.iter().map(|name| self.find_attribute(name)).collect::<Result<_, _>>()?;
        Ok(Some(Attribute::distinct(&all)))
    }

    fn asked(&mut self) -> Result<Rule, Error> {
        match self.current()? {
            Some((rule, _)) => Ok(self.view.rule(&rule)),
            None => refuse("there is no question left to answer. Give a rule of your own, or undo"),
        }
    }

    pub(super) fn list(&self, attributes: &[Attribute]) -> String {
        attributes.iter().map(|a| self.view.snapshot().label(a)).collect::<Vec<_>>().join(", ")
    }

    /// The question, cut down to `part` of its conclusion.
    fn part(&mut self, part: &Names) -> Result<(Rule, Rule), Error> {
        let asked = self.asked()?;
        let conclusion = self.resolve(part)?.unwrap_or_else(|| asked.conclusion.clone());
        if conclusion.is_empty() || !conclusion.iter().all(|a| asked.conclusion.contains(a)) {
            let offered = self.list(&asked.conclusion);
            return refuse(format!(
                "choose from the question's conclusion ({offered}), or give a premise too"
            ));
        }
        Ok((Rule::new(asked.premise.clone(), conclusion), asked))
    }

    /// The log's form of an answer, and the question that it answers.
    pub(super) fn interpret(&mut self, answer: &Answer) -> Result<(Action, Option<Rule>), Error> {
        Ok(match answer {
            Answer::Accept { premise: None, conclusion, rule: None } => {
                let (rule, asked) = self.part(conclusion)?;
                (Action::Accept { rule }, Some(asked))
            }
            Answer::Accept { premise: None, conclusion: None, rule: Some(text) } => {
                (Action::Accept { rule: self.find_rule(text)? }, None)
            }
            Answer::Accept { premise, conclusion, rule: None } => {
                (Action::Accept { rule: self.typed(premise, conclusion)? }, None)
            }
            Answer::Accept { .. } => {
                return refuse("give either \"rule\", or \"premise\" and \"conclusion\"");
            }
            Answer::Counterexample { item, lacks, has, premise } => {
                let claim =
                    if premise.is_some() { self.typed(premise, lacks)? } else { self.asked()? };
                (self.counterexample(&claim, item.as_deref(), has, lacks)?, Some(claim))
            }
            Answer::Exception { item, lacks } => {
                let lacks = self.resolve(lacks)?;
                let Named { id, row, real } = self.named(item, &[&lacks])?;
                let lacks = match lacks {
                    Some(lacks) => lacks,
                    None => {
                        let asked = self.asked()?;
                        self.only(absent(&asked.conclusion, &row), "lacks")?
                    }
                };
                self.check_absent(&id, &row, &lacks)?;
                (Action::Exception { item: id, lacks, row: real.then_some(row) }, None)
            }
            Answer::Wrong { item, has } => {
                let has = self.resolve(has)?;
                let Named { id, row, real } = self.named(item, &[&has])?;
                let has = match has {
                    Some(has) => has,
                    None => {
                        let asked = self.asked()?;
                        self.only(asked.premise, "has")?
                    }
                };
                self.check_recorded(&id, &row, &has)?;
                if has.is_empty() {
                    return refuse("say which statement is wrong");
                }
                (Action::Wrong { item: id, has, row: real.then_some(row) }, None)
            }
            Answer::Skip { conclusion } => {
                let (rule, asked) = self.part(conclusion)?;
                (Action::Skip { rule }, Some(asked))
            }
            Answer::Mute { attributes } => match self.resolve(attributes)? {
                Some(attributes) if attributes.is_empty() => return refuse("name an attribute"),
                Some(attributes) => (Action::Mute { attributes }, None),
                None => (Action::Mute { attributes: self.asked()?.conclusion }, None),
            },
            Answer::Revisit {} if self.known.skips.is_empty() && self.known.mutes.is_empty() => {
                return refuse("nothing is skipped");
            }
            Answer::Revisit {} => (Action::Revisit, None),
            Answer::Add { attributes } => {
                (Action::Add { attributes: self.additions(attributes)? }, None)
            }
            Answer::Undo { number } => (Action::Undo { undoes: self.retractable(*number)? }, None),
            Answer::Confirm { .. } | Answer::Reject { .. } if self.proposing => {
                return refuse("only a person can review a proposal");
            }
            Answer::Confirm { number } => {
                let Entry { action, question, .. } = self.proposal(*number)?.clone();
                // What it was checked against may have been rejected or refreshed since.
                let premise = question.as_ref().map_or(&[][..], |asked| &asked.premise);
                action
                    .spelt_out(Some(premise))
                    .iter()
                    .try_for_each(|own| self.interpret(own).map(drop))?;
                (action, question)
            }
            Answer::Reject { number } => {
                (Action::Reject { proposal: self.proposal(*number)?.number }, None)
            }
        })
    }

    fn typed(&self, premise: &Names, conclusion: &Names) -> Result<Rule, Error> {
        let [premise, conclusion] = [premise, conclusion].map(|names| self.resolve(names));
        let rule = Rule::new(premise?.unwrap_or_default(), conclusion?.unwrap_or_default());
        if rule.conclusion.is_empty() {
            return refuse("a rule needs a conclusion that is not part of its premise");
        }
        Ok(rule)
    }

    /// The only attribute that an answer can mean. It never confirms more than the expert said.
    fn only(&self, options: Vec<Attribute>, field: &str) -> Result<Vec<Attribute>, Error> {
        match options.len() {
            0 => refuse("that item does not contradict the question"),
            1 => Ok(options),
            _ => refuse(format!("say in \"{field}\" which you mean: {}", self.list(&options))),
        }
    }

    fn check_absent(&self, id: &str, row: &Row, lacks: &[Attribute]) -> Result<(), Error> {
        let recorded: Vec<_> = lacks.iter().filter(|a| row.has.contains(a)).cloned().collect();
        if lacks.is_empty() {
            return refuse(format!("say what {id} lacks"));
        }
        if !recorded.is_empty() {
            return refuse(format!(
                "{id} has {}. If that statement is an error, mark it as wrong",
                self.list(&recorded)
            ));
        }
        Ok(())
    }

    fn check_recorded(&self, id: &str, row: &Row, has: &[Attribute]) -> Result<(), Error> {
        let unrecorded: Vec<_> = has.iter().filter(|a| !row.has.contains(a)).cloned().collect();
        match unrecorded.is_empty() {
            true => Ok(()),
            false => refuse(format!(
                "the data does not say that {id} has {}, or that is marked wrong already",
                self.list(&unrecorded)
            )),
        }
    }

    fn counterexample(
        &mut self,
        claim: &Rule,
        item: Option<&str>,
        has: &Names,
        lacks: &Names,
    ) -> Result<Action, Error> {
        let (has, lacks) = (self.resolve(has)?, self.resolve(lacks)?);
        let named = match item.map(|name| self.named(name, &[&has, &lacks])).transpose() {
            Err(Error::Lookup(LookupError::Item { .. })) if has.is_some() => None,
            other => other?,
        };
        if let Some(Named { id, row, real: true }) = named {
            self.check_recorded(&id, &row, &has.unwrap_or_default())?;
            let lacks =
                lacks.map_or_else(|| self.only(absent(&claim.conclusion, &row), "lacks"), Ok)?;
            self.check_absent(&id, &row, &lacks)?;
            return Ok(Action::Counterexample { item: id, lacks, row });
        }
        let name =
            named.as_ref().map(|named| named.id.clone()).or(item.map(|name| name.trim().into()));
        name.iter().try_for_each(|name| self.check_new(name))?;
        // Whoever says what is lacked leaves the rest unknown, even in a closed world.
        let lacks = lacks.filter(|lacks| !lacks.is_empty());
        let described = has.is_some() && self.settings.closed_world;
        let earlier = name.clone().and_then(|name| self.object(Who::Named(name)));
        let has = has.or(named.map(|named| named.row.has)).unwrap_or_else(|| claim.premise.clone());
        let row = Row { has, no_value: Vec::new() };
        let lacks = match lacks {
            Some(lacks) => lacks,
            None if described => absent(self.view.attributes(), &row),
            None => self.only(absent(&claim.conclusion, &row), "lacks")?,
        };
        if lacks.is_empty() || lacks.iter().any(|a| row.has.contains(a)) {
            return refuse(
                "as described it is no counterexample: it must lack something that it does not also have",
            );
        }
        if let Some(Object { who, cells, answers, .. }) = earlier {
            let differing =
                &(&cells.has & &self.view.set(&lacks)) | &(&cells.lacks & &self.view.set(&row.has));
            if !differing.is_empty() {
                return refuse(format!(
                    "answer {} describes {} otherwise, as to {}. Undo that answer, or choose another name",
                    answers[0],
                    who.name(),
                    self.list(&self.view.names(&differing))
                ));
            }
        }
        Ok(Action::Witness { name: name.filter(|name| !name.is_empty()), has: row.has, lacks })
    }

    fn object(&self, who: Who) -> Option<&Object> {
        self.known.objects.iter().find(|object| object.who == who)
    }

    /// The item of this name, with its statements less those marked wrong.
    fn named(&self, name: &str, mentioned: &[&Option<Vec<Attribute>>]) -> Result<Named, Error> {
        let snapshot = self.view.snapshot();
        let (id, mut row, real) = if let Some(guest) = self.guests.get(name) {
            (name.to_owned(), guest.row.clone(), true)
        } else if let Some(object) = self.object(Who::Named(name.trim().to_owned())) {
            let row = Row { has: self.view.names(&object.cells.has), no_value: Vec::new() };
            (name.trim().to_owned(), row, false)
        } else {
            let key = snapshot.find_item(name)?;
            let mentioned = mentioned.iter().copied().flatten().flatten();
            (snapshot.item(key)?.id, self.view.row(key, mentioned)?, true)
        };
        if let Some(object) = self.object(self.locate(&id, None)?.0) {
            row.has.retain(|a| self.view.index(a).is_none_or(|m| object.cells.has.contains(m)));
        }
        Ok(Named { id, row, real })
    }

    fn additions(&self, names: &[String]) -> Result<Vec<Attribute>, Error> {
        let snapshot = self.view.snapshot();
        // A new name would count as absent for every item, so it needs data without items.
        let free = snapshot.items().is_empty();
        let find = |name: &String| match self.find_attribute(name) {
            Err(LookupError::Attribute { .. }) if free && !name.trim().is_empty() => {
                Ok(Attribute::from_id(name.trim()))
            }
            found => found,
        };
        let mut new = Attribute::distinct(&names.iter().map(find).collect::<Result<Vec<_>, _>>()?);
        let withheld = self.withheld().all;
        new.retain(|a| self.view.index(a).is_none_or(|m| withheld.contains(m)));
        if new.is_empty() {
            return refuse("name an attribute that is not yet part of the exploration");
        }
        if self.view.attributes().len() + new.len() > MAX_ATTRIBUTES {
            return refuse(format!("an exploration can have {MAX_ATTRIBUTES} attributes at most"));
        }
        Ok(new)
    }

    fn retractable(&self, number: Option<usize>) -> Result<usize, Error> {
        let latest = || self.standing().rfind(|entry| entry.proposed == self.proposing);
        let Some(number) = number.or_else(|| Some(latest()?.number)) else {
            return refuse("there is nothing to undo");
        };
        let Some(entry) = self.entries.get(number.wrapping_sub(1)) else {
            let count = self.entries.len();
            return refuse(format!("there is no answer {number}: {count} have been given"));
        };
        let problem = match entry.action {
            Action::Undo { .. } => "is an undo. Give the retracted answer again instead",
            _ if entry.subject != self.subject => "was given in the other direction. Turn first",
            _ if entry.proposed && !self.proposing => "is a proposal. Confirm or reject it",
            _ if self.proposing && !entry.proposed => "stands, and only a person can undo it",
            _ if !self.unretracted(self.entries.len())[number - 1] => "has been undone already",
            _ => return self.check_unused(entry).map(|()| number),
        };
        refuse(format!("answer {number} {problem}"))
    }
}

/// Those of `attributes` that the row neither has nor states as no value.
fn absent(attributes: &[Attribute], row: &Row) -> Vec<Attribute> {
    attributes
        .iter()
        .filter(|a| !row.has.contains(a) && !row.no_value.contains(a))
        .cloned()
        .collect()
}
