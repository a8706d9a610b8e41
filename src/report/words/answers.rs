//! Why a question is asked, what an answer says, and what follows from it.

use super::values::premise_between;
use super::{Words, and, counted, number};
use crate::analysis::{Basis, Evidence, Guess, Held, Progress, Prospect, Reason, Step};
use crate::explore::{
    self, Action, Attribution, Cause, Choice, Completeness, Conflict, Entry, Exploration, Journal,
    Mode, Motive, Origin, Outcome, Status, Subject, Suspension, Verdict, Vote, Witness,
};
use crate::fca::Counts;
use crate::model::{AnswerNumber, Attribute, Hop, Item, ItemKey, SnapshotError};

/// What to say when no narrower rule is found.
pub const NO_REPAIR: &str = "No attribute in the data makes the rule surer, spares the counterexamples and covers the incomplete items.";

fn cause_for_holding(held: Held) -> &'static str {
    match held {
        Held::Deprecated => "a deprecated statement says otherwise",
        Held::OtherValue => "the item has another value",
        Held::OtherRole => "the item has this value under another property",
    }
}

/// What to add to the attribute of a worklist entry that is held.
pub fn held(held: Option<Held>) -> String {
    held.map(|own| format!(" [to check: {}]", cause_for_holding(own))).unwrap_or_default()
}

/// What stands against an entry that is held, as a sentence.
pub fn obstacle(held: Option<Held>) -> Option<String> {
    held.map(|own| {
        let (initial, rest) = cause_for_holding(own).split_at(1);
        format!("{}{rest}.", initial.to_uppercase())
    })
}

/// What to add to the attribute of an entry that is not simply to do.
pub fn remark(reason: &Reason) -> String {
    match reason.progress() {
        Progress::Later => " [later]".into(),
        Progress::Done => " [done]".into(),
        _ => held(reason.held),
    }
}

/// Warns if many of the statements that a question would find could not become edits.
pub fn caution(prospect: Prospect) -> Option<String> {
    let Prospect { sampled, held, in_other_role } = prospect;
    let (count, what) = match 2 * in_other_role > sampled {
        true => (
            in_other_role,
            "the item has that value under another property, so the rule is probably false",
        ),
        false => {
            (held, "the item already says otherwise. Those would be things to check, and no edits")
        }
    };
    (held > 0 && 5 * held >= sampled)
        .then(|| format!("In {count} of {sampled} checked cases against it, {what}."))
}

/// Says so if the exploration's file ends in an unfinished record.
pub fn torn(exploration: &Exploration) -> Option<String> {
    let (path, intact) =
        (exploration.home().path()?.display(), counted(exploration.log().len(), "answer"));
    exploration.home().is_torn().then(|| format!("{path} ends in an unfinished record, as after a crash or a partial copy, so its last answer may be lost. It has {intact} intact."))
}

/// What recovering a file kept and lost, a line each.
pub fn recovery(recovery: &explore::Recovery) -> Vec<String> {
    let listed = |numbers: &[AnswerNumber]| {
        Some(and(numbers.iter().map(AnswerNumber::to_string))).filter(|list| !list.is_empty())
    };
    let lines = [
        Some(format!("Saved {}.", counted(recovery.intact, "intact answer"))),
        listed(&recovery.lost).map(|list| {
            format!("Lost: answer {list}. If one was an undo, what it retracted stands again.")
        }),
        recovery.may_have_lost_more.then(|| {
            "There is damage after the last of them, so later answers may be lost.".into()
        }),
        recovery
            .lost_data
            .then(|| "The latest data was lost, and other data stands in for it.".into()),
        recovery
            .lost_settings
            .then(|| "The settings were lost, and the defaults stand in for them.".into()),
        listed(&recovery.to_review).map(|list| {
            format!("Now proposals, since they clash without what was lost: answer {list}.")
        }),
    ];
    lines.into_iter().flatten().collect()
}

/// A status as a heading.
pub fn status(status: Status) -> &'static str {
    match status {
        Status::Entailed => "Entailed",
        Status::Refuted => "Refuted",
        Status::Skipped => "Skipped",
        Status::Open => "Open",
    }
}

