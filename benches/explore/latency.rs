//! From an answer to the next question, through the real binary, the write to disk included.

use std::time::{Duration, Instant};

use oxigraph::io::RdfFormat;
use serde_json::{Value, json};

use crate::planted::World;
use crate::support::endpoint::{Endpoint, PREFIXES};
use crate::support::sandbox::{Expert, Sandbox, column, strings, unpacked};

fn summary(mut times: Vec<Duration>) -> (Duration, Duration) {
    times.sort();
    (times[times.len() / 2], times[times.len() * 95 / 100])
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Gives up to `count` answers, and returns each question with the time until the next.
fn play(
    expert: &mut Expert,
    count: usize,
    mut answer: impl FnMut(usize, &Value) -> Value,
) -> Vec<(Value, Duration)> {
    let turn = |turn| {
        let question = expert.last.get("question")?.clone();
        let answer = answer(turn, &question);
        let (reply, mut time) = timed(|| expert.send(&answer));
        if reply["stored"].is_null() {
            time = timed(|| expert.store(json!({"answer": "skip"}))).1;
        }
        Some((question, time))
    };
    (0..count).map_while(turn).collect()
}

fn reliable(world: &World) -> impl Fn(usize, &Value) -> Value {
    |_, question| {
        world.answer(
            &strings(&question["premise"]),
            &strings(&question["conclusion"]),
            &column(&question["examples"], "item"),
        )
    }
}

/// The Exploration Game sends three queries for each question: support, refuting count, examples.
pub fn against_endpoint() {
    if std::env::var_os("IMPLICATA_CORPUS").is_none() {
        return println!("  needs IMPLICATA_CORPUS");
    }
    let endpoint = Endpoint::serve(RdfFormat::NTriples, unpacked("rdf/mixed.nt.gz"));
    let url = endpoint.url.clone();
    let sandbox = Sandbox::with_endpoint(&url);
    let turns = play(&mut sandbox.expert("--class Q5"), 40, |turn, question| {
        match &question["examples"][0] {
            example if turn % 2 == 0 && example.is_object() => {
                json!({"answer": "counterexample", "item": example["item"], "lacks": example["lacks"]})
            }
            _ => json!({"answer": "accept"}),
        }
    });
    let (runtime, client) = (tokio::runtime::Runtime::new().unwrap(), reqwest::Client::new());
    let ask = |(question, _): &(Value, Duration)| {
        let has = |side: &str| {
            strings(&question[side])
                .iter()
                .map(|p| format!("?item wdt:{p} ?v{p} . "))
                .collect::<String>()
        };
        let premise = format!("?item wdt:P31/wdt:P279* wd:Q5 . {}", has("premise"));
        let refuting = format!("{premise} MINUS {{ {} }}", has("conclusion"));
        let queries = [
            format!("SELECT (COUNT(DISTINCT ?item) AS ?n) {{ {premise} {} }}", has("conclusion")),
            format!("SELECT (COUNT(DISTINCT ?item) AS ?n) {{ {refuting} }}"),
            format!(
                "SELECT DISTINCT ?item ?label {{ {refuting} OPTIONAL {{ ?item rdfs:label ?label }} }} LIMIT 10"
            ),
        ];
        let send = async |query| {
            let request = client.get(&url).query(&[("query", format!("{PREFIXES}{query}"))]);
            request.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap()
        };
        timed(|| queries.map(|query| runtime.block_on(send(query)))).1
    };
    let (theirs, _) = summary(turns.iter().map(ask).collect());
    let (ours, _) = summary(turns.iter().map(|turn| turn.1).collect());
    println!(
        "  median of {} questions: {ours:.2?}; asking the endpoint: {theirs:.2?}; {:.0} times faster",
        turns.len(),
        theirs.div_duration_f64(ours)
    );
}

fn peak_memory(expert: &Expert) -> String {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", expert.child.id())).unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()
    });
    kilobytes.map_or("not measured".into(), |kilobytes| format!("{} MB", kilobytes / 1024))
}

