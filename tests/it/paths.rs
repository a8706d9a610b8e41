//! Paths and ranges give the same counts from every source, and those of a plain reference.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, column, rule_lines};
use crate::support::wiki::{Wiki, couples, entries};

fn counts(report: &Value) -> Value {
    json!([report["supporting"], report["refuting"], report["no_value"], report["exact"]])
}

#[test]
fn every_source_counts_pairs_as_plain_joins_do() {
    let (mut rng, mut wiki) = (fastrand::Rng::with_seed(17), Wiki::default());
    let edges = BTreeSet::from_iter(
        (0..500).map(|_| (rng.u32(100..170), rng.u32(1..4), rng.u32(100..180))),
    );
    edges.iter().for_each(|(a, p, b)| wiki.add(&format!("Q{a} P{p} Q{b}")));
    (100..130).for_each(|n| wiki.add(&format!("Q{n} P31 Q5")));
    let (_endpoint, sandbox) = wiki.serve();
    sandbox.ok("import dump.json --class Q5 -o scoped");
    sandbox.ok("fetch --class Q5 -o fetched");
    sandbox.ok("fetch --class Q5 --no-values -o bare");
    sandbox.ok("fetch --class Q5 --sample 8 -o sampled");
    sandbox.ok("export json --class Q5 -o exported.snapshot");
    let step = |from: u32, hop: &str| {
        let (is_inverse, property): (bool, u32) =
            (hop.starts_with('^'), hop.trim_start_matches(['^', 'P']).parse().unwrap());
        let ends = edges
            .iter()
            .filter(|own| own.1 == property)
            .map(|own| if is_inverse { (own.2, own.0) } else { (own.0, own.2) });
        Vec::from_iter(ends.filter(|own| own.0 == from).map(|own| own.1))
    };
    let near = ["P1", "^P1", "^P3", "P1/P2", "P3/P3", "^P2/P1", "P2/^P2"];
    for path in near.into_iter().chain(["P1/^P2", "^P1/^P3"]) {
        let ends = |item| {
            path.split('/')
                .fold(vec![item], |at, hop| at.iter().flat_map(|&own| step(own, hop)).collect())
        };
        let pairs = BTreeSet::from_iter(
            (100..130).flat_map(|item| ends(item).into_iter().map(move |end| (item, end))),
        );
        let (right, wrong): (Vec<_>, Vec<_>) = pairs
            .into_iter()
            .filter(|own| own.0 != own.1)
            .partition(|own| edges.contains(&(own.0, 3, own.1)));
        let (expected, rule) =
            (json!([right.len(), wrong.len(), 0, true]), format!("'{path}=?v -> P3=?v'"));
        let mut sources = vec!["json --class Q5", "rdf --class Q5", "fetched", "bare", "sampled"];
        match near.contains(&path) {
            true => sources.extend(["scoped", "exported.snapshot", "fetched --offline"]),
            false => sandbox.fails(&format!("check scoped {rule}"), "leads further"),
        }
        for data in sources {
            assert_eq!(
                counts(&sandbox.json(&format!("check {data} {rule}"))),
                expected,
                "{data} {rule}"
            );
        }
        let listed = &sandbox.json(&format!("check fetched {rule} --limit 9999"))["examples"];
        let listed =
            BTreeSet::from_iter(column(listed, "item").into_iter().zip(column(listed, "value")));
        assert_eq!(listed, wrong.iter().map(|(a, b)| (format!("Q{a}"), format!("Q{b}"))).collect());
    }
    sandbox.ok("import dump.json --class Q5 --attributes P1/^P2=?v -o named");
    assert!(sandbox.json("check named 'P1/^P2=?v -> P3=?v'")["refuting"].as_u64() > Some(0));
    let mined = |data| {
        sandbox.json(&format!("mine {data} --rules values --min-support 1 --min-confidence 0"))["rules"].clone()
    };
    let described = |data| {
        Vec::from_iter(
            mined(data).as_array().unwrap().iter().map(|own| (own["id"].clone(), counts(own))),
        )
    };
    assert_eq!(described("scoped"), described("fetched"));
}

#[test]
fn a_hub_is_left_out_rather_than_cut_short() {
    let mut wiki = couples();
    (1000..1400).for_each(|n| wiki.add(&format!("Q{n} P131 Q10")));
    let (_endpoint, sandbox) = wiki.serve();
    sandbox.ok("import dump.json --class Q5 -o scoped");
    sandbox.ok("fetch --class Q5 -o fetched");
    let rule = "'P131/^P131=?v -> P26=?v'";
    sandbox.fails(&format!("check scoped {rule}"), "leads further");
    sandbox.fails(&format!("check fetched {rule} --offline"), "not in the cache");
    assert_eq!(sandbox.json(&format!("check fetched {rule}"))["refuting"], 80 * 19 + 20 * 400);
}

