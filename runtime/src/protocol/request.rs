//! What an isolate may ask, and the one place where the arguments of `ask` are read.

use serde::Deserialize;
use serde::de::value::{Error as NameError, StrDeserializer};
use wa_common::text;

use crate::{CommandStatus, EventKind, Value};

const MAX_MESSAGE_LENGTH: usize = 2_000;

/// A field of type [`Value`] holds whatever the author's code gave, and is still to be checked.
/// A `stack` is the engine's stack trace, from which the host finds the author's line.
#[derive(Debug)]
pub enum Request<'a> {
    // From any isolate.
    /// The code called the `console` that `wa` provides.
    Log {
        message: String,
        stack: &'a str,
    },
    /// The program ended by throwing.
    Threw(Thrown<'a>),
    /// How often each place that coverage counts was reached.
    Hits {
        counts: Vec<usize>,
    },
    /// The folder at which relative paths start.
    ProjectRoot,
    /// A call of `node:fs`.
    File {
        call: FileCall,
        path: &'a str,
    },

    // From a detector's isolate.
    /// The handler with this index is about to run.
    HandlerBegan {
        index: usize,
    },
    /// The handler yielded an object.
    Finding(YieldedObject<'a>),
    /// The handler yielded something that cannot be a finding.
    NotAFinding {
        value: &'a Value,
        is_list: bool,
    },
    /// The handler's generator ended by returning an object, which nobody reads.
    Returned,
    /// The top level called `memory()`. The answer is its stored value, if it has one.
    MemoryDeclared {
        name: &'a str,
        stack: &'a str,
    },
    /// The handler that just ran left a new value in this memory.
    MemoryChanged {
        name: &'a str,
        json: &'a str,
    },
    /// The handler left something else than JSON in it. `what` says which part, and what that is.
    MemoryNotJson {
        name: &'a str,
        what: String,
    },

    // From the tests' isolate.
    /// The test file of this name is about to load.
    TestFileBegan {
        name: String,
    },
    /// The test file threw while it loaded, or in an `afterAll` hook.
    TestFileFailed(Thrown<'a>),
    /// The test file declared nothing.
    TestFileEmpty,
    TestBegan {
        name: String,
        /// The registry has its own way to name a row of `each`.
        registry_name: &'a str,
        stack: &'a str,
    },
    TestSkipped {
        name: String,
        stack: &'a str,
    },
    TestPassed {
        ran_matcher: bool,
    },
    /// `expected` and `received` are set when a diff of them would explain the failure.
    TestFailed {
        /// The test only passed on what its last `detect()` threw.
        is_from_detect: bool,
        thrown: Thrown<'a>,
        expected: Option<&'a str>,
        received: Option<&'a str>,
    },
    /// A test made a mistake, and goes on.
    Mistake {
        mistake: TestMistake,
        message: String,
        stack: &'a str,
    },
    /// A matcher or the test API is about to throw.
    Throwing(Thrown<'a>),
    /// A test or a describe block is marked `.only`.
    Only {
        stack: &'a str,
    },
    /// A test used a part of vitest that the registry lacks. `name` is for the message.
    Unportable {
        feature: VitestFeature,
        name: String,
        stack: &'a str,
    },
    /// A `piece` in this `option` of `edit()` occurs more than once, first on `line`.
    AmbiguousEdit {
        option: &'a str,
        piece: &'a str,
        line: usize,
        stack: &'a str,
    },
    /// Until the conversation ends, the calls of `detect()` share one memory, which starts as this
    /// JSON object.
    ConversationBegan {
        memory: &'a str,
    },
    ConversationEnded,
    /// A test called `detect()`. `project` is its option of that name.
    Detect {
        project: &'a Value,
        text: &'a Value,
        detail: SentDetail<'a>,
    },
}

#[derive(Debug)]
pub struct Thrown<'a> {
    pub message: String,
    pub stack: &'a str,
}

/// The system call that Node names in the error of a `node:fs` function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileCall {
    Open,
    Scandir,
    Stat,
    Lstat,
}

/// The keys of a yielded object that a finding can have.
#[derive(Debug)]
pub struct YieldedObject<'a> {
    pub line: &'a Value,
    pub end_line: &'a Value,
    pub removed: &'a Value,
    pub matched: &'a Value,
    pub file: &'a Value,
    pub depth: &'a Value,
    /// The object's other keys, one a line.
    pub other_keys: &'a str,
}

