//! What data is, where it came from, and how much of its scope it holds.

use super::{Words, and, counted, moment, number};
use crate::analysis::Evidence;
use crate::model::{
    Attribute, ItemId, Message, Note, Population, Reading, Remedy, Sampling, Scope, Source,
    SourceFile,
};

impl Words<'_> {
    /// What the counts of `evidence` cover.
    pub fn extent(self, evidence: &Evidence) -> String {
        match (evidence.exact, evidence.counted) {
            (true, Some(time)) => {
                let source = evidence.counted_by.as_ref().map(|url| format!(", from {url}"));
                format!(
                    "Counts cover the whole scope{}, as of {}.",
                    source.unwrap_or_default(),
                    moment(time)
                )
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
        let scope = self.conditions(&provenance.scope);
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
            Source::Blank => return vec!["No data: the expert supplies the objects.".into()],
        };
        let date = provenance.retrieved.map(|time| format!(", as of {}", moment(time)));
        let mut lines = vec![format!("{items} {source}{}.", date.unwrap_or_default())];
        if !provenance.scope.is_everything() {
            lines.push(format!("Scope: {}.", self.conditions(&provenance.scope)));
        }
        lines.extend(provenance.notes.iter().map(note));
        lines
    }

    /// What pins the data down: its files' hashes, its own, and the version that read it.
    pub fn fingerprints(self) -> Vec<String> {
        let provenance = self.0.provenance();
        let files = match &provenance.source {
            Source::Table { file } => std::slice::from_ref(file),
            Source::Dump { files, .. } => files,
            _ => &[],
        };
        let file = |file: &SourceFile| {
            format!(
                "{} has {} bytes and the XXH128 {}.",
                file.name,
                number(file.bytes),
                file.xxh128
            )
        };
        let content = self.0.content_hash().map(|hash| format!("Content hash: {hash}."));
        files
            .iter()
            .take(10)
            .map(file)
            .chain(content)
            .chain([format!("Read by implicata {}.", provenance.version)])
            .collect()
    }

    /// The items of a scope, whatever the data.
    pub fn conditions(self, scope: &Scope) -> String {
        let class =
            |class: &ItemId| super::labelled(self.0.term(class.to_string()), &class.to_string());
        let classes = Vec::from_iter(
            scope.classes.iter().map(|any| Vec::from_iter(any.iter().map(class)).join(" or ")),
        );
        let mut parts = vec![if classes.is_empty() {
            "items".into()
        } else {
            format!("instances of {}", classes.join(" and of "))
        }];
        for (word, attributes, joint) in [
            ("with", &scope.with, " and "),
            ("with any of", &scope.any_of, ", "),
            ("without", &scope.without, " or "),
        ] {
            parts.extend(
                (!attributes.is_empty())
                    .then(|| format!("{word} {}", self.0.labels(attributes).join(joint))),
            );
        }
        parts.extend(scope.items.iter().map(|items| format!("from a list of {}", items.len())));
        parts.extend(scope.pattern.iter().map(|pattern| format!("matching {{ {pattern} }}")));
        parts.join(" ")
    }

    /// Says which sensitive attributes were kept out of conclusions, if any.
    pub fn withheld(self, attributes: &[Attribute]) -> Option<Message> {
        let note =
            format!("Not proposed unless named, being sensitive: {}.", self.list(attributes));
        (!attributes.is_empty()).then(|| Remedy::IncludeSensitive.after(note))
    }
}

/// A note on some data, as a sentence.
pub fn note(note: &Note) -> String {
    match note {
        Note::NoHierarchy => "The data has no class hierarchy: only direct instances are in scope.".into(),
        Note::SkippedLines(count) => format!("INCOMPLETE: {count} bad lines were skipped, so counts may be too low."),
        Note::CutShort => "INCOMPLETE: a dump was cut short, and its first part is no fair sample.".into(),
        Note::Repeated(count) => format!("{count} items occurred again. Each has the statements of all its occurrences."),
        Note::NoLiterals => "Identifiers, dates and quantities are too many, and are kept only on request.".into(),
        Note::ConstraintsUnknown => "The endpoint timed out on property constraints, so none are known.".into(),
        Note::UnknownItems(count, first) => format!("{count} listed items do not exist, among them {first}."),
        Note::InOtherGraph(count, first) => format!("Left out, being in the other part of Wikidata's split graph: {}, among them {first}. Scholarly works are on the endpoint `scholarly`, and `qlever` has both parts.", counted(*count, "listed item")),
        Note::Vanished(count, first) => format!("Left out, having been deleted, merged or moved out of scope during the fetch: {}, among them {first}.", counted(*count, "item")),
        Note::ScholarlyLeftOut => "Scholarly works in this scope are left out: this endpoint does not hold them. The endpoints `scholarly` and `qlever` do.".into(),
        Note::FromExamples => "It holds only the items that fit a description learnt from examples.".into(),
        Note::ScholarlyOnly => "This endpoint holds scholarly works only.".into(),
        Note::FetchedSeparately(attributes, time, url) if attributes.is_empty() => format!("The values were fetched separately on {} from {url}.", time.strftime("%F")),
        Note::FetchedSeparately(attributes, time, url) => format!("Fetched separately on {} from {url}: {}.", time.strftime("%F"), Attribute::ids(attributes).join(", ")),
        Note::RenamedObjects(1) => "1 object name was empty or repeated, and carries its position.".into(),
        Note::RenamedObjects(count) => format!("{count} object names were empty or repeated, and carry their position."),
        Note::RenamedAttributes(count) => format!("{count} attribute names were empty or repeated, and carry their position."),
        Note::NotesLeftOut(headings) => format!("Left out, as ids or notes rather than attributes: {}.", and(headings.iter().map(|own| format!("{own:?}")))),
        Note::Scaled(columns) if columns.len() > 10 => format!("{} of numbers were scaled by thresholds.", counted(columns.len(), "column")),
        Note::Scaled(columns) => format!("Scaled by thresholds: {}.", and(columns.iter().map(|own| own.0.clone()))),
        Note::RowsWithoutItem(count) => format!("Left out, having no item: {}.", counted(*count, "row")),
        Note::OtherEdges(count) => format!("Left out, being qualifiers or otherwise no statements about items: {}.", counted(*count, "edge")),
        Note::ReadAs(how, 0) => format!("Read as {}.", reading(how)),
        Note::ReadAs(how, titles) => format!("Read as {}, below {titles} lines of title.", reading(how)),
        Note::Text(text) => text.clone(),
    }
}

fn reading(reading: &Reading) -> String {
    let (many_valued, headed, named, names_in) = match reading {
        Reading::Rows { many_valued, headed, named, names_in } => {
            (many_valued, headed, named, names_in)
        }
        Reading::Pairs => return "pairs of object and attribute".into(),
        Reading::Triples => return "triples, whose subjects are the items".into(),
        Reading::Results(heading) => {
            return format!("a query's results, with the items in the column {heading:?}");
        }
    };
    let kind = if *many_valued { "a many-valued table" } else { "a cross table" };
    let header = if *headed { "" } else { " without a header" };
    match names_in {
        Some(heading) => format!("{kind}{header}, with object names in the column {heading:?}"),
        None if *named => format!("{kind}{header}, with object names in the first column"),
        None => format!("{kind}{header}, with numbered objects"),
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
    fn estimates_have_two_figures() {
        assert_eq!(significant(10_349_211), 10_000_000);
    }
}
