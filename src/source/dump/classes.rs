//! The classified attributes, which join a statement to the types of its value.

use std::collections::BTreeMap;
use std::io;

use hashbrown::HashMap;

use super::collected::Collected;
use super::wanted::Wanted;
use crate::model::{Attribute, ItemId, bitmap, reachable, starting_at};

fn ends(link: u64) -> (ItemId, ItemId) {
    (ItemId((link >> 32) as u32), ItemId(link as u32))
}

/// Fills the columns of `P19:Q515` and `^P19:Q515`. An expanded property gets them for each direct
/// type of its values.
pub(super) fn classify(wanted: &Wanted, collected: &mut Collected) -> io::Result<()> {
    let mut upwards = Vec::new();
    if !wanted.classified.is_empty() {
        upwards.extend(collected.rest.hierarchy.iter().map(|&(class, sub)| (sub, class)));
        upwards.sort_unstable();
    }
    for &property in &wanted.classified {
        let links = Vec::from_iter(collected.links(property)?.into_iter().map(ends));
        let values = bitmap(links.iter().map(|own| own.1.0).collect());
        let all_types = collected.links(wanted.import.wikibase.instance_of)?.into_iter().map(ends);
        let mut types = Vec::from_iter(all_types.filter(|own| values.contains(own.0.0)));
        types.sort_unstable();
        let named = wanted.of(property).filter_map(|(_, own)| match own.outgoing() {
            Attribute::ValueClass(_, class) => Some(class.0),
            _ => None,
        });
        let found = types
            .iter()
            .map(|own| own.1.0)
            .filter(|_| wanted.expands(property, crate::source::Kind::Classes));
        let classes = bitmap(named.chain(found).collect());
        let (mut above, mut holders) = (HashMap::new(), BTreeMap::<_, [Vec<u32>; 2]>::new());
        for (item, value) in links {
            for &(_, direct) in starting_at(&types, value) {
                for class in above
                    .entry(direct)
                    .or_insert_with(|| reachable(&upwards, &[direct]) & &classes)
                    .iter()
                {
                    let [subjects, objects] = holders.entry(ItemId(class)).or_default();
                    subjects.push(item.0);
                    objects.extend((value != item).then_some(value.0));
                }
            }
        }
        for (class, keys) in holders {
            let form = Attribute::ValueClass(property, class);
            let forms = [Some(form.clone()), form.incoming()].into_iter().flatten().zip(keys);
            for (form, keys) in forms.filter(|own| wanted.records(&own.0)) {
                collected.columns.entry(form).or_default().has |= bitmap(keys);
            }
        }
    }
    Ok(())
}
