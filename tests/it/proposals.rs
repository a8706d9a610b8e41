//! An assistant and a person at work on one file.

use implicata::explore::{Answer, Attribution, Exploration, Status};
use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;

fn handles(sandbox: &Sandbox) -> [Exploration; 2] {
    sandbox.write("t.csv", ",a,b,c\ng1,1,1,0\ng2,1,0,1\ng3,0,1,1\ng4,1,1,1\n");
    sandbox.ok("explore t.csv --mode complete --save file");
    let [person, mut assistant] =
        [(); 2].map(|()| Exploration::open(&sandbox.path("file")).unwrap());
    assistant.propose_only().unwrap();
    [person, assistant]
}

fn give(handle: &mut Exploration, answer: Value) -> Result<usize, String> {
    let answer: Answer = serde_json::from_value(answer).unwrap();
    handle
        .answer(&answer, &Attribution::default())
        .map(|outcome| outcome.number)
        .map_err(|error| error.to_string())
}

#[test]
fn a_proposal_never_gets_in_the_way_of_a_person() {
    let sandbox = Sandbox::new();
    let [mut person, mut assistant] = handles(&sandbox);
    give(&mut assistant, json!({"answer": "accept", "rule": "a -> b"})).unwrap();
    let against = json!({"answer": "counterexample", "premise": ["a"], "lacks": ["b"]});
    assert_eq!(give(&mut person, against), Ok(2));
    let rule = person.find_rule("a -> b").unwrap();
    assert_eq!(person.why(&rule).unwrap().answers, [2]);

    // The assistant is told, and goes on without the proposal that was overruled.
    assert!(
        give(&mut assistant, json!({"answer": "skip"})).unwrap_err().contains("another process")
    );
    assert_eq!(assistant.why(&rule).unwrap().status, Status::Refuted);
    assert_eq!(give(&mut assistant, json!({"answer": "skip"})), Ok(3));
    person.catch_up().unwrap();
    give(&mut assistant, json!({"answer": "undo"})).unwrap();
    assert!(give(&mut person, json!({"answer": "confirm", "number": 3})).is_err());
    assert_eq!(sandbox.json("info file")["standing"], 1);
}

#[test]
fn a_confirmation_is_checked_like_any_answer() {
    let sandbox = Sandbox::new();
    let [mut person, mut assistant] = handles(&sandbox);
    give(&mut assistant, json!({"answer": "wrong", "item": "g4", "has": ["a"]})).unwrap();
    give(
        &mut assistant,
        json!({"answer": "counterexample", "item": "g4", "premise": [], "lacks": ["a"]}),
    )
    .unwrap();
    assert!(
        give(&mut assistant, json!({"answer": "confirm", "number": 1}))
            .unwrap_err()
            .contains("only a person")
    );
    person.catch_up().unwrap();
    assert!(
        give(&mut person, json!({"answer": "confirm", "number": 2}))
            .unwrap_err()
            .contains("g4 has a")
    );
    for number in [1, 2] {
        give(&mut person, json!({"answer": "confirm", "number": number})).unwrap();
    }
}
