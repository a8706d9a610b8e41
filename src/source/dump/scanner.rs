//! Walking through JSON, and passing over what is not wanted at the speed of memory.
//!
//! Most of an entity is never used. A first pass marks the quotes and the brackets outside strings,
//! 64 bytes at a time, as simdjson does (Langdale and Lemire, 2019). It proves that strings and
//! brackets are balanced, so a cut line fails. A part that is skipped is checked no further, since
//! a bad number in it cannot change a result.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// What is wrong, and at which byte.
#[derive(Debug)]
pub(super) struct Error(pub &'static str, pub usize);

pub(super) type Result<T> = std::result::Result<T, Error>;

/// One bit for each of 64 bytes.
struct Marks {
    quotes: u64,
    backslashes: u64,
    opening: u64,
    closing: u64,
    /// How many brackets are open before these bytes.
    depth: i32,
    /// No fewer than this are open anywhere in them.
    least: i32,
}

/// A text whose strings and brackets are balanced.
pub(super) struct Index<'a> {
    text: &'a str,
    marks: Vec<Marks>,
}

#[inline(always)]
fn mark<S: Simd>(simd: S, text: &[u8], marks: &mut Vec<Marks>) -> bool {
    const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
    let ((blocks, rest), mut last) = (text.as_chunks::<64>(), [b' '; 64]);
    last[..rest.len()].copy_from_slice(rest);
    let (mut is_escaped, mut in_string, mut depth, mut squares) = (0u64, 0u64, 0i32, 0i32);
    for block in blocks.iter().chain([&last]) {
        let bytes = u8x64::from_slice(simd, block);
        let backslashes = bytes.simd_eq(b'\\').to_bitmask();
        // Subtracting carries through each run of backslashes, and flips every second bit of it.
        let starts = backslashes & !is_escaped;
        let escaping = ((starts << 1) | ODD).wrapping_sub(starts) ^ ODD;
        let quotes = bytes.simd_eq(b'"').to_bitmask() & !(escaping ^ (backslashes | is_escaped));
        is_escaped = (escaping & backslashes) >> 63;
        let inside = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, shift| bits ^ (bits << shift))
            ^ in_string;
        in_string = ((inside as i64) >> 63) as u64;
        let (open_square, close_square) = (
            bytes.simd_eq(b'[').to_bitmask() & !inside,
            bytes.simd_eq(b']').to_bitmask() & !inside,
        );
        let opening = bytes.simd_eq(b'{').to_bitmask() & !inside | open_square;
        let closing = bytes.simd_eq(b'}').to_bitmask() & !inside | close_square;
        let least = depth - closing.count_ones() as i32;
        marks.push(Marks { quotes, backslashes, opening, closing, depth, least });
        depth = least + opening.count_ones() as i32;
        squares += open_square.count_ones() as i32 - close_square.count_ones() as i32;
    }
    in_string == 0 && depth == 0 && squares == 0
}

impl<'a> Index<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut marks = Vec::with_capacity(text.len() / 64 + 1);
        match dispatch!(Level::new(), simd => mark(simd, text.as_bytes(), &mut marks)) {
            true => Ok(Self { text, marks }),
            false => Err(Error("a string or a bracket is still open", text.len())),
        }
    }

    pub fn scanner(&'a self) -> Scanner<'a> {
        Scanner { index: self, at: 0 }
    }
}

