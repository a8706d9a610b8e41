//! Phrases that reports and dialogues share.

use crate::analysis::{Evidence, Step};
use crate::explore::{
    Action, Answer, Choice, Completeness, Conflict, Entry, Exploration, Mode, Motive, Outcome,
    Status, Verdict, Vote, Witness,
};
use crate::fca::Counts;
use crate::model::{Attribute, Item, Population, Rule, Sampling, Snapshot, Source, SourceFile};

/// `text` without anything that a terminal would obey: control and direction characters.
pub fn inert(text: &str) -> std::borrow::Cow<'_, str> {
    let active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    match text.contains(active) {
        true => text.replace(['\n', '\t'], " ").replace(active, "\u{fffd}").into(),
        false => text.into(),
    }
}

/// `text` after `lead`, made inert, and wrapped at `width` with the lead's width as indent.
pub fn hanging(lead: &str, text: &str, width: Option<usize>) -> String {
    let (lead, text) = (inert(lead), inert(text));
    let Some(width) = width else { return format!("{lead}{text}").trim_end().to_owned() };
    let indent = " ".repeat(textwrap::core::display_width(&lead).min(width / 2));
    // A link that is broken cannot be clicked.
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&text, options.initial_indent(&lead).subsequent_indent(&indent))
}

/// `text` made inert and padded to `width` columns, or cut to fit them.
pub fn fitted(text: &str, width: usize) -> String {
    let mut text = inert(text).into_owned();
    if textwrap::core::display_width(&text) > width {
        text = text.chars().take(width * 4).collect();
        while textwrap::core::display_width(&text) >= width && text.pop().is_some() {}
        text.push('…');
    }
    let padding = width.saturating_sub(textwrap::core::display_width(&text));
    text + &" ".repeat(padding)
}

