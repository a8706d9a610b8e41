//! Nothing that we export contradicts an item, or damages a constraint.

use serde_json::{Value, json};

use crate::support::endpoint::Endpoint;
use crate::support::sandbox::{Sandbox, column};

fn statement(value: &str, rank: &str) -> Value {
    json!({"rank": rank, "mainsnak": {"snaktype": "value", "datavalue": {"value": {"id": value}}}})
}

/// Thirty towns in Q155 with two industries each. Q200 has that country as deprecated, Q201 has
/// another, and Q202 has none.
fn towns(further: &[Value]) -> Sandbox {
    let town = |n: u32| {
        let mut claims = json!({"P131": [statement("Q9", "normal")]});
        match n {
            200 => claims["P17"] = json!([statement("Q155", "deprecated")]),
            201 => {
                (claims["P17"], claims["P452"]) =
                    (json!([statement("Q45", "normal")]), json!([statement("Q2", "normal")]))
            }
            202 => {}
            _ => {
                (claims["P17"], claims["P452"]) = (
                    json!([statement("Q155", "normal")]),
                    json!([statement("Q1", "normal"), statement("Q2", "normal")]),
                )
            }
        }
        json!({"id": format!("Q{n}"), "claims": claims})
    };
    let lines = (100..130).chain(200..203).map(town).chain(further.iter().cloned());
    let sandbox = Sandbox::new();
    sandbox.write("towns.ndjson", lines.map(|line| format!("{line}\n")).collect::<String>());
    sandbox.ok(
        "import towns.ndjson --attributes P17=Q155,P17=Q45,P37=Q5146,P452=Q1 -o towns.snapshot",
    );
    sandbox
}

fn accept(sandbox: &Sandbox, data: &str, rules: &[&str]) -> Value {
    let mut expert = sandbox.expert(&format!("{data} --save file"));
    let stored = |rule| expert.store(json!({"answer": "accept", "rule": rule}))["stored"].take();
    rules.iter().map(stored).collect::<Vec<_>>().pop().unwrap()
}

#[test]
fn entries_that_contradict_their_item_are_held() {
    let sandbox = towns(&[]);
    assert_eq!(accept(&sandbox, "towns.snapshot", &["P131 -> P17=Q155"])["missing"], 3);
    let list = sandbox.json("missing file");
    let entries = list["missing"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(entries.map(|entry| [
            &entry["item"],
            &entry["value"],
            &entry["held"]
        ]))),
        json!([
            ["Q202", "Q155", null],
            ["Q200", "Q155", "deprecated"],
            ["Q201", "Q155", "other value"]
        ])
    );
    assert!(sandbox.ok("missing file").starts_with("3 missing statements"));
    assert_eq!(sandbox.statements("file"), ["Q202 P17 Q155"]);
    assert_eq!(
        column(&sandbox.json("missing file --only P17")["missing"], "item"),
        ["Q202", "Q200", "Q201"]
    );
}

#[test]
fn what_follows_from_a_held_entry_is_held_and_a_second_value_may_be_usual() {
    let sandbox = towns(&[]);
    accept(
        &sandbox,
        "towns.snapshot",
        &["P131 -> P17=Q155", "P17=Q155 -> P37=Q5146", "P452 -> P452=Q1"],
    );
    let batch = sandbox.ok("missing file --format quickstatements");
    assert!(batch.contains("Q202\tP37\tQ5146") && batch.contains("Q201\tP452\tQ1"), "{batch}");
    assert!(!batch.contains("Q200") && !batch.contains("Q201\tP37"), "{batch}");
}

#[test]
fn two_values_for_one_place_are_both_held() {
    let sandbox = towns(&[]);
    accept(&sandbox, "towns.snapshot", &["P131 -> P17=Q155", "P131 -> P17=Q45"]);
    assert_eq!(sandbox.ok("missing file --format quickstatements"), "");
}

const RANKED: &str = "
wd:Q1 wdt:P131 wd:Q9 ; wdt:P17 wd:Q155 .
wd:Q2 wdt:P131 wd:Q9 ; p:P17 [ ps:P17 wd:Q155 ; wikibase:rank wikibase:DeprecatedRank ] .
wd:Q3 wdt:P131 wd:Q9 .
wd:Q4 wdt:P131 wd:Q9 .";

