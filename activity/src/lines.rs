//! Reads a file of JSON lines as a stream, with a limit on what one line may cost.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;

use crate::{BadLine, json};

pub(crate) const MAX_LINE_LENGTH: usize = 16 << 20;
const USUAL_BUFFER: usize = 32 << 10;
const BOM_BYTES: &[u8] = b"\xef\xbb\xbf";

pub(crate) struct Lines<R> {
    reader: BufReader<R>,
    buffer: Vec<u8>,
    number: usize,
    /// Where the next line starts.
    offset: u64,
    /// Where the present range ends, and the ranges that are to be read after it.
    end: u64,
    ranges: std::vec::IntoIter<LineRange>,
}

/// Lines that follow each other in a file.
#[derive(Clone)]
pub(crate) struct LineRange {
    pub(crate) bytes: Range<u64>,
    pub(crate) lines_above: usize,
}

pub(crate) struct Line<'a> {
    /// Counted from 1.
    pub(crate) number: usize,
    /// Without its line end. It is an error when the line passes a limit.
    pub(crate) text: Result<Cow<'a, str>, BadLine>,
}

impl<R: Read + Seek> Lines<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(USUAL_BUFFER, reader),
            buffer: Vec::new(),
            number: 0,
            offset: 0,
            end: u64::MAX,
            ranges: Default::default(),
        }
    }

    /// Reads only these `ranges`, in their order. None stands for the whole file.
    pub(crate) fn only(self, ranges: Option<Vec<LineRange>>) -> Self {
        match ranges {
            Some(ranges) => Self {
                end: 0,
                ranges: ranges.into_iter(),
                ..self
            },
            None => self,
        }
    }

    /// The empty range at which the next line starts.
    pub(crate) fn position(&self) -> LineRange {
        LineRange {
            bytes: self.offset..self.offset,
            lines_above: self.number,
        }
    }

    /// Moves to the next line that is wanted. False when there is none.
    fn seek_wanted(&mut self) -> io::Result<bool> {
        while self.offset >= self.end {
            let Some(LineRange { bytes, lines_above }) = self.ranges.next() else {
                return Ok(false);
            };
            let distance = bytes.start.wrapping_sub(self.offset).cast_signed();
            self.reader.seek_relative(distance)?;
            (self.offset, self.end, self.number) = (bytes.start, bytes.end, lines_above);
        }
        Ok(true)
    }

    /// The next line that is not blank.
    pub(crate) fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            if !self.seek_wanted()? {
                return Ok(None);
            }
            self.buffer.clear();
            self.buffer.shrink_to(32 * USUAL_BUFFER);
            let mut limited = (&mut self.reader).take(MAX_LINE_LENGTH as u64);
            let length = limited.read_until(b'\n', &mut self.buffer)?;
            if length == 0 {
                return Ok(None);
            }
            self.number += 1;
            self.offset += length as u64;
            if length == MAX_LINE_LENGTH && !self.buffer.ends_with(b"\n") {
                self.offset += self.reader.skip_until(b'\n')? as u64;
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
