//! The first screen of `wa --help`: the commands in groups, by what the user is doing.

use clap::Command;

const FIRST_STEPS: &str = "  wa new principles/stage-by-name --command 'git add -A' --enforce block
  wa test
  wa hook install claude
  wa report";

const GROUPS: [(&str, &[&str]); 6] = [
    (
        "Write a principle",
        &["init", "new", "add", "test", "check"],
    ),
    ("Try it on real work", &["try", "probe", "triage"]),
    ("Strengthen its tests", &["mutate", "stress"]),
    (
        "Use it with an agent and a team",
        &["hook", "report", "review"],
    ),
    (
        "Publish it",
        &[
            "publish", "pull", "log", "release", "login", "logout", "whoami", "build",
        ],
    ),
    ("Connect other tools", &["mcp", "completions"]),
];

/// `definition` with a help that lists its commands in groups, which clap cannot do itself.
pub(super) fn grouped(definition: Command) -> Command {
    let (heading, literal) = {
        let styles = definition.get_styles();
        (*styles.get_header(), *styles.get_literal())
    };
    let mut groups = format!("{heading}Start with:{heading:#}\n{FIRST_STEPS}\n\n");
    for (title, names) in GROUPS {
        groups += &format!("{heading}{title}:{heading:#}\n");
        for command in names
            .iter()
            .filter_map(|name| definition.find_subcommand(name))
        {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            groups += &format!("  {literal}{name:12}{literal:#} {about}\n");
        }
        groups.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    definition.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let definition = crate::commands::definition();
        let mut all: Vec<&str> = definition
            .get_subcommands()
            .map(Command::get_name)
            .collect();
        let mut grouped: Vec<&str> = GROUPS
            .iter()
            .flat_map(|(_, names)| *names)
            .copied()
            .collect();
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, all);
    }
}
