//! The languages that the helpers can read.

pub struct Language {
    /// The name for `--lang`, which is also the principle's tag.
    pub name: &'static str,
    pub title: &'static str,
    /// The extensions of its files, with blanks between them. The first is the usual one.
    pub extensions: &'static str,
    /// What starts a comment that runs to the end of the line.
    pub comment: &'static str,
}

pub const LANGUAGES: [Language; 13] = [
    language("javascript", "JavaScript", "js jsx mjs cjs", "//"),
    language("typescript", "TypeScript", "ts tsx mts cts", "//"),
    language("python", "Python", "py pyi pyw", "#"),
    language("rust", "Rust", "rs", "//"),
    language("go", "Go", "go", "//"),
    language("java", "Java", "java", "//"),
    language("kotlin", "Kotlin", "kt kts", "//"),
    language("swift", "Swift", "swift", "//"),
    language("dart", "Dart", "dart", "//"),
    language("c", "C", "c h", "//"),
    language("cpp", "C++", "cpp cc cxx h hh hpp hxx", "//"),
    language("shell", "shell", "sh bash zsh", "#"),
    language("yaml", "YAML", "yaml yml", "#"),
];

const fn language(
    name: &'static str,
    title: &'static str,
    extensions: &'static str,
    comment: &'static str,
) -> Language {
    Language {
        name,
        title,
        extensions,
        comment,
    }
}

impl Language {
    /// The language of this name, title or extension, and the extension for an example of it.
    pub fn named(name: &str) -> Option<(&'static Self, &'static str)> {
        // `.go` and `golang` both mean `go`.
        let name = name.trim_start_matches('.').trim_end_matches("lang");
        let is_named = |other: &str| other.eq_ignore_ascii_case(name);
        for language in &LANGUAGES {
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

    /// The glob for all files of the language.
    pub fn glob(&self) -> String {
        if self.extensions.contains(' ') {
            format!("**/*.{{{}}}", self.extensions.replace(' ', ","))
        } else {
            format!("**/*.{}", self.extensions)
        }
    }
}
