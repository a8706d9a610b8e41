//! Regenerates `brands.tsv` and `usernames.tsv` from an unpacked `name-suggestion-index` npm package.
//!
//! Usage: `cargo run --example make_sample -- PACKAGE_DIR`

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

use implicata::model::ItemId;
use serde_json::Value;

/// Where the package keeps each property, in order of property number.
const FIELDS: [(&str, &str); 16] = [
    ("P856", "/identities/website"),
    ("P2002", "/identities/twitter"),
    ("P2003", "/identities/instagram"),
    ("P2013", "/identities/facebook"),
    ("P2397", "/identities/youtube"),
    ("P2984", "/identities/snapchat"),
    ("P3185", "/identities/vk"),
    ("P3579", "/identities/weibo"),
    ("P3836", "/identities/pinterest"),
    ("P4264", "/identities/linkedin"),
    ("P7085", "/identities/tiktok"),
    ("P7650", "/identities/weixin"),
    ("P11245", "/identities/youtubeHandle"),
    ("P11707", "/urlMatchPatterns"),
    ("P11892", "/identities/threads"),
    ("P12454", "/locationInfoWebsites"),
];

/// The properties whose values are kept.
const USERNAMES: [&str; 8] =
    ["P2002", "P2003", "P2013", "P2984", "P3836", "P7085", "P11245", "P11892"];

fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(values) => !values.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let package = PathBuf::from(std::env::args().nth(1).ok_or("name the package directory")?);
    let read = |path| -> Result<Value, Box<dyn Error>> {
        Ok(serde_json::from_slice(&std::fs::read(package.join(path))?)?)
    };
    let (index, wikidata) = (read("dist/json/nsi.json")?, read("dist/wikidata/wikidata.json")?);
    let brands: BTreeSet<ItemId> =
        (index["nsi"].as_object().ok_or("nsi.json has no categories")?)
            .iter()
            .filter(|(path, _)| path.starts_with("brands/"))
            .flat_map(|(_, category)| category["items"].as_array().into_iter().flatten())
            .filter_map(|item| ItemId::from_id(item["tags"]["brand:wikidata"].as_str()?))
            .collect();

    let mut items = String::from("item\tlabel\tattributes\n");
    let mut usernames = format!("item\t{}\n", USERNAMES.join("\t"));
    for brand in brands {
        let entry = &wikidata["wikidata"][brand.to_string()];
        if is_filled(entry) {
            let label = entry["label"].as_str().unwrap_or_default().replace(char::is_control, " ");
            let has = FIELDS.iter().filter(|(_, path)| entry.pointer(path).is_some_and(is_filled));
            writeln!(
                items,
                "{brand}\t{label}\t{}",
                Vec::from_iter(has.map(|own| own.0)).join(" ")
            )?;
            let kept = FIELDS.iter().filter(|field| USERNAMES.contains(&field.0));
            let names =
                kept.map(|field| entry.pointer(field.1).and_then(Value::as_str).unwrap_or(""));
            let names = Vec::from_iter(names).join("\t");
            if !names.trim().is_empty() {
                writeln!(usernames, "{brand}\t{}", names.trim_end())?;
            }
        }
    }
    let cache = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("cache");
    std::fs::write(cache.join("brands.tsv"), items)?;
    Ok(std::fs::write(cache.join("usernames.tsv"), usernames)?)
}
