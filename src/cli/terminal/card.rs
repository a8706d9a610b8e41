//! A question as the terminal shows it. It needs no colour and fits 80 columns.

use crate::analysis::Example;
use crate::explore::{Motive, Question};
use crate::fca::Counts;
use crate::report::words::{self, Words, fitted, hanging, number, percent, tally};

/// How many refuting items are listed at a time.
pub const PAGE: usize = 5;

pub const HELP: &str = "\
It is true
  y    yes, accept it all               A-Z  accept just that one
  p    accept several parts             g    true, but of the whole class
  r    accept a rule that you type
It is false
  1-5  that item truly lacks it         i    an item that you type lacks it
  n    no, without naming an item       o    describe a new object without it
f    after that: true, but only for…
Not sure
  m    more items                       b    why is this asked?
  s    skip                             x    stop asking about this conclusion
One item
  e    excuse an item from it           w    an item's premise is wrong
  d    give an item a value
Your work
  j    work through the worklist        l    list the missing statements
  u    undo the last answer             h    history, and undo any answer
  k    what is known about a rule?      q    quit; every answer is saved
Other questions
  =    ask about values, or stop that   a    add attributes
  v    revisit what was skipped         t    turn to objects, or back
  c    confirm or reject proposals";

pub struct Card<'a> {
    pub words: Words<'a>,
    pub question: &'a Question,
    pub examples: &'a [Example],
    /// Why the whole scope's counts cannot be had.
    pub unknown: Option<String>,
    pub width: usize,
}

/// The name of one of several attributes: A to Z, then its number.
pub fn letter(index: usize) -> String {
    u8::try_from(index)
        .ok()
        .filter(|&index| index < 26)
        .map_or((index + 1).to_string(), |index| char::from(b'A' + index).into())
}

fn bar(counts: Counts, width: usize) -> String {
    let share = counts.confidence().unwrap_or(0.0);
    // Only a rule without exceptions fills the bar.
    let filled = (share * width as f64) as usize;
    format!("{}{}", "█".repeat(filled), "░".repeat(width - filled))
}

