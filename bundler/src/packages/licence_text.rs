//! Which licences a text is, by a phrase that each of them has.

/// Each licence's SPDX id, or the start of the ids of its versions, and a phrase of it.
const PHRASES: [(&str, &str); 19] = [
    (
        "MIT",
        "permission is hereby granted free of charge to any person obtaining a copy",
    ),
    ("Apache-2.0", "apache license version 2 0"),
    ("Zlib", "altered source versions must be plainly marked"),
    (
        "Unlicense",
        "free and unencumbered software released into the public domain",
    ),
    ("CC0-1.0", "cc0 1 0"),
    ("BlueOak-1.0.0", "blue oak model license"),
    ("Python-2.0", "python software foundation license"),
    ("GPL-", "gnu general public license version"),
    ("GPL-", "terms of the gnu general public license"),
    ("LGPL-", "gnu lesser general public license"),
    ("LGPL-", "gnu library general public license"),
    ("AGPL-", "gnu affero general public license"),
    ("MPL-", "mozilla public license"),
    ("EPL-", "eclipse public license"),
    ("EUPL-", "european union public licence"),
    ("SSPL-", "server side public license"),
    ("BUSL-", "business source license"),
    ("CC-BY-", "creative commons attribution"),
    ("Commons-Clause", "commons clause"),
];

pub fn recognise(text: &str) -> Vec<&'static str> {
    // Line breaks, punctuation and comment marks differ from copy to copy.
    let lower = text.to_ascii_lowercase();
    let parts = lower.split(|next: char| !next.is_ascii_alphanumeric());
    let words = Vec::from_iter(parts.filter(|word| !word.is_empty())).join(" ");
    let has = |phrase: &str| words.contains(phrase);

    let mut found = Vec::new();
    for (id, phrase) in PHRASES {
        if has(phrase) {
            found.push(id);
        }
    }
    if has("distribute this software for any purpose with or without fee is hereby granted") {
        let is_isc = has("hereby granted provided that the above copyright notice");
        found.push(if is_isc { "ISC" } else { "0BSD" });
    }
    if has("redistribution and use in source and binary forms") {
        found.push(if has("all advertising materials") {
            "BSD-4-Clause"
        } else if has("endorse or promote") {
            "BSD-3-Clause"
        } else {
            "BSD-2-Clause"
        });
    }
    found
}
