//! Worklist entries that would contradict their item. They are things to check, and never edits.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::edits::Statement;
use super::worklist::{Gap, Held, Reason, Worklist};
use crate::fca::Implication;
use crate::model::{
    Attribute, ItemId, ItemKey, Position, PropertyId, Snapshot, SnapshotError, Statements, Value,
    View, starting_at,
};

/// A property counts as single-valued if this share of the items that have it have one value.
const NEARLY_ALL: f64 = 0.9;
/// Two properties exclude each other if at least `WITH_BOTH` items have both, and less than the
/// share `HARDLY_ANY` of those items have a value under both.
const WITH_BOTH: usize = 10;
const HARDLY_ANY: f64 = 0.01;
/// The most statements by which one rule is judged.
const SAMPLED: usize = 200;

/// Whether a second value would be suspect. It is, unless `data` shows that several are usual.
fn is_single_valued(data: &Snapshot, property: PropertyId) -> Result<bool, SnapshotError> {
    let mut values = data.statements(property)?.values();
    values.retain(|own| data.items().contains(own.0.0));
    let items = values.chunk_by(|a, b| a.0 == b.0);
    let single = items.clone().filter(|values| values.len() == 1).count();
    Ok(single as f64 >= NEARLY_ALL * items.count() as f64
        || data.constraint_kinds(property).is_some_and(|kinds| kinds.is_single_valued()))
}

/// Whether an item hardly ever has one value under both properties, as with father and mother.
fn exclude_each_other(data: &Snapshot, properties: [PropertyId; 2]) -> Result<bool, SnapshotError> {
    let (first, second) = (data.statements(properties[0])?, data.statements(properties[1])?);
    let (first, second) = (Vec::from_iter(first.links()), Vec::from_iter(second.links()));
    let (mut with_both, mut sharing) = (0, 0);
    for links in first.chunk_by(|a, b| a.0 == b.0) {
        let others = starting_at(&second, links[0].0);
        with_both += usize::from(!others.is_empty());
        sharing += usize::from(links.iter().any(|link| others.binary_search(link).is_ok()));
    }
    Ok(with_both >= WITH_BOTH && (sharing as f64) < HARDLY_ANY * with_both as f64)
}

/// Those of `statements` whose value the item already has, under a property that excludes theirs.
fn in_other_roles<'a>(
    items: &Snapshot,
    data: &Snapshot,
    statements: impl Iterator<Item = &'a Statement>,
) -> Result<HashSet<Statement>, SnapshotError> {
    let mut wanted = HashMap::<_, Vec<_>>::new();
    for (item, property, value) in statements {
        value.item().iter().for_each(|&to| wanted.entry((*item, to)).or_default().push(*property));
    }
    let may_link = |&own: &PropertyId| items.datatype(own).is_none_or(|kind| kind == "Item");
    let roles = Vec::from_iter(items.stated_properties().filter(may_link));
    let taken = |&role: &PropertyId| {
        let (mut excluded, mut found) = (HashMap::new(), Vec::new());
        for link @ (item, value) in items.statements(role)?.links() {
            for &property in wanted.get(&link).into_iter().flatten() {
                if !excluded.contains_key(&property) {
                    excluded.insert(property, exclude_each_other(data, [role, property])?);
                }
                found.extend(excluded[&property].then_some((item, property, Value::Item(value))));
            }
        }
        Ok(found)
    };
    let each = roles.par_iter().filter(|_| !wanted.is_empty()).map(taken);
    Ok(each.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// What is known about the items that one property would be added to.
struct Existing {
    is_single_valued: bool,
    /// The keys of the items that have some value for it.
    holders: RoaringBitmap,
    deprecated: HashSet<(ItemId, Value)>,
    /// The values that an endpoint shows now, in order.
    live: Vec<(ItemId, Value)>,
    /// The items for which it shows "no value", or an unknown one.
    without_value: HashSet<ItemId>,
}

impl Existing {
    fn new(
        items: &Snapshot,
        data: &Snapshot,
        property: PropertyId,
        live: Option<&Statements>,
    ) -> Result<Self, SnapshotError> {
        let plain = Attribute::plain(property);
        let mut holders = items.column(&plain)?.has;
        // An item list may give values without their plain property.
        for value in items.attributes().filter(|_| !items.records(&plain)) {
            if value.statement().is_some_and(|own| own.0 == property) {
                holders |= items.column(value)?.has;
            }
        }
        let recorded = items.statements(property)?;
        let deprecated = [&*recorded].into_iter().chain(live).flat_map(|own| &own.deprecated);
        let best = live.into_iter().flat_map(|own| &own.best).flatten();
        Ok(Self {
            is_single_valued: is_single_valued(data, property)?,
            holders,
            deprecated: deprecated.flat_map(|own| own.iter()).collect(),
            live: live.map(Statements::values).unwrap_or_default(),
            without_value: best.filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect(),
        })
    }
}

/// What stands against adding some statements to their items.
struct Obstacles {
    existing: HashMap<PropertyId, Existing>,
    in_other_roles: HashSet<Statement>,
}

impl Obstacles {
    /// `items` holds the items of the statements, and `data` shows how their properties are used.
    fn new<'a>(
        items: &Snapshot,
        data: &Snapshot,
        live: &BTreeMap<PropertyId, Statements>,
        statements: impl Iterator<Item = &'a Statement> + Clone,
    ) -> Result<Self, SnapshotError> {
        let properties = BTreeSet::from_iter(statements.clone().map(|own| own.1));
        let existing = |property| {
            Existing::new(items, data, property, live.get(&property)).map(|own| (property, own))
        };
        let existing = properties.into_par_iter().map(existing).collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            existing: existing.into_iter().collect(),
            in_other_roles: in_other_roles(items, data, statements)?,
        })
    }

    fn against(&self, key: ItemKey, statement: &Statement) -> Option<Held> {
        let ((item, _, value), existing) = (statement, &self.existing[&statement.1]);
        let has_other = existing.holders.contains(key.0)
            || starting_at(&existing.live, *item).iter().any(|own| own.1 != *value);
        let is_taken =
            existing.is_single_valued && has_other || existing.without_value.contains(item);
        [
            (existing.deprecated.contains(&(*item, value.clone())), Held::Deprecated),
            (self.in_other_roles.contains(statement), Held::OtherRole),
            (is_taken, Held::OtherValue),
        ]
        .into_iter()
        .find_map(|(applies, cause)| applies.then_some(cause))
    }
}

