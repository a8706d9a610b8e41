//! The engine against brute-force model checking, through random sequences of every answer.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use implicata::model::{Attribute, Rule};
use implicata::{Game, Mode, Status};
use serde_json::{Value, json};

const ATTRIBUTES: u32 = 5;
const ALL: u32 = (1 << ATTRIBUTES) - 1;

fn bits(set: u32) -> impl Iterator<Item = u32> {
    (0..ATTRIBUTES).map(|m| 1 << m).filter(move |bit| set & bit != 0)
}

/// Properties whose values are items, so that a value can be approved for each.
const IDS: [&str; ATTRIBUTES as usize] = ["P17", "P19", "P22", "P25", "P26"];

fn ids(set: u32) -> Vec<String> {
    bits(set).map(|bit| IDS[bit.trailing_zeros() as usize].into()).collect()
}

fn mask(attributes: &[Attribute]) -> u32 {
    attributes.iter().map(|a| 1 << IDS.iter().position(|&id| id == a.to_string()).unwrap()).sum()
}

#[derive(Clone, Copy, Debug)]
enum Said {
    Rule(u32, u32),
    Lacks(usize, u32),
    Witness(u32, u32),
    Excused(usize, u32),
    Skip(u32, u32),
    Mute(u32),
    Revisit,
    /// An entry of the worklist is done, or else put off.
    Marked(usize, u32, bool),
    Approved(usize, u32),
    /// An added attribute, or a rejected proposal.
    Nothing,
}

/// The meaning of some standing answers, by enumeration.
#[derive(Default)]
struct Model {
    rules: Vec<(u32, u32)>,
    /// Has, lacks and excused.
    objects: Vec<[u32; 3]>,
    skips: Vec<(u32, u32)>,
    muted: u32,
    done: BTreeSet<(usize, u32)>,
    approved: BTreeSet<(usize, u32)>,
}

impl Model {
    fn new<'a>(data: &[[u32; 2]], closed: bool, said: impl IntoIterator<Item = &'a Said>) -> Self {
        let row = |&[has, no_value]: &[u32; 2]| {
            if closed { [has, ALL & !has, 0] } else { [has, 0, no_value] }
        };
        let mut model = Self { objects: data.iter().map(row).collect(), ..Self::default() };
        for said in said {
            let mut put = |item: usize, part: usize, cells: u32| {
                model.objects[item].iter_mut().for_each(|set| *set &= !cells);
                model.objects[item][part] |= cells;
            };
            match *said {
                Said::Rule(premise, conclusion) => model.rules.push((premise, conclusion)),
                Said::Lacks(item, cells) => put(item, 1, cells),
                Said::Excused(item, cells) => put(item, 2, cells),
                Said::Witness(has, lacks) => model.objects.push([has, lacks, 0]),
                Said::Skip(premise, conclusion) => model.skips.push((premise, conclusion)),
                Said::Mute(attributes) => model.muted |= attributes,
                Said::Marked(item, m, true) => _ = model.done.insert((item, m)),
                Said::Marked(item, m, false) => _ = model.done.remove(&(item, m)),
                Said::Approved(item, m) => _ = model.approved.insert((item, m)),
                Said::Nothing => {}
                Said::Revisit => (model.skips, model.muted) = (Vec::new(), 0),
            }
        }
        model
    }

    /// Every row that the object could really have.
    fn worlds(&self, [has, lacks, excused]: [u32; 3]) -> impl Iterator<Item = u32> {
        let respects = move |row: u32| {
            self.rules.iter().all(|&(x, y)| x & !row != 0 || y & !excused & !row == 0)
        };
        (0..=ALL)
            .filter(move |&row| has & !row == 0 && row & (lacks | excused) == 0 && respects(row))
    }

    fn is_consistent(&self) -> bool {
        self.objects.iter().all(|&object| self.worlds(object).next().is_some())
    }

    fn decided(&self, x: u32, m: u32) -> Option<Status> {
        let refutes = |&object: &[u32; 3]| {
            object[2] & m == 0 && self.worlds(object).all(|row| x & !row == 0 && row & m == 0)
        };
        match self.worlds([x, 0, 0]).all(|row| row & m != 0) {
            true => Some(Status::Entailed),
            false => self.objects.iter().any(refutes).then_some(Status::Refuted),
        }
    }

    fn status(&self, x: u32, m: u32) -> Status {
        let covers = |&(wider, y): &(u32, u32)| {
            x & !wider == 0 && y & m != 0 && self.decided(wider, m).is_none()
        };
        let skipped = self.muted & m != 0 || self.skips.iter().any(covers);
        self.decided(x, m).unwrap_or(if skipped { Status::Skipped } else { Status::Open })
    }

    /// What the rules find missing, less what is done.
    fn gaps(&self, items: usize) -> Vec<(usize, u32)> {
        let gaps = |item: usize| {
            self.worlds(self.objects[item]).fold(ALL, |all, row| all & row) & !self.objects[item][0]
        };
        let all = (0..items).flat_map(|item| bits(gaps(item)).map(move |m| (item, m)));
        all.filter(|entry| !self.done.contains(entry)).collect()
    }

    /// The gaps, and the approved values that nothing has ruled out.
    fn worklist(&self, items: usize) -> Vec<(usize, u32)> {
        let is_open =
            |&&(item, m): &&(usize, u32)| (self.objects[item][1] | self.objects[item][2]) & m == 0;
        let approved = self.approved.difference(&self.done).filter(is_open).copied();
        Vec::from_iter(BTreeSet::from_iter(approved.chain(self.gaps(items))))
    }
}