impl Card<'_> {
    fn wrap(&self, lead: &str, text: &str) -> String {
        hanging(lead, text, Some(self.width))
    }

    pub fn heading(&self, answer: usize, missing: usize) -> String {
        let progress = match self.question.motive {
            Motive::Undecided { support, decided } => {
                format!("support {}, {} decided", number(support as u64), number(decided as u64))
            }
            _ => format!("{} missing so far{}", number(missing as u64), self.words.within()),
        };
        let left = format!(
            "── Question {answer}{} ",
            if self.question.motive == Motive::Weak { ", weak" } else { "" }
        );
        let rule = "─"
            .repeat(self.width.min(80).saturating_sub(left.chars().count() + progress.len() + 1));
        format!(
            "\n{left}{rule} {progress}\n{}\n",
            self.wrap("", &self.words.question(&self.question.evidence.rule))
        )
    }

    pub fn counts(&self) -> String {
        let evidence = &self.question.evidence;
        let mut lines = Vec::new();
        if evidence.counts == Counts::default() {
            lines.extend(
                (evidence.parts.len() == 1).then(|| self.wrap("  ", &evidence.rule.to_string())),
            );
            let parts =
                evidence.rule.conclusion.iter().enumerate().filter(|_| evidence.parts.len() > 1);
            lines.extend(parts.map(|(index, attribute)| {
                self.wrap(&format!("  {:<2} ", letter(index)), &self.words.attribute(attribute))
            }));
            if !self.words.0.items().is_empty() {
                lines.push(
                    self.wrap(
                        "  ",
                        &format!("No {} in the data has the premise.", self.words.noun()),
                    ),
                );
            }
        } else if let [counts] = evidence.parts[..] {
            lines.push(self.wrap(
                &format!("  {} ", bar(counts, 20)),
                &format!("{}  {}", words::confidence(counts, evidence.exact), tally(counts)),
            ));
            lines.push(self.wrap("  ", &evidence.rule.to_string()));
        } else {
            let names: Vec<_> =
                evidence.rule.conclusion.iter().map(|a| self.words.attribute(a)).collect();
            let tallies: Vec<_> = evidence.parts.iter().map(|&counts| tally(counts)).collect();
            let room = self
                .width
                .saturating_sub(24 + tallies.iter().map(String::len).max().unwrap_or(0))
                .max(12);
            let column = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(room);
            for (index, &counts) in evidence.parts.iter().enumerate() {
                let (mut name, share) = (names[index].clone(), percent(counts.confidence()));
                let mut lead = format!("  {:<2} ", letter(index));
                // A name is never cut: it is what the answer is about.
                if name.chars().count() > column {
                    lines.push(self.wrap(
                        &std::mem::replace(&mut lead, " ".repeat(5)),
                        &std::mem::take(&mut name),
                    ));
                }
                lines.push(format!(
                    "{lead}{} {} {share:>5}  {}",
                    fitted(&name, column),
                    bar(counts, 10),
                    tallies[index]
                ));
            }
            if !evidence.exact {
                lines.push(self.wrap(
                    "  ",
                    &format!("All together: {}", words::confidence(evidence.counts, false)),
                ));
            }
        }
        lines.extend(self.words.surprise(evidence).map(|surprise| self.wrap("  ", &surprise)));
        if !evidence.exact || evidence.counted.is_some() {
            let pending = match self.unknown.as_ref().filter(|_| !evidence.exact) {
                Some(cause) => format!(" The whole scope's are unknown: {cause}."),
                None if evidence.exact => String::new(),
                None => " Counting the whole scope…".into(),
            };
            lines.push(self.wrap("  ", &(self.words.extent(evidence) + &pending)));
        }
        lines.extend(words::caution(self.question.prospect).map(|own| self.wrap("  ", &own)));
        if !self.question.constrained.is_empty() {
            lines.push(self.wrap(
                "  ",
                &format!(
                    "A property constraint already requires {}.",
                    self.words.list(&self.question.constrained)
                ),
            ));
        }
        lines.join("\n")
    }

    pub fn items(&self) -> String {
        let conclusion = &self.question.evidence.rule.conclusion;
        let lacks = |example: &Example| {
            let places =
                (0..conclusion.len()).filter(|&index| example.lacks.contains(&conclusion[index]));
            if conclusion.len() > 1 {
                format!("lacks {}", places.map(letter).collect::<String>())
            } else {
                String::new()
            }
        };
        let widest = |length: &dyn Fn(&Example) -> usize| {
            self.examples.iter().map(length).max().unwrap_or(0)
        };
        let (gaps, links) =
            (widest(&|e| lacks(e).len()), widest(&|e| e.item.url.as_ref().map_or(0, String::len)));
        let names = widest(&|e| textwrap::core::display_width(&e.item.title()))
            .min(self.width.saturating_sub(8 + gaps + links).max(10));
        let line = |(example, key): (&Example, usize)| {
            let link = words::inert(example.item.url.as_deref().unwrap_or_default());
            // A pair needs a line of its own, as both of its names are what the question is about.
            if example.item.value.is_some() {
                let pair = format!("{} {}", example.item.title(), lacks(example));
                return format!(
                    "\n  {key}  {}\n     {link}",
                    fitted(pair.trim_end(), self.width - 5).trim_end()
                );
            }
            format!(
                "\n  {key}  {} {:<gaps$} {link}",
                fitted(&example.item.label, names),
                lacks(example)
            )
            .trim_end()
            .to_owned()
        };
        let lines: String = self.examples.iter().zip(1..).map(line).collect();
        if lines.is_empty() {
            lines
        } else if self.question.evidence.rule.is_about_pairs() {
            format!(
                "\n  Against it, as A → B. Is it missing, untrue, or is the premise wrong?{lines}\n"
            )
        } else {
            format!("\n  Against it. Is each just incomplete, or truly without?{lines}\n")
        }
    }

    pub fn keys(&self) -> String {
        let (parts, on_pairs) =
            (self.question.evidence.parts.len(), self.question.evidence.rule.is_about_pairs());
        let keys = [
            Some("[y]es".to_owned()),
            (parts > 1).then(|| format!("[A-{}] one  [p]arts", letter(parts.min(26) - 1))),
            match self.examples.len() {
                0 => Some("[o]wn counterexample".into()),
                1 => Some("[1] truly lacks".into()),
                count => Some(format!("[1-{count}] truly lacks")),
            },
            (on_pairs && !self.examples.is_empty()).then(|| "[w]rong premise".into()),
            Some("[n]o".into()),
            (self.question.motive == Motive::Notable && parts == 1 && !on_pairs)
                .then(|| "[g]eneral".into()),
            (parts == 1 && !self.examples.is_empty()).then(|| "[m]ore".into()),
            Some("[s]kip  [u]ndo  [q]uit  [?]".into()),
        ];
        self.wrap("", &keys.into_iter().flatten().collect::<Vec<_>>().join("  "))
    }
}
