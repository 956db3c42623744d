//! What PowerShell and cmd have in common: their paths, wildcards and variables, and how they start a program.
//!
//! Both take a backslash for a separator, and PowerShell does so on every system. Their wildcards ignore
//! case, and it is the command that expands them, not the shell.

use std::path::{Path, PathBuf};

use super::ran::Ran;
use super::state::Interpreter;
use crate::model::limits::Work;
use crate::model::{EffectKind, Target};
use crate::shell::disk;
use crate::shell::grammars::Unread;
use crate::shell::syntax::Node;
use crate::shell::value::{Stream, Value};
use crate::util::{Platform, paths};

/// The endings that a program's name may have or lack.
const PROGRAM_EXTENSIONS: &[&str] = &[".exe", ".cmd", ".bat", ".com"];
/// Where Linux finds Windows' drives, if it runs in WSL and has started a Windows shell.
const WSL_DRIVES: &str = "/mnt";
/// The variables that name the same path on nearly every Windows machine.
const SYSTEM_FOLDERS: &[(&str, &str)] = &[
    ("SYSTEMDRIVE", "C:"),
    ("HOMEDRIVE", "C:"),
    ("SYSTEMROOT", r"C:\Windows"),
    ("WINDIR", r"C:\Windows"),
    ("PROGRAMFILES", r"C:\Program Files"),
    ("PROGRAMFILES(X86)", r"C:\Program Files (x86)"),
    ("PROGRAMDATA", r"C:\ProgramData"),
    ("COMSPEC", r"C:\Windows\System32\cmd.exe"),
    ("PUBLIC", r"C:\Users\Public"),
];
/// Those that name a folder in the home directory.
const HOME_FOLDERS: &[(&str, &str)] = &[
    ("USERPROFILE", ""),
    ("HOMEPATH", ""),
    ("APPDATA", "/AppData/Roaming"),
    ("LOCALAPPDATA", "/AppData/Local"),
];
/// Every login sets these.
const SET_AT_LOGIN: &[&str] = &["USERNAME", "COMPUTERNAME", "OS"];

/// Whether a wildcard also matches the files that the system hides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Skipped,
    Included,
}

