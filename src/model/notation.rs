//! What holds between attributes by their notation or by the scope, whatever the data.

use hashbrown::HashMap;

use super::{Attribute, Note, Snapshot};
use crate::fca::{Implication, Implications};

impl Snapshot {
    /// Pairs of positions in `attributes`, of which the first says more about the same statement:
    /// `P17=Q155` than `P17`, or `P22` than `P22|P25`.
    pub(crate) fn refinements(&self, attributes: &[Attribute]) -> Vec<(usize, usize)> {
        let implied = |attribute: &Attribute| {
            self.provenance().wikibase.as_ref().map_or(Vec::new(), |_| attribute.implied())
        };
        let (mut pairs, mut places) = (Vec::new(), None);
        for (m, attribute) in attributes.iter().enumerate() {
            for general in implied(attribute) {
                let places = places
                    .get_or_insert_with(|| attributes.iter().zip(0..).collect::<HashMap<_, _>>());
                pairs.extend(places.get(&general).map(|&general| (m, general)));
            }
            let Some(any) = self.alternatives(attribute) else { continue };
            let is_among = |own: &Attribute| {
                any.contains(own) || implied(own).iter().any(|general| any.contains(general))
            };
            let refines = |own: &Attribute| {
                self.alternatives(own).map_or_else(|| is_among(own), |own| own.iter().all(is_among))
            };
            pairs.extend(
                (0..attributes.len())
                    .filter(|&other| other != m && refines(&attributes[other]))
                    .map(|other| (other, m)),
            );
        }
        pairs.extend(self.thresholds(attributes));
        pairs
    }

    /// The same for the thresholds of scaled columns: `age>=60` says more than `age>=40`.
    fn thresholds(&self, attributes: &[Attribute]) -> Vec<(usize, usize)> {
        let scaled = self.provenance().notes.iter().flat_map(|note| match note {
            Note::Scaled(columns) => &columns[..],
            _ => &[],
        });
        let mut pairs = Vec::new();
        for ((heading, _), (sign, direction)) in
            scaled.flat_map(|own| [(own, (">=", 1.0)), (own, ("<", -1.0))])
        {
            let bound = |(m, attribute): (usize, &Attribute)| {
                let Attribute::Named(name) = attribute else { return None };
                Some((
                    m,
                    direction
                        * name.strip_prefix(heading)?.strip_prefix(sign)?.parse::<f64>().ok()?,
                ))
            };
            let bounds = Vec::from_iter(attributes.iter().enumerate().filter_map(bound));
            for &(m, own) in &bounds {
                pairs.extend(bounds.iter().filter(|other| other.1 < own).map(|other| (m, other.0)));
            }
        }
        pairs
    }

    /// The rules that hold by the notation or by the scope, over positions in `attributes`.
    pub(crate) fn given(&self, attributes: &[Attribute]) -> Implications {
        let (scope, wikibase) = (&self.provenance().scope, &self.provenance().wikibase);
        let mut always = Vec::from_iter(
            scope
                .with
                .iter()
                .chain(scope.any_of.iter().filter(|_| scope.any_of.len() == 1))
                .cloned(),
        );
        always.extend(Vec::from_iter(always.iter().flat_map(Attribute::implied)));
        always.extend(
            wikibase
                .iter()
                .filter(|_| !scope.classes.is_empty())
                .map(|own| Attribute::plain(own.instance_of)),
        );
        let always: crate::fca::AttributeSet =
            (0..attributes.len()).filter(|&m| always.contains(&attributes[m])).collect();
        let notation = self
            .refinements(attributes)
            .into_iter()
            .map(|(specific, general)| Implication::new([specific], [general]));
        notation
            .chain([Implication::new([], always)])
            .filter(|rule| !rule.conclusion.is_empty())
            .collect()
    }
}
