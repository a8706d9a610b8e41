//! Notable rules: what `mine`, `diff` and gaps mode put forward, and what they leave out.

use fastrand::Rng;
use oxigraph::io::RdfFormat;
use serde_json::{Value, json};

use crate::support::endpoint::Endpoint;
use crate::support::rows::Rows;
use crate::support::sandbox::{Sandbox, corpus, rule_lines, strings};

/// 3,000 items that differ in fame. Every thirtieth has P90100, and nearly all of those P90101.
fn with_one_rule(seed: u64) -> Rows {
    let mut rows = Rows::by_fame(&mut Rng::with_seed(seed), 3000, 90_000, 60);
    for (number, row) in rows.0.iter_mut().enumerate() {
        row.extend((number % 30 == 0).then_some(90_100));
        row.extend((number % 10 == 0 && number % 750 != 0).then_some(90_101));
    }
    rows
}

fn holding(list: String) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("items.tsv", list);
    sandbox
}

fn line(rule: &Value) -> String {
    rule_lines(&json!({"rules": [rule]})).remove(0)
}

#[test]
fn a_rare_rule_is_found_and_fame_is_not() {
    for seed in 0..3 {
        let mut rows = with_one_rule(seed);
        let sandbox = holding(rows.item_list());
        let report = sandbox.json("mine items.tsv");
        assert_eq!(rule_lines(&report), ["P90100 -> P90101"]);
        assert_eq!(report["rules"][0]["refuting"], 4);
        assert!((80.0..100.0).contains(&report["rules"][0]["expected"].as_f64().unwrap()));
        assert!(rule_lines(&sandbox.json("mine items.tsv --rules concise")).len() > 100);
        assert_eq!(sandbox.json("missing items.tsv")["total"], 4);
        assert_eq!(sandbox.json("mine items.tsv --top 20")["rules"], json!([]));

        rows.shuffle(&mut Rng::with_seed(seed));
        sandbox.write("shuffled.tsv", rows.item_list());
        assert_eq!(sandbox.json("mine shuffled.tsv")["rules"], json!([]));
    }
}

#[test]
fn the_good_questions_run_out_once() {
    let sandbox = holding(with_one_rule(0).item_list());
    let mut expert = sandbox.expert("items.tsv");
    let first = expert.last["question"].clone();
    assert_eq!((line(&first).as_str(), &first["weak"]), ("P90100 -> P90101", &json!(false)));
    assert!(first["because"].as_str().unwrap().starts_with("4 lack it, where"), "{first}");
    let second = expert.store(json!({"answer": "accept"}))["question"].clone();
    assert!(second["notice"].as_str().unwrap().contains("1 accepted rule, and 4 missing"));
    let third = expert.store(json!({"answer": "skip"}))["question"].clone();
    assert_eq!((&third["weak"], &third["notice"]), (&json!(true), &Value::Null));
    let screen = sandbox.pipe("explore items.tsv", "y\ns\ns\n");
    assert_eq!(screen.matches("good questions have run out").count(), 1, "{screen}");
}

#[test]
fn the_checklist_holds_only_what_most_items_have() {
    let question = Sandbox::new().expert("sample").last["question"].clone();
    assert_eq!(line(&question), " -> P856");
}

#[test]
fn a_rule_can_be_accepted_of_the_whole_class() {
    let sandbox = holding(with_one_rule(0).item_list());
    sandbox.pipe("explore items.tsv --save file", "g\n");
    assert_eq!(rule_lines(&sandbox.json("report file")), [" -> P90101"]);
}

#[test]
fn parts_that_were_not_answered_come_back_soon() {
    let sandbox = Sandbox::new();
    let mut expert = sandbox.expert("sample");
    while strings(&expert.last["question"]["conclusion"]).len() < 2 {
        expert.store(json!({"answer": "skip"}));
    }
    let card = expert.last["question"].clone();
    let (parts, mut asked) = (strings(&card["conclusion"]), Vec::new());
    let mut answer = json!({"answer": "skip", "conclusion": [parts[0]]});
    for _ in 0..3 {
        asked.push(line(&expert.store(answer)["question"]));
        answer = json!({"answer": "skip"});
    }
    let rest = line(&json!({"premise": card["premise"], "conclusion": parts[1..]}));
    assert!(asked.contains(&rest), "{rest} in {asked:?}");
}

#[test]
fn a_rule_of_one_type_is_asked_of_that_type() {
    let (list, mut typed) = (with_one_rule(0).item_list(), String::new());
    for (number, row) in list.lines().enumerate() {
        // Only in the first of three types does P90200 bring P90201 with it.
        let (class, is_marked) = (number / 30 % 3, number % 7 == 0);
        let own = match (is_marked, class) {
            (true, 0) if number % 13 != 0 => " P90200 P90201",
            (true, _) => " P90200",
            _ if number % 11 == 0 => " P90201",
            _ => "",
        };
        typed += &match number {
            0 => format!("{row}\n"),
            _ => format!("{row}{own} P31=Q9000{class}\n"),
        };
    }
    let rules = rule_lines(&holding(typed).json("mine items.tsv --min-confidence 0.8"));
    assert_eq!(rules.len(), 2, "{rules:?}");
    let is_typed = |rule: &String| {
        rule.contains("P31=Q90000") && rule.contains("P90200") && rule.ends_with("-> P90201")
    };
    assert!(rules.iter().any(is_typed), "{rules:?}");
}

