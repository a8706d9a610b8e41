//! Wikimedia's two services, and being a good guest on either.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::support::endpoint::{Endpoint, timeout};
use crate::support::sandbox::{Sandbox, column};

/// Humans in two classes. All have P1, each lacks one of P2 to P13, and one in ten has P99.
fn humans(count: usize) -> Endpoint {
    let item = |n: usize| {
        let properties =
            (1..14).filter(|p| *p != 2 + n % 12).chain(n.is_multiple_of(10).then_some(99));
        let statements = String::from_iter(properties.map(|p| format!("; wdt:P{p} 1")));
        format!("wd:Q{} wdt:P31 wd:Q{} {statements} .\n", 100 + n, 5 + n % 2)
    };
    Endpoint::turtle(&format!("wd:Q6 wdt:P279 wd:Q5 . {}", String::from_iter((0..count).map(item))))
}

/// The successor and the legacy service, and a sandbox in which `wikidata` means those.
fn both() -> (Endpoint, Endpoint, Sandbox) {
    let (next, legacy, sandbox) = (humans(300), humans(300), Sandbox::new());
    let entry = |name, own: &Endpoint| {
        format!("wikidata-{name} = {{ url = '{}', graph = 'main' }}\n", own.url)
    };
    sandbox.write(
        "config.toml",
        format!("[endpoints]\n{}{}", entry("next", &next), entry("legacy", &legacy)),
    );
    (next, legacy, sandbox)
}

fn source(sandbox: &Sandbox, file: &str) -> String {
    sandbox.json(&format!("info {file}"))["provenance"]["source"]["url"].as_str().unwrap().into()
}

#[test]
fn wikidata_is_whichever_service_works_and_a_fetch_stays_on_one() {
    let refusals: [(usize, fn() -> Response); 4] = [
        (0, || (StatusCode::FORBIDDEN, "Unauthorized User-Agent").into_response()),
        (0, || StatusCode::GONE.into_response()),
        (0, || StatusCode::SERVICE_UNAVAILABLE.into_response()),
        (3, || ([("retry-after", "60")], StatusCode::TOO_MANY_REQUESTS).into_response()),
    ];
    let check = |(from, refusal): (usize, fn() -> Response)| {
        let (next, legacy, sandbox) = both();
        sandbox.ok("fetch --class Q5 -o first");
        assert_eq!(source(&sandbox, "first"), next.url);
        assert!(legacy.take_requests().is_empty());
        let usual = next.take_requests().len();

        next.intercept(move |request, _| (request.number >= from).then(refusal));
        let said = sandbox.run("fetch --class Q5 -o second", "").stderr;
        assert!(String::from_utf8_lossy(&said).contains(&format!("Trying {}, since", legacy.url)));
        assert_eq!(
            (source(&sandbox, "second"), legacy.take_requests().len()),
            (legacy.url.clone(), usual)
        );
        assert_eq!(sandbox.content("first"), sandbox.content("second"));
        next.take_requests();
        sandbox.ok("fetch --class Q5 -o third");
        sandbox.ok("fetch --class Q5 -o fourth --offline");
        assert!(next.take_requests().is_empty());
    };
    std::thread::scope(|scope| refusals.map(|own| scope.spawn(move || check(own))).map(drop));
}

#[test]
fn a_file_outlives_the_service_that_it_records() {
    let (next, legacy, sandbox) = both();
    sandbox.pipe(
        "explore --endpoint wikidata-legacy --class Q5 --sample 50 --save file",
        "r P1 -> P2\n",
    );
    assert_eq!(source(&sandbox, "file"), legacy.url);
    legacy.intercept(|_, _| Some(StatusCode::GONE.into_response()));
    let check = sandbox.json("check file 'P99 -> P3'");
    assert_eq!((&check["exact"], &check["counted_by"]), (&json!(true), &json!(next.url)));
    assert_eq!(sandbox.json("missing file")["total"], 25);
    sandbox.ok("refresh file");
    assert_eq!(source(&sandbox, "file"), next.url);

    next.intercept(|_, _| Some((StatusCode::FORBIDDEN, "Unauthorized User-Agent").into_response()));
    sandbox.fails("refresh file", "admits only listed clients, and");
    // A ban is not got around.
    legacy.take_requests();
    sandbox.ok("cache clear");
    next.intercept(|_, _| {
        Some(
            (StatusCode::FORBIDDEN, "You have been banned until 2099-01-01T00:00:00Z")
                .into_response(),
        )
    });
    sandbox.fails("refresh file", "banned");
    assert!(legacy.take_requests().is_empty());
}

