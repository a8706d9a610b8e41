//! The commands and their options.

use std::path::{Path, PathBuf};

use crate::analysis::{Grouping, Progress, RuleKind};
use crate::app::{Like, Options, Repair, Target};
use crate::report::{Export, Format};
use clap::{Parser, Subcommand};

use super::options::{Keep, Limits, Output, share};
use super::play::Play;
use crate::web;

/// Find missing statements in Wikidata by answering: must every item with X also have Y?
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Start with `implicata explore` in this terminal, or `implicata serve` for a browser.
Both begin on 14,165 real brands, which are built in. Other commands call them `sample`.
`implicata COMMAND --help` gives a command's options and examples."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Answer questions, and get a worklist of missing statements
    #[command(after_help = "Examples:
  implicata explore
  implicata explore --preset paintings --save paintings.implicata
  implicata explore paintings.implicata
  implicata explore --mode values
  implicata explore --blank --attributes 'even, odd, prime, square'")]
    Explore {
        /// Speak JSON lines on standard input and output, so that a program can be the expert
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        play: Play,
    },
    /// Explore in a browser, alone or with a room
    #[command(after_help = "Examples:
  implicata serve
  implicata serve paintings.implicata
  implicata serve sample --share --save workshop.implicata")]
    Serve {
        #[command(flatten)]
        play: Play,
        #[command(flatten)]
        server: web::Options,
    },
    /// Let an AI assistant be the expert, as a Model Context Protocol server
    #[command(after_help = "Examples:
  implicata mcp
  implicata mcp paintings.implicata --expert 'my assistant'")]
    Mcp {
        /// Let the assistant's answers stand at once. By default they wait for a person to confirm them
        #[arg(long)]
        trust: bool,
        #[command(flatten)]
        play: Play,
    },
    /// Make a snapshot from a SPARQL endpoint
    #[command(after_help = "Examples:
  implicata fetch --class Q11344 -o elements.snapshot
  implicata fetch --class painting --sample 2000 --expand P186 -o paintings.snapshot
  implicata fetch --class Q5 --where P106=Q82594 --attributes label:de --dry-run")]
    Fetch {
        /// The snapshot file to write
        #[arg(short, long, value_name = "FILE", required_unless_present = "dry_run")]
        output: Option<PathBuf>,
        /// Print the queries and send nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        keep: Keep,
        #[command(flatten)]
        target: Target,
    },
    /// Make a snapshot from dumps, RDF graphs, triples or item lists
    #[command(after_help = "Examples:
  implicata import latest-all.json.gz -o wikidata.snapshot
  implicata import latest-truthy.nt.bz2 --class Q5 --attributes P19:Q515 -o people.snapshot
  cat entities.ndjson | implicata import - -o some.snapshot")]
    Import {
        /// JSON, N-Triples, Turtle, triples or item lists, packed or not; a directory of them; or - for standard input
        #[arg(required = true, value_name = "DUMP")]
        dumps: Vec<PathBuf>,
        /// The snapshot file to write. With --expand it may be a context file, such as NAME.cxt
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Skip lines that cannot be read, and record how many. Lost items can make false rules look true
        #[arg(long)]
        skip_bad_lines: bool,
        #[command(flatten)]
        keep: Keep,
        #[command(flatten)]
        target: Target,
    },
    /// Show what DATA holds and where it came from
    #[command(after_help = "Examples:
  implicata info sample
  implicata info people.snapshot --where P570 --format json")]
    Info {
        /// A snapshot, an exploration, a table file, or `sample`
        data: PathBuf,
        /// List every attribute, not only the most frequent
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Count the items for and against a rule
    #[command(after_help = "Examples:
  implicata check sample 'P11245 -> P2397'
  implicata check sample 'P11892=?v -> P2003=?v'
  implicata check people.snapshot 'place of death -> date of death' --limit 100
  implicata check people.snapshot rules.txt --min-confidence 0.95 -o nightly.html")]
    Check {
        /// A snapshot, an exploration, a table file, or `sample`
        data: PathBuf,
        /// Such as 'P1, P2 -> P3'; or a file of rules, or an exploration for its accepted rules
        #[arg(allow_hyphen_values = true)]
        rule: String,
        /// Exit with 1 if a rule's confidence is lower. With a file the default is 1
        #[arg(long, value_name = "X", value_parser = share)]
        min_confidence: Option<f64>,
        /// Check an exploration's rules even though they were accepted for another scope
        #[arg(long)]
        any_scope: bool,
        /// How many refuting items to list
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Mine rules from the data, without asking anyone
    #[command(after_help = "Examples:
  implicata mine sample --min-confidence 0.8
  implicata mine mushroom.cxt --rules canonical -o basis.csv
  implicata mine --class Q11344 --rules luxenburger --min-support 10")]
    Mine {
        /// A snapshot, an exploration, a table file, or `sample`; or give a scope to fetch
        data: Option<PathBuf>,
        /// Which rules
        #[arg(long, default_value = "notable")]
        rules: RuleKind,
        /// Leave out what follows from this file of rules, or from an exploration's accepted rules
        #[arg(long, value_name = "FILE")]
        background: Vec<PathBuf>,
        /// Use those rules even though they were accepted for another scope
        #[arg(long, requires = "background")]
        any_scope: bool,
        /// On a sample, how long to spend on the whole scope's counts of notable or concise rules
        #[arg(long, value_name = "SECONDS", default_value_t = 120)]
        count_time: u64,
        /// List only the first N rules
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// List missing statements, by the rules that you accepted or by mined ones
    #[command(after_help = "Examples:
  implicata missing paintings.implicata -o tonight.csv
  implicata missing sample --limit 20")]
    Missing {
        /// A snapshot, an exploration, a table file, or `sample`; or give a scope to fetch
        data: Option<PathBuf>,
        /// List only these missing attributes
        #[arg(long, value_name = "A,B")]
        only: Option<String>,
        /// Keep together the entries of one item, or of one property
        #[arg(long)]
        by: Option<Grouping>,
        /// List only the entries in these states; by default all that are not done
        #[arg(long, value_delimiter = ',')]
        state: Vec<Progress>,
        /// List only the entries that rest on the rule which this answer accepted
        #[arg(long, value_name = "N")]
        answer: Option<usize>,
        /// List only the items whose label holds this
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
        /// List only the likeliest N
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Which rules to mine, if DATA is no exploration
        #[arg(long, default_value = "notable")]
        rules: RuleKind,
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Show an exploration's rules, counterexamples and exceptions, and what is open
    #[command(after_help = "Examples:
  implicata report paintings.implicata
  implicata report paintings.implicata -o rules.json")]
    Report {
        /// An exploration file
        exploration: PathBuf,
        /// Also give the canonical basis of the accepted rules
        #[arg(long)]
        basis: bool,
        /// Report on its object exploration
        #[arg(long)]
        objects: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Trace a rule to the answers that entail or refute it
    #[command(after_help = "Example:
  implicata why people.implicata 'P20 -> P570'")]
    Why {
        /// An exploration file
        exploration: PathBuf,
        /// Such as 'P1, P2 -> P3'; the premise may be empty
        #[arg(allow_hyphen_values = true)]
        rule: String,
        /// The rule is between objects
        #[arg(long)]
        objects: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Draw the concept lattice of the data, or of what an exploration has established
    #[command(after_help = "Examples:
  implicata lattice sample --top 6 -o brands.svg
  implicata lattice paintings.implicata --max-concepts 30 -o paintings.html
  implicata lattice sample --min-support 500 --format dot")]
    Lattice {
        /// A snapshot, an exploration, a table file, or `sample`
        data: PathBuf,
        /// Only concepts with at least N items
        #[arg(long, value_name = "N", default_value_t = 0)]
        min_support: u64,
        /// Raise the support until no more than N concepts are left
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        max_concepts: Option<u32>,
        /// Take an exploration's data as recorded, without its answers
        #[arg(long)]
        recorded: bool,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Describe what a few items have in common, as a scope and as SPARQL
    #[command(after_help = "Examples:
  implicata like sample Lidl Tesco IKEA
  implicata like sample Lidl Tesco --not 'JD Sports' --ignore P3836 --why IKEA")]
    Like {
        /// A snapshot, an exploration, a table file, or `sample`
        data: PathBuf,
        #[command(flatten)]
        like: Like,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Narrow a refuted rule: true, but only for…
    #[command(after_help = "Examples:
  implicata repair sample 'P11245 -> P2397' --counterexample Q3312
  implicata repair sample 'P11245 -> P2397' --counterexample Q3312 --incomplete Q300220")]
    Repair {
        /// A snapshot, an exploration, a table file, or `sample`
        data: PathBuf,
        #[command(flatten)]
        repair: Repair,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Compare explorations: what all accept, what some accept, and where they clash
    #[command(after_help = "Examples:
  implicata merge first.implicata second.implicata
  implicata merge class/*.implicata --save together.implicata -o agreement.html")]
    Merge {
        /// Two or more explorations. The first gives the data
        #[arg(required = true, num_args = 2.., value_name = "EXPLORATION")]
        explorations: Vec<PathBuf>,
        /// Also write one exploration, where rules that not all accept are proposals
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        /// Merge them even though their scopes differ
        #[arg(long)]
        any_scope: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Suggest what an item, or any set of attributes, is missing
    #[command(after_help = "Examples:
  implicata suggest sample 'JD Sports'
  implicata suggest people.snapshot 'P20, P569'
    implicata suggest graph.tsv Q64 --value P17
  implicata suggest people.snapshot --queries sets.txt --format json")]
    Suggest {
        /// A snapshot, an exploration, a table file, or `sample`
        data: PathBuf,
        /// An item of the data, or a list of attributes
        #[arg(required_unless_present_any = ["queries", "values"], conflicts_with_all = ["queries", "values"])]
        item: Option<String>,
        /// A file with a set of attributes on each line
        #[arg(long, value_name = "FILE")]
        queries: Option<PathBuf>,
        /// Guess the item's value for this property
        #[arg(long, value_name = "PROPERTY", conflicts_with_all = ["queries", "values"])]
        value: Option<String>,
        /// A file with an item and a property on each line, whose values to guess
        #[arg(long, value_name = "FILE", conflicts_with = "queries")]
        values: Option<PathBuf>,
        /// How many suggestions to give for each
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
        /// Also suggest sensitive personal properties, such as religion or medical condition
        #[arg(long)]
        include_sensitive: bool,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Compare two snapshots: items, cells, and the rules that changed
    #[command(after_help = "Example:
  implicata diff 2026.snapshot 2027.snapshot --min-confidence 0.9 -o changes.html")]
    Diff {
        /// The earlier data. With an exploration, just its accepted rules are compared
        old: PathBuf,
        /// The later data
        new: PathBuf,
        /// Also list the mined rules that did not change
        #[arg(long)]
        all: bool,
        /// A file of rules to compare, or which to mine: notable, concise, canonical or luxenburger
        #[arg(long, value_name = "FILE|KIND", default_value = "notable")]
        rules: PathBuf,
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        target: Target,
    },
    /// Count rules on today's data, and report what changed since the last run
    #[command(after_help = "Examples:
          implicata nightly paintings.implicata -o tonight.html -o tonight.wiki
  implicata nightly rules.txt --class Q5 --max-new 100")]
    Nightly {
        /// A file of rules, or an exploration
        rules: PathBuf,
        /// Today's data. Without it the scope is fetched: the one that you give, or the exploration's
        data: Option<PathBuf>,
        /// Where runs are remembered; by default beside RULES, as NAME.history
        #[arg(long, value_name = "FILE")]
        history: Option<PathBuf>,
        /// Exit with 1 if more than N items are newly broken
        #[arg(long, value_name = "N")]
        max_new: Option<u64>,
        /// Write the report, but leave the history as it is
        #[arg(long)]
        dry_run: bool,
        /// Record the run even if its data is older or far smaller than the last run's
        #[arg(long)]
        force: bool,
        /// Write to this file instead of standard output. Repeat it for several formats
        #[arg(short, long, value_name = "FILE")]
        output: Vec<PathBuf>,
        /// By default the extension of -o, else text
        #[arg(long)]
        format: Option<Format>,
        #[command(flatten)]
        target: Target,
    },
    /// Draft a Wikidata constraint for a rule, with its violations and a text for the talk page
    #[command(after_help = "Example:
  implicata propose people.implicata 'P20 -> P570'")]
    Propose {
        /// A snapshot, or an exploration whose exceptions go into the proposal
        data: PathBuf,
        /// Such as 'P20 -> P570'
        #[arg(allow_hyphen_values = true)]
        rule: String,
        /// Propose it for every item that has the premise, not only for the data's scope
        #[arg(long)]
        everywhere: bool,
        /// Draft it even if it concludes a sensitive personal property
        #[arg(long)]
        include_sensitive: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Fetch an exploration's items anew, and show what was fixed
    #[command(after_help = "Examples:
  implicata refresh paintings.implicata
  implicata refresh people.implicata 2027.snapshot")]
    Refresh {
        /// An exploration file. Its answers and earlier data are kept
        exploration: PathBuf,
        /// Take the items from this newer snapshot, and not from the endpoint
        data: Option<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
    /// Save the intact answers of a damaged exploration to a new file
    #[command(after_help = "Example:
  implicata recover damaged.implicata -o recovered.implicata")]
    Recover {
        /// The damaged file, which is left as it is
        exploration: PathBuf,
        /// The new exploration
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The data to use if the file's own is lost
        #[arg(long)]
        data: Option<PathBuf>,
    },
    /// Write DATA as a snapshot or a context file
    #[command(after_help = "Examples:
  implicata export sample -o brands.cxt
  implicata export people.snapshot --where P570 -o dead.snapshot
  implicata export mushroom.cxt --format fimi")]
    Export {
        /// A snapshot, an exploration, a table file, or `sample`
        data: PathBuf,
        /// Write to this file instead of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// By default the extension of -o decides, and any other extension means a snapshot
        #[arg(long)]
        format: Option<Export>,
        #[command(flatten)]
        target: Target,
    },
    /// List the ready-made scopes that --preset takes
    #[command(after_help = "Examples:
  implicata presets
  implicata explore --preset paintings")]
    Presets,
    /// Print completions for a shell
    #[command(after_help = "Examples:
  implicata completions bash > ~/.local/share/bash-completion/completions/implicata
  implicata completions fish > ~/.config/fish/completions/implicata.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for each command
    #[command(after_help = "Examples:
  implicata man | man -l -
  implicata man ~/.local/share/man/man1")]
    Man {
        /// Write all pages into this directory
        directory: Option<PathBuf>,
    },
    /// Print the JSON Schema from which the page's types are generated
    #[command(hide = true)]
    Schema,
    /// Show the cache of replies, or clear it
    #[command(after_help = "Examples:
  implicata cache
  implicata cache clear")]
    Cache {
        /// What to do
        #[arg(default_value = "show")]
        action: CacheAction,
    },
}

pub fn history_of(rules: &Path, given: Option<&Path>) -> PathBuf {
    given.map_or_else(|| rules.with_extension("history"), Into::into)
}

impl Command {
    /// Every file that the command reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let (mut files, target) = match self {
            Self::Fetch { target, .. } => (Vec::new(), Some(target)),
            Self::Import { dumps, target, .. } => (dumps.clone(), Some(target)),
            Self::Check { data, rule, target, .. } => {
                (vec![data.clone(), rule.into()], Some(target))
            }
            Self::Suggest { data, queries, values, target, .. } => {
                (queries.iter().chain(values).chain([data]).cloned().collect(), Some(target))
            }
            Self::Diff { old, new, rules, target, .. } => {
                (vec![old.clone(), new.clone(), rules.clone()], Some(target))
            }
            Self::Nightly { rules, data, history, target, .. } => {
                let own = [rules.clone(), history_of(rules, history.as_deref())];
                (own.into_iter().chain(data.clone()).collect(), Some(target))
            }
            Self::Mine { data, background, target, .. } => {
                (data.iter().chain(background).cloned().collect(), Some(target))
            }
            Self::Missing { data, target, .. } => (Vec::from_iter(data.clone()), Some(target)),
            Self::Info { data, target, .. }
            | Self::Lattice { data, target, .. }
            | Self::Like { data, target, .. }
            | Self::Repair { data, target, .. }
            | Self::Export { data, target, .. } => (vec![data.clone()], Some(target)),
            Self::Propose { data, .. } => (vec![data.clone()], None),
            Self::Refresh { data, .. } => (Vec::from_iter(data.clone()), None),
            // No output ever replaces an exploration.
            _ => (Vec::new(), None),
        };
        files.extend(target.and_then(|target| target.items.clone()));
        files
    }

    /// Where its report goes, if it writes one.
    pub fn output(&self) -> Option<&Output> {
        match self {
            Self::Info { output, .. }
            | Self::Check { output, .. }
            | Self::Mine { output, .. }
            | Self::Missing { output, .. }
            | Self::Report { output, .. }
            | Self::Why { output, .. }
            | Self::Lattice { output, .. }
            | Self::Like { output, .. }
            | Self::Repair { output, .. }
            | Self::Merge { output, .. }
            | Self::Suggest { output, .. }
            | Self::Diff { output, .. }
            | Self::Propose { output, .. }
            | Self::Refresh { output, .. } => Some(output),
            _ => None,
        }
    }

    /// Whether standard input belongs to a program, so that nothing may be asked on it.
    pub fn is_scripted(&self) -> bool {
        matches!(self, Self::Explore { json: true, .. } | Self::Mcp { .. })
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CacheAction {
    /// Its place, size and age
    Show,
    /// Delete every reply. Snapshots and explorations do not need them
    Clear,
}
