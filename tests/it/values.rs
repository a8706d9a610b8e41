//! Graphs: Horn rules, the statements that a rule predicts, and guesses of values.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, column, corpus, rule_lines};

/// 200 towns lie in ten districts of two countries. All but Q1001 and Q1002 state their country.
fn triples() -> Vec<[String; 3]> {
    let town = |n| [(n, 131, 100 + n % 10), (n, 31, 515), (n, 17, 1 + n % 2)];
    let districts = (100..110).map(|n| (n, 17, 1 + n % 2));
    let all = (1000..1200).flat_map(town).chain(districts);
    let stated = all.filter(|own| !matches!(own, (1001 | 1002, 17, _)));
    stated.map(|(a, p, b)| [format!("Q{a}"), format!("P{p}"), format!("Q{b}")]).collect()
}

fn towns() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("graph", String::from_iter(triples().iter().map(|own| own.join("\t") + "\n")));
    let line = |[a, p, b]: &[String; 3]| {
        let base = "http://www.wikidata.org";
        format!("<{base}/entity/{a}> <{base}/prop/direct/{p}> <{base}/entity/{b}> .\n")
    };
    sandbox.write("dump.nt", String::from_iter(triples().iter().map(line)));
    sandbox
}

#[test]
fn triples_and_dumps_give_the_same_horn_rules() {
    let sandbox = towns();
    let claim = |[a, p, b]: &[String; 3]| {
        let snak = json!({"snaktype": "value", "datavalue": {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": b}}});
        format!(
            "{}\n",
            json!({"type": "item", "id": a, "claims": {p: [{"mainsnak": snak, "rank": "normal"}]}})
        )
    };
    sandbox.write("dump.json", String::from_iter(triples().iter().map(claim)));
    let rows = triples().into_iter().map(|own| format!("\"{}\"\r\n;;\r\n", own.join("\";\"")));
    sandbox.write(
        "saved.csv",
        format!("My towns\r\nitem;property;value\r\n{}", String::from_iter(rows)).to_lowercase(),
    );
    sandbox.ok("import dump.nt -o from-triples");
    sandbox.ok("import dump.json -o from-json");
    let report = sandbox.json("mine graph --rules horn");
    assert_eq!(rule_lines(&report)[0], "P131/P17=?v -> P17=?v");
    let measures = ["supporting", "refuting", "pca_body"].map(|name| &report["rules"][0][name]);
    assert_eq!(json!(measures), json!([198, 2, 198]));
    for data in ["saved.csv", "from-triples", "from-json"] {
        assert_eq!(
            sandbox.json(&format!("mine {data} --rules horn"))["rules"],
            report["rules"],
            "{data}"
        );
    }
    assert_eq!(sandbox.json("check graph '-> P17' --class Q515")["refuting"], 2);
}

#[test]
fn a_rule_lists_the_statements_that_it_predicts() {
    let sandbox = towns();
    let report = sandbox.json("check graph 'p131/p17=?v → P17=?v'");
    assert_eq!((&report["supporting"], &report["refuting"]), (&json!(198), &json!(2)));
    let [items, values] = ["item", "value"].map(|name| column(&report["examples"], name).join(" "));
    assert_eq!((items.as_str(), values.as_str()), ("Q1001 Q1002", "Q2 Q1"));
    // The countries have no statements here, and a town is not its own neighbour.
    assert_eq!(sandbox.json("check graph '^P17=?v -> P131=?v'")["refuting"], 0);
    assert_eq!(sandbox.json("check graph 'P131/^P131=?v -> P17=?v'")["refuting"], 200 * 19);
    let code =
        sandbox.run("check graph 'P131/P17=?v -> P17=?v' --min-confidence 1", "").status.code();
    assert_eq!(code, Some(1));
    sandbox.fails("check graph 'P131/P131/P17=?v -> P17=?v'", "one or two steps");
    sandbox.fails("check graph 'P131/P18=?v -> P17=?v'", "P18");
}

#[test]
fn horn_rules_need_a_whole_graph() {
    let sandbox = towns();
    sandbox.ok("import dump.nt --no-values -o bare");
    sandbox.ok("import dump.nt --class Q515 -o scoped");
    sandbox.ok("export graph --class Q515 -o narrowed.snapshot");
    sandbox.write("old", &include_bytes!("../fixtures/version-1.snapshot")[..]);
    for data in ["bare", "scoped", "narrowed.snapshot", "old", "sample", "graph --class Q515"] {
        sandbox.fails(&format!("mine {data} --rules horn"), "values of a whole graph");
    }
    for data in ["bare", "old"] {
        sandbox.fails(&format!("explore {data} --mode values"), "holds no values");
        assert!(sandbox.ok(&format!("info {data}")).contains("It holds no values."));
    }
    sandbox.fails("missing graph --rules horn", "only be mined");
    sandbox.write("cut", "Q1\tP17\tQ155\nQ2\tP17\tQ15");
    sandbox.fails("info cut", "cut short");
    sandbox.write("bad", "Q1\tP17\tQ155\nQ2\tP17\n");
    sandbox.fails("info bad", "line 2");
}

#[test]
fn a_guess_has_its_reason_and_spares_what_is_sensitive() {
    let sandbox = towns();
    let first = &sandbox.json("suggest graph Q1001 --value country")["values"][0];
    assert!(first["value"] == "Q2" && first["score"].as_f64().unwrap() > 0.95, "{first}");
    assert!(first["because"].as_str().unwrap().contains("198 of 198"), "{first}");
    sandbox.write("queries", "item,property\nQ1002,P17\n\nq1000 p17\n");
    let replies = sandbox.ok("suggest graph --values queries --format json");
    let values = |line| column(&serde_json::from_str::<Value>(line).unwrap()["values"], "value");
    assert_eq!(Vec::from_iter(replies.lines().map(values)), [vec!["Q1", "Q2"], vec!["Q2"]]);
    sandbox.write("people", "Q1 P140 Q7\nQ3 P140 Q7\nQ1 P21 Q8\nQ3 P21 Q8\nQ2 P19 Q9\n");
    for property in ["P140", "P21"] {
        let command = format!("suggest people Q2 --value {property}");
        assert_eq!(sandbox.json(&command)["values"], json!([]));
        assert!(sandbox.json(&format!("{command} --include-sensitive"))["values"][0].is_object());
    }
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn horn_rules_have_the_measures_that_amie_gives() {
    for name in ["codex-m-train", "evolve-1"] {
        let theirs = std::fs::read_to_string(corpus(&format!("graphs/{name}.amie.tsv"))).unwrap();
        let row = |line: &str| {
            let fields = Vec::from_iter(line.split('\t'));
            let conclusion = fields[0].split_whitespace().nth_back(1).unwrap();
            format!("\"{conclusion}=?v\" {} {}", fields[4], fields[6])
        };
        let path = corpus(&format!("graphs/{name}.tsv.gz"));
        let report = Sandbox::new().json(&format!("mine '{}' --rules horn", path.display()));
        let rule = |own: &Value| {
            format!("{} {} {}", own["conclusion"][0], own["supporting"], own["pca_body"])
        };
        let ours = report["rules"].as_array().unwrap().iter().map(rule);
        let mut both = [Vec::from_iter(theirs.lines().skip(1).map(row)), Vec::from_iter(ours)];
        both.iter_mut().for_each(|rules| rules.sort());
        assert_eq!(both[0], both[1], "{name}");
    }
}
