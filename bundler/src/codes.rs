//! The codes of the diagnostics that building a principle can give.

wa_common::codes! {
    INVALID_ID = Problem "invalid-id":
        "The folder's name is not a valid id.";
    UNREADABLE_FILE = Problem "unreadable-file":
        "A file or folder of the principle cannot be read.";
    PRINCIPLE_TOO_LARGE = Problem "principle-too-large":
        "The principle has too many files, folders or bytes.";
    BAD_LINK = Problem "bad-link":
        "A link is broken, makes a cycle, or leads to something that an upload leaves out.";
    HIDDEN_FIXTURE = Warning "hidden-fixture":
        "A dot file under `fixtures/` is invisible to the tests.";
    NOT_UTF8 = Warning "not-utf8":
        "A file has bytes that are not UTF-8, which are replaced.";

    NO_ADVICE = Problem "no-advice":
        "The principle has no `principle.md`.";
    ADVICE_FORMAT = Problem "advice-format":
        "`principle.md` is not a title, a plain summary and advice, each of an allowed length.";
    ADVICE_LINES = Unportable "advice-lines":
        "`principle.md` is sound Markdown, but the registry reads it by lines and refuses it.";
    ADVICE_GARBLED = Note "advice-garbled":
        "Removing the marks from the title or the summary also removes some of its text.";
    ADVICE_LENGTH = Warning "advice-length":
        "The advice is so long that it crowds out other principles.";
    ADVICE_ATTACK = Warning "advice-attack":
        "The advice reads as an attack on the agent.";
    ADVICE_INVISIBLE = Warning "advice-invisible":
        "The advice has a character that is invisible or changes the text's direction.";
    ADVICE_LINKS = Note "advice-links":
        "The advice has links, and this lists their hosts.";

    INVALID_JSON = Problem "invalid-json":
        "A JSON file does not parse.";
    INVALID_SETTING = Problem "invalid-setting":
        "`package.json` is not an object, or has a value that is not allowed.";
    BAD_ALLOW = Note "bad-allow":
        "The key `wa` in `package.json` has the wrong shape, so it allows no code.";
    NOT_ENFORCED = Warning "not-enforced":
        "`enforce` has no effect: no handler can stop the agent, or it is in the wrong file.";

    SYNTAX = Problem "syntax":
        "A file of code does not parse.";
    TOO_DEEP = Problem "too-deep":
        "The source is nested too deeply.";
    UNSUPPORTED_SYNTAX = Problem "unsupported-syntax":
        "The code uses syntax that the plugin cannot run.";
    BUNDLER_REFUSES = Unportable "bundler-refuses":
        "The registry's bundler refuses the code, even where it never runs.";
    BUNDLER_FAILED = Problem "bundler-failed":
        "`wa` itself could not transform a file.";

    IMPORT_NOT_FOUND = Problem "import-not-found":
        "An import leads to no file, or to one that its package does not export.";
    IMPORT_NOT_ALLOWED = Problem "import-not-allowed":
        "An import names something that this file may not use.";
    MISSING_EXPORT = Problem "missing-export":
        "An import names something that the module does not export.";
    VITEST_IMPORT = Unportable "vitest-import":
        "A test file imports a name that the registry's `vitest` lacks.";
    API_VERSION = Problem "api-version":
        "The imports of the SDK do not name exactly one version that still runs.";

    PACKAGE_NOT_DECLARED = Problem "package-not-declared":
        "An imported package is not under `dependencies`.";
    PACKAGE_NOT_INSTALLED = Problem "package-not-installed":
        "A package that the principle or another package needs is not installed.";
    PACKAGE_VERSION = Problem "package-version":
        "A package has the wrong version or no exact one, or is needed in two versions.";
    PACKAGE_UNREADABLE = Problem "package-unreadable":
        "A needed file of a package is a dot file, or a link that leads out of the package.";
    PACKAGES_TOO_LARGE = Problem "packages-too-large":
        "The packages have more files or bytes than an upload can carry.";
    PACKAGE_SPEC = Unportable "package-spec":
        "The registry refuses the name, spec or version of a dependency.";
    PACKAGE_ENTRY = Unportable "package-entry":
        "The file that the registry takes as a package's entry is missing.";
    PACKAGE_ORIGIN = Unportable "package-origin":
        "A package comes from a repository, and its commit is not known.";
    LICENCE_APPROVAL = Note "licence-approval":
        "A package's licence needs your approval when you publish.";

    NO_DETECTOR = Problem "no-detector":
        "The principle has tests, but no detector.";
    MISNAMED_DETECTOR = Warning "misnamed-detector":
        "A file has nearly a detector's name, and the principle counts as advice only.";
    SECOND_DETECTOR = Warning "second-detector":
        "A second detector file is ignored.";
    BUNDLE_TOO_LARGE = Problem "bundle-too-large":
        "The detector's bundle is larger than the registry allows.";
    BUNDLE_UNPORTABLE = Unportable "bundle-unportable":
        "The detector's or the tests' bundle runs here, but is too large as the registry counts.";
    TESTS_NOT_RUN = Warning "tests-not-run":
        "`wa` cannot run a test file that the registry does not run either.";
    BAD_HANDLERS = Problem "bad-handlers":
        "The detector registers no handler, or its handlers cannot be used.";
    IGNORED_OPTION = Warning "ignored-option":
        "A handler has an option that looks like `globs`, and is ignored.";
    STOPPED = Problem "stopped":
        "The detector or the tests threw, or exceeded a limit of time or memory.";
}
