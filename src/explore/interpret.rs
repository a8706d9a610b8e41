//! From an answer as it was given to an entry for the log: names are looked up, and what the
//! answer leaves to the question is spelt out.

use super::agenda::withheld;
use super::answer::Answer;
use super::error::{Error, Refusal};
use super::log::{Action, Attribution, Entry, Journal, Origin, Pending, Perspective, Subject};
use super::marks::{Lack, approvals, entries_of, marks};
use super::objects::described;
use super::state::{Knowledge, Object, Who};
use crate::analysis::Progress;
use crate::model::{
    AnswerNumber, Attribute, Item, ItemId, ItemKey, LookupError, Path, PropertyId, Row, Rule,
    Value, View,
};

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

/// An item that an answer names. Its row is without the statements marked wrong.
struct Named<'a> {
    id: String,
    row: Row,
    /// Whether it is in the data, rather than described by the expert.
    is_real: bool,
    object: Option<&'a Object>,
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
        let of_pair = |own| match own {
            Attribute::Property(own) if self.perspective.on_pairs => {
                Attribute::Path(Path::direct(own))
            }
            other => other,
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

    fn check_absent(self, named: &Named, lacks: &[Attribute]) -> Result<(), Refusal> {
        let recorded = self.labels(non_empty(lacks)?.iter().filter(|a| named.row.has.contains(a)));
        if recorded.is_empty() {
            Ok(())
        } else {
            Err(Refusal::Recorded(named.id.clone(), recorded))
        }
    }

    fn check_recorded(self, named: &Named, has: &[Attribute]) -> Result<(), Refusal> {
        let unrecorded = self.labels(has.iter().filter(|a| !named.row.has.contains(a)));
        if unrecorded.is_empty() {
            Ok(())
        } else {
            Err(Refusal::NotRecorded(named.id.clone(), unrecorded))
        }
    }

    /// The name and the attributes by which an answer marks entries of the worklist.
    fn marking(
        self,
        (item, value): Name,
        lacks: &Names,
        progress: Progress,
    ) -> Result<(String, Vec<Attribute>), Error> {
        let perspective = Perspective { on_pairs: false, ..self.perspective };
        let items = Self { perspective, known: self.tables[0], ..self };
        let (id, value) = (items.named((item, None), &[])?.id, value.map(str::trim));
        let in_force = self.journal.log.in_force(perspective, &[]);
        let mut listed = entries_of(self.tables, self.journal, &id)?;
        let approved =
            approvals(&in_force).into_iter().filter(|own| ItemId::from_id(&id) == Some(own.0.0));
        listed.extend(
            approved
                .map(|((_, own), (_, value))| Lack::new(&Attribute::Property(own), Some(value))),
        );
        let lacks = match items.resolve(lacks)? {
            Some(lacks) => lacks,
            None if listed.is_empty() => return Err(Refusal::NotListed(id).into()),
            None => {
                items.only(Attribute::distinct(listed.iter().map(|own| &own.topic)), "lacks")?
            }
        };
        let marks = marks(self.journal, &in_force);
        for attribute in non_empty(&lacks)? {
            let meant = Lack::named(attribute, value);
            if !listed.iter().any(|own| meant.covers(own)) {
                return Err(Refusal::NotListed(id).into());
            }
            let latest =
                marks.get(&*id).and_then(|own| own.iter().rfind(|own| own.lack.covers(&meant)));
            if let Some(mark) = latest.filter(|own| own.progress == progress) {
                return Err(Refusal::AlreadyMarked(mark.answer).into());
            }
        }
        Ok((Item::join(&id, value.filter(|_| ItemId::from_id(&id).is_some())), lacks))
    }

    fn approval(self, item: &str, attribute: &str, value: &str) -> Result<Action, Error> {
        let (data, view) = (&self.journal.data, self.known.view());
        let property = view.find_attribute(attribute)?.stated().filter(|_| data.holds_entities());
        let (property, is_turned) =
            (property.ok_or(Refusal::NotAStatement)?, self.perspective.subject == Subject::Objects);
        let plain = Attribute::Property(property);
        let named = self.named((item, None), std::slice::from_ref(&plain))?;
        let item = ItemId::from_id(&named.id)
            .filter(|_| named.is_real && !is_turned)
            .ok_or(Refusal::NotAStatement)?;
        let value = self.value_for(property, value.trim())?;
        let is_spared = |(object, m): (&Object, usize)| {
            object.cells.lacks.contains(m) || object.cells.excused.contains(m)
        };
        if named.row.no_value.contains(&plain)
            || named.object.zip(view.index(&plain)).is_some_and(is_spared)
        {
            return Err(Refusal::NotMissing(named.id).into());
        }
        if value.item() == Some(item) {
            return Err(Refusal::BadValue(named.id, data.label(&plain), "another item").into());
        }
        if data.statements(property)?.values_of(&[item]).contains(&(item, value.clone())) {
            return Err(Refusal::AlreadyStated(named.id).into());
        }
        Ok(Action::Value { item: named.id, attribute: property, value })
    }

    /// The value that `text` means. It must be of the property's kind, or the edit would fail or mislead.
    fn value_for(self, property: PropertyId, text: &str) -> Result<Value, Error> {
        let data = &self.journal.data;
        let bad =
            |wanted| Refusal::BadValue(text.into(), data.term(property.to_string()), wanted).into();
        match (data.statements(property)?.any_value(), data.datatype(property)) {
            (Some(Value::Item(_)), _) | (None, Some("Item")) => match ItemId::parse(text) {
                Some(item) => Ok(Value::Item(item)),
                None => data
                    .find_item(text)
                    .map(|key| Value::Item(ItemId(key.0)))
                    .or(Err(bad("an item's id, such as Q183"))),
            },
            (Some(Value::Text(_)), _) | (None, Some("ExternalId" | "String")) => Value::text(text)
                .ok_or_else(|| bad("one line of 100 characters at most, without tabs")),
            _ => Err(bad(
                "it on the item's page, as only items and identifiers can be approved here",
            )),
        }
    }

    fn exception(self, item: Name, lacks: Attributes) -> Result<Action, Error> {
        let named = self.named(item, lacks.as_deref().unwrap_or_default())?;
        let lacks = lacks.map_or_else(
            || self.only(absent(&self.asked()?.conclusion, &named.row), "lacks"),
            Ok,
        )?;
        self.check_absent(&named, &lacks)?;
        if named
            .object
            .zip(self.known.view().set(&lacks).ok())
            .is_some_and(|(object, lacks)| lacks.is_subset(&object.cells.excused))
        {
            return Err(Refusal::AlreadyExcused(named.id).into());
        }
        Ok(Action::Exception { item: named.id, lacks, row: named.is_real.then_some(named.row) })
    }

    fn counterexample(
        self,
        claim: &Rule,
        item: Option<Name>,
        has: Attributes,
        lacks: Attributes,
    ) -> Result<Action, Error> {
        let view = self.known.view();
        let mentioned =
            Attribute::distinct(has.iter().chain(&lacks).flatten().chain(&claim.premise));
        let named = match item.map(|name| self.named(name, &mentioned)).transpose() {
            Err(Error::Lookup(LookupError::Item { .. })) if has.is_some() => None,
            other => other?,
        };
        if let Some(named) = named.as_ref().filter(|named| named.is_real) {
            self.check_recorded(named, &has.unwrap_or_default())?;
            let lacks = lacks
                .map_or_else(|| self.only(absent(&claim.conclusion, &named.row), "lacks"), Ok)?;
            self.check_absent(named, &lacks)?;
            return Ok(Action::Counterexample {
                item: named.id.clone(),
                lacks,
                row: named.row.clone(),
            });
        }
        let name = item.map(|own| own.0.trim()).filter(|name| !name.is_empty()).map(str::to_owned);
        if let Some(name) = name.clone().filter(|name| {
            self.perspective.subject == Subject::Objects
                && self.journal.data.find_attribute(name).is_ok()
        }) {
            return Err(Refusal::NameTaken(name).into());
        }
        // Whoever says what is lacked leaves the rest unknown, even in a closed world.
        let is_whole_row = has.is_some() && self.journal.settings.closed_world;
        let has = has
            .or(named.as_ref().map(|named| named.row.has.clone()))
            .unwrap_or_else(|| claim.premise.clone());
        let row = Row { has, no_value: Vec::new() };
        let lacks = match lacks.filter(|lacks| !lacks.is_empty()) {
            Some(lacks) => lacks,
            None if is_whole_row => absent(view.attributes(), &row),
            None => self.only(absent(&claim.conclusion, &row), "lacks")?,
        };
        if lacks.is_empty() || lacks.iter().any(|a| row.has.contains(a)) {
            return Err(Refusal::LacksNothing.into());
        }
        if let Some(Named { id, object: Some(Object { cells, answers, .. }), .. }) = named {
            let differing =
                &(&cells.has & &view.loaded(&lacks)) | &(&cells.lacks & &view.loaded(&row.has));
            if !differing.is_empty() {
                return Err(Refusal::DescribedOtherwise(
                    answers[0],
                    id,
                    self.labels(&view.names(&differing)),
                )
                .into());
            }
        }
        Ok(Action::Witness { name, has: row.has, lacks })
    }

    /// The item of this name. Its row covers the attributes under exploration, and those `mentioned`.
    fn named(self, (item, value): Name, mentioned: &[Attribute]) -> Result<Named<'a>, Error> {
        let item = if value.is_some() { Item::split(item.trim()).0 } else { item.trim() };
        let (view, name) = (self.known.view(), &Item::join(item, value.map(str::trim)));
        let outsider = self
            .journal
            .outsiders
            .get(name)
            .filter(|own| own.item.value.is_some() == self.perspective.on_pairs);
        let (id, mut row, is_real) = if let Some(outsider) = outsider {
            (name.to_owned(), outsider.row(view.attributes().iter().chain(mentioned)), true)
        } else if let Some(object) = self.known.object(&Who::Named(name.into())) {
            (
                name.to_owned(),
                Row { has: view.names(&object.cells.has), no_value: Vec::new() },
                false,
            )
        } else {
            let wider =
                match mentioned.iter().all(|own| own.path().is_none() || view.index(own).is_some())
                {
                    true => view,
                    false => &View::new(
                        &view.snapshot().table_for(view.attributes().iter().chain(mentioned))?,
                        view.attributes(),
                    )?,
                };
            let mut key = view.snapshot().base().find_item(item)?;
            if self.perspective.on_pairs {
                key = self.pair(wider, ItemId(key.0), value)?;
            }
            (wider.snapshot().item(key)?.name(), wider.row(key, mentioned.iter())?, true)
        };
        let object = self.known.object(&Who::of(&self.known.table, &id)?);
        row.has.retain(|a| {
            view.index(a).zip(object).is_none_or(|(m, object)| object.cells.has.contains(m))
        });
        Ok(Named { id, row, is_real, object })
    }

    /// The pair of `item` and `value`. Without a value it is the item's only pair against the question.
    fn pair(self, view: &View, item: ItemId, value: Option<&str>) -> Result<ItemKey, Error> {
        let (table, wanted) = (view.snapshot(), value.map(|own| own.trim().to_lowercase()));
        if let Some(key) = value
            .map(|own| table.key(&Item::join(&item.to_string(), Some(own.trim()))))
            .transpose()?
            .flatten()
        {
            return Ok(key);
        }
        let asked = self
            .question
            .filter(|own| own.is_about_pairs())
            .and_then(|own| view.implication(own).ok());
        let against = asked.map(|rule| view.context().refuting(&rule));
        let (mut fitting, mut refuting) = (Vec::new(), Vec::new());
        for key in table.pairs_of(item) {
            let pair = table.item(key)?;
            let (id, label) =
                (pair.value.unwrap_or_default(), pair.value_label.unwrap_or_default());
            let is_meant = |own: &String| {
                label.to_lowercase() == *own
                    || ItemId::parse(own).is_some_and(|own| own.to_string() == id)
            };
            let is_against = against.iter().all(|own| own.contains(key.0 as usize));
            fitting.extend(wanted.as_ref().map_or(is_against, is_meant).then(|| (key, id.clone())));
            refuting.extend(is_against.then_some(id));
        }
        match &fitting[..] {
            [] => Err(Refusal::NoSuchPair(item.to_string(), refuting).into()),
            [(key, _)] => Ok(*key),
            _ => Err(Refusal::Ambiguous(
                "value",
                fitting.into_iter().map(|own| own.1).take(10).collect(),
            )
            .into()),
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

    fn proposal(self, number: AnswerNumber) -> Result<&'a Entry, Refusal> {
        if self.perspective.proposing {
            return Err(Refusal::OnlyAPerson);
        }
        let pending = self.journal.log.proposals(self.perspective.subject);
        pending.into_iter().find(|entry| entry.number == number).ok_or(Refusal::NotPending(number))
    }

    /// The answer that an undo without a number retracts.
    pub fn latest(self) -> Option<AnswerNumber> {
        let latest = |known: &Knowledge| {
            let mut entries =
                known.facts.iter().filter_map(|fact| self.journal.log.get(fact.number));
            entries
                .rfind(|entry| entry.proposed == self.perspective.proposing)
                .map(|entry| entry.number)
        };
        self.tables.into_iter().filter_map(latest).max()
    }

    /// The answer that an undo with this number retracts.
    fn retractable(self, number: Option<AnswerNumber>) -> Result<AnswerNumber, Refusal> {
        let (log, Perspective { subject, proposing, .. }) = (&self.journal.log, self.perspective);
        let number = number.or_else(|| self.latest()).ok_or(Refusal::NothingToUndo)?;
        let entry = log.get(number).ok_or(Refusal::NoSuchAnswer(number, log.len()))?;
        let user = |name: Attribute| {
            let others = log.in_force(self.perspective.turned(), &[]);
            Some((
                others.iter().rfind(|other| other.attributes().any(|a| *a == name))?.number,
                name,
            ))
        };
        Err(match entry.action {
            Action::Undo { .. } => Refusal::IsUndo(number),
            _ if entry.subject != subject => Refusal::OtherDirection(number),
            _ if entry.proposed && !proposing => Refusal::IsProposal(number),
            _ if !entry.proposed && proposing => Refusal::OnlyAPerson,
            _ if log.in_force(self.perspective, &[]).iter().all(|own| own.number != number) => {
                Refusal::AlreadyUndone(number)
            }
            _ => match described(entry).and_then(user) {
                Some((other, name)) => Refusal::UsedInOtherDirection(other, name),
                None => return Ok(number),
            },
        })
    }
}

fn non_empty(attributes: &[Attribute]) -> Result<&[Attribute], Refusal> {
    if attributes.is_empty() { Err(Refusal::NoAttribute) } else { Ok(attributes) }
}

/// Those of `attributes` that the row neither has nor states as no value.
fn absent(attributes: &[Attribute], row: &Row) -> Vec<Attribute> {
    attributes
        .iter()
        .filter(|a| !row.has.contains(a) && !row.no_value.contains(a))
        .cloned()
        .collect()
}
