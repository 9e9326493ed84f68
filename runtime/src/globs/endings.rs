//! Sorts out paths by their extension, before any pattern is matched in full.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::pattern::GlobPattern;

/// A pattern's extensions are spelled out for `globset` only while they are this few.
const MAX_EXTENSIONS: usize = 32;

/// Matches every path whose ending fits one of `patterns`. None when one of them can end in
/// anything.
pub(super) fn filter_for(patterns: &[GlobPattern]) -> Option<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        for extension in extensions(&pattern.text)? {
            let glob = GlobBuilder::new(&format!("*.{extension}"))
                .literal_separator(false)
                .build();
            set.add(glob.ok()?);
        }
    }
    set.build().ok()
}

/// The extensions of which a pattern such as `**/*.ts` or `*.{ts,tsx}` demands one.
fn extensions(pattern: &str) -> Option<Vec<&str>> {
    let (_, ending) = pattern.rsplit_once('.')?;
    let mut choices = vec![ending];
    if let Some(opened) = ending.strip_prefix('{')
        && let Some(group) = opened.strip_suffix('}')
    {
        choices = group.split(',').collect();
    }
    if choices.len() > MAX_EXTENSIONS || !choices.iter().all(|choice| is_plain(choice)) {
        return None;
    }
    Some(choices)
}

fn is_plain(extension: &str) -> bool {
    !extension.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::extensions;

    #[test]
    fn a_plain_ending_gives_its_extensions() {
        assert_eq!(extensions("**/*.test.ts"), Some(vec!["ts"]));
        assert_eq!(extensions("*.{ts,tsx}"), Some(vec!["ts", "tsx"]));
    }

    #[test]
    fn an_open_ending_gives_none() {
        for pattern in ["src/**", "*.t?", "*.{ts,}", "{a.ts,b.js}", ".git/x", "a."] {
            assert_eq!(extensions(pattern), None, "{pattern}");
        }
    }
}
