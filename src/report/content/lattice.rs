//! The report on a concept lattice.

use serde_json::json;

use crate::analysis::Diagram;
use crate::report::document::{Body, Report};
use crate::report::words::{Words, counted};

impl Report {
    /// A concept lattice.
    pub fn lattice(diagram: Diagram) -> Self {
        let (view, lattice) = (&diagram.view, &diagram.lattice);
        let (words, count) = (Words(view.snapshot()), counted(lattice.concepts.len(), "concept"));
        let mut report = Self::new(format!("Concept lattice: {count}"), view.snapshot());
        report.notes.extend(lattice.min_support.map(|floor| {
            let floor = counted(floor as usize, words.noun());
            format!("Cut by support: below the top, only concepts with at least {floor} are shown.")
        }));
        if let Some(established) = &diagram.established {
            let further = match established.others.len() {
                0 => String::new(),
                count => format!(", with {} from answers", counted(count, "more object")),
            };
            report.note(format!("As established{further}: accepted rules fill their gaps, and whatever else is unknown counts as absent."));
        }
        report.unknown_as_absent(view);
        report.looked_at(
            view,
            &super::data::LookedAt::new(view.attributes(), &Default::default(), false),
        );
        report.note(words.coverage());
        report.fields(json!({
            "min_support": lattice.min_support,
            "cut": lattice.min_support.is_some(),
            "established": diagram.established.is_some(),
            "exact": view.snapshot().provenance().is_whole(),
        }));
        report.caption = report.preamble();
        report.section("", Body::Lattice(diagram));
        report
    }
}
