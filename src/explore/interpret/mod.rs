//! From an answer as it was given to an entry for the log: names are looked up, and what the
//! answer leaves to the question is spelt out.

mod earlier;
mod items;
mod worklist;

use crate::analysis::Progress;
use crate::explore::agenda::withheld;
use crate::explore::answer::Answer;
use crate::explore::error::{Error, Refusal};
use crate::explore::log::{Action, Attribution, Entry, Journal, Origin, Pending, Perspective};
use crate::explore::state::Knowledge;
use crate::model::{Attribute, LookupError, Path, Rule};

/// The most attributes that answers may bring an exploration to.
const MAX_ATTRIBUTES: usize = 20_000;

type Names = Option<Vec<String>>;
type Attributes = Option<Vec<Attribute>>;
/// What an answer calls an item, and the value if it names a pair.
type Name<'a> = (&'a str, Option<&'a str>);

/// What an answer is read against.
#[derive(Clone, Copy)]
pub struct Interpreter<'a> {
    pub journal: &'a Journal,
    pub perspective: Perspective,
    /// What is known about items, and about pairs.
    pub tables: [&'a Knowledge; 2],
    /// The one of those that the answer is about.
    pub known: &'a Knowledge,
    pub question: Option<&'a Rule>,
}

impl<'a> Interpreter<'a> {
    /// The entries for `answer` and for the ways out of its conflict, which come first.
    pub fn entries(
        self,
        answer: &Answer,
        ways_out: &[Answer],
        by: &Attribution,
    ) -> Result<Vec<Pending>, Error> {
        let mut entries = Vec::<Pending>::new();
        for way in ways_out {
            if !matches!(way, Answer::Undo { .. } | Answer::Exception { .. }) {
                return Err(Refusal::NotAWayOut.into());
            }
            let entry = self
                .entry(way, &Attribution { expert: by.expert.clone(), ..Attribution::default() })?;
            entries.extend(Some(entry).filter(|entry| !entries.contains(entry)));
        }
        let own = self.entry(answer, by)?;
        // If the answer is a counterexample and a way out excuses that same absence, the exception replaces it.
        let replaces = |way: &Pending| {
            let absent = own.action.confirmed_absent().unwrap_or_default();
            way.action.item().is_some()
                && way.action.item() == own.action.item()
                && way.action.attributes().any(|a| absent.contains(a))
        };
        entries.extend((!entries.iter().any(replaces)).then_some(own));
        Ok(entries)
    }

    pub fn entry(self, answer: &Answer, by: &Attribution) -> Result<Pending, Error> {
        let on_pairs = self.journal.data.holds_entities()
            && (answer.paired_value().is_some()
                || answer.names().iter().any(|name| Path::is_meant(name))
                || answer.needs_question() && self.question.is_some_and(Rule::is_about_pairs));
        let perspective = Perspective { on_pairs, ..self.perspective };
        Self { perspective, known: self.tables[usize::from(on_pairs)], ..self }.read(answer, by)
    }

