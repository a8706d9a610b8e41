//! Nothing is lost: kills, torn writes, damage, other processes and other machines.

use serde_json::json;

use crate::support::sandbox::Sandbox;

#[test]
fn a_kill_after_any_acknowledged_answer_loses_nothing() {
    let sandbox = Sandbox::new();
    let mut question = sandbox.expert("sample --save file").last["question"].clone();
    for given in 1..=8 {
        let mut expert = sandbox.expert("file");
        // Each sitting says once that the good questions have run out.
        for own in [&mut question, &mut expert.last["question"]] {
            own.as_object_mut().unwrap().remove("notice");
        }
        assert_eq!(expert.last["question"], question);
        question = expert.store(json!({"answer": if given % 2 == 0 { "accept" } else { "skip" }}))
            ["question"]
            .clone();
        drop(expert);
        assert_eq!(sandbox.json("info file")["answers"], given);
    }
    let elsewhere = Sandbox::new();
    elsewhere.write("copy", sandbox.read("file"));
    assert_eq!(elsewhere.json("report copy --offline"), sandbox.json("report file"));
}

#[test]
fn a_torn_record_is_dropped_and_damage_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.pipe("explore --save file", "y\ny\n");
    let bytes = sandbox.read("file");
    sandbox.write("torn", &bytes[..bytes.len() - 9]);
    assert!(
        String::from_utf8_lossy(&sandbox.run("info torn", "").stderr).contains("unfinished record")
    );
    sandbox.pipe("explore torn", "s\ns\n");
    assert_eq!(sandbox.json("info torn")["answers"], 3);

    for (name, at) in [("answer", bytes.len() - 300), ("data", 20_000)] {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        sandbox.write(name, &damaged);
        sandbox.fails(&format!("explore {name}"), "damaged");
        assert_eq!(sandbox.read(name), damaged);
    }
    sandbox.write("cut", &bytes[..bytes.len() / 2]);
    sandbox.fails("report cut", "damaged");
    sandbox.write("newer", [b"implicata exploration 99", &bytes[23..]].concat());
    sandbox.fails("info newer", "Upgrade");
}

#[test]
fn damaged_and_newer_snapshots_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.ok("export sample -o whole.snapshot");
    let bytes = sandbox.read("whole.snapshot");
    sandbox.write("cut", &bytes[..bytes.len() - 1]);
    sandbox.fails("info cut", "damaged");
    sandbox.write("newer", [b"implicata snapshot 3", &bytes[20..]].concat());
    sandbox.fails("info newer", "Upgrade");
    let mut flipped = bytes;
    flipped[100] ^= 1;
    sandbox.write("flipped", flipped);
    sandbox.fails("mine flipped", "damaged");
}

#[test]
fn an_exploration_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.pipe("explore --save file", "y\n");
    let before = sandbox.read("file");
    for command in [
        "explore --save file",
        "mine sample -o file",
        "report file -o ./file",
        "fetch --class Q5 -o file",
    ] {
        sandbox.fails(command, "never overwritten");
    }
    assert_eq!(sandbox.read("file"), before);
    sandbox.fails("explore --save config.toml", "already exists");
    sandbox.fails("explore --save no/such/directory", "cannot write");
}

#[test]
fn without_save_each_run_with_an_answer_gets_a_new_file_and_its_resume_command() {
    let sandbox = Sandbox::new();
    let output = sandbox.pipe("explore", "y\n");
    sandbox.pipe("explore", "s\n");
    assert!(sandbox.ok("explore").contains("no file was saved"));
    assert_eq!(std::fs::read_dir(sandbox.path("data")).unwrap().count(), 2);
    let resume =
        output.lines().find_map(|line| line.trim().strip_prefix("Resume: implicata ")).unwrap();
    assert!(sandbox.ok(resume).contains("Question 2"));
}

#[test]
fn two_processes_cannot_answer_past_each_other() {
    let sandbox = Sandbox::new();
    let mut first = sandbox.expert("sample --save file");
    let mut second = sandbox.expert("file");
    let next = first.store(json!({"answer": "accept"}))["question"].clone();
    assert!(
        second.send(json!({"answer": "skip"}))["error"]
            .as_str()
            .unwrap()
            .contains("another process")
    );
    assert_eq!(second.send(json!({"answer": "show"}))["question"], next);
    assert_eq!(second.store(json!({"answer": "skip"}))["stored"]["number"], 2);
}

/// The fixtures hold each format version, and are never regenerated.
#[test]
fn stored_files_of_every_version_still_open() {
    let sandbox = Sandbox::new();
    sandbox.write("snapshot", include_bytes!("../fixtures/version-1.snapshot"));
    sandbox.write("exploration", include_bytes!("../fixtures/version-1.implicata"));
    let rule = sandbox.json("check snapshot '-> date of birth' --class Q6");
    assert_eq!(json!([rule["supporting"], rule["refuting"], rule["no_value"]]), json!([1, 0, 1]));
    let report = sandbox.json("report exploration");
    let sizes = ["rules", "counterexamples", "exceptions", "to_check", "skipped", "muted"]
        .map(|key| report[key].as_array().unwrap().len());
    assert_eq!((sizes, &report["answers"]), ([1, 2, 1, 1, 1, 1], &json!(12)));
    assert_eq!(sandbox.json("missing exploration")["missing"][0]["label"], "Cy");

    // Votes, proposals and answers about objects.
    sandbox.write("shared", include_bytes!("../fixtures/version-1-shared.implicata"));
    let report = sandbox.json("report shared");
    let sizes = ["rules", "dissent", "proposals"].map(|key| report[key].as_array().unwrap().len());
    assert_eq!(
        (sizes, &report["missing"], &report["labels"]["dives"]),
        ([1, 1, 1], &json!(2), &json!("dives"))
    );
    assert_eq!(sandbox.json("why shared 'penguin -> duck' --objects")["status"], "entailed");
}

#[test]
fn version_2_files_open_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("snapshot", include_bytes!("../fixtures/version-2.snapshot"));
    sandbox.write("exploration", include_bytes!("../fixtures/version-2.implicata"));
    for rule in ["P131 -> P17=Q9", "P131/P17=?v -> P17=?v", "P571<1900 -> P17=Q9"] {
        assert_eq!(sandbox.json(&format!("check snapshot '{rule}'"))["refuting"], 3, "{rule}");
    }
    let listed = &sandbox.json("missing exploration")["missing"];
    let held = Vec::from_iter(listed.as_array().unwrap().iter().map(|entry| entry["held"].clone()));
    assert_eq!(json!(held), json!([null, null, "deprecated"]));
    assert_eq!(sandbox.statements("exploration"), ["Q50 P17 Q9", "Q10 P281 \"12-345\""]);
    assert!(sandbox.pipe("explore exploration", "h\n").contains("[from rules.txt]"));
}
