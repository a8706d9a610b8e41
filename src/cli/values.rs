//! The names and the help for the values that options take.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::analysis::{Grouping, Progress, RuleKind};
use crate::explore::Mode;
use crate::report::{Export, Format};
use crate::source::sparql::Kind;
use crate::source::table::Layout;

macro_rules! values {
    ($($type:ty { $($variant:ident $name:literal $(| $alias:literal)? $help:literal)* })*) => {$(
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self { $(Self::$variant => PossibleValue::new($name)$(.alias($alias))?.help($help)),* })
            }
        }
    )*};
}

values! {
    Export {
        Snapshot "snapshot" "A snapshot, which keeps everything"
        Items "items" "An item list"
        Cxt "cxt" "Burmeister .cxt"
        Cex "cex" "ConExp XML"
        Fimi "fimi" "FIMI transactions"
        Csv "csv" "A cross table of 1, 0 and ?, with commas"
        Tsv "tsv" "The same with tabs"
        Pairs "pairs" "CSV of object and attribute pairs"
    }
    Format {
        Text "text" "For reading"
        Json "json" "For programs"
        Csv "csv" "The main table, for spreadsheets"
        Markdown "markdown" | "md" "For a repository or a blog"
        Latex "latex" | "tex" "Tables for a paper"
        Wikitext "wikitext" | "wiki" "For a wiki page"
        Html "html" "One file for a browser"
        Shacl "shacl" "The rules as SHACL shapes"
        Shex "shex" "The rules as a ShEx EntitySchema"
        Quickstatements "quickstatements" "The missing statements whose value an accepted rule gives, or a person has approved"
        Listeria "listeria" "Wikitext with a self-updating list of the items against each rule"
        Svg "svg" "A lattice as a drawing"
        Dot "dot" "A lattice as a graph for Graphviz"
    }
    Progress {
        Open "open" "Still to do"
        Later "later" "Put off"
        Check "check" "Held, as the item says otherwise"
        Done "done" "Marked as done since the last refresh"
        }
    Grouping {
        Item "item" "All that one item lacks"
        Property "property" "All items that lack one attribute"
    }
    Kind {
        Values "values" "Its frequent values: P106=Q82594"
        Incoming "incoming" "Being its value: ^P40"
        Qualifiers "qualifiers" "Its qualifiers and their values: P39@P580"
        Classes "classes" "The classes of its values: P19:Q515"
    }
    Layout {
        Cxt "cxt" "Burmeister .cxt"
        Cex "cex" "ConExp XML"
        Fimi "fimi" "FIMI: one line of attribute numbers for each object"
        Items "items" "Item list: the columns item, label and attributes"
        Cross "cross" "CSV cross table: a column for each attribute, marked 1, x, yes or true"
        Pairs "pairs" "CSV of object and attribute pairs"
        ManyValued "many-valued" "CSV with any values, each of which becomes an attribute"
        Triples "triples" "A row of subject, predicate and object for each statement"
        Results "results" "A query's results: rows of an item, and columns that it has or not"
    }
    Mode {
        Gaps "gaps" "The rules that find the most missing statements"
        Values "values" "The rules that also say which value is missing"
        Complete "complete" "Every rule, as the canonical basis, simplest first"
    }
    RuleKind {
        Notable "notable" "Rules with far fewer exceptions than the richness of their items explains"
        Concise "concise" "Confident rules that say more than any shorter one"
        Canonical "canonical" "The Duquenne-Guigues basis of the rules without exceptions"
        Luxenburger "luxenburger" "The Luxenburger basis of the rules with exceptions"
        Values "values" "Notable rules that give a value, such as ^P26=?v -> P26=?v"
        Horn "horn" "AMIE's rules about values, such as P131/P17=?v -> P17=?v"
    }
}
