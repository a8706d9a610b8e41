//! Telling a dump's syntax from its start.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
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
            [b'<', ..] | [b'_', b':', ..] => {
                let line = str::from_utf8(first).unwrap_or_default();
                // AMIE's files have three fields too, with any names and often no full stop.
                let is_tabular = line.split('\t').count() >= 3 && !line.ends_with(['.', ';', ',']);
                match triple(line) {
                    Some((_, predicate, ..)) if predicate.contains(':') => Some(Self::NTriples),
                    _ if is_tabular => None,
                    _ => (keyword(b"<http") || keyword(b"<urn:") || keyword(b"_:"))
                        .then_some(Self::Turtle),
                }
            }
            _ => None,
        }
    }
}

/// An IRI without its brackets, or a blank node, and what follows it.
fn node(text: &str) -> Option<(&str, &str)> {
    let (node, rest) = match text.strip_prefix('<') {
        Some(iri) => memchr::memchr2(b'>', b'<', iri.as_bytes())
            .and_then(|end| Some((&iri[..end], iri[end..].strip_prefix('>')?)))?,
        None if text.starts_with("_:") => {
            text.split_at(text.find([' ', '\t']).or(text.rfind('.'))?)
        }
        None => return None,
    };
    Some((node, rest.trim_ascii_start()))
}

/// What kind of term the object of a triple is.
#[derive(Clone, Copy)]
pub(super) enum Term<'a> {
    Node,
    /// A text in this language.
    Tagged(&'a str),
    /// A literal of this datatype, which is empty for a plain one.
    Typed(&'a str),
}

/// The subject, predicate and object of a line of N-Triples. A literal is given as its escaped text.
pub(super) fn triple(line: &str) -> Option<(&str, &str, &str, Term<'_>)> {
    let (subject, rest) = node(line)?;
    let (predicate, rest) = node(rest)?;
    let (object, kind, rest) = match rest.strip_prefix('"') {
        None => node(rest).map(|(object, rest)| (object, Term::Node, rest))?,
        Some(literal) => {
            let mut end = 0;
            while let Some(found) = memchr::memchr2(b'"', b'\\', literal.as_bytes().get(end..)?)
                .map(|at| end + at)
                .filter(|&at| literal.as_bytes()[at] == b'\\')
            {
                end = found + 2;
            }
            end += memchr::memchr(b'"', &literal.as_bytes()[end..])?;
            let (text, rest) = (&literal[..end], &literal[end + 1..]);
            match (rest.strip_prefix('@'), rest.strip_prefix("^^")) {
                (Some(tagged), _) => tagged
                    .split_at_checked(tagged.find([' ', '\t', '.'])?)
                    .map(|(tag, rest)| (text, Term::Tagged(tag), rest))?,
                (_, Some(typed)) => {
                    node(typed).map(|(own, rest)| (text, Term::Typed(own), rest))?
                }
                _ => (text, Term::Typed(""), rest),
            }
        }
    };
    let after = rest.trim_ascii_start().strip_prefix('.')?.trim_ascii_start();
    (after.is_empty() || after.starts_with('#')).then_some((subject, predicate, object, kind))
}
