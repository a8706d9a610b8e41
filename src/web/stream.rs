//! A report as a body that is sent while it is written, so that its size costs no memory.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, anyhow};
use axum::body::Body;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tokio::sync::mpsc;

use crate::report::{Format, Report};

struct Chunks(mpsc::Sender<Bytes>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Bytes::copy_from_slice(bytes)).or(Err(io::ErrorKind::BrokenPipe))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A failure before the first byte is an error. A later one breaks the connection, so that no
/// browser keeps a part for the whole.
pub fn stream(report: Report, format: Format) -> Result<Body> {
    let (sender, mut receiver) = mpsc::channel(8);
    let writer = std::thread::spawn(move || -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, Chunks(sender));
        report.write(&mut out, format, None)?;
        Ok(out.flush()?)
    });
    let end =
        move || writer.join().unwrap_or_else(|_| Err(anyhow!("the report could not be written")));
    let Some(first) = receiver.blocking_recv() else { return end().map(|()| Body::empty()) };
    let chunks =
        stream::iter([first]).chain(stream::poll_fn(move |context| receiver.poll_recv(context)));
    Ok(Body::from_stream(
        chunks.map(Ok).chain(stream::once(async { end().map(|()| Bytes::new()) })),
    ))
}
