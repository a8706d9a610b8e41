//! Exploring rules with `?v`, and the edits that come of them.

use serde_json::{Value, json};

use crate::support::sandbox::{Expert, Sandbox, column, rule_lines};
use crate::support::wiki::{couples, entries};

const SPOUSE: &str = "^P26=?v -> P26=?v";
const COUNTRY: &str = "P131/P17=?v -> P17=?v";

fn accept(expert: &mut Expert, rule: &str) -> Value {
    expert.store(json!({"answer": "accept", "rule": rule}))["stored"].clone()
}

/// The lines of a batch with spaces for tabs and without their summaries, sorted.
fn batch(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let text = sandbox.ok(&format!("missing {file} --format quickstatements"));
    let mut lines = Vec::from_iter(
        text.lines().map(|own| own.split("\t/*").next().unwrap().replace('\t', " ")),
    );
    lines.sort();
    lines
}

#[test]
fn answers_name_pairs() {
    let (_endpoint, sandbox) = couples().serve();
    let mut expert = sandbox.expert("json --mode values --save game");
    let question = expert.last["question"].clone();
    assert_eq!(
        json!([question["premise"], question["conclusion"]]),
        json!([["^P26=?v"], ["P26=?v"]])
    );
    assert_eq!(question["sentence"], "If B has A as spouse, must A have B as spouse?");
    assert_eq!(
        (column(&question["examples"], "value").len(), &question["refuting"]),
        (4, &json!(4))
    );
    let refusal = expert.send(json!({"answer": "counterexample", "item": "Q101", "value": "Q150"}));
    assert!(refusal["error"].as_str().unwrap().contains("Did you mean Q100"), "{refusal}");
    expert.store(json!({"answer": "counterexample", "item": "Q101", "value": "Q100"}));
    let conflict = expert.send(json!({"answer": "accept", "rule": SPOUSE}));
    assert_eq!(
        json!([conflict["conflict"]["item"], conflict["conflict"]["value"]]),
        json!(["Q101", "Q100"])
    );
    assert_eq!(sandbox.json(&format!("why game '{SPOUSE}'"))["status"], "refuted");
    let way_out =
        json!({"answer": "exception", "item": "Q101", "value": "item Q100", "lacks": ["spouse"]});
    let stored = expert.store(json!({"answer": "accept", "rule": SPOUSE, "resolve": [way_out]}));
    assert_eq!(stored["stored"]["found"], 3);
    expert.store(json!({"answer": "wrong", "item": "Q103", "value": "Q102", "has": ["^P26=?v"]}));
    // An answer about the item as a whole counts for its pairs too.
    let stored = expert.store(json!({"answer": "exception", "item": "Q105", "lacks": ["P26"]}));
    assert_eq!(
        (entries(&sandbox, "game"), &stored["stored"]["missing"]),
        (vec!["Q107 P26=?v Q106".into()], &json!(1))
    );
    assert_eq!(expert.store(json!({"answer": "undo"}))["stored"]["missing"], 2);
    expert.finish();
    let report = sandbox.json("report game");
    assert_eq!((rule_lines(&report), &report["missing"]), (vec![SPOUSE.into()], &json!(2)));
    assert_eq!(
        json!([report["exceptions"][0]["value"], report["to_check"][0]["value"]]),
        json!(["Q100", "Q102"])
    );
    assert_eq!(sandbox.json(&format!("why game '{SPOUSE}'"))["status"], "entailed");
    assert_eq!(sandbox.expert("game").last["question"]["conclusion"], json!(["P17=?v"]));
}

#[test]
fn one_statement_is_listed_once_whichever_rules_find_it() {
    let (_endpoint, sandbox) = couples().serve();
    let mut expert = sandbox.expert("json --save game");
    let found =
        ["P131 -> P17", COUNTRY, "P131=Q12 -> P17=Q20", "P31=Q5 -> P26", SPOUSE].map(|rule| {
            let stored = accept(&mut expert, rule);
            assert_eq!(stored["missing"], entries(&sandbox, "game").len(), "{rule}");
            stored["found"].clone()
        });
    assert_eq!(json!(found), json!([2, 0, 0, 4, 0]));
    assert!(entries(&sandbox, "game").iter().all(|entry| !entry.ends_with('-')));
    assert_eq!(entries(&sandbox, "game --only P26").len(), 4);
    let switched = expert.send(json!({"answer": "mode", "mode": "values"}));
    assert!(switched["question"].is_object() || switched["done"]["rules"] == 5, "{switched}");
    assert_eq!(sandbox.json("info game")["settings"]["mode"], "values");
}