impl Interpreter<'_> {
    /// The value of a variable that Windows sets for every user, unless the command has set it.
    pub fn windows_variable(&self, name: &str) -> Option<Value> {
        if self.scope.values(name).is_some() {
            return None;
        }
        let key = name.to_ascii_uppercase();
        let look_up =
            |table: &[(&str, &'static str)]| Some(table.iter().find(|(known, _)| *known == key)?.1);
        if let Some(folder) = look_up(SYSTEM_FOLDERS) {
            return Some(Value::known(folder));
        }
        if let Some(folder) = look_up(HOME_FOLDERS) {
            return Some(Value::known(self.home()? + folder));
        }
        if key == "TEMP" || key == "TMP" {
            let dir = self.disk.real.temp_dir().unwrap_or(Path::new("/tmp"));
            return Some(Value::known(dir.to_string_lossy()));
        }
        SET_AT_LOGIN
            .contains(&key.as_str())
            .then(|| Value::unknown(format!("$env:{name}")))
    }

    /// `written` with forward slashes, and with the home directory for a leading `~`. It is no pattern.
    pub fn windows_path(&self, written: &Value) -> Value {
        Value {
            text: self.with_slashes(&written.text),
            if_unset: written
                .if_unset
                .as_deref()
                .map(|text| self.with_slashes(text)),
            pattern: None,
            ..written.clone()
        }
    }

    fn with_slashes(&self, written: &str) -> String {
        let text = written.replace('\\', "/");
        if text.eq_ignore_ascii_case("nul") {
            return "/dev/null".into();
        }
        if let Some(rest) = text.strip_prefix('~')
            && (rest.is_empty() || rest.starts_with('/'))
            && let Some(home) = self.home()
        {
            return home + rest;
        }
        // The question mark of this prefix is no wildcard.
        let text = match text.strip_prefix("//?/") {
            Some(path) => path
                .strip_prefix("UNC/")
                .map_or(path.to_owned(), |share| format!("//{share}")),
            None => text,
        };
        match split_drive(&text) {
            Some((letter, rest)) if self.disk.real.platform() != Platform::Windows => {
                format!("{WSL_DRIVES}/{}{rest}", letter.to_ascii_lowercase())
            }
            _ => text,
        }
    }

    /// Like [`Self::windows_path`], but a path with wildcards stands for what they match.
    pub fn windows_files(&self, written: &Value, hidden: Hidden) -> Value {
        let mut file = self.windows_path(written);
        if file.names.is_some() || !disk::has_wildcard(&file.text) {
            return file;
        }
        let Some(pattern) = self.path(&file) else {
            file.pattern = Some(file.text.clone());
            return file;
        };
        let matches = self.matches(&file.text, hidden);
        // Brackets that match nothing are most likely meant as part of a name, as in `app/[id].tsx`.
        if !matches.is_empty() || file.text.contains(['*', '?']) {
            file.names = Some(Target::Glob { pattern, matches });
        }
        file
    }

    fn matches(&self, pattern: &str, hidden: Hidden) -> Vec<PathBuf> {
        let first_wildcard = pattern.find(['*', '?', '[']).unwrap_or_default();
        let (folder, rest) = pattern.split_at(
            pattern[..first_wildcard]
                .rfind('/')
                .map_or(0, |slash| slash + 1),
        );
        let mut found = Vec::from_iter(self.path(&Value::known(format!("{folder}."))));
        for component in rest.split('/').filter(|component| !component.is_empty()) {
            found = found
                .iter()
                .flat_map(|dir| self.entries_like(dir, component, hidden))
                .collect();
        }
        self.disk.real.spend(Work::Files(found.len()));
        found
    }

    fn entries_like(&self, dir: &Path, component: &str, hidden: Hidden) -> Vec<PathBuf> {
        let dir = self.disk.follow(dir);
        if !disk::has_wildcard(component) {
            let path = paths::normalize(&dir.join(component));
            let is_there =
                self.disk.real.spend(Work::Entries(1)) && self.disk.kind(&path).is_some();
            return Vec::from_iter(is_there.then_some(path));
        }
        let pattern = component.to_lowercase();
        let mut names = self.disk.list(&dir);
        names.retain(|name| paths::wildcard(&pattern, &name.to_lowercase()));
        // A pattern such as `.env*` is written for Windows, where it matches.
        if hidden == Hidden::Skipped && !pattern.starts_with('.') {
            names.retain(|name| !paths::wildcard(self.hidden_names(), name));
        }
        names.iter().map(|name| dir.join(name)).collect()
    }

    /// A pattern for the names of hidden files. On Windows a dot hides nothing, but git hides its own folder.
    pub fn hidden_names(&self) -> &'static str {
        match self.disk.real.platform() {
            Platform::Windows => ".git",
            _ => ".*",
        }
    }

    /// Notes the ruin if `file`, which is about to be deleted, is a drive that `catastrophe` cannot know for one.
    pub fn note_if_whole_drive(&mut self, file: &Value) {
        let drive = file
            .text
            .strip_prefix(WSL_DRIVES)
            .map(|rest| rest.trim_matches(['/', '*', '.']));
        if drive.is_some_and(|letter| letter.len() == 1) {
            self.ruin("delete a whole drive");
        }
    }

    /// Reads a run of a native program. Windows finds `npm.cmd` for `NPM`, and the other way round.
    pub fn windows_command(&mut self, program: &Value, arguments: &[Value], stdin: Stream) -> Ran {
        let mut plain = self.windows_path(program);
        let spelled = plain.text.clone();
        let name_start = plain.text.rfind('/').map_or(0, |slash| slash + 1);
        let name = plain.text[name_start..].to_ascii_lowercase();
        let stem = PROGRAM_EXTENSIONS
            .iter()
            .find_map(|extension| name.strip_suffix(extension));
        // A name such as `Get-AzVM` is a cmdlet's, and keeps its capitals.
        let is_plain_name = name_start == 0 && !name.contains(['-', '.']) && !plain.unknown;
        if stem.is_some() || is_plain_name {
            plain
                .text
                .replace_range(name_start.., stem.unwrap_or(&name));
        }
        let mut words = vec![plain];
        words.extend(
            arguments
                .iter()
                .map(|argument| self.native_argument(argument)),
        );
        let index = self.next_index();
        let ran = self.command(&words, stdin);
        if let Some(EffectKind::Run(run)) = self
            .effects
            .list
            .get_mut(index)
            .map(|effect| &mut effect.kind)
        {
            run.spelled = spelled;
        }
        ran
    }

    /// A backslash in an argument may be anything, such as an escape in a regular expression. It becomes
    /// a slash only in what looks like a path.
    fn native_argument(&self, argument: &Value) -> Value {
        let mut word = argument.clone();
        if self.looks_like_path(argument) {
            word = self.windows_path(argument);
        }
        let has_wildcard = argument.pattern.is_some() && disk::has_wildcard(&word.text);
        word.pattern = has_wildcard.then(|| word.text.clone());
        word
    }

    fn looks_like_path(&self, argument: &Value) -> bool {
        if argument.text == "~" || argument.text.starts_with("~/") {
            return true;
        }
        let Some((first, _)) = argument.text.split_once('\\') else {
            return false;
        };
        matches!(first, "." | ".." | "~")
            || self
                .path(&Value::known(first))
                .is_some_and(|folder| self.disk.is_dir(&folder))
    }

    /// Notes that the rest of a script was not read.
    pub(super) fn unread(&mut self, why: Unread) {
        let node = match why {
            Unread::Unparsed => Node::Unparsed,
            Unread::TooDeep => Node::TooDeep,
            Unread::TooLong => Node::TooLong,
        };
        self.node(&node, Stream::default());
    }
}

/// Splits `C:/app` or `C:` into the drive's letter and the rest.
fn split_drive(path: &str) -> Option<(char, &str)> {
    let letter = path.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = path[1..].strip_prefix(':')?;
    (rest.is_empty() || rest.starts_with('/')).then_some((letter, rest))
}
