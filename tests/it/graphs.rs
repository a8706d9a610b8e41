//! Triples with any names, and RDF that is no Wikibase's.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, column, rule_lines};

const PEOPLE: &str = r#"@prefix ex: <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
ex:ada a ex:Poet ; ex:diedIn ex:london ; ex:diedOn "1852-11-27"^^xsd:date ; ex:spouse ex:bo .
ex:bo a ex:Person ; ex:diedIn ex:oslo ; rdfs:label "Bo"@en, "Bodo"@de ; ex:spouse ex:ada .
ex:cy a ex:Person ; ex:spouse ex:di ; ex:home [ ex:floor 3 ] .
ex:di a ex:Robot ; <http://other.example/home> ex:oslo .
ex:Poet rdfs:subClassOf ex:Person .
ex:diedIn rdfs:label "place of death"@en .
"#;

fn counts(report: &Value) -> Value {
    json!([report["supporting"], report["refuting"]])
}

fn people() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("people.ttl", PEOPLE);
    sandbox.ok("import people.ttl -o people");
    sandbox
}

#[test]
fn any_rdf_graph_has_items_classes_labels_and_values() {
    let sandbox = people();
    let info = sandbox.json("info people");
    assert_eq!(info["items"], 6);
    assert!(column(&info["attributes"], "id").contains(&"http://example.org/diedIn".into()));
    for (rule, expected) in [
        ("diedIn -> diedOn", [1, 1]),
        ("place of death -> DIEDON", [1, 1]),
        ("<http://example.org/diedIn> -> http://example.org/diedOn", [1, 1]),
        ("^spouse=?v -> spouse=?v", [2, 1]),
        ("type=Person -> diedIn=oslo", [1, 1]),
        ("diedOn<1900 -> ^spouse", [1, 0]),
    ] {
        let report = sandbox.json(&format!("check people '{rule}'"));
        assert_eq!(counts(&report), json!(expected), "{rule}");
        // Both its ids and its words read back.
        let words = sandbox.ok(&format!("check people '{rule}'"));
        for printed in [&rule_lines(&json!({"rules": [report]}))[0], words.lines().next().unwrap()]
        {
            assert_eq!(
                sandbox.json(&format!("check people '{printed}'"))["id"],
                report["id"],
                "{printed}"
            );
        }
    }
    let example = &sandbox.json("check people 'diedIn -> diedOn'")["examples"][0];
    assert_eq!([&example["item"], &example["label"]], ["http://example.org/bo", "Bo"]);
    assert_eq!(sandbox.json("info people --class Person")["items"], 3);
    sandbox.fails("check people 'home -> spouse'", "ambiguous");
    sandbox.ok("import people.ttl --class Person --language de -o some");
    assert!(sandbox.ok("check some 'diedIn -> diedOn'").contains("Bodo"));
    sandbox.pipe("import - -o piped", PEOPLE);
    assert_eq!(sandbox.json("info piped")["content_hash"], info["content_hash"]);
}

#[test]
fn an_exploration_of_a_foreign_graph_resumes_and_exports_no_edits() {
    let sandbox = people();
    let mut expert = sandbox.expert("people --save game");
    expert.store(json!({"answer": "accept", "rule": "^spouse=?v -> spouse=?v"}));
    expert.store(json!({"answer": "accept", "rule": "spouse -> diedIn"}));
    expert.store(json!({"answer": "exception", "item": "cy", "lacks": ["diedIn"]}));
    expert.finish();
    let worklist = sandbox.json("missing game");
    let entry = |own: &Value| json!([own["item"], own["value"]]);
    let entries = Vec::from_iter(worklist["missing"].as_array().unwrap().iter().map(entry));
    assert_eq!(entries, [json!(["http://example.org/di", "http://example.org/cy"])]);
    sandbox.fails("missing game --format quickstatements", "Wikibase");
    let shapes = sandbox.ok("report game --format shacl");
    assert!(
        shapes.contains("sh:inversePath <http://example.org/spouse>") && !shapes.contains("wdt:")
    );
    assert!(oxttl::TurtleParser::new().for_slice(&shapes).all(|triple| triple.is_ok()));
}

#[test]
fn two_foreign_graphs_compare_by_name() {
    let sandbox = people();
    sandbox.write(
        "later.ttl",
        format!("{PEOPLE}ex:aaron ex:diedIn ex:rome . ex:bo ex:diedOn \"1900\" ."),
    );
    sandbox.ok("import later.ttl -o later");
    sandbox.write("rules", "diedIn -> diedOn\n");
    let diff = sandbox.json("diff people later --rules rules");
    assert_eq!(diff["entered"], json!(["http://example.org/aaron"]));
    assert_eq!(diff["rules"][0]["fixed"], json!(["http://example.org/bo"]));
}

