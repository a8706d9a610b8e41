//! Context files as people save them, exports, and bases against published answers.

use std::io::Write;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::sandbox::{Sandbox, column, corpus, strings};

const BIRDS: &str =
    "bird,flies,swims,\"sings, well\"\nEnte,1,1,0\nPinguin,0,1,0\nLerché,1,0,1\nKiwi,0,0,0\n";

fn as_cxt(sandbox: &Sandbox, content: impl AsRef<[u8]>) -> String {
    sandbox.write("table", content);
    sandbox.ok("export table --format cxt")
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let expected = as_cxt(&sandbox, BIRDS);
    assert_eq!(
        expected,
        "B\n\n4\n3\n\nEnte\nPinguin\nLerché\nKiwi\nflies\nswims\nsings, well\nXX.\n.X.\nX.X\n...\n"
    );
    let separated = |by: &str| BIRDS.replace(',', by).replace(&format!("sings{by}"), "sings,");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(BIRDS.as_bytes()).unwrap();
    let variants: [Vec<u8>; 14] = [
        format!("Birds, counted, 2024\n{BIRDS}").into(),
        separated(";").into(),
        separated("\t").replace('\n', "\r\n").into(),
        format!("sep=;\nBirds of the world;;;\n;;;\n{}\n;;;\n", separated(";")).into(),
        format!("Counted on Monday, by hand\n\n{BIRDS}").into(),
        BIRDS.replace(",1", ",X").replace(",0", ",").into(),
        BIRDS.replace(",1", ", TRUE ").replace(",0", ",False").into(),
        BIRDS.replacen("bird,", "", 1).into(),
        BIRDS.replace('\n', ",,\r").into(),
        encoding_rs::WINDOWS_1252.encode(BIRDS).0.into(),
        [0xfeff].into_iter().chain(BIRDS.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        gzip.finish().unwrap(),
        zstd::encode_all(BIRDS.as_bytes(), 1).unwrap(),
        format!(
            "\u{feff}{}",
            expected.replace("B\n\n", "b\n2024\n").replace('X', "x").replace('\n', "\r\n")
        )
        .into(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(as_cxt(&sandbox, variant), expected, "variant {index}");
    }
}

#[test]
fn an_ambiguous_table_gets_a_message_that_names_the_cause() {
    let sandbox = Sandbox::new();
    for (content, message) in [
        (BIRDS.replace("Kiwi,0", "Kiwi,maybe"), "line 5: \"maybe\" is not a mark"),
        (format!("{BIRDS}Source: me\n"), "line 6: the row lacks values"),
        (format!("{BIRDS}Total,2,2,1\n"), "row of totals"),
        (format!("{BIRDS},2,2,1\n"), "row of totals"),
        ("u,1,0\nv,0,1\nw,1,1\n".into(), "a header or an object"),
        ("object,attribute\nduck,flies\n,swims\n".into(), "line 3: half of the pair"),
        (format!("{BIRDS}{BIRDS}"), "first row occurs again"),
        (BIRDS.replace("Kiwi", "Kiwi,1"), "does not fit"),
        (BIRDS.replace("Pinguin", "\"Pinguin"), "quotes"),
        ("animal,ability\nduck,flies\nduck,swims\n".into(), "heading or a pair"),
        ("1 2\n\n2 3\n".into(), "--layout fimi"),
        ("B\n\n1\n2\n\ng\na\nb\nX\n".into(), "line 9"),
    ] {
        sandbox.write("table", content);
        sandbox.fails("info table", message);
    }
}

#[test]
fn many_valued_tables_are_scaled_and_unknown_cells_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "votes",
        "party,vote,age\nred,y,old\nred,?,old\nRed,n,young\nblue,y,young\nblue,y,old\nblue,y,old\n",
    );
    assert_eq!(
        column(&sandbox.json("info votes")["attributes"], "id"),
        ["party=red", "party=blue", "vote=y", "vote=n", "age=old", "age=young"]
    );
    let rule = sandbox.json("check votes 'party=red -> vote=y'");
    assert_eq!(json!([rule["supporting"], rule["refuting"], rule["no_value"]]), json!([1, 1, 1]));
    assert_eq!(sandbox.json("mine votes --rules canonical")["no_value_as_absent"], 2);
}

