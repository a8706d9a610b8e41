//! Reading a stored bitmap without unpacking it.

/// Visits the keys of a bitmap in Roaring's portable format: <https://github.com/RoaringBitmap/RoaringFormatSpec>.
///
/// Wikidata's ids fall into two thousand containers, and a rare attribute has a key or two in each.
/// Unpacking those would take an allocation for every few keys.
pub(super) fn visit_serialized(bytes: &[u8], mut visit: impl FnMut(u32)) -> Option<()> {
    const WITH_RUNS: u16 = 12347;
    let number = |own: &[u8]| u16::from_le_bytes([own[0], own[1]]);
    let (cookie, rest) = bytes.split_at_checked(4)?;
    let (count, are_runs, rest) = if number(cookie) == WITH_RUNS {
        let count = usize::from(number(&cookie[2..])) + 1;
        rest.split_at_checked(count.div_ceil(8)).map(|(flags, rest)| (count, flags, rest))?
    } else {
        rest.split_first_chunk()
            .map(|(count, rest)| (u32::from_le_bytes(*count) as usize, &[][..], rest))?
    };
    let (containers, rest) = rest.split_at_checked(count.checked_mul(4)?)?;
    let mut rest = rest.get(if are_runs.is_empty() || count >= 4 { 4 * count } else { 0 }..)?;
    for (place, container) in containers.chunks_exact(4).enumerate() {
        let (high, length) =
            (u32::from(number(container)) << 16, usize::from(number(&container[2..])) + 1);
        if are_runs.get(place / 8).is_some_and(|flags| flags >> (place % 8) & 1 == 1) {
            let runs = usize::from(number(rest.split_off(..2)?));
            for run in rest.split_off(..4 * runs)?.chunks_exact(4) {
                let first = u32::from(number(run));
                (first..=first + u32::from(number(&run[2..]))).for_each(|low| visit(high | low));
            }
        } else if length <= 4096 {
            rest.split_off(..2 * length)?
                .chunks_exact(2)
                .for_each(|own| visit(high | u32::from(number(own))));
        } else {
            for (word, first) in rest.split_off(..8192)?.as_chunks().0.iter().zip((0..).step_by(64))
            {
                let mut bits = u64::from_le_bytes(*word);
                while bits != 0 {
                    visit(high | (first + bits.trailing_zeros()));
                    bits &= bits - 1;
                }
            }
        }
    }
    Some(())
}

#[test]
fn serialized_keys_and_their_places_match_the_bitmap() {
    let mut rng = fastrand::Rng::with_seed(21);
    for _ in 0..60 {
        let mut keys = roaring::RoaringBitmap::new();
        for high in Vec::from_iter((0..rng.u8(..7)).map(|_| rng.u32(..2000) << 16)) {
            match rng.u8(..3) {
                0 => _ = keys.insert_range(high + rng.u32(..9)..high + rng.u32(9..70_000)),
                kind => keys.extend(
                    (0..if kind == 1 { 20 } else { 6000 }).map(|_| high | rng.u32(..65536)),
                ),
            }
        }
        let (mut bytes, places, mut seen) = (Vec::new(), super::Places::new(&keys), Vec::new());
        keys.optimize();
        keys.serialize_into(&mut bytes).unwrap();
        assert_eq!(visit_serialized(&bytes, |key| seen.push(key)), Some(()));
        assert_eq!(seen, Vec::from_iter(&keys));
        assert_eq!(visit_serialized(&bytes[..bytes.len() - 1], drop), None);
        for key in seen.iter().step_by(97).flat_map(|key| [*key, key + 1]) {
            assert_eq!(places.get(key), keys.contains(key).then(|| keys.rank(key) as u32 - 1));
        }
    }
}
