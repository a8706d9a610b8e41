//! A world with known rules and removed statements: how many does each order of questions find?

use fastrand::Rng;
use implicata::fca::{AttributeSet, Implication, Implications};
use implicata::model::Attribute;
use implicata::{Answer, Game, Status};

use crate::support::rows::Rows;

/// The number of the first property. Real ones would bring their meanings, such as being sensitive.
const FIRST: usize = 90_000;
const ATTRIBUTES: usize = 20;
const QUESTIONS: usize = 20;

pub struct World {
    pub rules: Implications,
    /// What each item really has, and what is recorded.
    truth: Vec<AttributeSet>,
    recorded: Vec<AttributeSet>,
}

impl World {
    pub fn new(seed: u64, items: usize, attributes: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut rules = Implications::default();
        for _ in 0..attributes * 3 / 5 {
            let mut order: Vec<_> = (0..attributes).collect();
            rng.shuffle(&mut order);
            let premise: AttributeSet = order[1..rng.usize(2..=4)].iter().copied().collect();
            rules.push(Implication::new(premise, [order[0]]));
        }
        let shares: Vec<_> = (0..attributes).map(|_| 0.05 + 0.4 * rng.f64()).collect();
        // Some attributes and some items are kept up worse than others.
        let loss = 0.10 + 0.15 * rng.f64();
        let losses: Vec<_> = (0..attributes).map(|_| loss * (0.5 + rng.f64())).collect();
        let (mut truth, mut recorded) = (Vec::new(), Vec::new());
        for _ in 0..items {
            let row = rules.closure(&(0..attributes).filter(|&m| rng.f64() < shares[m]).collect());
            let neglect = 2.0 * rng.f64();
            recorded.push(row.iter().filter(|&m| rng.f64() >= losses[m] * neglect).collect());
            truth.push(row);
        }
        Self { rules, truth, recorded }
    }

    pub fn item_list(&self) -> String {
        let numbers = |row: &AttributeSet| row.iter().map(|m| (FIRST + m) as u32).collect();
        Rows(self.recorded.iter().map(numbers).collect()).item_list()
    }

    /// A reliable expert: accepts what is true, and otherwise names an item if one is offered.
    pub fn answer(
        &self,
        premise: &[String],
        conclusion: &[String],
        offered: &[String],
    ) -> serde_json::Value {
        let number = |id: &String| id[1..].parse::<usize>().unwrap();
        let [given, asked] = [premise, conclusion]
            .map(|ids| ids.iter().map(|id| number(id) - FIRST).collect::<AttributeSet>());
        let holds = &asked & &self.rules.closure(&given);
        let real = offered.iter().map(|item| (item, &asked - &self.truth[number(item) - 1]));
        match real.filter(|(_, lacks)| !lacks.is_empty()).max_by_key(|(_, lacks)| lacks.len()) {
            _ if !holds.is_empty() => {
                serde_json::json!({"answer": "accept", "conclusion": ids(&holds)})
            }
            Some((item, lacks)) => {
                serde_json::json!({"answer": "counterexample", "item": item, "lacks": ids(&lacks)})
            }
            None => serde_json::json!({"answer": "counterexample", "lacks": conclusion}),
        }
    }

    /// The gaps that knowing every true rule would reveal.
    fn findable(&self) -> usize {
        self.recorded.iter().map(|row| self.rules.closure(row).len() - row.len()).sum()
    }

    fn explore(&self) -> Game {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, self.item_list()).unwrap();
        implicata::open(&file).unwrap().explore().start().unwrap()
    }
}

pub fn ids(set: &AttributeSet) -> Vec<String> {
    set.iter().map(|m| format!("P{}", FIRST + m)).collect()
}

fn gaps_order(world: &World) -> usize {
    let mut exploration = world.explore();
    for _ in 0..QUESTIONS {
        let Some(question) = exploration.question().unwrap() else { break };
        let [premise, conclusion] =
            [&question.rule.premise, &question.rule.conclusion].map(|side| Attribute::ids(side));
        let offered =
            Vec::from_iter(question.examples.iter().take(5).map(|example| example.item.id.clone()));
        let answer = serde_json::from_value(world.answer(&premise, &conclusion, &offered)).unwrap();
        exploration.answer(&question, answer).unwrap();
    }
    exploration.missing().unwrap().len()
}

/// Ganter's order, with a generous expert: one answer settles every conclusion of a premise,
/// and each counterexample is described in full.
fn lectic_order(world: &World) -> usize {
    let mut exploration = world.explore();
    let all: AttributeSet = (0..ATTRIBUTES).collect();
    let (mut accepted, mut asked) = (Implications::default(), 0);
    for word in 0u32..1 << ATTRIBUTES {
        let premise: AttributeSet = (0..ATTRIBUTES).filter(|m| word >> m & 1 == 1).collect();
        if asked == QUESTIONS || premise == all {
            break;
        }
        if accepted.closure(&premise) != premise {
            continue;
        }
        let rule = format!("{} -> {}", ids(&premise).join(","), ids(&(&all - &premise)).join(","));
        if exploration.why(&rule).unwrap().parts.iter().all(|part| part.status != Status::Open) {
            continue;
        }
        asked += 1;
        let closure = world.rules.closure(&premise);
        let (given, holds, lacks) =
            (Some(ids(&premise)), Some(ids(&(&closure - &premise))), Some(ids(&(&all - &closure))));
        let accept = Answer::Accept { premise: given.clone(), conclusion: holds, rule: None };
        let witness = Answer::Counterexample {
            value: None,
            item: None,
            has: Some(ids(&closure)),
            lacks,
            premise: given,
        };
        for (answer, needed) in [(accept, closure != premise), (witness, closure != all)] {
            if needed {
                exploration.tell(answer).unwrap();
            }
        }
        accepted.push(Implication::new(premise, closure));
    }
    exploration.missing().unwrap().len()
}

pub fn run() {
    // The ranking was tuned on seeds below 1,000.
    let worlds: Vec<_> = (1000..1100).map(|seed| World::new(seed, 3000, ATTRIBUTES)).collect();
    for (name, order) in [("gaps", gaps_order as fn(&World) -> usize), ("lectic", lectic_order)] {
        let mut shares: Vec<_> = worlds
            .iter()
            .map(|world| 100.0 * order(world) as f64 / world.findable() as f64)
            .collect();
        shares.sort_by(f64::total_cmp);
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        println!(
            "  {name:<6} order finds {mean:.1}% of findable gaps in {QUESTIONS} questions (median {:.1}%, worst {:.1}%)",
            shares[50], shares[0]
        );
    }
}
