//! `import`: the same result from every syntax and from an endpoint, and honesty about damage.

use std::io::{Read, Write};
use std::sync::Arc;

use implicata::model::{Attribute, Snapshot};
use oxigraph::io::{RdfFormat, RdfParser};
use serde_json::{Value, json};

use crate::fetch::{KINDS, WIKIDATA};
use crate::support::endpoint::{Endpoint, PREFIXES};
use crate::support::sandbox::{Sandbox, corpus, unpacked};

fn snak(value: &str) -> Value {
    match value {
        "novalue" | "somevalue" => json!({"snaktype": value}),
        _ if value.starts_with(['Q', 'P']) => {
            json!({"snaktype": "value", "datavalue": {"value": {"id": value}}})
        }
        _ => json!({"snaktype": "value", "datavalue": {"value": value}}),
    }
}

/// An entity from statements written as `P1=value`, then any `@P2=value`, and `!` or `~` in front
/// for preferred or deprecated.
fn entity(id: &str, labels: &[(&str, &str)], statements: &str) -> Value {
    let mut claims = json!({});
    for text in statements.split_whitespace() {
        let rank = [('!', "preferred"), ('~', "deprecated")]
            .iter()
            .find(|r| text.starts_with(r.0))
            .map_or("normal", |r| r.1);
        let mut parts = text
            .trim_start_matches(['!', '~'])
            .split('@')
            .map(|part| part.split_once('=').unwrap());
        let (property, value) = parts.next().unwrap();
        let qualifiers: serde_json::Map<_, _> =
            parts.map(|(qualifier, value)| (qualifier.into(), json!([snak(value)]))).collect();
        let earlier = claims[property].as_array().cloned().unwrap_or_default();
        claims[property] = [
            earlier,
            vec![json!({"rank": rank, "mainsnak": snak(value), "qualifiers": qualifiers})],
        ]
        .concat()
        .into();
    }
    let labels: serde_json::Map<_, _> =
        labels.iter().map(|&(language, text)| (language.into(), json!({"value": text}))).collect();
    json!({"id": id, "labels": if labels.is_empty() { json!([]) } else { labels.into() }, "claims": claims})
}

/// The entities of `wikidata.ttl`, one to a line.
fn entities() -> Vec<String> {
    let ada = "P31=Q5 P569=1815 P19=Q64 P106=Q11 P106=Q12 P40=Q102 P40=Q100 P214=1 P39=Q20@P580=1840@P2937=Q30";
    let mut ada = entity("Q101", &[("en", "Ada"), ("de", "Ada (de)"), ("mul", "Ada (mul)")], ada);
    (ada["descriptions"], ada["sitelinks"]) = (json!({"de": {}}), json!({"enwiki": {}}));
    let all = [
        ada,
        entity(
            "Q102",
            &[("en", "Bo"), ("mul", "Bo (mul)")],
            "P31=Q7 P569=somevalue P19=Q65 P106=Q11 !P39=Q20@P2937=Q30 P39=Q21@P580=1900",
        ),
        entity(
            "Q103",
            &[("en", "Cy")],
            "P31=Q5 P31=Q6 P569=novalue !P106=novalue P106=Q11 P19=Q66 P40=Q103 P39=Q20@P580=novalue",
        ),
        entity("Q104", &[("fr", "Di")], "P31=Q5 ~P569=1 P106=Q12 P106=novalue"),
        entity("Q5", &[("en", "human")], ""),
        entity("Q6", &[], "P279=Q5 P279=Q7"),
        entity("Q7", &[], "P279=Q6"),
        entity("Q515", &[("en", "city")], ""),
        entity("Q516", &[], "P279=Q515"),
        entity("Q64", &[], "P31=Q516"),
        entity("Q65", &[], "P31=Q515"),
        entity("P569", &[("en", "date of birth")], ""),
        entity("P40", &[], "P31=Q5 P40=Q104"),
        entity("P19", &[], "P2302=Q21503247@P2306=P214@P2303=Q102 ~P2302=Q21503247@P2306=P106"),
        entity("L1", &[], "P31=Q5"),
    ];
    all.iter().map(Value::to_string).collect()
}

fn dump() -> String {
    format!("[\n{}\n]\n", entities().join(",\n"))
}

