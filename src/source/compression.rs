//! Compressed input, recognised by its first bytes.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use sirocco::{Format, inflate};

pub(super) type Stream = Box<dyn Read + Send>;

const GZIP: &[u8] = b"\x1f\x8b\x08";
const BZIP2: &[u8] = b"BZh";

/// A zstd file starts with a frame of data, or with one to skip, as `pzstd` writes it.
fn is_zstd(start: &[u8]) -> bool {
    matches!(start, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

pub(super) fn is_compressed(start: &[u8]) -> bool {
    start.starts_with(GZIP) || start.starts_with(BZIP2) || is_zstd(start)
}

/// The first `length` bytes of `input`, and a stream that still starts with them.
pub(super) fn peek(mut input: Stream, length: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    input.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// The bytes of `input`, after undoing any gzip, bzip2 or zstd.
pub(super) fn decompressed(input: Stream) -> io::Result<Stream> {
    let (start, input) = peek(input, 16)?;
    Ok(if start.starts_with(GZIP) {
        Box::new(Members(Some(inflate::Reader::new(
            Format::Gzip,
            BufReader::with_capacity(1 << 18, input),
        ))))
    } else if start.starts_with(BZIP2) {
        Box::new(mibz2::BzReader::parallel(input, rayon::current_num_threads()))
    } else if is_zstd(&start) {
        let mut decoder = zstd::Decoder::new(input)?;
        // Files packed with --long need a larger window than the default allows.
        decoder.window_log_max(31)?;
        Box::new(decoder)
    } else {
        input
    })
}

/// Every member of a gzip file. The first one of a Wikidata dump holds only `[`.
struct Members(Option<inflate::Reader<BufReader<Stream>>>);

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let length @ 1.. = member.read(buffer)? {
                return Ok(length);
            }
            if let Some(mut rest) = self.0.take().map(inflate::Reader::into_inner)
                && !rest.fill_buf()?.is_empty()
            {
                self.0 = Some(inflate::Reader::new(Format::Gzip, rest));
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn gzip(part: &[u8], level: u32) -> Vec<u8> {
        let mut encoder =
            flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level * 4));
        encoder.write_all(part).and_then(|()| encoder.finish()).unwrap()
    }

    fn bzip2(part: &[u8], level: u32) -> Vec<u8> {
        let mut encoder =
            bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::new(level + 1));
        encoder.write_all(part).and_then(|()| encoder.finish()).unwrap()
    }

    fn zstd(part: &[u8], level: u32) -> Vec<u8> {
        zstd::encode_all(part, level as i32).unwrap()
    }

    fn all(reader: io::Result<impl Read>) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    #[test]
    fn agrees_with_the_reference_decoders_on_whole_cut_and_mangled_input() {
        type Codec = (fn(&[u8], u32) -> Vec<u8>, fn(&[u8]) -> Option<Vec<u8>>);
        let codecs: [Codec; 3] = [
            (gzip, |packed| all(Ok(flate2::read::MultiGzDecoder::new(packed)))),
            (bzip2, |packed| all(Ok(bzip2::read::MultiBzDecoder::new(packed)))),
            (zstd, |packed| all(zstd::Decoder::new(packed))),
        ];
        // With eight threads, mibz2 takes another path.
        let pools = [1, 2, 8]
            .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let mut rng = fastrand::Rng::with_seed(10);
        for (round, (encode, reference)) in
            (0..12).flat_map(|round| codecs.map(|codec| (round, codec)))
        {
            let mut part = |length| {
                let (letters, run) = (rng.u8(1..), rng.usize(1..300));
                let runs = std::iter::repeat_with(|| {
                    std::iter::repeat_n(rng.u8(..=letters), if rng.u8(..) == 0 { run } else { 1 })
                });
                Vec::from_iter(runs.flatten().take(length))
            };
            let parts =
                [round % 2, 1000 * round, if round % 4 == 0 { 250_000 } else { 50 }].map(&mut part);
            let packed = parts.each_ref().map(|part| encode(part, round as u32 % 3)).concat();
            assert_eq!(reference(&packed), Some(parts.concat()));
            for damage in 0..9 {
                let (mut input, at) = (packed.clone(), rng.usize(4..packed.len()));
                match damage {
                    0 => {}
                    1 => input.truncate(packed.len() - 3),
                    2 | 3 => input.truncate(at),
                    4 => _ = input.remove(at),
                    _ => input[at] ^= 1 << rng.u8(..8),
                }
                for pool in &pools {
                    let ours =
                        pool.install(|| all(decompressed(Box::new(Cursor::new(input.clone())))));
                    assert!(
                        ours == reference(&input),
                        "round {round}, damage {damage} at {at} of {:x?}, {pool:?}: {:?}",
                        &packed[..3],
                        ours.map(|own| own.len())
                    );
                }
            }
        }
    }
}
