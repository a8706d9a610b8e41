//! An assistant and a person at work on one file.

use implicata::{AnswerNumber, Game, Status};
use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;

fn handles(sandbox: &Sandbox) -> [Game; 2] {
    sandbox.write("t.csv", ",a,b,c\ng1,1,1,0\ng2,1,0,1\ng3,0,1,1\ng4,1,1,1\n");
    sandbox.ok("explore t.csv --mode complete --save file");
    let data = implicata::open(sandbox.path("file")).unwrap();
    [data.explore(), data.explore().proposing()].map(|setup| setup.start().unwrap())
}

fn give(game: &mut Game, answer: Value) -> Result<usize, String> {
    game.tell(serde_json::from_value(answer).unwrap())
        .map(|outcome| outcome.number.0)
        .map_err(|error| error.to_string())
}

#[test]
fn a_proposal_never_gets_in_the_way_of_a_person() {
    let sandbox = Sandbox::new();
    let [mut person, mut assistant] = handles(&sandbox);
    give(&mut assistant, json!({"answer": "accept", "rule": "a -> b"})).unwrap();
    let shown = assistant.question().unwrap().unwrap().rule;
    let against = json!({"answer": "counterexample", "has": ["a"], "premise": ["a"], "lacks": ["b", shown.conclusion.last()]});
    assert_eq!(give(&mut person, against), Ok(2));
    assert_eq!(person.why("a -> b").unwrap().answers, [AnswerNumber(2)]);

    // The assistant is told, and goes on without the proposal that was overruled.
    assert!(
        give(&mut assistant, json!({"answer": "skip"})).unwrap_err().contains("another process")
    );
    assert_eq!(assistant.why("a -> b").unwrap().status, Status::Refuted);
    assistant.question().unwrap();
    assert_eq!(give(&mut assistant, json!({"answer": "skip"})), Ok(3));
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
    assert!(
        give(&mut person, json!({"answer": "confirm", "number": 2}))
            .unwrap_err()
            .contains("g4 has a")
    );
    for number in [1, 2] {
        give(&mut person, json!({"answer": "confirm", "number": number})).unwrap();
    }
}
