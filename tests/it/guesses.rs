//! What is never guessed about a person.

use serde_json::json;

use crate::support::sandbox::{Sandbox, column, strings};

/// Nine in ten with P244 are dead men with an email address. Q1 has P244 alone, and Q2 a grave too.
fn people() -> Sandbox {
    let row = |n| match n {
        2 => format!("Q{n}\tP244 P119\n"),
        1..=10 => format!("Q{n}\tP244\n"),
        11..=70 => format!("Q{n}\tP244 P570 P20 P119 P21 P21=Q6581097 P968\n"),
        71..=100 => format!("Q{n}\tP244 P570 P20 P21 P21=Q6581097 P968\n"),
        _ => format!("Q{n}\tP18\n"),
    };
    let sandbox = Sandbox::new();
    sandbox
        .write("people", format!("item\tattributes\n{}", (1..=150).map(row).collect::<String>()));
    sandbox
}

fn is_death(id: &impl AsRef<str>) -> bool {
    ["P570", "P20", "P119"].contains(&id.as_ref())
}

#[test]
fn a_death_follows_only_from_a_death() {
    let sandbox = people();
    for options in ["", "--include-sensitive", "--attributes P244,P570,P119"] {
        let dead = |kind: &str| {
            let list =
                &sandbox.json(&format!("missing people --rules {kind} {options}"))["missing"];
            let gaps = column(list, "item").into_iter().zip(column(list, "attribute"));
            Vec::from_iter(gaps.filter(|gap| gap.1 == "P570").map(|gap| gap.0))
        };
        assert_eq!(dead("concise"), ["Q2"], "{options}");
        assert!(dead("notable").iter().all(|item| item == "Q2"), "{options}");
    }
    let mut expert = sandbox.expert("people");
    while let Some(question) = expert.last.get("question") {
        let says = |side: &str| strings(&question[side]).iter().any(is_death);
        assert!(says("premise") || !says("conclusion"), "{question}");
        expert.store(json!({"answer": "skip"}));
    }
    let suggested =
        |item| column(&sandbox.json(&format!("suggest people {item}"))["suggestions"], "attribute");
    assert!(!suggested("Q1").iter().any(is_death) && suggested("Q2").iter().any(is_death));
}

#[test]
fn gender_and_contact_details_need_the_option() {
    let sandbox = people();
    let concludes = |options: &str, id: &str| {
        let mined = sandbox.json(&format!("mine people {options}"));
        mined["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|rule| strings(&rule["conclusion"]).iter().any(|own| own == id))
    };
    assert!(!concludes("", "P21=Q6581097") && !concludes("", "P968"));
    let named = "--rules concise --attributes P244,P21=Q6581097";
    for options in ["--rules concise", named, "--rules canonical", "--rules luxenburger"] {
        assert!(!concludes(options, "P21=Q6581097"), "{options}");
        assert!(concludes(&format!("{options} --include-sensitive"), "P21=Q6581097"), "{options}");
    }
    assert!(concludes("--rules concise", "P21") && !concludes("--rules concise", "P968"));
    assert!(concludes("--rules concise --include-sensitive", "P968"));
    assert_eq!(column(&sandbox.json("suggest people Q1")["suggestions"], "attribute"), ["P21"]);
}