#[test]
fn what_is_known_already_is_not_mined() {
    let sandbox = holding(with_one_rule(0).item_list());
    sandbox.write("known.txt", "P90100 -> P90101");
    assert_eq!(sandbox.json("mine items.tsv --background known.txt")["rules"], json!([]));

    let rows = (1..=90).map(|number| {
        let own = ["P26 P26@P580", "P26", "P106 P106=Q1"][number % 3];
        format!("Q{number}\t{own}\n")
    });
    sandbox.write("rich.tsv", format!("item\tattributes\n{}", String::from_iter(rows)));
    for kind in ["notable", "concise", "canonical", "luxenburger"] {
        let rules = rule_lines(&sandbox.json(&format!("mine rich.tsv --rules {kind}")));
        for tautology in ["P26@P580 -> P26", "P106=Q1 -> P106"] {
            assert!(!rules.contains(&tautology.into()), "{kind}: {rules:?}");
        }
    }
}

#[test]
fn a_value_does_not_predict_its_own_class() {
    let person = |number| {
        let occupation = if number % 3 == 0 { "Q11" } else { "Q12" };
        format!("wd:Q{number} wdt:P31 wd:Q5 ; wdt:P106 wd:{occupation} .\n")
    };
    let turtle = String::from_iter((100..400).map(person)) + "wd:Q11 wdt:P31 wd:Q13 .";
    let endpoint = Endpoint::turtle(&turtle);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.ok("fetch --class Q5 --attributes P106=Q11,P106:Q13 -o people");
    for kind in ["notable", "concise"] {
        let rules = rule_lines(&sandbox.json(&format!("mine people --rules {kind}")));
        assert!(!rules.contains(&"P106=Q11 -> P106:Q13".into()), "{kind}: {rules:?}");
    }
}

#[test]
fn alternatives_work_in_tables_and_explorations() {
    let sandbox = holding("item\tattributes\nQ1\tP40 P22\nQ2\tP40 P25\nQ3\tP40\nQ4\tP22\n".into());
    sandbox.write("cross.csv", ",a,b,c\n1,x,x,\n2,x,,x\n3,x,,\n4,,x,\n");
    for (data, rule) in [("items.tsv", "P40 -> P25|P22"), ("cross.csv", "a -> b|c")] {
        let counts = sandbox.json(&format!("check {data} '{rule}'"));
        assert_eq!((&counts["supporting"], &counts["refuting"]), (&json!(2), &json!(1)), "{rule}");
    }
    sandbox.pipe("explore items.tsv --save file", "r P40 -> father|mother\n");
    let missing = &sandbox.json("missing file")["missing"];
    assert_eq!((&missing[0]["item"], &missing[0]["attribute"]), (&json!("Q3"), &json!("P22|P25")));
    assert!(missing[1].is_null() && sandbox.ok("report file --format shacl").contains("wdt:P25"));
    assert!(sandbox.ok("report file --format shex").contains("wdt:P25"));
}

#[test]
fn properties_have_names_and_the_datas_own_win() {
    let triples =
        "<http://www.wikidata.org/entity/Q1> <http://www.wikidata.org/prop/direct/P244> \"a\" .
<http://www.wikidata.org/entity/Q1> <http://www.wikidata.org/prop/direct/P569> \"b\" .
<http://www.wikidata.org/entity/P569> <http://www.w3.org/2000/01/rdf-schema#label> \"born\"@en .\n";
    let endpoint = Endpoint::serve(RdfFormat::NTriples, triples.as_bytes());
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    sandbox.write("dump.nt", triples);
    sandbox.ok("import dump.nt -o imported");
    sandbox.ok("fetch --where P244 -o fetched");
    for data in ["imported", "fetched"] {
        let labels = &sandbox.json(&format!("check {data} 'P244 -> P569'"))["labels"];
        assert_eq!(*labels, json!({"P244": "Library of Congress authority ID", "P569": "born"}));
    }
}

#[test]
fn a_diff_lists_only_what_changed_beyond_chance() {
    let mut rows = with_one_rule(0);
    let sandbox = holding(rows.item_list());
    let mut changes = |step: usize| {
        rows.0.iter_mut().step_by(step).for_each(|row| row.retain(|&own| own != 90_101));
        sandbox.write("new.tsv", rows.item_list());
        sandbox.json("diff items.tsv new.tsv")["rules"].clone()
    };
    assert_eq!(changes(1020), json!([]));
    let all = sandbox.json("diff items.tsv new.tsv --all");
    assert_eq!(all["rules"][0]["change"], "kept");
    let fallen = changes(90);
    assert_eq!((&fallen[0]["change"], &fallen[1]), (&json!("fell"), &Value::Null), "{fallen}");
    assert_eq!(changes(60)[0]["change"], "lost");
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn real_humans_have_few_rules_and_the_true_ones_come_early() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("import '{}' -o mixed", corpus("rdf/mixed.nt.gz").display()));
    let rules = rule_lines(&sandbox.json("mine mixed --class Q5"));
    assert!(rules.len() <= 150, "{}", rules.len());
    for rule in ["P20 -> P570", "P1196 -> P570", "P119 -> P570", "P509 -> P570", "P227 -> P214"] {
        assert!(rules[..50].contains(&rule.into()), "{rule}");
    }
    let mut rows = Rows::parse(&sandbox.ok("export mixed --class Q5 --format items"));
    rows.shuffle(&mut Rng::with_seed(99));
    let rules = rule_lines(&holding(rows.item_list()).json("mine items.tsv"));
    assert!(rules.iter().all(|rule| rule.starts_with(" ->")), "{rules:?}");
}
