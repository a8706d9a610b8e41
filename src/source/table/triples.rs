//! A graph as rows of subject, predicate and object, as benchmarks, AMIE and KGTK have it.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::grid::SEPARATORS;
use super::marks::mark;
use super::numbers::is_number;
use super::sheet::{Field, Sheet};
use super::{Layout, TableError};
use crate::model::{Date, ItemId, PropertyId, Remedy, Value, lines, unbracketed};
use crate::source::graph::{Graph, is_label};

/// What the three columns are called, in one program or another.
const HEADINGS: [&str; 3] = [
    "subject s head h node1 source from item entity sub subj",
    "predicate p relation r label relationship property rel pred",
    "object o tail t node2 target to value obj",
];

/// Where the parts of the triples stand.
pub(super) struct Columns {
    places: [usize; 3],
    is_headed: bool,
    /// KGTK's column of edge ids. Its files also hold edges about edges, and about properties.
    ids: Option<usize>,
    is_kgtk: bool,
    is_wikidata: bool,
}

/// The text with tabs for spaces, if it has three words to a line and no other separator.
pub(super) fn with_tabs(text: &str) -> Option<String> {
    let words = |line| {
        Some(Vec::from_iter(str::split_whitespace(line).filter(|&own| own != ".")))
            .filter(|own| own.len() == 3)
    };
    let sample =
        Vec::from_iter(lines(text).map(|own| own.1).filter(|own| !own.is_empty()).take(200));
    let spaced = sample
        .iter()
        .filter(|own| words(own).is_some() && !own.bytes().any(|byte| SEPARATORS.contains(&byte)));
    let tabbed = |(_, line)| words(line).map_or(line.into(), |own| own.join("\t")) + "\n";
    (spaced.count() * 2 > sample.len()).then(|| lines(text).map(tabbed).collect())
}

fn item(text: &str) -> Option<ItemId> {
    ItemId::numbered(text).or_else(|| ItemId::parse(text).filter(|_| is_wikidata_name(text)))
}

fn property(text: &str) -> Option<PropertyId> {
    PropertyId::numbered(text)
        .or_else(|| PropertyId::parse(text).filter(|_| is_wikidata_name(text)))
}

/// Another graph's IRI may end in what looks like an id.
fn is_wikidata_name(text: &str) -> bool {
    !text.contains("://") || text.contains("wikidata.org/")
}

/// The columns of `sheet` if it holds triples. It fails if it may hold them, or something else.
pub(super) fn recognise(
    sheet: &Sheet,
    stated: Option<Layout>,
) -> Result<Option<Columns>, TableError> {
    if stated.is_some_and(|own| own != Layout::Triples) {
        return Ok(None);
    }
    let heading = |field: &Field| field.value(0).trim_start_matches('?').to_lowercase();
    let headed = |name: &str| sheet.fields.iter().position(|own| heading(own) == name);
    let named = HEADINGS.map(|names| names.split(' ').find_map(headed));
    let (ids, is_kgtk) = (headed("id"), headed("node1").is_some());
    // N-Triples ends each in a full stop.
    let width = sheet.fields.iter().filter(|own| own.values != ["."]).count();
    let is_ids = |[s, p, _]: [usize; 3], row: usize| {
        item(sheet.fields[s].value(row)).is_some() && property(sheet.fields[p].value(row)).is_some()
    };
    let rows = sheet.lines.len();
    let (places, is_headed) = match named {
        [Some(s), Some(p), Some(o)]
            if is_kgtk || width == 3 + usize::from(ids.is_some()) || stated.is_some() =>
        {
            ([s, p, o], true)
        }
        _ if width > 3 && is_ids([0, 1, 2], 0) && is_ids([0, 1, 2], rows - 1) => {
            let problem = "these look like triples with further columns. Delete those";
            let remedy = Remedy::StateLayout(&["triples", "many-valued"]);
            stated.ok_or_else(|| TableError::new(remedy.after(problem)))?;
            ([0, 1, 2], false)
        }
        _ if width != 3 && stated.is_some() => {
            return Err(TableError::new(
                "triples need three columns, or the headings subject, predicate and object",
            ));
        }
        _ if is_kgtk && stated.is_none() && named[1].is_some() => {
            return Err(TableError::new("KGTK's edges need the columns node1, label and node2"));
        }
        _ if width != 3 => return Ok(None),
        _ if is_ids([0, 1, 2], 0) => ([0, 1, 2], false),
        _ if rows > 1 && is_ids([0, 1, 2], 1) && is_ids([0, 1, 2], rows - 1) => ([0, 1, 2], true),
        _ if stated.is_some() || looks_like_a_graph(sheet)? => ([0, 1, 2], false),
        _ => return Ok(None),
    };
    let body = (usize::from(is_headed)..rows)
        .filter(|&row| !is_kgtk || property(sheet.fields[places[1]].value(row)).is_some());
    let sample = Vec::from_iter(body.take(1000).map(|row| is_ids(places, row)));
    let is_wikidata =
        sample.iter().filter(|&&own| own).count() * if is_kgtk { 10 } else { 2 } > sample.len();
    Ok(Some(Columns { places, is_headed, ids, is_kgtk, is_wikidata }))
}