#[test]
fn a_batch_holds_whole_statements_that_are_safe_to_infer() {
    let mut wiki = couples();
    wiki.add(
        "Q200 P26 Q201 P580=1990-05-00/10 P582=2001-02-03/11 P2842=Q10; Q202 P26 Q203 inferred",
    );
    wiki.add(
        "Q204 P26 Q205; Q205 P26 Q204 deprecated; Q206 P26 Q207 P580=1500-01-01/11/J/1500-01-10",
    );
    wiki.add("Q208 P26 Q209 P580=1980-00-00/9; Q208 P26 Q209 P580=1999-00-00/9; Q210 P26 Q150");
    wiki.add("Q211 P131 Q14; Q14 P17 Q20 P582=1990-00-00/9; Q212 P131 Q15; Q15 P17 Q21 inferred");
    wiki.add("Q213 P11892 ada; Q214 P11892 a\"b; Q215 P11892 bob; Q215 P2003 bob; Q216 P11892 cy; Q216 P2003 other");
    (200..217).for_each(|n| wiki.add(&format!("Q{n} P31 Q5")));
    let (endpoint, sandbox) = wiki.serve();
    let expected = [
        "Q101 P26 Q100 S3452 Q100",
        "Q103 P26 Q102 S3452 Q102",
        "Q105 P26 Q104 S3452 Q104",
        "Q107 P26 Q106 S3452 Q106",
        "Q110 P17 Q20 S3452 Q12",
        "Q111 P17 Q21 S3452 Q13",
        "Q201 P26 Q200 P580 +1990-05-00T00:00:00Z/10 P582 +2001-02-03T00:00:00Z/11 P2842 Q10 S3452 Q200",
        "Q213 P2003 \"ada\" S3452 Q213",
    ];
    let sources = ["json", "rdf", "json --class Q5", "--class Q5", "--class Q5 --sample 20"];
    for (place, data) in sources.into_iter().enumerate() {
        let mut expert = sandbox.expert(&format!("{data} --save game{place}"));
        [SPOUSE, COUNTRY, "P11892=?v -> P2003=?v"]
            .iter()
            .for_each(|rule| _ = accept(&mut expert, rule));
        expert.finish();
        endpoint.take_requests();
        assert_eq!(batch(&sandbox, &format!("game{place}")), expected, "{data}");
        assert_eq!(endpoint.take_requests().is_empty(), place < 3, "{data}");
    }
    assert!(
        sandbox
            .ok("missing game0 --format quickstatements")
            .contains("\t/* implicata: by the rule ^P26=?v -> P26=?v */\n")
    );
    let held = sandbox.json("missing game0")["missing"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|own| own["held"].is_string())
        .count();
    assert_eq!(held, 3);

    // Since the fetch, editors have made one edit and removed one premise.
    endpoint.update(
        "INSERT DATA { wd:Q101 wdt:P26 wd:Q100 } ; DELETE DATA { wd:Q102 wdt:P26 wd:Q103 }",
    );
    assert_eq!(batch(&sandbox, "game3"), expected[2..]);
    let refreshed = sandbox.json("refresh game3");
    assert_eq!(
        json!([
            column(&refreshed["fixed"], "item"),
            refreshed["fixed"][0]["value"],
            refreshed["lapsed"]
        ]),
        json!([["Q101"], "Q100", 1])
    );
    sandbox.expert("game3").store(json!({"answer": "wrong", "item": "Q104", "has": ["P26"]}));
    assert_eq!(batch(&sandbox, "game3"), expected[3..]);
}

#[test]
fn a_sample_is_counted_and_listed_in_the_whole_scope() {
    let (_endpoint, sandbox) = couples().serve();
    let mut expert = sandbox.expert("--class Q5 --sample 30 --mode values --save game");
    while expert.last["question"]["exact"] != true {
        std::thread::sleep(std::time::Duration::from_millis(50));
        expert.send(json!({"answer": "show"}));
    }
    let question = &expert.last["question"];
    assert_eq!(
        json!([question["premise"], question["supporting"], question["refuting"]]),
        json!([["^P26=?v"], 72, 4])
    );
    assert_eq!(column(&question["examples"], "value").len(), 4);
    let sampled = sandbox.items("game");
    let outside =
        [101, 103, 105, 107].into_iter().find(|n| !sampled.contains(&format!("Q{n}"))).unwrap();
    expert.store(json!({"answer": "exception", "item": format!("Q{outside}"), "value": format!("Q{}", outside - 1)}));
    accept(&mut expert, SPOUSE);
    expert.finish();
    assert_eq!(entries(&sandbox, "game").len(), 3);
    assert_eq!(sandbox.json("refresh game")["suspended"], json!([]));
    assert_eq!(entries(&sandbox, "game").len(), 3);
}

