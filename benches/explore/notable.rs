//! Whether the rules are worth reading, and how soon they come on wide data.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::json;

use crate::latency::timed;
use crate::support::rows::Rows;
use crate::support::sandbox::{Sandbox, column, corpus, rule_lines, strings};

/// The lines of a table in the corpus that are about item-requires-statement constraints.
fn requirements(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(corpus(name)).unwrap();
    let rows = text.lines().filter_map(|line| line.strip_prefix("requires\t"));
    rows.map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// The expert accepts the parts that are constraints in Wikidata, and skips the rest.
fn real_fixes(sandbox: &Sandbox) {
    let (constraints, data) = (requirements("fixes/constraints.tsv"), sandbox.snapshot("mixed"));
    let lacks = |(item, property): &(String, String)| {
        let column = data.column(&implicata::model::Attribute::from_id(property)).unwrap();
        property != "P31" && !column.has.contains(item[1..].parse().unwrap())
    };
    let fixes = requirements("fixes/fixes.tsv").into_iter();
    let fixes = Vec::from_iter(fixes.map(|row| (row[1].clone(), row[2].clone())).filter(lacks));
    let mut expert = sandbox.expert("mixed --save file");
    for number in 1..=100 {
        let [premise, parts] =
            ["premise", "conclusion"].map(|side| strings(&expert.last["question"][side]));
        let (accepted, rest): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| {
            constraints.contains(&[&premise[..], std::slice::from_ref(part)].concat())
        });
        if !rest.is_empty() {
            expert.store(json!({"answer": "skip", "conclusion": rest}));
        }
        if !accepted.is_empty() {
            expert.store(json!({"answer": "accept", "premise": premise, "conclusion": accepted}));
        }
        if number % 50 == 0 {
            let list = &sandbox.json("missing file")["missing"];
            let listed: HashSet<_> =
                column(list, "item").into_iter().zip(column(list, "attribute")).collect();
            let found = fixes.iter().filter(|&fix| listed.contains(fix)).count();
            let share = 100.0 * found as f64 / fixes.len() as f64;
            println!("  {share:.1}% of {} real fixes listed after {number} questions", fixes.len());
        }
    }
}

fn humans(sandbox: &Sandbox) {
    let rules = rule_lines(&sandbox.json("mine mixed --class Q5"));
    println!("  {} rules about humans", rules.len());
    for rule in ["P20 -> P570", "P1196 -> P570", "P119 -> P570", "P509 -> P570", "P227 -> P214"] {
        let place = rules.iter().position(|own| own == rule);
        println!("    {rule}: {}", place.map_or("absent".into(), |place| (place + 1).to_string()));
    }
    let mut rows = Rows::parse(&sandbox.ok("export mixed --class Q5 --format items"));
    let count = |seed| {
        rows.shuffle(&mut Rng::with_seed(seed));
        sandbox.write("shuffled.tsv", rows.item_list());
        let rules = rule_lines(&sandbox.json("mine shuffled.tsv"));
        rules.iter().filter(|rule| !rule.starts_with(" ->")).count()
    };
    println!("  rules with a premise in ten shuffles: {:?}", Vec::from_iter((0..10).map(count)));
}

pub fn real() {
    if std::env::var_os("IMPLICATA_CORPUS").is_none() {
        return println!("  needs IMPLICATA_CORPUS");
    }
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("import '{}' -o mixed", corpus("rdf/mixed.nt.gz").display()));
    real_fixes(&sandbox);
    humans(&sandbox);
}

/// A million items with 2,000 properties. Every tenth property mostly brings the next with it.
pub fn wide() {
    let (mut rng, sandbox) = (Rng::with_seed(3), Sandbox::new());
    let row = |_| {
        let count = 2 + (40.0 * rng.f64().powi(3)) as usize;
        let mut row = Vec::from_iter((0..count).map(|_| 89_999 + 2001f64.powf(rng.f64()) as u32));
        let brought = row.iter().filter(|&own| own % 10 == 8 && rng.f64() < 0.95);
        row.extend(Vec::from_iter(brought.map(|own| own + 1)));
        row
    };
    sandbox.write("items.tsv", Rows((0..1_000_000).map(row).collect()).item_list());
    sandbox.ok("import items.tsv -o wide");
    let (mut expert, first) = timed(|| sandbox.expert("wide"));
    let answer = timed(|| expert.store(json!({"answer": "accept"}))).1;
    let next = (0..20).map(|_| timed(|| expert.store(json!({"answer": "skip"}))).1).max();
    let (report, mining) = timed(|| sandbox.json("mine wide"));
    println!(
        "  first question {first:.2?}; first answer {answer:.2?}; slowest of 20 more {:.2?}",
        next.unwrap()
    );
    println!("  mine {mining:.2?}, for {} rules; 200 are planted", rule_lines(&report).len());
}
