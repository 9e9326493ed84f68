//! The text of a pattern as the engine gets it, with the way back to the source. It may be written
//! as a literal, a string, a template or a sum of those.

use std::ops::Range;

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use wa_bundler::syntax::bytes;
use wa_common::Source;

use crate::mutate::syntax::{text_of, unwrapped};

/// Stands for a value that is only known when the code runs.
pub(super) const HOLE: char = '\u{e000}';
/// Stands for a character that is written by its number.
const NUMBERED: char = '\u{e001}';

#[derive(Default)]
pub(in crate::mutate) struct PatternText {
    pub decoded: String,
    /// For each byte of `decoded`, the bytes of the source that its character came from.
    origins: Vec<Range<usize>>,
    /// The bytes of `decoded` at which a value is put in.
    holes: Vec<usize>,
    /// The values that are put in as patterns, and not into a class or a count.
    pub subpatterns: Vec<Span>,
    has_literal: bool,
}

impl PatternText {
    /// None unless `expr` is a text of which some part is written out.
    pub fn of(source: &Source, expr: &Expr) -> Option<Self> {
        let mut text = Self::default();
        text.add_expression(source, expr);
        text.has_literal.then_some(text)
    }

    pub(super) fn of_literal(source: &Source, regex: &Regex) -> Self {
        let mut text = Self::default();
        let start = bytes(regex.span).start + "/".len();
        text.add_raw(source, start..start + regex.exp.len());
        text
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    pub(super) fn has_hole_in(&self, decoded: &Range<usize>) -> bool {
        self.holes.iter().any(|hole| decoded.contains(hole))
    }

    /// Where these bytes of `decoded` are written. None for an empty range.
    pub fn source_bytes(&self, decoded: Range<usize>) -> Option<Range<usize>> {
        let origins = self.origins.get(decoded)?;
        Some(origins.first()?.start..origins.last()?.end)
    }

    /// The same, but None unless they are written in one piece, which can be replaced.
    pub(super) fn editable_bytes(&self, decoded: Range<usize>) -> Option<Range<usize>> {
        let origins = self.origins.get(decoded.clone())?;
        let has_gap = origins.windows(2).any(|pair| pair[1].start > pair[0].end);
        if has_gap || self.has_hole_in(&decoded) {
            return None;
        }
        self.source_bytes(decoded)
    }

    /// These bytes of `decoded`, for people.
    pub(super) fn shown(&self, decoded: Range<usize>) -> String {
        let text = self.decoded.get(decoded).unwrap_or_default();
        text.replace([HOLE, NUMBERED], "…").replace('\n', "\\n")
    }

    fn add_expression(&mut self, source: &Source, expr: &Expr) {
        match unwrapped(expr) {
            Expr::Lit(Lit::Str(string)) => {
                let quoted = bytes(string.span);
                self.add_escaped(source, quoted.start + 1..quoted.end - 1);
            }
            Expr::Tpl(template) => self.add_template(source, template, Self::add_escaped),
            Expr::TaggedTpl(tagged) if text_of(source, tagged.tag.span()) == "String.raw" => {
                self.add_template(source, &tagged.tpl, Self::add_raw);
            }
            Expr::Bin(sum) if sum.op == BinaryOp::Add => {
                self.add_expression(source, &sum.left);
                self.add_expression(source, &sum.right);
            }
            value => self.add_hole(value.span(), bytes(value.span())),
        }
    }

    fn add_template(
        &mut self,
        source: &Source,
        template: &Tpl,
        add_piece: fn(&mut Self, &Source, Range<usize>),
    ) {
        for (index, piece) in template.quasis.iter().enumerate() {
            add_piece(self, source, bytes(piece.span));
            if let Some(value) = template.exprs.get(index)
                && let Some(next) = template.quasis.get(index + 1)
            {
                let between = bytes(piece.span).end..bytes(next.span).start;
                self.add_hole(unwrapped(value).span(), between);
            }
        }
    }

    fn add_hole(&mut self, value: Span, origin: Range<usize>) {
        self.holes.push(self.decoded.len());
        let before_count = self
            .decoded
            .trim_end_matches(|last| matches!(last, '0'..='9' | ','));
        if before_count.ends_with('{') && !before_count.ends_with("\\{") {
            // In `{0,${MOST}}` only a number parses.
            for digit in "999".chars() {
                self.push(digit, origin.clone());
            }
            return;
        }
        if !self.ends_in_class() {
            self.subpatterns.push(value);
        }
        self.push(HOLE, origin);
    }

    fn ends_in_class(&self) -> bool {
        let mut is_in_class = false;
        let mut characters = self.decoded.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => {
                    characters.next();
                }
                '[' => is_in_class = true,
                ']' => is_in_class = false,
                _ => {}
            }
        }
        is_in_class
    }

    fn add_raw(&mut self, source: &Source, piece: Range<usize>) {
        self.has_literal = true;
        let written = source.text.get(piece.clone()).unwrap_or_default();
        for (offset, character) in written.char_indices() {
            let start = piece.start + offset;
            self.push(character, start..start + character.len_utf8());
        }
    }

    fn add_escaped(&mut self, source: &Source, piece: Range<usize>) {
        self.has_literal = true;
        let mut rest = source.text.get(piece.clone()).unwrap_or_default();
        while let Some((character, length)) = first_character(rest) {
            let start = piece.end - rest.len();
            if let Some(character) = character {
                self.push(character, start..start + length);
            }
            rest = rest.get(length..).unwrap_or_default();
        }
    }

    fn push(&mut self, character: char, origin: Range<usize>) {
        self.decoded.push(character);
        self.origins.resize(self.decoded.len(), origin);
    }
}

/// The character that a string's source starts with, and how many bytes it takes there. A backslash
/// before a line end gives no character.
fn first_character(written: &str) -> Option<(Option<char>, usize)> {
    let mut characters = written.chars();
    let first = characters.next()?;
    if first != '\\' {
        return Some((Some(first), first.len_utf8()));
    }
    Some(match characters.next()? {
        '\r' if written.starts_with("\\\r\n") => (None, 3),
        '\n' | '\r' => (None, 2),
        'n' => (Some('\n'), 2),
        'r' => (Some('\r'), 2),
        't' => (Some('\t'), 2),
        'b' | 'f' | 'v' | '0' => (Some(NUMBERED), 2),
        'x' => (Some(NUMBERED), r"\x00".len()),
        'u' if written.starts_with(r"\u{") => (Some(NUMBERED), written.find('}')? + 1),
        'u' => (Some(NUMBERED), r"\u0000".len()),
        other => (Some(other), 1 + other.len_utf8()),
    })
}
