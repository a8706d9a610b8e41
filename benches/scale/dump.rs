//! A made-up JSON dump of Wikidata's shape: ids spread over 140 million and in no order, 13,000
//! properties, 100,000 types in a hierarchy, and labels of some 60 characters.

use std::io::Write;

use fastrand::Rng;

const IDS: u64 = 140_000_000;
const PROPERTIES: u32 = 13_000;
pub const TYPES: u64 = 100_000;
/// The types of one family have the same usual properties.
const FAMILIES: usize = 40;

/// The id of the item at this place. The first places are the classes, and place 0 is their root.
pub fn id(place: u64) -> u64 {
    1 + place * 86_028_121 % IDS
}

/// A number below `end`, small ones being far likelier.
fn skewed(rng: &mut Rng, end: u64) -> u64 {
    (end as f64).powf(rng.f64()) as u64 - 1
}

/// The word of this rank.
pub fn word(rank: u64) -> String {
    let mut rng = Rng::with_seed(rank);
    (0..rng.usize(3..=4 + rank.max(1).ilog2() as usize / 2)).map(|_| rng.lowercase()).collect()
}

fn statement(line: &mut Vec<u8>, property: u32, datatype: &str, value: [&str; 3]) {
    let mut digits = itoa::Buffer::new();
    let start = [
        "\"P",
        digits.format(property),
        r#"":[{"mainsnak":{"snaktype":"value","datavalue":{"value":"#,
    ];
    let end = [r#"},"datatype":""#, datatype, r#""},"rank":"normal"}],"#];
    start
        .into_iter()
        .chain(value)
        .chain(end)
        .for_each(|part| line.extend_from_slice(part.as_bytes()));
}

fn link(line: &mut Vec<u8>, property: u32, place: u64) {
    statement(
        line,
        property,
        "wikibase-item",
        [r#"{"id":"Q"#, itoa::Buffer::new().format(id(place)), "\"}"],
    );
}

/// Each item has a type, most of the eight properties that are usual for it, and four others.
/// Every second property links items.
pub fn write(items: u64, out: &mut impl Write) -> std::io::Result<()> {
    let (mut rng, mut line, mut properties) = (Rng::with_seed(1), Vec::new(), Vec::new());
    let words = Vec::from_iter((0..200_000).map(word));
    let property = |rng: &mut Rng| 300 + skewed(rng, PROPERTIES.into()) as u32;
    let usual = Vec::from_iter((0..FAMILIES).map(|_| [(); 8].map(|()| property(&mut rng))));
    for place in 0..items {
        write!(line, r#"{{"id":"Q{}","labels":{{"en":{{"value":"{place:x}"#, id(place))?;
        for _ in 0..rng.u8(2..16) {
            line.push(b' ');
            line.extend_from_slice(words[skewed(&mut rng, words.len() as u64) as usize].as_bytes());
        }
        line.extend_from_slice(br#""}},"claims":{"#);
        let class = skewed(&mut rng, TYPES);
        link(&mut line, 31, class);
        if (1..TYPES).contains(&place) {
            link(&mut line, 279, rng.u64(..place.div_ceil(2)));
        }
        properties
            .extend(usual[class as usize % FAMILIES].into_iter().filter(|_| rng.u8(..100) < 95));
        properties.extend([(); 4].map(|()| property(&mut rng)));
        properties.sort_unstable();
        properties.dedup();
        for own in properties.drain(..) {
            match own % 2 {
                0 => link(&mut line, own, skewed(&mut rng, items)),
                _ => statement(
                    &mut line,
                    own,
                    "external-id",
                    ["\"", itoa::Buffer::new().format(rng.u32(..)), "\""],
                ),
            }
        }
        line.pop();
        line.extend_from_slice(b"}}\n");
        if line.len() > 1 << 20 {
            out.write_all(&line)?;
            line.clear();
        }
    }
    out.write_all(&line)
}