fn turtle() -> String {
    format!("{}{WIKIDATA}", PREFIXES.trim_start())
}

fn triples() -> Vec<String> {
    RdfParser::from_format(RdfFormat::Turtle)
        .for_slice(&turtle())
        .map(|quad| format!("{} .\n", quad.unwrap()))
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn every_syntax_gives_what_an_endpoint_gives() {
    let endpoint = Endpoint::turtle(WIKIDATA);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    let reply: serde_json::Map<_, _> =
        entities().iter().map(|e| (e.len().to_string() + e, e.parse().unwrap())).collect();
    let mut scattered = triples();
    fastrand::Rng::with_seed(1).shuffle(&mut scattered);
    // Comments between the triples put the parts of one statement in different blocks.
    let inputs: [Vec<u8>; 7] = [
        dump().into(),
        [gzip(b"["), gzip(&dump().as_bytes()[1..])].concat(),
        entities().join("\r\n").into(),
        format!("[{}]", entities().join(",")).into(),
        format!("{:#}", json!({"entities": reply})).into(),
        turtle().into(),
        zstd::encode_all(scattered.join(&format!("#{}\n", " ".repeat(60_000))).as_bytes(), 1)
            .unwrap(),
    ];
    let attributes = KINDS.map(|kind| kind.0).join(",");
    for options in [
        &format!("--class Q5 --attributes {attributes}"),
        "--class Q6 --where P106=Q11 --without P214",
        "--class Q5 --sample 2 --seed 3",
    ] {
        sandbox.ok(&format!("fetch {options} -o fetched"));
        for (index, input) in inputs.iter().enumerate() {
            sandbox.pipe(&format!("import - {options} -o imported"), input);
            assert_eq!(
                sandbox.content("imported"),
                sandbox.content("fetched"),
                "input {index}, {options}"
            );
            let [imported, fetched] = ["imported", "fetched"].map(|name| sandbox.snapshot(name));
            assert_eq!(
                (imported.content_hash(), imported.constraints()),
                (fetched.content_hash(), fetched.constraints())
            );
            assert_eq!(
                (imported.hierarchy(), &imported.provenance().sampling),
                (fetched.hierarchy(), &fetched.provenance().sampling)
            );
        }
    }
}

#[test]
fn one_import_is_sliced_without_the_dump_and_is_reproducible() {
    let sandbox = Sandbox::new();
    sandbox.write("dump", dump());
    sandbox.ok("import dump -o all");
    sandbox.ok("import dump -o again");
    assert_eq!(sandbox.read("all"), sandbox.read("again"));
    assert_eq!(sandbox.json("info all")["provenance"]["source"]["files"][0]["bytes"], dump().len());
    assert_eq!(sandbox.json("info all --class human --without P569")["items"], 2);
    assert_eq!(sandbox.json("check all 'P19 -> P569' --class Q6")["no_value"], 1);

    std::fs::create_dir(sandbox.path("parts")).unwrap();
    sandbox.write("parts/_SUCCESS", "");
    sandbox.write("parts/part-2", "item\tattributes\n");
    sandbox.ok("export all --where P19 --format items -o parts/part-0");
    sandbox.ok("export all --without P19 --format items -o parts/part-1");
    sandbox.ok("import parts -o joined");
    assert_eq!(sandbox.ok("export joined"), sandbox.ok("export all"));
}

#[test]
fn damage_fails_with_its_position_unless_it_is_skipped_on_record() {
    let (sandbox, dump) = (Sandbox::new(), dump());
    let packed = gzip(dump.as_bytes());
    let cases: [(Vec<u8>, &str); 7] = [
        (dump.replacen("\"Q103\"", "\"Q103", 1).into(), "line 4: "),
        (dump[..dump.len() - 3].into(), "cut short after line 16"),
        (dump[..dump.len() - 20].into(), "line 16: "),
        (packed[..packed.len() - 4].into(), "cut short or corrupt"),
        (triples().concat().replacen(" .\n", "\n", 3).into(), "line "),
        (format!("{}wd:Q1 wdt:P1", turtle()).into(), "line 5"),
        (r#"{"error": {"code": "maxlag"}}"#.into(), "no entity"),
    ];
    for (content, message) in &cases {
        sandbox.write("dump", content);
        sandbox.fails("import dump -o out", message);
        assert!(!sandbox.path("out").exists());
    }
    sandbox.write("dump", &cases[0].0);
    sandbox.ok("import dump --skip-bad-lines -o out");
    assert_eq!(sandbox.json("info out")["provenance"]["source"]["skipped"], 1);
    assert!(
        sandbox.ok("mine out").contains("INCOMPLETE")
            && sandbox.json("check out '-> P19'")["exact"] == false
    );
    sandbox.fails("import dump -o no/such/directory", "cannot write");
    sandbox.fails("import dump nowhere -o out", "nowhere");
    sandbox.fails("info dump", "implicata import");
    sandbox.write(
        "truthy",
        triples().iter().filter(|line| line.contains("/direct/")).cloned().collect::<String>(),
    );
    sandbox.fails("import truthy --attributes P39@P580 -o out", "truthy dump cannot show");
}

/// A seeded mutation fuzzer. `FUZZ_ROUNDS` makes it run longer.
#[test]
fn mangled_input_never_panics() {
    let sandbox = Sandbox::new();
    sandbox.write("table", "title;;\n;a;\"b;c\"\nx;1;0\ny;?;1\nz;0;0\n");
    let exports = ["cxt", "cex", "fimi", "pairs", "tsv"]
        .map(|format| sandbox.ok(&format!("export table --format {format}")));
    let tables = [
        "item\tlabel\tattributes\nQ1\té\tP1 P2=Q3\nQ2\t\t\n",
        "a,b,c\nx,y,1\nx,?,2\n",
        &String::from_utf8(sandbox.read("table")).unwrap(),
    ]
    .map(String::from);
    let seeds: Vec<Vec<u8>> = exports
        .into_iter()
        .chain(tables)
        .chain([dump(), turtle(), triples().concat()])
        .map(Into::into)
        .chain([gzip(dump().as_bytes())])
        .collect();
    let attributes = KINDS.map(|kind| Attribute::from_id(kind.0)).into();
    let mut import = implicata::source::dump::Import { attributes, ..Default::default() };
    let (mut rng, mut read) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap()) {
        let mut bytes = seeds[rng.usize(..seeds.len())].clone();
        for _ in 0..rng.usize(1..5) {
            let (start, other) = (rng.usize(..=bytes.len()), &seeds[rng.usize(..seeds.len())]);
            let (end, from) = (
                bytes.len().min(start + rng.usize(..3) * rng.usize(..12).pow(2)),
                rng.usize(..other.len()),
            );
            let special = rng
                .choice([
                    "", "\n", "\r", "\"", "\\", ",", ";", "\t", "_:", ".", "é", "0", "\u{feff}",
                ])
                .unwrap()
                .as_bytes();
            bytes.splice(
                start..end,
                if rng.bool() {
                    special
                } else {
                    &other[from..other.len().min(from + rng.usize(..20))]
                }
                .to_vec(),
            );
        }
        sandbox.write("input", &bytes);
        import.skip_bad_lines = rng.bool();
        let results = [
            import.run(&[sandbox.path("input")], Arc::new(drop)).ok(),
            implicata::source::table::read("input".as_ref(), &bytes, None).ok(),
        ];
        for snapshot in results.into_iter().flatten() {
            read += 1;
            assert_eq!(
                Snapshot::from_bytes(snapshot.to_bytes().unwrap()).unwrap().items(),
                snapshot.items()
            );
        }
    }
    assert!(read > 300);
}

/// The numbers of items, of cells of plain properties, and of no-values.
fn totals(snapshot: &Snapshot) -> [u64; 3] {
    let plain = snapshot
        .attributes()
        .filter(|id| matches!(id, Attribute::Property(_)))
        .map(|id| snapshot.column(id).unwrap());
    plain.fold([snapshot.items().len(), 0, 0], |[items, cells, no], column| {
        [items, cells + column.has.len(), no + column.no_value.len()]
    })
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn real_dumps_give_the_published_counts() {
    let sandbox = Sandbox::new();
    let import = |name: &str, options: &str| {
        sandbox.ok(&format!("import '{}' {options} -o out", corpus(name).display()));
        sandbox.snapshot("out")
    };
    for (name, expected) in [
        ("entities.json.gz", [1216, 28_993, 32]),
        ("entities-2015.json.bz2", [542, 12_339, 10]),
        ("filtered.ndjson.gz", [49, 2109, 4]),
        ("municipalities-2018.json.gz", [5570, 97_679, 0]),
        ("municipalities-2019.json.gz", [5570, 125_366, 0]),
    ] {
        assert_eq!(totals(&import(&format!("dumps/{name}"), "")), expected, "{name}");
    }
    for (name, items) in [
        ("dumps/mock-dump-with-bugs.json", 55),
        ("rdf/mixed.nt.gz", 14_349),
        ("rdf/truthy-head.nt.gz", 2),
        ("rdf/Q42-munged.ttl", 1),
        ("rdf/Q513-munged.ttl", 1),
        ("responses/action-api/wbgetentities-Q6-Q42-P31.json", 1),
    ] {
        assert_eq!(import(name, "").items().len(), items, "{name}");
    }

    let twins = |extension: &str, options: &str| {
        let files =
            std::fs::read_dir(corpus("rdf/twins")).unwrap().map(|entry| entry.unwrap().path());
        let files: Vec<_> = files
            .filter(|path| path.extension().unwrap() == extension)
            .map(|path| format!("'{}'", path.display()))
            .collect();
        sandbox.ok(&format!("import {} {options} -o {extension}", files.join(" ")));
        sandbox.snapshot(extension)
    };
    for options in [
        "",
        "--language de --attributes P69@P580,P26@P582,P106=Q36180,sitelink:dewiki,description:fr,label:ja",
    ] {
        assert_eq!(
            twins("json", options).content_hash(),
            twins("ttl", options).content_hash(),
            "{options}"
        );
        assert_eq!(totals(&sandbox.snapshot("json"))[..2], [7, 888]);
    }

    let mut triples = Vec::new();
    unpacked("rdf/mixed.nt.gz").read_to_end(&mut triples).unwrap();
    let endpoint = Endpoint::serve(RdfFormat::NTriples, &triples[..]);
    let options = "--class Q5 --attributes ^P40,P19:Q515,P106=Q82955,label:en";
    sandbox.ok(&format!("fetch {options} --endpoint {} -o fetched", endpoint.url));
    import("rdf/mixed.nt.gz", options);
    assert_eq!(sandbox.content("out"), sandbox.content("fetched"));
}

#[test]
fn simplified_entities_read_like_full_ones() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "simple.ndjson",
        r#"{"id": "Q1", "labels": {"en": "One"}, "claims": {"P31": ["Q5"], "P20": ["wd:Q90"], "P570": ["1850-01-01T00:00:00.000Z"], "P625": [[1.5, 2]]}}
{"id": "Q2", "labels": {"en": "Two"}, "claims": {"P31": [{"value": "Q5", "qualifiers": {}}], "P20": ["Q64"], "P1082": [{"amount": 7, "unit": "1"}]}}
{"id": "Q3", "claims": {"P31": ["Q5"], "P20": [{"value": "Q90", "rank": "normal"}], "P570": []}}
"#,
    );
    sandbox.ok("import simple.ndjson -o simple");
    for (rule, expected) in [
        ("P20 -> P570<1900", [1, 1, 1]),
        ("P31=Q5 -> P20=Q90", [2, 1, 0]),
        ("P1082>5 -> P625", [0, 1, 0]),
    ] {
        let report = sandbox.json(&format!("check simple '{rule}'"));
        assert_eq!(
            json!([report["supporting"], report["refuting"], report["no_value"]]),
            json!(expected),
            "{rule}"
        );
    }
    sandbox.fails(
        "import simple.ndjson --attributes P20@P580 -o other",
        "simplified entities cannot show",
    );
}

