//! Reports in every format, worklists for editors, diffs, proposals and unattended checks.

use std::collections::BTreeSet;

use oxigraph::io::{RdfFormat, RdfParser};
use serde_json::{Value, json};

use crate::fetch::WIKIDATA;
use crate::support::endpoint::Endpoint;
use crate::support::sandbox::{Sandbox, column, corpus, unpacked};

/// Q1 to Q40 have P1, and all but the first `gaps` have P2 and P17=Q155. Q41 to Q99 have P3.
fn list(gaps: usize, label: &str) -> String {
    let attributes = |n| {
        if n <= gaps {
            "P1"
        } else if n <= 40 {
            "P1 P2 P17 P17=Q155"
        } else {
            "P3"
        }
    };
    (1..100).fold("item\tlabel\tattributes\n".into(), |text, n| {
        format!("{text}Q{n}\t{label}\t{}\n", attributes(n))
    })
}

#[test]
fn labels_stay_text_in_every_format() {
    const HOSTILE: &str = "=SUM(A1) <script>{{x|y}} [[z]] ~~~~ \u{1b}[2J";
    let sandbox = Sandbox::new();
    let triple = |n| {
        format!(
            "wd:Q{n} wdt:P31 wd:Q5 ; wdt:P{} 1 {} .\n",
            1 + n / 150,
            if n % 50 > 3 && n < 150 { "; wdt:P3 1" } else { "" }
        )
    };
    let labels = ["Q5", "P1", "P2", "P3", "Q100", "Q101"]
        .map(|id| format!("wd:{id} rdfs:label '{HOSTILE}'@en .\n"));
    sandbox.write(
        "dump",
        format!(
            "{}{}{}",
            crate::support::endpoint::PREFIXES.trim_start(),
            labels.concat(),
            (100..250).map(triple).collect::<String>()
        ),
    );
    sandbox.ok("import dump --class Q5 -o data");
    sandbox.pipe("explore data --save file", "r P1 -> P3\n");
    let commands = [
        "mine data",
        "missing file",
        "report file",
        "diff data data --rules concise --all",
        "info data",
        "check data 'P1 -> P3'",
        "suggest data Q100",
        "propose file 'P1 -> P3'",
    ];
    for command in commands {
        for (format, forbidden) in [
            ("text", &["\u{1b}"][..]),
            ("csv", &["\u{1b}", ",=SUM", "\"=SUM", "\n=SUM"]),
            ("markdown", &["\u{1b}", "<script", "x|y", "[[z"]),
            ("wikitext", &["\u{1b}", "<script", "{{", "x|y", "[[z", "~~~~"]),
            ("html", &["\u{1b}", "<script>"]),
        ] {
            let mut output = sandbox.ok(&format!("{command} --format {format}"));
            if command.starts_with("propose") || command.starts_with("missing") {
                // Its own templates and signature are meant to act.
                for own in ["{{P|", "{{Q|", "{{SPARQL|", "\n~~~~\n"] {
                    output = output.replace(own, "");
                }
            }
            assert!(
                !forbidden.iter().any(|sign| output.contains(sign)),
                "{command} as {format}: {output}"
            );
            assert!(
                output.contains("SUM(A1)") || command.starts_with("propose"),
                "{command} as {format}"
            );
        }
    }
    assert_eq!(sandbox.json("missing file")["missing"][0]["label"], HOSTILE);
    let shapes = sandbox.ok("report file --format shacl");
    assert!(
        !shapes.contains('\u{1b}')
            && RdfParser::from_format(RdfFormat::Turtle)
                .for_slice(&shapes)
                .map(Result::unwrap)
                .count()
                > 10
    );
    let talk = sandbox.json("propose file 'P1 -> P3'")["talk_page"].to_string();
    assert!(!(talk + &sandbox.ok("missing file --format listeria")).contains("{{x"));
}

#[test]
fn worklists_group_filter_and_give_only_accepted_values() {
    let sandbox = Sandbox::new();
    sandbox.write("list", list(3, "x"));
    sandbox.pipe("explore list --save file", "r P1 -> P2, P17=Q155\n");
    sandbox
        .expert("file")
        .store(json!({"answer": "exception", "item": "Q3", "lacks": ["P17=Q155"]}));
    assert_eq!(sandbox.statements("file"), ["Q1 P17 Q155", "Q2 P17 Q155"]);
    assert_eq!(sandbox.json("missing list --rules concise --attributes P1 --only P2")["total"], 3);
    sandbox.fails("missing list --rules concise --format quickstatements", "not mined ones");
    let items = |options: &str| {
        column(&sandbox.json(&format!("missing file {options}"))["missing"], "item").join(" ")
    };
    assert_eq!(items("--by item --only P2,P17=Q155"), "Q1 Q1 Q2 Q2 Q3");
    sandbox.write("mine.txt", "Q2");
    assert_eq!(
        (items("--only P2 --items mine.txt"), items("--min-confidence 0.99")),
        ("Q2".into(), String::new())
    );
    assert!(
        sandbox.ok("missing file --format listeria").contains("{{Wikidata list\n|sparql=PREFIX")
    );
}

