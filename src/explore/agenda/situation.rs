//! What questions are chosen from, and the reasons for asking one.

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::{Evidence, Mining, Terms, ValueFinding, Withheld};
use crate::explore::log::{Journal, Mode, Perspective, Subject};
use crate::explore::state::{Effect, Knowledge, State};
use crate::fca::{Implication, Thresholds};
use crate::model::Attribute;

/// Why a question is asked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Motive {
    /// Most items of the class have its conclusion.
    ClassWide,
    /// It has far fewer exceptions than the richness of its items, or the usual values, would explain.
    Notable,
    /// It is confident, but perhaps only because its items are well described.
    Weak,
    /// Its premise is the best supported one that is still undecided.
    Undecided { support: usize, decided: usize },
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub journal: &'a Journal,
    pub perspective: Perspective,
    pub state: &'a State,
    /// The rules that values mode asks about, on either table.
    pub values: &'a [ValueFinding],
}

/// Objects are few, so they are always explored completely.
fn mode(journal: &Journal, perspective: Perspective) -> Mode {
    if perspective.subject == Subject::Objects { Mode::Complete } else { journal.settings.mode }
}

/// The attributes that the user has named: at the start, and then in answers.
fn named(journal: &Journal, known: &Knowledge) -> Vec<Attribute> {
    let additions = known.facts.iter().filter(|fact| matches!(fact.effect, Effect::Add));
    let added = additions.flat_map(|fact| known.view().names(&fact.attributes));
    journal.settings.named.iter().cloned().chain(added).collect()
}

/// Those of `attributes` that questions do not conclude.
pub fn withheld(
    journal: &Journal,
    perspective: Perspective,
    known: &Knowledge,
    attributes: &[Attribute],
) -> Withheld {
    let named = named(journal, known);
    match mode(journal, perspective) {
        Mode::Complete => Withheld::default(),
        Mode::Gaps | Mode::Values => Withheld::new(
            known.view().snapshot(),
            attributes,
            &named,
            journal.settings.include_sensitive,
        ),
    }
}

impl Situation<'_> {
    /// Whether questions can be about any attribute of the data.
    pub fn is_open_to_all(self) -> bool {
        self.journal.settings.all_attributes && self.mode() != Mode::Complete
    }

    /// The rules that values mode asks about on this table.
    pub fn findings(&self) -> impl Iterator<Item = &ValueFinding> {
        self.values.iter().filter(|own| own.rule.is_about_pairs() == self.perspective.on_pairs)
    }

    /// What gaps mode and values mode look at. A true rule may be badly kept, so half the items are enough.
    pub fn terms(self) -> Terms {
        let (settings, view, all) =
            (&self.journal.settings, self.state.view(), self.is_open_to_all());
        let named = named(self.journal, &self.state.known);
        let attributes = Attribute::distinct(
            if all { &settings.attributes } else { view.attributes() }.iter().chain(&named),
        );
        let thresholds = Mining {
            min_support: self.min_support(),
            min_confidence: Some(0.5),
            ..Mining::default()
        }
        .thresholds(view.context().objects());
        Terms { attributes, all, named, include_sensitive: settings.include_sensitive, thresholds }
    }

    /// Two items hardly ever link both ways by accident, so a reverse rule needs far less evidence.
    pub fn reverse_thresholds(self) -> Thresholds {
        let min_support = self.min_support().unwrap_or(5);
        Thresholds { min_support, min_confidence: 0.2, max_premise: 1 }
    }

    pub fn mode(self) -> Mode {
        mode(self.journal, self.perspective)
    }

    pub fn min_support(self) -> Option<u64> {
        self.journal
            .settings
            .min_support
            .filter(|_| self.perspective.subject == Subject::Attributes)
    }

    /// The attributes that questions can be about, and those of them that are not concluded.
    pub fn withheld(self) -> (Vec<Attribute>, Withheld) {
        let others = self.journal.data.attributes().filter(|_| self.is_open_to_all());
        let attributes = Attribute::distinct(self.state.view().attributes().iter().chain(others));
        let withheld = withheld(self.journal, self.perspective, &self.state.known, &attributes);
        (attributes, withheld)
    }

    /// The counts for a rule: the endpoint's if it has given them, and otherwise the data's.
    pub fn evidence(self, rule: &Implication) -> Evidence {
        let fetched = self.journal.counts.get(&self.state.view().rule(rule)).cloned();
        fetched.unwrap_or_else(|| Evidence::count(self.state.view(), rule))
    }
}
