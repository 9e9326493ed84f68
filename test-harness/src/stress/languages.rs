//! How a line of code is put into a comment and into a string, in each language.

use wa_runtime::{Event, EventKind};
use wa_templates::{MARKUP_COMMENT, Quotes};

pub(super) struct Language {
    syntax: &'static wa_templates::Language,
    /// The helper of `wa add` that tells this language's code from its comments and strings.
    pub helper: Option<&'static str>,
}

impl Language {
    /// None for prose, for data without comments, and for a language that is not known.
    pub fn of(event: &Event) -> Option<Self> {
        let (extension, helper) = if event.kind() == EventKind::Command {
            ("sh", "shell")
        } else {
            (event.path()?.rsplit(['.', '/']).next()?, "code")
        };
        let syntax = wa_templates::Language::of_extension(&extension.to_lowercase())?;
        let helper = syntax.has_helper().then_some(helper);
        Some(Self { syntax, helper })
    }

    /// None for code that would end the comment.
    pub fn in_comment(&self, code: &str) -> Option<String> {
        let is_markup = code.starts_with('<') && self.syntax.comments.contains(&MARKUP_COMMENT);
        let (start, end) = if is_markup {
            MARKUP_COMMENT
        } else {
            *self.syntax.comments.first()?
        };
        let comment = format!("{start} {code} {end}");
        (!code.contains(end)).then(|| comment.trim_end().to_owned())
    }

    pub fn in_string(&self, code: &str) -> Option<String> {
        let (before, after) = self.syntax.around_string?;
        // The fewer characters are escaped, the more the string looks like the code.
        let escaped = code.replace('\\', r"\\").replace("${", r"\${");
        let string = match self.syntax.quotes {
            Quotes::Single(spelling) => format!("'{}'", code.replace('\'', spelling)),
            Quotes::DoubleOrSingle if code.contains('"') && !code.contains('\'') => {
                format!("'{escaped}'")
            }
            Quotes::Double | Quotes::DoubleOrSingle => {
                format!("\"{}\"", escaped.replace('"', "\\\""))
            }
        };
        Some(format!("{before}{string}{after}"))
    }

    /// A comment after a statement. None for a language in which no statement is known.
    pub fn in_trailing_comment(&self, code: &str) -> Option<String> {
        Some(format!(
            "{} {}",
            self.in_string("")?,
            self.in_comment(code)?
        ))
    }

    /// `text` with the same lines, but without its comments.
    pub fn without_comments(&self, text: &str) -> String {
        self.code_of(text, true)
    }

    /// Likewise, and with nothing between the quotes of its strings.
    pub fn without_comments_and_strings(&self, text: &str) -> String {
        self.code_of(text, false)
    }

    fn code_of(&self, text: &str, keeps_strings: bool) -> String {
        let mut code = String::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            if let Some(comment) = self.comment_length(rest, &code) {
                length = comment;
                code.extend(rest[..length].matches('\n'));
            } else if let Some(string) = string_length(rest) {
                length = string;
                if keeps_strings {
                    code += &rest[..length];
                } else {
                    code.extend([first, first]);
                }
            } else {
                code.push(first);
            }
            rest = &rest[length..];
        }
        code
    }

    /// The bytes of the comment that `rest` starts with, if it does.
    fn comment_length(&self, rest: &str, before: &str) -> Option<usize> {
        let mut comments = self.syntax.comments.iter();
        let (start, end) = comments.find(|(start, _)| rest.starts_with(start))?;
        // `$#` is a variable, and `://` part of an address.
        let touches_a_word = before.ends_with(|last: char| !last.is_whitespace());
        if (self.syntax.needs_space_before_comment && touches_a_word) || before.ends_with(':') {
            return None;
        }
        let Some(inner) = rest[start.len()..].find(end) else {
            return Some(rest.len());
        };
        Some(start.len() + inner + end.trim_end().len())
    }
}

/// The bytes of the string that `rest` starts with. A quote that is not closed on its line is taken
/// for an apostrophe.
fn string_length(rest: &str) -> Option<usize> {
    let mut characters = rest.char_indices();
    let (_, quote) = characters
        .next()
        .filter(|(_, first)| "\"'`".contains(*first))?;
    while let Some((offset, character)) = characters.next() {
        match character {
            '\n' => return None,
            '\\' => {
                characters.next();
            }
            _ if character == quote => return Some(offset + 1),
            _ => {}
        }
    }
    None
}