#[test]
fn a_guess_becomes_an_edit_only_once_it_is_approved() {
    let (_endpoint, sandbox) = couples().serve();
    for (place, data) in ["json", "--class Q5"].into_iter().enumerate() {
        let (file, mut expert) =
            (format!("game{place}"), sandbox.expert(&format!("{data} --save game{place}")));
        accept(&mut expert, "P131 -> P17");
        let entry = &sandbox.json(&format!("missing {file}"))["missing"][0];
        assert_eq!(
            json!([entry["value"], entry["guess"]["value"], entry["guess"]["label"]]),
            json!([null, "Q20", "item Q20"])
        );
        assert!(entry["guess"]["score"].as_f64() > Some(0.9), "{entry}");
        sandbox.fails(&format!("missing {file} --format quickstatements"), "needs values");
        let value = |item, value| json!({"answer": "value", "item": item, "attribute": "P17", "value": value});
        for (answer, cause) in [
            (value("Q110", "somewhere"), "no value for country"),
            (value("Q110", "Q110"), "another item"),
        ] {
            assert!(expert.send(answer)["error"].as_str().unwrap().contains(cause));
        }
        expert.store(value("Q110", "Q20"));
        expert.store(value("Q111", "Q20"));
        expert.store(value("Q111", "Q30"));
        let lines = batch(&sandbox, &file);
        assert!(
            lines[0].starts_with("Q110 P17 Q20 S3452 ") && lines[1..] == ["Q111 P17 Q30"],
            "{lines:?}"
        );
        expert.store(json!({"answer": "undo"}));
        assert_eq!(entries(&sandbox, &file), ["Q110 P17 Q20", "Q111 P17 Q20"]);
    }
}

#[test]
fn value_rules_are_merged_proposed_and_written_as_shapes() {
    let (_endpoint, sandbox) = couples().serve();
    let mut first = sandbox.expert("json --save first");
    accept(&mut first, SPOUSE);
    accept(&mut first, COUNTRY);
    first.store(
        json!({"answer": "exception", "item": "Q101", "value": "Q100", "lacks": ["P26=?v"]}),
    );
    let mut second = sandbox.expert("json --save second");
    accept(&mut second, SPOUSE);
    second.store(json!({"answer": "counterexample", "item": "Q110", "value": "Q20", "premise": ["P131/P17=?v"], "lacks": ["P17=?v"]}));
    let merged = sandbox.json("merge first second --save both");
    assert_eq!(
        json!([merged["all"][0]["premise"], merged["clashes"][0]["witness"]["value"]]),
        json!([["^P26=?v"], "Q20"])
    );
    assert_eq!(entries(&sandbox, "both").len(), 3);
    let mut third = sandbox.expert("json --background first");
    assert_eq!(third.store(json!({"answer": "undo"}))["stored"]["missing"], 3);

    let proposal = sandbox.json(&format!("propose first '{SPOUSE}'"));
    let steps = proposal["manual_steps"].as_str().unwrap();
    assert!(
        steps.contains("symmetric constraint (Q21510862)")
            && steps.contains("P2303 = Q100")
            && !steps.contains("P2306"),
        "{steps}"
    );
    assert!(
        proposal["talk_page"]
            .as_str()
            .unwrap()
            .contains("if B has A as {{P|P26}}, A should have B as {{P|P26}}")
    );
    assert!(
        sandbox.json(&format!("propose first '{COUNTRY}'"))["complex_constraint"]
            .as_str()
            .unwrap()
            .contains("?_value")
    );
    let shapes = sandbox.ok("report first --format shacl");
    assert!(
        shapes.contains("sh:targetObjectsOf wdt:P26") && shapes.contains("sh:equals wdt:P17"),
        "{shapes}"
    );
    sandbox.fails("report first --format shex", "cannot express");
}
