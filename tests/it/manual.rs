//! The commands in the manual and in `--help` run as written, on a small made-up Wikidata.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use fastrand::Rng;
use oxigraph::io::RdfFormat;
use serde_json::json;

use crate::support::endpoint::Endpoint;
use crate::support::sandbox::{Sandbox, presets};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const GREETING: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}"#;

/// The classes that the manual names, as N-Triples and as a JSON dump.
fn wikidata() -> (String, String) {
    let (mut rng, mut triples, mut entities) = (Rng::with_seed(1), String::new(), Vec::new());
    let entity = |id: &str| format!("<http://www.wikidata.org/entity/{id}>");
    let labels = [
        ("Q3305213", "painting"),
        ("Q39715", "lighthouse"),
        ("P20", "place of death"),
        ("P570", "date of death"),
    ];
    for (id, label) in labels {
        triples += &format!(
            "{} <http://www.w3.org/2000/01/rdf-schema#label> \"{label}\"@en .\n",
            entity(id)
        );
    }
    let presets = presets().into_iter().filter_map(|own| {
        Some((own.get("class")?.as_str()?.to_owned(), own["attributes"].as_str()?.to_owned()))
    });
    for (place, (class, properties)) in
        presets.chain([("Q39715".into(), "P17 P18 P625".into())]).enumerate()
    {
        for number in 0..60 {
            let id = format!("Q{}", 12_418 + 100 * place + number);
            let value = |property| {
                [("P17", "Q20"), ("P106", "Q82594")]
                    .into_iter()
                    .find(|own| own.0 == property)
                    .map_or("Q64", |own| own.1)
            };
            let own = properties
                .split(' ')
                .filter(|_| rng.f64() < 0.9)
                .map(|property| (property, value(property)));
            let mut claims = serde_json::Map::new();
            for (property, value) in own.chain([("P31", class.as_str())]) {
                triples += &format!(
                    "{} <http://www.wikidata.org/prop/direct/{property}> {} .\n",
                    entity(&id),
                    entity(value)
                );
                let snak = json!({"snaktype": "value", "datavalue": {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": value}}});
                claims.insert(property.into(), json!([{"mainsnak": snak, "rank": "normal"}]));
            }
            entities.push(json!({"type": "item", "id": id, "claims": claims}).to_string());
        }
    }
    (triples, format!("[\n{}\n]\n", entities.join(",\n")))
}

/// A directory with the files that examples take for granted. Content tells their format, not names.
fn desk(endpoint: &Endpoint, (triples, dump): &(String, String), with_paintings: bool) -> Sandbox {
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    for name in [
        "latest-all.json.gz",
        "wikidata-20251229-all.json.gz",
        "wikidata-20261228-all.json.gz",
        "entities.ndjson",
    ] {
        sandbox.write(name, dump);
    }
    let directories = [
        "class",
        "docs/examples",
        ".local/share/bash-completion/completions",
        ".config/fish/completions",
    ];
    directories.iter().for_each(|name| std::fs::create_dir_all(sandbox.path(name)).unwrap());
    sandbox.write("latest-truthy.nt.bz2", triples);
    sandbox.write("docs/examples/words.csv", read("docs/examples/words.csv"));
    sandbox.write("damaged.implicata", &include_bytes!("../fixtures/version-1.implicata")[..]);
    sandbox.write("rules.txt", "P569 -> P31");
    sandbox.write("graph.tsv", "Q64\tP131\tQ1\nQ1\tP17\tQ183\n");
    sandbox.write("sets.txt", "P20, P569");
    sandbox.ok("export sample --top 6 -o mushroom.cxt");
    for name in ["people", "2026", "2027"] {
        sandbox.ok(&format!("fetch --class Q5 -o {name}.snapshot"));
    }
    for name in ["people", "first", "second", "class/a", "class/b"] {
        sandbox
            .pipe(&format!("explore people.snapshot --save {name}.implicata"), "r P20 -> P570\n");
    }
    if with_paintings {
        sandbox.pipe("explore --preset paintings --save paintings.implicata", "y\n");
    }
    sandbox
}

fn read(page: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn run(sandbox: &Sandbox, line: &str) {
    let (template, line) = (sandbox.command(""), line.split(" # ").next().unwrap().trim());
    let is_server = line.starts_with("implicata serve");
    let line = match (is_server, line.contains("--share")) {
        (true, shared) => {
            format!("exec {line} --port 0 {}", if shared { "--listen 127.0.0.1" } else { "" })
        }
        _ => line.replace("| man -l -", "| grep -q SYNOPSIS"),
    };
    let binary = Path::new(template.get_program()).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.args(["-c", &line]).current_dir(sandbox.path("")).env("HOME", sandbox.path(""));
    shell.envs(template.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env("PATH", format!("{binary}:{}", std::env::var("PATH").unwrap()));
    let mut child =
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that reads nothing may have ended already.
    let _ = writeln!(
        child.stdin.take().unwrap(),
        "{}",
        if line.contains(" mcp") { GREETING } else { "y" }
    );
    let mut link = String::new();
    if is_server {
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut link).unwrap();
        child.kill().unwrap();
    }
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    // A test of a file that is not there yet fails quietly.
    assert!(
        output.status.success()
            || link.contains("http")
            || line.starts_with('[') && message.is_empty(),
        "{line}: {message}"
    );
}

/// Runs the lines of each text, in a directory of its own.
fn run_all<'a>(texts: impl Iterator<Item = &'a str>) {
    let world = wikidata();
    let endpoint = Endpoint::serve(RdfFormat::NTriples, world.0.as_bytes());
    for text in texts.filter(|text| !text.is_empty()) {
        let sandbox = desk(&endpoint, &world, !text.contains("--save paintings"));
        text.lines().for_each(|line| run(&sandbox, line));
    }
}

#[test]
fn every_documented_command_runs() {
    let pages =
        std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|file| file.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|own| own == "md"));
    let mut texts: Vec<_> = pages
        .chain(["README.md".into()])
        .map(|path| read(path.to_str().unwrap()))
        .map(|page| {
            // Some blocks need other programs.
            let own = blocks(&page, "sh").filter(|block| {
                !["cargo ", "pip ", "oxigraph ", "spark-sql ", "benches/"]
                    .iter()
                    .any(|other| block.contains(other))
            });
            own.collect::<String>()
        })
        .collect();
    let overview = Sandbox::new().ok("-h");
    let commands = overview.lines().filter_map(|line| line.strip_prefix("  ")).flat_map(|line| {
        line.strip_prefix("Also: ").unwrap_or_else(|| line.split(' ').next().unwrap()).split(", ")
    });
    for command in commands {
        let help = Sandbox::new().ok(&format!("{command} --help"));
        let examples =
            help.rsplit_once("\nExample").unwrap_or_else(|| panic!("{command} has no example")).1;
        texts.push(examples.split_once('\n').unwrap().1.into());
    }
    assert!(texts.iter().flat_map(|text| text.lines()).count() > 80);
    run_all(texts.iter().map(String::as_str));
}

/// The file has the commands of each page and of each `--help` of that release, between blank lines.
#[test]
fn every_command_of_the_first_release_runs() {
    run_all(include_str!("../fixtures/release-0.1.0.txt").split("\n\n"));
}

#[test]
fn every_json_field_of_the_first_release_is_there() {
    let world = wikidata();
    let endpoint = Endpoint::serve(RdfFormat::NTriples, world.0.as_bytes());
    let sandbox = desk(&endpoint, &world, false);
    let rule = "id premise conclusion supporting refuting no_value confidence interval exact";
    let listed = &format!("{rule} lift improvement examples query link");
    // Each command has its own fields, and perhaps a list with the fields of its entries.
    let promised = [
        ("info people.implicata", "items answers content_hash", "attributes", "id label items"),
        ("check sample 'P11245 -> P2397'", rule, "examples", "item label url lacks"),
        ("check people.snapshot rules.txt", "broken", "rules", listed),
        ("mine people.snapshot --rules concise", "", "rules", listed),
        (
            "missing people.implicata",
            "total exact",
            "missing",
            "item label url attribute because confidence",
        ),
        (
            "report people.implicata",
            "basis counterexamples exceptions to_check skipped suspended dissent proposals open complete",
            "rules",
            rule,
        ),
        ("why people.implicata 'P20 -> P570'", "status answers parts", "", ""),
        (
            "lattice sample --top 3",
            "cut min_support",
            "concepts",
            "id support intent above attributes objects",
        ),
        (
            "like sample Lidl Tesco",
            "selected total explained",
            "descriptions",
            "words probability items options sparql branches",
        ),
        ("repair sample 'P11245 -> P2397' --counterexample Q3312", "", "rules", rule),
        (
            "merge first.implicata second.implicata",
            "some clashes",
            "all",
            "premise conclusion accepted_by refuted_by",
        ),
        ("refresh people.implicata", "fixed newly_missing suspended reopened", "", ""),
        ("suggest sample 'JD Sports'", "", "suggestions", "attribute score because"),
        (
            "diff 2026.snapshot 2027.snapshot --rules concise --all",
            "cells_added cells_removed common entered left",
            "rules",
            "change old new fixed newly_refuting entered left",
        ),
        (
            "propose people.implicata 'P20 -> P570'",
            "exists everywhere exceptions talk_page quickstatements complex_constraint",
            "",
            "",
        ),
    ];
    for (command, fields, list, entry_fields) in promised {
        let report = sandbox.json(command);
        for (object, fields) in
            [(&report, "provenance notes"), (&report, fields), (&report[list][0], entry_fields)]
        {
            let lost =
                Vec::from_iter(fields.split_whitespace().filter(|own| object.get(own).is_none()));
            assert!(lost.is_empty(), "{command}: {lost:?}");
        }
    }
}

#[test]
fn the_readme_shows_real_output() {
    let (readme, output) = (read("README.md"), Sandbox::new().pipe("explore", "s\n"));
    assert!(output.contains(blocks(&readme, "text").next().unwrap()), "{output}");
}

#[test]
fn the_semantic_map_comes_out_as_shown() {
    let (page, sandbox) = (read("docs/researchers.md"), Sandbox::new());
    sandbox.write("words.csv", read("docs/examples/words.csv"));
    let rows = page.lines().filter_map(|line| line.strip_prefix("| ")?.split_once("? | `"));
    let (questions, keys): (Vec<_>, String) = rows
        .map(|(question, rest)| (question, format!("{}\n\n", rest.split('`').next().unwrap())))
        .unzip();
    let output = sandbox.pipe("explore words.csv --mode complete --closed-world --save file", keys);
    let asked = output.lines().filter_map(|line| line.strip_suffix('?')).take(5);
    assert_eq!(Vec::from_iter(asked), questions);
    assert_eq!(sandbox.ok("lattice file --format svg"), read("docs/examples/words.svg"));
}
