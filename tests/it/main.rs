//! Tests of the real binary, most against a real SPARQL engine on loopback.
//!
//! Those marked `#[ignore]` need real data: set `IMPLICATA_CORPUS` and pass `--include-ignored`.

mod answers;
mod commands;
mod complete;
mod dialogue;
mod dumps;
mod edits;
mod failures;
mod fetch;
mod files;
mod freshness;
mod graphs;
mod guesses;
mod lattices;
mod learning;
#[cfg(unix)]
mod manual;
mod merging;
mod nightly;
mod notable;
mod objects;
mod pairs;
mod paths;
mod proposals;
mod reports;
mod results;
mod resuming;
mod samples;
mod scaling;
mod services;
mod soundness;
mod storage;
mod support;
mod tables;
mod terminal;
mod values;
mod wikibases;
mod worklists;
