//! Object exploration, alone and in turns with attribute exploration.

use std::collections::BTreeSet;

use fastrand::Rng;
use implicata::fca::{AttributeSet, Budget, Context, Implication, Implications, canonical_basis};
use serde_json::{Value, json};

use crate::support::sandbox::{Expert, Sandbox, strings};

/// Objects are `g0…` and attributes `m0…`. Side 0 asks about attributes, and side 1 about objects.
const LETTERS: [char; 2] = ['m', 'g'];

fn indices(names: &Value) -> AttributeSet {
    strings(names).iter().map(|name| name[1..].parse::<usize>().unwrap()).collect()
}

fn implication(rule: &Value) -> Implication {
    Implication::new(indices(&rule["premise"]), indices(&rule["conclusion"]))
}

/// A random world, and its transpose.
fn world(rng: &mut Rng) -> [Context; 2] {
    let cells: Vec<Vec<_>> = (0..7).map(|_| (0..7).map(|_| rng.bool()).collect()).collect();
    [false, true].map(|turned| {
        let cells = &cells;
        Context::from_rows(
            7,
            (0..7).map(|a| (0..7).filter(move |&b| if turned { cells[b][a] } else { cells[a][b] })),
        )
    })
}

/// The corner of the world that the expert starts from.
fn corner(world: &Context, objects: usize, attributes: usize) -> String {
    let row = |g| {
        (0..attributes)
            .map(|m| if world.column(m).contains(g) { ",1" } else { ",0" })
            .collect::<String>()
    };
    let header: String = (0..attributes).map(|m| format!(",m{m}")).collect();
    format!("{header}\n{}", (0..objects).map(|g| format!("g{g}{}\n", row(g))).collect::<String>())
}

/// Answers truthfully until nothing is left. `known` holds each side's columns. Returns how many
/// answers that took.
fn play(expert: &mut Expert, truth: &Context, side: usize, known: &mut [AttributeSet; 2]) -> usize {
    let mut answers = 0;
    while let Some(question) = expert.last.get("question").map(implication) {
        answers += 1;
        let Some(row) = truth.refuting(&question).iter().next() else {
            expert.store(json!({"answer": "accept"}));
            continue;
        };
        let names =
            |set: AttributeSet| Vec::from_iter(set.iter().map(|n| format!("{}{n}", LETTERS[side])));
        let (has, lacks) =
            (names(&truth.row(row) & &known[side]), names(&known[side] - &truth.row(row)));
        expert.store(json!({"answer": "counterexample", "item": format!("{}{row}", LETTERS[1 - side]), "has": has, "lacks": lacks}));
        known[1 - side].insert(row);
    }
    answers
}

