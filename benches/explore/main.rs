//! How well and how fast exploration works. `docs/performance.md` explains each part.
//!
//! Usage: `cargo bench --bench explore [-- planted|real|wide|endpoint|million|resume|sampling]`

mod latency;
mod notable;
mod planted;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 7] = [
        ("planted", planted::run),
        ("real", notable::real),
        ("wide", notable::wide),
        ("endpoint", latency::against_endpoint),
        ("million", latency::million),
        ("resume", latency::resume),
        ("sampling", latency::sampling),
    ];
    for (name, run) in parts {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n{name}");
            run();
        }
    }
}
