//! The report on where several experts agree.

use serde_json::json;

use crate::explore::{Agreement, Claim, Merge};
use crate::report::document::{Cell, Report};
use crate::report::words::{Words, and, counted};

impl Report {
    /// Where several experts agree, and where they clash.
    pub fn merge(merge: &Merge) -> Self {
        let words = Words(&merge.data);
        let group = |agreement| {
            Vec::from_iter(merge.claims.iter().filter(|claim| claim.agreement == agreement))
        };
        let [all, some, clashes] = [Agreement::All, Agreement::Some, Agreement::Clash].map(group);
        let title = format!(
            "{} accepted by all, {} by some, {} in a clash",
            counted(all.len(), "rule"),
            some.len(),
            clashes.len()
        );
        let mut report = Self::new(title, &merge.data);
        report.note(format!("Experts: {}.", and(merge.experts.iter().cloned())));
        report.notes.extend((!merge.disputed.is_empty()).then(|| {
            format!(
                "They describe {} differently. Each version is kept.",
                and(merge.disputed.iter().cloned())
            )
        }));
        report.notes.extend(
            (!merge.unshared.is_empty())
                .then(|| format!("Not everyone explored {}.", words.list(&merge.unshared))),
        );
        report.notes.extend(merge.has_objects.then(|| {
            "Answers about objects, and the attributes that they describe, are not merged.".into()
        }));
        report.notes.extend((merge.left_out > 0).then(|| {
            format!("The first exploration's data contradicts {}, or lacks their attributes. Those are compared, but not tried together or saved.", counted(merge.left_out, "answer"))
        }));
        report.fields(json!({"experts": merge.experts, "all": all, "some": some, "clashes": clashes, "disputed": merge.disputed, "left_out": merge.left_out}));
        let row = |claim: &Claim| {
            let mut text = words.rule(&claim.rule);
            if claim.agreement != Agreement::All {
                text += &format!(". Accepted by {}", and(claim.accepted_by.iter().cloned()));
            }
            if let Some(witness) = &claim.witness {
                let by = if claim.refuted_by.is_empty() {
                    "the answers together".into()
                } else {
                    and(claim.refuted_by.iter().cloned())
                };
                text += &format!("; refuted by {by}: {}", words.lacking(witness));
                let through = witness.chain.iter().filter(|step| step.rule != claim.rule);
                text.extend(through.map(|step| format!(", given {}", words.rule(&step.rule))));
            }
            let agreement = ["all", "some", "clash"][claim.agreement as usize];
            vec![Cell::Text(agreement.into()), Cell::Text(text)]
        };
        report.table(
            "Rules",
            &["agreement", "rule"],
            [all, some, clashes].concat().into_iter().map(row),
        );
        report
    }
}
