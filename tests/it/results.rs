//! What the query service, PetScan and spreadsheets save.

use serde_json::json;

use crate::support::sandbox::{Sandbox, column};

const ENTITY: &str = "http://www.wikidata.org/entity/";

#[test]
fn a_query_s_results_have_an_item_for_all_its_rows() {
    let sandbox = Sandbox::new();
    let names = ["item", "itemLabel", "death", "placeLabel"];
    let rows = [
        ["Q1", "A, the first", "1900", "Rome"],
        ["Q2", "B", "", ""],
        ["Q4", "D", "", "Oslo"],
        ["Q4", "D", "", "Bern"],
        ["Q5", "E", "", "Bern"],
        ["Q5", "E", "1800", ""],
    ];
    let rows = rows.map(|[id, label, death, place]| {
        [format!("{ENTITY}{id}"), label.into(), death.into(), place.into()]
    });
    let bound = |row: &[String; 4], term: &dyn Fn(&str) -> serde_json::Value| {
        serde_json::Map::from_iter(
            names
                .iter()
                .zip(row)
                .filter(|own| !own.1.is_empty())
                .map(|(name, own)| (name.to_string(), term(own))),
        )
    };
    let lines = |line: &dyn Fn(&[String; 4]) -> String| {
        String::from_iter(rows.iter().map(|row| line(row) + "\n"))
    };
    for text in [
        format!("{}\n{}", names.join(","), lines(&|row| format!("\"{}\"", row.join("\",\"")))),
        format!("?{}\n{}", names.join("\t?"), lines(&|[item, label, a, b]| format!("<{item}>\t\"{label}\"@en\t{a}\t{b}"))),
        json!({"head": {"vars": names}, "results": {"bindings": rows.each_ref().map(|row| bound(row, &|own| json!({"value": own})))}}).to_string(),
        json!(rows.each_ref().map(|row| bound(row, &|own| own.into()))).to_string(),
    ] {
        sandbox.write("results", &text);
        let (info, rule) = (sandbox.json("info results"), sandbox.json("check results 'placeLabel -> death'"));
        assert_eq!((column(&info["attributes"], "id"), &info["items"]), (vec!["death".into(), "placeLabel".into()], &json!(4)), "{text}");
        assert_eq!(json!([rule["supporting"], rule["refuting"], rule["examples"][0]["item"], rule["examples"][0]["label"]]), json!([2, 1, "Q4", "D"]));
        assert_eq!(sandbox.json("info results --items results")["items"], 4);
    }
    sandbox.write("cut", format!("item,a,b\n{ENTITY}Q1,u,v\n{ENTITY}Q2,u,v\n{ENTITY}Q3,u"));
    sandbox.fails("info cut", "cut short");
}

#[test]
fn a_list_of_pages_may_have_some_without_an_item() {
    let sandbox = Sandbox::new();
    sandbox.write("data", "item\tattributes\nQ1\tP1\nQ2\tP1\nQ3\tP1\n");
    for pages in [
        "\"number\",\"title\",\"Wikidata\"\n\"1\",\"Q3\",\"Q1\"\n\"2\",\"Two\",\"Q2\"\n\"3\",\"None\",\"\"\n",
        r#"{"*": [{"a": {"*": [{"title": "Q3", "q": "Q1"}, {"metadata": {"wikidata": "Q2"}}, {"title": "None"}]}}]}"#,
    ] {
        sandbox.write("pages", pages);
        let output = sandbox.run("export data --items pages -o some", "");
        assert!(String::from_utf8_lossy(&output.stderr).contains("having no item: 1 row"));
        assert_eq!(sandbox.items("some"), ["Q1", "Q2"]);
    }
}

#[test]
fn quotes_in_tsv_protect_breaks_only_if_they_plainly_do() {
    let sandbox = Sandbox::new();
    for labels in
        [["\"Two\nlines\"", "\"A\ttab\""], ["\"Weird Al", "a 12\""], ["\"Heroes\" (song)", "b"]]
    {
        sandbox.write(
            "list",
            format!(
                "item\tlabel\tattributes\nQ1\t{}\tP20 P570\nQ2\t{}\tP20\n",
                labels[0], labels[1]
            ),
        );
        let rule = sandbox.json("check list 'P20 -> P570'");
        assert_eq!(json!([rule["supporting"], rule["refuting"]]), json!([1, 1]), "{labels:?}");
    }
}

