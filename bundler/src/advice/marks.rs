//! Removes links, backticks and bold marks from a title or a summary, as the registry does.

use wa_common::text;

pub fn removed(written: &str) -> String {
    let without_code = without_pairs(&without_links(written), &["`"]);
    text::trim(&without_pairs(&without_code, &["**", "__"])).to_owned()
}

/// Whether `shown` has lost something of `written` that was not meant as a mark.
pub fn garbles(written: &str, shown: &str) -> bool {
    let mut code = written.split('`').skip(1).step_by(2);
    let mut words = written.split(|next: char| !next.is_alphanumeric() && !"_*/".contains(next));
    let is_name_or_glob = |word: &str| word.matches("__").count() > 1 || word.contains("**/");
    code.any(|span| !shown.contains(span.trim()))
        || words.any(|word| is_name_or_glob(word) && !shown.contains(word))
}

fn without_links(written: &str) -> String {
    let mut kept = String::new();
    let mut rest = written;
    while let Some((before, opened)) = rest.split_once('[') {
        kept += before;
        if let Some((label, after_label)) = opened.split_once(']')
            && let Some(address) = after_label.strip_prefix('(')
            && let Some((_, after_link)) = address.split_once(')')
        {
            kept += label;
            rest = after_link;
        } else {
            kept.push('[');
            rest = opened;
        }
    }
    kept + rest
}

/// Removes each of `marks` that is closed again, with some text between the two.
fn without_pairs(written: &str, marks: &[&str]) -> String {
    if !marks.iter().any(|mark| written.contains(mark)) {
        return written.to_owned();
    }
    let mut kept = String::new();
    let mut rest = written;
    while let Some(next) = rest.chars().next() {
        if let Some(mark) = marks.iter().find(|mark| rest.starts_with(**mark))
            && let Some((inside, after)) = rest[mark.len()..].split_once(*mark)
            && !inside.is_empty()
        {
            kept += inside;
            rest = after;
        } else {
            kept.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    kept
}
