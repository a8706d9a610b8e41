//! The ways in which people tick a cell of a cross table.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Yes,
    No,
    Blank,
    Unknown,
}

pub(super) fn mark(value: &str) -> Option<Mark> {
    let number = value.replace(',', ".").parse::<f64>().ok();
    Some(match value.to_lowercase().as_str() {
        _ if number == Some(1.0) => Mark::Yes,
        _ if number == Some(0.0) => Mark::No,
        "x" | "×" | "✓" | "✔" | "+" | "y" | "yes" | "true" | "ja" | "wahr" | "oui" | "vrai" => {
            Mark::Yes
        }
        "-" | "." | "n" | "no" | "false" | "nein" | "falsch" | "non" | "faux" => Mark::No,
        "" => Mark::Blank,
        "?" | "na" | "nan" | "n/a" | "#n/a" => Mark::Unknown,
        _ => return None,
    })
}
