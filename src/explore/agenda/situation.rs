//! What questions are chosen from, and the reasons for asking one.

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::{Evidence, Withheld};
use crate::explore::log::{Journal, Mode, Perspective, Subject};
use crate::explore::state::{Effect, Knowledge, State};
use crate::fca::Implication;

/// Why a question is asked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Motive {
    /// It is the opening question, about what most items have.
    Checklist,
    /// It would find many missing statements, and the data makes it likely.
    ManyGaps,
    /// It has few exceptions for how rare its conclusion is.
    NearCertain,
    /// It finds nothing new now, but could guard the data as a constraint.
    Constraint,
    /// Its premise is the best supported one that is still undecided.
    Undecided { support: usize, decided: usize },
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub journal: &'a Journal,
    pub perspective: Perspective,
    pub state: &'a State,
}

/// Objects are few, so they are always explored completely.
fn mode(journal: &Journal, perspective: Perspective) -> Mode {
    if perspective.subject == Subject::Objects { Mode::Complete } else { journal.settings.mode }
}

/// The attributes that questions do not conclude.
pub fn withheld(journal: &Journal, perspective: Perspective, known: &Knowledge) -> Withheld {
    let mut named = journal.settings.named.clone();
    for fact in known.facts.iter().filter(|fact| matches!(fact.effect, Effect::Add)) {
        named.extend(known.view().names(&fact.attributes));
    }
    match mode(journal, perspective) {
        Mode::Complete => Withheld::default(),
        Mode::Gaps => Withheld::new(known.view(), &named, journal.settings.include_sensitive),
    }
}

impl Situation<'_> {
    pub fn mode(self) -> Mode {
        mode(self.journal, self.perspective)
    }

    pub fn min_support(self) -> Option<u64> {
        self.journal
            .settings
            .min_support
            .filter(|_| self.perspective.subject == Subject::Attributes)
    }

    pub fn withheld(self) -> Withheld {
        withheld(self.journal, self.perspective, &self.state.known)
    }

    /// The counts for a rule: the endpoint's if it has given them, and otherwise the data's.
    pub fn evidence(self, rule: &Implication) -> Evidence {
        let fetched = self.journal.counts.get(&self.state.view().rule(rule)).cloned();
        fetched.unwrap_or_else(|| Evidence::count(self.state.view(), rule))
    }
}
