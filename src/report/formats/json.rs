//! JSON: one object, with a line for each rule or worklist entry.

use std::io::Write;

use roaring::RoaringBitmap;
use serde::Serialize;
use serde_json::json;

use super::rows::{Names, write_rows};
use crate::analysis::{Detail, Diagram, Diff, Worklist};
use crate::model::{AnswerNumber, ItemId, Rule, SnapshotError, View};
use crate::report::document::{Body, Report, Rules};
use crate::report::fields::{CountFields, GuessFields, listed, provenance};
use crate::report::formats::error::WriteError;

/// Passes JSON on with its active characters escaped, which changes nothing for a parser.
pub struct InertJson<W>(pub W);

impl<W: Write> Write for InertJson<W> {
    fn write(&mut self, json: &[u8]) -> std::io::Result<usize> {
        let mut written = 0;
        // The serialiser has escaped those below U+0020. These bytes start all the others.
        let starts = |byte: &u8| matches!(byte, 0x7f | 0xc2 | 0xe2 | 0xef);
        if json.iter().fold(false, |found, byte| found | starts(byte)) {
            for start in (0..json.len()).filter(|&at| starts(&json[at])) {
                let next = json[start..json.len().min(start + 3)].utf8_chunks().next();
                if let Some(active) = next
                    .and_then(|text| text.valid().chars().next())
                    .filter(|&c| crate::report::words::is_active(c))
                {
                    self.0.write_all(&json[written..start])?;
                    write!(self.0, "\\u{:04x}", u32::from(active))?;
                    written = start + active.len_utf8();
                }
            }
        }
        self.0.write_all(&json[written..]).map(|()| json.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

/// Continues an open object with the fields of `value`, and closes it.
fn close_with(out: &mut Vec<u8>, value: &impl Serialize) -> Result<(), WriteError> {
    let start = out.len();
    serde_json::to_writer(&mut *out, value)?;
    out[start] = b',';
    Ok(())
}

fn ids(view: &View) -> Names {
    Names::new(view, ",", |attribute| serde_json::Value::from(attribute.to_string()).to_string())
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<(), WriteError> {
    let (out, mut fields) = (&mut InertJson(out), report.fields.clone());
    fields.insert("provenance".into(), provenance(&report.snapshot));
    fields.insert("notes".into(), report.notes.clone().into());
    for (index, (name, value)) in fields.iter().enumerate() {
        write!(out, "{}\"{name}\":{value}", if index == 0 { "{" } else { "," })?;
    }
    report.changes.iter().try_for_each(|(view, diff)| write_changes(view, diff, out))?;
    for section in &report.sections {
        match &section.body {
            Body::Rules(rules) => write_rules(rules, out)?,
            Body::Worklist(view, worklist) => write_worklist(view, worklist, out)?,
            Body::Lattice(diagram) => write_concepts(diagram, out)?,
            Body::Table(_) | Body::Code(_) => {}
        }
    }
    Ok(out.write_all(b"}\n")?)
}

fn write_array(
    out: &mut dyn Write,
    key: &str,
    count: usize,
    render: impl Fn(&mut Vec<u8>, usize) -> Result<(), WriteError> + Sync,
) -> Result<(), WriteError> {
    write!(out, ",\n\"{key}\":[")?;
    write_rows(out, count, |line, index| {
        line.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
        render(line, index)
    })?;
    Ok(out.write_all(b"]")?)
}

fn write_rules(rules: &Rules, out: &mut dyn Write) -> Result<(), WriteError> {
    #[derive(Serialize)]
    struct Rest<'a> {
        #[serde(flatten)]
        detail: Option<&'a Detail>,
        #[serde(flatten)]
        counts: CountFields,
        expected: Option<f64>,
        lift: Option<f64>,
        improvement: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        answer: Option<AnswerNumber>,
    }
    let (names, id) = (ids(&rules.view), rules.ids());
    write_array(out, rules.key, rules.set.rules.len(), |line, index| {
        let (rule, measures) = (&rules.set.rules[index], rules.set.measures[index]);
        line.extend_from_slice(b"{\"id\":\"");
        line.extend_from_slice(&id(index).text());
        line.extend_from_slice(b"\",\"premise\":[");
        names.push(line, &rule.premise);
        line.extend_from_slice(b"],\"conclusion\":[");
        names.push(line, &rule.conclusion);
        line.push(b']');
        let (counts, answer) = (
            CountFields::new(measures.counts, rules.set.exact[index]),
            rules.answers.get(index).copied(),
        );
        close_with(
            line,
            &Rest {
                detail: rules.set.details.get(index),
                counts,
                expected: rules.set.expected_refuting(index),
                lift: measures.lift,
                improvement: measures.improvement,
                answer,
            },
        )
    })
}

fn write_changes(view: &View, diff: &Diff, out: &mut dyn Write) -> Result<(), WriteError> {
    let push_items = |line: &mut Vec<u8>, name: &str, keys: &RoaringBitmap| {
        line.extend_from_slice(format!(",\"{name}\":[").as_bytes());
        for (place, key) in keys.iter().enumerate() {
            line.extend_from_slice(if place == 0 { b"" } else { b"," });
            if let Some(name) = ItemId(key).name() {
                line.extend(serde_json::Value::from(name).to_string().bytes());
                continue;
            }
            line.extend_from_slice(b"\"Q");
            line.extend_from_slice(itoa::Buffer::new().format(key).as_bytes());
            line.push(b'"');
        }
        line.push(b']');
    };
    let mut line = Vec::new();
    // A history remembers only the items that broke a rule, and so compares no others.
    if diff.common + diff.entered.len() + diff.left.len() > 0 {
        push_items(&mut line, "entered", &diff.entered);
        push_items(&mut line, "left", &diff.left);
    }
    out.write_all(&line)?;
    write_array(out, "rules", diff.rules.len(), |line, index| {
        let change = &diff.rules[index];
        let rule @ Rule { premise, conclusion } = &view.rule(&change.rule);
        let [old, new] = change.counts.map(|counts| {
            let mut fields = json!(counts);
            fields["confidence"] = json!(counts.confidence());
            fields
        });
        let id = rule.id().to_string();
        serde_json::to_writer(
            &mut *line,
            &json!({"id": id, "premise": premise, "conclusion": conclusion, "change": change.fate, "old": old, "new": new}),
        )?;
        line.pop();
        push_items(line, "fixed", &change.fixed);
        push_items(line, "premise_gone", &change.premise_gone);
        push_items(line, "newly_refuting", &change.newly_refuting);
        push_items(line, "entered", &change.entered);
        push_items(line, "left", &change.left);
        line.push(b'}');
        Ok(())
    })
}

fn write_worklist(view: &View, worklist: &Worklist, out: &mut dyn Write) -> Result<(), WriteError> {
    let names = ids(view);
    let reasons = worklist.reasons.iter().map(|reason| {
        let mut fields = json!({"because": reason.chain, "confidence": reason.confidence, "state": reason.progress()});
        reason.held.iter().for_each(|held| fields["held"] = json!(held));
        reason.approved.iter().for_each(|number| fields["approved"] = json!(number));
        fields
    });
    let values: Vec<_> = view
        .attributes()
        .iter()
        .map(|a| json!(a.statement().map(|own| own.1)).to_string())
        .collect();
    let reasons: Vec<_> = reasons.map(|fields| fields.to_string()).collect();
    write_array(out, "missing", worklist.gaps.len(), |line, index| {
        let gap = worklist.gaps[index];
        serde_json::to_writer(&mut *line, &listed(view, worklist, &gap)?)?;
        line.pop();
        write!(line, ",\"attribute\":{}", names.get(gap.attribute as usize))?;
        if gap.value.is_none() {
            write!(line, ",\"value\":{}", values[gap.attribute as usize])?;
        }
        if let Some(guess) = GuessFields::of(worklist, &gap)? {
            line.extend_from_slice(b",\"guess\":");
            serde_json::to_writer(&mut *line, &guess)?;
        }
        Ok(write!(line, ",{}", &reasons[gap.reason as usize][1..])?)
    })
}

fn write_concepts(diagram: &Diagram, out: &mut dyn Write) -> Result<(), WriteError> {
    let (names, lattice) = (ids(&diagram.view), &diagram.lattice);
    write_array(out, "concepts", lattice.concepts.len(), |line, place| {
        let concept = &lattice.concepts[place];
        write!(line, r#"{{"id":{place},"support":{},"intent":["#, concept.support)?;
        names.push(line, &concept.intent);
        line.extend_from_slice(br#"],"attributes":["#);
        names.push(line, &lattice.introduces(place));
        line.extend_from_slice(br#"],"objects":"#);
        let objects = concept.objects.iter().map(|&object| Ok(diagram.item(object)?.id));
        serde_json::to_writer(&mut *line, &objects.collect::<Result<Vec<_>, SnapshotError>>()?)?;
        line.extend_from_slice(br#","above":"#);
        serde_json::to_writer(&mut *line, &concept.above)?;
        line.push(b'}');
        Ok(())
    })
}
