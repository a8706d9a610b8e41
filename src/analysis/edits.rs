//! From a worklist to the edits that are safe to make, each with what it was inferred from.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::values::{Basis, Route};
use super::worklist::{Gap, Progress, Worklist};
use crate::model::{
    Attribute, Hop, ItemId, Path, PropertyId, Remark, Snapshot, SnapshotError, Statements, Value,
    View, starting_at,
};

/// An item, a property and a value.
pub type Statement = (ItemId, PropertyId, Value);

/// One statement to add.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub statement: Statement,
    pub qualifiers: Vec<(PropertyId, Value)>,
    /// The entity whose statement it is inferred from. A value that a person gave has none.
    pub source: Option<ItemId>,
    /// The position of its reason in the worklist.
    pub reason: usize,
}

/// Why an entry with a value is no edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    /// The endpoint has the statement by now.
    Made,
    /// The endpoint no longer has a statement that it rests on.
    PremiseGone,
    /// An answer has marked such a statement as wrong.
    PremiseWrong,
    /// Such a statement is itself inferred.
    PremiseInferred,
    /// Such a statement holds only for a time, or with a reservation, and a line cannot say so.
    PremiseQualified,
    /// A line cannot give the value in full.
    Unwritable,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    pub edits: Vec<Edit>,
    pub omitted: BTreeMap<Omission, usize>,
}

/// Statements that an entry rests on together.
type Grounds = Vec<Statement>;

/// For each attribute of a premise, the ways in which an item has it.
type Premises = Vec<Vec<Grounds>>;

/// What is known about the statements that edits rest on.
pub struct Sources<'a> {
    view: &'a View,
    /// The data with the paths that guesses follow.
    data: &'a Snapshot,
    /// The statements that answers have marked as wrong. Without a value it is all of the property.
    wrong: HashSet<(ItemId, PropertyId, Option<Value>)>,
    hops: HashMap<(bool, Hop), Vec<(ItemId, Value)>>,
}

impl<'a> Sources<'a> {
    pub fn new(view: &'a View, data: &'a Snapshot) -> Self {
        Self { view, data, wrong: HashSet::new(), hops: HashMap::new() }
    }

    /// Notes that an item, or the pair of it and `value`, should not have `attribute`.
    pub fn mark_wrong(&mut self, item: ItemId, value: Option<&str>, attribute: &Attribute) {
        match (attribute, value.and_then(Value::named)) {
            // Which step of a longer path is at fault is not said.
            (Attribute::Path(Path { first, second: None }), Some(value)) => {
                let statement = statement(*first, item, value);
                self.wrong.extend(statement.map(|own| (own.0, own.1, Some(own.2))));
            }
            (Attribute::Path(_), _) => {}
            _ => self.wrong.extend(
                attribute.stated().map(|own| (item, own, attribute.item().map(Value::Item))),
            ),
        }
    }

    /// Where `hop` leads from `from`, in the listed items' data or else in that of the guesses.
    fn ends(
        &mut self,
        is_listed: bool,
        from: ItemId,
        hop: Hop,
    ) -> Result<Vec<Value>, SnapshotError> {
        if !self.hops.contains_key(&(is_listed, hop)) {
            let data = if is_listed { self.view.snapshot() } else { self.data };
            let all = match hop.is_inverse {
                true => {
                    data.along(hop)?.into_iter().map(|own| (own.0, Value::Item(own.1))).collect()
                }
                false => data.statements(hop.property)?.values(),
            };
            self.hops.insert((is_listed, hop), all);
        }
        Ok(starting_at(&self.hops[&(is_listed, hop)], from)
            .iter()
            .map(|own| own.1.clone())
            .collect())
    }

    /// The ways in which `path` leads from the item to the value.
    fn ways(
        &mut self,
        is_listed: bool,
        item: ItemId,
        path: Path,
        value: &Value,
    ) -> Result<Vec<Grounds>, SnapshotError> {
        let mut ways = Vec::new();
        for middle in self.ends(is_listed, item, path.first)? {
            let first = statement(path.first, item, middle.clone());
            match (path.second, middle.item()) {
                (None, _) if middle == *value => ways.push(Vec::from_iter(first)),
                (Some(hop), Some(from)) if self.ends(is_listed, from, hop)?.contains(value) => ways
                    .push(first.into_iter().chain(statement(hop, from, value.clone())).collect()),
                _ => {}
            }
        }
        Ok(ways)
    }

