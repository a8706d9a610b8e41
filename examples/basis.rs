//! The canonical basis of a context, with no Wikidata and no network code.
//!
//! Usage: `cargo run --no-default-features --example basis [CONTEXT]`

use implicata::fca::{Budget, canonical_basis};
use implicata::model::View;
use implicata::source::table;

const NUMBERS: &str = "\
number,even,odd,prime,square
1,,x,,x
2,x,,x,
3,,x,x,
4,x,,,x
6,x,,,
15,,x,,
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let snapshot = match std::env::args().nth(1) {
        Some(path) => table::read(path.as_ref(), &std::fs::read(&path)?, None)?,
        None => table::read("numbers.csv".as_ref(), NUMBERS.as_bytes(), None)?,
    };
    let view = View::new(&snapshot, snapshot.attributes())?;
    for rule in canonical_basis(view.context(), 0, &Budget::default())? {
        println!("{} (support {})", view.rule(&rule), view.context().counts(&rule).supporting);
    }
    Ok(())
}
