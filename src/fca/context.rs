//! A formal context, stored by column.

use super::{AttributeSet, Counts, Implication, ObjectSet};

/// Which objects have which attributes. A cell is present, absent or unknown.
///
/// Unknown cells neither support nor refute a rule. Bases treat them as absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    objects: usize,
    has: Vec<ObjectSet>,
    unknown: Vec<Option<ObjectSet>>,
}

impl Context {
    /// A context with `objects` objects and no attribute yet.
    pub fn new(objects: usize) -> Self {
        Self { objects, ..Self::default() }
    }

    /// A context from each object's attributes, all of which must lie below `attributes`.
    pub fn from_rows<R: IntoIterator<Item = usize>>(
        attributes: usize,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let rows: Vec<R> = rows.into_iter().collect();
        let objects = rows.len();
        let mut has = vec![ObjectSet::empty(objects); attributes];
        for (object, row) in rows.into_iter().enumerate() {
            row.into_iter().for_each(|attribute| has[attribute].insert(object));
        }
        Self { objects, has, unknown: vec![None; attributes] }
    }

    /// Adds an attribute, given the objects that have it and those for which it is unknown.
    pub fn push(&mut self, has: ObjectSet, unknown: Option<ObjectSet>) {
        self.unknown.push(unknown.and_then(|mut unknown| {
            unknown -= &has;
            (!unknown.is_empty()).then_some(unknown)
        }));
        self.has.push(has);
    }

    /// The number of objects.
    pub fn objects(&self) -> usize {
        self.objects
    }

    /// The number of attributes.
    pub fn attributes(&self) -> usize {
        self.has.len()
    }

    /// The objects that have `attribute`.
    pub fn column(&self, attribute: usize) -> &ObjectSet {
        &self.has[attribute]
    }

    /// The objects for which `attribute` is unknown, if there are any.
    pub fn unknown(&self, attribute: usize) -> Option<&ObjectSet> {
        self.unknown[attribute].as_ref()
    }

    /// The same context with its unknown cells taken as absent.
    pub fn without_unknown(&self) -> Self {
        Self { objects: self.objects, has: self.has.clone(), unknown: vec![None; self.has.len()] }
    }

    /// The number of unknown cells.
    pub fn unknown_cells(&self) -> usize {
        self.unknown.iter().flatten().map(ObjectSet::len).sum()
    }

    /// The attributes that `object` has.
    pub fn row(&self, object: usize) -> AttributeSet {
        (0..self.attributes()).filter(|&m| self.has[m].contains(object)).collect()
    }

    /// The attributes of each object.
    pub fn rows(&self) -> Vec<AttributeSet> {
        let mut rows = vec![AttributeSet::new(); self.objects];
        for (m, column) in self.has.iter().enumerate() {
            column.iter().for_each(|object| rows[object].insert(m));
        }
        rows
    }

    /// The attributes that are unknown for `object`.
    pub fn unknown_row(&self, object: usize) -> AttributeSet {
        let unknown = |&m: &usize| self.unknown(m).is_some_and(|set| set.contains(object));
        (0..self.attributes()).filter(unknown).collect()
    }

    /// The objects that have all of `attributes`.
    pub fn extent(&self, attributes: &AttributeSet) -> ObjectSet {
        let mut extent = ObjectSet::full(self.objects);
        attributes.iter().for_each(|m| extent &= &self.has[m]);
        extent
    }

    /// The attributes that all of `objects` have.
    pub fn intent(&self, objects: &ObjectSet) -> AttributeSet {
        (0..self.attributes()).filter(|&m| objects.is_subset(&self.has[m])).collect()
    }

    /// The objects that have the premise and are known to lack some of the conclusion.
    pub fn refuting(&self, rule: &Implication) -> ObjectSet {
        let mut refuting = self.extent(&rule.premise);
        let mut settled = refuting.clone();
        for m in rule.conclusion.iter() {
            match self.unknown(m) {
                None => settled &= &self.has[m],
                Some(unknown) => {
                    let mut either = unknown.clone();
                    either |= &self.has[m];
                    settled &= &either;
                }
            }
        }
        refuting -= &settled;
        refuting
    }

    /// The evidence for and against `rule`.
    pub fn counts(&self, rule: &Implication) -> Counts {
        let extent = self.extent(&rule.premise);
        let conclusion: Vec<_> = rule.conclusion.iter().map(|m| &self.has[m]).collect();
        let supporting = extent.count_shared(&conclusion, None) as u64;
        let refuting = self.refuting(rule).len() as u64;
        Counts { supporting, refuting, no_value: extent.len() as u64 - supporting - refuting }
    }
}

#[cfg(test)]
mod tests {
    use crate::fca::testing::{plain_counts, random_context, random_rule};

    #[test]
    fn counts_match_the_definition() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let context = random_context(&mut rng, 200, 7, true);
            let rule = random_rule(&mut rng, context.attributes());
            assert_eq!(context.counts(&rule), plain_counts(&context, &rule));
        }
    }
}
