//! The codes of the operations' own diagnostics, and the list of all codes.

use wa_common::Code;

wa_common::codes! {
    USAGE_ERROR = Problem "wrong-call": "A usage error, or the command selected nothing.";
    CANNOT_WRITE = Problem "cannot-write": "A file or the output cannot be written.";
    SYSTEM_FAILED = Problem "system-failed":
        "A program that `wa` needs, such as git or `tsc`, could not be run or failed.";
    HELPER_EDITED = Problem "helper-edited": "`wa add` found a file that differs from the helper.";
    NOT_CONFIRMED = Problem "not-confirmed":
        "The question of `wa publish` was not answered with y.";
    SERVER_PROBLEM = Problem "server-problem": "The registry gave this reason for its refusal.";
    SERVER_WARNING = Warning "server-warning": "The registry gave this warning.";
    NOT_FOR_SERVERS = Problem "not-for-servers":
        "A principle that imports `wa:conversation` cannot be published to a server.";
    HELD = Warning "held": "The registry took the upload, and did not release it.";
    IGNORED_FILES = Note "ignored-files":
        "An upload leaves out these files: git ignores them, or they are reports of `wa`.";
    NEEDS_IGNORED_FILE = Unportable "needs-ignored-file":
        "The principle does not pass without a file that git ignores, which no upload has.";
    PULL_NOT_UPDATED = Warning "pull-not-updated":
        "A principle was published, but its `.wa-pull.json` could not be updated.";
    TOKEN_OVERRIDDEN = Warning "token-overridden":
        "`WELLACTUALLY_TOKEN` is set, so the stored token is not used.";
    STRESS_PROBLEM = Warning "stress-problem":
        "Stands for every problem of `wa stress`, so allowing it allows them all.";
    NO_COVERAGE = Note "no-coverage": "Coverage could not be measured.";
    TOO_BROAD = Warning "too-broad":
        "`wa probe` saw a principle fire on more than half of what it selects. Allow it for a \
         deliberate reminder.";
    NEW_PRINCIPLE = Note "new-principle":
        "The principle did not exist at the `--against` revision.";
    UNKNOWN_EVENT_KEY = Warning "unknown-event-key":
        "A line of `wa try --events` has a key that its event does not have.";
    BAD_AGENT_SETTINGS = Problem "bad-agent-settings":
        "An agent's settings cannot be understood, so `wa hook` leaves them as they are.";
    HOOK_SETUP = Warning "hook-setup":
        "The hook works, but its setup needs a look, as when it is outdated or has no principle.";
    HOOK_CANNOT_WORK = Problem "hook-cannot-work":
        "`wa hook status` found that the program or a principle is missing or broken.";
    BAD_PAYLOAD = Warning "bad-payload": "`wa hook` cannot read what the agent handed to it.";
    HOOK_INCOMPLETE = Warning "hook-incomplete":
        "`wa hook` went on without its state, its log, its journal or the changes of a command.";
    NOT_REVIEWED = Note "not-reviewed":
        "`wa review` leaves out a principle that needs the memory of a conversation.";
    NO_EVENT = Note "no-event": "A file gives no event, as when it is binary or too large.";
    RETIRED = Note "retired": "A retired principle does not run on events.";
    JOURNAL_UNREAD = Warning "journal-unread":
        "`wa report` skipped lines of a journal that are damaged, or from a later `wa`.";
    NOT_SEARCHED = Warning "not-searched":
        "A folder could not be searched, so principles in it may have been missed.";
    ANSWER_DAMAGED = Problem "answer-damaged":
        "A file in `.triage/` cannot be read, as after a merge conflict.";
    ANSWER_TOO_NEW = Problem "answer-too-new": "A file in `.triage/` was written by a later `wa`.";
    ANSWER_NEEDS_PRIVATE_TEXT = Problem "answer-needs-private-text":
        "An answer is not saved, because it needs an ignored file, a file outside the project, or \
         lines that were not shown.";
    ANSWER_NOT_REPLAYABLE = Problem "answer-not-replayable":
        "An answer is not saved, because the detector's findings on its event vary.";
    ALLOW_IGNORED = Note "allow-ignored": "A code to allow is unknown, or cannot be allowed.";
}

/// Every code of `wa`, by the part of the work that gives it.
pub const GROUPS: [(&str, &[&Code]); 4] = [
    ("Building", wa_bundler::codes::ALL),
    ("Testing", wa_test_harness::codes::ALL),
    ("The registry", wa_registry::codes::ALL),
    ("The commands", ALL),
];

pub fn named(name: &str) -> Option<&'static Code> {
    let mut all = GROUPS.into_iter().flat_map(|(_, codes)| codes);
    all.find(|code| code.name == name).copied()
}
