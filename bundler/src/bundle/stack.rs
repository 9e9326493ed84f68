//! The way from a run that stopped, and its stack trace, to places in the author's source.

use wa_common::{Diagnostic, Place};
use wa_runtime::Stop;

use super::Bundle;
use crate::codes;
use crate::syntax::{self, CompiledModule, start_of_calling_code, start_of_running_code};

/// For a run that passed a limit: where it was, and its callers.
const MAX_PLACES: usize = 3;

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

    /// Where a run stopped. After a limit, that is the call, the loop or the function that was
    /// running, and then its callers in the principle.
    pub fn places_of_stop(&self, stop: &Stop) -> Vec<Place> {
        if !matches!(stop, Stop::Time { .. } | Stop::Memory { .. }) {
            return self.places(stop.stack());
        }
        let (innermost, callers) = stop.stack().split_once('\n').unwrap_or((stop.stack(), ""));
        let mut places = Vec::from_iter(self.running_code(innermost));
        let mut frames = Vec::from_iter(callers.lines());
        frames.dedup();
        for frame in frames {
            if let Some((module, offset)) = self.position_of(frame)
                && (places.is_empty() || module.source.is_own())
                && places.len() < MAX_PLACES
                && let Some(place) = module.place(start_of_calling_code(&module.source, offset))
                && !places.contains(&place)
            {
                places.push(place);
            }
        }
        places
    }

    fn running_code(&self, innermost_frame: &str) -> Option<Place> {
        let (module, offset) = self.position_of(innermost_frame)?;
        module.place(start_of_running_code(&module.source, offset)?)
    }

    /// Says that `subject`, such as "the detector", stopped, with the place and what usually helps.
    pub fn stopped(&self, subject: &str, stop: &Stop) -> Diagnostic {
        let cause = StopCause::of(stop);
        let mut places = self.places_of_stop(stop);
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

pub(crate) fn is_syntax_error(stop: &Stop) -> bool {
    StopCause::of(stop) == StopCause::Syntax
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
