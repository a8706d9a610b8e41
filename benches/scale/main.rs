//! Imports data of Wikidata's shape through a pipe, and times the commands on it.
//!
//! Usage: `cargo bench --bench scale [-- MILLIONS…]`, by default 1, 3 and 10. Above 20 million it
//! only imports. The snapshots stay in `target/tmp`. Memory and disk are measured on Linux alone.

mod dump;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

fn implicata(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_implicata"));
    command.args(arguments).arg("--offline").current_dir(env!("CARGO_TARGET_TMPDIR"));
    command.env("IMPLICATA_DATA_DIR", "data").stdin(Stdio::null()).stderr(Stdio::null());
    command
}

/// The peak memory of a process, and the size of its open files, in MB.
fn usage(process: u32) -> Option<[u64; 2]> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()
    })?;
    let files = std::fs::read_dir(format!("/proc/{process}/fd")).ok()?.flatten();
    Some([
        peak >> 10,
        files.filter_map(|own| own.path().metadata().ok()).map(|own| own.len()).sum::<u64>() >> 20,
    ])
}

fn import(items: u64, name: &str, scope: &[&str]) {
    let (start, mut peak) = (Instant::now(), [0; 2]);
    let mut child =
        implicata(&["import", "-", "-o", name]).args(scope).stdin(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || dump::write(items, &mut input).unwrap());
    while child.try_wait().unwrap().is_none() {
        let now = usage(child.id()).unwrap_or_default();
        peak = [0, 1].map(|place| peak[place].max(now[place]));
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(writer.join().is_ok() && child.wait().unwrap().success());
    let size = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).metadata().unwrap().len() >> 20;
    println!(
        "  import {}: {:.1?}, {} MB of memory, {} MB of disk; the snapshot has {size} MB",
        scope.join(" "),
        start.elapsed(),
        peak[0],
        peak[1]
    );
}

fn time(name: &str, arguments: &[&str]) {
    let start = Instant::now();
    let mut child = implicata(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let bytes = std::io::copy(&mut child.stdout.take().unwrap(), &mut std::io::sink()).unwrap();
    assert!(child.wait().unwrap().success(), "{arguments:?}");
    println!("  {name}: {:.2?}, and {bytes} bytes of output", start.elapsed());
}

/// Looks for items against the first question, by words of falling frequency.
fn search(data: &str) {
    let mut server =
        implicata(&["serve", data, "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let link = lines.find_map(|line| Some(line[line.find("http://")?..].to_owned())).unwrap();
    let (runtime, client) = (tokio::runtime::Runtime::new().unwrap(), reqwest::Client::new());
    let (origin, token) = (link.split('/').nth(2).unwrap(), link.rsplit('=').next().unwrap());
    let call = async |action: &str, body: Value| {
        let request = client.post(format!("http://{origin}/api/{action}")).bearer_auth(token);
        let reply = request
            .header("content-type", "application/json")
            .body(body.to_string())
            .send()
            .await
            .unwrap();
        serde_json::from_slice::<Value>(&reply.error_for_status().unwrap().bytes().await.unwrap())
            .unwrap()
    };
    let times = [5000, 0, 50, 150_000].map(|rank| {
        let start = Instant::now();
        runtime.block_on(call("items", json!({"text": dump::word(rank), "limit": 6})));
        start.elapsed()
    });
    println!("  search in the page: {:.2?} the first time, then {:.2?}", times[0], &times[1..]);
    server.kill().and_then(|()| server.wait()).unwrap();
}

fn main() {
    let given = Vec::from_iter(std::env::args().filter_map(|word| word.parse::<u64>().ok()));
    for millions in if given.is_empty() { vec![1, 3, 10] } else { given } {
        println!("\n{millions} million items");
        let (items, data) = (millions * 1_000_000, &format!("{millions}.snapshot"));
        import(items, data, &[]);
        if millions > 20 {
            continue;
        }
        let id = |place| format!("Q{}", dump::id(place));
        import(
            items,
            "class.snapshot",
            &["--class", &id(dump::TYPES / 2 + 1), "--class", &id(3000)],
        );
        let examples = [1, 2, 3].map(|own| id(dump::TYPES + own));
        time("like", &["like", data, &examples[0], &examples[1], &examples[2]]);
        time("check --class of the root", &["check", data, "P300 -> P301", "--class", &id(0)]);
        time("suggest", &["suggest", data, &examples[0]]);
        time("info", &["info", data]);
        time("missing as CSV, by mined rules", &["missing", data, "--format", "csv"]);
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let _ = std::fs::remove_file(directory.join("game"));
        std::fs::write(directory.join("rules"), "P300 -> P301\n").unwrap();
        time(
            "the first question",
            &["explore", data, "--json", "--save", "game", "--background", "rules"],
        );
        time("missing as CSV, by an accepted rule", &["missing", "game", "--format", "csv"]);
        search("game");
    }
}
