//! How to write a principle, for an agent.

/// The written guide, then the real types and the real default template, which cannot go stale.
pub fn guide() -> String {
    let mut guide = format!("{}\n## Events and findings\n", wa_templates::GUIDE);
    for (path, text) in wa_sdk::FILES {
        if *path == "types.ts" {
            guide += &fenced(path, text);
        }
    }
    guide += "\n## A whole principle\n";
    for (path, text) in wa_templates::principle(wa_templates::TEMPLATES[0]) {
        guide += &fenced(&path, text);
    }
    guide
}

fn fenced(path: &str, text: &str) -> String {
    format!("\n### {path}\n\n````\n{text}````\n")
}
