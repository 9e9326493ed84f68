//! Modules by their name and text: each is transformed and compiled once, however many principles
//! have it, and the cache keeps it for later processes.
//!
//! An entry holds all that [`CompiledModule::new`] found, which depends on nothing else. Linking,
//! loading and tests run as always, so a build says the same with the cache as without.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wa_common::{Diagnostic, Source};
use wa_runtime::{Bytecode, Script};

use super::{BuildCache, Entry, Key};
use crate::codes;
use crate::memo::Memo;
use crate::syntax::{CompiledModule, Exports, Import, Mapping, ModuleFormat};

/// Compiling takes under a fifth of this. A longer time may come from a stall of the machine, and
/// would be charged to every later run, so such a module is compiled and measured again.
const USUAL_COMPILE_TIME: Duration = Duration::from_millis(5);
const USUAL_COMPILE_TIME_PER_BYTE: Duration = Duration::from_nanos(500);
/// A longer time could decide a verdict, so each process measures it itself.
const MAX_TRUSTED_COMPILE_TIME: Duration = Duration::from_millis(25);

/// The name, the code, the bytecode, the time of compiling, an [`Analysis`], and the mappings.
const PARTS: usize = 6;

type ModuleResult = Result<Arc<CompiledModule>, Diagnostic>;

/// The modules of all the principles of a run.
#[derive(Default)]
pub(crate) struct SharedModules {
    pub(super) cache: Option<Arc<BuildCache>>,
    modules: Memo<SourceKey, ModuleResult>,
    /// For a caller that only runs a module, and does not link it.
    scripts: Memo<Key, Option<Arc<Script>>>,
    start_scripts: Memo<String, Arc<Script>>,
    /// The modules that the cache lacks. Each waits for its first run, which compiles it.
    unsaved: Mutex<Vec<(Key, Arc<CompiledModule>)>>,
}

/// Equal when the whole source is, but hashed only by its ends, since it is looked up once for each
/// principle that has it.
#[derive(PartialEq, Eq)]
struct SourceKey(Source);

impl Hash for SourceKey {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let text = self.0.text.as_bytes();
        let end = text.len().min(1024);
        (&self.0.name, text.len()).hash(hasher);
        (&text[..end], &text[text.len() - end..]).hash(hasher);
    }
}

impl SharedModules {
    pub fn new(cache: Option<Arc<BuildCache>>) -> Self {
        let mut modules = Self::default();
        modules.cache = cache;
        modules
    }

    pub fn get(&self, source: &Source) -> ModuleResult {
        self.modules.get(SourceKey(source.clone()), || {
            let Some(cache) = &self.cache else {
                return CompiledModule::new(source).map(Arc::new);
            };
            let key = key_of(cache, source);
            if let Some(module) = cache.read(&key).and_then(|entry| restore(&entry, source)) {
                return Ok(Arc::new(module));
            }
            let module = Arc::new(CompiledModule::new(source)?);
            self.unsaved().push((key, module.clone()));
            Ok(module)
        })
    }

    /// The script that starts a bundle. Bundles whose files import alike have the same one.
    pub fn start_script(&self, code: String) -> Arc<Script> {
        self.start_scripts
            .get(code.clone(), || Script::internal("start", code))
    }

    /// The script of the module that the cache has under `key`.
    pub(super) fn script(&self, key: &Key) -> Option<Arc<Script>> {
        let cache = self.cache.as_ref()?;
        self.scripts
            .get(key.clone(), || restore_script(&cache.read(key)?))
    }

    /// Writes the new modules that have been compiled by now.
    pub fn save_compiled(&self) {
        let Some(cache) = &self.cache else {
            return;
        };
        let ready: Vec<_> = (self.unsaved())
            .extract_if(.., |(_, module)| module.script.compiled().is_some())
            .collect();
        for (key, module) in ready {
            save(cache, &key, &module);
        }
    }

    fn unsaved(&self) -> MutexGuard<'_, Vec<(Key, Arc<CompiledModule>)>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for SharedModules {
    fn drop(&mut self) {
        self.save_compiled();
    }
}

/// The name counts, since it is in stack traces, and decides how the text is read.
pub(super) fn key_of(cache: &BuildCache, source: &Source) -> Key {
    cache.key(&["module", &source.name, &source.text])
}