/// Whether three columns without known headings are triples, rather than a table of values.
fn looks_like_a_graph(sheet: &Sheet) -> Result<bool, TableError> {
    let ([subjects, predicates, objects, ..], rows) = (&sheet.fields[..], sheet.lines.len()) else {
        return Ok(false);
    };
    let is_value = |own: &&String| is_number(own) || mark(own).is_some() && own.as_str() != "a";
    let has_blanks = sheet.fields[..3]
        .iter()
        .any(|own| (0..rows).filter(|&row| own.value(row).is_empty()).count() * 10 > rows);
    if has_blanks
        || predicates.values.iter().filter(is_value).count() * 2 >= predicates.values.len()
        || subjects.is_marks()
    {
        return Ok(false);
    }
    let names = HashSet::<_>::from_iter(subjects.values.iter().map(|own| node(own)));
    let is_linked = objects.values.iter().any(|own| !own.is_empty() && names.contains(node(own)));
    let repeats = subjects.values.len() < rows;
    // In a graph an object mostly goes with one predicate. In a table the columns vary freely.
    let mut partners = HashMap::<_, HashSet<_>>::new();
    objects
        .rows
        .iter()
        .zip(&predicates.rows)
        .for_each(|(object, own)| _ = partners.entry(object).or_default().insert(own));
    let is_typed = partners.values().filter(|own| own.len() == 1).count() * 4 >= partners.len() * 3;
    let is_bracketed = predicates.value(0).starts_with('<') || predicates.value(0).contains("://");
    let has_no_header = is_bracketed
        || [subjects, predicates, objects].iter().any(|own| own.repeats_first())
        || objects.values.contains(&subjects.values[0]);
    match (has_no_header, is_linked, repeats) {
        _ if is_bracketed => Ok(true),
        (true, true, _) => Ok(true),
        (true, false, true) if is_typed => Ok(true),
        (false, false, _) | (false, true, false) => Ok(false),
        _ => Err(TableError::at(
            sheet.lines[0],
            Remedy::StateLayout(&["triples", "many-valued"]).after("these could be triples, or a table of values. Head triples `subject`, `predicate` and `object`"),
        )),
    }
}

/// A name without the brackets and the full stop of N-Triples.
fn node(text: &str) -> &str {
    unbracketed(
        text.strip_suffix('.').map(str::trim_end).filter(|own| own.ends_with('>')).unwrap_or(text),
    )
}

/// The text and the language or datatype of a literal in quotes, as RDF and KGTK write it.
fn quoted(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let quote = text.chars().next().filter(|own| ['"', '\''].contains(own))?;
    let (inner, rest) = text[1..].rsplit_once(quote)?;
    let unescaped = inner.replace(&format!("\\{quote}"), &quote.to_string());
    (rest.is_empty() || rest.starts_with(['@', '^']))
        .then(|| (unescaped.into(), rest.trim_end_matches([' ', '.'])))
}

/// A value that is no node. It is none if a snapshot cannot keep it.
fn literal(text: &str) -> Option<Value> {
    if let Some((inner, suffix)) = quoted(text) {
        let datatype = unbracketed(suffix.trim_start_matches('^'));
        return Value::from_rdf(&inner, datatype.strip_prefix("xsd:").unwrap_or(datatype));
    }
    let (time, precision) = text
        .trim_start_matches(['^', '+'])
        .split_once('/')
        .unwrap_or((text.trim_start_matches(['^', '+']), ""));
    let is_date =
        text.starts_with('^') || time.get(1..).is_some_and(|own| own.matches('-').count() == 2);
    let date = Date::from_rdf(time)
        .filter(|_| is_date)
        .map(|own| precision.parse().map_or(own, |digits| own.with_precision(digits)));
    // KGTK writes a quantity's bounds and unit after it.
    let amount = || Value::amount(text.split(['[', 'Q']).next()?);
    date.map(Value::Date)
        .or_else(amount)
        .or_else(|| Value::text(text).filter(|_| !text.starts_with('@')))
}

