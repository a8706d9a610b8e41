//! What an exploration's answers mean to the commands that read its file.

use serde_json::json;

use crate::support::sandbox::{Sandbox, column};

const RULE: &str = "P11245 -> P2397";

fn answered(sandbox: &Sandbox, file: &str, answers: &[serde_json::Value]) {
    let mut expert = sandbox.expert(&format!("sample --save {file}"));
    answers.iter().for_each(|answer| _ = expert.store(answer.clone()));
    expert.finish();
}

#[test]
fn an_exception_that_was_replaced_is_not_passed_on() {
    let sandbox = Sandbox::new();
    let exception = json!({"answer": "exception", "item": "Q3312", "lacks": ["P2397"]});
    answered(
        &sandbox,
        "old",
        &[
            json!({"answer": "skip"}),
            exception,
            json!({"answer": "counterexample", "item": "Q3312"}),
        ],
    );
    sandbox.pipe("explore sample --background old --save new", format!("r {RULE}\n"));
    assert!(column(&sandbox.json("missing new")["missing"], "item").contains(&"Q3312".into()));
}

#[test]
fn a_merge_keeps_the_work_done_and_the_proposals() {
    let (sandbox, accept) = (Sandbox::new(), |rule| json!({"answer": "accept", "rule": rule}));
    let mark = |kind| json!({"answer": kind, "item": "Q3312", "lacks": ["P2397"]});
    answered(&sandbox, "a", &[accept(RULE), mark("done"), accept("P11892 -> P2003")]);
    answered(&sandbox, "b", &[accept(RULE), mark("later")]);
    sandbox.fails("merge a b --save both.csv", "writes no .csv");
    sandbox.ok("merge a b --save both");
    sandbox.ok("merge both b --save again");
    for file in ["both", "again"] {
        assert_eq!(
            column(&sandbox.json(&format!("missing {file} --state done"))["missing"], "item"),
            ["Q3312"]
        );
        assert_eq!(
            sandbox.json(&format!("report {file}"))["proposals"].as_array().unwrap().len(),
            1
        );
    }
}

#[test]
fn a_mistake_in_resuming_changes_nothing() {
    let sandbox = Sandbox::new();
    answered(&sandbox, "file", &[json!({"answer": "skip"})]);
    let before = sandbox.read("file");
    sandbox.fails(
        "explore file --include-sensitive --mode complete --background none.txt",
        "none.txt",
    );
    sandbox.fails("explore file --include-sensitive --attributes P7650,P2003=?v", "P2003=?v");
    assert_eq!(before, sandbox.read("file"));
}

#[test]
fn every_format_follows_the_filters_and_gives_every_part() {
    let (sandbox, accept) = (Sandbox::new(), |rule| json!({"answer": "accept", "rule": rule}));
    answered(&sandbox, "file", &[accept(RULE), accept("P11892 -> P2003")]);
    for filter in ["--only P2397", "--answer 1", "--only P2397 --attributes P2003"] {
        let lists = sandbox.ok(&format!("missing file {filter} --format listeria"));
        assert!(lists.contains("P2397") && !lists.contains("P11892"), "{filter}");
    }
    sandbox.fails("missing file --answer 9 --format listeria", "no accepted rule");
    sandbox.fails("missing file --where P856 --format listeria", "cannot be narrowed");
    let table = sandbox.ok("why file 'P11245 -> P2397, P2013' --format csv");
    assert!(table.contains(",P2397,entailed") && table.contains(",P2013,open"), "{table}");
}

#[test]
fn a_described_object_counts_against_rules() {
    let sandbox = Sandbox::new();
    let mut expert = sandbox.expert("--blank --attributes even,odd,prime --save file");
    expert.store(
        json!({"answer": "counterexample", "item": "two", "premise": ["prime"], "has": ["even", "prime"], "lacks": ["odd"]}),
    );
    expert.finish();
    assert_eq!(sandbox.json("check file 'prime -> odd'")["refuting"], 1);
    let basis = sandbox.json("mine file --rules canonical");
    assert_eq!(basis["rules"][0]["conclusion"], json!(["even", "prime"]));
}