/// A place in JSON. Reading a value moves it past that, and a copy can read the value again.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    index: &'a Index<'a>,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn error<T>(&self, problem: &'static str) -> Result<T> {
        Err(Error(problem, self.at))
    }

    /// The first byte of what comes next.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.index.text.as_bytes().get(self.at)? {
                ..=b' ' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        if self.peek() != Some(byte) {
            return false;
        }
        self.at += 1;
        true
    }

    /// Moves past the rest of a string, and says whether it has an escape.
    #[inline(always)]
    fn close_string(&mut self) -> Result<bool> {
        let (mut block, mut ahead, mut escapes) = (self.at / 64, u64::MAX << (self.at % 64), 0);
        while let Some(marks) = self.index.marks.get(block) {
            let quotes = marks.quotes & ahead;
            escapes |= marks.backslashes & ahead & (quotes ^ quotes.wrapping_sub(1));
            if quotes != 0 {
                self.at = block * 64 + quotes.trailing_zeros() as usize + 1;
                return Ok(escapes != 0);
            }
            (block, ahead) = (block + 1, u64::MAX);
        }
        self.error("a string is not closed")
    }

    #[inline(always)]
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        if !self.take(b'"') {
            return self.error("a string was expected");
        }
        let start = self.at;
        match self.close_string()? {
            false => Ok(self.index.text[start..self.at - 1].into()),
            true => self.unescaped(start - 1).map(Cow::Owned),
        }
    }

    #[cold]
    fn unescaped(&self, start: usize) -> Result<String> {
        serde_json::from_str(&self.index.text[start..self.at])
            .or(self.error("a string has a bad escape"))
    }

    /// Moves past the next value, and gives its text.
    pub fn skip(&mut self) -> Result<&'a str> {
        let (_, start) = (self.peek(), self.at);
        self.pass().map(|()| &self.index.text[start..self.at])
    }

    #[inline(always)]
    fn pass(&mut self) -> Result<()> {
        match self.peek() {
            Some(b'"') => {
                self.at += 1;
                self.close_string().map(drop)
            }
            Some(b'{' | b'[') => self.skip_brackets(),
            _ => {
                let is_scalar = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                let length =
                    self.index.text.as_bytes()[self.at..].iter().take_while(is_scalar).count();
                self.at += length;
                if length == 0 { self.error("a value was expected") } else { Ok(()) }
            }
        }
    }

    fn skip_brackets(&mut self) -> Result<()> {
        let (first, mut ahead) = (self.at / 64, u64::MAX << (self.at % 64));
        // The depth counts from the opening bracket. `outside` is what lies around that.
        let (mut depth, mut outside) = (0, None);
        for (marks, block) in self.index.marks[first..].iter().zip(first..) {
            if block > first {
                let outside = *outside.get_or_insert(marks.depth - depth);
                if marks.least > outside {
                    continue;
                }
                depth = marks.depth - outside;
            }
            let mut brackets =
                (marks.opening | marks.closing) & std::mem::replace(&mut ahead, u64::MAX);
            while brackets != 0 {
                let bit = brackets.trailing_zeros();
                depth += (marks.opening >> bit & 1) as i32 * 2 - 1;
                if depth == 0 {
                    self.at = block * 64 + bit as usize + 1;
                    return Ok(());
                }
                brackets &= brackets - 1;
            }
        }
        self.error("a bracket is not closed")
    }

    /// Moves past the next value, and gives a scanner that can still read it.
    #[inline(always)]
    pub fn defer(&mut self) -> Result<Self> {
        let before = *self;
        self.pass().map(|()| before)
    }

    pub fn number(&mut self) -> Result<f64> {
        self.skip()?.parse().or(self.error("a number was expected"))
    }

    /// Reads the parts of an object or an array up to `closing`.
    #[inline(always)]
    fn parts(&mut self, closing: u8, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.take(closing) {
            return Ok(());
        }
        loop {
            read(self)?;
            if !self.take(b',') {
                return if self.take(closing) {
                    Ok(())
                } else {
                    self.error("a comma was expected")
                };
            }
        }
    }

    /// Calls `read` for each element, which must move past it.
    #[inline(always)]
    pub fn array(&mut self, read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.take(b'[') { self.parts(b']', read) } else { self.error("an array was expected") }
    }

    /// Calls `read` with each key, and skips the value unless that has read it. PHP writes an
    /// empty object as `[]`.
    #[inline(always)]
    pub fn object(
        &mut self,
        mut read: impl FnMut(&mut Self, Cow<'a, str>) -> Result<()>,
    ) -> Result<()> {
        if !self.take(b'{') {
            let is_empty = self.take(b'[') && self.take(b']');
            return if is_empty { Ok(()) } else { self.error("an object was expected") };
        }
        self.parts(b'}', |own| {
            let key = own.string()?;
            if !own.take(b':') {
                return own.error("a colon was expected");
            }
            let (_, before) = (own.peek(), own.at);
            read(own, key)?;
            if own.at == before { own.pass() } else { Ok(()) }
        })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Map, Value};

    use super::*;

    fn text(rng: &mut Rng) -> String {
        let length = if rng.u8(..8) == 0 { 150 } else { 6 };
        (0..rng.usize(..length))
            .map(|_| rng.choice("\\\\\\\"\"{}[],: aé\n😀".chars().collect::<Vec<_>>()).unwrap())
            .collect()
    }

    fn value(rng: &mut Rng, depth: u8) -> Value {
        match rng.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => text(rng).into(),
            1 => (f64::from(rng.i16(..)) / 4.0).into(),
            2 => Value::Null,
            3 | 4 => (0..rng.u8(..5)).map(|_| value(rng, depth - 1)).collect(),
            _ => (0..rng.u8(..5)).map(|_| (text(rng), value(rng, depth - 1))).collect(),
        }
    }

    /// Reads some parts step by step, and skips the others for serde_json to read.
    fn read(scanner: &mut Scanner, rng: &mut Rng) -> Result<Value> {
        let (mut elements, mut entries) = (Vec::new(), Map::new());
        match scanner.peek().filter(|_| rng.u8(..3) > 0) {
            Some(b'"') => Ok(scanner.string()?.into()),
            Some(b'[') => scanner
                .array(|own| read(own, rng).map(|own| elements.push(own)))
                .map(|()| elements.into()),
            Some(b'{') => scanner
                .object(|own, key| read(own, rng).map(|own| _ = entries.insert(key.into(), own)))
                .map(|()| entries.into()),
            _ => serde_json::from_str(scanner.skip()?).or(scanner.error("serde_json refuses it")),
        }
    }

    #[test]
    fn agrees_with_serde_json_on_whole_cut_and_mangled_text() {
        let mut rng = Rng::with_seed(21);
        for round in 0..3000 {
            let whole = Value::from(vec![value(&mut rng, 4)]);
            let whole = if round % 2 == 0 { whole.to_string() } else { format!("{whole:#}") };
            let at = whole.floor_char_boundary(rng.usize(..whole.len()));
            let mut mangled = whole.clone();
            match rng.choice("\\\"{}[],:1".chars().collect::<Vec<_>>()).filter(|_| rng.bool()) {
                Some(sign) => mangled.insert(at, sign),
                None => _ = mangled.remove(at),
            }
            assert!(at == 0 || Index::new(&whole[..at]).is_err(), "{}", &whole[..at]);
            for text in [&whole, &mangled] {
                let ours = Index::new(text).ok().and_then(|index| {
                    let mut scanner = index.scanner();
                    read(&mut scanner, &mut rng).ok().filter(|_| scanner.peek().is_none())
                });
                let theirs = serde_json::from_str::<Value>(text);
                // A control character is the one fault that only serde_json minds.
                if !theirs
                    .as_ref()
                    .is_err_and(|error| error.to_string().contains("control character"))
                {
                    assert_eq!(ours, theirs.ok(), "{text}");
                }
            }
        }
    }
}
