//! Scopes too large to fetch whole: fair samples, and counts that still cover everything.

use std::sync::{Arc, RwLock};

use serde_json::{Value, json};

use crate::support::endpoint::{Endpoint, timeout, too_large_to_scan};
use crate::support::sandbox::{Expert, Sandbox, column, unevenness};

/// Of the items in class Q5, a half have P1, and `gaps` of those lack P2.
fn humans(items: usize, gaps: usize) -> (Endpoint, Sandbox) {
    let properties = |n| {
        if n < gaps {
            "; wdt:P1 1"
        } else if n < items / 2 {
            "; wdt:P1 1 ; wdt:P2 1"
        } else {
            ""
        }
    };
    let turtle: String = (0..items)
        .map(|n| format!("wd:Q{} wdt:P31 wd:Q5 {} .\n", n + 100, properties(n)))
        .collect();
    let endpoint = Endpoint::turtle(&turtle);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    (endpoint, sandbox)
}

fn sampling(sandbox: &Sandbox, data: &str) -> Value {
    sandbox.json(&format!("info {data}"))["provenance"]["sampling"].clone()
}

#[test]
fn a_scope_that_cannot_be_scanned_still_gives_a_fair_sample() {
    let endpoint = too_large_to_scan(60_000);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    let question = sandbox.expert("--class Q5 --save file").last["question"].clone();
    assert!(endpoint.take_requests().len() <= 15);
    assert_eq!(
        (&question["exact"], &sampling(&sandbox, "file")["method"]),
        (&json!(false), &json!("probed"))
    );
    assert_eq!(sandbox.items("file").len(), 5000);
    assert!(unevenness(&sandbox, "file", 60_000) < 36.2, "the 1% limit for 19 degrees of freedom");
    // A count that cannot be had is not shown as the whole scope's.
    let check = sandbox.json("check file 'P1 -> P2'");
    assert!(
        check["exact"] == false
            && check["interval"][0].as_f64() < Some(0.5)
            && check["interval"][1].as_f64() > Some(0.5)
    );
    sandbox.pipe("explore file", "r P1 -> P2\n");
    sandbox.fails("missing file", "--offline works");
}

#[test]
fn a_seed_fixes_the_sample_whoever_hashes_it() {
    let (endpoint, sandbox) = humans(3000, 10);
    let fetch = |seed: u32, name: &str| {
        sandbox.ok("cache clear");
        sandbox.ok(&format!("fetch --class Q5 --sample 100 --seed {seed} -o {name}"));
        sandbox.items(name)
    };
    let listed = fetch(1, "listed");
    assert!(listed.len() == 100 && listed != fetch(2, "other"));
    // Listing and probing fail, so the endpoint has to filter.
    endpoint.intercept(|request, _| {
        let says = |marker| request.query.contains(marker);
        (says("LIMIT 50002") || says("?_type") || says("LIMIT 200001") && !says("MD5"))
            .then(|| timeout(request))
    });
    assert_eq!(fetch(1, "hashed"), listed);
    assert!(endpoint.take_requests().iter().any(|request| request.query.contains("MD5")));
    // With that gone too, the sample is whatever comes first, and says so.
    endpoint.intercept(|request, _| {
        ["LIMIT 50002", "?_type", "LIMIT 200001"]
            .iter()
            .any(|m| request.query.contains(m))
            .then(|| timeout(request))
    });
    assert_eq!(fetch(1, "first").len(), 100);
    assert!(
        sampling(&sandbox, "first")["method"] == "arbitrary"
            && sandbox.ok("mine first --offline").contains("NOT uniform")
    );
}