fn draw(
    rng: &mut Rng,
    model: &Model,
    items: usize,
    question: Option<(u32, u32)>,
) -> (Value, Option<Said>) {
    let mut some = |of: u32| of & rng.u32(..) & rng.u32(..);
    let (x, y, few) = (some(ALL), some(ALL), some(ALL));
    let (item, (asked, offered)) = (rng.usize(..items), question.unwrap_or((x, y & !x)));
    let (id, has) = (format!("Q{}", item + 1), model.objects[item][0]);
    let part = if offered & y == 0 { offered } else { offered & y };
    let listed =
        rng.choice(model.worklist(items).into_iter().chain(model.done.clone()).collect::<Vec<_>>());
    let (owner, m) = listed.unwrap_or((item, 1));
    let mark =
        |answer| json!({"answer": answer, "item": format!("Q{}", owner + 1), "lacks": ids(m)});
    let (answer, said) = match rng.u32(..25) {
        18 | 19 => (mark("done"), Said::Marked(owner, m, true)),
        20 => (mark("later"), Said::Marked(owner, m, false)),
        21 if listed.is_some() => (
            json!({"answer": "value", "item": format!("Q{}", owner + 1), "attribute": ids(m)[0], "value": "Q99"}),
            Said::Approved(owner, m),
        ),
        17 => (json!({"answer": "add", "attributes": ids(few)}), Said::Nothing),
        0..2 => (json!({"answer": "accept", "conclusion": ids(part)}), Said::Rule(asked, part)),
        2..5 => {
            (json!({"answer": "accept", "premise": ids(x), "conclusion": ids(y)}), Said::Rule(x, y))
        }
        5..8 => (
            json!({"answer": "counterexample", "item": id, "lacks": ids(few & !has | part)}),
            Said::Lacks(item, few & !has | part),
        ),
        8 => (
            json!({"answer": "counterexample", "item": id, "premise": ids(x), "lacks": ids(y & !x)}),
            Said::Lacks(item, y & !x),
        ),
        9..11 => {
            (json!({"answer": "counterexample", "lacks": ids(part)}), Said::Witness(asked, part))
        }
        11..13 => (
            json!({"answer": "exception", "item": id, "lacks": ids(y & !has)}),
            Said::Excused(item, y & !has),
        ),
        13 => (
            json!({"answer": "wrong", "item": id, "has": ids(y & has)}),
            Said::Excused(item, y & has),
        ),
        14 | 15 => (json!({"answer": "skip", "conclusion": ids(part)}), Said::Skip(asked, part)),
        16 if rng.bool() => (json!({"answer": "mute", "attributes": ids(part)}), Said::Mute(part)),
        16 => (json!({"answer": "revisit"}), Said::Revisit),
        _ => return (json!({"answer": "undo"}), None),
    };
    (answer, Some(said))
}

