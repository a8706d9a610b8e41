//! The real binary, with its own home, cache and working directory.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Output, Stdio};

use serde_json::Value;

pub struct Sandbox {
    directory: tempfile::TempDir,
}

/// A file of the optional corpus of real data.
pub fn corpus(name: &str) -> PathBuf {
    let root = std::env::var_os("IMPLICATA_CORPUS").expect("IMPLICATA_CORPUS names the corpus");
    std::fs::canonicalize(PathBuf::from(root).join(name)).unwrap()
}

pub fn unpacked(name: &str) -> impl std::io::Read {
    flate2::read::MultiGzDecoder::new(std::fs::File::open(corpus(name)).unwrap())
}

/// Splits a command line at spaces outside single quotes.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split('\'').enumerate();
    parts
        .flat_map(
            |(i, part)| if i % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
        )
        .collect()
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { directory: tempfile::tempdir().unwrap() };
        // Whatever a test forgets to say, nothing goes past loopback.
        sandbox.write("config.toml", "endpoint = 'http://127.0.0.1:9/none'");
        sandbox
    }

    /// A sandbox whose config file makes `url` the default endpoint.
    pub fn with_endpoint(url: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("config.toml", format!("endpoint = '{url}'"));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_implicata"));
        command
            .args(words(line))
            .current_dir(self.directory.path())
            .env_remove("IMPLICATA_CONTACT");
        for (variable, name) in
            [("CACHE_DIR", "cache"), ("DATA_DIR", "data"), ("CONFIG", "config.toml")]
        {
            command.env(format!("IMPLICATA_{variable}"), self.path(name));
        }
        command
            .env("HTTPS_PROXY", "http://127.0.0.1:9")
            .env("NO_PROXY", "127.0.0.1,localhost")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str, input: impl AsRef<[u8]>) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|scope| {
            // A command that fails early closes its input.
            scope.spawn(move || _ = stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }

    /// The output of a command that must succeed, given `input`.
    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> String {
        let output = self.run(line, input);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn ok(&self, line: &str) -> String {
        self.pipe(line, "")
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json"))).unwrap()
    }

    /// Checks that a command fails cleanly with a message that holds `expected`.
    #[track_caller]
    pub fn fails(&self, line: &str, expected: &str) {
        let output = self.run(line, "");
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{line}: {message}");
        assert!(message.contains(expected) && output.stdout.is_empty(), "{line}: {message}");
    }

    /// Starts `explore --json` with these arguments.
    pub fn expert(&self, arguments: &str) -> Expert {
        let mut child = self.command(&format!("explore --json {arguments}")).spawn().unwrap();
        let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        let mut expert = Expert { child, input, output, last: Value::Null };
        expert.receive();
        expert
    }
}

/// The other end of `explore --json`. Dropping it kills the process.
pub struct Expert {
    pub child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    /// The latest line from the program.
    pub last: Value,
}

impl Expert {
    fn receive(&mut self) -> Value {
        let mut line = String::new();
        if self.output.read_line(&mut line).unwrap() == 0 {
            panic!("{}", std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap());
        }
        self.last = serde_json::from_str(&line).unwrap();
        self.last.clone()
    }

    pub fn send(&mut self, answer: impl std::fmt::Display) -> Value {
        self.input.as_mut().unwrap().write_all(format!("{answer}\n").as_bytes()).unwrap();
        self.receive()
    }

    /// Sends an answer that must be stored.
    #[track_caller]
    pub fn store(&mut self, answer: Value) -> Value {
        let reply = self.send(&answer);
        assert!(reply["stored"].is_object(), "{answer}: {reply}");
        reply
    }

    /// Ends the input, and waits for a clean exit.
    pub fn finish(mut self) {
        self.input = None;
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Expert {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The name, class and attributes of each preset.
pub fn presets() -> Vec<toml::Value> {
    let file: toml::Table = include_str!("../../../src/app/presets.toml").parse().unwrap();
    file["preset"].as_array().unwrap().clone()
}

/// The strings of a JSON array.
pub fn strings(array: &Value) -> Vec<String> {
    array.as_array().unwrap().iter().map(|value| value.as_str().unwrap().to_owned()).collect()
}

/// One field of each object in a JSON array.
pub fn column(array: &Value, field: &str) -> Vec<String> {
    array.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap().to_owned()).collect()
}

/// The rules of a report, as `P1, P2 -> P3`.
pub fn rule_lines(report: &Value) -> Vec<String> {
    let line = |rule: &Value| ["premise", "conclusion"].map(|side| strings(&rule[side]).join(", "));
    report["rules"].as_array().unwrap().iter().map(|rule| line(rule).join(" -> ")).collect()
}

/// Pearson's statistic for a sample of `too_large_to_scan(items)`, over 20 ranges of ids.
pub fn unevenness(sandbox: &Sandbox, data: &str, items: usize) -> f64 {
    let mut ranges = [0.0; 20];
    for id in sandbox.items(data) {
        ranges[(id[1..].parse::<usize>().unwrap() - 10_000) / 3 * 20 / items] += 1.0;
    }
    let expected = ranges.iter().sum::<f64>() / 20.0;
    ranges.iter().map(|seen| (seen - expected) * (seen - expected) / expected).sum()
}

impl Sandbox {
    /// The data of a snapshot or exploration file.
    pub fn snapshot(&self, name: &str) -> implicata::model::Snapshot {
        implicata::open(self.path(name)).unwrap().snapshot().detached().unwrap()
    }

    /// The item, property and value of each line of an exploration's batch.
    pub fn statements(&self, name: &str) -> Vec<String> {
        let batch = self.ok(&format!("missing {name} --format quickstatements"));
        batch.lines().map(|line| Vec::from_iter(line.split('\t').take(3)).join(" ")).collect()
    }

    pub fn items(&self, name: &str) -> Vec<String> {
        self.snapshot(name).items().iter().map(|key| format!("Q{key}")).collect()
    }

    /// Each item's id, label and cells, to compare snapshots of different origin.
    pub fn content(&self, name: &str) -> Vec<String> {
        let snapshot = self.snapshot(name);
        let items = snapshot.keys().map(|key| format!("{:?}", snapshot.item(key).unwrap()));
        let column = |id| {
            format!(
                "{id} {} {:?}",
                snapshot.label(id),
                snapshot.column(id).map(|c| [c.has, c.no_value].map(Vec::from_iter)).unwrap()
            )
        };
        items.chain(snapshot.attributes().map(column)).collect()
    }
}
