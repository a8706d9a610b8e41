//! The small neural network that turns the signs for an attribute into one score.

use std::sync::LazyLock;

/// How many numbers speak for or against an attribute.
pub const SIGNS: usize = 14;
/// Those numbers, for one attribute.
pub type Signs = [f32; SIGNS];

/// A hidden unit: a weight for each sign, then its bias, and last the weight of its output.
pub type Unit = [f32; SIGNS + 2];

/// The network that `cache/fit_suggestions.rs` has fitted.
pub(super) static UNITS: LazyLock<Vec<Unit>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../cache/suggestions.json"))
        .expect("a test reads this file")
});

/// What a unit puts out before its last weight is applied.
pub fn activation(unit: &Unit, signs: &Signs) -> f32 {
    (signs.iter().zip(unit).map(|(sign, weight)| sign * weight).sum::<f32>() + unit[SIGNS]).max(0.0)
}

/// For each candidate, the chance that it is the one that is missing.
pub fn chances(units: &[Unit], candidates: &[Signs]) -> Vec<f32> {
    let score = |signs| units.iter().map(|unit| activation(unit, signs) * unit[SIGNS + 1]).sum();
    let scores = Vec::<f32>::from_iter(candidates.iter().map(score));
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let odds = Vec::from_iter(scores.iter().map(|score| (score - highest).max(-60.0).exp()));
    let total: f32 = odds.iter().sum();
    odds.iter().map(|own| own / total).collect()
}
