//! The batch commands, and bad input.

use serde_json::json;

use crate::support::sandbox::{Sandbox, column};

#[test]
fn the_sample_is_what_it_says() {
    let sandbox = Sandbox::new();
    let info = sandbox.json("info sample");
    assert_eq!(
        (&info["items"], info["attributes"].as_array().unwrap().len()),
        (&json!(14_165), 16)
    );
    let text = sandbox.ok("info sample");
    assert!(text.contains("2026-11-21") && text.contains("has ended counts as absent"));
    for rule in
        ["P11245 -> P2397", "youtube handle => https://www.wikidata.org/wiki/Property:P2397"]
    {
        let rule = sandbox.json(&format!("check sample '{rule}'"));
        assert_eq!(
            json!([rule["supporting"], rule["refuting"], rule["no_value"], rule["exact"]]),
            json!([2152, 146, 0, true])
        );
    }
    assert_eq!(sandbox.json("check sample '-> P856'")["refuting"], 541);
}

#[test]
fn mined_rules_agree_with_check_and_feed_the_worklist() {
    let sandbox = Sandbox::new();
    sandbox.ok("mine sample -o rules.json");
    let mined: serde_json::Value = serde_json::from_slice(&sandbox.read("rules.json")).unwrap();
    let threads = mined["rules"].as_array().unwrap().iter().find(|rule| {
        rule["premise"] == json!(["P11892"]) && rule["conclusion"] == json!(["P2003"])
    });
    let checked = sandbox.json("check sample 'P11892 -> P2003'");
    for field in ["id", "supporting", "refuting", "confidence", "interval"] {
        assert_eq!(threads.unwrap()[field], checked[field]);
    }
    let all = sandbox.json("missing sample");
    let cells: std::collections::BTreeSet<_> = column(&all["missing"], "item")
        .into_iter()
        .zip(column(&all["missing"], "attribute"))
        .collect();
    assert_eq!(all["total"], cells.len());
    assert_eq!(
        sandbox.json("missing sample --limit 3")["missing"].as_array().unwrap()[..],
        all["missing"].as_array().unwrap()[..3]
    );
}

#[test]
fn bad_input_gets_one_message_with_the_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "");
    sandbox.write("binary", [0, 159, 146, 150, 0, 1]);
    sandbox.write("list.tsv", "item\tattributes\nQ1\tP1\nfoo\tP2\n");
    for (command, message) in [
        ("check sample 'P1 -> P856'", "implicata info"),
        ("check sample 'youtube -> P856'", "did you mean"),
        ("check sample P856", "Write it as"),
        ("info nowhere", "Check the path"),
        ("info .", "cannot read"),
        ("info empty", "is empty"),
        ("info binary", "an exploration nor a table"),
        ("info list.tsv", "line 3"),
        ("report sample", "holds no answers"),
        ("mine", "say which items"),
        ("mine sample --where P856 --without P856", "no item of sample"),
        ("mine sample --class Q5", "needs the items' types"),
        ("mine sample -o no/such/file", "writable directory"),
        ("mine list.tsv -o list.tsv", "is the input"),
        ("mine sample --min-confidence 90", "from 0 to 1"),
        ("explore --attributes P17", "--endpoint wikidata"),
        ("fetch --class Q5 -o file", "cannot reach http://127.0.0.1:9/none"),
        ("fetch --class Q5 -o file --endpoint wikipedia", "one of: wikidata"),
        ("fetch --class Q5 -o file --offline", "without --offline"),
        ("fetch --preset pets -o file", "paintings"),
        ("fetch --class Q5 --language 'a b' -o file", "language code"),
    ] {
        sandbox.fails(command, message);
    }
    assert!(!sandbox.path("file").exists());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("missing sample --format json").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
