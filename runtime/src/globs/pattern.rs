//! Matches one glob exactly as the plugin does, in time linear in the path.
//!
//! A glob becomes a list of states, about one for each of its characters. Matching reads the path
//! once, and tracks all the states that it could be in, so it never has to go back. The path
//! matches if the position after the last state is among them at the end.

enum GlobState {
    /// Takes this character, and goes on to the next state.
    Literal(char),
    /// `?` takes any character but a slash, and goes on to the next state.
    AnyInName,
    /// `*` takes any number of characters but slashes, and `**` takes slashes too.
    Star { takes_slashes: bool },
    /// Takes nothing, and goes on to each of these later states.
    Jump(Vec<usize>),
}

pub(super) struct GlobPattern {
    /// As it was written.
    pub(super) text: String,
    states: Vec<GlobState>,
}

impl GlobPattern {
    pub(super) fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            states: compile(&from_root(text)),
        }
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        let end = self.states.len();
        let mut active = vec![false; end + 1];
        let mut next = vec![false; end + 1];
        active[0] = true;
        self.add_free_moves(&mut active);
        for character in path.chars() {
            next.fill(false);
            self.take(character, &active, &mut next);
            self.add_free_moves(&mut next);
            std::mem::swap(&mut active, &mut next);
        }
        active[end]
    }

    /// Marks in `next` where `character` leads from the `active` states.
    fn take(&self, character: char, active: &[bool], next: &mut [bool]) {
        for (index, state) in self.states.iter().enumerate() {
            if !active[index] {
                continue;
            }
            match *state {
                GlobState::Literal(wanted) if wanted == character => next[index + 1] = true,
                GlobState::AnyInName if character != '/' => next[index + 1] = true,
                GlobState::Star { takes_slashes } if takes_slashes || character != '/' => {
                    next[index] = true;
                }
                _ => {}
            }
        }
    }

    /// Adds the states that are reached without taking a character. Every such move leads forwards,
    /// so one pass finds them all.
    fn add_free_moves(&self, active: &mut [bool]) {
        for (index, state) in self.states.iter().enumerate() {
            if !active[index] {
                continue;
            }
            match state {
                GlobState::Star { .. } => active[index + 1] = true,
                GlobState::Jump(targets) => {
                    for &target in targets {
                        active[target] = true;
                    }
                }
                GlobState::Literal(_) | GlobState::AnyInName => {}
            }
        }
    }
}

/// The glob for a whole relative path. One without a slash names a file in any folder.
fn from_root(glob: &str) -> String {
    if !glob.contains('/') {
        return format!("**/{glob}");
    }
    let unprefixed = glob.strip_prefix("./").or(glob.strip_prefix('/'));
    unprefixed.unwrap_or(glob).to_owned()
}

/// A `{` that no `}` has closed yet. It and its commas are literal states until one does.
struct OpenBrace {
    index: usize,
    commas: Vec<usize>,
}

fn compile(glob: &str) -> Vec<GlobState> {
    let mut states = Vec::new();
    let mut open_braces: Vec<OpenBrace> = Vec::new();
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        let index = states.len();
        match character {
            '*' => {
                let takes_slashes = characters.next_if_eq(&'*').is_some();
                let star = GlobState::Star { takes_slashes };
                if takes_slashes && characters.next_if_eq(&'/').is_some() {
                    // `**/` also matches no folder at all, so its two states may be skipped.
                    let enter_or_skip = GlobState::Jump(vec![index + 1, index + 3]);
                    states.extend([enter_or_skip, star, GlobState::Literal('/')]);
                } else {
                    states.push(star);
                }
            }
            '?' => states.push(GlobState::AnyInName),
            '{' => {
                let commas = Vec::new();
                open_braces.push(OpenBrace { index, commas });
                states.push(GlobState::Literal('{'));
            }
            ',' if let Some(brace) = open_braces.last_mut() => {
                brace.commas.push(index);
                states.push(GlobState::Literal(','));
            }
            '}' if let Some(brace) = open_braces.pop() => close_brace(&brace, &mut states),
            _ => states.push(GlobState::Literal(character)),
        }
    }
    states
}

/// Turns a group's punctuation into jumps: from the `{` to the start of each choice, and from the
/// comma or `}` that ends a choice to what follows the group.
fn close_brace(brace: &OpenBrace, states: &mut Vec<GlobState>) {
    let after_group = states.len() + 1;
    let mut choices = vec![brace.index + 1];
    for &comma in &brace.commas {
        choices.push(comma + 1);
        states[comma] = GlobState::Jump(vec![after_group]);
    }
    states[brace.index] = GlobState::Jump(choices);
    states.push(GlobState::Jump(vec![after_group]));
}

#[cfg(test)]
mod tests {
    use super::GlobPattern;

    #[track_caller]
    fn check(glob: &str, matching: &[&str], others: &[&str]) {
        let pattern = GlobPattern::new(glob);
        for path in matching {
            assert!(pattern.matches(path), "{glob} should match {path}");
        }
        for path in others {
            assert!(!pattern.matches(path), "{glob} should not match {path}");
        }
    }

    #[test]
    fn only_a_glob_with_a_slash_starts_at_the_root() {
        check("a.ts", &["a.ts", "x/y/a.ts"], &["xa.ts", "A.ts"]);
        check("./a.ts", &["a.ts"], &["x/a.ts"]);
        check("/a.ts", &["a.ts"], &["x/a.ts"]);
    }

    #[test]
    fn only_a_double_star_crosses_folders() {
        check("x/*", &["x/a", "x/.a"], &["x/a/b"]);
        check("x/**", &["x/a", "x/a/b"], &["x"]);
        check("x/**/a", &["x/a", "x/y/z/a"], &["x/ya"]);
    }

    #[test]
    fn a_question_mark_takes_one_code_point_of_a_name() {
        check("/a?b", &["aéb", "a😀b"], &["ab", "a/b", "axxb"]);
    }

    #[test]
    fn choices_may_be_nested_or_empty() {
        check("a{,b,c{d,e}}z", &["az", "abz", "acez"], &["acz", "abcdz"]);
    }

    #[test]
    fn all_other_punctuation_is_literal() {
        check("[id]", &["[id]"], &["i"]);
        check("{a,b", &["{a,b"], &["a"]);
        check("a,b}", &["a,b}"], &["a"]);
    }
}
