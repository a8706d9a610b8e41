//! The options that several commands share. Most are the flags for a plain type of `app`.

use std::path::PathBuf;

use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::analysis::{Mining, RuleKind};
use crate::app::{Like, Options, Repair, Search, Start, Target};
use crate::explore::Mode;
use crate::report::Format;
use crate::source::sparql::Kind;
use crate::source::table::{Layout, Scaling};

/// Lets clap fill `$plain`, through a twin that carries the flags and their help.
macro_rules! flags {
    ($(#[$outer:meta])* $twin:ident for $plain:ident { $($(#[$inner:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Args)]
        $(#[$outer])*
        struct $twin {
            $($(#[$inner])* $field: $type,)*
        }

        impl FromArgMatches for $plain {
            fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
                $twin::from_arg_matches(matches).map(|twin| Self { $($field: twin.$field,)* })
            }

            fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
                Self::from_arg_matches(matches).map(|new| *self = new)
            }
        }

        impl Args for $plain {
            fn augment_args(command: Command) -> Command {
                $twin::augment_args(command)
            }

            fn augment_args_for_update(command: Command) -> Command {
                $twin::augment_args_for_update(command)
            }
        }
    };
}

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
pub struct Keep {
    /// Keep identifiers, dates and quantities even of large data. Values that are items are kept anyway
    #[arg(long)]
    values: bool,
    /// Keep no values. It is quicker, but rules with ?v, ranges and guesses need them
    #[arg(long, conflicts_with = "values")]
    no_values: bool,
}

impl Keep {
    pub fn values(&self) -> Option<bool> {
        (self.values || self.no_values).then_some(self.values)
    }
}

#[derive(Args)]
pub struct Limits {
    /// The fewest supporting items. By default 20, fewer on small data, and 0 for the canonical basis
    #[arg(long, value_name = "N", value_parser = count)]
    min_support: Option<u64>,
    /// The lowest confidence, from 0 to 1. By default 0.9 for notable rules, 0.1 for Horn rules,
    /// and 0.5 for the others and in a diff
    #[arg(long, value_name = "X", value_parser = share)]
    pub min_confidence: Option<f64>,
    /// The most attributes in the premise of a notable or concise rule; by default 3
    #[arg(long, value_name = "N")]
    max_premise: Option<usize>,
    /// Also conclude sensitive personal properties, such as religion or medical condition
    #[arg(long)]
    include_sensitive: bool,
    /// Give up when the search needs more memory than this
    #[arg(long, value_name = "MB", default_value_t = 4096)]
    max_memory: usize,
}

impl Limits {
    pub fn search(&self, kind: RuleKind) -> Search {
        let &Self { min_support, min_confidence, max_premise, include_sensitive, max_memory } =
            self;
        let mining = Mining { kind, min_support, min_confidence, max_premise };
        Search {
            mining,
            include_sensitive,
            max_memory: Some(max_memory.saturating_mul(1 << 20)),
            ..Search::default()
        }
    }
}

fn count(text: &str) -> Result<u64, &'static str> {
    text.parse().or(Err("give a number of items, such as 20"))
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a number from 0 to 1, such as 0.9")
}

flags!(#[command(next_help_heading = "Everywhere")] OptionsFlags for Options {
    /// SPARQL endpoint: a URL, a name from the config file, or wikidata (the default),
    /// scholarly, wikidata-next, scholarly-next or qlever
    #[arg(long, global = true, value_name = "NAME|URL")]
    endpoint: Option<String>,
    /// Send nothing: use only files and cached replies
    #[arg(long, global = true)]
    offline: bool,
    /// Language of labels, such as de, or several such as pt-br,es; by default en
    #[arg(long, global = true, value_name = "CODE")]
    language: Option<String>,
    /// Your email address or user page, which Wikimedia asks for in the User-Agent
    #[arg(long, global = true, env = "IMPLICATA_CONTACT", hide_env_values = true)]
    contact: Option<String>,
    /// Where replies are cached
    #[arg(long, global = true, env = "IMPLICATA_CACHE_DIR", value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// The config file
    #[arg(long, global = true, env = "IMPLICATA_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
});

