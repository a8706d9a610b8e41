//! Columns of numbers, and what researchers take to a paper.

use serde_json::json;

use crate::support::sandbox::{Sandbox, column, rule_lines};

const OWNERS: &str = "income,age,owner\n31250.5,23,no\n48900,41,yes\n72310.25,57,yes\n28000,,no\n";

#[test]
fn numbers_are_scaled_by_thresholds() {
    let sandbox = Sandbox::new();
    sandbox.write("owners", OWNERS);
    let ids = |options: &str| {
        column(&sandbox.json(&format!("info owners {options}"))["attributes"], "id").join(" ")
    };
    assert_eq!(
        ids("--scale ordinal"),
        "income>=31250.5 income>=48900 income>=72310.25 age>=41 age>=57 owner=no owner=yes"
    );
    assert_eq!(
        ids("--scale income=interordinal:40000 --scale nominal"),
        "income<40000 income>=40000 age=23 age=41 age=57 owner=no owner=yes"
    );
    let rule = sandbox.json("check owners 'owner=no -> age<41'");
    assert_eq!(json!([rule["supporting"], rule["refuting"], rule["no_value"]]), json!([1, 0, 1]));
    // That a higher threshold gives a lower one is no finding.
    assert_eq!(
        rule_lines(&sandbox.json("mine owners --attributes 'age>=41,age>=57' --rules canonical")),
        [""; 0]
    );
    let clean = sandbox.ok("export owners");
    sandbox
        .write("owners", OWNERS.replace(',', ";").replace('.', ",").replace("48900", "48.900,00"));
    assert_eq!(sandbox.ok("export owners"), clean);
    sandbox.fails("info owners --scale size=ordinal", "no column of values is headed \"size\"");
}

#[test]
fn many_numbers_are_cut_at_their_quartiles_and_ids_name_objects() {
    let sandbox = Sandbox::new();
    let rows = String::from_iter((1..=100).map(|row| format!("{},{row}\n", 7 * row)));
    sandbox.write("table", format!("id,size\n{rows}"));
    assert_eq!(
        column(&sandbox.json("info table --scale ordinal")["attributes"], "id"),
        ["size>=26", "size>=51", "size>=76"]
    );
    sandbox.write("table", format!("id,size,kind\n{}8,big,a\n", rows.replace('\n', ",a\n")));
    sandbox.fails("info table", "line 102: \"big\" in the column \"size\" is not a number");
}

#[test]
fn latex_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("table", "name,\\input{x},[50%_&]\na,1,1\nb,0,1\nc,0,0\n");
    sandbox.ok("mine table --rules canonical -o rules.tex");
    let text = String::from_utf8(sandbox.read("rules.tex")).unwrap();
    assert!(text.contains("\n\\textbackslash{}input\\{x\\} & {[}50\\%\\_\\&{]} & 100"), "{text}");
}

#[test]
fn info_shows_a_screenful_unless_all_is_wanted() {
    let sandbox = Sandbox::new();
    let ids = String::from_iter((1..500).map(|own| format!(" P{own}")));
    sandbox.write("wide", format!("item\tattributes\nQ1\t{ids}\n"));
    assert!(
        sandbox.ok("info wide").lines().count() < 30
            && sandbox.ok("info wide --all").lines().count() > 499
    );
    assert_eq!(column(&sandbox.json("info wide")["attributes"], "id").len(), 499);
}

/// Thirty birds, with `lead` before each row and `tail` after it. Row 0 is the header.
fn birds(lead: impl Fn(usize) -> String, tail: impl Fn(usize) -> String) -> String {
    let row = |n: usize| match n {
        0 => "id,species,mass,bill".into(),
        _ => format!("b{n},{},{},{}", ["gentoo", "adelie"][n % 2], 3000 + 70 * n, 30 + n % 7),
    };
    String::from_iter((0..=30).map(|n| format!("{}{}{}\n", lead(n), row(n), tail(n))))
}

#[test]
fn row_numbers_dates_and_units_do_not_become_attributes() {
    let (sandbox, nothing) = (Sandbox::new(), |_| String::new());
    let clean = birds(nothing, nothing);
    sandbox.write("clean.csv", &clean);
    sandbox.write(
        "indexed.csv",
        birds(|n| if n == 0 { ",".into() } else { format!("{},", n - 1) }, nothing),
    );
    sandbox.write(
        "dated.csv",
        birds(nothing, |n| if n == 0 { ",seen".into() } else { format!(",2020-01-{n:02}") }),
    );
    for name in ["indexed.csv", "dated.csv"] {
        assert_eq!(sandbox.content(name), sandbox.content("clean.csv"), "{name}");
    }
    for units in [",,g,mm", "-,-,[g],[mm]"] {
        sandbox.write("units.csv", clean.replacen('\n', &format!("\n{units}\n"), 1));
        sandbox.fails("info units.csv", "line 2: this looks like a row of units");
    }
    let chosen = sandbox.ok("export clean.csv --attributes species,mass --format csv");
    let header = chosen.lines().next().unwrap();
    assert!(
        header.contains("species=gentoo") && header.contains("mass>=") && !header.contains("bill")
    );
    let cut = sandbox.json("mine clean.csv --rules canonical --limit 2");
    assert!(cut["rules"].as_array().unwrap().len() == 2 && cut["total"].as_u64() > Some(2));
}
