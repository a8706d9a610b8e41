//! `like` and `repair`.

use std::collections::BTreeSet;

use fastrand::Rng;
use oxigraph::io::RdfFormat;
use serde_json::{Value, json};

use crate::support::endpoint::Endpoint;
use crate::support::sandbox::{Sandbox, column, corpus, strings, unpacked};

/// Checks that the query, and the options if there are any, select what `like` lists.
fn check_selection(sandbox: &Sandbox, endpoint: &Endpoint, data: &str, examples: &str) -> Value {
    let like = sandbox.json(&format!("like {data} {examples} --limit 100000"));
    let listed = BTreeSet::from_iter(column(&like["selected"], "item"));
    let chosen = &like["descriptions"][like["pick"].as_u64().unwrap() as usize - 1];
    if let Some(query) = chosen["sparql"].as_str() {
        let reply: Value = serde_json::from_slice(&endpoint.evaluate(query)).unwrap();
        let id = |row: &Value| {
            row["item"]["value"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()
        };
        let found: BTreeSet<_> =
            reply["results"]["bindings"].as_array().unwrap().iter().map(id).collect();
        assert_eq!(found, listed, "{examples}: {query}");
    }
    if let Some(options) = chosen["options"].as_str() {
        assert_eq!(
            sandbox.json(&format!("info {data} {options}"))["items"],
            listed.len(),
            "{options}"
        );
    }
    like
}

#[test]
fn a_tree_selects_what_is_wanted_and_its_query_agrees() {
    let mut rng = Rng::with_seed(3);
    let mut turtle = "wd:Q1 wdt:P279 wd:Q9 . wd:Q2 wdt:P279 wd:Q9 . wd:Q3 wdt:P279 wd:Q9 . wd:Q4 wdt:P279 wd:Q1 .".to_owned();
    for item in 100..400 {
        turtle += &format!("wd:Q{item} wdt:P31 wd:Q{} .", rng.u8(1..=4));
        turtle.extend((1..=14).filter(|_| rng.bool()).map(|p| format!("wd:Q{item} wdt:P{p} 1 .")));
    }
    let endpoint = Endpoint::turtle(&turtle);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("fetch --class Q9 -o data");
    let mut branching = 0;
    for _ in 0..25 {
        let ids: Vec<_> =
            rng.choose_multiple(100..400, 12).iter().map(|n| format!("Q{n}")).collect();
        let (wanted, unwanted) = ids.split_at(rng.usize(1..9));
        let examples =
            format!("{} --not {} --why {}", wanted.join(" "), unwanted.join(" "), ids.join(","));
        for pick in 1..=sandbox.json(&format!("like data {examples}"))["descriptions"]
            .as_array()
            .unwrap()
            .len()
            .min(2)
        {
            let like =
                check_selection(&sandbox, &endpoint, "data", &format!("{examples} --pick {pick}"));
            let verdicts =
                like["explained"].as_array().unwrap().iter().map(|one| one["selected"] == true);
            assert!(verdicts.eq((0..12).map(|place| place < wanted.len())), "{examples}");
            branching += usize::from(pick == 1 && like["descriptions"][0]["options"].is_null());
        }
    }
    assert!(branching > 5);
}

#[test]
fn columns_can_be_stressed_or_ignored_for_all_or_for_one() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "name,a,b,c\nyes,x,x,x\nno,,,x\nnor,,,x\nmore,,x,\ntwin,x,x,x\n");
    let options = |steering: &str| {
        let like = sandbox.json(&format!("like t.csv yes --not no nor {steering}"));
        like["descriptions"][0]["options"].as_str().unwrap().to_owned()
    };
    assert_eq!(options(""), "--where a");
    assert_eq!(options("--important b"), "--where b");
    assert_eq!(options("--ignore a"), "--where b");
    assert_eq!(options("--ignore 'a for nor'"), "--where b");
    assert_eq!(options("--ignore 'a for nor' --ignore 'b for no'"), "--where a --where b");
    sandbox.fails("like t.csv yes --not no --ignore a,b", "tells yes from no");
    sandbox.fails("like t.csv yes --not twin", "tells yes from twin");
    sandbox.fails("like t.csv yes --not yes", "both wanted and not");
    sandbox.fails("like t.csv twi", "Did you mean \"twin\"?");
}

