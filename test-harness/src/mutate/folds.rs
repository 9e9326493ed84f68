//! Which survivors get no hint of their own, because an author would not act on one.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::mutant::{Fold, Mutant, MutantKind};

pub(super) fn fold(survivors: &mut [Mutant]) {
    fold_inner_survivors(survivors);
    let mut globs = HashSet::new();
    for survivor in survivors.iter_mut().filter(|one| one.fold.is_none()) {
        if survivor.minor.is_some() {
            survivor.fold = survivor.minor;
        } else if survivor.kind == MutantKind::Glob && !globs.insert(survivor.hint.subject.clone())
        {
            survivor.fold = Some(Fold::Repeated);
        }
    }
}

/// When no test needs a whole condition or alternative, it is no news that none needs its parts.
fn fold_inner_survivors(survivors: &mut [Mutant]) {
    let mut widest_first: Vec<usize> = (0..survivors.len()).collect();
    widest_first.sort_by_key(|&index| Reverse(survivors[index].disabled.len()));
    for outer_index in widest_first {
        let outer = survivors[outer_index].clone();
        if outer.fold.is_some() || outer.disabled.is_empty() {
            continue;
        }
        for (index, inner) in survivors.iter_mut().enumerate() {
            let is_inside = outer.disabled.start <= inner.place.bytes.start
                && inner.place.bytes.end <= outer.disabled.end
                && inner.place.source.name == outer.place.source.name;
            if is_inside && index != outer_index && inner.fold.is_none() {
                inner.fold = Some(Fold::InsideAnother);
            }
        }
    }
}