fn sides(rule: &Rule) -> (u32, u32) {
    (mask(&rule.premise), mask(&rule.conclusion))
}

/// Holds every status, the worklist and the question against the model. Returns the question.
fn check(game: &mut Game, model: &Model, data: &[[u32; 2]], must_ask: bool) -> Option<(u32, u32)> {
    let mut any_open = false;
    for x in 0..ALL {
        let why = game.why(&format!("{} -> {}", ids(x).join(","), ids(ALL).join(","))).unwrap();
        for (part, m) in why.parts.iter().zip(bits(ALL & !x)) {
            assert_eq!(part.status, model.status(x, m), "{x:b} -> {m:b}");
            assert_eq!(part.witness.is_some(), part.status == Status::Refuted);
            any_open |= part.status == Status::Open;
        }
    }
    let mut gaps = Vec::new();
    for entry in game.missing().unwrap() {
        let m = mask(&[entry.attribute]);
        let confidence = |(x, y): (u32, u32)| {
            let y = if y & m == 0 { y } else { m };
            let count = |test: &dyn Fn(u32, u32) -> bool| {
                data.iter().filter(|row| x & !row[0] == 0 && test(row[0], row[1])).count() as f64
            };
            let (supporting, refuting) =
                (count(&|has, _| y & !has == 0), count(&|has, no_value| y & !has & !no_value != 0));
            if supporting + refuting == 0.0 { 1.0 } else { supporting / (supporting + refuting) }
        };
        let expected: f64 =
            entry.because.iter().map(|step| confidence(sides(&step.rule))).product();
        // A person has vouched for an approved value.
        let expected = if entry.value.is_some() { 1.0 } else { expected };
        assert!((entry.confidence - expected).abs() < 1e-9, "{:?}", entry.because);
        gaps.push((entry.item.id[1..].parse::<usize>().unwrap() - 1, m));
    }
    gaps.sort_unstable();
    assert_eq!(gaps, model.worklist(data.len()));
    let question = game.question().unwrap().map(|question| sides(&question.rule));
    assert!(question.is_none_or(|(x, y)| bits(y).all(|m| model.status(x, m) == Status::Open)));
    assert!(!must_ask || question.is_some() == any_open);
    question
}

/// On the witness, the chain alone clashes, and no shorter chain does.
fn check_clash(witness: &implicata::Witness, after: &Model) {
    let Some(item) = &witness.item else { return };
    let mut object = after.objects[item.id[1..].parse::<usize>().unwrap() - 1];
    object[1] = mask(std::slice::from_ref(&witness.lacks));
    let chain = Vec::from_iter(witness.chain.iter().map(|step| sides(&step.rule)));
    let clashes =
        |rules| !Model { rules, objects: vec![object], ..Model::default() }.is_consistent();
    assert!(clashes(chain.clone()));
    assert!((0..chain.len()).all(|i| !clashes([&chain[..i], &chain[i + 1..]].concat())));
}