#[test]
fn two_counterexamples_bring_back_a_planted_rule() {
    for seed in 0..20 {
        // P1, P2 -> P3 among 20 properties, some of which go with P2. A tenth of all cells is lost.
        let mut rng = Rng::with_seed(seed);
        let (mut table, mut against) = ("item\tattributes\n".to_owned(), Vec::new());
        for item in 1..=1500 {
            let mut has: Vec<_> = (0..20).map(|_| rng.f64() < 0.4).collect();
            has[2] = has[0] && has[1] || rng.f64() < 0.3;
            (3..7).for_each(|m| has[m] = if rng.f64() < 0.7 { has[1] } else { has[m] });
            let shown: Vec<_> = (0..20).filter(|&m| has[m] && rng.f64() < 0.9).collect();
            against.extend((shown.contains(&0) && !has[2]).then_some(item));
            table += &format!(
                "Q{item}\t{}\n",
                shown.iter().map(|m| format!("P{} ", m + 1)).collect::<String>()
            );
        }
        let sandbox = Sandbox::new();
        sandbox.write("items.tsv", table);
        let mut expert = sandbox.expert("items.tsv --save file");
        for item in &against[..2] {
            expert.store(json!({"answer": "counterexample", "item": format!("Q{item}"), "premise": ["P1"], "lacks": ["P3"]}));
        }
        let offers = expert.send(json!({"answer": "repair", "rule": "P1 -> P3"}))["offers"].take();
        let premises: Vec<_> =
            offers.as_array().unwrap().iter().map(|offer| strings(&offer["premise"])).collect();
        assert!(
            premises[..3].iter().any(|premise| premise == &["P1", "P2"]),
            "{seed}: {premises:?}"
        );
        let named = sandbox.json(&format!(
            "repair items.tsv 'P1 -> P3' --counterexample Q{} Q{}",
            against[0], against[1]
        ));
        assert_eq!(column(&named["rules"], "id"), column(&offers, "id"));
        let rule = format!("{} -> P3", premises[0].join(","));
        assert_eq!(expert.send(json!({"answer": "why", "rule": rule}))["why"]["status"], "open");
    }
}

#[test]
fn a_narrower_rule_covers_the_items_that_are_merely_incomplete() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "name,a,b,c,d\n1,x,x,x,x\n2,x,x,x,\n3,x,x,x,x\nno,x,,,\ngap,x,,,x\n");
    let first = |marks| {
        strings(
            &sandbox.json(&format!("repair t.csv 'a -> c' --counterexample no {marks}"))["rules"]
                [0]["premise"],
        )
    };
    assert_eq!([first(""), first("--incomplete gap")], [["a", "b"], ["a", "d"]]);
    sandbox.fails("repair t.csv 'a -> c'", "--counterexample");
    sandbox.fails("repair t.csv 'a -> c' --counterexample 1", "does not speak against");
    let dialogue =
        sandbox.pipe("explore t.csv --mode complete --save file", "A\ni no\nB\nf\n\ngap\n1\n");
    assert!(dialogue.contains("Saved: accepted a, d -> c"), "{dialogue}");
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn five_real_items_suggest_their_type() {
    let path = corpus("items/mixed.tsv.gz");
    let data = implicata::source::table::read(&path, &std::fs::read(&path).unwrap(), None).unwrap();
    let (endpoint, sandbox) =
        (Endpoint::serve(RdfFormat::NTriples, unpacked("rdf/mixed.nt.gz")), Sandbox::new());
    sandbox.write("mixed.snapshot", data.to_bytes().unwrap());
    let (mut rng, mut hits, mut trials) = (Rng::with_seed(1), 0, 0);
    for (kind, _) in
        data.coverage(|a| data.is_type(a)).unwrap().into_iter().filter(|kind| kind.1 >= 50)
    {
        let members = data.column(kind).unwrap().has;
        for trial in 0..20 {
            let ids: String = rng
                .choose_multiple(members.iter(), 5)
                .iter()
                .map(|key| format!("Q{key} "))
                .collect();
            let is_kind = |description: &serde_json::Value| {
                let selecting = description["branches"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(|own| own["selects"] == true);
                matches!(&selecting.unwrap()["conditions"].as_array().unwrap()[..], [only] if only["attribute"] == kind.to_string())
            };
            let like = sandbox.json(&format!("like mixed.snapshot {ids}"));
            hits +=
                usize::from(like["descriptions"].as_array().unwrap().iter().take(3).any(is_kind));
            trials += 1;
            if trial < 2 {
                let data = format!("'{}'", path.display());
                check_selection(&sandbox, &endpoint, &data, &format!("{ids} --pick {}", trial + 1));
            }
        }
    }
    println!("{hits} of {trials}");
    assert!(hits * 100 >= trials * 95, "{hits} of {trials}");
}