#[test]
fn a_label_falls_back_and_in_the_end_is_in_any_language() {
    let sandbox = Sandbox::new();
    let labels = [
        &[("en", "town"), ("pt", "vila"), ("es", "pueblo")][..],
        &[("en", "sea"), ("es", "mar")],
        &[("ja", "山"), ("fi", "vuori")],
    ];
    let (mut json, mut turtle) = (String::new(), PREFIXES.to_owned());
    for (labels, n) in labels.into_iter().zip(1..) {
        json += &format!("{}\n", entity(&format!("Q{n}"), labels, "P31=Q5"));
        turtle.extend(labels.iter().map(|(code, text)| {
            format!("wd:Q{n} wdt:P31 wd:Q5 ; rdfs:label \"{text}\"@{code} .\n")
        }));
    }
    sandbox.write("dump.ndjson", json);
    sandbox.write("dump.ttl", &turtle);
    let endpoint = Endpoint::serve(RdfFormat::Turtle, turtle.as_bytes());
    for source in [
        "import dump.ndjson",
        "import dump.ttl",
        &format!("fetch --class Q5 --endpoint {}", endpoint.url),
    ] {
        sandbox.ok(&format!("{source} --language pt-BR,es -o data"));
        let data = sandbox.snapshot("data");
        assert_eq!(
            Vec::from_iter(data.keys().map(|key| data.item(key).unwrap().label)),
            ["vila", "mar", "vuori"],
            "{source}"
        );
    }
}