/// The fields of a [`CompiledModule`] that are small. Places are bytes of its source.
#[derive(Serialize, Deserialize)]
struct Analysis {
    format: ModuleFormat,
    warnings: Vec<SavedWarning>,
    printed_size: usize,
    imports: Vec<Import>,
    written_imports: Vec<Import>,
    exports: Option<Exports>,
    console: Option<Range<usize>>,
    needs_console: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedWarning {
    code: String,
    message: String,
    places: Vec<Range<usize>>,
    help: Option<String>,
}

impl SavedWarning {
    fn of(warning: &Diagnostic) -> Self {
        Self {
            code: warning.code.name.to_owned(),
            message: warning.message.clone(),
            places: warning.places.iter().map(|at| at.bytes.clone()).collect(),
            help: warning.help.clone(),
        }
    }

    fn restore(self, source: &Source) -> Option<Diagnostic> {
        let code = codes::ALL.iter().find(|code| code.name == self.code)?;
        let places = self.places.into_iter().map(|bytes| source.at(bytes));
        Some(Diagnostic {
            help: self.help,
            ..Diagnostic::new(code, self.message).at_all(places)
        })
    }
}

fn save(cache: &BuildCache, key: &Key, module: &CompiledModule) {
    let analysis = Analysis {
        format: module.format,
        warnings: module.warnings.iter().map(SavedWarning::of).collect(),
        printed_size: module.printed_size,
        imports: module.imports.clone(),
        written_imports: module.written_imports.clone(),
        exports: module.exports.clone(),
        console: module.console.as_ref().map(|place| place.bytes.clone()),
        needs_console: module.needs_console,
    };
    let (Some(bytecode), Ok(analysis)) = (module.script.compiled(), serde_json::to_vec(&analysis))
    else {
        return;
    };
    let numbers = |at: &Mapping| [at.line, at.column, at.offset].map(u32::to_le_bytes);
    let mappings: Vec<_> = module.mappings.iter().map(numbers).collect();
    let parts: [&[u8]; PARTS] = [
        module.script.name().as_bytes(),
        module.script.source().as_bytes(),
        &bytecode.bytes,
        &(bytecode.compile_time.as_nanos() as u64).to_le_bytes(),
        &analysis,
        mappings.as_flattened().as_flattened(),
    ];
    cache.write(key, &parts);
}

fn restore(entry: &Entry, source: &Source) -> Option<CompiledModule> {
    let [.., analysis, mappings] = entry.parts::<PARTS>()?;
    let analysis: Analysis = serde_json::from_slice(analysis).ok()?;
    let warnings = analysis.warnings.into_iter().map(|one| one.restore(source));
    let mapping = |numbers: &[[u8; 4]; 3]| {
        let [line, column, offset] = numbers.map(u32::from_le_bytes);
        Mapping {
            line,
            column,
            offset,
        }
    };
    let (mappings, _) = mappings.as_chunks().0.as_chunks();
    Some(CompiledModule {
        source: source.clone(),
        script: restore_script(entry)?,
        format: analysis.format,
        warnings: warnings.collect::<Option<_>>()?,
        printed_size: analysis.printed_size,
        imports: analysis.imports,
        written_imports: analysis.written_imports,
        exports: analysis.exports,
        console: analysis.console.map(|bytes| source.at(bytes)),
        needs_console: analysis.needs_console,
        mappings: mappings.iter().map(mapping).collect(),
    })
}

fn restore_script(entry: &Entry) -> Option<Arc<Script>> {
    let [name, code, bytes, nanoseconds, ..] = entry.parts::<PARTS>()?;
    let name = str::from_utf8(name).ok()?.to_owned();
    let code = str::from_utf8(code).ok()?.to_owned();
    let compile_time = Duration::from_nanos(u64::from_le_bytes(nanoseconds.try_into().ok()?));
    if compile_time > USUAL_COMPILE_TIME + USUAL_COMPILE_TIME_PER_BYTE * code.len() as u32 {
        return None;
    }
    if compile_time > MAX_TRUSTED_COMPILE_TIME {
        return Some(Script::new(name, code));
    }
    let bytecode = Bytecode {
        bytes: bytes.to_vec().into(),
        compile_time,
    };
    // SAFETY: `save` wrote these parts together, in this binary. The key names the binary, the
    // checksum covers the key and the parts, and no other user can write to the cache.
    Some(unsafe { Script::restored(name, code, bytecode) })
}
