//! A small Wikibase, written both as JSON and as full RDF.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::endpoint::{Endpoint, PREFIXES};
use super::sandbox::Sandbox;

const MORE_PREFIXES: &str = "
    PREFIX psv: <http://www.wikidata.org/prop/statement/value/>
    PREFIX pqv: <http://www.wikidata.org/prop/qualifier/value/>
    PREFIX pr: <http://www.wikidata.org/prop/reference/>
    PREFIX prov: <http://www.w3.org/ns/prov#>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
    PREFIX s: <http://www.wikidata.org/entity/statement/>
";

/// Statements, each written like `Q1 P26 Q2 P580=1990-05-00/10 deprecated inferred`. A value is an
/// item, a number, a date with its precision, or else a text. A Julian date is followed by `/J/`
/// and the Gregorian one.
#[derive(Default)]
pub struct Wiki(pub Vec<String>);

/// A value as a JSON snak, as an RDF term, and as an RDF value node if it has one.
fn forms(value: &str) -> (Value, String, Option<String>) {
    let snak = |datatype, value| json!({"snaktype": "value", "datatype": datatype, "datavalue": {"value": value}});
    match Vec::from_iter(value.split('/'))[..] {
        [id] if id.starts_with('Q') => {
            (snak("wikibase-item", json!({"id": id})), format!("wd:{id}"), None)
        }
        [amount] if amount.parse::<f64>().is_ok() => (
            snak("quantity", json!({"amount": format!("+{amount}")})),
            format!("\"{amount}\"^^xsd:decimal"),
            None,
        ),
        [date, precision, ref julian @ ..] => {
            let calendar = if julian.is_empty() { "Q1985727" } else { "Q1985786" };
            let term = format!(
                "\"{}T00:00:00Z\"^^xsd:dateTime",
                julian.last().unwrap_or(&date).replace("-00", "-01")
            );
            let time = json!({
                "time": format!("+{date}T00:00:00Z"), "precision": precision.parse::<u8>().unwrap(),
                "calendarmodel": format!("http://www.wikidata.org/entity/{calendar}"),
            });
            let node = format!(
                "[ wikibase:timeValue {term} ; wikibase:timePrecision {precision} ; wikibase:timeCalendarModel wd:{calendar} ]"
            );
            (snak("time", time), term, Some(node))
        }
        _ => (snak("external-id", json!(value)), json!(value).to_string(), None),
    }
}

impl Wiki {
    pub fn add(&mut self, statements: &str) {
        self.0.extend(statements.split(';').map(|own| own.trim().to_owned()));
    }

    pub fn json(&self) -> String {
        let mut items = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for words in self.0.iter().map(|own| Vec::from_iter(own.split(' '))) {
            let rank = if words.contains(&"deprecated") { "deprecated" } else { "normal" };
            let mut statement = json!({"mainsnak": forms(words[2]).0, "rank": rank});
            for (qualifier, value) in words.iter().filter_map(|word| word.split_once('=')) {
                statement["qualifiers"][qualifier] = json!([forms(value).0]);
            }
            if words.contains(&"inferred") {
                statement["references"] = json!([{"snaks": {"P3452": [forms("Q1").0]}}]);
            }
            items.entry(words[0]).or_default().entry(words[1]).or_default().push(statement);
        }
        let entity = |(id, claims)| {
            let labels = json!({"en": {"value": format!("item {id}")}});
            format!("{}\n", json!({"type": "item", "id": id, "labels": labels, "claims": claims}))
        };
        items.into_iter().map(entity).collect()
    }

    pub fn turtle(&self) -> String {
        let mut turtle = String::from(MORE_PREFIXES);
        for (place, words) in self.0.iter().map(|own| Vec::from_iter(own.split(' '))).enumerate() {
            let (item, property, (_, term, node)) = (words[0], words[1], forms(words[2]));
            turtle += &format!(
                "wd:{item} rdfs:label \"item {item}\"@en ; p:{property} s:{item}-{place} .\n"
            );
            let mut parts = vec![format!("ps:{property} {term}")];
            parts.extend(node.map(|node| format!("psv:{property} {node}")));
            if words.contains(&"deprecated") {
                parts.push("wikibase:rank wikibase:DeprecatedRank".into());
            } else {
                turtle += &format!("wd:{item} wdt:{property} {term} .\n");
                parts.push("wikibase:rank wikibase:NormalRank ; a wikibase:BestRank".into());
            }
            for (qualifier, (_, term, node)) in words
                .iter()
                .filter_map(|word| word.split_once('='))
                .map(|own| (own.0, forms(own.1)))
            {
                parts.push(format!("pq:{qualifier} {term}"));
                parts.extend(node.map(|node| format!("pqv:{qualifier} {node}")));
            }
            parts.extend(
                words
                    .contains(&"inferred")
                    .then(|| "prov:wasDerivedFrom [ pr:P3452 wd:Q1 ]".into()),
            );
            turtle += &format!("s:{item}-{place} {} .\n", parts.join(" ; "));
        }
        turtle
    }

    /// An endpoint, and a sandbox with the snapshots `json` and `rdf` of the whole wiki.
    pub fn serve(&self) -> (Endpoint, Sandbox) {
        let endpoint = Endpoint::turtle(&self.turtle());
        let sandbox = Sandbox::with_endpoint(&endpoint.url);
        sandbox.write("dump.json", self.json());
        sandbox.write("dump.ttl", format!("{}{}", PREFIXES.trim(), self.turtle()));
        sandbox.ok("import dump.json -o json");
        sandbox.ok("import dump.ttl -o rdf");
        (endpoint, sandbox)
    }
}

/// 40 married couples, of which Q101, Q103, Q105 and Q107 do not say so. Everyone lives in one of four
/// towns in two countries, and all but Q110 and Q111 state the country.
pub fn couples() -> Wiki {
    let mut wiki = Wiki::default();
    for n in 100..180 {
        wiki.add(&format!("Q{n} P31 Q5; Q{n} P131 Q{}", 10 + n % 4));
        if ![101, 103, 105, 107].contains(&n) {
            wiki.add(&format!("Q{n} P26 Q{}", n ^ 1));
        }
        if ![110, 111].contains(&n) {
            wiki.add(&format!("Q{n} P17 Q{}", 20 + n % 2));
        }
    }
    wiki.add("Q10 P17 Q20; Q11 P17 Q21; Q12 P17 Q20; Q13 P17 Q21; Q20 P31 Q6256; Q21 P31 Q6256");
    wiki
}

/// The entries of a worklist as `item attribute value`, sorted.
pub fn entries(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let text = |entry: &Value, field| entry[field].as_str().unwrap_or("-").to_owned();
    let line = |entry| ["item", "attribute", "value"].map(|field| text(entry, field)).join(" ");
    let report = sandbox.json(&format!("missing {arguments}"));
    let mut lines = Vec::from_iter(report["missing"].as_array().unwrap().iter().map(line));
    lines.sort();
    lines
}
