//! Arithmetic that several analyses share.

/// Solves a symmetric, positive definite system by Gauss-Jordan. Each row ends in its right side.
pub fn solve(mut system: Vec<Vec<f32>>) -> Vec<f32> {
    for pivot in 0..system.len() {
        let row = std::mem::take(&mut system[pivot]);
        for other in system.iter_mut().filter(|other| !other.is_empty()) {
            let factor = other[pivot] / row[pivot];
            other[pivot..].iter_mut().zip(&row[pivot..]).for_each(|(a, b)| *a -= factor * b);
        }
        system[pivot] = row;
    }
    system.iter().enumerate().map(|(index, row)| row[system.len()] / row[index]).collect()
}

/// How much a split tells about which side an item is on: the log-likelihood ratio, in nats.
/// Each side is its count of good and of bad items.
pub fn gain(sides: [[u64; 2]; 2]) -> f64 {
    let entropy = |[good, bad]: [u64; 2]| {
        let part =
            |n: u64| if n == 0 { 0.0 } else { n as f64 * ((good + bad) as f64 / n as f64).ln() };
        part(good) + part(bad)
    };
    let [a, b] = sides;
    entropy([a[0] + b[0], a[1] + b[1]]) - entropy(a) - entropy(b)
}

/// A counting sort: the values by their keys, which are below `keys`, and otherwise in the order in
/// which they come. It also gives where each key's values start, and then where the last end.
pub fn sorted_by_key<T: Copy>(
    keys: usize,
    pairs: impl Iterator<Item = (u32, T)> + Clone,
) -> (Vec<usize>, Vec<T>) {
    let mut starts = vec![0; keys + 2];
    pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
    (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
    let mut values =
        pairs.clone().next().map_or(Vec::new(), |first| vec![first.1; starts[keys + 1]]);
    pairs.for_each(|(key, value)| {
        values[starts[key as usize + 1]] = value;
        starts[key as usize + 1] += 1;
    });
    starts.pop();
    (starts, values)
}
