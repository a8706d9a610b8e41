//! Files of rules. Each other form is first turned into rules as people write them, line for line.

use serde::Deserialize;

use super::rule::{ARROWS, quoted, split};
use super::symbols::delimited;
use super::{Attribute, Rule, RuleError, split_list};

/// The written rules, or the line that gives none.
type Converted = Result<String, (usize, RuleError)>;

impl Rule {
    /// Reads a file of rules, one to a line. An error comes with its line number.
    ///
    /// Blank lines and lines that start with `#` are passed over, and so is a title above the
    /// first rule. A spreadsheet's quotes around a whole line are dropped. Reports as CSV
    /// or JSON are read too, and so is AMIE's output.
    pub fn parse_lines<E: From<RuleError>>(
        text: &str,
        mut resolve: impl FnMut(&str) -> Result<Attribute, E>,
    ) -> Result<Vec<Self>, (usize, E)> {
        let converted = from_json(text)
            .or_else(|| from_amie(text))
            .transpose()
            .map_err(|(line, error)| (line, error.into()))?;
        let table = converted.or_else(|| from_table(text));
        let lines = super::lines(table.as_deref().unwrap_or(text)).filter_map(|(number, line)| {
            let line = split(line, &[" # ", "\t#"])[0].trim_matches([' ', '\t', '\r', ',', ';']);
            let line = match (split(line, ARROWS).len(), &split_list(line)[..]) {
                (1, [whole]) => whole.clone(),
                _ => line.to_owned(),
            };
            (!line.is_empty() && !line.starts_with('#')).then_some((line, number))
        });
        let lines: Vec<_> = lines.collect();
        // A line that names an attribute is a mistyped rule, never a title.
        let mut is_title = |line: &str| {
            split(line, ARROWS).len() == 1
                && line
                    .split([' ', ',', '-', '>'])
                    .chain(line.split([',', '-', '=', '>']).map(str::trim))
                    .all(|word| Attribute::parse(word).is_none() && resolve(word).is_err())
        };
        let titles = lines.iter().position(|(line, _)| !is_title(line)).unwrap_or(0);
        let rule = |(line, number): &(String, usize)| {
            Self::parse(line, &mut resolve).map_err(|e| (*number, e))
        };
        lines[titles..].iter().map(rule).collect()
    }
}

/// The rules of a table with the columns premise and conclusion, each written on its own line.
fn from_table(text: &str) -> Option<String> {
    // The reader miscounts lines that end in CRLF.
    let text = text.replace("\r\n", "\n");
    let read = |delimiter| {
        let mut rows = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
            .into_records();
        let columns = |row: csv::StringRecord| {
            let place = |name| row.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
            Some([place("premise")?, place("conclusion")?])
        };
        let columns = rows.by_ref().take(10).find_map(|row| columns(row.ok()?))?;
        let (mut written, mut line) = (String::new(), 1);
        for row in rows {
            let row = row.ok()?;
            let own = row.position()?.line();
            written +=
                &"\n".repeat(own.saturating_sub(std::mem::replace(&mut line, own)).max(1) as usize);
            // An apostrophe keeps a spreadsheet from running a cell.
            let [premise, conclusion] =
                columns.map(|place| row.get(place).unwrap_or_default().trim_start_matches('\''));
            if row.iter().any(|cell| !cell.trim().is_empty()) {
                written += &format!("{premise} -> {conclusion}");
            }
        }
        Some(written)
    };
    b",;\t|".iter().copied().find_map(read)
}

/// The rules of a report in JSON, which has each on a line of its own below the first.
fn from_json(text: &str) -> Option<Converted> {
    #[derive(Deserialize)]
    struct Sides {
        premise: Vec<String>,
        conclusion: Vec<String>,
    }
    #[derive(Deserialize)]
    struct Report {
        rules: Option<Vec<Sides>>,
    }
    let rules = match text.trim_start().chars().next()? {
        '[' if text.contains("\"premise\"") => serde_json::from_str(text),
        '{' => serde_json::from_str(text).and_then(|own: Report| {
            own.rules.map_or_else(|| serde_json::from_str(text).map(|own| vec![own]), Ok)
        }),
        _ => return None,
    };
    let line = |own: Sides| {
        let sides = [own.premise, own.conclusion]
            .map(|side| Vec::from_iter(side.iter().map(|id| quoted(id))).join(", "));
        format!("\n{}", sides.join(" -> "))
    };
    let unreadable = |error: serde_json::Error| {
        let problem = "it is JSON that is cut short, or that has no `rules` with a `premise` and a `conclusion`";
        (error.line(), RuleError { rule: text.trim_start().chars().take(30).collect(), problem })
    };
    Some(rules.map(|rules| rules.into_iter().map(line).collect()).map_err(unreadable))
}

