//! Files that are not what they seem, output that must not replace them, and what is left behind.

use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use crate::support::sandbox::Sandbox;

const LIST: &str = "item\tattributes\nQ101\tP19 P569\nQ102\tP19\n";
const ENTITY: &str = "{\"id\":\"Q1\",\"claims\":{}}\n";

#[test]
fn a_table_that_is_cut_inside_its_last_line_invents_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "item\tattributes\nQ101\tP19 P569\nQ102\tP19 P56");
    sandbox.fails("import list -o data", "last line is unfinished");
    sandbox.ok("import list -o data --skip-bad-lines");
    assert_eq!(
        [&sandbox.json("info data")["items"], &sandbox.json("info data")["exact"]],
        [&json!(1), &json!(false)]
    );
    sandbox.write("pairs", "object,attribute\nduck,swims\nduck,flies\ngull,swi");
    sandbox.write("fimi", "1 25\n1 25\n1 2");
    ["list", "pairs", "fimi"]
        .iter()
        .for_each(|name| sandbox.fails(&format!("info {name}"), "unfinished"));
    sandbox.write("whole", "object,attribute\nduck,swims\nduck,flies\ngull,swims");
    assert_eq!(sandbox.json("info whole")["items"], 2);
}

#[test]
fn text_that_is_no_table_is_refused() {
    let sandbox = Sandbox::new();
    for text in [
        "Remember the milk, and the eggs.\n",
        "Dear Ada,\n\nThank you for the table, which came today.\nI have read it twice, and have a question.\n\nYours, Bo\n",
        "Hello all, here is the plan for today\nFirst we meet, then we have lunch\nAfter that we talk, and then we go\n",
        "<!DOCTYPE html>\n<html>\n<meta content=\"width=device-width, initial-scale=1\">\n<p>Busy</p>\n</html>\n",
        "body { margin: 0; color: red; }\nh1 { font-size: 2em; color: blue; }\np { margin: 1em; padding: 0; }\n",
        "body {\n  margin: 0;\n  color: red;\n}\nh1 {\n  font-size: 2em;\n  color: red;\n}\n",
    ] {
        sandbox.write("file", text);
        let output = sandbox.run("info file", "");
        assert_eq!(output.status.code(), Some(2), "{text}");
    }
    sandbox.write("file", "Remember the milk, and the eggs.\n");
    sandbox.fails("info file", "not a table");
}

#[test]
fn a_table_of_too_many_rows_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", zstd::encode_all(&b"1\n".repeat(25_000_001)[..], 1).unwrap());
    sandbox.fails("info rows", "25 million lines");
}

#[test]
fn a_broken_rule_fails_the_check_though_nobody_reads_on() {
    let sandbox = Sandbox::new();
    sandbox.write("rules", "P11245 -> P2397\n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        sandbox.command("check sample rules").stdout(writer).status().unwrap().code(),
        Some(1)
    );
}

#[test]
fn an_extension_gets_its_format_or_a_refusal() {
    let sandbox = Sandbox::new();
    sandbox.write("list", LIST);
    for command in [
        "mine list -o t.docx",
        "lattice list -o l.tikz",
        "export list -o s.parquet",
        "import list -o s.csv",
        "mine list -o r.csv.gz",
        "mine list -o r.snapshot",
        "explore list --save r.json",
    ] {
        sandbox.fails(command, "writes no .");
    }
    for command in [
        "mine list -o r.txt",
        "mine list -o r.2027",
        "import list -o s.snap",
        "mine list -o r.tex --format csv",
    ] {
        sandbox.ok(command);
    }
}