#[test]
fn triples_read_the_same_in_every_form() {
    let sandbox = Sandbox::new();
    let rows = [
        ["Q101", "P31", "Q5"],
        ["Q101", "P20", "Q90"],
        ["Q102", "P31", "Q5"],
        ["Q102", "P20", "Q101"],
        ["Q103", "P31", "Q5"],
    ];
    let renamed = rows.map(|row| row.map(|id| id.replace('Q', "node/").replace('P', "_rel")));
    for (rows, rule) in
        [(rows.map(|row| row.map(String::from)), "P31 -> P20"), (renamed, "_rel31 -> _rel20")]
    {
        let lines = |line: &dyn Fn(usize, &[String; 3]) -> String| {
            String::from_iter(rows.iter().enumerate().map(|(place, row)| line(place, row) + "\n"))
        };
        for text in [
            lines(&|_, row| row.join("\t")),
            lines(&|_, row| row.join("  ")),
            lines(&|_, row| format!("<{}>.", row.join(">\t<"))),
            format!(
                "My graph\n\nhead;tail;relation\n{}",
                lines(&|_, [s, p, o]| format!("{s};{o};{p}"))
            ),
            format!(
                "id\tnode1\tlabel\tnode2\n{}q\te1\t{}\t^1900\n",
                lines(&|place, row| format!("e{place}\t{}", row.join("\t"))),
                rows[1][1]
            ),
        ] {
            sandbox.write("graph", &text);
            sandbox.ok("import graph -o imported");
            for data in ["graph", "imported"] {
                assert_eq!(
                    counts(&sandbox.json(&format!("check {data} '{rule}'"))),
                    json!([2, 1]),
                    "{text}"
                );
                assert_eq!(sandbox.json(&format!("info {data}"))["items"], 3, "{text}");
            }
        }
    }
    sandbox.write("unclear", "ann\tlikes\ttea\nbob\towns\tcar\ncy\tlikes\tjam\n");
    sandbox.fails("info unclear", "could be triples");
    assert_eq!(
        column(&sandbox.json("info unclear --layout triples")["attributes"], "id"),
        ["likes", "owns"]
    );
}

#[test]
fn kgtk_gives_labels_and_literals_and_names_may_have_spaces() {
    let sandbox = Sandbox::new();
    sandbox.write("edges", "node1\tlabel\tnode2\nQ1\tP569\t^1850-03-11T00:00:00Z/11\nQ1\tlabel\t'Ada\\'s'@en\nQ2\tP569\t^1952-01-01T00:00:00Z/9\nQ2\tP1082\t+12Q11573\nQ2\tdescription\t'x'@en\n");
    assert_eq!(
        sandbox.json("check edges 'P569<1900 -> P1082>10'")["examples"][0]["label"],
        "Ada's"
    );
    assert_eq!(counts(&sandbox.json("check edges 'P569 -> P1082>10'")), json!([1, 1]));
    sandbox.write("cities", "New York,twin of,Old York\nOld York,twin of,New York\nNew York,twin of,San José\nSan José,lies in,Spain\n");
    let mut expert = sandbox.expert("cities --save game");
    assert_eq!(
        expert.store(json!({"answer": "accept", "rule": "^twin of=?v -> twin of=?v"}))["stored"]["missing"],
        1
    );
    let excused = json!({"answer": "exception", "item": "San José", "value": "New York", "lacks": ["twin of"]});
    assert_eq!(expert.store(excused)["stored"]["missing"], 0);
    expert.finish();
    assert_eq!(sandbox.json("missing game")["missing"], json!([]));
}

#[test]
fn reports_as_json_and_amie_s_output_serve_as_rules() {
    let sandbox = people();
    sandbox.ok("mine sample -o rules.json");
    let mined = rule_lines(&sandbox.json("mine sample"));
    assert_eq!(rule_lines(&sandbox.json("check sample rules.json --min-confidence 0")), mined);
    sandbox.write("amie.tsv", "Rule\tSupport\n?b  <http://example.org/spouse>  ?a   => ?a  <http://example.org/spouse>  ?b\t2\n");
    assert_eq!(
        counts(&sandbox.json("check people amie.tsv --min-confidence 0")["rules"][0]),
        json!([2, 1])
    );
}
