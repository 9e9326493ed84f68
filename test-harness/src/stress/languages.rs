//! How a line of code is put into a comment and into a string, in each language.

use wa_runtime::{Event, EventKind};

/// How a comment starts and ends.
type Comment = (&'static str, &'static str);

const HASH: Comment = ("#", "\n");
const SLASHES: Comment = ("//", "\n");
const DASHES: Comment = ("--", "\n");
const STARS: Comment = ("/*", "*/");
const MARKUP: Comment = ("<!--", "-->");

pub(super) struct Language {
    /// With spaces between them. A whole name, such as `dockerfile`, counts as one.
    extensions: &'static str,
    /// Code is put into the first.
    comments: &'static [Comment],
    needs_space_before_comment: bool,
    /// The code before and after a string literal. None for a language without them.
    around_string: Option<(&'static str, &'static str)>,
    quotes: Quotes,
    /// The helper of `wa add` that tells this language's code from its comments and strings.
    pub helper: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum Quotes {
    Double,
    DoubleOrSingle,
    /// Single quotes, in which one more is spelled like this.
    Single(&'static str),
}

const SHELL: Language = Language {
    extensions: "sh bash zsh",
    comments: &[HASH],
    needs_space_before_comment: true,
    around_string: Some(("echo ", "")),
    quotes: Quotes::Single(r"'\''"),
    helper: Some("code"),
};

const COMMAND_LINE: Language = Language {
    helper: Some("shell"),
    ..SHELL
};

const LIKE_C: Language = Language {
    extensions: "c h cc cpp cxx hh hpp hxx go java kt kts rs swift",
    comments: &[SLASHES, STARS],
    needs_space_before_comment: false,
    around_string: Some(("text = ", ";")),
    quotes: Quotes::Double,
    helper: Some("code"),
};

const PYTHON: Language = Language {
    extensions: "py pyi pyw",
    comments: &[HASH],
    needs_space_before_comment: false,
    around_string: Some(("text = ", "")),
    quotes: Quotes::DoubleOrSingle,
    helper: Some("code"),
};

const STYLES: Language = Language {
    extensions: "css scss less",
    comments: &[STARS, SLASHES],
    around_string: None,
    helper: None,
    ..LIKE_C
};

const LANGUAGES: &[Language] = &[
    SHELL,
    LIKE_C,
    PYTHON,
    Language {
        extensions: "js jsx mjs cjs ts tsx mts cts dart",
        quotes: Quotes::DoubleOrSingle,
        ..LIKE_C
    },
    Language {
        extensions: "yaml yml",
        needs_space_before_comment: true,
        around_string: Some(("text: ", "")),
        quotes: Quotes::Single("''"),
        ..PYTHON
    },
    Language {
        extensions: "cs scala groovy gradle m mm zig",
        helper: None,
        ..LIKE_C
    },
    Language {
        extensions: "rb toml ex exs pl pm r ps1",
        quotes: Quotes::Double,
        helper: None,
        ..PYTHON
    },
    Language {
        extensions: "lua hs elm",
        comments: &[DASHES],
        helper: None,
        ..PYTHON
    },
    Language {
        extensions: "php tf",
        comments: &[SLASHES, STARS, HASH],
        helper: None,
        ..LIKE_C
    },
    Language {
        extensions: "dockerfile containerfile makefile mk",
        around_string: None,
        helper: None,
        ..SHELL
    },
    STYLES,
    Language {
        extensions: "html htm xml svg",
        comments: &[MARKUP, STARS],
        ..STYLES
    },
    Language {
        extensions: "vue svelte astro",
        comments: &[SLASHES, STARS, MARKUP],
        ..STYLES
    },
    Language {
        extensions: "sql",
        comments: &[DASHES, STARS],
        needs_space_before_comment: false,
        around_string: Some(("SELECT ", ";")),
        quotes: Quotes::Single("''"),
        helper: None,
    },
];

impl Language {
    /// None for prose, for data without comments, and for a language that is not known.
    pub fn of(event: &Event) -> Option<&'static Self> {
        if event.kind() == EventKind::Command {
            return Some(&COMMAND_LINE);
        }
        let extension = event.path()?.rsplit(['.', '/']).next()?.to_lowercase();
        let has_extension =
            |language: &&Self| language.extensions.split(' ').any(|own| own == extension);
        LANGUAGES.iter().find(has_extension)
    }

    /// None for code that would end the comment.
    pub fn in_comment(&self, code: &str) -> Option<String> {
        let is_markup = code.starts_with('<') && self.comments.contains(&MARKUP);
        let (start, end) = if is_markup {
            MARKUP
        } else {
            *self.comments.first()?
        };
        let comment = format!("{start} {code} {end}");
        (!code.contains(end)).then(|| comment.trim_end().to_owned())
    }

    pub fn in_string(&self, code: &str) -> Option<String> {
        let (before, after) = self.around_string?;
        // The fewer characters are escaped, the more the string looks like the code.
        let escaped = code.replace('\\', r"\\").replace("${", r"\${");
        let string = match self.quotes {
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

    /// `text` with the same lines, but without its comments.
    pub fn without_comments(&self, text: &str) -> String {
        let mut code = String::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            if let Some(length) = self.comment_length(rest, &code) {
                code.extend(rest[..length].matches('\n'));
                rest = &rest[length..];
            } else {
                let length = string_length(rest).unwrap_or(first.len_utf8());
                code += &rest[..length];
                rest = &rest[length..];
            }
        }
        code
    }

    /// The bytes of the comment that `rest` starts with, if it does.
    fn comment_length(&self, rest: &str, before: &str) -> Option<usize> {
        let mut comments = self.comments.iter();
        let (start, end) = comments.find(|(start, _)| rest.starts_with(start))?;
        // `$#` is a variable, and `://` part of an address.
        let touches_a_word = before.ends_with(|last: char| !last.is_whitespace());
        if (self.needs_space_before_comment && touches_a_word) || before.ends_with(':') {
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