impl YieldedObject<'_> {
    /// Whether it has a value under this key of a finding.
    pub(crate) fn has(&self, key: &str) -> bool {
        let values = [
            ("line", self.line),
            ("endLine", self.end_line),
            ("removed", self.removed),
            ("match", self.matched),
            ("file", self.file),
            ("depth", self.depth),
        ];
        let mut values = values.into_iter();
        values.any(|(name, value)| name == key && *value != Value::Undefined)
    }
}

/// The mistakes that a test can make and still run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestMistake {
    /// It used a field of its event that only a handler's event has.
    HandlerField,
    RefusedPath,
    /// `edit()` was given `written`, and marked nothing with it.
    EmptyWritten,
    /// An assertion holds in vitest, and not in the registry.
    SimplerMatcher,
    /// `toThrow` looks for words that the registry would not find.
    OtherWords,
    RowWithoutJson,
    UnknownOption,
    /// A part of what `edit()` locates is not there.
    MissingPiece,
    EmptySuite,
    /// No matcher follows a call of `expect`.
    NoMatcher,
}

/// The parts of vitest that the registry lacks, grouped by what to write instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VitestFeature {
    ToMatch,
    /// `each` with rows that are lists.
    ListRows,
    /// `toBeGreaterThan` and the like.
    Comparison,
    /// `toHaveProperty`, `expect.any` and the like.
    PartialMatch,
    Hook,
    Other,
}

/// The little that `detect()` sends of an event besides its text. The host derives the rest.
#[derive(Debug)]
pub enum SentDetail<'a> {
    /// A list of line numbers is `None` when it holds anything but whole numbers.
    Write {
        path: &'a str,
        is_new: bool,
        written: Option<Vec<usize>>,
        removed: Option<Vec<usize>>,
        /// The texts of the removed lines, joined by `\n`.
        removed_text: &'a str,
    },
    Read {
        path: &'a str,
    },
    Delete {
        path: &'a str,
    },
    Prompt,
    Command,
    Output {
        command: &'a str,
    },
    Tool {
        server: &'a str,
        tool: &'a str,
    },
    Result {
        command: &'a str,
        status: CommandStatus,
    },
    Stop,
}

