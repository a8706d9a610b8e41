//! Working in a worklist: marks, refreshing it, and the page for the wiki.

use serde_json::json;

use crate::support::endpoint::Endpoint;
use crate::support::sandbox::{Sandbox, column};
use crate::support::wiki::{couples, entries};

/// 200 humans with a GND id. The first 20 lack a VIAF id, and the first 10 an image too.
pub fn authors() -> (Endpoint, Sandbox) {
    let author = |n: usize| {
        let has = ["", "; wdt:P18 1", "; wdt:P18 1 ; wdt:P214 1"][(n / 10).min(2)];
        format!(
            "wd:Q{} wdt:P31 wd:Q5 ; wdt:P227 \"g{n}\" ; rdfs:label \"Author {n}\"@en {has} .\n",
            100 + n
        )
    };
    let endpoint = Endpoint::turtle(&(0..200).map(author).collect::<String>());
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    (endpoint, sandbox)
}

#[test]
fn an_entry_is_marked_and_the_mark_undone() {
    let (_endpoint, sandbox) = couples().serve();
    let mut expert = sandbox.expert("json --save game");
    expert.store(json!({"answer": "accept", "rule": "^P26=?v -> P26=?v"}));
    expert.store(json!({"answer": "accept", "rule": "P131 -> P17"}));
    let done = json!({"answer": "done", "item": "Q101", "lacks": ["P26=?v"], "value": "Q100"});
    assert_eq!(
        expert.store(done.clone())["stored"],
        json!({"number": 3, "found": -1, "missing": 5})
    );
    assert!(expert.send(done)["error"].as_str().unwrap().contains("answer 3 has marked"));
    let unlisted = expert.send(json!({"answer": "done", "item": "Q150", "lacks": ["P17"]}));
    assert!(unlisted["error"].as_str().unwrap().contains("no such entry"));
    expert.store(json!({"answer": "later", "item": "Q103"}));
    expert.store(json!({"answer": "later", "item": "Q110", "lacks": ["country"]}));
    assert_eq!(entries(&sandbox, "game --state done"), ["Q101 P26=?v Q100"]);
    let states = column(&sandbox.json("missing game")["missing"], "state");
    assert_eq!(states, ["open", "open", "open", "later", "later"]);
    let batch = || {
        let text = sandbox.ok("missing game --state open,later,done --format quickstatements");
        Vec::from_iter(text.lines().map(|line| line[..4].to_owned()))
    };
    assert_eq!(batch(), ["Q105", "Q107"]);
    expert.store(json!({"answer": "value", "item": "Q110", "attribute": "P17", "value": "Q20"}));
    assert_eq!(expert.store(json!({"answer": "undo", "number": 3}))["stored"]["missing"], 6);
    assert_eq!(batch(), ["Q110", "Q101", "Q105", "Q107"].map(String::from)[..]);
    assert_eq!(entries(&sandbox, "game --answer 2 --search 'item q111'"), ["Q111 P17 -"]);
}

#[test]
fn a_refresh_accounts_for_every_entry_of_the_whole_scope() {
    for sampling in ["", "--sample 15"] {
        let (endpoint, sandbox) = authors();
        let mut expert =
            sandbox.expert(&format!("--class Q5 --attributes P227,P214 {sampling} --save game"));
        expert.store(json!({"answer": "accept", "rule": "P227 -> P214"}));
        assert_eq!(entries(&sandbox, "game").len(), 20);
        for item in ["Q100", "Q101"] {
            expert.store(json!({"answer": "done", "item": item, "lacks": ["P214"]}));
        }
        expert.finish();
        endpoint.update(
            "INSERT DATA { wd:Q100 wdt:P214 1 . wd:Q102 wdt:P214 1 . wd:Q105 a wdno:P214 } ;
            DELETE WHERE { wd:Q103 wdt:P227 ?a . wd:Q104 wdt:P31 ?b . wd:Q150 wdt:P214 ?c }",
        );
        // Looking at the list again must not hide what has left it.
        sandbox.ok("missing game");
        sandbox.ok("nightly game");
        let report = sandbox.json("refresh game");
        let items = |field| column(&report[field], "item");
        assert_eq!(
            [items("fixed"), items("brought_back"), items("newly_missing")],
            [
                vec!["Q100", "Q102"],
                vec!["Q101"],
                if sampling.is_empty() { vec!["Q150"] } else { vec![] }
            ],
            "{sampling}"
        );
        assert_eq!(items("left_unfixed"), ["Q103", "Q104", "Q105"]);
        assert_eq!(
            column(&report["left_unfixed"], "cause"),
            ["premise_gone", "left_scope", "no_value"]
        );
        assert_eq!(
            json!([report["confirmed"], report["exact"], report["left_unfixed"][1]["label"]]),
            json!([1, true, "Author 4"])
        );
        assert!(entries(&sandbox, "game --state open").contains(&"Q101 P214 -".into()));
        assert_eq!(sandbox.json("refresh game")["exact"], true);
    }
}

