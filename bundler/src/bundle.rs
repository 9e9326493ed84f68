//! Linked modules: a program for the isolate, one file with a source map, and the way from a stack to the source.

use crate::codes;
use std::sync::Arc;

use swc_sourcemap::SourceMapBuilder;
use wa_common::text;
use wa_runtime::isolate::Program;
use wa_runtime::{Script, Scripts, Stop};

use crate::syntax::{self, Module};
use wa_common::{Diagnostic, Place, Source};

/// Each module stays a script of its own, so one that principles share is compiled once.
#[derive(Clone)]
pub struct Bundle {
    /// The linker, with the SDK's modules that are in use.
    base: Scripts,
    /// Hands the modules to the linker.
    start: Arc<Script>,
    modules: Vec<Arc<Module>>,
}

impl Bundle {
    /// `table` is the linker's `Table`.
    pub(crate) fn new(base: Scripts, table: &serde_json::Value, modules: Vec<Arc<Module>>) -> Self {
        let start =
            format!("((values, _ask, link, ...input) => link({table}, values.slice(1), input))");
        Self {
            base,
            start: Script::internal("start", start),
            modules,
        }
    }

    fn scripts(&self) -> impl Iterator<Item = &Arc<Script>> {
        [&self.start]
            .into_iter()
            .chain(self.modules.iter().map(|it| &it.script))
    }

    pub fn program(&self) -> Program {
        Program::on(self.base.clone(), self.scripts().cloned())
    }

    /// The files of the principle and of its packages that are in it.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.modules.iter().map(|it| &it.source)
    }

    /// Where the principle's own code first names `console`, whether or not that line ever runs.
    pub fn console(&self) -> Option<&Place> {
        self.modules
            .iter()
            .filter_map(|it| it.console.as_ref())
            .find(|it| it.source.is_own())
    }

    /// The same bundle with other code for some files. That code imports nothing new.
    pub(crate) fn replacing(&self, changed: &[Arc<Module>]) -> Self {
        let current = |old: &Arc<Module>| {
            changed
                .iter()
                .find(|it| it.source.name == old.source.name)
                .unwrap_or(old)
                .clone()
        };
        Self {
            modules: self.modules.iter().map(current).collect(),
            ..self.clone()
        }
    }

    fn pieces(&self) -> impl Iterator<Item = &str> {
        const OPEN: &str = "((base, values) => (ask, ...input) => values[0](values, ask, base[0](base, ask), ...input))([\n";
        let base = self.base.iter().flat_map(|it| [it.source(), ",\n"]);
        let own = self.scripts().flat_map(|it| [it.source(), ",\n"]);
        [OPEN]
            .into_iter()
            .chain(base)
            .chain(["], [\n"])
            .chain(own)
            .chain(["])\n"])
    }

    /// The length of [`Self::text`].
    pub fn bytes(&self) -> usize {
        self.pieces().map(str::len).sum()
    }

    /// One JavaScript expression: a function of the host function and the input.
    pub fn text(&self) -> String {
        self.pieces().collect()
    }

    /// The source map of [`Self::text`], which is saved as `file`.
    pub fn source_map(&self, file: &str) -> String {
        let lines = |script: &Script| script.source().matches('\n').count() as u32 + 1;
        let mut map = SourceMapBuilder::new(Some(file.to_owned().into()));
        let mut first_line =
            2 + self.base.iter().map(|it| lines(it)).sum::<u32>() + lines(&self.start);
        for module in self.modules.iter() {
            let Source { name, text, .. } = &module.source;
            let id = map.add_source(name.to_string().into());
            map.set_source_contents(id, Some(text.to_string().into()));
            let starts: Vec<usize> = [0]
                .into_iter()
                .chain(text.match_indices('\n').map(|(at, _)| at + 1))
                .collect();
            for mapping in &module.mappings {
                let offset = text.floor_char_boundary(mapping.offset as usize);
                let line = starts.partition_point(|start| *start <= offset) - 1;
                let before = &text[starts[line]..offset];
                let column = if before.is_ascii() {
                    before.len()
                } else {
                    text::units(before)
                };
                map.add_raw(
                    first_line + mapping.line,
                    mapping.column,
                    line as u32,
                    column as u32,
                    Some(id),
                    None,
                    false,
                );
            }
            first_line += lines(&module.script);
        }
        let mut json = Vec::new();
        // Writing to memory cannot fail.
        let _ = map.into_sourcemap().to_writer(&mut json);
        String::from_utf8_lossy(&json).into_owned()
    }

    /// The frames of a stack trace that lie in the principle or its packages, innermost first.
    pub fn frames<'a>(&'a self, stack: &'a str) -> impl Iterator<Item = Place> + 'a {
        stack
            .lines()
            .filter(|it| it.starts_with("    at "))
            .filter_map(|frame| {
                let (rest, column) = frame.trim_end_matches(')').rsplit_once(':')?;
                let (rest, line) = rest.rsplit_once(':')?;
                let named = |module: &&Arc<Module>| {
                    rest.strip_suffix(&*module.source.name)
                        .is_some_and(|it| it.ends_with(['(', ' ']))
                };
                let module = self
                    .modules
                    .iter()
                    .filter(named)
                    .max_by_key(|it| it.source.name.len())?;
                module.place(line.parse().ok()?, column.parse().ok()?)
            })
    }

    /// The innermost frame in the principle's own code, after the frame in a package where it began, if any.
    pub fn places(&self, stack: &str) -> Vec<Place> {
        let mut frames = self.frames(stack);
        let first = frames.next();
        let own = first
            .as_ref()
            .filter(|it| !it.source.is_own())
            .and_then(|_| frames.find(|it| it.source.is_own()));
        first.into_iter().chain(own).collect()
    }

    /// Says that `subject`, such as "the detector", stopped, with the place and what usually helps.
    pub fn stopped(&self, subject: &str, stop: &Stop) -> Diagnostic {
        let mut places = self.places(stop.stack());
        if places.is_empty()
            && matches!(stop, Stop::Threw { message, .. } if message.starts_with("SyntaxError"))
        {
            places.extend(self.sources().find_map(syntax::bad_pattern));
        }
        let help = match stop {
            Stop::Time { .. } => Some(
                "look for an endless loop, or a regular expression that backtracks; `wa stress` finds slow inputs",
            ),
            Stop::Memory { .. } => Some("keep less at once: go through the lines one by one"),
            Stop::Threw { message, .. }
                if message.contains("stack") && message.starts_with("RangeError") =>
            {
                Some("calls may nest about 1,400 deep: end the recursion, or use a loop")
            }
            Stop::Threw { message, .. }
                if message.starts_with("ReferenceError") && message.ends_with("is not defined") =>
            {
                Some(
                    "declare or import it: the isolate has the language alone, without the globals of Node or a browser",
                )
            }
            _ => None,
        };
        Diagnostic {
            help: help.map(String::from),
            ..Diagnostic::new(codes::STOPPED, format!("{subject} {stop}"))
        }
        .at_all(places)
    }
}
