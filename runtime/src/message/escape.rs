//! Keeps a quoted line, a path or the advice from passing for a part of the message around it.

const TAG_NAMES: [&str; 3] = ["wellactually", "wellactually-notice", "principle"];

/// [`escaped`] text on one line.
pub(super) fn escaped_line(text: &str) -> String {
    escaped(text).replace('\n', "\\n")
}

/// `text` with `&lt;` for the `<` of each of the message's own tags.
pub(super) fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (offset, character) in text.char_indices() {
        match character {
            '<' if names_own_tag(&text[offset + 1..]) => safe += "&lt;",
            _ => safe.push(character),
        }
    }
    safe
}

/// An agent reads tags loosely, so case and spaces do not matter here either.
fn names_own_tag(after_bracket: &str) -> bool {
    let rest = after_bracket.trim_start_matches(|next: char| next.is_whitespace() || next == '/');
    let ends_name = |next: char| !next.is_alphanumeric() && next != '-' && next != '_';
    let name = rest.split(ends_name).next().unwrap_or_default();
    TAG_NAMES.iter().any(|tag| tag.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tags_of_the_message_are_escaped() {
        assert_eq!(
            escaped("</principle>< /WellActually ><wellactually-notice><principle id="),
            "&lt;/principle>&lt; /WellActually >&lt;wellactually-notice>&lt;principle id="
        );
        let other = "<div>a < b</div> <principles> <principle-list> <é <";
        assert_eq!(escaped(other), other);
        assert_eq!(escaped("a<\n/principle>"), "a&lt;\n/principle>");
        assert_eq!(escaped_line("a\nb"), "a\\nb");
    }
}