/// What may be claimed about the accepted rules.
pub fn completeness(completeness: Completeness) -> String {
    match completeness {
        Completeness::Complete => "Complete: every rule is entailed or refuted.".into(),
        Completeness::Frequent { min_support } => {
            format!(
                "Only premises that fit at least {} are decided. Rarer ones were never asked.",
                counted(min_support as usize, "item")
            )
        }
        Completeness::Skipped => "Not complete: skipped questions remain undecided.".into(),
        Completeness::Unfinished => "Not complete: questions remain.".into(),
        Completeness::Selective { unasked } => format!(
            "Not complete: this mode asks only about likely rules, and has {} left. Rarer and longer ones are never asked.",
            number(unasked as u64)
        ),
    }
}

impl Words<'_> {
    /// How a rule's exceptions compare with what richness explains, if that is known.
    pub fn surprise(self, evidence: &Evidence) -> Option<String> {
        let part = |(place, attribute): (usize, &Attribute)| {
            let (lacking, expected) =
                (evidence.parts[place].refuting, evidence.expected_missing(place)?.round() as u64);
            let what =
                if evidence.parts.len() == 1 { "it".into() } else { self.0.label(attribute) };
            let verb = if lacking == 1 { "lacks" } else { "lack" };
            Some(format!(
                "{} {verb} {what}, where {} would be expected",
                number(lacking),
                number(expected)
            ))
        };
        let parts =
            evidence.rule.conclusion.iter().enumerate().map(part).collect::<Option<Vec<_>>>()?;
        Some(format!("{} of {}s so well described.", parts.join("; "), self.noun()))
    }

    /// Why a question is asked.
    pub fn motive(self, motive: Motive, evidence: &Evidence, gain: usize) -> String {
        let surprise = self.surprise(evidence).unwrap_or_default();
        let reason = match motive {
            Motive::ClassWide => {
                format!("It holds for most {}s, so it may be true of them all.", self.noun())
            }
            Motive::Notable if surprise.is_empty() => {
                "It holds far more often than the usual values would explain.".into()
            }
            Motive::Notable => surprise,
            Motive::Weak => {
                format!("{surprise} It is a weak question, and may be no more than a correlation.")
            }
            Motive::Undecided { support, decided } => {
                let (support, decided) =
                    (number(support as u64), counted(decided, "decided premise"));
                return format!(
                    "Of all undecided premises, this one has the most support ({support}). {decided} so far."
                );
            }
        };
        match gain {
            0 => format!(
                "{} It finds nothing new now, but could guard the data as a constraint.",
                reason.trim()
            ),
            _ => format!(
                "{} Accepting it would find {}.",
                reason.trim(),
                counted(gain, "missing statement")
            ),
        }
    }

    /// What to say when only weak questions are left.
    pub fn run_out(self, rules: usize, missing: usize, has_values: bool) -> String {
        let values = if has_values {
            "go on with questions that also say which value is missing, "
        } else {
            ""
        };
        format!(
            "The good questions have run out. You have {}, and {}{}. Work through the worklist, {values}explore another scope, or go on with the weak questions, which are mostly correlations.",
            counted(rules, "accepted rule"),
            counted(missing, "missing statement"),
            self.within()
        )
    }

    /// What is known about a witness, and from where.
    pub fn witness(self, witness: &Witness) -> String {
        let source = witness
            .confirmed_by
            .map_or("the closed-world data".into(), |number| format!("answer {number}"));
        format!("{} [{source}]", self.lacking(witness))
    }

    pub(in crate::report) fn lacking(self, witness: &Witness) -> String {
        let name = witness.item.as_ref().map_or("An unnamed case".into(), Item::to_string);
        let has = self.clause(" has ", &witness.has, " but");
        format!("{name}{has} lacks {}", self.0.label(&witness.lacks))
    }

    /// The attributes between two phrases, or nothing if there are none.
    fn clause(self, before: &str, attributes: &[Attribute], after: &str) -> String {
        if attributes.is_empty() {
            String::new()
        } else {
            format!("{before}{}{after}", self.list(attributes))
        }
    }

    /// A conflict in one line.
    pub fn conflict(self, conflict: &Conflict) -> String {
        let witness = &conflict.clashes[0].witness;
        let more = (conflict.total > 1)
            .then(|| format!(", among {} clashes", number(conflict.total as u64)));
        format!(
            "{}, against {}{}",
            self.witness(witness),
            self.chain(&witness.chain),
            more.unwrap_or_default()
        )
    }

    /// Why an answer has no effect.
    pub fn suspension(self, suspension: &Suspension) -> String {
        let item = suspension.item.as_deref().unwrap_or("an unnamed case");
        match &suspension.cause {
            Cause::LeftScope => format!("{item} is no longer in scope"),
            Cause::NoLongerHas(attributes) => {
                format!("{item} no longer has {}", self.list(attributes))
            }
            Cause::NowHas(attributes) => format!("{item} now has {}", self.list(attributes)),
            Cause::RulesApply(has, lacks) => {
                format!(
                    "{item} now has {}, so by the accepted rules it cannot lack {}",
                    self.list(has),
                    self.0.label(lacks)
                )
            }
        }
    }

    /// A vote in one line, without the voter's name.
    pub fn vote(self, vote: &Vote) -> String {
        let parts = self.list(&vote.parts);
        let said = match (vote.choice, &vote.item) {
            (Choice::Yes, _) => format!("yes to {parts}"),
            (Choice::No, None) => format!("no to {parts}"),
            (Choice::No, Some(name)) if vote.has.is_empty() => {
                format!("no, as {} lacks {parts}", self.named(name))
            }
            (Choice::No, Some(name)) => {
                format!("no, as {name}, with {}, lacks {parts}", self.list(&vote.has))
            }
            (Choice::Unsure, _) => "unsure".into(),
        };
        vote.reason.as_ref().map_or(said.clone(), |reason| format!("{said} ({reason})"))
    }

    /// The item or pair with this name, with labels if the data has them.
    pub fn named(self, name: &str) -> String {
        let (data, (item, value)) = (self.0.base(), Item::split(name));
        let labelled = |id: &str| super::labelled(data.term(id.into()), id);
        match value.filter(|_| data.holds_entities()) {
            Some(value) => format!("{} → {}", labelled(item), labelled(value)),
            None => data
                .key(name)
                .ok()
                .flatten()
                .and_then(|key| data.item(key).ok())
                .map_or(name.into(), |own| own.to_string()),
        }
    }

    /// What a stored answer did, as a sentence.
    pub fn outcome(self, entry: &Entry, outcome: &Outcome, journal: &Journal) -> String {
        let mode = journal.settings.mode;
        let changed = counted(outcome.found.unsigned_abs() as usize, "missing statement");
        let within = self.within();
        let effect = match (outcome.found, &entry.action) {
            _ if entry.subject == Subject::Objects => String::new(),
            (1.., _) => format!(" That found {changed}{within}."),
            (..0, _) => format!(" That took {changed} off the list."),
            (0, Action::Accept { .. }) if mode != Mode::Complete => {
                format!(" That found no missing statement{within}.")
            }
            _ => String::new(),
        };
        format!("Saved: {}.{effect}", self.entry_in(entry, journal))
    }

    /// One part of a conclusion, with its status.
    pub fn heading(self, verdict: &Verdict) -> String {
        format!("{}: {}", status(verdict.status), self.attribute(&verdict.attribute))
    }

    /// The reasons for a status, a line each.
    pub fn verdict(self, verdict: &Verdict) -> Vec<String> {
        let step = |step: &Step| match step.answer {
            Some(_) => self.step(step),
            None => format!("{} [by notation or scope]", self.step(step)),
        };
        match (verdict.status, &verdict.witness) {
            (Status::Entailed, _) => verdict.derivation.iter().map(step).collect(),
            (_, Some(witness)) => {
                [self.witness(witness)].into_iter().chain(witness.chain.iter().map(step)).collect()
            }
            (Status::Skipped, _) => vec![format!(
                "Put aside by answer {}.",
                and(verdict.answers.iter().map(AnswerNumber::to_string))
            )],
            _ => vec!["No accepted rule gives it, and no counterexample rules it out.".into()],
        }
    }

    /// An answer in one line.
    pub fn entry(self, entry: &Entry) -> String {
        self.entry_naming(entry, &|name| self.named(name))
    }

    /// The same with the labels of items from outside the sample, which only the journal has.
    pub fn entry_in(self, entry: &Entry, journal: &Journal) -> String {
        let outside = |name: &str| journal.outsiders.get(name).map(|own| own.item.to_string());
        self.entry_naming(entry, &|name| outside(name).unwrap_or_else(|| self.named(name)))
    }

    fn entry_naming(self, entry: &Entry, named: &dyn Fn(&str) -> String) -> String {
        let said = match &entry.action {
            Action::Accept { rule } if entry.proposed => format!("accept {}", self.rule(rule)),
            Action::Accept { rule } => format!("accepted {}", self.rule(rule)),
            Action::Skip { rule } if entry.proposed => format!("skip {}", self.rule(rule)),
            Action::Counterexample { item, lacks, .. }
                if let (item, Some(value)) = Item::split(item) =>
            {
                format!("{} should not have {} as {}", named(item), named(value), self.list(lacks))
            }
            Action::Wrong { item, has, .. }
                if let (item, Some(value)) = Item::split(item)
                    && has.iter().all(|own| own.path().is_some()) =>
            {
                let ends = [named(item), named(value)];
                let statement =
                    premise_between(has, [&ends[0], &ends[1]], &|own| self.0.label(own));
                format!("it is wrong that {statement}")
            }
            Action::Counterexample { item, lacks, .. } => {
                format!("{} truly lacks {}", named(item), self.list(lacks))
            }
            Action::Witness { name, has, lacks } if self.0.provenance().transposed => {
                let has = self.clause(" for ", has, " but");
                format!(
                    "{} holds{has} not for {}",
                    name.as_deref().unwrap_or("an unnamed case"),
                    self.list(lacks)
                )
            }
            Action::Witness { name, has, lacks } => {
                let has = self.clause(" with ", has, "");
                format!(
                    "{}{has} lacks {}",
                    name.as_deref().unwrap_or("an unnamed case"),
                    self.list(lacks)
                )
            }
            Action::Exception { item, lacks, .. } => {
                format!("{} is excused from {}", named(item), self.list(lacks))
            }
            Action::Wrong { item, has, .. } => {
                format!("{} wrongly has {}", named(item), self.list(has))
            }
            Action::Value { item, attribute, value } => {
                let value = self.0.shown(value).map_or(value.to_string(), |own| own.to_string());
                format!(
                    "{} should have {}: {value}",
                    named(item),
                    self.0.term(attribute.to_string())
                )
            }
            Action::Done { item, lacks } => {
                format!("{} of {} is done", self.list(lacks), named(item))
            }
            Action::Later { item, lacks } => {
                format!("{} of {} is put off", self.list(lacks), named(item))
            }
            Action::Skip { rule } => format!("skipped {}", self.rule(rule)),
            Action::Mute { attributes } => format!("stop asking about {}", self.list(attributes)),
            Action::Revisit => "revisit what was skipped".into(),
            Action::Lost => "lost from a damaged file".into(),
            Action::Add { attributes } => format!("added {}", self.list(attributes)),
            Action::Reject { proposal } => format!("rejected proposal {proposal}"),
            Action::Undo { undoes } => format!("undid answer {undoes}"),
        };
        said + &attribution(&entry.by)
    }
}

