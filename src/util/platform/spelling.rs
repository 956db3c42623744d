//! Turns the text of a path into a [`Path`], and back.
//!
//! One file has many spellings: `C:\app`, `c:/app`, `\\?\C:\app` and Git Bash's `/c/app` on Windows,
//! `/tmp/x` and `/private/tmp/x` on macOS. [`Platform::parse`] gives all of them the same path.
//!
//! [`Path`] follows the rules of the system that we run on, and only Windows knows drives. Elsewhere a
//! Windows path is therefore held as `/C:/app` or `/UNC/server/share`, on which `parent`, `join` and
//! `starts_with` work as they should. [`Platform::show`] gives the usual spelling back.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::system::Platform;

/// The folders of macOS that are links to their namesakes in `/private`.
const LINKED_TO_PRIVATE: &[&str] = &["/etc/", "/tmp/", "/var/"];
/// macOS shows all that can be written a second time below this folder.
const DATA_VOLUME: &str = "/System/Volumes/Data/";
/// A working directory below one of these is on macOS.
const MACOS_FOLDERS: &[&str] = &["/Users", "/Volumes", "/private", "/var/folders"];
/// Stands in for the current drive where that is not known.
const USUAL_DRIVE: char = 'C';

impl Platform {
    /// The system of a session that ran in `dir`, as far as that shows.
    pub fn of_working_dir(dir: &Path) -> Platform {
        let text = dir.to_string_lossy();
        if text.starts_with(r"\\") || split_drive(&text).is_some() {
            return Platform::Windows;
        }
        if MACOS_FOLDERS.iter().any(|folder| dir.starts_with(folder)) {
            return Platform::MacOs;
        }
        Platform::Linux
    }

    /// Whether `text` names the same file from every folder, or from every folder of a drive.
    pub fn is_absolute(self, text: &str) -> bool {
        if self != Platform::Windows {
            return text.starts_with('/');
        }
        split_root(&text.replace('\\', "/")).0 != Root::None
    }

    /// The path that `written` spells, which stays relative if it is. A final slash is kept.
    ///
    /// On Windows, `\app` lies on the drive of `dir`. Parsing a result again changes nothing.
    pub fn parse<'p>(self, written: &'p Path, dir: &Path) -> Cow<'p, Path> {
        let Some(text) = written.to_str() else {
            return Cow::Borrowed(written);
        };
        match self {
            Platform::Linux => Cow::Borrowed(written),
            Platform::MacOs => parse_macos(text),
            Platform::Windows => Cow::Owned(parse_windows(text, dir)),
        }
    }

    /// `path` as the system itself writes it: `C:\app\src` on Windows.
    pub fn show(self, path: &Path) -> Cow<'_, str> {
        if self != Platform::Windows {
            return path.to_string_lossy();
        }
        let text = self.with_slashes(path);
        // A path without a drive is Git Bash's own, or lies on another machine.
        if split_root(&text).0 == Root::CurrentDrive {
            return text;
        }
        Cow::Owned(text.replace('/', "\\"))
    }

    /// `path` as git, Git Bash and PowerShell all take it without quotes: `C:/app/src` on Windows.
    pub fn with_slashes(self, path: &Path) -> Cow<'_, str> {
        let text = path.to_string_lossy();
        if self != Platform::Windows {
            return text;
        }
        let text = text.replace('\\', "/");
        Cow::Owned(match split_root(&text) {
            (Root::Drive(letter), rest) => format!("{letter}:/{rest}"),
            (Root::Share { server, share }, rest) => format!("//{server}/{share}/{rest}"),
            (Root::CurrentDrive | Root::None, _) => text,
        })
    }

    /// The other name that macOS has for `path`: `/etc/hosts` for `/private/etc/hosts`.
    pub fn public_name(self, path: &Path) -> Option<&Path> {
        if self != Platform::MacOs {
            return None;
        }
        let public = Path::new(path.to_str()?.strip_prefix("/private")?);
        let mut linked = LINKED_TO_PRIVATE.iter();
        linked.any(|dir| public.starts_with(dir)).then_some(public)
    }
}

fn parse_macos(text: &str) -> Cow<'_, Path> {
    let text = match text.strip_prefix(DATA_VOLUME) {
        Some(_) => &text[DATA_VOLUME.len() - 1..],
        None => text,
    };
    if LINKED_TO_PRIVATE.iter().any(|dir| text.starts_with(dir)) {
        return Cow::Owned(format!("/private{text}").into());
    }
    Cow::Borrowed(Path::new(text))
}

/// Where a Windows path starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Root<'a> {
    /// The letter is a capital.
    Drive(char),
    /// `\\server\share`
    Share { server: &'a str, share: &'a str },
    /// `\app`
    CurrentDrive,
    /// The path is relative.
    None,
}

