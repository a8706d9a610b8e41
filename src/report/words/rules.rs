//! Attributes, rules and counts in words.

use super::plain::{and, number, percent};
use super::values::{given, statement};
use crate::analysis::{Reason, Step};
use crate::fca::Counts;
use crate::model::{AnswerNumber, Attribute, Rule, Snapshot, Source, quoted};

pub(in crate::report) fn labelled(label: String, id: &str) -> String {
    if label == id { label } else { format!("{label} ({id})") }
}

fn sides(rule: &Rule, name: impl Fn(&Attribute) -> String) -> [String; 2] {
    let side = |side: &[Attribute]| Vec::from_iter(side.iter().map(&name)).join(", ");
    [
        if rule.premise.is_empty() { "(all)".into() } else { side(&rule.premise) },
        side(&rule.conclusion),
    ]
}

/// The last step of a reason whose value this answer approved.
pub fn approval(answer: AnswerNumber) -> String {
    format!("the value was approved [answer {answer}]")
}

/// The items for and against.
pub fn tally(counts: Counts) -> String {
    let tally = format!("{} for, {} against", number(counts.supporting), number(counts.refuting));
    if counts.no_value > 0 {
        format!("{tally}, {} no value", number(counts.no_value))
    } else {
        tally
    }
}

/// The confidence, with its interval if the counts are a sample's.
pub fn confidence(counts: Counts, exact: bool) -> String {
    match counts.interval().filter(|_| !exact) {
        None => percent(counts.confidence()),
        Some((low, high)) => format!(
            "{} ({} to {})",
            percent(counts.confidence()),
            percent(Some(low)),
            percent(Some(high))
        ),
    }
}

/// Phrases that need a snapshot's labels.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a Snapshot);

impl Words<'_> {
    /// An attribute's label with its id.
    pub fn attribute(self, attribute: &Attribute) -> String {
        labelled(self.0.label(attribute), &self.0.short_id(attribute))
    }

    /// The same as it stands in a rule, which must read back.
    pub fn in_rule(self, attribute: &Attribute) -> String {
        let (label, id) = (self.0.label(attribute), self.0.short_id(attribute));
        match quoted(&id) == id {
            true => labelled(if label == id { label } else { quoted(&label) }, &id),
            false => quoted(&labelled(label, &id)),
        }
    }

    /// The two sides of a rule, by labels alone.
    pub fn sides(self, rule: &Rule) -> [String; 2] {
        sides(rule, |own| {
            quoted(&self.0.label(own)) + if own.path().is_some() { "=?v" } else { "" }
        })
    }

    /// Labels joined with "and".
    pub fn list(self, attributes: &[Attribute]) -> String {
        and(attributes.iter().map(|attribute| self.0.label(attribute)))
    }

    /// A rule with labels and ids.
    pub fn rule(self, rule: &Rule) -> String {
        sides(rule, |own| self.in_rule(own)).join(" -> ")
    }

    /// A rule with where it comes from.
    pub fn step(self, step: &Step) -> String {
        step.answer.map_or_else(
            || self.rule(&step.rule),
            |number| format!("{} [answer {number}]", self.rule(&step.rule)),
        )
    }

    /// A step of the chain that leads to `goal` as a plain clause, with where it comes from.
    pub fn clause_of(self, step: &Step, goal: &Attribute) -> String {
        let answer = step.answer.map(|number| format!(" [answer {number}]"));
        statement(&step.towards(goal), self.noun(), &|own| self.0.label(own))
            + &answer.unwrap_or_default()
    }

    /// A chain of rules in one line.
    pub fn chain(self, chain: &[Step]) -> String {
        chain.iter().map(|step| self.step(step)).collect::<Vec<_>>().join("; then ")
    }

    /// Why an entry is on a worklist.
    pub fn reason(self, reason: &Reason) -> String {
        let approval = reason.approved.map(approval);
        let steps = reason.chain.iter().map(|step| self.step(step));
        Vec::from_iter(steps.chain(approval)).join("; then ")
    }

    /// What to add to a number that is only a sample's.
    pub fn within(self) -> &'static str {
        if self.0.provenance().is_whole() { "" } else { " in the sample" }
    }

    /// What the things in the data are called.
    pub fn noun(self) -> &'static str {
        let provenance = self.0.provenance();
        match (&provenance.source, &provenance.wikibase) {
            _ if provenance.transposed => "attribute",
            (Source::Sample, _) => "brand",
            (_, Some(_)) => "item",
            (_, None) => "object",
        }
    }

    /// A rule as a question. A conclusion of several attributes is left to a list below it.
    pub fn question(self, rule: &Rule) -> String {
        let conclusion =
            if rule.conclusion.len() > 1 { "these".into() } else { self.list(&rule.conclusion) };
        self.ask(&rule.premise, &conclusion)
    }

    /// A rule as a question that names all of its conclusion.
    pub fn full_question(self, rule: &Rule) -> String {
        self.ask(&rule.premise, &self.list(&rule.conclusion))
    }

    fn ask(self, premise: &[Attribute], conclusion: &str) -> String {
        if premise.iter().any(|own| own.path().is_some()) {
            return format!(
                "If {}, must A have B as {conclusion}?",
                given(premise, &|own| self.0.label(own))
            );
        }
        let (noun, given) = (self.noun(), self.list(premise));
        match (self.0.provenance().transposed, premise.len()) {
            (false, 0) => format!("Must every {noun} have {conclusion}?"),
            (false, _) => format!("Must every {noun} with {given} also have {conclusion}?"),
            (true, 0) => format!("Does every attribute hold for {conclusion}?"),
            (true, 1) => format!("Does whatever holds for {given} also hold for {conclusion}?"),
            (true, _) => format!("Does whatever {given} share also hold for {conclusion}?"),
        }
    }
}
