//! Leaves the files of principles out of a repository's events. Their tests are full of what they
//! look for, and would bury the real findings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use wa_activity::{Activity, PendingStep, Step};
use wa_bundler::{ADVICE_FILE, DETECTOR_FILES, is_test};
use wa_templates::SHARED_FOLDER;

/// `activity` without the events in principles below the absolute folder `top`. A folder inside a
/// principle, such as a fixture, can still be probed by naming it.
pub(super) fn left_out_of(activity: Activity, top: &Path) -> Activity {
    let top: Arc<Path> = top.into();
    let known = Arc::new(KnownFolders::default());
    Activity::new(activity.map(move |pending| {
        let (top, known) = (top.clone(), known.clone());
        PendingStep::new(move || {
            pending.load().filter(|step| match step {
                Step::Event(occurrence) => {
                    let file = occurrence.event.file();
                    !file.is_some_and(|file| known.is_own(Path::new(&file.path), &top))
                }
                _ => true,
            })
        })
    }))
}

/// Whether each folder so far holds a principle's code.
#[derive(Default)]
struct KnownFolders(Mutex<HashMap<PathBuf, bool>>);

impl KnownFolders {
    fn is_own(&self, file: &Path, top: &Path) -> bool {
        let is_test_file = file
            .file_name()
            .is_some_and(|name| is_test(&name.to_string_lossy()));
        let folders = file.ancestors().skip(1);
        let mut folders = folders.take_while(|folder| folder.starts_with(top));
        folders.any(|folder| (folder != top || is_test_file) && self.holds_principle(folder))
    }

    fn holds_principle(&self, folder: &Path) -> bool {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known.get(folder) {
            return *answer;
        }
        let has = |name: &&str| folder.join(name).exists();
        let answer = folder.file_name() == Path::new(SHARED_FOLDER).file_name()
            || (has(&ADVICE_FILE) && DETECTOR_FILES.iter().any(has));
        known.insert(folder.to_owned(), answer);
        answer
    }
}
