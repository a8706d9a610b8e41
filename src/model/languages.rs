//! Which label to show, of those in several languages.

/// MediaWiki's fallbacks, as the language that is fallen back on and those that do. A variant such
/// as `de-ch` also falls back on its language.
const FALLBACKS: &[(&str, &str)] = &[
    ("ar", "arz"),
    ("bn", "bpy"),
    ("da", "jut kl"),
    ("de", "bar dsb frr gsw hsb ksh lb nds pdc pdt pfl sli stq vmf"),
    ("es", "an arn ay cbk-zam gn lad nah qu"),
    ("et", "liv vep vro"),
    ("fa", "bcc bqi glk mzn"),
    ("fi", "fit vot"),
    ("fr", "bm ff frc frp ht ln mg pcd sg ty wa wo"),
    ("gsw", "als"),
    ("he", "yi"),
    ("hi", "anp mai sa"),
    ("id", "ace bjn bug jv min su"),
    ("it", "egl eml fur lij lmo nap pms rgn scn vec"),
    ("jv", "map-bms"),
    ("ka", "xmf"),
    ("kk-cyrl", "kk"),
    ("kn", "tcy"),
    ("ku-latn", "ku"),
    ("lt", "sgs"),
    ("lv", "ltg"),
    ("ms", "dtp"),
    ("nb", "nn no"),
    ("nl", "li nds-nl srn vls zea"),
    ("pl", "csb szl"),
    ("pt", "gl mwl"),
    ("pt-br", "pt"),
    ("qu", "qug"),
    ("ro", "mo rmy ruq"),
    ("ru", "ab av ba ce cv inh koi krc kv lbe lez mhr mrj myv os sah tt udm xal"),
    ("sq", "aln"),
    ("sr-ec", "sr"),
    ("tr", "gag kiu lzz"),
    ("uk", "rue"),
    ("ur", "khw"),
    ("zh-hans", "wuu za zh zh-cn zh-hant zh-my zh-sg"),
    ("zh-hant", "gan zh-hans zh-hk zh-mo zh-tw"),
];

/// A rank fits in seven bits, beside those of the labels in any other language.
const MOST: usize = 100;

/// Language codes, the most wanted first.
#[derive(Clone, Debug)]
pub(crate) struct Languages(Vec<String>);

impl Languages {
    /// Each code of a list with commas, followed by its fallbacks. Then `mul`, and English.
    pub fn new(list: &str) -> Self {
        let mut chain = Vec::<String>::new();
        for code in list.split(',').chain(["mul", "en"]) {
            let mut pending = std::collections::VecDeque::from([code]);
            while let Some(code) = pending.pop_front() {
                if chain.len() < MOST && !chain.iter().any(|own| own == code) {
                    chain.push(code.into());
                    let listed =
                        FALLBACKS.iter().filter(|own| own.1.split(' ').any(|own| own == code));
                    pending.extend(
                        listed.map(|own| own.0).chain(code.rsplit_once('-').map(|own| own.0)),
                    );
                }
            }
        }
        Self(chain)
    }

    pub fn codes(&self) -> &[String] {
        &self.0
    }

    /// How good any text in `language` is, if that is among the wanted ones.
    pub fn preference(&self, language: &str) -> Option<u8> {
        let place = self.0.iter().position(|code| code.eq_ignore_ascii_case(language))?;
        Some((MOST + 2 - place) as u8)
    }

    /// How good a label is. Of those in other languages, one without a language is best, and then
    /// one that starts in Latin letters, which the most readers can make out.
    pub fn rank(&self, language: &str, text: &str) -> u8 {
        let is_latin = || text.starts_with(|c: char| c.is_ascii());
        self.preference(language)
            .unwrap_or_else(|| if language.is_empty() { 2 } else { is_latin().into() })
    }
}

#[test]
fn each_language_is_followed_by_its_fallbacks() {
    assert_eq!(Languages::new("pt-br").codes(), ["pt-br", "pt", "mul", "en"]);
    assert_eq!(Languages::new("als,fr").codes(), ["als", "gsw", "de", "fr", "mul", "en"]);
    assert_eq!(Languages::new("en,de-ch").codes(), ["en", "de-ch", "de", "mul"]);
}