#[test]
fn check_tells_a_broken_rule_from_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.write("list", list(1, "x"));
    sandbox.write("rules", "P2 -> P1\nP1 -> P2\n");
    let code = |command: &str| sandbox.run(command, "").status.code().unwrap();
    assert_eq!(
        ["", "--min-confidence 0.9", "--format quickstatements"]
            .map(|options| code(&format!("check list rules {options}"))),
        [1, 0, 2]
    );
    assert_eq!(
        [
            code("check list 'P1 -> P2'"),
            code("check list 'P1 -> P2' --min-confidence 1"),
            code("check gone rules")
        ],
        [0, 1, 2]
    );
    let mut expert = sandbox.expert("list --save file --background rules");
    assert_eq!(code("check list file"), 1);
    expert.store(json!({"answer": "exception", "item": "Q1", "lacks": ["P2"]}));
    assert_eq!(
        sandbox.ok("check list file --format html"),
        sandbox.ok("check list file --format html")
    );
}

#[test]
fn diff_follows_items_and_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("old", list(3, "x"));
    sandbox.write(
        "new",
        list(1, "x")
            .replace("Q1\tx\tP1\n", "Q100\tx\tP1\n")
            .replace("Q40\tx\tP1 P2", "Q40\tx\tP1")
            .replace("P3", "P3 P4"),
    );
    let diff = sandbox.json("diff old new --rules concise --all --attributes P1,P2,P3");
    let rule = diff["rules"]
        .as_array()
        .unwrap()
        .iter()
        .find(|rule| rule["premise"] == json!(["P1"]))
        .unwrap();
    assert_eq!(
        ["fixed", "newly_refuting", "entered", "left"].map(|key| rule[key].clone()),
        [json!(["Q2", "Q3"]), json!(["Q40"]), json!(["Q100"]), json!(["Q1"])]
    );
    assert_eq!(
        json!([diff["cells_added"], diff["cells_removed"], rule["change"]]),
        json!([65, 1, "kept"])
    );
    let gained = &sandbox.json("diff old new --rules concise")["rules"][0];
    assert!(gained["change"] == "gained" && gained.to_string().contains("P4"));
}

#[test]
fn diff_keeps_accepted_rules_whole_whatever_is_selected() {
    let sandbox = Sandbox::new();
    sandbox.write("data", list(3, "x"));
    let mut expert = sandbox.expert("data --save own");
    expert.store(json!({"answer": "accept", "rule": "P1, P17 -> P2"}));
    expert.finish();
    let diff = sandbox.json("diff own own --attributes P1,P2");
    assert_eq!(diff["rules"][0]["premise"], json!(["P1", "P17"]));
}

#[test]
fn proposals_choose_the_kind_of_constraint_and_count_all_users() {
    let endpoint = Endpoint::turtle(&format!("{WIKIDATA} wd:Q900 wdt:P19 wd:Q64 ."));
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox
        .expert("--class Q5 --save file")
        .store(json!({"answer": "exception", "item": "Q102", "lacks": ["P40"]}));
    let plain = sandbox.json("propose file 'P19 -> P40' --everywhere");
    assert!(
        plain["manual_steps"].as_str().unwrap().contains("P2306 = P40, P2303 = Q102 and P2316")
    );
    assert_eq!(
        json!([plain["exists"], plain["in_scope"]["refuting"], plain["everywhere"]["refuting"]]),
        json!([false, 1, 2])
    );
    let known = sandbox.json("propose file 'P19 -> P214' --everywhere");
    assert!(known["exists"] == true && known["quickstatements"].is_null());
    for arguments in ["'P19 -> P40'", "'P19, P569 -> P40' --everywhere"] {
        let complex = sandbox.json(&format!("propose file {arguments}"));
        assert!(
            complex["quickstatements"].is_null()
                && complex["complex_constraint"]
                    .as_str()
                    .unwrap()
                    .starts_with("{{Complex constraint")
        );
    }
}