/// AMIE's rules, such as `?a P131 ?f ?f P17 ?b => ?a P17 ?b`. Its measures follow on the line,
/// and the lines of its log stand around them.
fn from_amie(text: &str) -> Option<Converted> {
    fn is_rule(line: &str) -> bool {
        let is_variable = |word: &str| word.len() > 1 && word.starts_with('?');
        line.split_once("=>").is_some_and(|own| {
            own.0.trim_start_matches('"').split_whitespace().take(3).any(is_variable)
        }) && !line.contains("=?v")
    }
    let written = |(number, line): (usize, &str)| match is_rule(line) {
        false => Ok("\n".into()),
        true => from_atoms(line).map(|own| own + "\n").ok_or_else(|| {
            let problem =
                "its premise is neither paths of one or two steps nor conditions on the item";
            (number, RuleError { rule: line.split('\t').take(1).collect(), problem })
        }),
    };
    super::lines(text).any(|own| is_rule(own.1)).then(|| super::lines(text).map(written).collect())
}

fn from_atoms(line: &str) -> Option<String> {
    let (body, rest) = line.trim_start_matches('"').split_once("=>")?;
    let words = Vec::from_iter(body.split_whitespace());
    let (atoms, []) = words.as_chunks::<3>() else { return None };
    let mut head = rest.split_whitespace();
    let [item, property, value] = [head.next()?, head.next()?, head.next()?];
    // A spreadsheet puts its own separator between the rule and its measures.
    let value =
        if value.starts_with('?') { value.split([',', ';', '|', '"']).next()? } else { value };
    let name = |own: &str| match super::PropertyId::parse(own)
        .filter(|_| !own.contains("://") || own.contains("wikidata.org/"))
    {
        Some(id) => id.to_string(),
        None => delimited(own.into()),
    };
    // The step that an atom takes from `start`, and where it ends.
    let step = |[subject, own, object]: [&str; 3], start: &str| match (
        subject == start,
        object == start,
    ) {
        (true, false) => Some((name(own), object.to_owned())),
        (false, true) => Some((format!("^{}", name(own)), subject.to_owned())),
        _ => None,
    };
    let (mut premise, mut used) = (Vec::new(), 0);
    for &atom in atoms {
        let Some((hop, end)) = step(atom, item) else { continue };
        let onward = Vec::from_iter(
            atoms.iter().filter(|&&own| own != atom).filter_map(|&own| step(own, &end)),
        );
        let (written, count) = match &onward[..] {
            _ if !end.starts_with('?') => (format!("{hop}={}", delimited(end)), 1),
            _ if end == value => (format!("{hop}=?v"), 1),
            [] => (super::unbracketed(&hop).to_owned(), 1),
            [(second, last)] if last == value && value.starts_with('?') => {
                (format!("{hop}/{second}=?v"), 2)
            }
            _ => return None,
        };
        premise.push(quoted(&written));
        used += count;
    }
    let conclusion = format!(
        "{}={}",
        name(property),
        if value.starts_with('?') { "?v".into() } else { delimited(value.into()) }
    );
    (used == atoms.len() && item.starts_with('?'))
        .then(|| format!("{} -> {}", premise.join(", "), quoted(&conclusion)))
}

#[test]
fn amie_rules_become_paths() {
    let text = "Loading files...\nRule\tSupport\n?b  P26  ?a   => ?a  P26  ?b\t7\n?f  P17  ?b  ?a  P131  ?f   => ?a  P17  ?b,0.5\n\
                ?a  P22  ?f  ?b  P22  ?f   => ?a  P3373  ?b\n?a  P106  Q5   => ?a  P641  Q7\nMining done in 2 s\n";
    let read = |text| Rule::parse_lines(text, |name| Ok::<_, RuleError>(Attribute::from_id(name)));
    assert_eq!(
        Vec::from_iter(read(text).unwrap().iter().map(Rule::to_string)),
        [
            "^P26=?v -> P26=?v",
            "P131/P17=?v -> P17=?v",
            "P22/^P22=?v -> P3373=?v",
            "P106=Q5 -> P641=Q7"
        ]
    );
    assert_eq!(read("\n?a P1 ?e ?e P2 ?f ?f P3 ?b => ?a P4 ?b").unwrap_err().0, 2);
}