#[test]
fn output_replaces_no_input_no_dump_and_no_other_kind_of_data() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("d")).unwrap();
    let files = [
        ("list.tsv", LIST),
        ("ids.csv", "Q3312\n"),
        ("d/a.ndjson", ENTITY),
        ("a.json", ENTITY),
        ("b.json", ENTITY),
        ("g.ttl", "@prefix wd: <http://x/> .\n"),
    ];
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox.ok("export sample -o data.snapshot");
    let snapshot = sandbox.read("data.snapshot");
    for (command, what) in [
        ("mine sample -o data.snapshot", "is a snapshot"),
        ("export sample --format cxt -o data.snapshot", "is a snapshot"),
        ("missing sample --items ids.csv -o ids.csv", "is the input"),
        ("import d -o d/a.ndjson", "is the input"),
        ("import -o a.json b.json", "is a dump"),
        ("mine sample -o a.json", "is a dump"),
        ("mine sample -o g.ttl", "is a dump"),
        ("mine sample --format csv -o list.tsv", "is a dump"),
        ("mine sample --format csv -o config.toml", "is the input"),
    ] {
        sandbox.fails(command, what);
    }
    assert!(files.iter().all(|(name, text)| sandbox.read(name) == text.as_bytes()));
    assert_eq!(sandbox.read("data.snapshot"), snapshot);
    // A nightly job replaces what it wrote the night before.
    for command in [
        "import list.tsv -o data.snapshot",
        "mine list.tsv -o r.json",
        "mine list.tsv -o r.ttl",
        "mine list.tsv -o r.shex",
        "export sample -o own.tsv",
    ] {
        sandbox.ok(command);
        sandbox.ok(command);
    }
}

#[test]
fn an_exploration_outlives_the_snapshot_that_it_started_from() {
    let sandbox = Sandbox::new();
    sandbox.ok("export sample -o data.snapshot");
    let mut expert = sandbox.expert("data.snapshot");
    sandbox.write("data.snapshot", "");
    assert_eq!(
        expert.store(json!({"answer": "accept", "rule": "P11245 -> P2397"}))["stored"]["found"],
        146
    );
}

#[test]
fn recovery_saves_every_intact_answer_and_says_what_is_lost() {
    let sandbox = Sandbox::new();
    let mut expert = sandbox.expert("sample --save file");
    expert.store(json!({"answer": "accept", "rule": "P11245 -> P2397", "reason": "first"}));
    expert.store(json!({"answer": "undo", "reason": "second"}));
    expert.store(json!({"answer": "counterexample", "item": "Q3312", "premise": ["P11245"], "lacks": ["P2397"]}));
    expert.store(json!({"answer": "accept", "rule": "P11892 -> P2003", "reason": "last"}));
    let bytes = sandbox.read("file");
    let recover = |name: &str, near: &str, offset: isize, options: &str| {
        let mut damaged = bytes.clone();
        damaged
            [memchr::memmem::find(&bytes, near.as_bytes()).unwrap().strict_add_signed(offset)] ^= 1;
        sandbox.write("damaged", damaged);
        sandbox.fails("explore damaged", "damaged");
        let said = sandbox.ok(&format!("recover damaged -o {name} {options}"));
        let report = sandbox.json(&format!("report {name}"));
        (
            said,
            ["rules", "counterexamples", "proposals"]
                .map(|key| report[key].as_array().unwrap().len()),
        )
    };
    let (said, sizes) = recover("a", "\"first\"", 1, "");
    assert!(
        said.contains("3 intact answers") && said.contains("Lost: answer 1") && sizes == [1, 1, 0],
        "{said}"
    );
    let (said, sizes) = recover("b", "\"second\"", 1, "");
    assert!(said.contains("Now proposals") && sizes == [2, 0, 1], "{said}");
    let (said, sizes) = recover("c", "\"last\"", 1, "");
    assert!(said.contains("later answers may be lost") && sizes == [0, 1, 0], "{said}");
    for (name, near, offset, options) in [
        ("d", "\"length\"", 1, ""),
        ("e", "\"closed_world\"", 1, ""),
        ("f", "implicata snapshot", 20_000, "--data sample"),
    ] {
        let (said, sizes) = recover(name, near, offset, options);
        assert!(said.contains("4 intact answers") && sizes == [1, 1, 0], "{said}");
    }
    sandbox.fails("recover damaged -o g", "4 answers are intact");
}

