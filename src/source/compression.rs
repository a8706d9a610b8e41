//! Compressed input, recognised by its first bytes.

use std::io::{self, BufRead, Read};

/// The bytes of `input` after undoing gzip, bzip2 or zstd, whichever its `start` shows.
/// None if it is not compressed.
pub(super) fn decompressed<'a>(
    start: &[u8],
    input: impl BufRead + Send + 'a,
) -> io::Result<Option<Box<dyn Read + Send + 'a>>> {
    Ok(Some(if infer::archive::is_gz(start) {
        Box::new(flate2::bufread::MultiGzDecoder::new(input))
    } else if infer::archive::is_bz2(start) {
        Box::new(bzip2::bufread::MultiBzDecoder::new(input))
    } else if infer::archive::is_zst(start) {
        let mut decoder = zstd::Decoder::with_buffer(input)?;
        // Files packed with --long need a larger window than the default allows.
        decoder.window_log_max(31)?;
        Box::new(decoder)
    } else {
        return Ok(None);
    }))
}