#[test]
fn statuses_conflicts_and_worklists_match_model_checking() {
    let (sandbox, mut tally) =
        (crate::support::sandbox::Sandbox::new(), BTreeMap::<String, usize>::new());
    for seed in 0..300 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let mut row = |item: u32| {
            // Every attribute occurs, so that each can be named.
            let has = rng.u32(..) & ALL | (1 << item) & ALL;
            [has, rng.u32(..) & rng.u32(..) & rng.u32(..) & ALL & !has]
        };
        let data: Vec<_> = (0..6).map(&mut row).collect();
        let rows = data.iter().zip(1..).map(|(row, n)| {
            format!("Q{n}\t{}\t{}\n", ids(row[0]).join(" "), ids(row[1]).join(" "))
        });
        sandbox.write("data", format!("item\tattributes\tno_value\n{}", rows.collect::<String>()));
        let (closed, mode) =
            (seed % 5 == 0, if seed % 3 == 0 { Mode::Gaps } else { Mode::Complete });
        // Most start with a few attributes, and load the others as answers name them.
        let explored = if seed % 4 == 1 { ALL } else { rng.u32(..) & ALL | 1 };
        let setup = implicata::open(sandbox.path("data")).unwrap().explore();
        let (setup, file) = (
            setup.mode(mode).closed_world(closed).attributes(&ids(explored).join(",")),
            sandbox.path(&seed.to_string()),
        );
        let has_assistant = seed % 7 < 2;
        let mut person = if has_assistant { setup.save(&file) } else { setup }.start().unwrap();
        let mut assistant = has_assistant
            .then(|| implicata::open(&file).unwrap().explore().proposing().start().unwrap());
        let [mut standing, mut proposed] = [(); 2].map(|()| BTreeMap::<usize, Said>::new());
        // The proposal that each review settled.
        let mut reviews = BTreeMap::<usize, (usize, Said)>::new();
        for _ in 0..25 {
            let model = Model::new(&data, closed, standing.values());
            let question =
                check(&mut person, &model, &data, mode == Mode::Complete && explored == ALL);
            if let Some(assistant) = assistant.as_mut().filter(|_| rng.u8(..3) == 0) {
                // A proposal is stored or not, but changes nothing that `check` sees.
                let asked = assistant.question().unwrap().map(|question| sides(&question.rule));
                if let (answer, Some(said)) = draw(&mut rng, &model, data.len(), asked)
                    && !standing.values().chain(proposed.values()).any(|own| matches!((own, said), (Said::Rule(x, _), Said::Rule(y, _)) if *x == y))
                    && let Ok(outcome) = assistant.tell(serde_json::from_value(answer).unwrap())
                {
                    proposed.insert(outcome.number.0, said);
                }
                continue;
            }
            let (mut answer, mut said) = draw(&mut rng, &model, data.len(), question);
            let mut after = standing.clone();
            let reviewed = rng.choice(proposed.clone()).filter(|_| rng.bool());
            if let Some((number, proposal)) = reviewed {
                let (verdict, own) =
                    if rng.u8(..4) > 0 { ("confirm", proposal) } else { ("reject", Said::Nothing) };
                (answer, said) = (json!({"answer": verdict, "number": number}), Some(own));
            }
            match (said, rng.choice(standing.keys())) {
                (Some(said), _) => _ = after.insert(usize::MAX, said),
                (None, Some(number)) => {
                    (answer["number"], _) = (json!(number), after.remove(number))
                }
                (None, None) => continue,
            }
            println!("{answer}");
            let expected = Model::new(&data, closed, after.values());
            let kind =
                match person.tell(serde_json::from_value(answer.clone()).unwrap()) {
                    Ok(outcome) => {
                        assert!(expected.is_consistent());
                        assert_eq!(outcome.missing, expected.gaps(data.len()).len());
                        if let Some(Said::Rule(x, y)) = after.get_mut(&usize::MAX) {
                            // What is accepted for this very premise already is not stored again.
                            *y = model
                                .rules
                                .iter()
                                .filter(|rule| rule.0 == *x)
                                .fold(*y, |rest, rule| rest & !rule.1);
                        }
                        standing = after
                            .into_iter()
                            .map(|(number, said)| (number.min(outcome.number.0), said))
                            .collect();
                        reviews.extend(reviewed.and_then(|own| {
                            Some((outcome.number.0, proposed.remove_entry(&own.0)?))
                        }));
                        proposed.extend(
                            answer["number"]
                                .as_u64()
                                .filter(|_| said.is_none())
                                .and_then(|undone| reviews.remove(&(undone as usize))),
                        );
                        answer["answer"].to_string()
                    }
                    Err(error) => {
                        // An undo meets a conflict if it brings back an absence that a later answer had moved.
                        assert!(
                            said.is_some() && error.is_recoverable() || error.conflict().is_some(),
                            "{error}"
                        );
                        let Some(conflict) = error.conflict() else { continue };
                        assert!(!expected.is_consistent());
                        conflict
                            .clashes
                            .iter()
                            .for_each(|clash| check_clash(&clash.witness, &expected));
                        "conflict".into()
                    }
                };
            *tally.entry(kind).or_default() += 1;
        }
    }
    assert!(tally.len() == 15 && tally.values().all(|&count| count >= 20), "{tally:?}");
}
