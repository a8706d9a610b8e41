//! Compressed input, recognised by its first bytes.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use sirocco::{Format, inflate};

pub(super) type Stream = Box<dyn Read + Send>;

pub(super) fn is_compressed(start: &[u8]) -> bool {
    infer::archive::is_gz(start) || infer::archive::is_bz2(start) || infer::archive::is_zst(start)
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
    Ok(if infer::archive::is_gz(&start) {
        Box::new(Members(Some(inflate::Reader::new(
            Format::Gzip,
            BufReader::with_capacity(1 << 18, input),
        ))))
    } else if infer::archive::is_bz2(&start) {
        Box::new(mibz2::BzReader::parallel(input, rayon::current_num_threads()))
    } else if infer::archive::is_zst(&start) {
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

    #[test]
    fn agrees_with_the_reference_encoders_and_notices_a_cut() {
        let mut rng = fastrand::Rng::with_seed(10);
        let parts = [0, 1, 300_000]
            .map(|length| (0..length).map(|_| rng.u8(b'a'..b'f')).collect::<Vec<_>>());
        type Encoder = fn(&[u8]) -> io::Result<Vec<u8>>;
        let encoders: [Encoder; 3] = [
            |part| {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                encoder.write_all(part).and_then(|()| encoder.finish())
            },
            |part| {
                let mut encoder =
                    bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
                encoder.write_all(part).and_then(|()| encoder.finish())
            },
            |part| zstd::encode_all(part, 1),
        ];
        let read = |packed: &[u8]| {
            io::read_to_string(decompressed(Box::new(Cursor::new(packed.to_vec())))?)
        };
        for encode in encoders {
            let packed = parts.each_ref().map(|part| encode(part).unwrap()).concat();
            assert_eq!(read(&packed).unwrap().as_bytes(), parts.concat());
            assert!(
                read(&packed[..packed.len() - 3]).is_err()
                    && read(&packed[..packed.len() / 2]).is_err()
            );
        }
    }
}