impl Columns {
    /// The last id of a file that is cut could be the start of another.
    pub fn check_ending(&self, text: &str, sheet: &Sheet) -> Result<(), TableError> {
        let objects = &sheet.fields[self.places[2]];
        match self.is_wikidata && !self.is_kgtk {
            true => super::item_list::require_ending(text),
            false
                if objects.rows.iter().filter(|&own| Some(own) == objects.rows.last()).count()
                    > 1 =>
            {
                Ok(())
            }
            false => super::cells::check_last_name(
                text,
                objects.value(objects.rows.len() - 1),
                objects.values.iter().map(String::as_str),
            ),
        }
    }
}

pub(super) fn read(sheet: &Sheet, columns: &Columns, graph: &mut Graph) -> Result<(), TableError> {
    let [subjects, predicates, objects] = columns.places.map(|place| &sheet.fields[place]);
    let edges = HashSet::<&str>::from_iter(
        columns
            .ids
            .iter()
            .filter(|_| columns.is_kgtk)
            .flat_map(|&own| &sheet.fields[own].values)
            .map(String::as_str),
    );
    // Each distinct name is looked at once. A subject of Wikidata may be a property that gets a label.
    let is_literal = |text: &str| {
        quoted(text).is_some()
            || columns.is_kgtk && (text.starts_with(['^', '@']) || is_number(text))
    };
    let mut place_of = |text: &String, is_subject: bool| match columns.is_wikidata {
        true => item(node(text))
            .map(|own| own.to_string())
            .or_else(|| property(text).filter(|_| is_subject).map(|own| own.to_string()))
            .map(|own| graph.node(&own)),
        false => (is_subject || !is_literal(text)).then(|| graph.node(node(text))),
    };
    let starts = Vec::from_iter(subjects.values.iter().map(|own| place_of(own, true)));
    let ends = Vec::from_iter(objects.values.iter().map(|own| place_of(own, false)));
    let is_item = Vec::from_iter(subjects.values.iter().map(|own| {
        if columns.is_wikidata { item(own).is_some() } else { !edges.contains(own.as_str()) }
    }));
    let mut relation = |text: &String| match columns.is_wikidata {
        true => property(text).map(|own| graph.predicate(&own.to_string())),
        false => Some(graph.predicate(node(text))),
    };
    let relations =
        Vec::from_iter(predicates.values.iter().map(|own| (relation(own), is_label(node(own)))));
    for row in usize::from(columns.is_headed)..sheet.lines.len() {
        let fields = [subjects, predicates, objects];
        let ([s, p, o], text) = (fields.map(|own| own.rows[row] as usize), objects.value(row));
        // Files that were joined repeat their header.
        if columns.is_headed && [s, p, o] == [0; 3] {
            continue;
        }
        match (starts[s], relations[p], ends[o]) {
            _ if fields.iter().any(|own| own.value(row).is_empty()) => {
                return Err(TableError::at(
                    sheet.lines[row],
                    "a part of the triple is missing. Complete or delete the row",
                ));
            }
            (Some(subject), (_, true), _) => {
                let (label, suffix) = quoted(text).unwrap_or((text.into(), ""));
                graph.label(subject, suffix.strip_prefix('@').unwrap_or_default(), &label)
            }
            (Some(subject), (Some(own), _), Some(object)) if is_item[s] => {
                graph.link(subject, own, object)
            }
            (Some(subject), (Some(own), _), None) if is_item[s] => {
                graph.literal(subject, own, literal(text))
            }
            (start, (relation, _), _)
                if columns.is_kgtk || start.is_some() && relation.is_some() =>
            {
                graph.others += 1
            }
            _ => {
                let problem = "this is not an item, a property and a value, as in `Q64 P17 Q183`. Correct or delete the row";
                return Err(TableError::at(sheet.lines[row], problem));
            }
        }
    }
    Ok(())
}