pub fn million() {
    let (world, sandbox) = (World::new(2000, 1_000_000, 40), Sandbox::new());
    sandbox.write("items.tsv", world.item_list());
    let (mut expert, first) = timed(|| sandbox.expert("items.tsv --top 40"));
    let answer = reliable(&world);
    let turns = play(&mut expert, 300, |turn, question| {
        if turn % 25 == 24 { json!({"answer": "undo"}) } else { answer(turn, question) }
    });
    let (median, slow) = summary(turns.iter().map(|turn| turn.1).collect());
    println!(
        "  first question {first:.2?}; {} answers: median {median:.2?}, 95th percentile {slow:.2?}; peak memory {}",
        turns.len(),
        peak_memory(&expert)
    );
}

pub fn resume() {
    let (world, sandbox) = (World::new(2001, 20_000, 60), Sandbox::new());
    sandbox.write("items.tsv", world.item_list());
    let typed = |turn: usize| {
        // Gaps mode runs out of questions, so the log is filled with true and false typed rules.
        let mut rng = fastrand::Rng::with_seed(turn as u64);
        let premise = (0..4).map(|_| rng.usize(0..60)).collect();
        let (closure, m) = (world.rules.closure(&premise), rng.usize(0..60));
        let ids = crate::planted::ids;
        match closure == premise {
            true => {
                json!({"answer": "counterexample", "premise": ids(&premise), "lacks": ids(&[m].into())})
            }
            false => {
                json!({"answer": "accept", "premise": ids(&premise), "conclusion": ids(&closure)})
            }
        }
    };
    for mode in ["gaps", "complete"] {
        let mut expert = sandbox.expert(&format!("items.tsv --mode {mode} --save {mode}"));
        let (mut given, mut rng, mut times) =
            (0, fastrand::Rng::with_seed(1), [Vec::new(), Vec::new()]);
        let (answer, mut question) = (reliable(&world), expert.last["question"].clone());
        for turn in 0.. {
            let is_undo = turn % 10 == 9;
            let request = match is_undo {
                true => json!({"answer": "undo", "number": rng.usize(1..=given)}),
                false if question.is_object() && turn % 10 < 6 => answer(turn, &question),
                false => typed(turn),
            };
            let (reply, time) = timed(|| expert.send(request));
            if reply["stored"].is_object() {
                (given, question) = (given + 1, reply["question"].clone());
                times[usize::from(is_undo)].extend((given > 4500).then_some(time));
            }
            if given == 5000 {
                break;
            }
        }
        expert.finish();
        let (start, [(answer, slow_answer), (undo, slow_undo)]) =
            (timed(|| sandbox.expert(mode)).1, times.map(summary));
        println!(
            "  {mode} mode, the last 500 of {given} answers, as median and 95th percentile: answer {answer:.2?}, {slow_answer:.2?}; undo {undo:.2?}, {slow_undo:.2?}; resumes in {start:.2?}"
        );
    }
}

/// A million humans behind an endpoint that times out on whatever scans the scope.
pub fn sampling() {
    let endpoint = crate::support::endpoint::too_large_to_scan(1_000_000);
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    let (mut requests, mut statistics) = (0, Vec::new());
    for seed in 0..20 {
        sandbox.ok("cache clear");
        assert!(
            sandbox.expert(&format!("--class Q5 --seed {seed} --save {seed}")).last["question"]
                .is_object()
        );
        requests = requests.max(endpoint.take_requests().len());
        statistics.push(crate::support::sandbox::unevenness(
            &sandbox,
            &seed.to_string(),
            1_000_000,
        ));
    }
    let (sum, high) =
        (statistics.iter().sum::<f64>(), statistics.iter().filter(|&&x| x > 30.1).count());
    println!("  first question after {requests} requests at most");
    println!(
        "  chi-squared over 20 seeds: {sum:.0} on 380 degrees of freedom (5% limit 426); {high} seeds above their own 5% limit"
    );
}
