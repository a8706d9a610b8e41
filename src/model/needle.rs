//! Finding a name as people type it: without its accents, capitals, spaces and punctuation.

use memchr::memmem::Finder;
use smallvec::SmallVec;

/// What a user searches for. "geant" is in "Géant", and "tods" in "Tod's".
pub(crate) struct Needle {
    finder: Finder<'static>,
    /// A text of punctuation alone would be in every name once that is dropped.
    pub is_literal: bool,
}

/// Calls `push` with each byte of the folded text, and whether a word starts there.
#[inline]
fn fold(text: &str, mut push: impl FnMut(u8, bool)) {
    let mut is_start = true;
    for c in text.chars() {
        let mut put = |byte: u8| push(byte, std::mem::take(&mut is_start));
        match c {
            'a'..='z' | '0'..='9' | 'A'..='Z' => put(c.to_ascii_lowercase() as u8),
            // Other scripts stay as they are, since many of their words share a transcription.
            '\u{80}'..='\u{36f}' | '\u{1e00}'..='\u{1eff}' => {
                let plain = deunicode::deunicode_char(c).unwrap_or_default().bytes();
                plain
                    .filter(u8::is_ascii_alphanumeric)
                    .for_each(|own| put(own.to_ascii_lowercase()))
            }
            _ if c.is_alphanumeric() => c.to_lowercase().to_string().bytes().for_each(put),
            _ => {}
        }
        is_start |= !c.is_alphanumeric();
    }
}

fn folded(text: &str) -> SmallVec<[u8; 96]> {
    let mut bytes = SmallVec::new();
    fold(text, |byte, _| bytes.push(byte));
    bytes
}

/// How well a text fits, the best being least: 0 if it starts with the needle, 1 if a later word
/// does, or else 2. Then come its length and its key.
pub(super) type Fit = (u8, u32, u32);

/// Many texts, folded once so that a search is one pass over memory.
#[derive(Debug, Default)]
pub(super) struct Haystack {
    /// Each text ends in a zero.
    bytes: Vec<u8>,
    /// One bit for each byte.
    word_starts: Vec<u64>,
    /// Where each text ends, its length before folding, and its key.
    texts: Vec<(u32, u32, u32)>,
}

impl Haystack {
    pub fn new<'a>(texts: impl Iterator<Item = (u32, &'a str)>, size: usize) -> Self {
        let (mut bytes, mut word_starts) = (Vec::with_capacity(size), vec![0u64; size / 64 + 1]);
        let add = |(key, text): (u32, &str)| {
            fold(text, |byte, is_start| {
                if bytes.len() / 64 >= word_starts.len() {
                    word_starts.resize(bytes.len() / 64 + 1, 0);
                }
                word_starts[bytes.len() / 64] |= u64::from(is_start) << (bytes.len() % 64);
                bytes.push(byte);
            });
            bytes.push(0);
            (bytes.len() as u32, text.len() as u32, key)
        };
        let texts = texts.map(add).collect();
        Self { bytes, word_starts, texts }
    }

    /// Visits the texts that hold `needle`, which must not be literal.
    pub fn search(&self, needle: &Needle, mut visit: impl FnMut(Fit)) {
        let (mut place, mut from) = (0, 0);
        while let Some(first) = needle.finder.find(&self.bytes[from..]).map(|at| from + at) {
            while self.texts[place].0 as usize <= first {
                (from, place) = (self.texts[place].0 as usize, place + 1);
            }
            let (end, length, key) = self.texts[place];
            let is_word = |at: usize| self.word_starts[at / 64] >> (at % 64) & 1 == 1;
            let later = || {
                needle
                    .finder
                    .find_iter(&self.bytes[first + 1..end as usize])
                    .any(|at| is_word(first + 1 + at))
            };
            visit((
                if first == from { 0 } else { 2 - u8::from(is_word(first) || later()) },
                length,
                key,
            ));
            (from, place) = (end as usize, place + 1);
        }
    }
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
    let (names, mut found) =
        (["ALDI Nord", "Ald", "I", "Maldita, Groupe Aldi", "Maldita"], Vec::new());
    Haystack::new((0..).zip(names), 0)
        .search(&Needle::new("Aldi"), |own| found.push((own.2, own.0)));
    assert_eq!(found, [(0, 0), (3, 1), (4, 2)]);
    assert!(!Needle::new("&").is_in("HM") && !Needle::new("中").is_in("钟"));
}
