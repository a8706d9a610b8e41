//! Experts who worked apart.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, strings};

const TABLE: &str = "name,a,b,c,d,e\none,x,x,x,x,x\ntwo,x,,,,\nthree,,,,x,\nfour,,x,,,\n";

fn explore(sandbox: &Sandbox, arguments: &str, answers: &[Value]) {
    let mut expert = sandbox.expert(arguments);
    answers.iter().for_each(|answer| _ = expert.store(answer.clone()));
    expert.finish();
}

fn accept(rule: &str) -> Value {
    json!({"answer": "accept", "rule": rule})
}

fn rules(claims: &Value) -> Vec<String> {
    let rule = |claim: &Value| {
        format!(
            "{}>{}",
            strings(&claim["premise"]).concat(),
            strings(&claim["conclusion"]).concat()
        )
    };
    claims.as_array().unwrap().iter().map(rule).collect()
}

#[test]
fn agreement_and_clashes_go_by_what_follows() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", TABLE);
    let lacks = |item, has, lacks| json!({"answer": "counterexample", "item": item, "premise": [has], "lacks": [lacks]});
    explore(
        &sandbox,
        "t.csv --save first --expert A",
        &[accept("c -> d"), accept("d -> e"), accept("a -> b"), accept("b -> a")],
    );
    explore(
        &sandbox,
        "t.csv --save second",
        &[accept("c -> e"), lacks("three", "d", "e"), accept("a, b -> c")],
    );
    explore(&sandbox, "t.csv --save third", &[accept("c -> e, d"), lacks("two", "a", "c")]);

    let merged = sandbox.json("merge first second third --save all");
    assert_eq!(merged["experts"], json!(["A", "second", "third"]));
    assert_eq!(rules(&merged["all"]), ["c>e"]);
    assert_eq!(rules(&merged["some"]), ["c>d", "a>b", "b>a"]);
    // No one expert refutes the first: it takes a rule of one and a counterexample of another.
    assert_eq!(rules(&merged["clashes"]), ["ab>c", "d>e"]);
    assert_eq!(
        [&merged["clashes"][0]["witness"]["item"], &merged["clashes"][1]["refuted_by"][0]],
        ["two", "second"]
    );

    let report = sandbox.json("report all");
    assert_eq!(rules(&report["rules"]), ["c>e"]);
    assert_eq!(
        ["counterexamples", "proposals"].map(|key| report[key].as_array().unwrap().len()),
        [2, 5]
    );
    let mut expert = sandbox.expert("all");
    let number = |place: usize| &report["proposals"][place]["number"];
    assert!(expert.send(json!({"answer": "confirm", "number": number(4)}))["conflict"].is_object());
    expert.store(json!({"answer": "confirm", "number": number(0)}));
    expert.store(json!({"answer": "reject", "number": number(1)}));
    assert!(expert.send(json!({"answer": "confirm", "number": number(1)}))["error"].is_string());
    assert_eq!(
        expert.send(json!({"answer": "proposals"}))["proposals"].as_array().unwrap().len(),
        3
    );
    assert_eq!(rules(&sandbox.json("report all")["rules"]), ["c>e", "c>d"]);
    for pending in [4, 5] {
        expert.store(json!({"answer": "undo"}));
        assert_eq!(sandbox.json("report all")["proposals"].as_array().unwrap().len(), pending);
    }
}

#[test]
fn rules_of_a_narrower_scope_are_not_merged_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", TABLE);
    explore(&sandbox, "t.csv --save wide", &[]);
    explore(&sandbox, "t.csv --where a --save narrow", &[accept("b -> c")]);
    sandbox.fails("merge wide narrow", "--any-scope");
    assert_eq!(rules(&sandbox.json("merge narrow wide")["some"]), ["b>c"]);
    sandbox.fails("merge wide narrow --any-scope --save wide", "never overwritten");
}

#[test]
fn an_object_that_is_described_in_two_ways_is_kept_twice() {
    let sandbox = Sandbox::new();
    for (file, has) in [("first", "a"), ("second", "b")] {
        let described = json!({"answer": "counterexample", "item": "it", "has": [has]});
        explore(&sandbox, &format!("--blank --attributes a,b --save {file}"), &[described]);
    }
    assert_eq!(sandbox.json("merge first second --save both")["disputed"], json!(["it"]));
    assert_eq!(sandbox.json("report both")["counterexamples"][1]["item"], "it (second)");
}

#[test]
fn only_what_an_expert_still_holds_and_the_data_allows_is_merged() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", TABLE);
    sandbox.write("newer.csv", TABLE.replace("two,x,,", "two,x,x,"));
    let against =
        json!({"answer": "counterexample", "item": "two", "premise": ["a"], "lacks": ["b"]});
    let excuse = json!({"answer": "exception", "item": "two", "lacks": ["b"]});
    explore(&sandbox, "t.csv --save relented", &[against.clone(), excuse, accept("a -> b")]);
    explore(&sandbox, "t.csv --save plain", &[accept("a -> b")]);
    assert_eq!(rules(&sandbox.json("merge relented plain")["all"]), ["a>b"]);

    explore(&sandbox, "t.csv --save old", &[against]);
    explore(&sandbox, "newer.csv --save new", &[]);
    assert_eq!(sandbox.json("merge new old --any-scope --save both")["left_out"], 1);
    assert_eq!(sandbox.json("why both 'a -> b'")["status"], "open");
    explore(&sandbox, "t.csv --closed-world --save closed", &[]);
    sandbox.fails("merge closed plain", "mean different things");
}
