//! Remedies and scopes as they are typed on the command line.

use std::path::Path;

use crate::model::{Attribute, Remedy, Scope};
use crate::report::words::argument;

pub fn path(path: &Path) -> String {
    argument(&path.display().to_string())
}

/// A scope of one class at most.
pub fn scope(scope: &Scope) -> String {
    let each = |name: &str, attributes: &[Attribute]| {
        Vec::from_iter(attributes.iter().map(|a| format!("--{name} {}", argument(&a.quoted()))))
    };
    let classes = scope.classes.iter().flatten().map(|class| format!("--class {class}")).collect();
    [classes, each("where", &scope.with), each("without", &scope.without)].concat().join(" ")
}

fn either(flag: &str, values: &[impl AsRef<str>]) -> String {
    let each = Vec::from_iter(values.iter().map(|value| format!("{flag} {}", value.as_ref())));
    if each.is_empty() { flag.into() } else { each.join(" or ") }
}

pub fn remedy(remedy: &Remedy) -> Option<String> {
    let text = match remedy {
        Remedy::AcceptAnyScope => "If its rules hold here too, add --any-scope",
        Remedy::AskAboutObjects => "For a rule between objects, add --objects",
        Remedy::AskAboutValues => {
            "`implicata explore FILE --mode values` asks about such rules, and --format csv needs none"
        }
        Remedy::ChooseAttributes => "Choose with --attributes or --top",
        Remedy::ChooseFormat(format) => &format!("Try --format {format}"),
        Remedy::ChooseSheet => "Or name one with --sheet",
        Remedy::ScaleNominally(column) => &format!(
            "To make each value an attribute, give --scale {}",
            argument(&format!("{column}=nominal"))
        ),
        Remedy::ListAllAttributes => "--all lists them, and so do CSV and JSON",
        Remedy::CountLonger => "A longer --count-time may get the rest",
        Remedy::DrawFewerConcepts => "Raise --min-support, or lower --max-concepts",
        Remedy::DropScope => "With one premise, --everywhere drops the scope",
        Remedy::Explore(None) => "`implicata explore` asks you first",
        Remedy::Explore(Some(data)) => {
            &format!("Start with `implicata explore {} --save FILE`", path(data))
        }
        Remedy::ExploreFromScratch(file) => &format!(
            "To start another from its data and rules, run `implicata export {0} -o data.snapshot`, then explore that with --background {0}",
            path(file)
        ),
        Remedy::Export => "`implicata export` can convert that",
        Remedy::NameFormat => "Or give --format",
        Remedy::FetchAttribute => "Name it in --attributes when fetching or importing",
        Remedy::FetchOrStartBlank => {
            "Add --endpoint wikidata to fetch it, or --blank to explore names of your own"
        }
        Remedy::GiveContact => "Give one with --contact",
        Remedy::GiveScope => "Use --class, --where, --items, --pattern, --preset or --attributes",
        Remedy::GoOnline => "Run it once without --offline",
        Remedy::Import => "Make a snapshot of it with `implicata import`",

        Remedy::IncludeSensitive => "--include-sensitive lifts that",
        Remedy::LimitEntries => "Ask for some with --limit",
        Remedy::KeepValues => "Fetch or import it again with --values",
        Remedy::ListAllRefuting => "`implicata check DATA RULE --limit N` lists any number",
        Remedy::ListEntries => "--state done lists them",
        Remedy::NameHistory => "Name another with --history",
        Remedy::ListUnchanged => "--all lists the others too",
        Remedy::ListAttributes => "`implicata info` lists what there is",
        Remedy::ListMissing => "`implicata missing` lists what the whole scope still lacks",
        Remedy::ListRefuting => "`implicata check` lists items that do",
        Remedy::ListSampled => {
            "With --limit it lists some, or else the sample's. --offline works from files and the cache"
        }
        Remedy::NameCounterexample => {
            "Give one with --counterexample; `implicata check` lists candidates"
        }
        Remedy::NameFile => "Name a file with --save",
        Remedy::NarrowByAttribute => "Narrow the data with --where or --without",
        Remedy::Recover(file) => {
            &format!("`implicata recover {} -o NEW` saves its intact answers", path(file))
        }
        Remedy::RecordAnyway => "If the data is right, give --force",
        Remedy::NameNewerData => {
            "Import a newer dump, and run `implicata refresh FILE NEW.snapshot`"
        }
        Remedy::RecountRules => {
            "`implicata check NEW RULES.csv` recounts one table's rules on another. Give both the same thresholds with --scale"
        }
        Remedy::RecoverWithData => "Give the data with --data",
        Remedy::Resume => "To resume it, give it as DATA, without --save",
        Remedy::ReviewObjections => "`implicata serve FILE` has a button for each",
        Remedy::SearchLess => {
            "Raise --min-support, look at fewer attributes with --top or --attributes, or raise --max-memory"
        }
        Remedy::ShowQueries => "--dry-run prints the queries",
        Remedy::SkipBadLines => "To go on without what is lost, give --skip-bad-lines",
        Remedy::StateLayout(layouts) => &format!("Otherwise give {}", either("--layout", layouts)),
        Remedy::UseEndpoint(names) if names.is_empty() => "Choose one with --endpoint",
        Remedy::UseEndpoint(names) => &format!("You can use {}", either("--endpoint", names)),
        Remedy::WorkOffline => "--offline works from files and the cache",
    };
    Some(text.into())
}
