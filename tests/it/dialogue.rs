//! An answer means what its sender saw, takes effect whole, and can be taken back whole.

use serde_json::json;

use crate::support::sandbox::{Sandbox, column, strings};

const TABLE: &str = ",a,b,c\ng1,1,0,0\ng2,1,0,1\ng3,0,1,1\ng4,1,1,1\n";

#[test]
fn an_undone_rule_leaves_no_trace_in_a_samples_confidences() {
    let item = |n: usize| {
        let lacks = |every, property| {
            if n.is_multiple_of(every) { String::new() } else { format!("; wdt:{property} 1") }
        };
        format!("wd:Q{n} wdt:P31 wd:Q5 ; wdt:P1 1 {} {} .\n", lacks(2, "P3"), lacks(20, "P4"))
    };
    let turtle =
        crate::support::endpoint::PREFIXES.to_owned() + &String::from_iter((100..500).map(item));
    let endpoint = crate::support::endpoint::Endpoint::serve(
        oxigraph::io::RdfFormat::Turtle,
        turtle.as_bytes(),
    );
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    let mut expert = sandbox.expert("--class Q5 --sample 200 --attributes P1 --save file");
    expert.store(json!({"answer": "accept", "rule": "P1 -> P3"}));
    expert.store(json!({"answer": "undo"}));
    expert.store(json!({"answer": "accept", "rule": "P1 -> P4"}));
    let found = sandbox.json("missing file --min-confidence 0.9");
    assert_eq!((&found["total"], &found["exact"]), (&json!(20), &json!(true)));
}

#[test]
fn undoing_an_addition_takes_the_attribute_out() {
    let sandbox = Sandbox::new();
    let rows = (1..60).map(|n| format!("Q{n}\tP1 {}\n", if n > 3 { "P140" } else { "" }));
    sandbox.write("people.tsv", format!("item\tattributes\n{}", String::from_iter(rows)));
    let mut expert = sandbox.expert("people.tsv --attributes P1 --save file");
    assert_eq!(
        strings(
            &expert.store(json!({"answer": "add", "attributes": ["P140"]}))["question"]["conclusion"]
        ),
        ["P140"]
    );
    assert!(!expert.store(json!({"answer": "undo"})).to_string().contains("P140"));
    assert_eq!(strings(&sandbox.json("info file")["explored"]), ["P1"]);
}

#[test]
fn an_answer_is_never_stored_for_a_question_that_was_not_shown() {
    let sandbox = Sandbox::new();
    let (mut first, mut second) = (sandbox.expert("sample --save file"), sandbox.expert("file"));
    let old = first.last["question"]["id"].clone();
    let new = first.store(json!({"answer": "skip"}))["question"]["id"].clone();
    second.send(json!({"answer": "proposals"}));
    for answer in [
        json!({"answer": "accept"}),
        json!({"answer": "undo"}),
        json!({"answer": "skip", "question": old}),
    ] {
        assert!(
            second.send(&answer)["error"].as_str().unwrap().contains("current question"),
            "{answer}"
        );
    }
    second.store(json!({"answer": "skip", "question": new}));
    assert_eq!(sandbox.json("info file")["answers"], 2);
}

#[test]
fn a_conflict_shows_every_clash_and_is_resolved_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", TABLE);
    let mut expert = sandbox.expert("t.csv --mode complete --save file");
    for item in ["g1", "g2"] {
        expert.store(
            json!({"answer": "counterexample", "item": item, "premise": ["a"], "lacks": ["b"]}),
        );
    }
    let mut accept = json!({"answer": "accept", "rule": "a -> b"});
    assert_eq!(column(&expert.send(&accept)["conflict"]["clashes"], "item"), ["g1", "g2"]);
    accept["resolve"] = json!([{"answer": "undo", "number": 1}]);
    assert_eq!(expert.send(&accept)["conflict"]["item"], "g2");
    let shown = sandbox.pipe("explore file", "r a -> b\n1\n\n");
    assert!(shown.contains("2 clashes"), "{shown}");
    assert_eq!(sandbox.json("info file")["answers"], 2);
    accept["resolve"] = json!([{"answer": "undo", "number": 1}, {"answer": "exception", "item": "g2", "lacks": ["b"]}]);
    assert_eq!(expert.store(accept)["stored"]["number"], 5);
    assert_eq!(column(&sandbox.json("missing file")["missing"], "item"), ["g1"]);
}

#[test]
fn a_rule_is_accepted_once() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", TABLE);
    let mut expert = sandbox.expert("t.csv");
    expert.store(json!({"answer": "accept", "rule": "a -> b"}));
    assert_eq!(
        expert.send(json!({"answer": "accept", "rule": "a -> b"}))["error"],
        "answer 1 has accepted that rule already"
    );
    expert.store(json!({"answer": "accept", "rule": "a -> b, c"}));
    expert.store(json!({"answer": "undo", "number": 1}));
    assert_eq!(expert.send(json!({"answer": "why", "rule": "a -> b"}))["why"]["status"], "open");
}

#[test]
fn whatever_is_printed_as_a_rule_reads_back() {
    let sandbox = Sandbox::new();
    for (printed, plain) in [
        ("Instagram username (P2003) → Facebook username (P2013)", "P2003 -> P2013"),
        ("(all) → official website", "-> P856"),
    ] {
        assert_eq!(
            sandbox.ok(&format!("check sample '{printed}'")),
            sandbox.ok(&format!("check sample '{plain}'"))
        );
    }
    sandbox.write("odd.csv", "name,\"a, b\",x->y,\"say \"\"hi\"\"\",(all),# no,f (g)\ng1,1,1,1,1,1,1\ng2,0,1,1,0,1,0\ng3,0,0,1,1,0,0\ng4,0,0,0,0,1,1\n");
    for mine in [
        "sample --rules luxenburger --top 8",
        "sample --rules concise",
        "odd.csv --rules canonical",
    ] {
        let report = sandbox.ok(&format!("mine {mine}"));
        let lines = report.lines().skip_while(|line| !line.ends_with("  rule"));
        let column = lines.clone().next().unwrap().len() - "rule".len();
        sandbox.write(
            "rules.txt",
            String::from_iter(lines.skip(1).map(|line| format!("{}\n", &line[column..]))),
        );
        let read = sandbox.json(&format!(
            "check {} rules.txt --min-confidence 0",
            mine.split(' ').next().unwrap()
        ));
        let ids =
            |report: &serde_json::Value| crate::support::sandbox::column(&report["rules"], "id");
        assert_eq!(ids(&read), ids(&sandbox.json(&format!("mine {mine}"))));
    }
}

#[test]
fn check_and_background_take_the_same_explorations() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", TABLE);
    sandbox.write("b.csv", TABLE.replace('g', "h"));
    sandbox.expert("a.csv --save a").store(json!({"answer": "accept", "rule": "b -> c"}));
    for command in ["check b.csv a", "explore b.csv --background a"] {
        sandbox.fails(command, "--any-scope");
        sandbox.ok(&format!("{command} --any-scope"));
    }
}
