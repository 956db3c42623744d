//! The lines of a change, as a unified diff.
//!
//! The agent may run `toolrail changes --diff` too, so it shows no more than a read may: nothing of a
//! secret or closed file, nor of a copy of one, and well-known tokens are masked everywhere.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use similar::TextDiff;

use crate::changes::undo::History;
use crate::changes::{NetChange, Store, Version};
use crate::cli::output;
use crate::policy::Policy;
use crate::util::{secrets, text};
use crate::workspace::Workspace;

const MAX_BYTES: usize = 4 << 20;
/// After this long, the diff is still correct but may not be the shortest.
const TIME_PER_FILE: Duration = Duration::from_secs(1);

/// A unified diff, or why none is shown.
pub type Diff = Result<String, &'static str>;

const CLOSED: &str = "not shown: the file is secret, or closed by the policy";

/// Makes the diffs of changes, from the copies in the store and in git.
pub struct Differ<'a> {
    workspace: &'a Workspace,
    policy: &'a Policy,
    store: &'a Store,
    /// The content of closed files, by its name in the store.
    closed_content: BTreeSet<&'a str>,
}

impl<'a> Differ<'a> {
    pub fn new(
        workspace: &'a Workspace,
        policy: &'a Policy,
        store: &'a Store,
        history: &'a History,
    ) -> Self {
        let mut differ = Differ {
            workspace,
            policy,
            store,
            closed_content: BTreeSet::new(),
        };
        let closed = history
            .versions()
            .filter(|(path, version)| version.has_content() && differ.is_closed(path));
        differ.closed_content = closed.filter_map(|(_, version)| version.object()).collect();
        differ
    }

    pub fn diff(&self, net: &NetChange) -> Diff {
        let new_path = net.change.path.as_path();
        let old_path = net.renamed_from.as_deref().unwrap_or(new_path);
        let before = self.text(old_path, &net.change.before)?;
        let after = self.text(
            new_path,
            net.change.after.as_ref().unwrap_or(&Version::Absent),
        )?;
        let diff = TextDiff::configure()
            .timeout(TIME_PER_FILE)
            .diff_lines(&before, &after);
        Ok(diff.unified_diff().to_string())
    }

    /// Whether the agent may not read the file: it is secret, or the policy forbids it.
    fn is_closed(&self, path: &Path) -> bool {
        let files = &self.policy.files;
        let place = self.workspace.place(path);
        let is_secret = secrets::is_secret_file(path) || files.secret.matches(&place);
        (is_secret && !files.not_secret.matches(&place))
            || files.deny_read.matches(&place)
            || files
                .read
                .as_ref()
                .is_some_and(|allowed| !allowed.matches(&place))
    }

    fn text(&self, path: &Path, version: &Version) -> Result<String, &'static str> {
        let is_copy_of_closed = version
            .object()
            .is_some_and(|it| self.closed_content.contains(it));
        if self.is_closed(path) || is_copy_of_closed {
            return Err(CLOSED);
        }
        let content = self
            .content(path, version)
            .ok_or("not shown: its content was not kept")?;
        if content.len() > MAX_BYTES {
            return Err("not shown: too large");
        }
        let text = text::decode(&content);
        if text.contains('\0') {
            return Err("not shown: binary");
        }
        if secrets::may_be_secret_file(path) && secrets::holds_secret(path, &text) {
            return Err(CLOSED);
        }
        Ok(secrets::mask(&text, &secrets::find(&text)))
    }

    fn content(&self, path: &Path, version: &Version) -> Option<Vec<u8>> {
        if let Version::Link { target } = version {
            return Some(format!("link to {}\n", target.display()).into_bytes());
        }
        // Each file gets git's whole time allowance.
        self.workspace.finish_queries();
        self.store.content(path, version, self.workspace)
    }
}

/// Prints a diff in colour, or the reason why there is none.
pub fn print(diff: &Diff) -> Result<()> {
    let diff = match diff {
        Ok(diff) => diff,
        Err(why) => return output::line(format!("    {}", output::dim(why))),
    };
    for line in diff.lines() {
        let style = match line.chars().next() {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        output::line(format!("    {style}{}{style:#}", without_controls(line)))?;
    }
    Ok(())
}

/// A file's text must not drive the terminal. Tabs stay, since they are its layout.
fn without_controls(line: &str) -> String {
    line.replace(drives_terminal, "\u{FFFD}")
}

fn drives_terminal(c: char) -> bool {
    let changes_direction = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    changes_direction || (c.is_control() && c != '\t')
}