/// What would become of the statements that a rule finds missing, judged by an even sample of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prospect {
    pub sampled: usize,
    /// How many of the sampled statements would be held.
    pub held: usize,
    /// How many of those would be held because the item has the value in another role.
    pub in_other_role: usize,
}

impl Prospect {
    /// The prospect of each rule. Each must conclude one statement with its value.
    pub fn of(view: &View, rules: &[Implication]) -> Result<Vec<Self>, SnapshotError> {
        let (table, data) = (view.snapshot(), view.snapshot().base());
        let sample = |rule: &Implication| {
            let (refuting, conclusion) =
                (view.context().refuting(rule), &view.attributes()[rule.conclusion.first()?]);
            let statement = |object| {
                let key = view.key(Position::new(object));
                let constant = || Some((ItemId(key.0), Value::Item(conclusion.item()?)));
                let (item, value) = table.pair(key).or_else(constant)?;
                Some((item, conclusion.stated()?, value))
            };
            let step = refuting.len().div_ceil(SAMPLED).max(1);
            refuting.iter().step_by(step).map(statement).collect::<Option<Vec<_>>>()
        };
        let samples: Vec<_> = rules.par_iter().map(|own| sample(own).unwrap_or_default()).collect();
        let obstacles = Obstacles::new(data, data, &BTreeMap::new(), samples.iter().flatten())?;
        let prospect = |sample: &Vec<Statement>| {
            let causes = sample.iter().filter_map(|own| obstacles.against(ItemKey(own.0.0), own));
            Self {
                sampled: sample.len(),
                held: causes.clone().count(),
                in_other_role: causes.filter(|&cause| cause == Held::OtherRole).count(),
            }
        };
        Ok(samples.iter().map(prospect).collect())
    }

    /// The share of the statements that would be held.
    pub fn held_share(self) -> f64 {
        self.held as f64 / self.sampled.max(1) as f64
    }

    /// Whether the items speak against the rule: it would give no edit at all, or most of its values
    /// are there already in another role.
    pub fn is_poor(self) -> bool {
        self.sampled >= 5 && (self.held == self.sampled || 2 * self.in_other_role > self.sampled)
    }
}

impl Worklist {
    /// Holds the entries that their item contradicts, and those that were derived through such an
    /// entry, and moves them to the end. `data` shows how properties are used, and `live` what an
    /// endpoint says about the items now.
    pub fn hold(
        &mut self,
        view: &View,
        data: &Snapshot,
        live: &BTreeMap<PropertyId, Statements>,
    ) -> Result<(), SnapshotError> {
        let (mut wanted, mut slots) = (Vec::<(Gap, Statement)>::new(), HashMap::<_, u32>::new());
        for gap in &self.gaps {
            let Some((property, value)) = self.statement(view, gap) else { continue };
            *slots.entry((gap.item, property)).or_default() += 1;
            wanted.extend(view.entity(gap.item)?.map(|item| (*gap, (item, property, value))));
        }
        let statements = wanted.iter().map(|own| &own.1);
        let obstacles = Obstacles::new(view.snapshot(), data, live, statements)?;
        let mut held = HashMap::<(Position, PropertyId, Value), Held>::new();
        for (gap, statement) in wanted {
            let (cause, (_, property, value)) =
                (obstacles.against(view.key(gap.item), &statement), statement);
            // Two rules may each give a value where there is room for one.
            let has_rival =
                obstacles.existing[&property].is_single_valued && slots[&(gap.item, property)] > 1;
            let cause = cause.or(has_rival.then_some(Held::OtherValue));
            held.extend(cause.map(|cause| ((gap.item, property, value), cause)));
        }
        if held.is_empty() {
            return Ok(());
        }
        let mut split = HashMap::new();
        for place in 0..self.gaps.len() {
            let gap = self.gaps[place];
            let (own, reason) = (self.statement(view, &gap), self.reason(&gap));
            let statement = |attribute: &Attribute| match attribute.path() {
                Some(path) => Some((path.property()?, own.as_ref()?.1.clone())),
                None => {
                    attribute.statement().map(|(property, value)| (property, Value::Item(value)))
                }
            };
            let premises = reason.chain.iter().flat_map(|step| &step.rule.premise);
            let mut involved = own.clone().into_iter().chain(premises.filter_map(statement));
            if let Some(cause) =
                involved.find_map(|own| held.get(&(gap.item, own.0, own.1)).copied())
            {
                self.gaps[place].reason = *split.entry((gap.reason, cause)).or_insert_with(|| {
                    self.reasons.push(Reason { held: Some(cause), ..self.reason(&gap).clone() });
                    self.reasons.len() as u32 - 1
                });
            }
        }
        // Entries that are held for the same cause are checked in the same way, so they go together.
        self.gaps.sort_by_key(|gap| {
            let reason = &self.reasons[gap.reason as usize];
            (reason.progress(), reason.held)
        });
        Ok(())
    }
}
