//! Whether a fetched page is an empty shell that scripts would fill.
//!
//! Many sites send only a script and an empty element, and build the page in the browser. A tool
//! that runs no scripts then succeeds, although it has read nothing.

/// A larger page is taken to have content.
const MAX_SHELL_BYTES: usize = 1 << 20;
/// This much text leaves room for a title, a spinner's label and a copyright line.
const MAX_VISIBLE_BYTES: usize = 100;
/// The same for a page that a tool has converted to text, with its white space.
const MAX_CONVERTED_BYTES: usize = 300;

/// How the elements that frameworks fill end their opening tag, without quotes and spaces.
const MOUNT_POINTS: &[&str] = &[
    "id=root>",
    "id=app>",
    "id=__next>",
    "id=__nuxt>",
    "id=svelte>",
    "<app-root>",
];

/// Markup whose content a reader does not see.
struct Invisible {
    /// What follows its `<`.
    start: &'static str,
    end: &'static str,
}

#[rustfmt::skip]
const INVISIBLE: &[Invisible] = &[
    Invisible { start: "script", end: "</script>" },
    Invisible { start: "style", end: "</style>" },
    Invisible { start: "noscript", end: "</noscript>" },
    Invisible { start: "title", end: "</title>" },
    Invisible { start: "!--", end: "-->" },
];

/// Whether `page` has scripts and next to no text, or only asks for JavaScript.
pub fn is_empty_shell(page: &str) -> bool {
    if page.len() > MAX_SHELL_BYTES {
        return false;
    }
    let page = page.trim_start().to_ascii_lowercase();
    if !page.contains("<script") {
        return page.len() < MAX_CONVERTED_BYTES && page.contains("enable javascript");
    }
    let is_html = page.starts_with('<') || page.starts_with("http/") || page.contains("<html");
    if !is_html {
        return false;
    }
    // The headers of the response may come first.
    let visible = visible_text(&page[page.find('<').unwrap_or(0)..]);
    if has_empty_mount_point(&page) {
        return visible.len() <= MAX_VISIBLE_BYTES;
    }
    page.contains("</body>") && matches!(visible.trim_end_matches(['.', '…']), "" | "loading")
}

fn has_empty_mount_point(html: &str) -> bool {
    let bare = html.replace(['"', '\'', ' ', '\n', '\r', '\t'], "");
    MOUNT_POINTS
        .iter()
        .filter_map(|mount_point| bare.split_once(mount_point))
        .any(|(_, after)| after.starts_with("</"))
}

/// The text that a reader would see, without white space.
fn visible_text(html: &str) -> String {
    let mut visible = String::new();
    let mut rest = html;
    while let Some((text, tag)) = rest.split_once('<') {
        visible.extend(text.split_whitespace());
        let end = INVISIBLE
            .iter()
            .find(|markup| tag.starts_with(markup.start))
            .map_or(">", |markup| markup.end);
        rest = tag.split_once(end).map_or("", |(_, after)| after);
    }
    visible.extend(rest.split_whitespace());
    visible
}