#[test]
fn suggestions_come_with_a_reason_and_one_line_for_each_query() {
    let sandbox = Sandbox::new();
    let first = &sandbox.json("suggest sample 'JD Sports'")["suggestions"][0];
    assert!(
        first["attribute"] == "P2003"
            && first["because"].as_str().unwrap().starts_with("1,233 of 1,234 brands"),
        "{first}"
    );
    sandbox.write("list", list(3, "x").replace("P2", "P140"));
    sandbox.write("queries", "P1 P17 P17=Q155 P999\n\np1\n");
    let lines =
        |options| sandbox.ok(&format!("suggest list --queries queries --format json {options}"));
    assert!(
        lines("").lines().count() == 3
            && !lines("").contains("P140")
            && lines("--include-sensitive").contains("P140")
    );
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn linked_queries_return_the_refuting_items() {
    let endpoint = Endpoint::serve(RdfFormat::NTriples, unpacked("rdf/mixed.nt.gz"));
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("fetch --class Q5 -o humans");
    for rule in sandbox.json("mine humans")["rules"].as_array().unwrap().iter().step_by(20).take(10)
    {
        let query = percent_encoding::percent_decode_str(
            rule["link"].as_str().unwrap().split_once('#').unwrap().1,
        )
        .decode_utf8()
        .unwrap();
        let reply: Value = serde_json::from_slice(&endpoint.evaluate(&query)).unwrap();
        let rows = reply["results"]["bindings"].as_array().unwrap().iter();
        let found: BTreeSet<_> = rows
            .map(|row| {
                row["item"]["value"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()
            })
            .collect();
        let text = format!("{} -> {}", rule["premise"], rule["conclusion"]).replace(['[', ']'], "");
        assert_eq!(
            found,
            column(
                &sandbox.json(&format!("check humans '{text}' --limit 9999"))["examples"],
                "item"
            )
            .into_iter()
            .collect()
        );
    }
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn the_municipalities_changed_as_published() {
    let sandbox = Sandbox::new();
    for year in [2018, 2019] {
        sandbox.ok(&format!(
            "import '{}' -o {year}",
            corpus(&format!("dumps/municipalities-{year}.json.gz")).display()
        ));
    }
    let diff = sandbox.json("diff 2018 2019");
    assert_eq!(
        json!([diff["cells_added"], diff["cells_removed"], diff["common"]]),
        json!([27_038, 162, 5514])
    );
    assert_eq!(["entered", "left"].map(|key| diff[key].as_array().unwrap().len()), [56, 56]);
}

#[test]
fn a_proposal_owns_up_to_counterexamples_and_can_be_pasted() {
    let sandbox = Sandbox::new();
    let against = json!({"answer": "counterexample", "item": "Q6108019", "premise": ["P11892"], "lacks": ["P2003"]});
    sandbox.expert("--save file").store(against);
    let propose = "propose file 'P11892 -> P2003' --everywhere";
    assert_eq!(sandbox.json(propose)["refuted"], true);
    assert!(sandbox.ok(propose).contains("P2306 = P2003, P2303 = Q6108019 and P2316"));
    sandbox.fails(&format!("{propose} -o batch.qs"), "add safely");
    assert!(
        sandbox
            .ok(&format!("{propose} --format wikitext"))
            .starts_with("== Proposed constraint ==")
    );
    sandbox.fails(&format!("{propose} -o page.pdf"), "writes no .pdf");
}

#[test]
fn a_mined_table_can_be_counted_again() {
    let sandbox = Sandbox::new();
    sandbox.ok("mine sample --top 6 -o rules.csv");
    let ids = |line| column(&sandbox.json(line)["rules"], "id");
    assert_eq!(ids("check sample rules.csv --min-confidence 0"), ids("mine sample --top 6"));
    sandbox.write(
        "saved.csv",
        "My rules;\r\nPremise;Conclusion\r\n;\r\nP11245;P2397\r\nP856;nothing\r\n",
    );
    sandbox.fails("check sample saved.csv", "line 5: unknown attribute");
}

#[test]
fn an_html_report_links_its_items_and_names_its_columns() {
    let sandbox = Sandbox::new();
    let mut expert = sandbox.expert("sample --save file");
    expert.store(json!({"answer": "exception", "item": "JD Sports", "lacks": ["P2003"]}));
    expert.finish();
    sandbox.write("rules.txt", "P11892 -> P2003\n");
    let report = sandbox.ok("report file --format html");
    assert!(report.contains("href=\"https://www.wikidata.org/wiki/Q6108019\""));
    let check = sandbox.run("check sample rules.txt --format html", "").stdout;
    for (page, heading) in [(report, "Next to ask"), (String::from_utf8(check).unwrap(), "Broken")]
    {
        let table =
            page.split_once(&format!(">{heading}<")).unwrap().1.split("</thead>").next().unwrap();
        assert!(table.contains(">rule<") && !table.contains(">text<"), "{table}");
    }
}
