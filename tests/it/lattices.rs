//! `lattice` in each format, of data and of answers.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, corpus, strings};

const BIRDS: &str =
    "bird,feathers,flies,\"swims \"\"<fast>\\\"\nduck,x,x,x\nsparrow,x,x,\nswift,x,,\nbat,,x,\n";

fn supports(lattice: &Value) -> Vec<u64> {
    lattice["concepts"].as_array().unwrap().iter().map(|c| c["support"].as_u64().unwrap()).collect()
}

#[test]
fn answers_change_the_lattice_unless_it_is_asked_for_as_recorded() {
    let sandbox = Sandbox::new();
    sandbox.write("birds.csv", BIRDS);
    let recorded = sandbox.json("lattice birds.csv");
    assert_eq!(supports(&recorded), [4, 3, 3, 2, 1]);
    assert_eq!(
        recorded["concepts"][3],
        json!({"id": 3, "support": 2, "intent": ["feathers", "flies"], "attributes": [], "objects": ["sparrow"], "above": [1, 2]})
    );

    let mut expert = sandbox.expert("birds.csv --save file");
    expert.store(json!({"answer": "accept", "rule": "feathers -> flies"}));
    expert.store(json!({"answer": "counterexample", "item": "mole", "has": [], "premise": [], "lacks": ["flies"]}));
    let established = sandbox.json("lattice file");
    assert_eq!(supports(&established), [5, 4, 3, 1]);
    assert_eq!(strings(&established["concepts"][0]["objects"]), ["mole"]);
    assert_eq!(sandbox.json("lattice file --recorded")["concepts"], recorded["concepts"]);
}

#[test]
fn every_format_says_that_it_is_cut_and_keeps_labels_as_text() {
    let sandbox = Sandbox::new();
    for format in ["text", "json", "markdown", "html", "svg", "dot"] {
        let cut = sandbox.ok(&format!("lattice sample --max-concepts 9 --format {format}"));
        assert!(cut.contains("Cut by support"), "{format}");
    }
    assert!(
        supports(&sandbox.json("lattice sample --min-support 5000")).iter().all(|&n| n >= 5000)
    );
    assert_eq!(sandbox.json("lattice sample --top 3")["cut"], false);
    let rows = (0..12)
        .map(|g| (0..12).filter(|m| *m != g).map(|m| format!("{m} ")).collect::<String>() + "\n");
    sandbox.write("cube.fimi", rows.collect::<String>());
    sandbox
        .fails("lattice cube.fimi --max-concepts 5000 --format svg", "4,096 concepts are too many");
    sandbox.fails("info sample --format svg", "needs a lattice");

    sandbox.write("birds.csv", BIRDS);
    let svg = sandbox.ok("lattice birds.csv --format svg");
    let drawing = roxmltree::Document::parse(&svg).unwrap();
    assert!(drawing.descendants().any(|node| node.text() == Some(r#"swims "<fast>\"#)));
    assert!(
        sandbox
            .ok("lattice birds.csv --format dot")
            .contains(r#"label="swims \"<fast>\\\n[1]\nduck""#)
    );
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn concept_counts_match_the_reference() {
    let sandbox = Sandbox::new();
    let expected = std::fs::read_to_string(corpus("contexts/expected.tsv")).unwrap();
    for row in expected.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let (path, concepts) =
            (corpus(&format!("contexts/{}.cxt", row[0])), row[3].parse().unwrap());
        if concepts < 35_000 {
            let lattice = sandbox.json(&format!("lattice '{}'", path.display()));
            assert_eq!(
                (supports(&lattice).len(), &lattice["cut"]),
                (concepts, &json!(false)),
                "{}",
                row[0]
            );
        }
        if concepts <= 150 {
            let svg = sandbox.ok(&format!("lattice '{}' --format svg", path.display()));
            assert_eq!(svg.matches("data-concept=").count(), concepts);
        }
    }
}
