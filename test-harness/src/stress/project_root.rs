//! Moves a test's project into other folders. A detector that looks at a file's absolute path takes
//! a folder above the project for one inside it.

use wa_runtime::{Detail, Event, TEST_ROOT};

use super::inputs::TestInput;
use super::problem::Likelihood;
use super::runner::{Fault, FaultCause, Reproduction, Runner};
use super::variants::fired_lines;

/// Folders that people keep projects in, or name them after. The first has no special meaning.
const FOLDERS: &str = "work src lib test tests app apps packages build dist docs example examples \
                       scripts tools bin tmp";

/// Reports a detector that fires on other lines when the project has another root.
pub(super) fn compare(runner: &mut Runner<'_>, input: &TestInput) {
    let event = &input.event;
    let mut fault = Fault::new(event.kind(), FaultCause::ProjectRoot, String::new());
    // A path in the text or in the memory would have to move too.
    let names_the_root = event.text.contains(TEST_ROOT) || !input.memory.is_empty();
    let Some(path) = event.path().filter(|_| !names_the_root) else {
        return;
    };
    if runner.has_reported(&fault, Likelihood::Common) {
        return;
    }
    let lines_in = |root: &str| fired_lines(&runner.judge(input, &moved(event, root)));
    let root_in = |folder: &str| format!("/home/ada/{folder}/shop");
    let Some(expected) = lines_in(TEST_ROOT) else {
        return;
    };
    // One run below all the folders at once clears most detectors.
    if lines_in(&root_in(&FOLDERS.replace(' ', "/"))).as_ref() == Some(&expected) {
        return;
    }
    let mut moves = FOLDERS.split(' ').map(root_in).filter_map(|root| {
        let lines = lines_in(&root).filter(|lines| *lines != expected)?;
        Some((root, lines))
    });
    let Some((root, lines)) = moves.next() else {
        return;
    };

    fault.description = format!(
        "the lines of {path} that fire are {lines:?}, and in the test they are {expected:?}"
    );
    let reproduction = Reproduction {
        feature: format!("the project in {root}"),
        title: String::new(),
        likelihood: Likelihood::Common,
        bytes: event.text.len(),
        fits_bytes: None,
        explanations: vec![
            "No test can move the project. Run `wa try` in such a folder to see it.",
        ],
        event_code: String::new(),
        assertion: None,
    };
    runner.report(&fault, &reproduction);
}

fn moved(event: &Event, root: &str) -> Event {
    let mut event = event.clone();
    event.project = Some(root.to_owned());
    if let Detail::Write { file, .. } | Detail::Read(file) | Detail::Delete(file) =
        &mut event.detail
    {
        file.path = format!("{root}/{}", file.relative_path);
    }
    event
}