    fn read(self, answer: &Answer, by: &Attribution) -> Result<Pending, Error> {
        let (mut by, value) = (by.clone(), answer.paired_value());
        let (action, question) = match answer {
            Answer::Accept { premise, conclusion, rule } => {
                let rule = match (premise, conclusion, rule) {
                    (None, _, None) => self.part(conclusion)?,
                    (None, None, Some(text)) => self.known.view().find_rule(text)?,
                    (_, _, None) => self.typed(premise, conclusion)?,
                    _ => return Err(Refusal::RuleGivenTwice.into()),
                };
                (
                    Action::Accept { rule: self.unaccepted(rule)? },
                    self.question.filter(|_| answer.needs_question()).cloned(),
                )
            }
            Answer::Counterexample { item, lacks, has, premise, .. } => {
                let claim = if premise.is_some() {
                    self.typed(premise, lacks)?
                } else {
                    self.asked()?.clone()
                };
                (
                    self.counterexample(
                        &claim,
                        item.as_deref().map(|item| (item, value)),
                        self.resolve(has)?,
                        self.statements(lacks)?,
                    )?,
                    Some(claim),
                )
            }
            Answer::Exception { item, lacks, .. } => {
                (self.exception((item, value), self.statements(lacks)?)?, None)
            }
            Answer::Value { item, attribute, value } => {
                (self.approval(item, attribute, value)?, None)
            }
            Answer::Done { item, value, lacks } => {
                let (item, lacks) =
                    self.marking((item, value.as_deref()), lacks, Progress::Done)?;
                (Action::Done { item, lacks }, None)
            }
            Answer::Later { item, value, lacks } => {
                let (item, lacks) =
                    self.marking((item, value.as_deref()), lacks, Progress::Later)?;
                (Action::Later { item, lacks }, None)
            }
            Answer::Wrong { item, has, .. } => {
                let has = self.resolve(has)?;
                let named = self.named((item, value), has.as_deref().unwrap_or_default())?;
                let has =
                    has.map_or_else(|| self.only(self.asked()?.premise.clone(), "has"), Ok)?;
                self.check_recorded(&named, non_empty(&has)?)?;
                (
                    Action::Wrong { item: named.id, has, row: named.is_real.then_some(named.row) },
                    None,
                )
            }
            Answer::Skip { conclusion } => {
                (Action::Skip { rule: self.part(conclusion)? }, self.question.cloned())
            }
            Answer::Mute { attributes } => {
                let attributes = self
                    .resolve(attributes)?
                    .map_or_else(|| self.asked().map(|rule| rule.conclusion.clone()), Ok)?;
                (Action::Mute { attributes: non_empty(&attributes)?.into() }, None)
            }
            Answer::Revisit {}
                if self.tables.iter().all(|own| own.skips.is_empty() && own.mutes.is_empty()) =>
            {
                return Err(Refusal::NothingSkipped.into());
            }
            Answer::Revisit {} => (Action::Revisit, None),
            Answer::Add { attributes } => {
                (Action::Add { attributes: self.additions(attributes)? }, None)
            }
            Answer::Undo { number } => (Action::Undo { undoes: self.retractable(*number)? }, None),
            Answer::Confirm { number } => {
                let Entry { action, question, by: Attribution { expert, reason, .. }, .. } =
                    self.proposal(*number)?.clone();
                (by.confirms, by.origin) =
                    (Some(*number), Some(Origin::Proposal { expert, reason }));
                // What it was checked against may have been rejected or refreshed since.
                let premise = question.as_ref().map_or(&[][..], |asked| &asked.premise);
                match Answer::repeating(&action, Some(premise)) {
                    Some(again) => (self.entry(&again, &by)?.action, question),
                    None => (action, question),
                }
            }
            Answer::Reject { number } => {
                (Action::Reject { proposal: self.proposal(*number)?.number }, None)
            }
        };
        Ok(Pending { action, question, by })
    }

