//! The reports on an exploration that every front end offers.
//!
//! A report borrows its findings, so each is handed to a closure.

use super::{App, Error};
use crate::analysis::{Listing, RuleSet};
use crate::explore::Exploration;
use crate::report::{Format, Report};

impl App {
    /// What the exploration has established.
    pub fn with_report<T>(
        exploration: &mut Exploration,
        write: impl FnOnce(&Report) -> T,
    ) -> Result<T, Error> {
        let mut summary = exploration.summary()?;
        Self::add_details(exploration.view(), &mut summary.rules, &exploration.exceptions())?;
        Ok(write(&Report::exploration(exploration, &summary)))
    }

    /// Its worklist, as `format` needs it: Listeria makes its own lists from the rules.
    pub fn with_worklist<T>(
        &self,
        exploration: &Exploration,
        listing: &Listing,
        format: Format,
        write: impl FnOnce(&Report) -> T,
    ) -> Result<T, Error> {
        let view = exploration.view();
        if format == Format::Listeria {
            let rules = exploration.rules().iter().map(|rule| view.implication(rule)).collect();
            let mut set = RuleSet::new(view, rules);
            Self::add_details(view, &mut set, &exploration.exceptions())?;
            return Ok(write(&Report::rules(view, &set, exploration.exceptions())));
        }
        let found = self.missing(exploration, listing, format == Format::Quickstatements)?;
        let mut report = Report::worklist(
            &found.view,
            view.snapshot(),
            &found.worklist,
            found.total,
            found.exact,
        );
        found.notes.iter().for_each(|note| report.note(note));
        Ok(write(&report))
    }
}
