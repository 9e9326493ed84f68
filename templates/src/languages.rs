//! The one table of languages: their files, comments and strings, and which helpers read them.

/// How a comment starts and ends.
pub type Comment = (&'static str, &'static str);

const HASH: Comment = ("#", "\n");
const SLASHES: Comment = ("//", "\n");
const DASHES: Comment = ("--", "\n");
const STARS: Comment = ("/*", "*/");
pub const MARKUP_COMMENT: Comment = ("<!--", "-->");

pub struct Language {
    /// The name for `--lang`, which is also the principle's tag. Empty if no helper reads it.
    pub name: &'static str,
    pub title: &'static str,
    /// The extensions of its files, with blanks between them. The first is the usual one. A whole
    /// file name, such as `dockerfile`, counts as one.
    pub extensions: &'static str,
    /// The first is the usual one.
    pub comments: &'static [Comment],
    pub needs_space_before_comment: bool,
    /// The code before and after a string literal. None for a language without them.
    pub around_string: Option<(&'static str, &'static str)>,
    pub quotes: Quotes,
}

#[derive(Clone, Copy)]
pub enum Quotes {
    Double,
    DoubleOrSingle,
    /// Single quotes, in which one more is spelled like this.
    Single(&'static str),
}

const LIKE_C: Language = Language {
    name: "",
    title: "",
    extensions: "",
    comments: &[SLASHES, STARS],
    needs_space_before_comment: false,
    around_string: Some(("text = ", ";")),
    quotes: Quotes::Double,
};

const LIKE_JAVASCRIPT: Language = Language {
    quotes: Quotes::DoubleOrSingle,
    ..LIKE_C
};

const LIKE_PYTHON: Language = Language {
    comments: &[HASH],
    around_string: Some(("text = ", "")),
    ..LIKE_JAVASCRIPT
};

const LIKE_SHELL: Language = Language {
    needs_space_before_comment: true,
    around_string: Some(("echo ", "")),
    quotes: Quotes::Single(r"'\''"),
    ..LIKE_PYTHON
};

const LIKE_YAML: Language = Language {
    around_string: Some(("text: ", "")),
    quotes: Quotes::Single("''"),
    ..LIKE_SHELL
};

const LANGUAGES: &[Language] = &[
    LIKE_JAVASCRIPT.called("javascript", "JavaScript", "js jsx mjs cjs"),
    LIKE_JAVASCRIPT.called("typescript", "TypeScript", "ts tsx mts cts"),
    LIKE_PYTHON.called("python", "Python", "py pyi pyw"),
    LIKE_C.called("rust", "Rust", "rs"),
    LIKE_C.called("go", "Go", "go"),
    LIKE_C.called("java", "Java", "java"),
    LIKE_C.called("kotlin", "Kotlin", "kt kts"),
    LIKE_C.called("swift", "Swift", "swift"),
    LIKE_JAVASCRIPT.called("dart", "Dart", "dart"),
    LIKE_C.called("c", "C", "c h"),
    LIKE_C.called("cpp", "C++", "cpp cc cxx h hh hpp hxx"),
    LIKE_SHELL.called("shell", "shell", "sh bash zsh"),
    LIKE_YAML.called("yaml", "YAML", "yaml yml"),
    Language {
        extensions: "cs scala groovy gradle m mm zig",
        ..LIKE_C
    },
    Language {
        extensions: "rb toml ex exs pl pm r ps1",
        quotes: Quotes::Double,
        ..LIKE_PYTHON
    },
    Language {
        extensions: "lua hs elm",
        comments: &[DASHES],
        ..LIKE_PYTHON
    },
    Language {
        extensions: "php tf",
        comments: &[SLASHES, STARS, HASH],
        ..LIKE_C
    },
    Language {
        extensions: "dockerfile containerfile makefile mk",
        around_string: None,
        ..LIKE_SHELL
    },
    without_strings("css scss less", &[STARS, SLASHES]),
    without_strings("html htm xml svg", &[MARKUP_COMMENT, STARS]),
    without_strings("vue svelte astro", &[SLASHES, STARS, MARKUP_COMMENT]),
    Language {
        extensions: "sql",
        comments: &[DASHES, STARS],
        around_string: Some(("SELECT ", ";")),
        quotes: Quotes::Single("''"),
        ..LIKE_C
    },
];

const fn without_strings(extensions: &'static str, comments: &'static [Comment]) -> Language {
    Language {
        extensions,
        comments,
        around_string: None,
        ..LIKE_C
    }
}

impl Language {
    const fn called(
        self,
        name: &'static str,
        title: &'static str,
        extensions: &'static str,
    ) -> Self {
        Self {
            name,
            title,
            extensions,
            ..self
        }
    }

    /// The languages whose comments and strings the `code` helper knows.
    pub fn with_helper() -> impl Iterator<Item = &'static Self> {
        LANGUAGES.iter().filter(|language| language.has_helper())
    }

    pub fn has_helper(&self) -> bool {
        !self.name.is_empty()
    }

    /// The language of a file with this extension, which is in lower case and has no dot.
    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        let has_extension =
            |language: &&Self| language.extensions.split(' ').any(|own| own == extension);
        LANGUAGES.iter().find(has_extension)
    }

    /// The language of this name, title or extension among those that have a helper, and the
    /// extension for an example of it.
    pub fn named(name: &str) -> Option<(&'static Self, &'static str)> {
        // `.go` and `golang` both mean `go`.
        let name = name.trim_start_matches('.').trim_end_matches("lang");
        let is_named = |other: &str| other.eq_ignore_ascii_case(name);
        for language in Self::with_helper() {
            let mut extensions = language.extensions.split(' ');
            if is_named(language.name) || is_named(language.title) {
                return Some((language, extensions.next()?));
            }
            if let Some(extension) = extensions.find(|extension| is_named(extension)) {
                return Some((language, extension));
            }
        }
        None
    }

    /// What starts the usual comment.
    pub fn comment_start(&self) -> &'static str {
        self.comments.first().map_or("", |(start, _)| start)
    }

    /// The glob for all files of the language.
    pub fn glob(&self) -> String {
        if self.extensions.contains(' ') {
            format!("**/*.{{{}}}", self.extensions.replace(' ', ","))
        } else {
            format!("**/*.{}", self.extensions)
        }
    }
}