#[test]
fn a_script_learns_that_it_has_no_contact_before_it_sends_anything() {
    // The sandbox sends all HTTPS to a dead port on loopback.
    let sandbox = Sandbox::new();
    let said = |options: &str| {
        let mut command =
            sandbox.command(&format!("fetch --endpoint wikidata --class Q5 -o file {options}"));
        String::from_utf8(
            command.env("XDG_CONFIG_HOME", sandbox.path("home")).output().unwrap().stderr,
        )
        .unwrap()
    };
    assert!(said("").starts_with("No contact is set") && said("").contains("--contact"));
    assert!(said("--contact ada@example.org").starts_with("Trying https://query"));
}

#[test]
fn skipping_starts_no_more_counts_than_may_run_and_each_reads_its_premise_once() {
    let endpoint = humans(600);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("fetch --class Q5 --sample 100 -o data");
    endpoint.take_requests();
    sandbox.ok("check data 'P99 -> P2, P3, P4' --limit 0");
    let counts = Vec::from_iter(
        endpoint.take_requests().into_iter().filter(|own| own.query.contains("?signature")),
    );
    assert_eq!((counts.len(), counts[0].query.matches("wdt:P99").count()), (1, 1));
    assert!(!counts[0].query.contains("STRSTARTS"));

    let (gate, started) = (Arc::new(RwLock::new(())), Arc::new(AtomicUsize::new(0)));
    let (closed, waiting, seen) = (gate.write().unwrap(), Arc::clone(&gate), Arc::clone(&started));
    endpoint.intercept(move |request, _| {
        request
            .query
            .contains("?signature")
            .then(|| (seen.fetch_add(1, SeqCst), drop(waiting.read())))
            .and(None)
    });
    let mut expert = sandbox.expert("data --mode complete --save file");
    while started.load(SeqCst) == 0 {
        std::thread::sleep(Duration::from_millis(20));
    }
    for _ in 0..8 {
        expert.store(json!({"answer": "skip"}));
        std::thread::sleep(Duration::from_millis(150));
    }
    assert!(started.load(SeqCst) <= 2);
    drop(closed);
}

#[test]
fn a_rare_condition_is_tried_first_after_a_timeout_and_some_gaps_beat_none() {
    let endpoint = humans(600);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.pipe("explore --class Q5 --sample 100 --save file", "r P99 -> P2\n");
    let whole = column(&sandbox.json("missing file")["missing"], "item");
    endpoint
        .intercept(|request, _| request.query.contains("VALUES ?_v0").then(|| timeout(request)));
    assert_eq!(column(&sandbox.json("missing file")["missing"], "item"), whole);
    sandbox.ok("fetch --class Q5 --where P99 -o rare");
    assert_eq!(sandbox.items("rare").len(), 60);

    endpoint.intercept(|request, _| request.query.contains("wdt:P99").then(|| timeout(request)));
    endpoint.take_requests();
    let some = sandbox.json("missing file --limit 50");
    assert!(
        some["exact"] == false
            && column(&some["missing"], "item").iter().all(|own| whole.contains(own))
    );
    assert!(endpoint.take_requests().len() <= 4);
    sandbox.fails("missing file", "--limit");
}

#[test]
fn a_class_of_twenty_thousand_takes_few_requests() {
    let endpoint = Endpoint::turtle(&String::from_iter(
        (0..20_000)
            .map(|n| format!("wd:Q{} wdt:P31 wd:Q5 ; wdt:P{} 1 .\n", 100 + n, 1 + n % 50 / 49)),
    ));
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.expert("--class Q5 --save file").finish();
    assert!(endpoint.take_requests().len() <= 15);
    assert_eq!(sandbox.items("file").len(), 20_000);
}

#[test]
fn a_stub_of_the_other_graph_is_no_item() {
    let endpoint = Endpoint::turtle(
        "wd:Q1 wdt:P31 wd:Q5 ; wdt:P800 wd:Q2, wd:Q3 . wd:Q3 wdt:P31 wd:Q6 . wd:Q2 <http://wikiba.se/queryService#subgraph> <https://example.org/scholarly> .",
    );
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.write("both.txt", "Q1\nQ2\n");
    sandbox.write("work.txt", "Q2\n");
    sandbox.ok("fetch --items both.txt -o file");
    assert_eq!(sandbox.items("file"), ["Q1"]);
    assert!(sandbox.ok("info file").contains("split graph: 1 listed item, among them Q2"));
    sandbox.fails("fetch --items work.txt -o file", "--endpoint scholarly");
    sandbox.ok("fetch --where ^P800 -o file");
    assert_eq!(sandbox.items("file"), ["Q3"]);
}
