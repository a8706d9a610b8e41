//! What `fetch` reads from a real engine.

use axum::response::IntoResponse;
use serde_json::json;

use crate::support::endpoint::Endpoint;
use crate::support::sandbox::{Sandbox, column, corpus, unpacked};

pub const WIKIDATA: &str = include_str!("wikidata.ttl");

/// Each kind of attribute, with the humans that have it and those that state "no value".
pub const KINDS: [(&str, &[u32], &[u32]); 13] = [
    ("P569", &[101, 102], &[103]),
    ("P106", &[101, 102, 104], &[103]),
    ("P106=Q11", &[101, 102], &[103]),
    ("P31=Q6", &[103], &[]),
    ("^P40", &[102], &[]),
    ("P39@P580", &[101], &[103]),
    ("P39@P2937=Q30", &[101, 102], &[]),
    ("P19:Q515", &[101, 102], &[]),
    ("sitelink:enwiki", &[101], &[]),
    ("label:de", &[101], &[102]),
    ("description:de", &[101], &[]),
    ("P569|P39@P580", &[101, 102], &[103]),
    ("P214|^P40", &[101, 102], &[]),
];

fn small() -> (Endpoint, Sandbox) {
    let endpoint = Endpoint::turtle(WIKIDATA);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    (endpoint, sandbox)
}

#[test]
fn every_kind_of_attribute_matches_the_triples() {
    let (_endpoint, sandbox) = small();
    let attributes = KINDS.map(|kind| kind.0).join(",");
    sandbox.ok(&format!("fetch --class Q5 --attributes {attributes} -o whole"));
    sandbox.ok(&format!("fetch --class Q5 --attributes {attributes} --sample 1 -o one"));
    assert_eq!(sandbox.items("whole"), ["Q101", "Q102", "Q103", "Q104"]);
    for (id, has, no_value) in KINDS {
        let cells =
            sandbox.snapshot("whole").column(&implicata::model::Attribute::from_id(id)).unwrap();
        assert_eq!(
            [Vec::from_iter(cells.has), Vec::from_iter(cells.no_value)],
            [has, no_value],
            "{id}"
        );
        // The endpoint's own count of the whole scope must agree with the snapshot's.
        for rule in [
            format!("-> {id}"),
            format!("P19 -> P569, {id}"),
            format!("{id} -> P39@P580, P106=Q11"),
        ] {
            let [mut local, mut remote] =
                ["whole", "one"].map(|data| sandbox.json(&format!("check {data} '{rule}'")));
            // What is expected is an estimate from the items at hand.
            for part in [&mut local, &mut remote].map(|own| own["parts"].as_array_mut().unwrap()) {
                part.iter_mut().for_each(|own| drop(own["expected"].take()));
            }
            for field in ["supporting", "refuting", "no_value", "parts", "exact"] {
                assert_eq!(local[field], remote[field], "{rule}: {field}");
            }
        }
    }
}

#[test]
fn scopes_combine_and_narrowing_agrees_with_fetching() {
    let (_endpoint, sandbox) = small();
    sandbox.write(
        "list.csv",
        "Items\r\nitem;label\r\n\r\nq100;a\r\nhttp://www.wikidata.org/entity/Q64;b\r\nQ999;c\r\n",
    );
    sandbox.ok("fetch --class Q5 --attributes P106=Q12 -o humans");
    for (scope, expected, narrows) in [
        ("--class Q4", "Q101 Q102 Q103 Q104", false),
        ("--class Q6", "Q102 Q103", true),
        ("--class Q7,Q515", "Q64 Q65 Q102 Q103", false),
        ("--class Q5 --where P106=Q12 --without P569", "Q104", true),
        ("--where ^P40", "Q102", false),
        ("--items list.csv", "Q64 Q101", false),
        ("--items list.csv --class Q5", "Q101", false),
        ("--pattern '?item wdt:P19/wdt:P31 wd:Q9'", "Q103", false),
        ("--class Q5 --pattern 'FILTER NOT EXISTS { ?item wdt:P19 [] }'", "Q104", false),
        ("--attributes P569,P40 --without P214", "Q102 Q103", false),
    ] {
        sandbox.ok(&format!("fetch {scope} -o file"));
        assert_eq!(sandbox.items("file").join(" "), expected, "{scope}");
        if narrows {
            sandbox.ok(&format!("export humans {scope} -o part.snapshot"));
            assert_eq!(sandbox.items("part.snapshot").join(" "), expected, "{scope}");
        }
    }
    sandbox.fails("fetch --class Q12345 -o none", "no item Q12345");
    sandbox.fails("fetch --class Q5 --where P999 -o none", "no item is in this scope");
    sandbox.fails(
        "fetch --class Q5 --pattern '?item ?p ?o } UNION { ?item ?p ?o' -o none",
        "not a valid graph pattern",
    );
}

