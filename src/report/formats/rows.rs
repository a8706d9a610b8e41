//! Writing millions of rows quickly.

use std::io::Write;

use rayon::prelude::*;

use crate::fca::AttributeSet;
use crate::model::{Attribute, RuleId, View};
use crate::report::document::Rules;
use crate::report::formats::error::WriteError;

/// Renders rows on all cores and writes them in order, a bounded stretch at a time.
pub(super) fn write_rows(
    out: &mut dyn Write,
    count: usize,
    render: impl Fn(&mut Vec<u8>, usize) -> Result<(), WriteError> + Sync,
) -> Result<(), WriteError> {
    const RUN: usize = 512;
    let mut buffers = vec![Vec::new(); 16];
    for start in (0..count).step_by(RUN * buffers.len()) {
        buffers.par_iter_mut().enumerate().try_for_each(|(run, buffer)| {
            buffer.clear();
            (start + run * RUN..count).take(RUN).try_for_each(|index| render(buffer, index))
        })?;
        buffers.iter().try_for_each(|buffer| out.write_all(buffer))?;
    }
    Ok(())
}

/// Each attribute of a view, rendered once for all the rules that mention it.
pub(super) struct Names {
    texts: Vec<String>,
    separator: &'static str,
}

impl Names {
    pub fn new(
        view: &View,
        separator: &'static str,
        render: impl Fn(&Attribute) -> String,
    ) -> Self {
        Self { texts: view.attributes().iter().map(|a| render(a) + separator).collect(), separator }
    }

    pub fn get(&self, attribute: usize) -> &str {
        let text = &self.texts[attribute];
        &text[..text.len() - self.separator.len()]
    }

    pub fn push(&self, out: &mut Vec<u8>, set: &AttributeSet) {
        set.iter().for_each(|m| out.extend_from_slice(self.texts[m].as_bytes()));
        out.truncate(out.len() - if set.is_empty() { 0 } else { self.separator.len() });
    }
}

impl Rules {
    /// Gives each rule's stable id.
    pub fn ids(&self) -> impl Fn(usize) -> RuleId + Sync {
        let prints: Vec<_> = self.view.attributes().iter().map(Attribute::fingerprint).collect();
        move |index| {
            let rule = &self.set.rules[index];
            let sum =
                |side: &AttributeSet| side.iter().map(|m| prints[m]).fold(0, u64::wrapping_add);
            RuleId::from_sums(sum(&rule.premise), sum(&rule.conclusion))
        }
    }
}
