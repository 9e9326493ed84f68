//! Which files a handler wants. The SDK has a twin of the matcher, and a property test keeps the two alike.
//!
//! `globset` differs from the plugin on `?`, `[`, `**` and unclosed braces, so it only sorts out paths by their
//! ending, which needs no regular expression. What it lets through is confirmed in time linear in the path.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// A pattern's endings are spelled out for `globset` only while they are this few.
const MOST_ENDINGS: usize = 32;

/// Why a handler's globs leave a path out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeftOut {
    NoneMatches(Vec<String>),
    Excluded(String),
}

impl std::fmt::Display for LeftOut {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NoneMatches(globs) => write!(
                out,
                "it matches none of the globs {}",
                serde_json::json!(globs)
            ),
            Self::Excluded(glob) => write!(out, "the glob {} excludes it", serde_json::json!(glob)),
        }
    }
}

pub struct Globs {
    selecting: Vec<Pattern>,
    excluding: Vec<Pattern>,
    /// Matches at least the paths that some selecting pattern does.
    endings: Option<GlobSet>,
}

impl Globs {
    pub fn new(globs: &[String]) -> Self {
        let selecting: Vec<_> = globs
            .iter()
            .filter(|it| !it.starts_with('!'))
            .map(|it| Pattern::new(it))
            .collect();
        let excluding = globs
            .iter()
            .filter_map(|it| it.strip_prefix('!'))
            .map(Pattern::new)
            .collect();
        Self {
            endings: by_endings(&selecting),
            selecting,
            excluding,
        }
    }

    pub fn selects(&self, path: &str) -> bool {
        self.wants(path) && !self.excluding.iter().any(|it| it.matches(path))
    }

    pub fn why_not(&self, path: &str) -> Option<LeftOut> {
        if !self.wants(path) {
            return Some(LeftOut::NoneMatches(
                self.selecting.iter().map(|it| it.text.clone()).collect(),
            ));
        }
        self.excluding
            .iter()
            .find(|it| it.matches(path))
            .map(|it| LeftOut::Excluded(format!("!{}", it.text)))
    }

    fn wants(&self, path: &str) -> bool {
        self.selecting.is_empty()
            || (self.endings.as_ref().is_none_or(|it| it.is_match(path))
                && self.selecting.iter().any(|it| it.matches(path)))
    }
}

/// None when some pattern can end in anything.
fn by_endings(patterns: &[Pattern]) -> Option<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        for ending in endings(&pattern.text)? {
            set.add(
                GlobBuilder::new(&format!("*{ending}"))
                    .literal_separator(false)
                    .build()
                    .ok()?,
            );
        }
    }
    set.build().ok()
}

/// The extensions that a pattern such as `**/*.ts` or `*.{ts,tsx}` demands.
fn endings(pattern: &str) -> Option<Vec<String>> {
    let (_, last) = pattern.rsplit_once('.')?;
    let choices: Vec<&str> = match last.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
        Some(group) => group.split(',').collect(),
        None => vec![last],
    };
    let plain =
        |choice: &&str| !choice.is_empty() && choice.bytes().all(|it| it.is_ascii_alphanumeric());
    (choices.len() <= MOST_ENDINGS && choices.iter().all(plain))
        .then(|| choices.iter().map(|it| format!(".{it}")).collect())
}

/// A state of the automaton. Taking a character leads to the next state, unless it repeats.
enum Step {
    Literal(char),
    /// `?`
    OneInName,
    /// `*`, or `**` when it crosses slashes.
    Many {
        crosses: bool,
    },
    Jump(Vec<usize>),
}

struct Pattern {
    text: String,
    steps: Vec<Step>,
}

impl Pattern {
    fn new(text: &str) -> Self {
        let rooted = match text.contains('/') {
            true => text
                .strip_prefix("./")
                .or(text.strip_prefix('/'))
                .unwrap_or(text)
                .to_owned(),
            false => format!("**/{text}"),
        };
        let mut steps = Vec::new();
        // Each open brace with its commas. They stay literal unless a brace closes them.
        let mut open: Vec<Vec<usize>> = Vec::new();
        let mut characters = rooted.chars().peekable();
        while let Some(character) = characters.next() {
            let at = steps.len();
            match character {
                '*' => {
                    let crosses = characters.next_if_eq(&'*').is_some();
                    if crosses && characters.next_if_eq(&'/').is_some() {
                        steps.extend([
                            Step::Jump(vec![at + 1, at + 3]),
                            Step::Many { crosses },
                            Step::Literal('/'),
                        ]);
                    } else {
                        steps.push(Step::Many { crosses });
                    }
                }
                '?' => steps.push(Step::OneInName),
                '}' if let Some(marks) = open.pop() => {
                    marks
                        .iter()
                        .for_each(|mark| steps[*mark] = Step::Jump(vec![at]));
                    steps[marks[0]] = Step::Jump(marks.iter().map(|mark| mark + 1).collect());
                    steps.push(Step::Jump(vec![at + 1]));
                }
                _ => {
                    match (character, open.last_mut()) {
                        ('{', _) => open.push(vec![at]),
                        (',', Some(marks)) => marks.push(at),
                        _ => {}
                    }
                    steps.push(Step::Literal(character));
                }
            }
        }
        Self {
            text: text.to_owned(),
            steps,
        }
    }

    fn matches(&self, path: &str) -> bool {
        let mut states = vec![false; self.steps.len() + 1];
        let mut moved = states.clone();
        states[0] = true;
        self.skip(&mut states);
        for character in path.chars() {
            moved.fill(false);
            for (at, step) in self.steps.iter().enumerate().filter(|(at, _)| states[*at]) {
                match step {
                    Step::Literal(it) if *it == character => moved[at + 1] = true,
                    Step::OneInName if character != '/' => moved[at + 1] = true,
                    Step::Many { crosses } if *crosses || character != '/' => moved[at] = true,
                    _ => {}
                }
            }
            std::mem::swap(&mut states, &mut moved);
            self.skip(&mut states);
        }
        states[self.steps.len()]
    }

    /// Adds the states that are reached without taking a character. They all lie ahead, so one pass finds them.
    fn skip(&self, states: &mut [bool]) {
        for (at, step) in self.steps.iter().enumerate() {
            match step {
                Step::Many { .. } if states[at] => states[at + 1] = true,
                Step::Jump(targets) if states[at] => {
                    targets.iter().for_each(|target| states[*target] = true)
                }
                _ => {}
            }
        }
    }
}
