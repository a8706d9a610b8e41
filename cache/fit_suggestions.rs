//! Fits the network that scores suggestions, and prints it as `suggestions.json`.
//!
//! Usage: `cargo run --release --example fit_suggestions -- DATA > fitted.json`
//!
//! Each tenth of the items is held out in turn, and each of its items gives a few queries that hide
//! one property. The network learns to pick that property from among the candidates. Items that
//! need work seldom lack just one thing, so some queries lose further properties, or their types.

use std::error::Error;

use fastrand::Rng;
use implicata::fitting::{SIGNS, Signs, Suggester, Unit, activation, chances};
use implicata::model::{Attribute, Snapshot};
use rayon::prelude::*;

const FOLDS: usize = 10;
const QUERIES_PER_ITEM: usize = 8;
/// The share of queries without types.
const UNTYPED: f32 = 0.25;
/// The share of queries that lose further properties, and the chance that they lose each.
const THINNED: f32 = 0.25;
const LOSS: f32 = 0.3;
/// Later candidates are hardly ever right, and would only slow the fit.
const CANDIDATES: usize = 60;
const UNITS: usize = 48;
const EPOCHS: usize = 12;
const BATCH: usize = 64;
const RATE: f32 = 0.01;
const DECAY: f32 = 0.02;

struct Example {
    candidates: Vec<Signs>,
    hidden: usize,
    /// It keeps an item with many properties from counting for more than others.
    weight: f32,
}

/// What a query shows of an item that has `has`.
fn given(data: &Snapshot, has: &[Attribute], hidden: &Attribute, rng: &mut Rng) -> Vec<Attribute> {
    // Types would give away that the item has "instance of".
    let has_types = hidden.to_string() != "P31" && rng.f32() >= UNTYPED;
    let loss = if rng.f32() < THINNED { LOSS } else { 0.0 };
    let is_shown = |own: &&Attribute| match data.is_type(own) {
        true => has_types,
        false => *own != hidden && (own.to_string() == "P31" || rng.f32() >= loss),
    };
    has.iter().filter(is_shown).cloned().collect()
}

fn examples(data: &Snapshot, fold: usize) -> Result<Vec<Example>, Box<dyn Error + Send + Sync>> {
    let held_out = Vec::from_iter(data.keys().skip(fold).step_by(FOLDS));
    let others = data.items().iter().enumerate().filter(|(place, _)| place % FOLDS != fold);
    let others = data.restricted(&others.map(|(_, key)| key).collect(), data.provenance().clone());
    let (suggester, mut rng) = (Suggester::new(&others, true)?, Rng::with_seed(fold as u64));
    let mut examples = Vec::new();
    for key in held_out {
        let has = data.row(key)?.has;
        let plain = has.iter().filter(|own| !data.is_type(own));
        let hidable = rng.choose_multiple(plain, QUERIES_PER_ITEM);
        for &hidden in hidable.iter().filter(|_| hidable.len() > 1) {
            let mut candidates = suggester.signs(&given(data, &has, hidden, &mut rng));
            candidates.truncate(CANDIDATES);
            examples.extend(candidates.iter().position(|own| own.0 == hidden).map(|hidden| {
                Example {
                    candidates: candidates.iter().map(|own| own.1).collect(),
                    hidden,
                    weight: 3.0 / hidable.len().max(3) as f32,
                }
            }));
        }
    }
    Ok(examples)
}

/// Gives every sign a mean of 0 and a deviation of 1. Returns what those were.
fn standardise(examples: &mut [Example]) -> [(f32, f32); SIGNS] {
    std::array::from_fn(|sign| {
        let all = examples.iter().flat_map(|own| &own.candidates).map(|own| f64::from(own[sign]));
        let count = all.clone().count() as f64;
        let mean = all.clone().sum::<f64>() / count;
        let deviation = (all.map(|own| (own - mean).powi(2)).sum::<f64>() / count).sqrt();
        for signs in examples.iter_mut().flat_map(|own| &mut own.candidates) {
            signs[sign] = ((f64::from(signs[sign]) - mean) / deviation) as f32;
        }
        (mean as f32, deviation as f32)
    })
}

/// The gradient of the cross entropy.
fn gradient(units: &[Unit], batch: &[Example]) -> Vec<Unit> {
    let mut gradient = vec![[0.0; SIGNS + 2]; units.len()];
    for Example { candidates, hidden, weight } in batch {
        for (place, (signs, chance)) in
            candidates.iter().zip(chances(units, candidates)).enumerate()
        {
            let error = weight * (chance - f32::from(place == *hidden));
            for (unit, slopes) in units.iter().zip(&mut gradient) {
                let output = activation(unit, signs);
                let passed = error * unit[SIGNS + 1] * f32::from(output > 0.0);
                slopes.iter_mut().zip(signs).for_each(|(slope, sign)| *slope += passed * sign);
                slopes[SIGNS] += passed;
                slopes[SIGNS + 1] += error * output;
            }
        }
    }
    gradient
}

/// Adam with weight decay, and a rate that falls to zero.
fn fit(examples: &mut [Example]) -> Vec<Unit> {
    let mut rng = Rng::with_seed(0);
    let mut units =
        Vec::from_iter((0..UNITS).map(|_| [(); SIGNS + 2].map(|()| 0.6 * (rng.f32() - 0.5))));
    let (mut moments, mut step) = (vec![(0.0f32, 0.0f32); UNITS * (SIGNS + 2)], 0);
    let steps = EPOCHS * examples.len().div_ceil(BATCH);
    for _ in 0..EPOCHS {
        rng.shuffle(examples);
        for batch in examples.chunks(BATCH) {
            step += 1;
            let (slopes, rate) =
                (gradient(&units, batch), RATE * (1.0 - step as f32 / steps as f32));
            let weights = units.as_flattened_mut().iter_mut().zip(slopes.as_flattened());
            for ((weight, slope), (mean, square)) in weights.zip(&mut moments) {
                (*mean, *square) =
                    (0.9 * *mean + 0.1 * slope, 0.99 * *square + 0.01 * slope * slope);
                let size = (*square / (1.0 - 0.99f32.powi(step))).sqrt() + 1e-8;
                *weight -= rate * (*mean / size + DECAY * *weight);
            }
        }
    }
    units
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let path = std::env::args().nth(1).ok_or("give a snapshot or an item list")?;
    let data = implicata::open(path)?;
    let folds = (0..FOLDS).into_par_iter().map(|fold| examples(data.snapshot(), fold));
    let mut examples = Vec::from_iter(folds.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
    let scales = standardise(&mut examples);
    let line = |mut unit: Unit| {
        // The program gets its signs as they are, so the weights take over the standardising.
        for (sign, (mean, deviation)) in scales.into_iter().enumerate() {
            unit[sign] /= deviation;
            unit[SIGNS] -= unit[sign] * mean;
        }
        format!("  [{}]", unit.map(|weight| format!("{weight:.4}")).join(", "))
    };
    println!("[\n{}\n]", Vec::from_iter(fit(&mut examples).into_iter().map(line)).join(",\n"));
    Ok(())
}
