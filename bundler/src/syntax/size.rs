//! About how many bytes esbuild prints for a module.

use std::ops::Range;

use super::CompiledModule;

/// The indentation inside the function that holds a bundle.
const MARGIN: usize = 2;

/// The length of `text` when all that is not ASCII is escaped.
fn escaped_size(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    let size_of = |character: char| match u32::from(character) {
        0..0x80 => 1,
        0x80..0x100 => r"\xE9".len(),
        0x100..0x1_0000 => r"\u20AC".len(),
        _ => r"\u{1F600}".len(),
    };
    text.chars().map(size_of).sum()
}

/// A script's line is indented by one space a level, and esbuild's by two.
fn line_size(line: &str) -> usize {
    let indentation = line.len() - line.trim_start_matches(' ').len();
    MARGIN + indentation + escaped_size(line) + 1
}

pub(super) fn code_size(code: &str) -> usize {
    code.lines().map(line_size).sum()
}

/// esbuild keeps the lines of JSON, and puts a space after a comma or a colon.
pub fn json_size(json: &str) -> usize {
    let mut size = escaped_size(json) + MARGIN * json.lines().count();
    let mut in_string = false;
    let mut bytes = json.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => {
                bytes.next();
            }
            b',' | b':' if !in_string && !bytes.peek().is_some_and(u8::is_ascii_whitespace) => {
                size += 1;
            }
            _ => {}
        }
    }
    size
}

impl CompiledModule {
    /// The size without the code that came from the `removed` bytes, which are in order.
    pub(crate) fn size_without(&self, removed: &[Range<usize>]) -> usize {
        let mut mappings = self.mappings.iter().peekable();
        let mut is_removed = false;
        let mut size = 0;
        for (number, line) in self.script.source().lines().enumerate() {
            while mappings
                .next_if(|next| (next.line as usize) < number)
                .is_some()
            {}
            // A line without a mapping, as in a template, goes with the one before it.
            if let Some(first) = mappings.peek()
                && first.line as usize == number
            {
                let offset = first.offset as usize;
                let range = removed.get(removed.partition_point(|range| range.end < offset));
                is_removed = range.is_some_and(|range| range.start <= offset);
            }
            if !is_removed {
                size += line_size(line);
            }
        }
        size
    }
}
