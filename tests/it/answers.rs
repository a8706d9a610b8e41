//! What each answer does, through `explore --json`.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, column, strings};

/// Q1 to Q60 have P1; all but the first three have P2; Q4 lacks P3, and the rest have it.
fn people() -> Sandbox {
    let row = |n| match n {
        1..=3 => format!("Q{n}\tP1 P31=Q5\n"),
        4 => format!("Q{n}\tP1 P2 P140 P31=Q5\n"),
        5..=60 => format!("Q{n}\tP1 P2 P3 P140 P106 P106=Q7 P31=Q5\n"),
        _ => format!("Q{n}\tP4 P31=Q6\n"),
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "people.tsv",
        format!("item\tattributes\n{}", (1..=200).map(row).collect::<String>()),
    );
    sandbox
}

fn accept(rule: &str) -> Value {
    json!({"answer": "accept", "rule": rule})
}

fn against(item: &str, premise: &str, lacks: &str) -> Value {
    json!({"answer": "counterexample", "item": item, "premise": [premise], "lacks": [lacks]})
}

#[test]
fn chains_conflicts_and_their_ways_out() {
    let sandbox = people();
    let mut expert = sandbox.expert("people.tsv --save file --expert Ada");
    expert.store(accept("P1 -> P2"));
    expert.store(accept("P4 -> P1"));
    expert.store(accept("P2 -> P3"));
    let conflict = &expert.send(against("Q1", "P1", "P3"))["conflict"];
    assert_eq!(
        (&conflict["answers"], &conflict["exceptions"]),
        (&json!([1, 3]), &json!(["P2", "P3"]))
    );
    assert_eq!(sandbox.json("info file")["answers"], 3);

    let missing = sandbox.json("missing file");
    let entry = missing["missing"]
        .as_array()
        .unwrap()
        .iter()
        .find(|e| e["item"] == "Q1" && e["attribute"] == "P3");
    assert_eq!(
        entry.unwrap()["because"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| &step["answer"])
            .collect::<Vec<_>>(),
        [1, 3]
    );

    assert_eq!(
        expert.store(json!({"answer": "exception", "item": "q1", "lacks": ["P2"]}))["stored"]["found"],
        -2
    );
    expert.store(against("Q1", "P1", "P3"));
    assert!(expert.send(json!({"answer": "undo", "number": 4}))["conflict"].is_object());
    let reopened = &expert.store(json!({"answer": "undo", "number": 3}))["stored"]["reopened"];
    assert_eq!(*reopened, json!([{"premise": ["P2"], "conclusion": ["P3"]}]));

    let why = |rule: &str| sandbox.json(&format!("why file '{rule}'"));
    assert_eq!(
        (&why("P4 -> P2")["status"], &why("P4 -> P2")["answers"]),
        (&json!("entailed"), &json!([1, 2]))
    );
    assert_eq!(why("P1 -> P3")["parts"][0]["witness"]["item"], "Q1");
    assert_eq!(why("P2 -> P3")["status"], "open");
    assert_eq!(why("P106=Q7 -> P106")["status"], "entailed");
    assert!(String::from_utf8_lossy(&sandbox.read("file")).contains(r#""expert":"Ada""#));
}

#[test]
fn bad_answers_are_refused_with_the_reason_and_store_nothing() {
    let sandbox = people();
    let mut expert = sandbox.expert("people.tsv --save file");
    for (answer, reason) in [
        (against("Q100", "P1", "P2").to_string(), "does not have P1"),
        (against("Q5", "P1", "P2").to_string(), "Q5 has P2"),
        (against("Q999", "P1", "P2").to_string(), "no item \"Q999\""),
        (accept("P1 -> P77").to_string(), "unknown attribute"),
        (accept("P1 P2").to_string(), "no arrow"),
        (r#"{"answer": "accept", "conclusions": ["P1"]}"#.into(), "unknown field"),
        (r#"{"answer": "accept", "conclusion": ["P140"]}"#.into(), "choose from"),
        (r#"{"answer": "wrong", "item": "Q1", "has": ["P2"]}"#.into(), "does not say"),
        (r#"{"answer": "undo"}"#.into(), "nothing to undo"),
        (r#"{"answer": "undo", "number": 0}"#.into(), "no answer 0"),
        ("yes".into(), "one JSON object"),
        (String::new(), "one JSON object"),
    ] {
        let reply = expert.send(&answer);
        assert!(
            reply["error"].as_str().is_some_and(|error| error.contains(reason)),
            "{answer}: {reply}"
        );
    }
    assert_eq!(sandbox.json("info file")["answers"], 0);
}

#[test]
fn the_report_keeps_each_kind_of_finding_apart() {
    let sandbox = people();
    let mut expert = sandbox.expert("people.tsv --save file");
    expert.store(json!({"answer": "skip"}));
    expert.store(against("Q4", "P2", "P3"));
    expert.store(accept("P1 -> P2"));
    expert.store(accept("P1, P4 -> P2"));
    expert.store(json!({"answer": "exception", "item": "Q1", "lacks": ["P2"]}));
    expert.store(json!({"answer": "wrong", "item": "Q2", "has": ["P1"]}));
    let report = sandbox.json("report file");
    assert_eq!(
        ["rules", "basis", "skipped"].map(|key| report[key].as_array().unwrap().len()),
        [2, 1, 1]
    );
    assert_eq!(
        ["counterexamples", "exceptions", "to_check"].map(|key| column(&report[key], "item")),
        [["Q4"], ["Q1"], ["Q2"]]
    );
    // Counts describe the data as recorded, whatever was answered.
    assert_eq!((&report["rules"][0]["refuting"], &report["complete"]), (&json!(3), &json!(false)));
    assert_eq!(column(&sandbox.json("missing file")["missing"], "item"), ["Q3"]);
}

#[test]
fn background_rules_are_retractable_answers_that_keep_their_scope() {
    let sandbox = people();
    sandbox.write(
        "rules.txt",
        "\u{feff}My rules\r\n\r\n# first\r\np1 -> P2 # why\r\n\"P2, P1 -> P3\"\r\nP1 -> P999\r\n",
    );
    let mut expert = sandbox.expert("people.tsv --class Q5 --background rules.txt --save humans");
    assert_eq!(
        expert.send(json!({"answer": "why", "rule": "P1 -> P3"}))["why"]["status"],
        "entailed"
    );
    expert.store(json!({"answer": "undo", "number": 2}));
    expert.finish();
    sandbox.ok("explore humans --background rules.txt");
    assert_eq!(sandbox.json("report humans")["rules"].as_array().unwrap().len(), 1);

    sandbox.fails("explore people.tsv --background humans --save all", "--any-scope");
    sandbox.ok("explore people.tsv --background humans --any-scope --save all");
    sandbox.ok("explore people.tsv --class Q5 --where P2 --background humans --save some");
    assert_eq!(sandbox.json("why some 'P1 -> P2'")["status"], "entailed");

    sandbox.write("bad.txt", "P1 -> P2\nP2 P3\n");
    sandbox.fails("explore people.tsv --background bad.txt --save none", "line 2");
    sandbox.fails(
        "explore people.tsv --closed-world --background rules.txt --save none",
        "Q1 has P1 but lacks P2",
    );
    assert!(!sandbox.path("none").exists());
}

/// Every conclusion that is asked when all questions are skipped.
fn conclusions(sandbox: &Sandbox, arguments: &str) -> Vec<(Vec<String>, String)> {
    let (mut expert, mut asked) = (sandbox.expert(arguments), Vec::new());
    while let Some(question) = expert.last.get("question") {
        asked.extend(
            strings(&question["conclusion"])
                .into_iter()
                .map(|m| (strings(&question["premise"]), m)),
        );
        expert.store(json!({"answer": "skip"}));
    }
    asked
}

#[test]
fn sensitive_properties_and_tautologies_are_not_proposed() {
    let sandbox = people();
    let asks =
        |arguments, id: &str| conclusions(&sandbox, arguments).iter().any(|asked| asked.1 == id);
    assert!(!asks("people.tsv", "P140") && !asks("people.tsv", "P31=Q5"));
    assert!(
        asks("people.tsv --include-sensitive", "P140")
            && asks("people.tsv --attributes P1,P140", "P140")
    );
    for mode in ["gaps", "complete"] {
        let asked = conclusions(&sandbox, &format!("people.tsv --where P1 --mode {mode}"));
        assert!(
            asked
                .iter()
                .all(|(premise, m)| m != "P1"
                    && !(m == "P106" && premise.contains(&"P106=Q7".into())))
        );
    }
    let mined = sandbox.json("mine people.tsv");
    assert!(
        mined["rules"].as_array().unwrap().iter().all(|rule| rule["conclusion"] != json!(["P140"]))
    );
    assert_eq!(mined["withheld"], json!(["P140"]));
    assert!(sandbox.ok("missing people.tsv").contains("being sensitive: religion"));
    assert!(
        !column(&sandbox.json("missing people.tsv")["missing"], "attribute")
            .contains(&"P140".into())
    );
    assert_eq!(sandbox.json("check people.tsv 'P1 -> P140'")["refuting"], 3);
}

#[test]
fn the_samples_true_rules_come_within_ten_questions() {
    let sandbox = Sandbox::new();
    let (mut expert, mut accepted) = (sandbox.expert(""), 0);
    for _ in 0..10 {
        let question = expert.last["question"].clone();
        let asks = |(x, m): &(&str, &str)| {
            question["premise"] == json!([x])
                && strings(&question["conclusion"]).iter().any(|id| id == m)
        };
        let example = &question["examples"][0];
        match [("P11892", "P2003"), ("P11245", "P2397")].into_iter().find(asks) {
            Some((_, m)) => accepted += usize::from(expert.store(json!({"answer": "accept", "conclusion": [m]})).is_object()),
            None => _ = expert.store(json!({"answer": "counterexample", "item": example["item"], "lacks": example["lacks"]})),
        }
    }
    assert_eq!(accepted, 2);
}
