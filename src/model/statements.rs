//! What a source shows beyond which items have an attribute: values, ranks and constraints.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{ItemId, PropertyId, Value, Values};

/// Pairs of an item and the value of one of its statements. The value is none if it is no item.
pub type Pairs = Vec<(ItemId, Option<ItemId>)>;

/// The statements of one property. A part is none if the source does not show it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statements {
    /// The statements of best rank.
    pub best: Option<Pairs>,
    /// Their values that are short literals.
    pub literals: Option<Values>,
    /// The statements that editors have marked as false.
    pub deprecated: Option<Values>,
    /// What an inference must know about statements of best rank.
    pub remarks: Option<Vec<(ItemId, Value, Remark)>>,
}

impl Statements {
    /// The statements of best rank whose value is an item.
    pub fn links(&self) -> impl Iterator<Item = (ItemId, ItemId)> + Clone {
        self.best.iter().flatten().filter_map(|own| Some((own.0, own.1?)))
    }

    /// The known values of best rank that these items have, in order. The items ascend.
    pub(crate) fn values_of(&self, items: &[ItemId]) -> Vec<(ItemId, Value)> {
        let is_among = |key| items.binary_search(&ItemId(key)).is_ok();
        let mut values =
            self.literals.as_ref().map(|all| all.among(is_among).sorted()).unwrap_or_default();
        let all = self.best.as_deref().unwrap_or_default();
        let links = items.iter().flat_map(|&item| super::starting_at(all, item));
        values.extend(links.filter_map(|own| Some((own.0, Value::Item(own.1?)))));
        values.sort();
        values
    }

    /// Any one of the values, which shows of what kind they are.
    pub(crate) fn any_value(&self) -> Option<Value> {
        let literal = || Some(self.literals.as_ref()?.iter().next()?.1);
        self.links().next().map(|own| Value::Item(own.1)).or_else(literal)
    }

    /// The statements of best rank whose value is known, in order.
    pub fn values(&self) -> Vec<(ItemId, Value)> {
        let mut values = self.literals.as_ref().map(Values::sorted).unwrap_or_default();
        values.extend(self.links().map(|(item, value)| (item, Value::Item(value))));
        values.sort();
        values
    }
}

/// Something about a statement that bears on what may be inferred from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remark {
    /// A reference says that it was inferred.
    Inferred,
    /// It has one of the qualifiers in [`Remark::MUTUAL`]. The value is none if it is unknown,
    /// Julian or otherwise more than a batch can restate.
    Qualifier(PropertyId, Option<Value>),
}

impl Remark {
    /// Wikidata's "inferred from" and "based on heuristic".
    pub const INFERENCES: [PropertyId; 2] = [PropertyId(3452), PropertyId(887)];
    /// The qualifiers by which a statement no longer holds, or may not: end time, sourcing
    /// circumstances, and nature of statement.
    pub const RESERVATIONS: [PropertyId; 3] = [PropertyId(582), PropertyId(1480), PropertyId(5102)];
    /// The qualifiers that apply to a statement and to its reverse alike: start time, end time,
    /// point in time, sourcing circumstances, place of marriage, and nature of statement.
    pub const MUTUAL: [PropertyId; 6] = [
        PropertyId(580),
        PropertyId(582),
        PropertyId(585),
        PropertyId(1480),
        PropertyId(2842),
        PropertyId(5102),
    ];
}

/// The constraints that one property carries, whatever their rank and status.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConstraintKinds {
    /// The values of its P2302 statements.
    pub kinds: BTreeSet<ItemId>,
    /// The properties that its item-requires-statement constraints merely suggest.
    pub suggests: BTreeSet<PropertyId>,
}

impl ConstraintKinds {
    /// Wikidata's "item-requires-statement constraint".
    pub const REQUIRES_STATEMENT: ItemId = ItemId(21_503_247);

    /// Wikidata's "symmetric constraint".
    pub const SYMMETRIC: ItemId = ItemId(21_510_862);
    /// Wikidata's "inverse constraint".
    pub const INVERSE: ItemId = ItemId(21_510_855);

    /// Whether there is a single-value or a single-best-value constraint.
    pub fn is_single_valued(&self) -> bool {
        [19_474_404, 52_060_874].iter().any(|&kind| self.kinds.contains(&ItemId(kind)))
    }
}
