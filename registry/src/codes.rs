//! The codes of the diagnostics that a registry can give.

wa_common::codes! {
    UNAPPROVED_LICENCE = Problem "unapproved-licence": "A package's licence needs your approval: add `--approve`.";
}
