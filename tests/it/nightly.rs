//! Following given rules through time.

use serde_json::{Value, json};

use crate::worklists::authors;

const EDITS: &str = "INSERT DATA { wd:Q100 wdt:P214 1 } ;
    DELETE WHERE { wd:Q101 wdt:P227 ?a . wd:Q102 wdt:P31 ?b . wd:Q150 wdt:P214 ?c . wd:Q151 wdt:P214 ?d }";

fn moves(report: &Value) -> Value {
    assert_eq!(report["rules"].as_array().unwrap().len(), 1);
    let rule = &report["rules"][0];
    json!([
        rule["old"]["refuting"],
        rule["new"]["refuting"],
        rule["fixed"],
        rule["premise_gone"],
        rule["left"],
        rule["newly_refuting"]
    ])
}

fn expected() -> Value {
    json!([20, 19, ["Q100", "Q101"], ["Q101"], ["Q102"], ["Q150", "Q151"]])
}

#[test]
fn a_diff_follows_just_the_given_rules() {
    let (endpoint, sandbox) = authors();
    sandbox.write("rules.txt", "P227 -> P214");
    sandbox.ok("fetch --class Q5 -o old");
    sandbox.pipe("explore old --save game", "r P227 -> P214\n");
    endpoint.update(EDITS);
    sandbox.ok("fetch --class Q5 -o new");
    for command in ["diff game new", "diff old new --rules rules.txt", "diff old new --rules game"]
    {
        assert_eq!(moves(&sandbox.json(command)), expected(), "{command}");
    }
    let text = sandbox.ok("diff game new");
    assert!(
        text.starts_with("1 rule: 1 fixed, 2 newly broken") && text.contains("Author 50 (Q150)"),
        "{text}"
    );
    sandbox.fails("diff old new --rules rulez.txt", "no file of rules");
}

#[test]
fn a_nightly_run_keeps_its_history() {
    for source in ["game", "rules.txt --class Q5", "rules.txt --class Q5 --sample 10"] {
        let (endpoint, sandbox) = authors();
        sandbox.write("rules.txt", "P227 -> P214");
        sandbox.pipe("explore --class Q5 --save game", "r P227 -> P214\n");
        let command = format!("nightly {source} --history past");
        assert!(sandbox.ok(&command).contains("first run"));
        endpoint.update(EDITS);
        let before = sandbox.read("past");
        sandbox.fails(&format!("{command} --format svg"), "needs a lattice");
        sandbox.fails(&format!("{command} -o past"), "is the input");
        assert_eq!(before, sandbox.read("past"));
        assert_eq!(moves(&sandbox.json(&command)), expected(), "{source}");
        assert!(sandbox.ok(&format!("{command} --format html")).contains("<polyline"));
        assert!(
            sandbox.ok(&format!("{command} --format wikitext")).contains("|| 20 || █▁▁▁ || 19 ||")
        );
        sandbox.fails("nightly rules.txt --where P18 --history past", "another scope");
        sandbox.fails(&format!("nightly {source} --history rules.txt"), "no history");
    }
}

#[test]
fn a_history_of_version_1_goes_on() {
    let sandbox = crate::support::sandbox::Sandbox::new();
    sandbox.write("rules.txt", "P227 -> P214");
    sandbox.write("rules.history", &include_bytes!("../fixtures/version-1.history")[..]);
    sandbox.write("today.tsv", "item\tattributes\nQ1\tP227 P214\nQ2\tP227\nQ3\tP227\n");
    let report = sandbox.json("nightly rules.txt today.tsv");
    assert_eq!(moves(&report), json!([2, 2, ["Q1"], [], [], ["Q3"]]));
    assert_eq!(report["history"].as_array().unwrap().len(), 2);
}
