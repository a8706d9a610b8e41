//! Wikimedia sites, which JSON names by id and RDF by address.

/// The address by which RDF names a Wikimedia site.
pub(super) fn site_url(site: &str) -> Result<String, String> {
    let unknown =
        || format!("{site:?} is no Wikimedia site. Give an id such as enwiki or commonswiki");
    const FAMILIES: [&str; 7] = [
        "wikisource",
        "wikiquote",
        "wikivoyage",
        "wikibooks",
        "wikinews",
        "wikiversity",
        "wiktionary",
    ];
    let host = match site.strip_suffix("wiki") {
        Some(name @ ("commons" | "species" | "meta" | "outreach" | "wikimania" | "foundation")) => {
            format!("{name}.wikimedia")
        }
        Some(name @ ("wikidata" | "mediawiki" | "wikifunctions")) => format!("www.{name}"),
        Some("sources") => "wikisource".into(),
        Some("be_x_old") => "be-tarask.wikipedia".into(),
        Some(language) => format!("{language}.wikipedia"),
        None => FAMILIES
            .iter()
            .find_map(|family| Some(format!("{}.{family}", site.strip_suffix(family)?)))
            .ok_or_else(unknown)?,
    };
    (!host.starts_with('.'))
        .then(|| format!("https://{}.org/", host.replace('_', "-")))
        .ok_or_else(unknown)
}
