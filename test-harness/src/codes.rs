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
        "A handler fired in no test.";
    NO_ASSERTION = Warning "no-assertion":
        "A test asserts nothing.";
    AMBIGUOUS_EDIT = Warning "ambiguous-edit":
        "A piece of text that `edit()` locates occurs more than once.";
    UNPORTABLE_TEST = Unportable "unportable-test":
        "A test uses a part of vitest that the registry lacks.";
    TOO_MANY_TESTS = Unportable "too-many-tests":
        "There are more tests or `detect()` calls than the registry runs.";
    USES_CONSOLE = Unportable "uses-console":
        "The detector or a test uses `console`, which the plugin and the registry lack.";
    NAMES_CONSOLE = Note "names-console":
        "The detector names `console` in code that no test reaches.";
    SLOW_RUN = Note "slow-run":
        "A run took more than a third of the time limit.";
}
