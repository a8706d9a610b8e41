//! Recognising a Wikibase by what its data shows.

use crate::model::PropertyId;

/// What Wikibases call their "instance of" and "subclass of" properties, without case or spaces.
const INSTANCE_OF: &str = "instanceof isinstanceof isaninstanceof isa istein isteine instanzvon naturedelélément instancede instanciade instânciade istanzadi iseen";
const SUBCLASS_OF: &str = "subclassof issubclassof isasubclassof unterklassevon sousclassede subclasede subclassede sottoclassedi subklassevan";

/// The base addresses of the direct predicates in `text`. The most frequent comes first, and
/// among equals the earliest.
pub(crate) fn bases(text: &str) -> Vec<String> {
    let mut found = Vec::<(&str, usize)>::new();
    for (at, _) in text.match_indices("/prop/direct/") {
        let base = text[..=at].rsplit(['<', ' ', '"']).next().unwrap_or_default();
        match found.iter_mut().find(|own| own.0 == base) {
            Some(own) => own.1 += 1,
            None => found.push((base, 1)),
        }
    }
    found.sort_by_key(|own| std::cmp::Reverse(own.1));
    found.into_iter().map(|own| own.0.into()).collect()
}

/// The properties whose labels say "instance of", and those that say "subclass of".
pub(crate) fn class_properties(labels: &[(PropertyId, String)]) -> [Vec<(PropertyId, String)>; 2] {
    [INSTANCE_OF, SUBCLASS_OF].map(|names| {
        let is_meant = |(_, label): &&(_, String)| {
            let plain =
                String::from_iter(label.to_lowercase().chars().filter(|c| c.is_alphanumeric()));
            names.split(' ').any(|name| name == plain)
        };
        let mut found = Vec::from_iter(labels.iter().filter(is_meant).cloned());
        found.sort();
        found.dedup_by_key(|own| own.0);
        found
    })
}