    /// For each attribute that an entry starts from, the ways in which its item has it. One that
    /// the statements do not show is left out.
    fn premises(
        &mut self,
        worklist: &Worklist,
        gap: &Gap,
        (item, _, value): &Statement,
    ) -> Result<Premises, SnapshotError> {
        let reason = worklist.reason(gap);
        let premises = match worklist.guess(gap).filter(|own| Value::Item(own.value) == *value) {
            Some(guess) => match guess.basis {
                Basis::Route(route) => {
                    Route::paths(route).into_iter().map(Attribute::Path).collect()
                }
                Basis::Peers(hop, Some(shared)) if !hop.is_inverse => {
                    vec![Attribute::Value(hop.property, shared)]
                }
                _ => Vec::new(),
            },
            None if reason.approved.is_some() => Vec::new(),
            None => Attribute::distinct(reason.chain.iter().flat_map(|step| &step.rule.premise)),
        };
        let (is_listed, mut all) = (reason.approved.is_none(), Vec::new());
        for premise in premises {
            let ways = match (premise.path(), premise.stated()) {
                (Some(path), _) => self.ways(is_listed, *item, path, value)?,
                (None, Some(property)) => {
                    let mut values = self.ends(is_listed, *item, Hop::forward(property))?;
                    values
                        .retain(|own| premise.item().is_none_or(|named| own.item() == Some(named)));
                    values.into_iter().map(|own| vec![(*item, property, own.truthy())]).collect()
                }
                _ => Vec::new(),
            };
            all.extend((!ways.is_empty()).then_some(ways));
        }
        Ok(all)
    }

    /// The open entries that have a value, each with its statement and its premises.
    fn entries(
        &mut self,
        worklist: &Worklist,
    ) -> Result<Vec<(Gap, Statement, Premises)>, SnapshotError> {
        let mut entries = Vec::new();
        for gap in
            worklist.gaps.iter().filter(|gap| worklist.reason(gap).progress() == Progress::Open)
        {
            if let Some((property, value)) = worklist.statement(self.view, gap)
                && let Some(item) = self.view.entity(gap.item)?
            {
                let statement = (item, property, value);
                let premises = self.premises(worklist, gap, &statement)?;
                entries.push((*gap, statement, premises));
            }
        }
        Ok(entries)
    }

    /// By property, the entities whose statements decide the edits, and whether any is a premise.
    pub fn involved(
        &mut self,
        worklist: &Worklist,
    ) -> Result<BTreeMap<PropertyId, (BTreeSet<ItemId>, bool)>, SnapshotError> {
        let mut involved = BTreeMap::<_, (BTreeSet<_>, bool)>::new();
        for (gap, statement, premises) in self.entries(worklist)? {
            involved.entry(statement.1).or_default().0.insert(statement.0);
            // The data may not hold the values of a plain premise, which the endpoint then supplies.
            let reason = worklist.reason(&gap);
            let first = reason
                .chain
                .iter()
                .take(reason.approved.is_none().into())
                .flat_map(|step| &step.rule.premise);
            let plain = first.filter_map(|own| Some((statement.0, own.stated()?)));
            for (item, property) in
                premises.into_iter().flatten().flatten().map(|own| (own.0, own.1)).chain(plain)
            {
                let own = involved.entry(property).or_default();
                own.0.insert(item);
                own.1 = true;
            }
        }
        Ok(involved)
    }

    /// The edits of `worklist`. `live` is what an endpoint says now about those involved.
    pub fn batch(
        &mut self,
        worklist: &Worklist,
        live: &BTreeMap<PropertyId, Statements>,
    ) -> Result<Batch, SnapshotError> {
        for (&property, own) in
            live.iter().filter(|own| !self.view.snapshot().holds_path(Path::direct(*own.0)))
        {
            self.hops.insert((true, Hop::forward(property)), own.values());
        }
        let (entries, mut checks) = (self.entries(worklist)?, Checks::default());
        let grounds =
            entries.iter().flat_map(|own| own.2.iter().flatten().flatten().chain([&own.1]));
        for property in BTreeSet::from_iter(grounds.map(|own| own.1)) {
            let recorded = self.data.statements(property)?;
            let remarks = live
                .get(&property)
                .and_then(|own| own.remarks.as_ref())
                .or(recorded.remarks.as_ref());
            for (item, value, remark) in remarks.into_iter().flatten().cloned() {
                checks.remarks.entry((item, property, value)).or_default().push(remark);
            }
            let present = |own: &Statements| {
                own.values().into_iter().map(|own| (own.0, own.1.truthy())).collect()
            };
            checks.present.extend(live.get(&property).map(|own| (property, present(own))));
        }
        let mut batch = Batch::default();
        for (gap, statement, premises) in entries {
            let reason = worklist.reason(&gap);
            let is_inferred = reason.approved.is_none()
                || worklist.guess(&gap).is_some_and(|own| Value::Item(own.value) == statement.2);
            let edit = Edit {
                source: is_inferred.then_some(statement.0),
                statement,
                qualifiers: Vec::new(),
                reason: gap.reason as usize,
            };
            match checks.edit(edit, &premises, &self.wrong) {
                Ok(edit) => batch.edits.push(edit),
                Err(cause) => *batch.omitted.entry(cause).or_default() += 1,
            }
        }
        Ok(batch)
    }
}