#[test]
fn data_without_ranks_is_checked_at_the_endpoint_or_says_that_it_was_not() {
    let endpoint = Endpoint::turtle(RANKED);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox
        .write("list", "item\tattributes\nQ1\tP131 P17 P17=Q155\nQ2\tP131\nQ3\tP131\nQ4\tP131\n");
    accept(&sandbox, "list", &["P131 -> P17=Q155"]);
    endpoint.update("INSERT DATA { wd:Q4 wdt:P17 wd:Q45 }");
    assert_eq!(sandbox.statements("file"), ["Q3 P17 Q155"]);
    sandbox.ok("cache clear");
    let output = sandbox.run("missing file --format quickstatements --offline", "");
    assert!(String::from_utf8_lossy(&output.stderr).contains("could not be checked"));
}

#[test]
fn fetches_and_full_rdf_record_deprecated_statements() {
    let endpoint = Endpoint::turtle(RANKED);
    for data in ["fetch --where P131", "import dump.ttl"] {
        let sandbox = Sandbox::with_endpoint(&endpoint.url);
        sandbox.write("dump.ttl", format!("{}{RANKED}", crate::support::endpoint::PREFIXES));
        sandbox.ok(&format!("{data} --attributes P17=Q155 -o data"));
        accept(&sandbox, "data", &["P131 -> P17=Q155"]);
        let last = &sandbox.json("missing file --offline")["missing"][2];
        assert_eq!([&last["item"], &last["held"]], ["Q2", "deprecated"], "{data}");
    }
}

fn property(id: &str, kind: &str, rank: &str) -> Value {
    let mut constraint = statement(kind, rank);
    constraint["qualifiers"] = json!({"P2306": [statement("P625", "normal")["mainsnak"]]});
    json!({"id": id, "claims": {"P2302": [constraint]}})
}

#[test]
fn a_constraint_batch_comes_only_where_it_cannot_touch_another_constraint() {
    let draft = |properties: &[Value], rule: &str| {
        towns(properties).json(&format!("propose towns.snapshot '{rule}'"))
    };
    let clean = [property("P131", "Q21503250", "normal")];
    let safe = draft(&clean, "P131 -> P17");
    assert_eq!(safe["quickstatements"], "P131\t!P2302\tQ21503247\tP2306\tP17");
    assert_eq!(safe["exists"], false);
    for (unsafe_draft, exists) in [
        (draft(&clean, "P131 -> P17, P452"), json!(false)),
        (draft(&[property("P131", "Q21503247", "normal")], "P131 -> P17"), json!(false)),
        (draft(&[property("P131", "Q21503247", "deprecated")], "P131 -> P17"), json!(false)),
        (draft(&[property("P452", "Q21503247", "normal")], "P131 -> P17"), Value::Null),
        (draft(&[], "P131 -> P17"), Value::Null),
    ] {
        assert_eq!(
            [&unsafe_draft["quickstatements"], &unsafe_draft["exists"]],
            [&Value::Null, &exists]
        );
        assert!(unsafe_draft["manual_steps"].as_str().unwrap().contains("P2306 = P17"));
    }
}

#[test]
fn a_proposal_rests_on_the_constraints_that_the_endpoint_has_now() {
    let endpoint = Endpoint::turtle(RANKED);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("fetch --where P17 -o data");
    let draft = || sandbox.json("propose data 'P17 -> P131'");
    assert_eq!(draft()["exists"], Value::Null);
    endpoint.update("INSERT DATA { wd:P17 p:P2302 [ ps:P2302 wd:Q21503250 ] }");
    assert!(draft()["quickstatements"].is_string());
    endpoint.update("INSERT DATA { wd:P17 p:P2302 [ ps:P2302 wd:Q21503247 ; pq:P2306 wd:P131 ; pq:P2316 wd:Q62026391 ] }");
    assert_eq!([&draft()["exists"], &draft()["quickstatements"]], [&json!(true), &Value::Null]);
}