fn parse_windows(text: &str, dir: &Path) -> PathBuf {
    let text = text.replace('\\', "/");
    let dir = dir.to_string_lossy().replace('\\', "/");
    let (root, rest) = match split_root(&text) {
        (Root::None, rest) => return rest.into(),
        (Root::CurrentDrive, rest) => (split_root(&dir).0, rest),
        absolute => absolute,
    };
    let root = match root {
        Root::Share { server, share } if cfg!(windows) => format!(r"\\{server}\{share}\"),
        Root::Share { server, share } => format!("/UNC/{server}/{share}/"),
        Root::Drive(letter) => drive_root(letter),
        Root::CurrentDrive | Root::None => drive_root(USUAL_DRIVE),
    };
    (root + rest).into()
}

fn drive_root(letter: char) -> String {
    if cfg!(windows) {
        format!(r"{letter}:\")
    } else {
        format!("/{letter}:/")
    }
}

/// Splits a Windows path, written with forward slashes, into its root and what follows.
pub(super) fn split_root(text: &str) -> (Root<'_>, &str) {
    if let Some(share) = strip_any(text, &["//?/UNC/", "/UNC/"]) {
        return split_share(share);
    }
    let plain = strip_any(text, &["//?/", "//./", "/"]).unwrap_or(text);
    if let Some((letter, rest)) = split_drive(plain) {
        return (Root::Drive(letter), rest);
    }
    if let Some(share) = text.strip_prefix("//")
        && !share.is_empty()
        && !share.starts_with(['/', '*'])
    {
        return split_share(share);
    }
    let Some(rooted) = strip_any(text, &["/cygdrive/", "/"]) else {
        // `C:app` starts from that drive's current folder, which is most likely ours.
        return (Root::None, split_letter(text, ":").map_or(text, |it| it.1));
    };
    // Git Bash and Cygwin have a folder for each drive.
    let (first, rest) = rooted.split_once('/').unwrap_or((rooted, ""));
    match split_letter(first, "") {
        Some((letter, "")) => (Root::Drive(letter), rest),
        _ => (Root::CurrentDrive, text.trim_start_matches('/')),
    }
}

/// Splits `C:\app`, `C:/app` or a bare `C:` into the drive's letter and what follows its root.
fn split_drive(text: &str) -> Option<(char, &str)> {
    let (letter, rest) = split_letter(text, ":")?;
    if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
        return None;
    }
    Some((letter, rest.trim_start_matches(['/', '\\'])))
}

/// Takes a letter and then `mark` from the start of `text`. The letter is returned as a capital.
fn split_letter<'t>(text: &'t str, mark: &str) -> Option<(char, &'t str)> {
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter.to_ascii_uppercase(), text[1..].strip_prefix(mark)?))
}

/// Splits `server/share/rest`.
fn split_share(text: &str) -> (Root<'_>, &str) {
    let (server, text) = text.split_once('/').unwrap_or((text, ""));
    let (share, rest) = text.split_once('/').unwrap_or((text, ""));
    (Root::Share { server, share }, rest)
}

fn strip_any<'t>(text: &'t str, prefixes: &[&str]) -> Option<&'t str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(platform: Platform, text: &str) -> PathBuf {
        let dir = platform.parse(Path::new(r"D:\work"), Path::new(""));
        platform.parse(Path::new(text), &dir).into_owned()
    }

    #[test]
    fn every_spelling_of_a_windows_path_gives_the_same_path() {
        for (text, shown) in [
            (r"C:\Users\me", r"C:\Users\me"),
            ("c:/Users/me", r"C:\Users\me"),
            (r"C:\\Users/me", r"C:\Users\me"),
            (r"\\?\C:\Users\me", r"C:\Users\me"),
            (r"\\.\c:\Users\me", r"C:\Users\me"),
            ("/c/Users/me", r"C:\Users\me"),
            ("/cygdrive/c/Users/me", r"C:\Users\me"),
            ("/C:/Users/me", r"C:\Users\me"),
            ("/c", r"C:\"),
            ("C:", r"C:\"),
            (r"\", r"D:\"),
            ("//", r"D:\"),
            (r"\build", r"D:\build"),
            ("/cygdrive/old", r"D:\cygdrive\old"),
            (r"\\nas\team\a.txt", r"\\nas\team\a.txt"),
            ("//nas/team/a.txt", r"\\nas\team\a.txt"),
            (r"\\?\UNC\nas\team\a.txt", r"\\nas\team\a.txt"),
            (r"src\é.rs", r"src\é.rs"),
            (r"D:src\a.rs", r"src\a.rs"),
            ("é:", "é:"),
        ] {
            let path = parsed(Platform::Windows, text);
            assert_eq!(Platform::Windows.show(&path), shown, "{text}");
            assert_eq!(path, parsed(Platform::Windows, shown), "{text}");
            assert_eq!(path, Platform::Windows.parse(&path, Path::new("")));
            assert_eq!(path.is_absolute(), Platform::Windows.is_absolute(text));
        }
    }

    #[test]
    fn macos_has_one_path_for_each_file() {
        for (text, path) in [
            ("/tmp/a", "/private/tmp/a"),
            ("/tmp/", "/private/tmp"),
            ("/tmp", "/tmp"),
            ("/tmpfiles/a", "/tmpfiles/a"),
            ("/var/folders/x/T", "/private/var/folders/x/T"),
            ("/System/Volumes/Data/Users/me", "/Users/me"),
            (r"a\b", r"a\b"),
        ] {
            assert_eq!(parsed(Platform::MacOs, text), Path::new(path));
            assert_eq!(parsed(Platform::Linux, text), Path::new(text));
        }
    }

    #[test]
    fn a_working_directory_tells_its_system() {
        for (dir, platform) in [
            (r"D:\app", Platform::Windows),
            ("c:/app", Platform::Windows),
            (r"\\nas\team", Platform::Windows),
            ("/Users/me/app", Platform::MacOs),
            ("/home/me/app", Platform::Linux),
            ("/c/app", Platform::Linux),
        ] {
            assert_eq!(Platform::of_working_dir(Path::new(dir)), platform);
        }
    }
}
