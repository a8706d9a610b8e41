//! Dates and quantities on one side of a bound, such as `P569<1900`.

use super::{Date, PropertyId, Value};

/// "Has a date or a quantity of this property on this side of the bound."
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Range {
    /// The property.
    pub property: PropertyId,
    /// Whether the values lie below the bound, rather than above it.
    pub is_below: bool,
    /// Whether the bound itself is in the range.
    pub is_inclusive: bool,
    /// A number or a date. A whole number is also a year.
    bound: Box<str>,
}

impl Range {
    /// Reads the notation, turning the name into a property with `resolve`.
    pub(crate) fn parse(text: &str, resolve: impl Fn(&str) -> Option<PropertyId>) -> Option<Self> {
        let text = text.replace('≤', "<=").replace('≥', ">=");
        let (property, rest) = text.split_at(text.rfind(['<', '>'])?);
        let (is_inclusive, bound) = (rest[1..].starts_with('='), rest[1..].trim_start_matches('='));
        let (bound, is_below) = (bound.trim(), rest.starts_with('<'));
        let bound = Value::amount(bound).or_else(|| Date::parse(bound).map(Value::Date))?;
        let (property, bound) = (resolve(property.trim())?, bound.to_string().into());
        Some(Self { property, is_below, is_inclusive, bound })
    }

    pub(crate) fn sign(&self) -> &'static str {
        [[">", ">="], ["<", "<="]][usize::from(self.is_below)][usize::from(self.is_inclusive)]
    }

    pub(crate) fn bound(&self) -> &str {
        &self.bound
    }

    pub(crate) fn amount(&self) -> Option<f64> {
        self.bound.parse().ok()
    }

    /// The first day above the cut, numbered as in [`Date::days`]. `<=1900` includes all of 1900.
    pub(crate) fn day(&self) -> Option<i64> {
        Some(Date::parse(&self.bound)?.days()[usize::from(self.is_below == self.is_inclusive)])
    }

    /// Whether `value` lies in the range. It is unknown for a date that is too coarse to tell.
    pub fn contains(&self, value: &Value) -> Option<bool> {
        let is_below = match (value, self.day(), self.amount()) {
            (Value::Date(date), Some(cut), _) => match date.days() {
                [first, end] if first < cut && cut < end => return None,
                [first, _] => first < cut,
            },
            (Value::Amount(amount), _, Some(bound)) => match amount.parse::<f64>().ok()? {
                amount if amount == bound => return Some(self.is_inclusive),
                amount => amount < bound,
            },
            _ => return Some(false),
        };
        Some(is_below == self.is_below)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_in_a_range_only_with_all_that_it_may_mean() {
        for (range, date, expected) in [
            ("P1<1900", "T1899-12-31/11", Some(true)),
            ("P1<1900", "T1900/9", Some(false)),
            ("P1<=1900", "T1900-12-31/11", Some(true)),
            ("P1>1900", "T1900-12-31/11", Some(false)),
            ("P1>=1900", "T1900/9", Some(true)),
            ("P1<1900-06", "T1900/9", None),
            ("P1<1900", "T1895/8", Some(true)),
            ("P1<1900", "T1850/7", None),
            ("P1<=1900", "T1900/7", Some(true)),
            ("P1>=1950", "T2000/7", None),
            ("P1<-400", "T-500/7", Some(true)),
            ("P1>=1000", "N1000", Some(true)),
            ("P1>1000", "N1000.0", Some(false)),
            ("P1<0.5", "N-2", Some(true)),
            ("P1<1900", "S12", Some(false)),
        ] {
            let value = Value::from_tagged(date).unwrap();
            assert_eq!(
                Range::parse(range, PropertyId::parse).unwrap().contains(&value),
                expected,
                "{range} {date}"
            );
        }
    }
}
