//! What `detect()` makes of a judgement. The plugin ignores a detector that stops and a detail
//! that is wrong, and a test must not.

use wa_bundler::Built;
use wa_runtime::protocol::DetectError;
use wa_runtime::{Dropped, Finding, Judgement, Stop};

// The registry's messages start with the same words, and published tests assert them.
const FAILED: &str = "The detector failed: ";
const LEFT_OUT: &str = "The host would leave out ";

pub(crate) fn of(built: &Built, judgement: &Judgement) -> Result<Vec<Finding>, DetectError> {
    if let Some(stop) = &judgement.stop {
        let mut shared = vec![FAILED.to_owned()];
        if let Stop::Threw { message, .. } = stop {
            shared.push(message.clone());
        }
        let message = format!("{FAILED}{}", built.failure(stop));
        return Err(DetectError { message, shared });
    }
    if judgement.dropped.is_empty() {
        return Ok(judgement.findings.clone());
    }
    let sentences: Vec<String> = judgement.dropped.iter().map(sentence).collect();
    Err(DetectError {
        message: sentences.join("\n"),
        shared: vec![LEFT_OUT.to_owned()],
    })
}

fn sentence(dropped: &Dropped) -> String {
    match dropped {
        Dropped::Detail { key: "", .. } => format!("{LEFT_OUT}{dropped}"),
        Dropped::Detail { .. } => format!("{LEFT_OUT}a detail of {dropped}"),
        Dropped::TooMany => format!("{LEFT_OUT}the rest of {dropped}"),
    }
}