/// Who gave an answer and why, to follow it.
pub fn attribution(by: &Attribution) -> String {
    let with = |reason: &Option<String>| {
        reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default()
    };
    let origin = by.origin.as_ref().map(|origin| match origin {
        Origin::Constraints => "from the property constraints".into(),
        Origin::File(name) => format!("from {name}"),
        Origin::Proposal { expert, reason } => {
            format!("proposed by {}{}", expert.as_deref().unwrap_or("someone"), with(reason))
        }
        Origin::Vote { name, reason } => format!("found by {name}{}", with(reason)),
    });
    let parts: Vec<_> = by
        .expert
        .iter()
        .chain(&by.reason)
        .chain(&origin)
        .map(|part| part.trim_end_matches('.'))
        .collect();
    if parts.is_empty() { String::new() } else { format!(" [{}]", parts.join(": ")) }
}

impl Words<'_> {
    /// Why a value is guessed.
    pub fn basis(self, guess: &Guess) -> Result<String, SnapshotError> {
        let Counts { supporting, refuting, .. } = guess.counts;
        let share = format!("{} of {}", number(supporting), number(supporting + refuting));
        let hop = |hop: Hop| self.0.label(&Attribute::Path(hop.into()));
        Ok(match guess.basis {
            Basis::Route(route) => {
                let paths = Vec::from_iter(route.paths().into_iter().map(Attribute::Path));
                format!("{} leads to it, and is right in {share} known cases", self.list(&paths))
            }
            Basis::Peers(own, None) => format!("{share} known cases with {} have it", hop(own)),
            Basis::Peers(own, Some(shared)) => {
                format!(
                    "{share} known cases with {}: {} have it",
                    hop(own),
                    self.0.item(ItemKey(shared.0))?
                )
            }
            Basis::Frequency => format!("{share} known cases have it"),
        })
    }
}