fn accepted(sandbox: &Sandbox, options: &str) -> Vec<Implication> {
    sandbox.json(&format!("report file {options}"))["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(implication)
        .collect()
}

#[test]
fn a_reliable_expert_gets_the_canonical_basis_of_the_transposed_context() {
    let mut rng = Rng::with_seed(8);
    for round in 0..16 {
        let ([world, transposed], sandbox) = (world(&mut rng), Sandbox::new());
        let given = rng.usize(2..=7);
        sandbox.write("t.csv", corner(&world, 7, given));
        let closed = ["", "--closed-world"][round % 2];
        let mut expert = sandbox.expert(&format!("t.csv --objects {closed} --save file"));
        play(&mut expert, &transposed, 1, &mut [(0..given).collect(), (0..7).collect()]);
        assert_eq!(expert.last["done"]["complete"], true);
        let basis = canonical_basis(&transposed, 0, &Budget::default()).unwrap();
        assert_eq!(
            BTreeSet::from_iter(accepted(&sandbox, "--objects")),
            BTreeSet::from_iter(basis)
        );
        assert_eq!(accepted(&sandbox, ""), []);
    }
}

#[test]
fn taking_turns_ends_with_the_truth_on_both_sides() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..12 {
        let (truth, sandbox) = (world(&mut rng), Sandbox::new());
        sandbox.write("t.csv", corner(&truth[0], 3, 3));
        let mut known = [(); 2].map(|()| AttributeSet::from([0, 1, 2]));
        let mut expert = sandbox.expert("t.csv --mode complete --closed-world --save file");
        for turn in 0.. {
            if play(&mut expert, &truth[turn % 2], turn % 2, &mut known) == 0 && turn > 0 {
                break;
            }
            expert.send(json!({"answer": "turn"}));
        }
        for (side, options) in ["", "--objects"].into_iter().enumerate() {
            let rules: Implications = accepted(&sandbox, options).into_iter().collect();
            for bits in 0..128 {
                let set: AttributeSet = known[side].iter().filter(|m| bits >> m & 1 == 1).collect();
                let closure = truth[side].intent(&truth[side].extent(&set));
                assert_eq!(rules.closure(&set), &closure & &known[side]);
            }
        }
        sandbox.ok("export file -o found.cxt");
        let found =
            implicata::source::table::read("found.cxt".as_ref(), &sandbox.read("found.cxt"), None)
                .unwrap();
        for (g, m) in known[1].iter().flat_map(|g| known[0].iter().map(move |m| (g, m))) {
            let column = found.column(&found.find_attribute(&format!("m{m}")).unwrap()).unwrap();
            assert_eq!(
                column.has.contains(found.find_item(&format!("g{g}")).unwrap().0),
                truth[0].column(m).contains(g)
            );
        }
    }
}

#[test]
fn a_described_column_stays_while_the_other_side_uses_it() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", ",a,b\nx,1,0\ny,1,1\n");
    let mut expert = sandbox.expert("t.csv --objects --closed-world --save file");
    assert_eq!(expert.last["question"]["sentence"], "Does every attribute hold for y?");
    expert.store(json!({"answer": "counterexample", "item": "c", "has": ["x"]}));
    expert.send(json!({"answer": "turn"}));
    expert.store(json!({"answer": "accept", "rule": "c -> a"}));
    assert!(
        expert.send(json!({"answer": "undo", "number": 1}))["error"]
            .as_str()
            .unwrap()
            .contains("Turn first")
    );
    expert.send(json!({"answer": "turn"}));
    assert!(
        expert.send(json!({"answer": "undo"}))["error"]
            .as_str()
            .unwrap()
            .contains("answer 2 in the other direction")
    );
    for _ in 0..2 {
        expert.send(json!({"answer": "turn"}));
        expert.store(json!({"answer": "undo"}));
    }
    assert_eq!(sandbox.json("info file")["explored"], json!(["a", "b"]));
    sandbox.fails("explore sample --objects", "1000 objects at most");
}

#[test]
fn neither_side_can_break_the_other() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", ",a,b,c,d\ng1,1,1,0,1\ng2,1,0,1,0\ng3,0,1,1,0\ng4,1,1,1,0\n");
    let (turn, accept) =
        (json!({"answer": "turn"}), |rule| json!({"answer": "accept", "rule": rule}));
    let describe = |name, has| json!({"answer": "counterexample", "item": name, "has": [has], "premise": [], "lacks": ["g2"]});
    let refusal =
        |expert: &mut Expert, answer| expert.send(answer)["error"].as_str().unwrap().to_owned();

    let mut expert = sandbox.expert("t.csv --attributes a,b,c --objects");
    assert!(refusal(&mut expert, describe("d", "g1")).contains("records d already"));
    expert.store(describe("n", "g1"));
    expert.send(&turn);
    expert.store(accept("n -> a"));
    expert.store(json!({"answer": "counterexample", "item": "g3", "premise": [], "lacks": ["a"]}));
    expert.send(&turn);
    assert!(refusal(&mut expert, describe("n", "g3")).contains("answer 3 in the other direction"));

    let mut expert = sandbox.expert("t.csv --attributes a,b,c --objects --closed-world");
    expert.store(accept("g1 -> g4"));
    expert.send(&turn);
    assert!(
        refusal(&mut expert, json!({"answer": "add", "attributes": ["d"]}))
            .contains("answer 1 in the other")
    );
}
