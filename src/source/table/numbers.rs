//! Numbers as spreadsheets show them.

/// The value of `text` if `point` is its decimal sign. The other sign, a space or an apostrophe may
/// part groups of three digits, and a currency or a percent sign may stand beside it.
fn parse(text: &str, point: char) -> Option<f64> {
    let is_unit = |c: char| "$€£¥%".contains(c) || c.is_whitespace();
    let (sign, text) = text.strip_prefix(['-', '−']).map_or((1.0, text), |rest| (-1.0, rest));
    let text = text.trim_matches(is_unit);
    let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
    let is_grouping = |c: char| ",.'’".contains(c) || c.is_whitespace();
    let groups = Vec::from_iter(whole.split(is_grouping));
    let is_grouped = (1..=3).contains(&groups[0].trim_start_matches(['-', '+']).len())
        && groups[1..].iter().all(|own| own.len() == 3);
    let plain = if fraction.is_empty() {
        groups.concat()
    } else {
        format!("{}.{fraction}", groups.concat())
    };
    let number = plain
        .parse::<f64>()
        .ok()
        .filter(|own| own.is_finite() && (groups.len() == 1 || is_grouped))?;
    Some(sign * number)
}

pub(super) fn is_number(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
        && parse(text, '.').or_else(|| parse(text, ',')).is_some()
}

/// The numbers of one column, which all have the same decimal sign. An error gives the place of a
/// value, and what is wrong with it.
pub(super) fn read_numbers(
    values: &[String],
    is_known: impl Fn(&str) -> bool,
) -> Result<Vec<Option<f64>>, (usize, &'static str)> {
    let all = |point| {
        let number = |(own, place): (&String, usize)| {
            is_known(own).then(|| parse(own, point).ok_or(place)).transpose()
        };
        values.iter().zip(0..).map(number).collect::<Result<Vec<_>, _>>()
    };
    match (all('.'), values.iter().position(|own| own.contains(','))) {
        (Ok(numbers), Some(place)) if all(',').is_ok_and(|other| other != numbers) => Err((
            place,
            "has a comma that could be a decimal sign, or part thousands. Save the numbers without separators for thousands, and with a decimal point",
        )),
        (Ok(numbers), _) => Ok(numbers),
        (Err(place), _) => all(',').map_err(|other| {
            (place.max(other), "is not a number like the others. Correct it, or leave it blank")
        }),
    }
}

#[test]
fn a_column_settles_its_decimal_sign() {
    let read = |text: &str| {
        let values = Vec::from_iter(text.split('|').map(str::to_owned));
        read_numbers(&values, |_| true)
            .map(|all| Vec::from_iter(all.into_iter().flatten()))
            .map_err(|own| own.0)
    };
    for text in [
        "1234.5|-2",
        "1,234.5|-2",
        "1.234,5|−2",
        "1 234,50 €|-2,00 €",
        "$1'234.5|-$2",
        "1.2345e3|-2",
    ] {
        assert_eq!(read(text), Ok(vec![1234.5, -2.0]), "{text}");
    }
    assert_eq!([read("7|1,234"), read("1.5|2|x"), read("1|inf")], [Err(1), Err(2), Err(1)]);
}