#[test]
fn ranges_respect_precision_and_calendars_everywhere() {
    let mut wiki = Wiki::default();
    let dates = [
        "1899-12-31/11",
        "1899-12-25/11/J/1900-01-06",
        "1850-00-00/9",
        "1890-00-00/8",
        "1900-00-00/7",
        "1900-00-00/9",
        "1950-00-00/7",
        "1900-03-00/10",
    ];
    for (date, n) in dates.into_iter().zip(100..) {
        wiki.add(&format!("Q{n} P31 Q5; Q{n} P569 {date}; Q{n} P1082 {}", (n - 100) * 500));
    }
    wiki.add("Q100 P570 1950-00-00/9; Q108 P31 Q5");
    let (_endpoint, sandbox) = wiki.serve();
    sandbox.ok("fetch --class Q5 -o fetched");
    sandbox.ok("fetch --class Q5 --no-values -o bare");
    sandbox.ok("fetch --class Q5 --sample 3 --attributes P570 -o sampled");
    for (rule, expected) in [
        ("P569<1900 -> P570", json!([1, 2, 0, true])),
        ("P569<=1900 -> P570", json!([1, 6, 0, true])),
        ("P569>=1900-02 -> P570", json!([0, 2, 0, true])),
        ("P31 -> P569<1900", json!([3, 5, 1, true])),
        ("P1082>=1000 -> P569>1900", json!([1, 5, 0, true])),
        ("P1082<1000.5, P569<1900 -> P570", json!([1, 1, 0, true])),
    ] {
        for data in ["json", "rdf", "fetched --offline", "bare", "sampled"] {
            assert_eq!(
                counts(&sandbox.json(&format!("check {data} '{rule}'"))),
                expected,
                "{data} {rule}"
            );
        }
    }
    assert_eq!(sandbox.json("check json 'date of birth < 1900 -> date of death'")["refuting"], 2);
    for command in ["fetch", "import dump.json --no-values"] {
        sandbox.ok(&format!("{command} --class Q5 --where P569<1900 -o early"));
        assert_eq!(sandbox.items("early"), ["Q100", "Q102", "Q103"], "{command}");
    }
}

#[test]
fn a_refuted_rule_is_narrowed_by_a_range_or_a_type() {
    let mut wiki = Wiki::default();
    for n in 0..200 {
        let (item, year) = (format!("Q{}", 100 + n), 1800 + n);
        wiki.add(&format!("{item} P31 Q{}; {item} P569 {year}-00-00/9; {item} P19 Q1", 5 + n % 2));
        wiki.0.extend((n < 120).then(|| format!("{item} P570 {}-00-00/9", year + 60)));
        wiki.0.extend((n % 2 == 0).then(|| format!("{item} P734 Q2")));
        wiki.0.extend((n % 2 == 0 && n > 10).then(|| format!("{item} P2003 user{n}")));
    }
    let (_endpoint, sandbox) = wiki.serve();
    let first = |rule, item| {
        rule_lines(&sandbox.json(&format!("repair json '{rule}' --counterexample {item}")))
            .remove(0)
    };
    assert_eq!(first("P19 -> P570", "Q225"), "P19, P569<1920 -> P570");
    assert_eq!(first("P19 -> P734", "Q101"), "P19, P31=Q5 -> P734");
}

#[test]
fn mining_finds_paths_and_constants_and_spares_what_is_sensitive() {
    let mut wiki = couples();
    for n in 100..180 {
        let (occupation, sport) =
            if n < 130 { ("Q937857", "Q2736") } else { ("Q10833314", "Q847") };
        wiki.add(&format!("Q{n} P106 {occupation}; Q{n} P140 Q{}", 900 + n / 2));
        wiki.0.extend((n > 100).then(|| format!("Q{n} P641 {sport}")));
    }
    let (_endpoint, sandbox) = wiki.serve();
    let rules = rule_lines(&sandbox.json("mine json --rules values"));
    assert_eq!(rules[0], "^P26=?v -> P26=?v");
    for rule in ["P131/P17=?v -> P17=?v", "P106=Q937857 -> P641=Q2736"] {
        assert!(rules.contains(&rule.into()), "{rules:?}");
    }
    // A town's country is a case of the path, and religion is not concluded unasked.
    assert!(
        rules.iter().all(|own| !own.starts_with("P131=Q") && !own.ends_with("P140=?v")),
        "{rules:?}"
    );
    let all = rule_lines(&sandbox.json("mine json --rules values --include-sensitive"));
    assert!(all.contains(&"P26/P140=?v -> P140=?v".into()), "{all:?}");
    assert!(entries(&sandbox, "json --rules values").contains(&"Q110 P17=?v Q20".into()));
    sandbox.fails("missing json --rules values --format quickstatements", "somebody accepted");
    sandbox.write("rules.txt", "^P26=?v -> P26=?v\nP131 -> P17\n");
    assert!(
        !rule_lines(&sandbox.json("mine json --rules values --background rules.txt"))
            .contains(&rules[0])
    );
    let checked = sandbox.json("check json rules.txt --min-confidence 0.5");
    assert_eq!(
        json!([checked["rules"][0]["refuting"], checked["rules"][1]["refuting"]]),
        json!([2, 4])
    );
}

#[test]
fn the_sample_has_its_usernames() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("check sample 'P11892=?v -> P2003=?v'");
    assert!(
        report["supporting"].as_u64() > Some(100) && report["examples"][0]["value"].is_string(),
        "{report}"
    );
    assert_eq!(rule_lines(&sandbox.json("mine sample --rules values"))[0], "P11892=?v -> P2003=?v");
    sandbox.fails("check sample 'P856=?v -> P2003=?v'", "does not hold the values");
    sandbox.fails("check sample '^P11892=?v -> P2003=?v'", "are not items");
    sandbox.fails("check sample 'P11892 -> P2003=?v'", "what ?v is");
    sandbox.fails("check sample 'P11892=?v -> P2003'", "must conclude a statement");
    sandbox.fails("info sample --where P2003=?v", "only in a rule");
}