/// The statement that `hop` follows from `from` to `to`.
fn statement(hop: Hop, from: ItemId, to: Value) -> Option<Statement> {
    let (item, value) = hop.orient((Value::Item(from), to));
    Some((item.item()?, hop.property, value))
}

#[derive(Default)]
struct Checks {
    remarks: HashMap<Statement, Vec<Remark>>,
    /// For the properties that an endpoint was asked about, the statements that it has.
    present: HashMap<PropertyId, HashSet<(ItemId, Value)>>,
}

impl Checks {
    fn is_present(&self, (item, property, value): &Statement) -> Option<bool> {
        self.present.get(property).map(|own| own.contains(&(*item, value.clone())))
    }

    /// The qualifiers that `new` takes over from `grounds`, unless it must not rest on those.
    fn qualifiers(
        &self,
        new: &Statement,
        grounds: &Grounds,
        wrong: &HashSet<(ItemId, PropertyId, Option<Value>)>,
    ) -> Result<Vec<(PropertyId, Value)>, Omission> {
        let mut qualifiers = Vec::<(PropertyId, Value)>::new();
        for own @ (item, property, value) in grounds {
            if [Some(value.clone()), None]
                .into_iter()
                .any(|value| wrong.contains(&(*item, *property, value)))
            {
                return Err(Omission::PremiseWrong);
            }
            if self.is_present(own) == Some(false) {
                return Err(Omission::PremiseGone);
            }
            let is_reverse =
                grounds.len() == 1 && value.item() == Some(new.0) && new.2.item() == Some(*item);
            let gives_value = grounds.len() > 1 || *value == new.2;
            for remark in self.remarks.get(own).into_iter().flatten() {
                match remark {
                    Remark::Inferred => return Err(Omission::PremiseInferred),
                    // The same qualifier twice belongs to two statements, as after a second marriage.
                    Remark::Qualifier(qualifier, Some(detail))
                        if is_reverse
                            && is_writable(detail, true)
                            && qualifiers.iter().all(|own| own.0 != *qualifier) =>
                    {
                        qualifiers.push((*qualifier, detail.clone()))
                    }
                    Remark::Qualifier(qualifier, _)
                        if is_reverse
                            || gives_value && Remark::RESERVATIONS.contains(qualifier) =>
                    {
                        return Err(Omission::PremiseQualified);
                    }
                    Remark::Qualifier(..) => {}
                }
            }
        }
        qualifiers.sort();
        Ok(qualifiers)
    }

    fn edit(
        &self,
        mut edit: Edit,
        premises: &[Vec<Grounds>],
        wrong: &HashSet<(ItemId, PropertyId, Option<Value>)>,
    ) -> Result<Edit, Omission> {
        if self.is_present(&edit.statement) == Some(true) {
            return Err(Omission::Made);
        }
        if !is_writable(&edit.statement.2, false) {
            return Err(Omission::Unwritable);
        }
        for ways in premises {
            let tried = ways
                .iter()
                .map(|grounds| Ok((self.qualifiers(&edit.statement, grounds, wrong)?, grounds)));
            let Some(way) = tried.reduce(Result::or) else { continue };
            let (qualifiers, grounds): (Vec<_>, _) = way?;
            // A reader finds the statement at the entity that it is made about.
            let other = grounds.iter().rev().map(|own| own.0).find(|&own| own != edit.statement.0);
            edit.source = other.or(edit.source);
            if !qualifiers.is_empty() {
                edit.qualifiers = qualifiers;
            }
        }
        Ok(edit)
    }
}

/// Whether a line of a batch can hold the value. A rule compares dates without their precision, and
/// quantities without their unit.
fn is_writable(value: &Value, is_qualifier: bool) -> bool {
    match value {
        Value::Item(_) => true,
        Value::Text(text) => {
            !text.contains(['"', '|']) && !text.contains("/*") && text.trim() == &**text
        }
        Value::Date(date) => is_qualifier && date.timestamp().is_some(),
        Value::Amount(_) => false,
    }
}
