//! The names that Windows refuses for a file, or takes for something else.

const FORBIDDEN: [char; 7] = ['<', '>', ':', '"', '|', '?', '*'];
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
/// One of the [`PORT_NUMBERS`] follows each of these.
const PORTS: [&str; 2] = ["COM", "LPT"];
const PORT_NUMBERS: &str = "123456789¹²³";
const MAX_SHORT_NAME_LENGTH: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WindowsNameProblem {
    #[error("it has the character {0}")]
    Character(char),
    #[error("a name in it ends with a dot or a space")]
    Ending,
    #[error("a name in it stands for a device, as CON, NUL, AUX and COM1 do with any extension")]
    Device,
    #[error("a name in it could be short for another, as GIT~1 is for .git")]
    ShortName,
}

/// Checks each name of a path with slashes.
pub(crate) fn check(path: &str) -> Result<(), WindowsNameProblem> {
    for name in path.split('/') {
        if let Some(character) = name.chars().find(|one| FORBIDDEN.contains(one)) {
            return Err(WindowsNameProblem::Character(character));
        }
        if name.ends_with(['.', ' ']) {
            return Err(WindowsNameProblem::Ending);
        }
        let stem = name.split('.').next().unwrap_or_default().trim_end();
        if is_device(&stem.to_ascii_uppercase()) {
            return Err(WindowsNameProblem::Device);
        }
        if is_short_name(stem) {
            return Err(WindowsNameProblem::ShortName);
        }
    }
    Ok(())
}

fn is_device(stem: &str) -> bool {
    for port in PORTS {
        if let Some(number) = stem.strip_prefix(port) {
            return number.chars().count() == 1 && PORT_NUMBERS.contains(number);
        }
    }
    DEVICES.contains(&stem)
}

fn is_short_name(stem: &str) -> bool {
    let Some((_, number)) = stem.rsplit_once('~') else {
        return false;
    };
    stem.len() <= MAX_SHORT_NAME_LENGTH && number.parse::<u32>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_only_look_reserved_pass() {
        for path in [
            "console.ts",
            "a.con",
            "com.ts",
            "com10",
            "null/auxiliary.md",
            "notes.txt~",
            "release-notes~1.md",
            "my café/[id].ts",
        ] {
            assert_eq!(check(path), Ok(()), "{path}");
        }
    }

    #[test]
    fn each_reserved_name_has_its_problem() {
        for (path, problem) in [
            ("nul", WindowsNameProblem::Device),
            ("lib/Aux.test.ts", WindowsNameProblem::Device),
            ("con .txt", WindowsNameProblem::Device),
            ("com1/a", WindowsNameProblem::Device),
            ("LPT²", WindowsNameProblem::Device),
            ("notes.txt:hidden", WindowsNameProblem::Character(':')),
            ("what?.md", WindowsNameProblem::Character('?')),
            ("detector.ts.", WindowsNameProblem::Ending),
            ("node_modules /a", WindowsNameProblem::Ending),
            ("GIT~1/hooks/pre-commit", WindowsNameProblem::ShortName),
        ] {
            assert_eq!(check(path), Err(problem), "{path}");
        }
    }
}