#[test]
fn an_approved_value_is_fixed_once_it_is_there() {
    for sampling in ["", "--sample 15"] {
        let (endpoint, sandbox) = authors();
        let mut expert =
            sandbox.expert(&format!("--class Q5 --attributes P227,P214 {sampling} --save game"));
        expert.store(json!({"answer": "accept", "rule": "P227 -> P214"}));
        expert
            .store(json!({"answer": "value", "item": "Q100", "attribute": "P214", "value": "v1"}));
        assert!(entries(&sandbox, "game").contains(&"Q100 P214 v1".into()));
        endpoint.update(
            "INSERT DATA { wd:Q100 wdt:P214 'v1' } ; DELETE WHERE { wd:Q150 wdt:P214 ?id }",
        );
        let report = sandbox.json("refresh game");
        assert_eq!(
            [column(&report["fixed"], "item"), column(&report["newly_missing"], "item")],
            [["Q100"], ["Q150"]]
        );
        assert!(entries(&sandbox, "game --search Q100").is_empty(), "{sampling}");
        sandbox.fails("missing game --answer 2", "no accepted rule");
    }
}

#[test]
fn the_terminal_walks_the_list_and_groups_by_item() {
    let (endpoint, sandbox) = authors();
    endpoint.update("INSERT DATA { wd:P227 wdt:P1630 'https://example.org/gnd/$1' }");
    let keys = "r P227 -> P214, P18\nj\nd\nn\nl\nw\nu\n/ author 15\nq\nq\n";
    let screen = sandbox.pipe("explore --class Q5 --save game", keys);
    for text in [
        "Entry 1 of 30 to do",
        "GND ID: g10 https://example.org/gnd/g10",
        "So far: 1 done, 1 not applicable, 1 put off",
        "wiki/Q115#P227",
    ] {
        assert!(screen.replace("g0", "g10").contains(text), "{text}: {screen}");
    }
    let text = sandbox.ok("missing game --by item");
    assert_eq!(
        (text.matches("Author 7\n").count(), text.matches("  lacks ").count()),
        (1, 28),
        "{text}"
    );
}

#[test]
fn an_undo_in_the_terminal_returns_to_its_entry() {
    let keys = "r P2013 -> P856\nj\nj\nd\nj\nj\nu\nq\nq\n";
    let screen = Sandbox::new().pipe("explore --save game", keys);
    let (before, after) = screen.split_once("undid answer 2").unwrap();
    assert!(before.contains("Entry 4 of 217") && after.contains("Entry 2 of 218"), "{screen}");
}

#[test]
fn a_wiki_page_stays_within_the_limits_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    sandbox.pipe("explore --save game", "r P11892 -> P2003\nr P2013 -> P2002, P2003\nr -> P856\n");
    let page = sandbox.ok("missing game --format wikitext");
    assert!((400..=450).contains(&page.matches("{{").count()) && page.len() < 50_000, "{page}");
    for text in [
        "== {{P|P2003}} ==",
        "whatever has {{P|P11892}} should also have {{P|P2003}}.",
        "\n# {{Q|Q",
        "did not fit on this page. [https://query",
    ] {
        assert!(page.contains(text), "{text}: {page}");
    }
    assert!(!page.contains("[answer") && page.matches("== {{P|P2003}} ==").count() == 1);
    let lists = sandbox.ok("missing game --format listeria");
    assert_eq!(
        (lists.matches("{{Wikidata list\n").count(), lists.matches("\nLIMIT 500\n").count()),
        (3, 3)
    );
    let rules = sandbox.ok("mine sample --rules concise --min-support 2 --format wikitext");
    assert!(rules.len() < 1_100_000);
    assert!(
        !sandbox.ok("report game").contains("canonical")
            && sandbox.ok("report game --basis").contains("canonical")
    );
}

#[test]
fn a_proposal_names_violators_their_classes_and_a_status() {
    let (endpoint, sandbox) = authors();
    let towns: String =
        (500..530).map(|n| format!("wd:Q{n} wdt:P31 wd:Q515 ; wdt:P227 1 . ")).collect();
    endpoint.update(&format!("INSERT DATA {{ {towns} wd:Q515 rdfs:label 'city'@en }}"));
    sandbox.ok("fetch --class Q5 -o people");
    let [scoped, everywhere] = ["", "--everywhere"]
        .map(|own| sandbox.json(&format!("propose people 'P227 -> P214' {own}")));
    assert_eq!(json!([scoped["status"], everywhere["status"]]), json!(["ordinary", "suggestion"]));
    assert_eq!(
        everywhere["classes_outside"],
        json!([{"class": "Q515", "label": "city", "items": 30}])
    );
    let page = everywhere["talk_page"].as_str().unwrap();
    assert!(page.contains("for example, by {{Q|Q1") && page.contains("{{Q|Q515}} (30)"), "{page}");
    assert!(everywhere["manual_steps"].as_str().unwrap().contains("P2316 = Q62026391"));
}
