//! Telling a dump's syntax from its start.

use super::ntriples;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::source) enum Syntax {
    /// An entity on each line, perhaps inside `[` and `]`.
    JsonLines,
    /// Any other JSON, such as an indented reply of the API.
    Json,
    NTriples,
    Turtle,
}

impl Syntax {
    /// None if it is not JSON or RDF.
    pub fn of(start: &[u8]) -> Option<Self> {
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
        let lines = start
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.trim_ascii().is_empty() && line[0] != b'#');
        let mut lines = lines.take(100).peekable();
        let first = lines.peek()?.trim_ascii();
        let keyword = |word: &[u8]| {
            first.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        match first {
            [b'{', ..] | [b'['] | [b'[', b'{' | b']' | b' ', ..] => {
                lines.next_if(|line| line.trim_ascii() == b"[");
                let whole =
                    lines.next().is_some_and(|line| line.starts_with(b"{") && line.contains(&b'"'));
                let continued = lines
                    .next()
                    .is_some_and(|line| line.starts_with(b" ") || line.starts_with(b"\""));
                Some(if whole && !continued { Self::JsonLines } else { Self::Json })
            }
            _ if keyword(b"@prefix")
                || keyword(b"@base")
                || keyword(b"prefix ")
                || keyword(b"base <") =>
            {
                Some(Self::Turtle)
            }
            [b'<', b'h', b't', b't', b'p', ..] | [b'_', b':', ..] => {
                let is_triple =
                    str::from_utf8(first).is_ok_and(|line| ntriples::triple(line).is_some());
                Some(if is_triple { Self::NTriples } else { Self::Turtle })
            }
            _ => None,
        }
    }
}
