//! Which files a handler wants.
//!
//! `globset` differs from the plugin on `?`, `[`, `**` and unclosed braces, so it only sorts out
//! paths by their ending, which needs no regular expression. Our own matcher confirms what it lets
//! through. The SDK has the same matcher in TypeScript, and a property test keeps the two alike.

mod endings;
mod pattern;

use std::fmt;

use globset::GlobSet;
use wa_common::text::quoted;

use pattern::GlobPattern;

/// Why a handler's globs leave a path out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeftOut {
    NoneMatches(Vec<String>),
    Excluded(String),
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoneMatches(globs) => {
                let globs: Vec<String> = globs.iter().map(|glob| quoted(glob)).collect();
                write!(out, "it matches none of the globs [{}]", globs.join(","))
            }
            Self::Excluded(glob) => write!(out, "the glob {} excludes it", quoted(glob)),
        }
    }
}

pub struct Globs {
    /// With none of these, every path is selected.
    selecting: Vec<GlobPattern>,
    /// The patterns that were written with a leading `!`.
    excluding: Vec<GlobPattern>,
    /// A quick first test, which every path passes that some selecting pattern matches.
    endings: Option<GlobSet>,
}

impl Globs {
    pub fn new(globs: &[String]) -> Self {
        let mut selecting = Vec::new();
        let mut excluding = Vec::new();
        for glob in globs {
            match glob.strip_prefix('!') {
                Some(excluded) => excluding.push(GlobPattern::new(excluded)),
                None => selecting.push(GlobPattern::new(glob)),
            }
        }
        Self {
            endings: endings::filter_for(&selecting),
            selecting,
            excluding,
        }
    }

    pub fn selects(&self, path: &str) -> bool {
        self.is_wanted(path) && self.first_excluding(path).is_none()
    }

    /// None when the path is selected.
    pub fn why_not(&self, path: &str) -> Option<LeftOut> {
        if !self.is_wanted(path) {
            let globs = self.selecting.iter().map(|pattern| pattern.text.clone());
            return Some(LeftOut::NoneMatches(globs.collect()));
        }
        let pattern = self.first_excluding(path)?;
        Some(LeftOut::Excluded(format!("!{}", pattern.text)))
    }

    fn is_wanted(&self, path: &str) -> bool {
        if self.selecting.is_empty() {
            return true;
        }
        if let Some(endings) = &self.endings
            && !endings.is_match(path)
        {
            return false;
        }
        self.selecting.iter().any(|pattern| pattern.matches(path))
    }

    fn first_excluding(&self, path: &str) -> Option<&GlobPattern> {
        self.excluding.iter().find(|pattern| pattern.matches(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn why_not(globs: &[&str], path: &str) -> Option<String> {
        let globs: Vec<String> = globs.iter().map(|glob| glob.to_string()).collect();
        let globs = Globs::new(&globs);
        let reason = globs.why_not(path);
        assert_eq!(globs.selects(path), reason.is_none());
        reason.map(|reason| reason.to_string())
    }

    #[test]
    fn without_a_selecting_glob_every_other_path_is_selected() {
        assert_eq!(why_not(&[], "a.ts"), None);
        assert_eq!(why_not(&["!*.md"], "a.ts"), None);
    }

    #[test]
    fn an_excluding_glob_wins_wherever_it_stands() {
        assert_eq!(
            why_not(&["!*.d.ts", "*.ts"], "a.d.ts").unwrap(),
            r#"the glob "!*.d.ts" excludes it"#
        );
    }

    #[test]
    fn a_path_that_nothing_matches_is_told_the_selecting_globs() {
        assert_eq!(
            why_not(&["*.ts", "!*.md", "src/*.js"], "a.js").unwrap(),
            r#"it matches none of the globs ["*.ts","src/*.js"]"#
        );
    }

    #[test]
    fn a_glob_without_an_ending_is_not_lost_among_those_with_one() {
        assert_eq!(why_not(&["*.ts", "Makefile"], "a/Makefile"), None);
    }
}
