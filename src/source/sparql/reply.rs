//! Reading replies that prove themselves whole.

use serde_json::Value;

/// The word that a subquery sends once it has read everything.
pub(super) const DONE: &str = "Done";

/// JSON, allowing the raw control characters that the services sometimes leave in strings.
pub(super) fn json(body: &[u8]) -> Option<Value> {
    let clean: Vec<u8> = body.iter().map(|&byte| byte.max(b' ')).collect();
    serde_json::from_str(&String::from_utf8_lossy(&clean)).ok()
}

/// The distinct words of a reply to `words.rq`, sorted, if they are as many as it counted and the full stop is there.
pub(super) fn words(body: &[u8]) -> Option<Vec<String>> {
    let reply = json(body)?;
    let [row] = &reply.pointer("/results/bindings")?.as_array()?[..] else { return None };
    let [count, text] = ["count", "words"].map(|name| row[name]["value"].as_str());
    let mut words = Vec::from_iter(text?.split(' '));
    (words.len() == count?.parse::<usize>().ok()?).then_some(())?;
    words.sort_unstable();
    words.dedup();
    words.remove(words.binary_search(&".").ok()?);
    Some(words.into_iter().map(str::to_owned).collect())
}

/// The words of a reply to `items.rq` or `page.rq` that asked for `most` and for [`DONE`].
/// An engine that `may_stop` at the limit need not have come to the end.
pub(super) fn listed(body: &[u8], most: usize, may_stop: bool) -> Option<Vec<String>> {
    let mut words = words(body)?;
    let count = words.len();
    words.retain(|word| word != DONE);
    let is_whole = words.len() < count || may_stop && count > most;
    words.truncate(most);
    is_whole.then_some(words)
}

/// A text that was encoded in order to be part of a word.
pub(super) fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}

pub(super) fn boolean(body: &[u8]) -> Option<bool> {
    let reply = json(body)?;
    // Older versions of Virtuoso answer with a row.
    reply["boolean"].as_bool().or(reply.pointer("/results/bindings/0/__ASK_RETVAL").map(|_| true))
}

/// The reply of the Action API, unless it reports an error.
pub(super) fn api(body: &[u8]) -> Option<Value> {
    json(body).filter(|reply| reply.get("error").is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(count: usize, words: &str) -> Vec<u8> {
        format!(r#"{{"results":{{"bindings":[{{"count":{{"value":"{count}"}},"words":{{"value":"{words}"}}}}]}}}}"#).into()
    }

    #[test]
    fn words_must_match_their_count_and_come_to_an_end() {
        assert_eq!(words(&reply(3, "Q1 .\u{1}Q2")).unwrap(), ["Q1", "Q2"]);
        assert_eq!(words(&reply(4, "Q1 . Q2")), None);
        assert_eq!(words(&reply(2, "Q1 Q2")), None);
        assert_eq!(words(br#"{"results":{"bindings":[]}}"#), None);
    }

    #[test]
    fn a_listing_is_done_or_has_reached_its_limit() {
        assert_eq!(listed(&reply(3, "Done Q1 ."), 2, true).unwrap(), ["Q1"]);
        assert_eq!(listed(&reply(3, "Q1 Q2 ."), 2, true), None);
        assert_eq!(listed(&reply(4, "Q1 Q2 Q3 ."), 2, true).unwrap(), ["Q1", "Q2"]);
        assert_eq!(listed(&reply(4, "Q1 Q2 Q3 ."), 2, false), None);
    }
}
