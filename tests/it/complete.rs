//! Complete mode with a reliable expert gives exactly the canonical basis.

use std::collections::BTreeSet;

use fastrand::Rng;
use implicata::fca::{AttributeSet, Context, Implication, Implications};
use implicata::model::View;
use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, corpus, strings};

/// Ganter's NextClosure, as the textbook has it.
fn next_closure_basis(context: &Context) -> BTreeSet<Implication> {
    let (mut basis, mut set) = (Implications::default(), Some(AttributeSet::new()));
    while let Some(current) = set {
        let intent = context.intent(&context.extent(&current));
        if intent != current {
            basis.push(Implication::new(current.clone(), intent));
        }
        set = (0..context.attributes()).rev().filter(|&i| !current.contains(i)).find_map(|i| {
            let next = basis.closure(&current.iter().filter(|&m| m < i).chain([i]).collect());
            ((&next - &current).first() == Some(i)).then_some(next)
        });
    }
    basis.as_slice().iter().cloned().collect()
}

/// Plays to the end as an expert who knows `truth`, and returns the report.
fn play(sandbox: &Sandbox, arguments: &str, truth: &View) -> (BTreeSet<Implication>, Value) {
    let set = |ids: &Value| {
        truth
            .set(
                &strings(ids)
                    .iter()
                    .map(|id| implicata::model::Attribute::from_id(id))
                    .collect::<Vec<_>>(),
            )
            .unwrap()
    };
    let rule = |rule: &Value| Implication::new(set(&rule["premise"]), set(&rule["conclusion"]));
    let mut expert = sandbox.expert(&format!("{arguments} --mode complete --save done"));
    while let Some(question) = expert.last.get("question").map(rule) {
        let context = truth.context();
        let all: AttributeSet = (0..context.attributes()).collect();
        expert.store(match context.refuting(&question).iter().next().map(|g| context.row(g)) {
            None => json!({"answer": "accept"}),
            Some(row) => json!({"answer": "counterexample", "has": truth.names(&row), "lacks": truth.names(&(&all - &row))}),
        });
    }
    expert.finish();
    let report = sandbox.json("report done");
    std::fs::remove_file(sandbox.path("done")).unwrap();
    let [accepted, basis] = ["rules", "basis"]
        .map(|key| report[key].as_array().unwrap().iter().map(rule).collect::<Vec<_>>());
    assert_eq!(accepted.len(), basis.len());
    assert_eq!(BTreeSet::from_iter(&accepted), BTreeSet::from_iter(&basis));
    (accepted.into_iter().collect(), report)
}

fn check(cxt: &[u8]) {
    let sandbox = Sandbox::new();
    sandbox.write("data.cxt", cxt);
    let snapshot = implicata::source::table::read("data.cxt".as_ref(), cxt, None).unwrap();
    let truth = View::new(&snapshot, snapshot.attributes()).unwrap();
    let basis = next_closure_basis(truth.context());
    let names: Vec<_> = truth.attributes().iter().map(|attribute| attribute.quoted()).collect();
    for arguments in [
        "data.cxt",
        "data.cxt --closed-world",
        &format!("--blank --attributes '{}'", names.join(",")),
    ] {
        let (accepted, report) = play(&sandbox, arguments, &truth);
        assert_eq!(accepted, basis, "{arguments}");
        assert_eq!(report["complete"], true);
    }
    let (accepted, report) = play(&sandbox, "data.cxt --min-support 2", &truth);
    assert_eq!(
        accepted,
        basis.into_iter().filter(|rule| truth.context().extent(&rule.premise).len() >= 2).collect()
    );
    assert_eq!(report["complete"], false);
}

#[test]
fn random_contexts() {
    for mut rng in (0..20).map(Rng::with_seed) {
        let (objects, attributes, density) = (rng.usize(1..14), rng.usize(1..8), rng.f64());
        let names = (0..objects)
            .map(|g| format!("g{g}\n"))
            .chain((0..attributes).map(|m| format!("m{m}\n")));
        let mut cxt = format!("B\n\n{objects}\n{attributes}\n\n{}", names.collect::<String>());
        for _ in 0..objects {
            cxt.extend(
                (0..attributes).map(|_| if rng.f64() < density { 'X' } else { '.' }).chain(['\n']),
            );
        }
        check(cxt.as_bytes());
    }
}

#[test]
#[ignore = "needs IMPLICATA_CORPUS"]
fn real_contexts() {
    for name in ["livingbeings", "tealady", "seasoning"] {
        check(&std::fs::read(corpus(&format!("contexts/{name}.cxt"))).unwrap());
    }
}

#[test]
fn a_standing_skip_forbids_the_claim_of_completeness() {
    let sandbox = Sandbox::new();
    let mut expert = sandbox.expert("--blank --attributes a,b --save file");
    while expert.last.get("question").is_some() {
        expert.store(json!({"answer": "skip"}));
    }
    assert_eq!(expert.last["done"]["complete"], false);
    assert!(sandbox.ok("report file").contains("Not complete"));
    expert.store(json!({"answer": "revisit"}));
    assert_eq!(expert.store(json!({"answer": "accept"}))["done"]["complete"], true);
    // A new attribute brings new questions.
    assert_eq!(
        expert.store(json!({"answer": "add", "attributes": ["c"]}))["question"]["conclusion"],
        json!(["c"])
    );
}
