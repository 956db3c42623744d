//! Applies a statement's redirections, and follows its output to where they send it.

use super::ran::Ran;
use super::state::{Interpreter, SavedOutput};
use crate::model::{Lines, TextChange, View, WriteKind};
use crate::shell::syntax::{Node, Redirect, RedirectKind, STDOUT, Statement};
use crate::shell::value::{Stream, Value};

/// Where redirected output goes.
enum Sink {
    /// Past any pipe, to the model.
    Terminal,
    File,
    Network,
}

impl Interpreter<'_> {
    /// Reads a statement's redirections and its command.
    pub(super) fn with_redirects(&mut self, statement: &Statement, mut stdin: Stream) -> Ran {
        // A shell expands a command's words before it opens, and so empties, any file.
        let words = match &statement.node {
            Node::Simple { words, .. } => self.expand_all(words),
            _ => Vec::new(),
        };
        let first = self.next_index();
        let mut stdout = None;
        for redirect in &statement.redirects {
            let start = self.next_index();
            if let Some(sink) = self.redirect(redirect, &mut stdin)
                && redirect.descriptor == STDOUT
            {
                stdout = Some((sink, redirect.kind, start..self.next_index()));
            }
        }
        let redirections = first..self.next_index();

        let mut ran = match &statement.node {
            Node::Simple { assignments, .. } => self.simple(assignments, &words, stdin),
            node => self.node(node, stdin),
        };

        // In `sort > file` it is `sort` that writes the file, though its run is noted afterwards.
        let run = redirections.end;
        if self.effects.run_at(run).is_some() {
            for effect in &mut self.effects.list[redirections.clone()] {
                effect.by = Some(run);
            }
        }
        let Some((sink, kind, opening)) = stdout else {
            return ran;
        };
        let output = std::mem::take(&mut ran.out);
        match sink {
            Sink::Terminal => self.deliver(&output, None),
            Sink::Network => self.deliver(&output, Some(View::Uploaded)),
            Sink::File => {
                if !opening.is_empty() {
                    let text = text_written(statement, &output, &self.write_kind(kind));
                    self.note_text(opening, text);
                }
                self.last_saved = Some(SavedOutput {
                    redirections,
                    output,
                });
            }
        }
        ran
    }

    /// Notes the effects of one redirection. One for input replaces `stdin`, and one for output
    /// returns where that goes, unless it stays with standard output.
    fn redirect(&mut self, redirect: &Redirect, stdin: &mut Stream) -> Option<Sink> {
        if redirect.kind == RedirectKind::Text {
            *stdin = self.expand_one(&redirect.word).into();
            return None;
        }
        let mut fields = self.expand_all(std::slice::from_ref(&redirect.word));
        let file = fields.pop()?;
        let is_zsh = self.expansion().zsh_syntax;
        if let Some(address) = socket_address(&file.text) {
            self.reach(&Value::known(address));
            return Some(Sink::Network);
        }
        if redirect.kind == RedirectKind::Input {
            *stdin = self.read(&file, Lines::All, View::Shown, None);
            return None;
        }
        match (redirect.kind, file.text.as_str()) {
            (RedirectKind::Duplicate, "1") | (_, "/dev/stdout") => None,
            (RedirectKind::Duplicate, "2") | (_, "/dev/stderr" | "/dev/tty") => {
                Some(Sink::Terminal)
            }
            (RedirectKind::Duplicate, word) if is_descriptor(word) => Some(Sink::File),
            (kind, _) => {
                // zsh writes to every file that the word turns into.
                for other in fields.iter().filter(|_| is_zsh) {
                    self.write(other, &self.write_kind(kind));
                }
                self.write(&file, &self.write_kind(kind));
                Some(Sink::File)
            }
        }
    }

    fn write_kind(&self, redirect: RedirectKind) -> WriteKind {
        if redirect == RedirectKind::Append {
            WriteKind::Append
        } else if self.scope.settings.no_clobber && redirect != RedirectKind::Clobber {
            WriteKind::Create
        } else {
            WriteKind::Replace
        }
    }
}

/// A here-document is the whole of a file's new text even if the value of a variable in it is not known.
fn text_written(statement: &Statement, output: &Stream, kind: &WriteKind) -> Vec<TextChange> {
    let is_here_document = matches!(statement.node, Node::Simple { .. })
        && statement
            .redirects
            .iter()
            .any(|redirect| redirect.kind == RedirectKind::Text);
    let takes_in_more = !output.content.is_empty() || output.text.contains("$(");
    if is_here_document && !takes_in_more && !output.text.is_empty() {
        return Stream::text(&output.text).written(kind);
    }
    output.written(kind)
}

/// Bash opens a connection for `/dev/tcp/host/port`.
fn socket_address(path: &str) -> Option<&str> {
    path.strip_prefix("/dev/tcp/")
        .or_else(|| path.strip_prefix("/dev/udp/"))
}

/// Whether the word after `>&` is a descriptor, or the `-` that closes one, rather than a file.
fn is_descriptor(word: &str) -> bool {
    word == "-" || word.parse::<u32>().is_ok()
}
