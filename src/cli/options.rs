//! The options that several reporting commands share.

use std::path::PathBuf;

use clap::Args;
use implicata::analysis::{Mining, RuleKind};
use implicata::fca::Budget;
use implicata::report::Format;

#[derive(Args)]
pub struct Output {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// By default the extension of -o, else text
    #[arg(long)]
    pub format: Option<Format>,
}

#[derive(Args)]
pub struct Limits {
    /// The fewest supporting items. By default 20, fewer on small data, and 0 for the canonical basis
    #[arg(long, value_name = "N")]
    min_support: Option<u64>,
    /// The lowest confidence, from 0 to 1. By default 0.5
    #[arg(long, value_name = "X", value_parser = share)]
    pub min_confidence: Option<f64>,
    /// The most attributes in a concise rule's premise; by default 3
    #[arg(long, value_name = "N")]
    max_premise: Option<usize>,
    /// Also conclude sensitive personal properties, such as religion or medical condition
    #[arg(long)]
    pub include_sensitive: bool,
    /// Give up when the search needs more memory than this
    #[arg(long, value_name = "MB", default_value_t = 4096)]
    max_memory: usize,
}

impl Limits {
    pub fn budget(&self) -> Budget {
        Budget::within_reach(self.max_memory.saturating_mul(1 << 20))
    }

    pub fn mining(&self, kind: RuleKind) -> Mining {
        Mining {
            kind,
            min_support: self.min_support,
            min_confidence: self.min_confidence,
            max_premise: self.max_premise,
        }
    }
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a number from 0 to 1, such as 0.9")
}