#[test]
fn exports_read_back_equal() {
    let sandbox = Sandbox::new();
    let expected =
        as_cxt(&sandbox, BIRDS.replace("Ente", "=SUM(A1) <&>").replace("flies", "-\"\"flies"));
    for format in ["snapshot", "cxt", "cex", "csv", "tsv", "pairs"] {
        sandbox.ok(&format!("export table --format {format} -o {format}"));
        assert_eq!(sandbox.ok(&format!("export {format} --format cxt")), expected, "{format}");
    }
    assert!(sandbox.ok("export table --format csv").contains("\n'=SUM"));
    sandbox.ok("export table -o copy.fimi");
    assert!(
        sandbox.ok("export copy.fimi --layout fimi --format cxt").ends_with("XX.\n.X.\nX.X\n...\n")
    );
    for name in ["brands.snapshot", "brands.tsv"] {
        sandbox.ok(&format!("export sample -o {name}"));
        assert_eq!(sandbox.ok(&format!("export {name}")), sandbox.ok("export sample"));
    }
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    for kind in ["concise --max-premise 5", "canonical", "luxenburger"] {
        let run = |threads| {
            sandbox
                .command(&format!("mine sample --format csv --rules {kind}"))
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .stdout
        };
        assert!(run("1").len() > 5000 && run("1") == run("5"), "{kind}");
    }
}

#[test]
fn a_blow_up_is_refused_with_the_remedy() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let mut row =
        || (0..80).filter(|_| rng.bool()).map(|m| format!("{m} ")).collect::<String>() + "\n";
    sandbox.write("dense", (0..300).map(|_| row()).collect::<String>());
    for kind in
        ["canonical", "luxenburger --min-support 1", "concise --max-premise 9 --min-support 1"]
    {
        sandbox.fails(
            &format!("mine dense --rules {kind} --max-memory 10 -o out"),
            "Raise --min-support",
        );
        assert!(!sandbox.path("out").exists());
    }
}

fn expected(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(corpus(name)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(Into::into).collect()).collect()
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn real_tables_read_as_expected() {
    let sandbox = Sandbox::new();
    for row in expected("tables/expected.tsv") {
        let command = format!("info '{}'", corpus(&format!("tables/{}", row[0])).display());
        if row[1] == "error" {
            sandbox.fails(&command, "the header says");
            continue;
        }
        let info = sandbox.json(&command);
        let crosses = |ending: &str| {
            let matching = info["attributes"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|a| a["id"].as_str().unwrap().ends_with(ending));
            matching.map(|attribute| attribute["items"].as_u64().unwrap()).sum::<u64>().to_string()
        };
        assert_eq!(info["items"].to_string(), row[1], "{}", row[0]);
        match row[3].starts_with("n/a") {
            true => assert!(row[3].contains(&format!("y={}, n={}", crosses("=y"), crosses("=n")))),
            false => assert_eq!(
                [info["attributes"].as_array().unwrap().len().to_string(), crosses("")],
                row[2..4],
                "{}",
                row[0]
            ),
        }
    }
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn real_bases_match_the_published_hashes_and_counts() {
    let sandbox = Sandbox::new();
    let path = |name: &str| corpus(&format!("contexts/{name}.cxt")).display().to_string();
    for row in expected("contexts/expected.tsv").iter().filter(|row| row[7] != "0") {
        let ids = column(&sandbox.json(&format!("info '{}'", path(&row[0])))["attributes"], "id");
        let places: std::collections::HashMap<_, _> = ids.into_iter().zip(0..).collect();
        let side = |ids: &Value| {
            strings(ids).iter().map(|id| places[id].to_string()).collect::<Vec<_>>().join(",")
        };
        let basis = sandbox.json(&format!("mine '{}' --rules canonical", path(&row[0])));
        let mut lines: Vec<_> = basis["rules"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rule| format!("{}>{}", side(&rule["premise"]), side(&rule["conclusion"])))
            .collect();
        lines.sort();
        let text: String = lines.into_iter().map(|line| line + "\n").collect();
        assert_eq!(format!("{:x}", Sha256::digest(text)), row[6], "{}", row[0]);
    }
    for row in expected("contexts/luxenburger.tsv") {
        let csv = sandbox.ok(&format!(
            "mine '{}' --rules luxenburger --min-support {} --min-confidence 0.9 --format csv",
            path(&row[0]),
            row[1]
        ));
        assert_eq!((csv.lines().count() - 1).to_string(), row[3], "{}", row[0]);
    }
}

#[test]
fn names_may_come_last_and_a_table_may_be_pasted_with_its_fence() {
    let sandbox = Sandbox::new();
    let export = |text: &str| {
        sandbox.write("t.csv", text);
        sandbox.ok("export t.csv --format pairs")
    };
    let clean = "name,a,b\none,x,\ntwo,x,x\nthree,,x\n";
    assert_eq!(export("a,b,name\nx,,one\nx,x,two\n,x,three\n"), export(clean));
    assert_eq!(export(&format!("```csv\n{clean}```\n")), export(clean));
}
