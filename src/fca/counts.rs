//! The evidence for and against a rule.

use serde::{Deserialize, Serialize};

/// How the objects that have a rule's premise divide.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Counts {
    /// They have the whole conclusion.
    pub supporting: u64,
    /// They lack some of the conclusion that is not stated as no value.
    pub refuting: u64,
    /// All that they lack of the conclusion is stated as no value, or unknown.
    pub no_value: u64,
}

impl Counts {
    /// Supporting ÷ (supporting + refuting), if any object decides.
    pub fn confidence(&self) -> Option<f64> {
        let decided = self.supporting + self.refuting;
        (decided > 0).then(|| self.supporting as f64 / decided as f64)
    }

    /// The 95% Wilson score interval of the confidence.
    pub fn interval(&self) -> Option<(f64, f64)> {
        const Z: f64 = 1.959_964;
        let p = self.confidence()?;
        let n = (self.supporting + self.refuting) as f64;
        let centre = p + Z * Z / (2.0 * n);
        let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
        let scale = 1.0 + Z * Z / n;
        // Rounding must not leave the estimate outside its own interval.
        Some((((centre - spread) / scale).clamp(0.0, p), ((centre + spread) / scale).clamp(p, 1.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interval_matches_the_textbook_value() {
        let (low, high) = Counts { supporting: 81, refuting: 182, no_value: 5 }.interval().unwrap();
        assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4);
        assert_eq!(Counts::default().interval(), None);
    }
}
