//! One worklist from both tables: the gaps of items, those of pairs, and the values that people
//! have approved.

use std::collections::BTreeMap;

use super::error::Error;
use super::exploration::Exploration;
use super::marks::{Approvals, approvals};
use super::overlap::RuledOut;
use super::state::State;
use crate::analysis::Worklist;
use crate::model::{Snapshot, View};

impl Exploration {
    /// The latest approved value for each item and property.
    pub fn approvals(&self) -> Approvals {
        approvals(&self.in_force())
    }

    /// Every entry of the worklist, the likeliest first. It is that of the data at hand, or else
    /// of `items`, which are others of the same scope. Confidences stay those of the data.
    pub fn worklist(&self, items: Option<&Snapshot>) -> Result<(View, Worklist), Error> {
        let (mut view, mut worklist) = self.derive_worklist(items)?;
        self.follow(&mut view, &mut worklist, self.log().len())?;
        worklist.hold(&view, self.view().snapshot(), &BTreeMap::new())?;
        let Worklist { gaps, reasons, .. } = &mut worklist;
        if reasons.iter().any(|own| own.marked.is_some()) {
            gaps.sort_by_key(|gap| reasons[gap.reason as usize].progress());
        }
        Ok((view, worklist))
    }

    /// The same from the accepted rules alone. Nothing is held, approved or marked yet.
    pub fn derive_worklist(&self, items: Option<&Snapshot>) -> Result<(View, Worklist), Error> {
        let Some(items) = items else { return self.worklist_in(self.states()) };
        let [own, pairs] =
            self.inquiries.each_ref().map(|own| own.on_other_items(self.journal(), items));
        self.worklist_in([&own?, &pairs?])
    }

    fn worklist_in(&self, [items, pairs]: [&State; 2]) -> Result<(View, Worklist), Error> {
        let (mut view, mut worklist) = (items.view().clone(), items.worklist(self.view())?);
        worklist.add_pairs(&mut view, pairs.worklist(self.states()[1].view())?, pairs.view())?;
        let (ruled_out, mut gaps) = (RuledOut::by(items), std::mem::take(&mut worklist.gaps));
        gaps.retain(|gap| !ruled_out.has(&view, &worklist, gap));
        worklist.gaps = gaps;
        worklist.settle(&view);
        Ok((view, worklist))
    }
}
