//! Arithmetic that several analyses share.

/// Gauss-Jordan on a symmetric, positive definite system. Each row ends in its right sides, and
/// comes back as their solutions.
fn eliminate(mut system: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    let size = system.len();
    for pivot in 0..size {
        let row = std::mem::take(&mut system[pivot]);
        // Where the right sides are a unit matrix, those after the pivot's are still zero.
        let used = pivot..row.len().min(size + pivot + 1);
        for other in system.iter_mut().filter(|other| !other.is_empty()) {
            let factor = other[pivot] / row[pivot];
            other[used.clone()]
                .iter_mut()
                .zip(&row[used.clone()])
                .for_each(|(a, b)| *a -= factor * b);
        }
        system[pivot] = row;
    }
    let solutions =
        |(place, row): (usize, &Vec<f32>)| row[size..].iter().map(|own| own / row[place]).collect();
    system.iter().enumerate().map(solutions).collect()
}

/// Solves a symmetric, positive definite system. Each row ends in its right side.
pub fn solve(system: Vec<Vec<f32>>) -> Vec<f32> {
    eliminate(system).concat()
}

/// The inverse of a symmetric, positive definite matrix.
pub fn invert(mut matrix: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    let size = matrix.len();
    for (place, row) in matrix.iter_mut().enumerate() {
        row.extend((0..size).map(|column| f32::from(column == place)));
    }
    eliminate(matrix)
}

#[test]
fn a_matrix_times_its_inverse_is_the_unit() {
    let mut rng = fastrand::Rng::with_seed(3);
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let points = Vec::from_iter((0..9).map(|_| [(); 20].map(|()| rng.f32() - 0.5)));
    let matrix =
        Vec::from_iter(points.iter().map(|a| Vec::from_iter(points.iter().map(|b| dot(a, b)))));
    for (i, row) in invert(matrix.clone()).iter().enumerate() {
        assert!((0..9).all(|j| (dot(row, &matrix[j]) - f32::from(i == j)).abs() < 1e-4));
    }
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
