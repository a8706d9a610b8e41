//! What a source shows beyond which items have an attribute: values, ranks and constraints.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{ItemId, PropertyId};

/// Pairs of an item and the value of one of its statements. The value is none if it is no item.
pub type Pairs = Vec<(ItemId, Option<ItemId>)>;

/// The statements of one property. A part is none if the source does not show it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statements {
    /// The statements of best rank.
    pub best: Option<Pairs>,
    /// The statements that editors have marked as false.
    pub deprecated: Option<Pairs>,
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

    /// Whether there is a single-value or a single-best-value constraint.
    pub fn is_single_valued(&self) -> bool {
        [19_474_404, 52_060_874].iter().any(|&kind| self.kinds.contains(&ItemId(kind)))
    }
}