#[test]
fn labels_fall_back_and_names_resolve() {
    let (_endpoint, sandbox) = small();
    sandbox.ok("fetch --class Human --attributes 'date of birth' --language de -o file");
    let snapshot = sandbox.snapshot("file");
    assert_eq!(
        [101, 102, 103, 104]
            .map(|key| snapshot.item(implicata::model::ItemKey(key)).unwrap().label),
        ["Ada (de)", "Bo (mul)", "Cy", "Di"]
    );
    assert!(sandbox.ok("check file '-> geburtsdatum'").contains("Geburtsdatum (P569)"));
    sandbox.fails("fetch --class mercury -o none", "Q65 Mercury (town); Q66 Mercury (planet)");
    sandbox.fails(r#"fetch --class '"x"" } #\u0022"' -o none"#, "no item is named");
}

#[test]
fn expansion_finds_each_kind() {
    let (_endpoint, sandbox) = small();
    let requested = |options: &str| {
        sandbox.ok(&format!("fetch --class Q5 {options} -o file"));
        sandbox.json("info file")["provenance"]["requested"].clone()
    };
    assert_eq!(
        requested("--expand P39"),
        json!(["P39", "P39=Q20", "^P39", "P39@P2937", "P39@P2937=Q30"])
    );
    assert_eq!(requested("--expand P106 --kinds values"), json!(["P106", "P106=Q11", "P106=Q12"]));
    assert_eq!(requested("--expand P40 --kinds classes,incoming"), json!(["P40", "^P40"]));
}

#[test]
fn another_wikibase_has_its_own_iris_and_numbering() {
    let data = "<https://x.example/entity/Q1> <https://x.example/prop/direct/P2> <https://x.example/entity/Q8> .
                <https://x.example/entity/Q8> <https://x.example/prop/direct/P3> <https://x.example/entity/Q7> .";
    let (endpoint, sandbox) = (Endpoint::turtle(data), Sandbox::new());
    let config =
        format!("[endpoints.x]\nurl = '{}'\nbase = 'https://x.example/entity/'\n", endpoint.url);
    sandbox.write("config.toml", &config);
    sandbox.fails("fetch --endpoint x --class Q7 -o file", "Give instance_of");
    sandbox.write("config.toml", config + "instance_of = 'P2'\nsubclass_of = 'P3'");
    sandbox.ok("fetch --endpoint x --class Q7 -o file");
    assert_eq!(
        sandbox.snapshot("file").item(implicata::model::ItemKey(1)).unwrap().url.unwrap(),
        "https://x.example/entity/Q1"
    );
}

#[test]
fn a_split_graph_never_passes_for_the_whole() {
    let main = Endpoint::turtle(
        "wd:Q13442814 wdt:P279 wd:Q2 . wd:Q9 wdt:P31 wd:Q2 . wd:P50 rdfs:label 'author'@en .",
    );
    let (works, sandbox) =
        (Endpoint::turtle("wd:Q8 wdt:P31 wd:Q13442814 ; wdt:P50 wd:Q9 ."), Sandbox::new());
    let (main_url, works_url) = (&main.url, &works.url);
    let config = format!(
        "[endpoints]\nmain = {{ url = '{main_url}', graph = 'main' }}\nworks = {{ url = '{works_url}', graph = 'scholarly', main = '{main_url}' }}"
    );
    sandbox.write("config.toml", config);
    sandbox.fails("fetch --endpoint main --class Q13442814 -o file", "--endpoint scholarly");
    sandbox.ok("fetch --endpoint main --class Q2 -o file");
    assert!(sandbox.ok("info file").contains("Scholarly works in this scope are left out"));
    sandbox.ok("fetch --endpoint works --class Q2 -o file");
    assert_eq!(sandbox.items("file"), ["Q8"]);
    assert!(sandbox.ok("info file").contains("author"));
}

#[test]
fn constraints_are_named_in_questions_and_load_with_their_exceptions() {
    let (_endpoint, sandbox) = small();
    let mut expert = sandbox.expert("--class Q5 --attributes P19,P214 --mode complete");
    assert_eq!(
        expert.store(json!({"answer": "accept", "conclusion": ["P19"]}))["question"]["constrained"],
        json!(["P214"])
    );
    sandbox.ok("explore --class Q5 --constraints --save file");
    assert_eq!(column(&sandbox.json("missing file")["missing"], "item"), ["Q103"]);
}

#[test]
fn dry_runs_print_standard_sparql_and_send_nothing() {
    let (endpoint, sandbox) = small();
    let scopes = crate::support::sandbox::presets()
        .into_iter()
        .map(|own| format!("--preset {}", own["name"].as_str().unwrap()));
    for scope in scopes.chain([format!(
        "--class Q5 --expand P39 --attributes {}",
        KINDS.map(|kind| kind.0).join(",")
    )]) {
        let queries = sandbox.ok(&format!("fetch {scope} --dry-run"));
        assert!(queries.split("\n\n# ").count() >= 3);
        for query in queries.split("\n\n# ") {
            spargebra::SparqlParser::new().parse_query(&format!("#{query}")).unwrap();
        }
    }
    assert!(endpoint.take_requests().is_empty());
}

#[test]
fn refresh_shows_what_changed_and_suspends_what_the_data_contradicts() {
    let (endpoint, sandbox) = small();
    let mut expert = sandbox.expert("--class Q5 --save file");
    expert.store(json!({"answer": "accept", "rule": "P19 -> P214"}));
    expert.store(
        json!({"answer": "counterexample", "item": "Q102", "premise": ["P569"], "lacks": ["P40"]}),
    );
    expert.store(
        json!({"answer": "counterexample", "item": "Q104", "premise": ["P106"], "lacks": ["P214"]}),
    );
    expert.finish();
    let before = sandbox.read("file");
    endpoint
        .update("INSERT DATA { wd:Q102 wdt:P214 '2' ; wdt:P40 wd:Q1 . wd:Q104 wdt:P19 wd:Q64 }");
    let refresh = sandbox.json("refresh file");
    assert_eq!(
        (column(&refresh["fixed"], "item"), column(&refresh["newly_missing"], "item")),
        (vec!["Q102".into()], vec!["Q104".into()])
    );
    assert_eq!(column(&refresh["suspended"], "cause")[0], "Q102 now has child");
    assert_eq!(
        (refresh["suspended"][1]["answer"].clone(), refresh["reopened"].as_array().unwrap().len()),
        (json!(3), 2)
    );
    assert_eq!(sandbox.json("report file")["suspended"], refresh["suspended"]);
    assert!(sandbox.read("file").starts_with(&before));

    let mut expert = sandbox.expert("file --attributes sitelink:dewiki");
    assert_eq!(
        expert.store(json!({"answer": "accept", "rule": "P569 -> sitelink:dewiki"}))["stored"]["found"],
        1
    );
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn real_humans_end_to_end() {
    let endpoint = Endpoint::serve(oxigraph::io::RdfFormat::NTriples, unpacked("rdf/mixed.nt.gz"));
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("fetch --class Q5 --no-values -o bare");
    assert!(endpoint.take_requests().len() < 30);
    sandbox.ok("fetch --class Q5 -o humans");
    assert!(endpoint.take_requests().len() < 70);
    assert_eq!(sandbox.json("info humans")["items"], 3033);
    let check = sandbox.json("check humans 'P20 -> P570' --limit 99");
    sandbox.pipe("explore humans --save file", "r P20 -> P570\n");
    let [mut refuting, mut missing] = [
        column(&check["examples"], "item"),
        column(&sandbox.json("missing file")["missing"], "item"),
    ];
    refuting.sort();
    missing.sort();
    assert_eq!((&check["refuting"], missing.len(), refuting), (&json!(55), 55, missing));
    assert!(endpoint.take_requests().is_empty());
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn recorded_search_replies_are_understood() {
    let (endpoint, sandbox) = small();
    sandbox.write(
        "config.toml",
        format!("endpoint = 'x'\n[endpoints.x]\nurl = '{0}'\napi = '{0}/api.php'", endpoint.url),
    );
    endpoint.intercept(|request, _| {
        let asks = |text| request.uri.query().is_some_and(|query| query.ends_with(text));
        let name = match request.number {
            _ if !request.uri.path().ends_with("api.php") => return None,
            1 => "error-maxlag-full",
            _ if asks("search=abc") => "wbsearchentities-abc",
            _ => "wbsearchentities-empty",
        };
        Some(
            std::fs::read(corpus(&format!("responses/action-api/{name}.json")))
                .unwrap()
                .into_response(),
        )
    });
    sandbox.fails("fetch --class abc -o file", "Q169889");
    sandbox.fails("fetch --class xyz -o file", "no item is named");
}