flags!(#[command(next_help_heading = "Items and attributes")] TargetFlags for Target {
    /// Instances of this class or its subclasses, by id or name. Repeat it for any of several
    #[arg(long, value_name = "CLASS")]
    class: Vec<String>,
    /// Only items that have this attribute
    #[arg(long = "where", value_name = "ATTRIBUTE")]
    with: Vec<String>,
    /// Only items that lack this attribute
    #[arg(long, value_name = "ATTRIBUTE")]
    without: Vec<String>,
    /// Only the items listed in this file
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    #[arg(skip)]
    listed: Option<String>,
    /// Only items that match this SPARQL pattern on ?item (endpoints only)
    #[arg(long, value_name = "SPARQL")]
    pattern: Option<String>,
    /// A ready-made class and attributes; `implicata presets` lists them
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// The attributes to look at, by id or name. A fetch records them beside all plain properties
    #[arg(long, value_name = "A,B")]
    attributes: Vec<String>,
    /// Look only at the N most frequent attributes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Also record this property's values, qualifiers and value classes, and its inverse
    #[arg(long, value_name = "PROPERTY")]
    expand: Vec<String>,
    /// Limit --expand to these kinds
    #[arg(long, value_delimiter = ',', requires = "expand")]
    kinds: Vec<Kind>,
    /// Take a uniform sample of N items. A fetch takes 5,000 if the scope has over 20,000
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// The seed of the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How a table is laid out, if its content does not show
    #[arg(long)]
    layout: Option<Layout>,
    /// Which sheet of a workbook to read, if several hold something
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// How a table's numbers become attributes: nominal, ordinal or interordinal (the default).
    /// 'age=ordinal:18,65' gives one column its scale and thresholds
    #[arg(long, value_name = "SCALE")]
    scale: Vec<Scaling>,
});

flags!(StartFlags for Start {
    /// Where to keep the exploration; by default a new file in your data directory
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Which questions to ask; by default gaps
    #[arg(long)]
    mode: Option<Mode>,
    /// Take every absence in the data as confirmed, as classic attribute exploration does
    #[arg(long)]
    closed_world: bool,
    /// Ask only about rules that rest on at least N items
    #[arg(long, value_name = "N")]
    min_support: Option<u64>,
    /// Ask about objects: does whatever these share also hold for that one?
    #[arg(long)]
    objects: bool,
    /// Start from the names in --attributes alone, with no data
    #[arg(long, requires = "attributes")]
    blank: bool,
    /// Load a file of rules, or another exploration's accepted rules, as answers
    #[arg(long, value_name = "FILE")]
    background: Vec<PathBuf>,
    /// Load those rules even though they were accepted for another scope
    #[arg(long, requires = "background")]
    any_scope: bool,
    /// Load Wikidata's item-requires-statement constraints and their exceptions as answers
    #[arg(long)]
    constraints: bool,
    /// Also ask about sensitive personal properties, such as religion or medical condition
    #[arg(long)]
    include_sensitive: bool,
    #[arg(skip)]
    proposing: bool,
});

flags!(LikeFlags for Like {
    /// Items that you want, by id, link or label
    #[arg(required = true, value_name = "ITEM")]
    wanted: Vec<String>,
    /// Items that you do not want
    #[arg(long = "not", value_name = "ITEM", num_args = 1..)]
    unwanted: Vec<String>,
    /// Prefer these columns, for all examples or as in 'P57 for Q25188'
    #[arg(long, value_name = "A,B")]
    important: Vec<String>,
    /// Let these columns decide nothing, for all examples or as in 'P18 for Q25188'
    #[arg(long, value_name = "A,B")]
    ignore: Vec<String>,
    /// Show the branch that decides this item
    #[arg(long, value_name = "ITEM")]
    why: Vec<String>,
    /// Which description to show in full; by default the first
    #[arg(long, value_name = "N")]
    pick: Option<usize>,
    /// How many selected items to list; by default 10
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
});

flags!(RepairFlags for Repair {
    /// Such as 'P1 -> P3'
    #[arg(allow_hyphen_values = true)]
    rule: String,
    /// Items that truly lack the conclusion. An exploration adds its own
    #[arg(long = "counterexample", value_name = "ITEM", num_args = 1..)]
    counterexamples: Vec<String>,
    /// Items that should have the conclusion, and are merely incomplete
    #[arg(long, value_name = "ITEM", num_args = 1..)]
    incomplete: Vec<String>,
});
