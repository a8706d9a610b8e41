//! Other Wikibases, known by nothing but their address or their dump.

use crate::support::endpoint::Endpoint;
use crate::support::sandbox::Sandbox;

/// Here P31 is something else, and the properties are described last.
fn triples(labels: &[(u32, &str)]) -> String {
    let (entity, direct) = ("https://x.example/entity/", "https://x.example/prop/direct/");
    let statements =
        [(1, 2, 8), (8, 3, 7), (4, 2, 7), (5, 31, 7)].map(|(item, property, value)| {
            format!("<{entity}Q{item}> <{direct}P{property}> <{entity}Q{value}> .\n")
        });
    let label = |(id, text): &(u32, &str)| {
        format!("<{entity}P{id}> <http://www.w3.org/2000/01/rdf-schema#label> \"{text}\"@en .\n")
    };
    statements.concat() + &String::from_iter(labels.iter().map(label))
}

const LABELS: [(u32, &str); 3] = [(2, "Instance of"), (3, "subclass of"), (31, "pupil of")];

#[test]
fn its_base_and_its_class_properties_are_found_and_named() {
    let described = "<https://x.example/entity/P2> <http://wikiba.se/ontology#directClaim> <https://x.example/prop/direct/P2> .
        <https://x.example/entity/P3> <http://wikiba.se/ontology#directClaim> <https://x.example/prop/direct/P3> .\n";
    for data in [triples(&LABELS), triples(&LABELS) + described] {
        let (endpoint, sandbox) = (Endpoint::turtle(&data), Sandbox::new());
        sandbox.write("dump.nt", &data);
        sandbox
            .write("dump.ttl", format!("@prefix wdt: <https://x.example/prop/direct/> .\n{data}"));
        for command in [
            format!("fetch --endpoint {}", endpoint.url),
            "import dump.nt".into(),
            "import dump.ttl".into(),
        ] {
            let said =
                String::from_utf8(sandbox.run(&format!("{command} --class Q7 -o file"), "").stderr)
                    .unwrap();
            assert!(
                said.contains("at https://x.example/, with P2 for \"instance of\" and P3 for"),
                "{said}"
            );
            assert_eq!(sandbox.items("file"), ["Q1", "Q4"], "{command}");
        }
    }
}

#[test]
fn what_is_ambiguous_or_absent_is_named_and_the_config_file_settles_it() {
    let endpoint = Endpoint::turtle(&triples(&[LABELS[0], LABELS[1], (31, "is a")]));
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.fails("fetch --class Q7 -o file", "instance_of could be P2 Instance of or P31 is a");
    sandbox.write(
        "config.toml",
        format!("[endpoints.x]\nurl = '{}'\ninstance_of = 'P31'", endpoint.url),
    );
    sandbox.ok("fetch --endpoint x --class Q7 -o file");
    assert_eq!(sandbox.items("file"), ["Q5"]);

    let bare = Endpoint::turtle(&triples(&[]));
    let sandbox = Sandbox::with_endpoint(&bare.url);
    sandbox.fails("fetch --class Q7 -o file", "so it has no classes");
    sandbox.ok("fetch --where P2 --sample 1 -o file");
    assert_eq!(sandbox.json("check file '-> P2'")["supporting"], 2);
    // Wikidata would count none of these items, and every rule would seem to hold.
    let wikidata = Endpoint::turtle("wd:Q1 wdt:P31 wd:Q5 .");

    assert_eq!(
        sandbox.json(&format!("check file '-> P2' --endpoint {}", wikidata.url))["exact"],
        false
    );
}
