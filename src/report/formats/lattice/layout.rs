//! Where the nodes of a line diagram go: layers, as in Sugiyama's method (1981).
//!
//! Each node owns a box that holds its labels, and a long line owns a narrow box in each layer
//! that it crosses. Boxes never overlap, so no label hides another.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::fca::Lattice;

/// The room that a node needs: its width, and its height above and below its centre.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub width: f64,
    pub above: f64,
    pub below: f64,
}

pub(super) type Point = (f64, f64);

pub(super) struct Layout {
    pub centres: Vec<Point>,
    /// The upper and the lower concept of each line, and the points that it passes between them.
    pub lines: Vec<(usize, usize, Vec<Point>)>,
    pub size: Point,
}

const GAP: Point = (14.0, 34.0);
const SWEEPS: usize = 12;
const MARGIN: f64 = 16.0;

#[derive(Default)]
struct Slot {
    size: Size,
    layer: usize,
    /// The slots that it is joined to, in the layers above and below.
    joined: [Vec<usize>; 2],
    x: f64,
}

pub(super) fn arrange(lattice: &Lattice, sizes: &[Size]) -> Layout {
    let mut slots: Vec<Slot> = Vec::new();
    for (concept, &size) in lattice.concepts.iter().zip(sizes) {
        let layer = concept.above.iter().map(|&upper| slots[upper].layer + 1).max().unwrap_or(0);
        slots.push(Slot { size, layer, ..Slot::default() });
    }
    let mut lines = Vec::new();
    for (lower, concept) in lattice.concepts.iter().enumerate() {
        for &upper in &concept.above {
            let (first, crossed) = (slots.len(), slots[upper].layer + 1..slots[lower].layer);
            slots.extend(crossed.map(|layer| Slot { layer, ..Slot::default() }));
            let path: Vec<_> =
                [upper].into_iter().chain(first..slots.len()).chain([lower]).collect();
            for pair in path.windows(2) {
                slots[pair[0]].joined[1].push(pair[1]);
                slots[pair[1]].joined[0].push(pair[0]);
            }
            lines.push((upper, lower, first..slots.len()));
        }
    }
    let mut layers = vec![Vec::new(); slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(index, slot)| layers[slot.layer].push(index));
    untangle(&mut slots, &mut layers);
    for _ in 0..40 {
        layers.iter().chain(layers.iter().rev()).for_each(|layer| spread(&mut slots, layer));
    }

    let edge = |slot: &Slot, side: f64| slot.x + side * slot.size.width / 2.0;
    let left = slots.iter().map(|slot| edge(slot, -1.0)).fold(f64::MAX, f64::min) - MARGIN;
    let width = slots.iter().map(|slot| edge(slot, 1.0)).fold(f64::MIN, f64::max) + MARGIN - left;
    let (mut y, mut heights) = (MARGIN - GAP.1, Vec::new());
    for layer in &layers {
        let most = |measure: &dyn Fn(&Slot) -> f64| {
            layer.iter().map(|&i| measure(&slots[i])).fold(0.0, f64::max)
        };
        // A line that runs nearly flat is hard to follow, and grazes the nodes beside its end.
        let run = most(&|slot| {
            slot.joined[0].iter().map(|&i| (slots[i].x - slot.x).abs()).fold(0.0, f64::max)
        });
        y += (run / 4.0).clamp(GAP.1, 8.0 * GAP.1) + most(&|slot| slot.size.above);
        heights.push(y);
        y += most(&|slot| slot.size.below);
    }
    let centre = |index: usize| (slots[index].x - left, heights[slots[index].layer]);
    Layout {
        centres: (0..sizes.len()).map(centre).collect(),
        lines: lines.into_iter().map(|(a, b, via)| (a, b, via.map(centre).collect())).collect(),
        size: (width, y + MARGIN),
    }
}

fn mean<'a>(slots: &[Slot], indices: impl Iterator<Item = &'a usize>) -> Option<f64> {
    let (sum, count) = indices.fold((0.0, 0.0), |(sum, n), &index| (sum + slots[index].x, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Sorts each layer by where its neighbours are, and keeps the order with the fewest crossings.
fn untangle(slots: &mut [Slot], layers: &mut Vec<Vec<usize>>) {
    let rank = |slots: &mut [Slot], layer: &[usize]| {
        let middle = layer.len() as f64 / 2.0;
        layer
            .iter()
            .zip(0..)
            .for_each(|(&index, place)| slots[index].x = f64::from(place) - middle);
    };
    let mut best = (usize::MAX, layers.clone());
    // Sweeps settle in a local optimum, so a small diagram gets several scrambled starts.
    for sweep in 0..SWEEPS * (3000 / slots.len()).clamp(2, 40) {
        for layer in layers.iter_mut().filter(|_| sweep % SWEEPS == 0) {
            layer.sort_by_key(|&index| {
                xxh3_64_with_seed(&(index as u64).to_le_bytes(), sweep as u64)
            });
            rank(slots, layer);
        }
        let (side, count) = (sweep % 2, layers.len());
        for layer in (0..count).map(|step| if side == 0 { step } else { count - 1 - step }) {
            let pull =
                |&i: &usize| (mean(slots, slots[i].joined[side].iter()).unwrap_or(slots[i].x), i);
            let mut pulled: Vec<_> = layers[layer].iter().map(pull).collect();
            // Ties flip every other round, which gets the search out of a rut.
            if sweep % 4 > 1 {
                pulled.reverse();
            }
            pulled.sort_by(|a, b| a.0.total_cmp(&b.0));
            layers[layer] = pulled.into_iter().map(|(_, index)| index).collect();
            rank(slots, &layers[layer]);
        }
        let crossed = layers.iter().map(|layer| crossings(slots, layer)).sum();
        if crossed < best.0 {
            best = (crossed, layers.clone());
        }
    }
    *layers = best.1;
}

/// How often the lines down from `layer` cross.
fn crossings(slots: &[Slot], layer: &[usize]) -> usize {
    let (mut ends, mut count) = (Vec::<f64>::new(), 0);
    for &index in layer {
        let own = slots[index].joined[1].iter().map(|&lower| slots[lower].x);
        count +=
            own.clone().map(|x| ends.len() - ends.partition_point(|&end| end <= x)).sum::<usize>();
        own.for_each(|x| ends.insert(ends.partition_point(|&end| end <= x), x));
    }
    count
}

/// Moves a layer's slots as near to their neighbours as their order and widths allow.
/// That is an isotonic regression, solved by pooling adjacent violators.
fn spread(slots: &mut [Slot], layer: &[usize]) {
    let (mut offsets, mut right) = (Vec::new(), 0.0);
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for &index in layer {
        let slot = &slots[index];
        let offset = right + slot.size.width / 2.0;
        right += slot.size.width + GAP.0;
        offsets.push(offset);
        let joined = slot.joined.iter().flatten();
        let weight = joined.clone().count().max(1) as f64;
        let mut pool = (weight * (mean(slots, joined).unwrap_or(slot.x) - offset), weight, 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 > pool.0 / pool.1) {
            pool = (pool.0 + last.0, pool.1 + last.1, pool.2 + last.2);
        }
        pools.push(pool);
    }
    let shifts =
        pools.iter().flat_map(|&(sum, weight, count)| std::iter::repeat_n(sum / weight, count));
    for ((&index, offset), shift) in layer.iter().zip(offsets).zip(shifts) {
        slots[index].x = offset + shift;
    }
}