impl<'a> Request<'a> {
    /// Reads the arguments of one call of `ask`. `None` when they are no request.
    ///
    /// Each field takes the next argument, so the fields stand in the order of `host.d.ts`.
    pub fn decode(arguments: &'a [Value]) -> Option<Self> {
        let mut next = Arguments(arguments.iter());
        let request = match next.text() {
            "log" => Self::Log {
                message: next.message(),
                stack: next.text(),
            },
            "threw" => Self::Threw(next.thrown()),
            "hits" => Self::Hits {
                counts: next.numbers()?,
            },
            "root" => Self::ProjectRoot,
            "fs" => Self::File {
                call: next.variant()?,
                path: next.text(),
            },
            "handler" => Self::HandlerBegan {
                index: next.value().whole()?,
            },
            "finding" => Self::Finding(YieldedObject {
                line: next.value(),
                end_line: next.value(),
                removed: next.value(),
                matched: next.value(),
                file: next.value(),
                depth: next.value(),
                other_keys: next.text(),
            }),
            "returned" => Self::Returned,
            "memory-declared" => Self::MemoryDeclared {
                name: next.text(),
                stack: next.text(),
            },
            "memory-changed" => Self::MemoryChanged {
                name: next.text(),
                json: next.text(),
            },
            "memory-not-json" => Self::MemoryNotJson {
                name: next.text(),
                what: next.message(),
            },
            "not-a-finding" => Self::NotAFinding {
                value: next.value(),
                is_list: next.flag(),
            },
            "test-file-began" => Self::TestFileBegan {
                name: next.message(),
            },
            "test-file-failed" => Self::TestFileFailed(next.thrown()),
            "test-file-empty" => Self::TestFileEmpty,
            "test-began" => Self::TestBegan {
                name: next.message(),
                registry_name: next.text(),
                stack: next.text(),
            },
            "test-skipped" => Self::TestSkipped {
                name: next.message(),
                stack: next.text(),
            },
            "test-passed" => Self::TestPassed {
                ran_matcher: next.flag(),
            },
            "test-failed" => Self::TestFailed {
                is_from_detect: next.flag(),
                thrown: next.thrown(),
                expected: next.value().text(),
                received: next.value().text(),
            },
            "mistake" => Self::Mistake {
                mistake: next.variant()?,
                message: next.message(),
                stack: next.text(),
            },
            "throwing" => Self::Throwing(next.thrown()),
            "only" => Self::Only { stack: next.text() },
            "unportable" => Self::Unportable {
                feature: next.variant()?,
                name: next.message(),
                stack: next.text(),
            },
            "ambiguous-edit" => Self::AmbiguousEdit {
                option: next.text(),
                piece: next.text(),
                line: next.value().whole()?,
                stack: next.text(),
            },
            "conversation-began" => Self::ConversationBegan {
                memory: next.text(),
            },
            "conversation-ended" => Self::ConversationEnded,
            "detect" => Self::Detect {
                project: next.value(),
                text: next.value(),
                detail: SentDetail::decode(&mut next)?,
            },
            _ => return None,
        };
        Some(request)
    }
}

impl<'a> SentDetail<'a> {
    fn decode(next: &mut Arguments<'a>) -> Option<Self> {
        let detail = match next.variant()? {
            EventKind::Write => Self::Write {
                path: next.text(),
                is_new: next.flag(),
                written: next.numbers(),
                removed: next.numbers(),
                removed_text: next.text(),
            },
            EventKind::Read => Self::Read { path: next.text() },
            EventKind::Delete => Self::Delete { path: next.text() },
            EventKind::Prompt => Self::Prompt,
            EventKind::Command => Self::Command,
            EventKind::Output => Self::Output {
                command: next.text(),
            },
            EventKind::Tool => Self::Tool {
                server: next.text(),
                tool: next.text(),
            },
            EventKind::Result => Self::Result {
                command: next.text(),
                status: next.variant()?,
            },
            EventKind::Stop => Self::Stop,
        };
        Some(detail)
    }
}

/// The arguments that are still to be read. Each method takes the next one.
struct Arguments<'a>(std::slice::Iter<'a, Value>);

impl<'a> Arguments<'a> {
    /// A missing argument is `undefined`, as in JavaScript.
    fn value(&mut self) -> &'a Value {
        self.0.next().unwrap_or(&Value::Undefined)
    }

    fn flag(&mut self) -> bool {
        *self.value() == Value::Bool(true)
    }

    /// Empty when the argument is no text.
    fn text(&mut self) -> &'a str {
        self.value().text().unwrap_or_default()
    }

    /// A text that the host keeps for people to read, and therefore cuts short.
    fn message(&mut self) -> String {
        text::shorten(self.text(), MAX_MESSAGE_LENGTH)
    }

    /// Takes two arguments.
    fn thrown(&mut self) -> Thrown<'a> {
        Thrown {
            message: self.message(),
            stack: self.text(),
        }
    }

    /// Whole numbers joined by commas.
    fn numbers(&mut self) -> Option<Vec<usize>> {
        let numbers = self.text().split_terminator(',');
        numbers.map(|number| number.parse().ok()).collect()
    }

    /// The variant of an enum, by the name that serde gives it.
    fn variant<T: Deserialize<'a>>(&mut self) -> Option<T> {
        T::deserialize(StrDeserializer::<NameError>::new(self.text())).ok()
    }
}