#[test]
fn the_talk_page_says_what_speaks_against_the_rule() {
    let sandbox = towns(&[]);
    let against = json!({"answer": "counterexample", "premise": ["P131"], "lacks": ["P17"]});
    sandbox.expert("towns.snapshot --save file").store(against);
    sandbox.ok("propose file 'P131 -> P17' -o talk.wiki");
    let talk = String::from_utf8(sandbox.read("talk.wiki")).unwrap();
    assert!(
        talk.contains("own answers refute this rule") && !talk.contains("exceptions: none"),
        "{talk}"
    );
    let rare = sandbox.json("propose file 'P131 -> P17=Q45'");
    assert_eq!([&rare["objection"], &rare["talk_page"]], [&json!("mostly_broken"), &Value::Null]);
    sandbox.write("people", "item\tattributes\nQ1\tP106 P91 P570\n");
    assert_eq!(sandbox.json("propose people 'P106 -> P91'")["objection"], "sensitive");
    assert_eq!(sandbox.json("propose people 'P106 -> P570'")["objection"], "death");
}

/// Forty children, each with a father and a mother who both name it. Q1 names no father.
fn families() -> Sandbox {
    let family = |n: u32| {
        let (father, mother) = (100 + n, 200 + n);
        let named = if n == 1 { String::new() } else { format!("Q{n}\tP22\tQ{father}\n") };
        format!("{named}Q{n}\tP25\tQ{mother}\nQ{father}\tP40\tQ{n}\nQ{mother}\tP40\tQ{n}\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write("families.tsv", String::from_iter((1..=40).map(family)));
    sandbox
}

#[test]
fn a_mother_is_never_exported_as_a_father() {
    let sandbox = families();
    accept(&sandbox, "families.tsv", &["^P40=?v -> P22=?v"]);
    let list = sandbox.json("missing file");
    let mothers =
        list["missing"].as_array().unwrap().iter().filter(|own| own["held"] == "other role");
    assert_eq!(mothers.count(), 40);
    assert!(sandbox.statements("file").iter().all(|line| !line.contains("P22 Q2")));
}

#[test]
fn entries_that_are_held_for_one_cause_stand_together() {
    let sandbox = families();
    let rows = String::from_utf8(sandbox.read("families.tsv")).unwrap();
    sandbox.write("families.tsv", rows + "Q300\tP40\tQ20\n");
    accept(&sandbox, "families.tsv", &["^P40=?v -> P22=?v"]);
    let text = sandbox.ok("missing file");
    let causes = ["has another value]", "under another property]"];
    assert_eq!(causes.map(|cause| text.matches(cause).count()), [1, 1], "{text}");
}

#[test]
fn a_question_whose_values_have_another_role_is_weak_and_says_so() {
    let (sandbox, mut seen) = (families(), 0);
    let mut expert = sandbox.expert("families.tsv --mode values --save file");
    let mut question =
        expert.store(json!({"answer": "add", "attributes": ["P25=Q201"]}))["question"].take();
    while !question.is_null() {
        if question["premise"] == json!(["^P40=?v"]) {
            assert!(
                question["weak"] == true
                    && question["caution"].as_str().unwrap().contains("probably false")
            );
            seen += 1;
        }
        question = expert.store(json!({"answer": "skip"}))["question"].take();
    }
    assert_eq!(seen, 2);
}

#[test]
fn a_typed_value_must_suit_its_property() {
    let sandbox = Sandbox::new();
    let mut expert = sandbox.expert("sample --save file");
    let mut approve = |attribute, value| {
        expert.send(
            json!({"answer": "value", "item": "Q1420893", "attribute": attribute, "value": value}),
        )["error"]
            .is_null()
    };
    assert!(
        !approve("P2397", "Q42")
            && !approve("P2397", "https://youtube.com/a")
            && !approve("P856", "example.org")
    );
    assert!(approve("P856", "https://example.org/shop"));
    assert_eq!(sandbox.statements("file"), ["Q1420893 P856 \"https://example.org/shop\""]);
}
