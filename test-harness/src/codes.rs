//! The codes of the diagnostics that testing a principle can give.

wa_common::codes! {
    TEST_FAILED = Problem "test-failed":
        "A test failed, or a test file threw outside a test.";
    NO_TEST = Problem "no-test":
        "The detector has no test that runs.";
    NEVER_FIRES = Problem "never-fires":
        "No passing test makes the detector fire.";
    NEVER_QUIET = Problem "never-quiet":
        "No passing test runs the detector and sees it stay quiet.";
    ONLY_IN_CI = Problem "only-in-ci":
        "`.only` hides other tests while `CI` is set.";
    UNTESTED_HANDLER = Warning "untested-handler":
        "A handler neither fired nor changed a memory in any test.";
    NO_ASSERTION = Warning "no-assertion":
        "A test asserts nothing, or no matcher follows an `expect`.";
    EMPTY_SUITE = Warning "empty-suite":
        "A test file or a `describe` block has no test.";
    ASYNC_CODE = Warning "async-code":
        "The tests have an async function or a promise, in which a failure can get lost.";
    UNKNOWN_TEST_OPTION = Warning "unknown-test-option":
        "A call of the test API was given an option that it lacks.";
    IMPOSSIBLE_EVENT = Warning "impossible-event":
        "A test's event is too large or has a NUL, so the plugin would never give it.";
    MISSPELT_FINDING = Warning "misspelt-finding":
        "A finding has a key that resembles one that it lacks.";
    RETURNED_FINDINGS = Warning "returned-findings":
        "A generator returns findings instead of yielding them.";
    MISSING_PIECE = Warning "missing-piece":
        "A part of the text that `edit()` locates is not there.";
    AMBIGUOUS_EDIT = Warning "ambiguous-edit":
        "A piece of text that `edit()` locates occurs more than once.";
    UNPORTABLE_TEST = Unportable "unportable-test":
        "A test uses a part of vitest that the registry lacks.";
    UNPORTABLE_EVENT = Unportable "unportable-event":
        "A test makes or uses an event in a way that the registry refuses.";
    UNPORTABLE_ASSERTION = Unportable "unportable-assertion":
        "An assertion holds in vitest, and would fail in the registry.";
    UNPORTABLE_NAME = Unportable "unportable-name":
        "The registry cannot name a test, or gives two tests one name and so fails a gate.";
    TESTS_TOO_SLOW = Unportable "tests-too-slow":
        "The tests and the detector's runs take longer than the registry waits.";
    TOO_MANY_TESTS = Unportable "too-many-tests":
        "There are more tests or `detect()` calls than the registry runs.";
    USES_CONSOLE = Unportable "uses-console":
        "The detector or a test uses `console`, which the plugin and the registry lack.";
    NAMES_CONSOLE = Note "names-console":
        "The detector names `console` in code that no test reaches.";
    WA_ONLY = Note "wa-only":
        "The principle imports `wa:conversation`, so the plugin and a server cannot run it.";
    ANSWER_FAILED = Problem "answer-failed":
        "The detector disagrees with an answer in `.triage/`.";
    ANSWER_FIXED = Note "answer-fixed":
        "The detector now agrees with an answer that was accepted as a known fault.";
    ANSWER_LACKS_FILE = Note "answer-lacks-file":
        "The detector asks for a project file that an answer does not hold.";
    ANSWER_BEHIND_CAP = Note "answer-behind-cap":
        "A place that was answered as wrong lies past the detector's 20th finding.";
    SLOW_RUN = Note "slow-run":
        "A run took more than a third of the time limit.";
    STRESS_SLOW = Warning "stress-slow":
        "`wa stress` found a text on which the detector exceeds the time limit.";
    STRESS_MEMORY = Warning "stress-memory":
        "`wa stress` found a text on which the detector exceeds the memory limit.";
    STRESS_THROWS = Warning "stress-throws":
        "`wa stress` found a text on which the detector throws.";
    STRESS_FINDING = Warning "stress-finding":
        "`wa stress` found a text on which the checks leave out a detail of a finding.";
    STRESS_LINE_ENDS = Warning "stress-line-ends":
        "`wa stress` found that other lines fire with CRLF than with LF.";
    STRESS_PROJECT_ROOT = Warning "stress-project-root":
        "`wa stress` found that other lines fire when the project lies in another folder.";
    STRESS_RARE_INPUT = Warning "stress-rare-input":
        "`wa stress` found a problem on a text that hardly occurs. It does not fail the run.";
    LOOKALIKE = Note "lookalike":
        "`wa stress` found that the detector also fires inside a comment or a string.";
}
