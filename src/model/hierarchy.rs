//! Following subclasses.

use roaring::RoaringBitmap;

use super::ItemId;

/// `classes` and everything that sorted `pairs` lead to from them.
pub(crate) fn reachable(pairs: &[(ItemId, ItemId)], classes: &[ItemId]) -> RoaringBitmap {
    let mut found: RoaringBitmap = classes.iter().map(|class| class.0).collect();
    let mut pending = classes.to_vec();
    while let Some(class) = pending.pop() {
        let start = pairs.partition_point(|pair| pair.0 < class);
        let direct = pairs[start..].iter().take_while(|pair| pair.0 == class);
        pending.extend(direct.map(|pair| pair.1).filter(|next| found.insert(next.0)));
    }
    found
}
