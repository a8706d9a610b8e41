//! Finding a name as people type it: without its accents, capitals, spaces and punctuation.

use memchr::memmem::Finder;
use smallvec::SmallVec;

/// What a user searches for. "geant" is in "Géant", and "tods" in "Tod's".
pub(crate) struct Needle {
    finder: Finder<'static>,
    /// A text of punctuation alone would be in every name once that is dropped.
    is_literal: bool,
}

fn folded(text: &str) -> SmallVec<[u8; 96]> {
    let plain = |own: &[u8], folded: &mut SmallVec<_>| {
        folded.extend(
            own.iter().filter(|own| own.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase),
        )
    };
    let mut folded = SmallVec::new();
    if text.is_ascii() {
        plain(text.as_bytes(), &mut folded);
        return folded;
    }
    for c in text.chars() {
        match c {
            // Other scripts stay as they are, since many of their words share a transcription.
            ..='\u{36f}' | '\u{1e00}'..='\u{1eff}' => {
                plain(deunicode::deunicode_char(c).unwrap_or_default().as_bytes(), &mut folded)
            }
            _ if c.is_alphanumeric() => folded.extend(c.to_lowercase().to_string().bytes()),
            _ => {}
        }
    }
    folded
}

impl Needle {
    pub fn new(text: &str) -> Self {
        let folded = folded(text);
        let wanted = if folded.is_empty() { text.trim().as_bytes() } else { &folded };
        Self { finder: Finder::new(wanted).into_owned(), is_literal: folded.is_empty() }
    }

    pub fn is_in(&self, text: &str) -> bool {
        match self.is_literal {
            true => self.finder.find(text.as_bytes()),
            false => self.finder.find(&folded(text)),
        }
        .is_some()
    }

    /// How well a `text` that holds it fits: 0 if it starts with it, 1 if a later word does, or else 2.
    pub fn rank(&self, text: &str) -> u8 {
        let starts = |at: usize| folded(&text[at..]).starts_with(self.finder.needle());
        let mut breaks = text.match_indices(|c: char| !c.is_alphanumeric());
        if starts(0) { 0 } else { 2 - u8::from(breaks.any(|(at, _)| starts(at))) }
    }
}

#[test]
fn a_name_is_found_as_it_is_typed() {
    for (typed, name) in [
        ("geant", "Géant"),
        ("GÉANT", "Ge\u{301}ant Casino"),
        ("tods", "Tod’s"),
        ("hoffner", "Möbel Höffner"),
        ("soren", "Søren"),
        ("пятёр", "Пятёрочка"),
        ("&", "H&M"),
    ] {
        assert!(Needle::new(typed).is_in(name), "{typed}");
    }
    let ranks = ["ALDI Nord", "Groupe Aldi", "Maldita"].map(|name| Needle::new("Aldi").rank(name));
    assert_eq!(ranks, [0, 1, 2]);
    assert!(!Needle::new("&").is_in("HM") && !Needle::new("中").is_in("钟"));
}