#[test]
fn an_expansion_gives_every_qualified_and_classified_form_both_ways() {
    let sandbox = Sandbox::new();
    let family = [
        ("Q1", "P31=Q5 P26=Q2@P580=1900@P2842=Q9"),
        ("Q2", "P31=Q6 P26=Q1"),
        ("Q3", "P31=Q5"),
        ("Q6", "P279=Q5"),
    ];
    sandbox.write(
        "family.ndjson",
        String::from_iter(family.map(|(id, own)| format!("{}\n", entity(id, &[], own)))),
    );
    let context = |kinds: &str| {
        sandbox.ok(&format!("import family.ndjson --expand P26 --kinds {kinds} -o context.csv"));
        String::from_utf8(sandbox.read("context.csv")).unwrap()
    };
    assert_eq!(context("incoming"), ",P26,^P26\nQ1,1,1\nQ2,1,1\n");
    assert_eq!(
        context("classes,incoming"),
        ",P26,^P26,P26:Q5,P26:Q6,^P26:Q5,^P26:Q6\nQ1,1,1,1,1,1,0\nQ2,1,1,1,0,1,1\n"
    );
    assert_eq!(
        context("qualifiers,incoming"),
        ",P26,^P26,P26@P580,P26@P2842,P26@P2842=Q9,^P26@P580,^P26@P2842,^P26@P2842=Q9\nQ1,1,1,1,1,1,0,0,0\nQ2,1,1,0,0,0,1,1,1\n"
    );
}