    fn asked(self) -> Result<&'a Rule, Refusal> {
        self.question.ok_or(Refusal::NoQuestion)
    }

    fn labels<'b>(self, attributes: impl IntoIterator<Item = &'b Attribute>) -> Vec<String> {
        self.known.view().snapshot().labels(attributes)
    }

    fn resolve(self, names: &Names) -> Result<Attributes, Error> {
        let Some(names) = names else { return Ok(None) };
        let all: Vec<_> = names
            .iter()
            .map(|name| self.known.view().find_attribute(name))
            .collect::<Result<_, _>>()?;
        Ok(Some(Attribute::distinct(&all)))
    }

    /// The same for what is lacked or concluded. For a pair, a property means its value.
    fn statements(self, names: &Names) -> Result<Attributes, Error> {
        let of_pair = |own: Attribute| match own.property() {
            Some(own) if self.perspective.on_pairs => Attribute::Path(Path::direct(own)),
            _ => own,
        };
        let all = self.resolve(names)?.map(|all| Vec::from_iter(all.into_iter().map(of_pair)));
        let is_foreign =
            |own: &Attribute| own.path().and(own.stated()).is_some() != self.perspective.on_pairs;
        match all.iter().flatten().any(is_foreign) {
            true => Err(Refusal::NotAStatement.into()),
            false => Ok(all),
        }
    }

    /// The question, cut down to `part` of its conclusion.
    fn part(self, part: &Names) -> Result<Rule, Error> {
        let asked = self.asked()?;
        let conclusion = self.statements(part)?.unwrap_or_else(|| asked.conclusion.clone());
        if conclusion.is_empty() || !conclusion.iter().all(|a| asked.conclusion.contains(a)) {
            return Err(Refusal::NotInConclusion(self.labels(&asked.conclusion)).into());
        }
        Ok(Rule::new(asked.premise.clone(), conclusion))
    }

    fn typed(self, premise: &Names, conclusion: &Names) -> Result<Rule, Error> {
        let rule = Rule::new(
            self.resolve(premise)?.unwrap_or_default(),
            self.resolve(conclusion)?.unwrap_or_default(),
        );
        if rule.conclusion.is_empty() {
            Err(Refusal::NoConclusion.into())
        } else {
            Ok(rule.checked().map_err(LookupError::from)?)
        }
    }

    /// The rule without the conclusions that are accepted for its premise already. Each is then
    /// accepted once, and one undo takes it back.
    fn unaccepted(self, mut rule: Rule) -> Result<Rule, Refusal> {
        let view = self.known.view();
        let Ok(premise) = view.set(&rule.premise) else { return Ok(rule) };
        for (number, earlier) in self.known.accepted().filter(|own| own.1.premise == premise) {
            rule.conclusion
                .retain(|a| view.index(a).is_none_or(|m| !earlier.conclusion.contains(m)));
            if rule.conclusion.is_empty() {
                return Err(Refusal::AlreadyAccepted(number));
            }
        }
        Ok(rule)
    }

    /// The only attribute that an answer can mean. It never confirms more than the expert said.
    fn only(self, options: Vec<Attribute>, field: &'static str) -> Result<Vec<Attribute>, Refusal> {
        match options.len() {
            0 => Err(Refusal::DoesNotContradict),
            1 => Ok(options),
            _ => Err(Refusal::Ambiguous(field, self.labels(&options))),
        }
    }

    fn additions(self, names: &[String]) -> Result<Vec<Attribute>, Error> {
        let view = self.known.view();
        // A new name would count as absent for every item, so it needs data without items.
        let is_blank = view.snapshot().items().is_empty();
        let find = |name: &String| match view.find_attribute(name) {
            Err(LookupError::Attribute { .. }) if is_blank && !name.trim().is_empty() => {
                Ok(Attribute::from_id(name.trim()))
            }
            found => found,
        };
        let mut new = Attribute::distinct(&names.iter().map(find).collect::<Result<Vec<_>, _>>()?);
        if let Some(path) = new.iter().find(|own| own.path().is_some()) {
            return Err(Refusal::PathAlone(path.clone()).into());
        }
        let withheld = withheld(self.journal, self.perspective, self.known, view.attributes()).all;
        new.retain(|attribute| view.index(attribute).is_none_or(|m| withheld.contains(m)));
        match view.attributes().len() + new.len() {
            _ if new.is_empty() => Err(Refusal::AlreadyExplored.into()),
            ..=MAX_ATTRIBUTES => Ok(new),
            _ => Err(Refusal::TooManyAttributes(MAX_ATTRIBUTES).into()),
        }
    }
}

fn non_empty(attributes: &[Attribute]) -> Result<&[Attribute], Refusal> {
    if attributes.is_empty() { Err(Refusal::NoAttribute) } else { Ok(attributes) }
}
