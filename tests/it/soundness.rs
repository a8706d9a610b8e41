//! The engine against brute-force model checking, through random sequences of every answer.

use std::collections::BTreeMap;

use fastrand::Rng;
use implicata::explore::{Error, Exploration, Mode, Settings, Status};
use implicata::model::{Attribute, Rule};
use serde_json::{Value, json};

const ATTRIBUTES: u32 = 5;
const ALL: u32 = (1 << ATTRIBUTES) - 1;

fn bits(set: u32) -> impl Iterator<Item = u32> {
    (0..ATTRIBUTES).map(|m| 1 << m).filter(move |bit| set & bit != 0)
}

fn ids(set: u32) -> Vec<String> {
    bits(set).map(|bit| format!("P{}", bit.trailing_zeros() + 1)).collect()
}

fn mask(attributes: &[Attribute]) -> u32 {
    attributes.iter().map(|a| 1 << (a.to_string()[1..].parse::<u32>().unwrap() - 1)).sum()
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
}

/// The meaning of some standing answers, by enumeration.
#[derive(Default)]
struct Model {
    rules: Vec<(u32, u32)>,
    /// Has, lacks and excused.
    objects: Vec<[u32; 3]>,
    skips: Vec<(u32, u32)>,
    muted: u32,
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

    fn worklist(&self, items: usize) -> Vec<(usize, u32)> {
        let gaps = |item: usize| {
            self.worlds(self.objects[item]).fold(ALL, |all, row| all & row) & !self.objects[item][0]
        };
        (0..items).flat_map(|item| bits(gaps(item)).map(move |m| (item, m))).collect()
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
    let (answer, said) = match rng.u32(..20) {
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

#[test]
fn statuses_conflicts_and_worklists_match_model_checking() {
    let (mut stored, mut conflicts, mut undone) = (0, 0, 0);
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let data: Vec<_> = (0..6).map(|_| rng.u32(..) & ALL).collect();
        let data: Vec<_> = data
            .iter()
            .map(|&has| [has, rng.u32(..) & rng.u32(..) & rng.u32(..) & ALL & !has])
            .collect();
        let rows = data.iter().zip(1..).map(|(row, n)| {
            format!("Q{n}\t{}\t{}\n", ids(row[0]).join(" "), ids(row[1]).join(" "))
        });
        let text = format!("item\tattributes\tno_value\n{}", rows.collect::<String>());
        let snapshot =
            implicata::source::table::read("data".as_ref(), text.as_bytes(), None).unwrap();
        let (closed, mode) =
            (seed % 5 == 0, if seed % 3 == 0 { Mode::Gaps } else { Mode::Complete });
        let attributes = |set| ids(set).iter().map(|id| Attribute::from_id(id)).collect::<Vec<_>>();
        let settings = Settings { mode, closed_world: closed, ..Settings::new(attributes(ALL)) };
        let mut exploration = Exploration::new(&snapshot, settings).unwrap();
        let mut standing = BTreeMap::<usize, Said>::new();
        for _ in 0..25 {
            let model = Model::new(&data, closed, standing.values());
            let mut any_open = false;
            for x in 0..=ALL {
                let why = exploration.why(&Rule::new(attributes(x), attributes(ALL))).unwrap();
                for (part, m) in why.parts.iter().zip(bits(ALL & !x)) {
                    assert_eq!(
                        part.status,
                        model.status(x, m),
                        "seed {seed}: {x:b} -> {m:b} after {standing:?}"
                    );
                    assert_eq!(part.witness.is_some(), part.status == Status::Refuted);
                    any_open |= part.status == Status::Open;
                }
            }
            let mut gaps: Vec<_> = exploration
                .worklist()
                .unwrap()
                .gaps
                .iter()
                .map(|gap| (gap.object as usize, 1 << gap.attribute))
                .collect();
            gaps.sort_unstable();
            assert_eq!(gaps, model.worklist(data.len()), "seed {seed}");
            assert_eq!(exploration.missing(), gaps.len());
            let question = exploration
                .question()
                .unwrap()
                .map(|q| (mask(&q.evidence.rule.premise), mask(&q.evidence.rule.conclusion)));
            assert!(
                question.is_none_or(|(x, y)| bits(y).all(|m| model.status(x, m) == Status::Open)),
                "seed {seed}"
            );
            assert!(
                mode == Mode::Gaps || question.is_some() == any_open,
                "seed {seed}: {standing:?}"
            );

            let (mut answer, said) = draw(&mut rng, &model, data.len(), question);
            let (mut after, next) = (standing.clone(), exploration.entries().len() + 1);
            match (said, rng.choice(standing.keys())) {
                (Some(said), _) => _ = after.insert(next, said),
                (None, Some(number)) => {
                    answer["number"] = json!(number);
                    after.remove(number);
                }
                (None, None) => continue,
            }
            let consistent = Model::new(&data, closed, after.values()).is_consistent();
            match exploration
                .answer(&serde_json::from_value(answer.clone()).unwrap(), &Default::default())
            {
                Ok(_) => {
                    assert!(consistent, "seed {seed}: {answer}");
                    (stored, undone, standing) =
                        (stored + 1, undone + usize::from(said.is_none()), after);
                }
                Err(Error::Conflict(conflict)) => {
                    assert!(!consistent, "seed {seed}: {answer}");
                    conflicts += 1;
                    // On the witness, the chain alone clashes, and no shorter chain does.
                    let Some(item) = &conflict.witness.item else { continue };
                    let mut object = Model::new(&data, closed, after.values()).objects
                        [item.id[1..].parse::<usize>().unwrap() - 1];
                    object[1] = mask(&[conflict.witness.lacks]);
                    let chain: Vec<_> = conflict
                        .witness
                        .chain
                        .iter()
                        .map(|step| (mask(&step.rule.premise), mask(&step.rule.conclusion)))
                        .collect();
                    let clashes = |rules| {
                        !Model { rules, objects: vec![object], ..Model::default() }.is_consistent()
                    };
                    assert!(clashes(chain.clone()), "seed {seed}");
                    assert!(
                        (0..chain.len()).all(|i| !clashes([&chain[..i], &chain[i + 1..]].concat())),
                        "seed {seed}"
                    );
                }
                Err(error) => assert!(
                    said.is_some() && matches!(error, Error::Refused(_)),
                    "seed {seed}: {error}"
                ),
            }
        }
    }
    assert!(stored > 2000 && conflicts > 200 && undone > 300, "{stored} {conflicts} {undone}");
}