#[test]
fn spilling_changes_no_byte() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(5));
    let line = |n: u32| {
        let statements =
            String::from_iter((0..rng.u8(..9)).map(|_| {
                format!("P{}=Q{} P{}=x{n} ", rng.u8(29..35), rng.u32(1..50), rng.u8(40..44))
            }));
        format!(
            "{}\n",
            entity(
                &format!("Q{}", 1 + n * 7919 % 100_003),
                &[("en", &format!("item {n}"))],
                &statements
            )
        )
    };
    sandbox.write("dump.ndjson", String::from_iter((0..6000).map(line)));
    let bytes = |memory| {
        let attributes = ["P30:Q7", "^P32"].map(Attribute::from_id).into();
        let import = implicata::source::dump::Import {
            memory,
            attributes,
            scratch: sandbox.path(""),
            ..Default::default()
        };
        import.run(&[sandbox.path("dump.ndjson")], Arc::new(drop)).unwrap().to_bytes().unwrap()
    };
    assert!(bytes(1000) == bytes(usize::MAX));
}

#[test]
fn item_lists_with_values_give_what_a_dump_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("list.tsv", "item\tattributes\tvalues\nQ1\tP26 P31 P31=Q6\tP26=Q2 P31=Q6\nQ2\tP569\t\nQ6\tP279\tP279=Q5\n");
    sandbox.ok("import list.tsv -o imported");
    for data in ["list.tsv", "imported"] {
        assert_eq!(sandbox.json(&format!("check {data} '^P26=?v -> P26=?v'"))["refuting"], 1);
        assert_eq!(sandbox.json(&format!("info {data} --class Q5"))["items"], 1);
    }
}
