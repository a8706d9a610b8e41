//! Dates with Wikibase's precision.

use std::fmt;

/// A date as Wikibase's RDF gives it: in the Gregorian calendar, with a year 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Date {
    year: i64,
    month: u8,
    day: u8,
    /// Wikibase's number for it: 11 is a day, 10 a month, 9 a year, 8 a decade, and so on.
    precision: u8,
}

const DAY: u8 = 11;
const MONTH: u8 = 10;
const YEAR: u8 = 9;
const CENTURY: u8 = 7;
const MILLENNIUM: u8 = 6;

impl Date {
    /// Reads `1900`, `1900-06` or `1900-06-15`, each as precise as it is written.
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        let parts = Vec::from_iter(digits.split('-').map(|part| part.parse::<u64>().ok()));
        let part = |place: usize, most: u64| {
            let number = parts.get(place).copied().unwrap_or(Some(1))?;
            (number <= most).then_some(number.max(1) as u8)
        };
        let year = sign * parts[0].filter(|&year| year < 1 << 50 && parts.len() <= 3)? as i64;
        let precision = YEAR - 1 + parts.len() as u8;
        Some(Self { year, month: part(1, 12)?, day: part(2, 31)?, precision })
    }

    /// Reads a timestamp whose precision is not known. A first day may stand for its month or year.
    pub(crate) fn from_rdf(timestamp: &str) -> Option<Self> {
        let date = Self::parse(timestamp.split('T').next()?)?;
        let precision = match (date.month, date.day) {
            (1, 1) => YEAR,
            (_, 1) => MONTH,
            _ => DAY,
        };
        Some(Self { precision, ..date })
    }

    /// Reads a time of Wikibase's JSON, which has no year 0 and keeps the calendar of its source.
    pub(crate) fn from_json(timestamp: &str, precision: u8, is_julian: bool) -> Option<Self> {
        let mut date = Self::from_rdf(timestamp)?.with_precision(precision);
        date.year += i64::from(date.year < 0 && precision >= YEAR);
        if !is_julian || precision < DAY {
            return Some(date);
        }
        // The calendars drift apart by the leap days that the Gregorian one leaves out.
        let year = date.year - i64::from(date.month <= 2);
        let days = year.div_euclid(100) - year.div_euclid(400) - 2 + i64::from(date.day) - 1;
        let first = jiff::civil::Date::new(date.year.try_into().ok()?, date.month as i8, 1).ok()?;
        let moved = first.checked_add(jiff::Span::new().days(days)).ok()?;
        Some(Self {
            year: moved.year().into(),
            month: moved.month() as u8,
            day: moved.day() as u8,
            ..date
        })
    }

    pub(crate) fn with_precision(self, precision: u8) -> Self {
        let part = |part, least| if precision >= least { part } else { 1 };
        let (month, day) = (part(self.month, MONTH), part(self.day, DAY));
        Self { month, day, precision: precision.min(DAY), ..self }
    }

    pub(crate) fn precision(self) -> u8 {
        self.precision
    }

    pub(crate) fn year(self) -> i64 {
        self.year
    }

    /// The date without what only its precision says, as `wdt:` shows it.
    pub(crate) fn truthy(self) -> Self {
        Self::from_rdf(&self.to_string()).unwrap_or(self)
    }

    /// Its first day, and the day after its last. Days are numbered as if each month had 31.
    pub(crate) fn days(self) -> [i64; 2] {
        let day = self.year * 372 + i64::from(self.month - 1) * 31 + i64::from(self.day - 1);
        Self::period(day, self.precision)
    }

    /// The same for the date of this precision that holds `day`.
    pub(crate) fn period(day: i64, precision: u8) -> [i64; 2] {
        let length = match precision {
            DAY => 1,
            MONTH => 31,
            coarser => 372 * 10i64.pow((YEAR - coarser).into()),
        };
        // The 20th century runs from 1901 to 2000.
        let is_ordinal = matches!(precision, CENTURY | MILLENNIUM) && day >= 372;
        let shift = if is_ordinal { 372 } else { 0 };
        let first = (day - shift).div_euclid(length) * length + shift;
        [first, first + length]
    }

    /// As QuickStatements takes it. There is none for a date before the common era.
    pub(crate) fn timestamp(self) -> Option<String> {
        let Self { year, month, day, precision } = self;
        let [month, day] = [(month, MONTH), (day, DAY)]
            .map(|(part, least)| if precision >= least { part } else { 0 });
        (year > 0).then(|| format!("+{year:04}-{month:02}-{day:02}T00:00:00Z/{precision}"))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { year, month, day, precision } = self;
        match *precision {
            DAY => write!(f, "{year}-{month:02}-{day:02}"),
            MONTH => write!(f, "{year}-{month:02}"),
            _ => write!(f, "{year}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_dates_become_those_of_the_rdf() {
        let read = |time, precision, is_julian| {
            Date::from_json(time, precision, is_julian).unwrap().to_string()
        };
        assert_eq!(read("+1899-12-25T00:00:00Z", 11, true), "1900-01-06");
        assert_eq!(read("+1700-02-29T00:00:00Z", 11, true), "1700-03-11");
        assert_eq!(read("+1582-10-05T00:00:00Z", 11, true), "1582-10-15");
        assert_eq!(read("+1899-00-00T00:00:00Z", 9, true), "1899");
        assert_eq!(read("-0044-03-15T00:00:00Z", 11, true), "-43-03-13");
        assert_eq!(read("-13798000000-00-00T00:00:00Z", 3, false), "-13798000000");
    }
}
