//! The dialogue for people, with piped keys.

use crate::support::sandbox::{Sandbox, column};

#[test]
fn five_answers_give_a_linked_worklist_in_eighty_columns() {
    let sandbox = Sandbox::new();
    let screen = sandbox.pipe("explore --save file", "y\n1\ny\nm\nb\n?\ns\ny\n");
    assert!(screen.contains("Must every brand with Threads username also have"), "{screen}");
    assert!(screen.contains("That found 541 missing"));
    assert!(
        screen
            .rsplit("missing statements.")
            .next()
            .unwrap()
            .contains("https://www.wikidata.org/wiki/Q")
    );
    assert!(
        screen
            .lines()
            .all(|line| textwrap::core::display_width(line) <= 80 && !line.contains('\u{1b}')),
        "{screen}"
    );
    assert_eq!(sandbox.json("info file")["answers"], 5);
}

#[test]
fn typed_rules_items_and_a_conflict_resolved_in_place() {
    let sandbox = Sandbox::new();
    let keys = "r Threads username -> instagram username\nyikes\ni JD Sports\n2\nk P11892 -> P2003\nh\n\nq\ny\n";
    let screen = sandbox.pipe("explore --attributes P11892,P2003 --save file", keys);
    assert!(
        screen.contains("Conflict, so nothing was stored")
            && screen.contains("Entailed: Instagram"),
        "{screen}"
    );
    let report = sandbox.json("report file");
    assert_eq!(
        (column(&report["exceptions"], "label"), &report["answers"]),
        (vec!["JD Sports".into()], &2.into())
    );
}

#[test]
fn a_new_domain_from_names_alone() {
    let sandbox = Sandbox::new();
    let keys = "o two\neven, prime\no nine\nodd\no four\n\no three\nodd\ny\n";
    let screen = sandbox.pipe("explore --blank --attributes even,odd,prime --save file", keys);
    assert!(
        screen.contains("with even and odd also have prime?") && screen.contains("Complete"),
        "{screen}"
    );
    assert!(sandbox.ok("export file --format csv").contains("two,1,0,1\nnine,0,1,0\n"));
}

#[test]
fn labels_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new();
    let rows: String = (1..40)
        .map(|n| {
            format!(
                "Q{n}\t\u{1b}[2J\u{9b}x\u{202e}\t\u{1b}]0;a\u{7} {}\n",
                if n > 2 { "P2" } else { "" }
            )
        })
        .collect();
    sandbox.write("list.tsv", format!("item\tlabel\tattributes\n{rows}"));
    for output in [
        sandbox.pipe("explore list.tsv --save file", "y\n"),
        sandbox.ok("missing file"),
        sandbox.ok("info file"),
        sandbox.ok("mine file"),
    ] {
        assert!(
            !output.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}'])
                && output.contains('\u{fffd}'),
            "{output}"
        );
    }
}
