//! A fetch gives the endpoint's present data, and says whose every count is.

use std::sync::Arc;

use serde_json::json;

use crate::support::endpoint::Endpoint;
use crate::support::sandbox::{Sandbox, column};

/// Q101 to Q200 are humans. All have P1, and the first ninety P2.
fn humans() -> Arc<Endpoint> {
    let human = |n| {
        format!("wd:Q{n} wdt:P31 wd:Q5 ; wdt:P1 1 {} .\n", if n <= 190 { "; wdt:P2 1" } else { "" })
    };
    Arc::new(Endpoint::turtle(&(101..=200).map(human).collect::<String>()))
}

/// Runs `update` just before the first query that holds `marker`.
fn change_at(endpoint: &Arc<Endpoint>, marker: &'static str, update: &'static str) {
    let (own, once) = (Arc::downgrade(endpoint), std::sync::Once::new());
    endpoint.intercept(move |request, _| {
        if request.query.contains(marker) {
            once.call_once(|| own.upgrade().unwrap().update(update));
        }
        None
    });
}

const PROPERTIES: &str = "?item a ?class";
const LABELS: &str = "?said";

#[test]
fn items_that_vanish_during_a_fetch_are_dropped_and_reported() {
    for (marker, scope) in [
        (PROPERTIES, "--class Q5"),
        (LABELS, "--class Q5"),
        (PROPERTIES, "--items list"),
        (PROPERTIES, "--where P1"),
    ] {
        let endpoint = humans();
        let sandbox = Sandbox::with_endpoint(&endpoint.url);
        sandbox.write("list", (101..=200).map(|n| format!("Q{n}\n")).collect::<String>());
        change_at(
            &endpoint,
            marker,
            "DELETE WHERE { wd:Q101 ?p ?o } ; DELETE WHERE { wd:Q102 ?p ?o } ; INSERT DATA { wd:Q102 owl:sameAs wd:Q103 }",
        );
        for options in ["", "--offline"] {
            sandbox.ok(&format!("fetch {scope} {options} -o data"));
            let rule = sandbox.json("check data '-> P31'");
            assert_eq!([&rule["supporting"], &rule["refuting"]], [98, 0], "{scope} {options}");
            assert!(sandbox.ok("info data").contains("during the fetch: 2 items"));
        }
    }
}

#[test]
fn a_fetch_fails_when_the_store_empties_under_it() {
    for marker in [PROPERTIES, LABELS] {
        let endpoint = humans();
        let sandbox = Sandbox::with_endpoint(&endpoint.url);
        change_at(&endpoint, marker, "CLEAR ALL");
        sandbox.fails("fetch --class Q5 -o data", "100 of 100 items vanished");
        sandbox.fails("fetch --class Q5 -o data --offline", "not in the cache");
        assert!(!sandbox.path("data").exists());
    }
}

#[test]
fn a_second_fetch_and_a_second_worklist_show_the_edits_between() {
    let endpoint = humans();
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("fetch --class Q5 -o old");
    sandbox
        .expert("--class Q5 --sample 50 --save file")
        .store(json!({"answer": "accept", "rule": "P1 -> P2"}));
    assert_eq!(sandbox.json("missing file")["total"], 10);
    endpoint.update("INSERT DATA { wd:Q200 wdt:P2 1 }");
    sandbox.ok("fetch --class Q5 -o new");
    assert_eq!(sandbox.json("diff old new")["cells_added"], 1);
    assert!(!column(&sandbox.json("missing file")["missing"], "item").contains(&"Q200".into()));
}

#[test]
fn counts_name_the_endpoint_that_gave_them() {
    let (first, second) = (humans(), humans());
    let sandbox = Sandbox::with_endpoint(&first.url);
    sandbox
        .expert("--class Q5 --sample 50 --save file")
        .store(json!({"answer": "accept", "rule": "P1 -> P2"}));
    sandbox.write("rules", "P1 -> P2\n");
    for command in [
        "check file 'P1 -> P2'",
        "check file rules --min-confidence 0",
        "mine file",
        "missing file",
        "propose file 'P1 -> P2'",
    ] {
        let text = sandbox.ok(&format!("{command} --endpoint {}", second.url));
        assert!(text.contains(&second.url), "{text}");
    }
    assert_eq!(
        sandbox.json(&format!("check file 'P1 -> P2' --endpoint {}", second.url))["counted_by"],
        second.url
    );
}

#[test]
fn a_file_cannot_send_the_user_to_a_third_party() {
    let (endpoint, sandbox) = (humans(), Sandbox::new());
    sandbox.ok(&format!("fetch --class Q5 --sample 50 -o data --endpoint {}", endpoint.url));
    let mut draft = sandbox.snapshot("data").to_draft().unwrap();
    draft.provenance.source =
        implicata::model::Source::Endpoint { url: "https://qlever.dev/api/wikidata".into() };
    sandbox.write("data", draft.finish().to_bytes().unwrap());
    let output = sandbox.run("check data 'P1 -> P2' --contact me@example.org", "");
    assert!(String::from_utf8_lossy(&output.stderr).contains("not one that you have"));
}

#[test]
fn refreshing_adds_little_more_than_what_changed() {
    let human = |n: u32| {
        format!(
            "wd:Q{n} wdt:P31 wd:Q5 ; wdt:P1 1 ; rdfs:label \"{:x}\"@en .\n",
            n.wrapping_mul(0x9e37_79b9)
        )
    };
    let endpoint = Endpoint::turtle(&(101..=4100).map(human).collect::<String>());
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("explore --class Q5 --save file");
    let before = sandbox.read("file").len();
    for n in 101..105 {
        endpoint.update(&format!("INSERT DATA {{ wd:Q{n} wdt:P2 1 }}"));
        sandbox.ok("refresh file");
    }
    assert!(sandbox.read("file").len() < before + before / 5);
    assert_eq!(sandbox.json("check file '-> P2'")["supporting"], 4);
}
