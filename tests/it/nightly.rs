//! Following given rules through time.

use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;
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
        sandbox.fails(&format!("{command} --format svg"), "Choose one of those");
        sandbox.fails(&format!("{command} -o past"), "is the input");
        assert_eq!(before, sandbox.read("past"));
        assert_eq!(moves(&sandbox.json(&command)), expected(), "{source}");
        assert!(sandbox.ok(&format!("{command} --format html")).contains("<polyline"));
        assert!(
            sandbox.ok(&format!("{command} --format wikitext")).contains("|| 20 || ████ || 19 ||")
        );
        sandbox.fails("nightly rules.txt --where P18 --history past", "another scope");
        sandbox.fails(&format!("nightly {source} --history rules.txt"), "no history");
    }
}

#[test]
fn a_history_of_version_1_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.txt", "P227 -> P214");
    sandbox.write("rules.history", &include_bytes!("../fixtures/version-1.history")[..]);
    sandbox.write("today.tsv", "item\tattributes\nQ1\tP227 P214\nQ2\tP227\nQ3\tP227\n");
    let report = sandbox.json("nightly rules.txt today.tsv");
    assert_eq!(moves(&report), json!([2, 2, ["Q1"], [], [], ["Q3"]]));
    assert_eq!(report["history"].as_array().unwrap().len(), 2);
}

/// An item list in which the items below `against` break `P227 -> P214`.
fn authors_list(items: u32, against: u32) -> String {
    let row = |n| format!("Q{}\tP227{}\n", n + 1, if n < against { "" } else { " P214" });
    format!("item\tattributes\n{}", String::from_iter((0..items).map(row)))
}

#[test]
fn one_run_writes_several_formats_and_can_raise_an_alarm() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.txt", "P227 -> P214");
    sandbox.write("today.tsv", authors_list(50, 2));
    sandbox.fails("nightly rules.txt today.tsv -o rules.history --format json", "is the input");
    assert!(sandbox.ok("nightly rules.txt today.tsv").contains("Still against"));
    sandbox.write("today.tsv", authors_list(50, 5));
    let code =
        |options| sandbox.run(&format!("nightly rules.txt today.tsv {options}"), "").status.code();
    assert_eq!(
        [code("--dry-run --max-new 3"), code("--max-new 2 -o a.html -o a.wiki")],
        [Some(0), Some(1)]
    );
    for name in ["a.html", "a.wiki"] {
        assert!(String::from_utf8(sandbox.read(name)).unwrap().contains("3 newly broken"));
    }
    assert_eq!(sandbox.json("nightly rules.txt today.tsv")["history"].as_array().unwrap().len(), 3);
}

#[test]
fn a_bad_night_leaves_the_history_sound() {
    let (sandbox, command) = (Sandbox::new(), "nightly rules.txt today.tsv");
    sandbox.write("rules.txt", "P227 -> P214");
    sandbox.write("today.tsv", authors_list(50, 2));
    sandbox.ok(command);
    let lock = std::fs::File::open(sandbox.path(".rules.history.lock")).unwrap();
    lock.lock().unwrap();
    sandbox.fails(command, "another run");
    lock.unlock().unwrap();
    sandbox.write("today.tsv", authors_list(9, 0));
    sandbox.fails(command, "apply to 9 items, against 50");
    sandbox.ok(&format!("{command} --force --dry-run"));

    sandbox.write("today.tsv", authors_list(50, 3));
    sandbox.write("rules.txt", "P227 -> P2140");
    let text = sandbox.ok(command);
    assert!(
        text.contains("typing error") && text.contains("1 rule that this one does not"),
        "{text}"
    );
    sandbox.write("rules.txt", "P227 -> P214");
    assert_eq!(moves(&sandbox.json(command)), json!([2, 3, [], [], [], ["Q3"]]));
}

#[test]
fn an_exploration_is_refreshed_from_a_newer_file() {
    let sandbox = Sandbox::new();
    sandbox.write("old.tsv", authors_list(50, 3));
    sandbox.write("new.tsv", authors_list(50, 1));
    sandbox.write("other.tsv", authors_list(9, 0));
    sandbox.pipe("explore old.tsv --save game", "r P227 -> P214\n");
    let before = sandbox.read("game");
    sandbox.fails("refresh game", "NEW.snapshot");
    sandbox.fails("refresh game other.tsv", "lacks most of its items");
    sandbox.fails("refresh game new.tsv --format svg", "Choose one of those");
    assert_eq!(before, sandbox.read("game"));
    let table = sandbox.ok("refresh game new.tsv --format csv");
    assert_eq!(table.lines().filter(|line| line.contains(",fixed,")).count(), 2, "{table}");
    assert!(sandbox.ok("missing game").starts_with("1 missing statement"));
}