#[test]
fn a_repeated_name_and_a_column_of_notes_leave_a_cross_table() {
    let sandbox = Sandbox::new();
    for (text, note) in [
        ("animal,flies,swims\nduck,x,x\nduck,,x\nbat,x,\n", "empty or repeated"),
        ("flies,swims,animal\nx,x,duck\n,x,duck\nx,,bat\n", "empty or repeated"),
        ("notes,flies,swims,name\nrare,x,,eagle\n,,x,trout\n,x,,bat\n", "notes rather than"),
        (
            "name,flies,swims,Notes\neagle,x,,rare\ntrout,,x,\nbat,x,,\n",
            "notes rather than attributes: \"Notes\"",
        ),
        (
            "name,seen,flies,swims\neagle,once in May,x,\ntrout,,,x\nbat,,x,\n",
            "notes rather than attributes: \"seen\"",
        ),
    ] {
        sandbox.write("table", text);
        let info = sandbox.json("info table");
        assert_eq!(
            (column(&info["attributes"], "id"), &info["items"]),
            (vec!["flies".into(), "swims".into()], &json!(3))
        );
        assert!(sandbox.ok("info table").contains(note), "{text}");
    }
}

#[test]
fn one_odd_cell_or_column_is_not_misread() {
    let sandbox = Sandbox::new();
    sandbox.write("incomes", "income,owner\n#DIV/0!,no\n48900,yes\n72310,yes\n28000,no\n");
    sandbox.fails("info incomes", "\"#DIV/0!\" in the column \"income\" is not a number");
    sandbox.write("dated", "Q1\tP31\tQ5\t2001\nQ1\tP20\tQ90\t2002\nQ2\tP31\tQ5\t2001\n");
    sandbox.fails("info dated", "triples with further columns");
    assert_eq!(sandbox.json("info dated --layout triples")["items"], 2);
    sandbox.write("edges", "id\tnode1\tlabel\ne1\tQ1\tP31\ne2\tQ1\tP20\n");
    sandbox.fails("info edges", "node1, label and node2");
    sandbox.write("pages", "title,Wikidata\n#MeToo,Q151954\nTesco,Q487494\n# The end,\n");
    assert_eq!(sandbox.json("info sample --items pages")["items"], 2);
    sandbox.write("results", format!("item,Item Label,death\n{ENTITY}Q1,A,1900\n{ENTITY}Q2,B,\n"));
    assert_eq!(column(&sandbox.json("info results")["attributes"], "id"), ["death"]);
}

#[test]
fn a_workbook_reads_like_its_csv() {
    let sandbox = Sandbox::new();
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().set_name("Birds").unwrap();
    sheet
        .write(0, 1, "Birds of 2026")
        .unwrap()
        .write_row(2, 1, ["bird", "flies", "sings, well"])
        .unwrap();
    sheet
        .write_column(3, 1, ["duck", "lark", "kiwi"])
        .unwrap()
        .write_column(3, 2, [true, true, false])
        .unwrap()
        .write_column(3, 3, [0, 1, 0])
        .unwrap();
    book.add_worksheet();
    book.save(sandbox.path("one.xlsx")).unwrap();
    book.add_worksheet().write(0, 0, "Sources").unwrap();
    book.save(sandbox.path("two.xlsx")).unwrap();
    sandbox.write("birds.csv", "bird,flies,\"sings, well\"\nduck,1,0\nlark,1,1\nkiwi,0,0\n");
    for data in ["one.xlsx", "two.xlsx --sheet birds"] {
        assert_eq!(sandbox.ok(&format!("export {data}")), sandbox.ok("export birds.csv"));
    }
    sandbox.fails("info two.xlsx", "several sheets");
    sandbox.write("cut.xlsx", &sandbox.read("one.xlsx")[..900]);
    sandbox.fails("info cut.xlsx", "cannot read it as a workbook");
}