/// `text` as one argument of a command that can be pasted into a shell.
pub fn argument(text: &str) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "/._-:=@".contains(c) || c == std::path::MAIN_SEPARATOR;
    match text.chars().all(is_plain) {
        true => text.into(),
        false if cfg!(windows) => format!("\"{}\"", text.replace('"', "\"\"")),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// What to say when no narrower rule is found.
pub const NO_REPAIR: &str =
    "No attribute in the data tells the counterexamples from the other items.";

/// A time, to the minute.
pub fn moment(time: jiff::Timestamp) -> String {
    time.strftime("%F %R UTC").to_string()
}

/// A count with thousands separated.
pub fn number(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// A count with its noun, which takes an s unless there is one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as u64), if count == 1 { "" } else { "s" })
}

/// A share as a percentage. Only a true 0 or 1 is shown as 0% or 100%.
pub fn percent(share: Option<f64>) -> String {
    match share {
        None => "n/a".into(),
        Some(whole @ (0.0 | 1.0)) => format!("{}%", whole * 100.0),
        Some(share) => format!("{:.1}%", (share * 100.0).clamp(0.1, 99.9)),
    }
}

/// "a", "a and b", "a, b and c".
pub fn and(parts: impl IntoIterator<Item = String>) -> String {
    let mut parts: Vec<_> = parts.into_iter().collect();
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

/// An item's label with its id.
pub fn item(item: &Item) -> String {
    labelled(item.label.clone(), &item.id)
}

pub(super) fn labelled(label: String, id: &str) -> String {
    if label == id { label } else { format!("{label} ({id})") }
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

/// Why a question is asked.
pub fn motive(motive: Motive, gain: usize) -> String {
    let finds = counted(gain, "missing statement");
    match motive {
        Motive::Checklist => {
            format!("Most items have these, so they come first. Accepting all would find {finds}.")
        }
        Motive::ManyGaps => {
            format!("The data makes it likely, and accepting it would find {finds}.")
        }
        Motive::NearCertain => format!(
            "It has far fewer exceptions than chance would give. Accepting it would find {finds}."
        ),
        Motive::Constraint => {
            "It finds nothing new now, but could guard the data as a constraint.".into()
        }
        Motive::Undecided { support, decided } => format!(
            "Of all undecided premises, this one has the most support ({}). {} so far.",
            number(support as u64),
            counted(decided, "decided premise")
        ),
    }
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
        Completeness::Complete => {
            "Complete: every rule over these attributes is entailed or refuted.".into()
        }
        Completeness::Frequent { min_support } => {
            format!(
                "Only premises that fit at least {} are decided. Rarer ones were never asked.",
                counted(min_support as usize, "item")
            )
        }
        Completeness::Skipped => "Not complete: skipped questions remain undecided.".into(),
        Completeness::Unfinished => "Not complete: questions remain.".into(),
        Completeness::Selective { unasked } => format!(
            "Not complete: gaps mode asks only about likely rules, and has {} left. Rarer and longer ones are never asked.",
            number(unasked as u64)
        ),
    }
}

/// Phrases that need a snapshot's labels.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a Snapshot);

impl Words<'_> {
    /// An attribute's label with its id.
    pub fn attribute(self, attribute: &Attribute) -> String {
        labelled(self.0.label(attribute), &attribute.to_string())
    }

    /// Labels joined with "and".
    pub fn list(self, attributes: &[Attribute]) -> String {
        and(attributes.iter().map(|attribute| self.0.label(attribute)))
    }

    /// A rule with labels and ids.
    pub fn rule(self, rule: &Rule) -> String {
        let side = |side: &[Attribute]| {
            side.iter().map(|a| self.attribute(a)).collect::<Vec<_>>().join(", ")
        };
        format!(
            "{} -> {}",
            if rule.premise.is_empty() { "(all)".into() } else { side(&rule.premise) },
            side(&rule.conclusion)
        )
    }

    /// A rule with where it comes from.
    pub fn step(self, step: &Step) -> String {
        step.answer.map_or_else(
            || self.rule(&step.rule),
            |number| format!("{} [answer {number}]", self.rule(&step.rule)),
        )
    }

    /// A chain of rules in one line.
    pub fn chain(self, chain: &[Step]) -> String {
        chain.iter().map(|step| self.step(step)).collect::<Vec<_>>().join("; then ")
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
        let (noun, given) = (self.noun(), self.list(premise));
        match (self.0.provenance().transposed, premise.len()) {
            (false, 0) => format!("Must every {noun} have {conclusion}?"),
            (false, _) => format!("Must every {noun} with {given} also have {conclusion}?"),
            (true, 0) => format!("Does every attribute hold for {conclusion}?"),
            (true, 1) => format!("Does whatever holds for {given} also hold for {conclusion}?"),
            (true, _) => format!("Does whatever {given} share also hold for {conclusion}?"),
        }
    }

    /// What the counts of `evidence` cover.
    pub fn extent(self, evidence: &Evidence) -> String {
        match (evidence.exact, evidence.counted) {
            (true, Some(time)) => {
                format!("Counts cover the whole scope, as of {}.", moment(time))
            }
            (true, None) => "Counts cover the whole scope.".into(),
            (false, _) => self.coverage(),
        }
    }

    /// What the snapshot's own counts cover.
    pub fn coverage(self) -> String {
        match self.0.provenance().sampling {
            Sampling::Whole => "Counts cover the whole scope.".into(),
            Sampling::Arbitrary { .. } => {
                "Counts are for a sample that is not uniform, and may be biased.".into()
            }
            Sampling::Partial => "Counts cover only what could be read.".into(),
            _ => "Counts are for the sample; ranges are 95% intervals.".into(),
        }
    }

    /// The items that the data is about.
    pub fn scope(self) -> String {
        let provenance = self.0.provenance();
        let scope = provenance.scope.describe(|id| self.0.term(id));
        match &provenance.source {
            Source::Sample => format!("{scope} in the built-in sample"),
            Source::Table { file } => format!("{scope} in {}", file.name),
            Source::Dump { files, .. } => format!("{scope} in {}", dump(files)),
            _ => scope,
        }
    }

    /// What the data is, where it came from and how old it is, then any notes.
    pub fn provenance(self) -> Vec<String> {
        let provenance = self.0.provenance();
        let count = counted(self.0.items().len() as usize, self.noun());
        let out_of = |population| match population {
            Population::Exactly(size) => format!(" out of {}", number(size)),
            Population::About(size) => format!(" out of about {}", number(significant(size))),
            Population::Unknown => String::new(),
        };
        let items = match provenance.sampling {
            Sampling::Whole => count,
            Sampling::Partial => format!("An incomplete set of {count}"),
            Sampling::Hashed { seed, population } | Sampling::Probed { seed, population } => {
                format!("A uniform sample (seed {seed}) of {count}{}", out_of(population))
            }
            Sampling::Arbitrary { .. } => {
                format!("A sample of {count} that is NOT uniform, being the first returned,")
            }
        };
        let source = match &provenance.source {
            Source::Sample => "from Wikidata: the built-in sample".into(),
            Source::Endpoint { url } => format!("from {url}"),
            Source::Table { file } => format!("from {}", file.name),
            Source::Dump { files, .. } => format!("from {}", dump(files)),
            Source::Blank => "of data: the expert supplies the objects".into(),
        };
        let date = provenance.retrieved.map(|time| format!(", as of {}", moment(time)));
        let mut lines = vec![format!("{items} {source}{}.", date.unwrap_or_default())];
        if !provenance.scope.is_everything() {
            lines.push(format!("Scope: {}.", provenance.scope.describe(|id| self.0.term(id))));
        }
        lines.extend_from_slice(&provenance.notes);
        lines
    }

    /// What to say before the first question: the provenance, and what is withheld.
    pub fn opening(exploration: &Exploration) -> Vec<String> {
        let withheld = exploration.view().names(&exploration.withheld().sensitive);
        let words = Words(exploration.data());
        words.provenance().into_iter().chain(words.withheld(&withheld)).collect()
    }

    /// Says which sensitive attributes were kept out of conclusions, if any.
    pub fn withheld(self, attributes: &[Attribute]) -> Option<String> {
        let list = self.list(attributes);
        (!attributes.is_empty()).then(|| {
            format!("Not proposed, being sensitive: {list}. Name them, or use --include-sensitive.")
        })
    }

    /// What is known about a witness, and from where.
    pub fn witness(self, witness: &Witness) -> String {
        let source = witness
            .confirmed_by
            .map_or("the closed-world data".into(), |number| format!("answer {number}"));
        format!("{} [{source}]", self.lacking(witness))
    }

    pub(super) fn lacking(self, witness: &Witness) -> String {
        let name = witness.item.as_ref().map_or("An anonymous witness".into(), item);
        let has = if witness.has.is_empty() {
            String::new()
        } else {
            format!(" has {} but", self.list(&witness.has))
        };
        format!("{name}{has} lacks {}", self.0.label(&witness.lacks))
    }

    /// The ways out of a conflict, in words and as answers.
    pub fn ways_out(self, conflict: &Conflict, entries: &[Entry]) -> Vec<(String, Answer)> {
        let undo = |&number: &usize| {
            let words = format!("undo answer {number}: {}", self.entry(&entries[number - 1]));
            (words, Answer::Undo { number: Some(number) })
        };
        let excuse = |item: &Item, attribute: &Attribute| {
            let words = format!(
                "make {} an exception, excused from {}",
                item.label,
                self.0.label(attribute)
            );
            (
                words,
                Answer::Exception {
                    item: item.id.clone(),
                    lacks: Some(vec![attribute.to_string()]),
                },
            )
        };
        let excuses = conflict
            .witness
            .item
            .iter()
            .flat_map(|item| conflict.exceptions.iter().map(move |a| excuse(item, a)));
        conflict.answers.iter().map(undo).chain(excuses).collect()
    }

    /// A vote in one line, without the voter's name.
    pub fn vote(self, vote: &Vote) -> String {
        let parts = self.list(&vote.parts);
        let said = match (vote.choice, &vote.item) {
            (Choice::Yes, _) => format!("yes to {parts}"),
            (Choice::No, None) => format!("no to {parts}"),
            (Choice::No, Some(name)) => format!("no, as {} lacks {parts}", self.named(name)),
            (Choice::Unsure, _) => "unsure".into(),
        };
        vote.reason.as_ref().map_or(said.clone(), |reason| format!("{said} ({reason})"))
    }

    /// The item with this id, with its label if the data has one.
    fn named(self, id: &str) -> String {
        let known = self.0.key(id).ok().flatten().and_then(|key| self.0.item(key).ok());
        known.as_ref().map_or(id.into(), item)
    }

    /// What a stored answer did, as a sentence.
    pub fn outcome(self, entry: &Entry, outcome: &Outcome, mode: Mode) -> String {
        let changed = counted(outcome.found.unsigned_abs() as usize, "missing statement");
        let within = self.within();
        let effect = match (outcome.found, &entry.action) {
            (1.., _) => format!(" That found {changed}{within}."),
            (..0, _) => format!(" That took {changed} off the list."),
            (0, Action::Accept { .. }) if mode == Mode::Gaps => {
                format!(" That found no missing statement{within}.")
            }
            _ => String::new(),
        };
        format!("Saved: {}.{effect}", self.entry(entry))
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
                and(verdict.answers.iter().map(usize::to_string))
            )],
            _ => vec!["No accepted rule gives it, and no counterexample rules it out.".into()],
        }
    }

    /// An answer in one line.
    pub fn entry(self, entry: &Entry) -> String {
        let said = match &entry.action {
            Action::Accept { rule } => format!("accepted {}", self.rule(rule)),
            Action::Counterexample { item, lacks, .. } => {
                format!("{} truly lacks {}", self.named(item), self.list(lacks))
            }
            Action::Witness { name, has, lacks } if self.0.provenance().transposed => {
                let has = if has.is_empty() {
                    String::new()
                } else {
                    format!(" for {} but", self.list(has))
                };
                format!(
                    "{} holds{has} not for {}",
                    name.as_deref().unwrap_or("something"),
                    self.list(lacks)
                )
            }
            Action::Witness { name, has, lacks } => {
                let has = if has.is_empty() {
                    String::new()
                } else {
                    format!(" with {}", self.list(has))
                };
                format!(
                    "{}{has} lacks {}",
                    name.as_deref().unwrap_or("something"),
                    self.list(lacks)
                )
            }
            Action::Exception { item, lacks, .. } => {
                format!("{} is excused from {}", self.named(item), self.list(lacks))
            }
            Action::Wrong { item, has, .. } => {
                format!("{} wrongly has {}", self.named(item), self.list(has))
            }
            Action::Skip { rule } => format!("skipped {}", self.rule(rule)),
            Action::Mute { attributes } => format!("stop asking about {}", self.list(attributes)),
            Action::Revisit => "revisit what was skipped".into(),
            Action::Add { attributes } => format!("added {}", self.list(attributes)),
            Action::Undo { undoes } => format!("undid answer {undoes}"),
        };
        let by: Vec<_> = entry.by.expert.iter().chain(&entry.by.reason).cloned().collect();
        if by.is_empty() { said } else { format!("{said} [{}]", by.join(": ")) }
    }
}

fn dump(files: &[SourceFile]) -> String {
    match files {
        [first, _, _, _, ..] => format!("{} and {} more files", first.name, files.len() - 1),
        _ => and(files.iter().map(|file| file.name.clone())),
    }
}

/// An estimate, rounded to two figures.
fn significant(estimate: u64) -> u64 {
    let unit = 10u64.pow(estimate.max(10).ilog10() - 1);
    (estimate + unit / 2) / unit * unit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_never_overstate() {
        assert_eq!(number(1_234_567), "1,234,567");
        assert_eq!(
            [0.99999, 1.0, 0.00001].map(|share| percent(Some(share))),
            ["99.9%", "100%", "0.1%"]
        );
        assert_eq!(significant(10_349_211), 10_000_000);
    }
}
