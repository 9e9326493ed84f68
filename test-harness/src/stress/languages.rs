//! How a line of code is put into a comment and into a string, in each language.

use wa_runtime::{Event, EventKind};

pub(super) struct Language {
    /// With spaces between them.
    extensions: &'static str,
    comment_start: &'static str,
    /// The code before and after a string literal.
    around_string: (&'static str, &'static str),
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
    comment_start: "#",
    around_string: ("echo ", ""),
    quotes: Quotes::Single(r"'\''"),
    helper: Some("code"),
};

const COMMAND_LINE: Language = Language {
    helper: Some("shell"),
    ..SHELL
};

const LIKE_C: Language = Language {
    extensions: "c h cc cpp cxx hh hpp hxx go java kt kts rs swift",
    comment_start: "//",
    around_string: ("text = ", ";"),
    quotes: Quotes::Double,
    helper: Some("code"),
};

const PYTHON: Language = Language {
    extensions: "py pyi pyw",
    comment_start: "#",
    around_string: ("text = ", ""),
    quotes: Quotes::DoubleOrSingle,
    helper: Some("code"),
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
        around_string: ("text: ", ""),
        quotes: Quotes::Single("''"),
        ..PYTHON
    },
    Language {
        extensions: "cs scala groovy gradle php m mm zig vue svelte",
        helper: None,
        ..LIKE_C
    },
    Language {
        extensions: "rb toml tf ex exs",
        quotes: Quotes::Double,
        helper: None,
        ..PYTHON
    },
    Language {
        extensions: "lua",
        comment_start: "--",
        helper: None,
        ..PYTHON
    },
    Language {
        extensions: "sql",
        comment_start: "--",
        around_string: ("SELECT ", ";"),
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
        let extension = event.path()?.rsplit_once('.')?.1.to_lowercase();
        let has_extension =
            |language: &&Self| language.extensions.split(' ').any(|own| own == extension);
        LANGUAGES.iter().find(has_extension)
    }

    pub fn in_comment(&self, code: &str) -> String {
        format!("{} {code}", self.comment_start)
    }

    pub fn in_string(&self, code: &str) -> String {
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
        let (before, after) = self.around_string;
        format!("{before}{string}{after}")
    }

    /// The part of `line` before its comment. A mark that touches a word, as in a URL, starts none.
    pub fn without_comment<'a>(&self, line: &'a str) -> &'a str {
        let mut marks = vec![self.comment_start];
        if self.comment_start == "//" {
            marks.push("/*");
            if line.trim_start().starts_with("* ") {
                return "";
            }
        }
        let mut code = line;
        for mark in marks {
            let mut starts = code.match_indices(mark).map(|(start, _)| start);
            let stands_alone =
                |&start: &usize| start == 0 || line[..start].ends_with([' ', '\t', '{']);
            if let Some(start) = starts.find(stands_alone) {
                code = &line[..start];
            }
        }
        code
    }
}
