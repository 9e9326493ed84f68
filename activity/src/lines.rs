//! Reads a file of JSON lines as a stream, with a limit on what one line may cost.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use crate::{BadLine, json};

pub(crate) const MAX_LINE_LENGTH: usize = 16 << 20;
const USUAL_BUFFER: usize = 128 << 10;
const BOM_BYTES: &[u8] = b"\xef\xbb\xbf";

pub(crate) struct Lines<R> {
    reader: BufReader<R>,
    buffer: Vec<u8>,
    number: usize,
}

pub(crate) struct Line<'a> {
    /// Counted from 1.
    pub(crate) number: usize,
    /// Without its line end. It is an error when the line passes a limit.
    pub(crate) text: Result<Cow<'a, str>, BadLine>,
}

impl<R: Read> Lines<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(USUAL_BUFFER, reader),
            buffer: Vec::new(),
            number: 0,
        }
    }

    /// The next line that is not blank.
    pub(crate) fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.buffer.clear();
            self.buffer.shrink_to(8 * USUAL_BUFFER);
            let mut limited = (&mut self.reader).take(MAX_LINE_LENGTH as u64);
            let length = limited.read_until(b'\n', &mut self.buffer)?;
            if length == 0 {
                return Ok(None);
            }
            self.number += 1;
            if length == MAX_LINE_LENGTH && !self.buffer.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
                return Ok(Some(Line {
                    number: self.number,
                    text: Err(BadLine::TooLong),
                }));
            }
            if json::has_too_many_values(&self.buffer) {
                return Ok(Some(Line {
                    number: self.number,
                    text: Err(BadLine::TooManyValues),
                }));
            }
            if !content(&self.buffer).is_empty() {
                return Ok(Some(Line {
                    number: self.number,
                    text: Ok(String::from_utf8_lossy(content(&self.buffer))),
                }));
            }
        }
    }
}

/// A byte order mark can start any line of files that were joined.
fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM_BYTES)
        .unwrap_or(line)
        .trim_ascii_end()
}
