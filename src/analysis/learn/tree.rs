//! A decision tree from wanted and unwanted items, as in Query-by-Browsing (Dix, 1994).
//!
//! It grows by information gain (Quinlan's ID3). With few examples many tests tie, and the size
//! principle chooses among those.

use roaring::RoaringBitmap;

use super::features::{Candidate, Learner, Literal};
use super::{Branch, Description, LearnError};
use crate::analysis::numeric::gain;

/// The wanted and the unwanted examples at a node.
type Examples = [Vec<u32>; 2];

/// Those that can go to the side `holds`.
fn passing(examples: &Examples, candidate: &Candidate, holds: bool) -> Examples {
    examples
        .each_ref()
        .map(|keys| keys.iter().copied().filter(|&key| candidate.admits(key, holds)).collect())
}

impl Learner<'_> {
    /// A tree that starts from `covering`, which all wanted items meet.
    pub(super) fn tree(&self, covering: &[Literal]) -> Result<Description, LearnError> {
        let mut examples = [self.lesson.wanted.clone(), self.lesson.unwanted.clone()];
        for &(place, holds) in covering {
            examples = passing(&examples, &self.candidates[place], holds);
        }
        let mut tree = self.chain(covering, None);
        tree.branches.pop();
        self.grow(covering, &examples, &mut tree.branches)?;
        Ok(tree)
    }

    fn grow(
        &self,
        path: &[Literal],
        examples: &Examples,
        branches: &mut Vec<Branch>,
    ) -> Result<(), LearnError> {
        let [wanted, unwanted] = examples;
        let branch = self.branch(path, !wanted.is_empty());
        if wanted.is_empty() || unwanted.is_empty() {
            branches.push(branch);
            return Ok(());
        }
        let merits =
            self.candidates.iter().map(|candidate| merit(candidate, examples, &branch.items));
        let best = merits.zip(0..).filter_map(|(merit, place)| Some((merit?, place)));
        let Some((_, place)) =
            best.reduce(|best, other| if other.0 > best.0 { other } else { best })
        else {
            let id = |key| self.snapshot.item(crate::model::ItemKey(key)).map(|item| item.id);
            return Err(LearnError::Alike(id(wanted[0])?, id(unwanted[0])?));
        };
        [true, false].into_iter().try_for_each(|holds| {
            let examples = passing(examples, &self.candidates[place], holds);
            self.grow(&[path, &[(place, holds)]].concat(), &examples, branches)
        })
    }
}

/// How good a test is, if it tells any wanted example from an unwanted one.
fn merit(
    candidate: &Candidate,
    examples: &Examples,
    items: &RoaringBitmap,
) -> Option<(bool, i64, f64)> {
    let count = |keys: &Vec<u32>, holds| {
        keys.iter().filter(|&&key| candidate.outcome(key) == Some(holds)).count() as u64
    };
    let [yes, no] = [true, false].map(|holds| examples.each_ref().map(|keys| count(keys, holds)));
    (yes[0] * no[1] + no[0] * yes[1] > 0).then(|| {
        let inside = items.intersection_len(&candidate.items);
        let spread = |wanted: u64, size: u64| wanted as f64 * (size.max(1) as f64).ln();
        let posterior =
            -candidate.cost - spread(yes[0], inside) - spread(no[0], items.len() - inside);
        let is_important = examples.iter().flatten().any(|key| candidate.important.contains(key));
        // Rounded, so that equal gains tie.
        (is_important, (gain([yes, no]) * 1e6).round() as i64, posterior)
    })
}