#[test]
fn batch_commands_cover_the_whole_scope_across_pages() {
    let (endpoint, sandbox) = humans(24_000, 10_500);
    sandbox.pipe("explore --class Q5 --sample 400 --save file", "r P1 -> P2\n");
    let counts = |rule: &Value| json!([rule["supporting"], rule["refuting"], rule["exact"]]);
    assert_eq!(counts(&sandbox.json("check file 'P1 -> P2'")), json!([1500, 10_500, true]));
    assert_eq!(
        counts(&sandbox.json("mine file --rules concise")["rules"][0]),
        json!([1500, 0, true])
    );
    let missing = sandbox.json("missing file");
    assert_eq!(
        column(&missing["missing"], "item"),
        (100..10_600).map(|n| format!("Q{n}")).collect::<Vec<_>>()
    );
    assert!(
        endpoint
            .take_requests()
            .iter()
            .filter(|request| request.query.contains("ORDER BY"))
            .count()
            >= 2
    );
    let some = sandbox.json("missing file --limit 7");
    assert_eq!((some["missing"].as_array().unwrap().len(), &some["total"]), (7, &Value::Null));

    // On another machine the file's endpoint is a stranger's, until it is named.
    endpoint.take_requests();
    let elsewhere = Sandbox::new();
    elsewhere.write("file", sandbox.read("file"));
    elsewhere.ok("explore file");
    assert!(
        elsewhere.json("missing file")["exact"] == false
            && elsewhere.json("check file 'P1 -> P2'")["exact"] == false
    );
    elsewhere.fails("refresh file", "--endpoint http");
    assert!(endpoint.take_requests().is_empty());
    assert_eq!(
        elsewhere.json(&format!("check file 'P1 -> P2' --endpoint {}", endpoint.url))["exact"],
        true
    );
}

fn wait_for_counts(expert: &mut Expert) -> Value {
    let exact = (0..600).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        Some(expert.send(json!({"answer": "show"}))["question"].clone())
            .filter(|question| question["exact"] == true)
    });
    exact.unwrap()
}

#[test]
fn questions_never_wait_for_the_network_and_any_item_can_refute() {
    let (endpoint, sandbox) = humans(3000, 12);
    sandbox.ok("fetch --class Q5 --sample 200 -o data");
    let gate = Arc::new(RwLock::new(()));
    let (closed, waiting) = (gate.write().unwrap(), Arc::clone(&gate));
    endpoint.intercept(move |_, _| waiting.read().ok().and(None));
    // The endpoint answers nothing at all, and questions keep coming.
    let mut expert = sandbox.expert("data --attributes P1,P2 --mode complete --save file");
    assert_eq!(
        expert.store(json!({"answer": "counterexample", "lacks": ["P1", "P2"]}))["question"]["exact"],
        false
    );
    drop(closed);
    let question = wait_for_counts(&mut expert);
    assert_eq!(
        json!([question["premise"], question["supporting"], question["refuting"]]),
        json!([["P1"], 1488, 12])
    );

    let sampled = sandbox.items("data");
    let outside = column(&question["examples"], "item")
        .into_iter()
        .find(|item| !sampled.contains(item))
        .unwrap();
    assert!(
        expert.send(json!({"answer": "counterexample", "item": "Q5"}))["error"]
            .as_str()
            .unwrap()
            .contains("scope")
    );
    expert.store(json!({"answer": "counterexample", "item": outside}));
    expert.finish();
    assert_eq!(
        sandbox.json("why file 'P1 -> P2' --offline")["parts"][0]["witness"]["item"],
        outside
    );

    endpoint.update(&format!("INSERT DATA {{ wd:{outside} wdt:P2 1 }}"));
    assert_eq!(sandbox.json("refresh file")["suspended"][0]["answer"], 2);
    assert_eq!(sandbox.items("file"), sampled);
    // No reply from before the refresh may be used again.
    assert_eq!(sandbox.json("check file 'P1 -> P2'")["refuting"], 11);
}

#[test]
fn an_exploration_repeats_offline_with_its_counts() {
    let (endpoint, sandbox) = humans(3000, 200);
    for (options, requests) in [("", 1..100), ("--offline", 0..1)] {
        let mut expert = sandbox.expert(&format!("--class Q5 --sample 300 {options}"));
        while expert.last.get("question").is_some() {
            wait_for_counts(&mut expert);
            expert.store(json!({"answer": "accept"}));
        }
        expert.finish();
        assert!(requests.contains(&endpoint.take_requests().len()));
    }
}
