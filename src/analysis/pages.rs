//! Whether a fetched page is an empty shell that scripts would fill.

const MAX_SHELL_BYTES: usize = 1 << 20;

/// Room for a title, a spinner's label and a copyright line.
const MAX_VISIBLE: usize = 100;

const MOUNT_POINTS: [&str; 6] = [
    "id=root>",
    "id=app>",
    "id=__next>",
    "id=__nuxt>",
    "id=svelte>",
    "<app-root>",
];

pub fn is_shell(page: &str) -> bool {
    if page.len() > MAX_SHELL_BYTES {
        return false;
    }
    let page = page.trim_start().to_ascii_lowercase();
    if !page.contains("<script") {
        // All that a reader which converts to text has left of one.
        return page.len() < 3 * MAX_VISIBLE && page.contains("enable javascript");
    }
    if !page.starts_with('<') && !page.starts_with("http/") && !page.contains("<html") {
        return false;
    }
    let bare = page.replace(['"', '\'', ' ', '\n', '\r', '\t'], "");
    let is_empty = |mount: &&str| {
        bare.split_once(mount)
            .is_some_and(|(_, rest)| rest.starts_with("</"))
    };
    match visible_text(&page[page.find('<').unwrap_or(0)..]).as_str() {
        visible if MOUNT_POINTS.iter().any(is_empty) => visible.len() <= MAX_VISIBLE,
        visible => {
            page.contains("</body>")
                && matches!(visible.trim_end_matches(['.', '…']), "" | "loading")
        }
    }
}

/// Without white space.
fn visible_text(html: &str) -> String {
    const UNSEEN: [(&str, &str); 5] = [
        ("script", "</script>"),
        ("style", "</style>"),
        ("noscript", "</noscript>"),
        ("title", "</title>"),
        ("!--", "-->"),
    ];
    let (mut visible, mut rest) = (String::new(), html);
    while let Some((text, tag)) = rest.split_once('<') {
        visible.extend(text.split_whitespace());
        let end = UNSEEN
            .iter()
            .find(|(name, _)| tag.starts_with(name))
            .map_or(">", |(_, end)| end);
        rest = tag.split_once(end).map_or("", |(_, after)| after);
    }
    visible.extend(rest.split_whitespace());
    visible
}
