//! What is certain about the characters that a part of a pattern matches.

use swc_ecma_regexp::ast::{
    BoundaryAssertionKind, Character, CharacterClassContents, CharacterClassEscapeKind,
    Disjunction, Term,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// What `\w` matches.
    Word,
    Space,
    /// Neither of the two, or the edge of a line.
    Sign,
    Unknown,
}

#[derive(Clone, Copy)]
enum Side {
    First,
    Last,
}

/// Whether `term` matches one character, which is white space.
pub(super) fn is_white_space(term: &Term) -> bool {
    let is_group = matches!(term, Term::CapturingGroup(_) | Term::IgnoreGroup(_));
    !is_group && sort_at(Side::First, term) == Sort::Space
}

/// Whether there is a word boundary between the two terms wherever they match.
pub(super) fn always_has_boundary(before: &Term, after: &Term) -> bool {
    matches!(
        (sort_at(Side::Last, before), sort_at(Side::First, after)),
        (Sort::Word, Sort::Space | Sort::Sign) | (Sort::Space | Sort::Sign, Sort::Word)
    )
}

/// Whether `term` is `\w+`, which can always go on to the edge of its word.
pub(super) fn is_whole_word(term: &Term) -> bool {
    let Term::Quantifier(repeated) = term else {
        return false;
    };
    let Term::CharacterClassEscape(escape) = &repeated.body else {
        return false;
    };
    escape.kind == CharacterClassEscapeKind::W && repeated.min > 0 && repeated.max.is_none()
}

fn sort_at(side: Side, term: &Term) -> Sort {
    match term {
        Term::Character(character) => sort_of_character(character),
        Term::CharacterClassEscape(escape) => sort_of_escape(&escape.kind),
        Term::CharacterClass(class) if !class.negative => {
            common_sort(class.body.iter().map(sort_of_member))
        }
        Term::Quantifier(repeated) if repeated.min > 0 => sort_at(side, &repeated.body),
        Term::CapturingGroup(group) => sort_of_alternatives(side, &group.body),
        Term::IgnoreGroup(group) => sort_of_alternatives(side, &group.body),
        Term::BoundaryAssertion(edge) => match (side, &edge.kind) {
            (Side::Last, BoundaryAssertionKind::Start) => Sort::Sign,
            (Side::First, BoundaryAssertionKind::End) => Sort::Sign,
            _ => Sort::Unknown,
        },
        _ => Sort::Unknown,
    }
}

fn sort_of_alternatives(side: Side, alternatives: &Disjunction) -> Sort {
    common_sort(alternatives.body.iter().map(|alternative| {
        let term = match side {
            Side::First => alternative.body.first(),
            Side::Last => alternative.body.last(),
        };
        term.map_or(Sort::Unknown, |term| sort_at(side, term))
    }))
}

fn sort_of_member(member: &CharacterClassContents) -> Sort {
    match member {
        CharacterClassContents::Character(character) => sort_of_character(character),
        CharacterClassContents::CharacterClassEscape(escape) => sort_of_escape(&escape.kind),
        CharacterClassContents::CharacterClassRange(range) => {
            let all = range.min.value..=range.max.value.min(128);
            common_sort(all.map(sort_of_code))
        }
        _ => Sort::Unknown,
    }
}

fn sort_of_character(character: &Character) -> Sort {
    sort_of_code(character.value)
}

fn sort_of_code(code: u32) -> Sort {
    match char::from_u32(code).filter(char::is_ascii) {
        Some(letter) if letter.is_ascii_alphanumeric() || letter == '_' => Sort::Word,
        Some(space) if space.is_whitespace() => Sort::Space,
        Some(_) => Sort::Sign,
        None => Sort::Unknown,
    }
}

fn sort_of_escape(kind: &CharacterClassEscapeKind) -> Sort {
    match kind {
        CharacterClassEscapeKind::W | CharacterClassEscapeKind::D => Sort::Word,
        CharacterClassEscapeKind::S => Sort::Space,
        _ => Sort::Unknown,
    }
}

fn common_sort(mut sorts: impl Iterator<Item = Sort>) -> Sort {
    match sorts.next() {
        Some(first) if sorts.all(|sort| sort == first) => first,
        _ => Sort::Unknown,
    }
}