#[test]
fn the_resume_command_opens_a_room_no_wider() {
    let sandbox = Sandbox::new();
    let mut server = sandbox
        .command("serve sample --save file --share --listen 127.0.0.1 --port 0 --offline")
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let resume = lines.find(|line| line.starts_with("Resume"));
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(
        resume.unwrap(),
        "Resume with: implicata serve file --share --listen 127.0.0.1 --port 0 --offline"
    );
}

#[test]
fn labels_stay_text_in_drawings_json_and_spreadsheets() {
    let sandbox = Sandbox::new();
    let label = " =1+1\u{fffe}\u{9b}\u{202e}";
    let property = json!({"id": "P2", "labels": {"en": {"value": label}}});
    let claim = json!([{"rank": "normal", "mainsnak": {"snaktype": "somevalue"}}]);
    let item = |n| json!({"id": format!("Q{n}"), "labels": {"en": {"value": label}}, "claims": {"P2": claim}});
    sandbox.write("dump.ndjson", format!("{property}\n{}\n{}\n", item(1), item(2)));
    sandbox.ok("import dump.ndjson -o own");
    roxmltree::Document::parse(&sandbox.ok("lattice own --format svg")).unwrap();
    for output in
        [sandbox.ok("info own --format json"), sandbox.ok("explore --json own --mode complete")]
    {
        assert!(output.is_ascii() && output.contains(r"\ufffe\u009b\u202e"), "{output}");
    }
    assert!(sandbox.ok("mine own --format csv").contains("\"' =1+1"));
}

#[test]
fn a_partial_counterexample_stays_partial_in_a_closed_world() {
    let sandbox = Sandbox::new();
    let mut expert = sandbox.expert("--blank --attributes a,b");
    let next =
        expert.store(json!({"answer": "counterexample", "item": "x", "has": [], "lacks": ["a"]}));
    assert_eq!(
        json!([next["question"]["premise"], next["question"]["conclusion"]]),
        json!([[], ["b"]])
    );
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_permissions() {
        let sandbox = Sandbox::new();
        sandbox.write("private.txt", "");
        std::fs::set_permissions(sandbox.path("private.txt"), PermissionsExt::from_mode(0o600))
            .unwrap();
        sandbox.ok("info sample -o private.txt");
        assert_eq!(
            sandbox.path("private.txt").metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }

    #[test]
    fn a_signal_leaves_no_partial_file() {
        for (signal, code) in [("-TERM", 143), ("-HUP", 129)] {
            let sandbox = Sandbox::new();
            let row = |n: usize| {
                format!(
                    "Q{n}\t{}\n",
                    Vec::from_iter((1..=40).filter(|m| m % 10 != n % 10).map(|m| format!("P{m}")))
                        .join(" ")
                )
            };
            sandbox.write(
                "list",
                format!("item\tattributes\n{}", (1..=100_000).map(row).collect::<String>()),
            );
            let mut child =
                sandbox.command("missing list --max-premise 0 -o out.html").spawn().unwrap();
            let files = || sandbox.path("").read_dir().unwrap().flatten();
            let is_written = |file: std::fs::DirEntry| {
                file.file_name().to_string_lossy().starts_with('.')
                    && file.metadata().is_ok_and(|own| own.len() > 0)
            };
            while !files().any(is_written) {
                assert!(child.try_wait().unwrap().is_none());
            }
            Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();
            assert_eq!((child.wait().unwrap().code(), files().count()), (Some(code), 2));
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn running_out_of_memory_comes_with_advice() {
        let sandbox = Sandbox::new();
        let mut child = Command::new("sh")
            .args([
                "-c",
                "ulimit -v 600000; exec \"$0\" import - -o data",
                env!("CARGO_BIN_EXE_implicata"),
            ])
            .current_dir(sandbox.path(""))
            .env("RAYON_NUM_THREADS", "2")
            .stdin(std::process::Stdio::piped())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let (mut input, rows) = (child.stdin.take().unwrap(), "Q1\tP1\n".repeat(1 << 20));
        input.write_all(LIST.as_bytes()).unwrap();
        while input.write_all(rows.as_bytes()).is_ok() {}
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("out of memory. Use a machine"));
    }
}
