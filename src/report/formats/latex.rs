//! Tables for a paper, to be read in with `\input`. What a reader must know stands above them as comments.

use std::io::Write;

use super::error::WriteError;
use super::rows::write_rows;
use crate::report::document::{Body, Cell, Report};
use crate::report::words::inert;

/// Its examples and links are of no use on paper.
const LEFT_OUT: &str = "items against";
/// How many characters fit in a line of an article, and how many a column's padding takes.
const LINE: f64 = 69.0;
const PADDING: usize = 3;

/// The Greek letters that pdfLaTeX has only as symbols, and their names. Units often have one.
const GREEK: (&str, &str) = (
    "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau \
     upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega",
);

fn escaped(text: &str) -> String {
    let sign = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '→' => "$\\rightarrow$".into(),
        '≥' => "$\\geq$".into(),
        '≤' => "$\\leq$".into(),
        c if let Some((_, name)) =
            GREEK.0.chars().zip(GREEK.1.split(' ')).find(|own| own.0 == c) =>
        {
            format!("$\\{name}$")
        }
        // After the end of a row, these would be read as its options. Babel acts on a quote.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '"' => "\\textquotedbl{}".into(),
        c => c.into(),
    };
    inert(text).replace("->", "→").replace(">=", "≥").chars().map(sign).collect()
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<(), WriteError> {
    let needs =
        "It needs \\usepackage[T1]{fontenc} and \\usepackage{array,booktabs,longtable}. Labels in other scripts than Latin need LuaLaTeX.".to_owned();
    for line in [report.title.clone()].into_iter().chain(report.preamble()).chain([needs]) {
        writeln!(out, "% {}", inert(&line))?;
    }
    for section in report.sections.iter().filter(|own| own.body.len() > 0) {
        let caption = if section.heading.is_empty() { &report.title } else { &section.heading };
        write_table(caption, &section.body, out)?;
    }
    Ok(())
}

fn write_table(caption: &str, body: &Body, out: &mut dyn Write) -> Result<(), WriteError> {
    let headings = Vec::from_iter(
        body.columns().iter().take_while(|&&own| own != LEFT_OUT).map(|own| escaped(own)),
    );
    let are_numbers = Vec::from_iter(
        body.row(0)?.iter().take(headings.len()).map(|cell| cell.number().is_some()),
    );
    let (numbers, texts): (Vec<_>, Vec<_>) =
        headings.iter().zip(&are_numbers).partition(|own| *own.1);
    let taken: usize = numbers.iter().map(|own| own.0.len().max(6) + PADDING).sum();
    let width = ((1.0 - taken as f64 / LINE) / texts.len().max(1) as f64).max(0.15);
    let text = format!(
        ">{{\\raggedright\\arraybackslash}}p{{\\dimexpr{width:.2}\\linewidth-2\\tabcolsep}}"
    );
    let columns = String::from_iter(are_numbers.iter().map(|&own| if own { "r" } else { &text }));
    let head = format!("\\toprule\n{} \\\\\n\\midrule", headings.join(" & "));
    writeln!(out, "\n\\begin{{longtable}}{{{columns}}}\n\\caption{{{}}} \\\\", escaped(caption))?;
    writeln!(out, "{head}\n\\endfirsthead\n{head}\n\\endhead\n\\bottomrule\n\\endfoot")?;
    write_rows(out, body.len(), |line, index| {
        let cells = Vec::from_iter(
            body.row(index)?.iter().take(headings.len()).map(Cell::plain).map(|own| escaped(&own)),
        );
        Ok(writeln!(line, "{} \\\\", cells.join(" & "))?)
    })?;
    Ok(writeln!(out, "\\end{{longtable}}")?)
}
