//! The way from a run that stopped, and its stack trace, to places in the author's source.

use wa_common::{Diagnostic, Place};
use wa_runtime::Stop;

use super::Bundle;
use crate::codes;
use crate::syntax::{self, CompiledModule};

impl Bundle {
    /// The frames of a stack trace that lie in the principle or its packages, innermost first.
    pub fn frames<'a>(&'a self, stack: &'a str) -> impl Iterator<Item = Place> + 'a {
        let positions = stack.lines().filter_map(|frame| self.position_of(frame));
        positions.filter_map(|(module, offset)| module.place(offset))
    }

    /// The same frames, each as its exact byte and not as its whole line.
    pub fn exact_frames<'a>(&'a self, stack: &'a str) -> impl Iterator<Item = Place> + 'a {
        let positions = stack.lines().filter_map(|frame| self.position_of(frame));
        positions.map(|(module, offset)| module.source.at(offset..offset))
    }

    /// A frame is `    at name (file:line:column)` or `    at file:line:column`.
    fn position_of(&self, frame: &str) -> Option<(&CompiledModule, usize)> {
        if !frame.starts_with("    at ") {
            return None;
        }
        let (rest, column) = frame.trim_end_matches(')').rsplit_once(':')?;
        let (rest, line) = rest.rsplit_once(':')?;
        // A file's name may have spaces and brackets, so the longest name that fits is the one.
        let fitting = self.modules.iter().filter(|module| {
            let before_name = rest.strip_suffix(&*module.source.name);
            before_name.is_some_and(|before| before.ends_with(['(', ' ']))
        });
        let module = fitting.max_by_key(|module| module.source.name.len())?;
        let offset = module.offset(line.parse().ok()?, column.parse().ok()?)?;
        Some((module, offset))
    }

    /// The innermost frame. If that is in a package, the innermost one of the principle follows.
    pub fn places(&self, stack: &str) -> Vec<Place> {
        let mut frames = self.frames(stack);
        let Some(innermost) = frames.next() else {
            return Vec::new();
        };
        if innermost.source.is_own() {
            return vec![innermost];
        }
        match frames.find(|place| place.source.is_own()) {
            Some(own) => vec![innermost, own],
            None => vec![innermost],
        }
    }

    /// Says that `subject`, such as "the detector", stopped, with the place and what usually helps.
    pub fn stopped(&self, subject: &str, stop: &Stop) -> Diagnostic {
        let cause = StopCause::of(stop);
        let mut places = self.places(stop.stack());
        if places.is_empty()
            && cause == StopCause::Syntax
            && let Some(pattern) = self.sources().find_map(syntax::bad_pattern)
        {
            places.push(pattern);
        }
        let problem = Diagnostic::new(codes::STOPPED, format!("{subject} {stop}")).at_all(places);
        match cause.help() {
            Some(help) => problem.help(help),
            None => problem,
        }
    }
}

/// The reasons to stop for which there is a particular help or place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StopCause {
    Time,
    Memory,
    StackOverflow,
    UndefinedName,
    Syntax,
    Other,
}

impl StopCause {
    fn of(stop: &Stop) -> Self {
        match stop {
            Stop::Time { .. } => Self::Time,
            Stop::Memory { .. } => Self::Memory,
            Stop::Threw { message, .. } => Self::of_exception(message),
            _ => Self::Other,
        }
    }

    /// JavaScript's errors have no codes: an engine tells them apart only in `Class: text`.
    fn of_exception(exception: &str) -> Self {
        let (class, text) = exception.split_once(": ").unwrap_or((exception, ""));
        match class {
            "SyntaxError" => Self::Syntax,
            "RangeError" if text.contains("stack") => Self::StackOverflow,
            "ReferenceError" if text.ends_with("is not defined") => Self::UndefinedName,
            _ => Self::Other,
        }
    }

    fn help(self) -> Option<&'static str> {
        match self {
            Self::Time => Some(
                "look for an endless loop, or a regular expression that backtracks; \
                 `wa stress` finds slow inputs",
            ),
            Self::Memory => Some("keep less at once: go through the lines one by one"),
            Self::StackOverflow => {
                Some("calls may nest about 1,400 deep: end the recursion, or use a loop")
            }
            Self::UndefinedName => Some(
                "declare or import it: the isolate has the language alone, \
                 without the globals of Node or a browser",
            ),
            Self::Syntax | Self::Other => None,
        }
    }
}
