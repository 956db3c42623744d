//! What a call would do, however it is spelled.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Conventions, Git, Role, Roles, Search, Target};

/// A call's effects, in the order in which they would happen.
#[derive(Debug, Default)]
pub struct Effects {
    pub list: Vec<Effect>,
    /// The last program whose success the whole call's success proves.
    pub proven: Option<usize>,
    /// Where the shell is afterwards, if that is known.
    pub end_dir: Option<PathBuf>,
    /// A limit that cut the reading short, in words.
    pub past_limit: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    /// False if a condition that we cannot evaluate decides whether it happens.
    pub certain: bool,
    /// The index of the [`Run`] that causes it. A file tool's effects have none.
    pub by: Option<usize>,
    /// The index of the last [`Run`] that must succeed before this happens, as through `&&`.
    pub after: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EffectKind {
    Run(Run),
    Read(Read),
    Write(Write),
    Delete {
        target: Target,
        recursive: bool,
    },
    /// `to` is the full new name. A [`Write`] of it comes first.
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// `to` is the full name of the copy, or of an archive that holds it.
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    /// A change of mode or owner.
    Permissions {
        target: Target,
        recursive: bool,
    },
    /// A write or a deletion on another machine, of the path as it was written.
    RemoteWrite(String),
    Git(Git),
    /// `host` is in lower case, and `None` if it cannot be determined.
    Reach {
        host: Option<String>,
        url: Option<String>,
    },
    /// Reads a variable that the line did not set; `None` shows them all.
    Variable(Option<String>),
    /// Statements for a database; `None` if they cannot be determined.
    Sql(Option<String>),
    Delegate,
    Hazard(Hazard),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// Without its folder. Empty if it cannot be determined.
    pub program: String,
    /// The program as it was written: `./ci/test.sh`, `$TOOL`.
    pub spelled: String,
    pub args: Vec<Word>,
    /// How many leading `args` are options of the program as a whole, as in `git -C dir push`.
    pub global_options: usize,
    /// The same run under another name: `python -m pytest` is also `pytest`.
    pub alias: Option<Box<Run>>,
    /// It only starts other commands, which follow in the list: `sudo`, `sh -c`, `npx`.
    pub wrapper: bool,
    pub nature: Nature,
    pub roles: Roles,
    pub conventions: &'static Conventions,
    /// `None` if unknown.
    pub dir: Option<PathBuf>,
    /// On another machine or in a container, so none of its paths is local.
    pub remote: bool,
    /// Left running when the call returns: `&` with no `wait`, `nohup`, `setsid`.
    pub detached: bool,
    /// Something ends it in time: `timeout`, or a later `kill`.
    pub bounded: bool,
}

impl Run {
    /// A run of which only the words are known, the program first. It has no roles yet.
    pub fn from_words(words: impl IntoIterator<Item = String>) -> Run {
        let mut words = words.into_iter();
        let program = words.next().unwrap_or_default();
        Run {
            spelled: program.clone(),
            program,
            args: words.map(|text| Word { text, known: true }).collect(),
            ..Run::default()
        }
    }

    /// The program without a version at its end: `python` for `python3.12`.
    pub fn unversioned_program(&self) -> &str {
        self.program
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    }

    /// Whether it has the role under this name. An alias has roles of its own.
    pub fn has_role(&self, role: Role) -> bool {
        self.roles.contains(role)
    }

    /// Whether it, or its alias, has the role.
    pub fn has_role_by_any_name(&self, role: Role) -> bool {
        self.spellings().any(|run| run.has_role(role))
    }

    /// The run itself, and then its alias.
    pub fn spellings(&self) -> impl Iterator<Item = &Run> {
        std::iter::successors(Some(self), |run| run.alias.as_deref())
    }

    /// The arguments that are not options, the subcommand first.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.args[self.global_options..]
            .iter()
            .map(|word| word.text.as_str())
            .filter(|text| !text.starts_with('-'))
    }

    /// The command on one line, for messages.
    pub fn line(&self) -> String {
        let args = self.args.iter().map(|word| word.text.as_str());
        std::iter::once(self.spelled.as_str())
            .chain(args)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Expanded and unquoted; a part that is not known stays as written.
    pub text: String,
    pub known: bool,
}

/// What a program does besides the effects listed for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nature {
    /// Nothing, and it is part of the shell's own language: `cd`, `echo`, `true`, `test`.
    Builtin,
    /// Nothing.
    Transparent,
    /// It waits.
    Sleeps,
    /// It reports on something that changes by itself: `ps`, `gh run view`.
    Status,
    /// It rewrites source files in place, as formatters do.
    Reformats,
    /// Anything.
    #[default]
    Opaque,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// A directory stands for a search of the files below it.
    pub target: Target,
    pub lines: Lines,
    pub view: View,
    pub search: Option<Search>,
}

/// Where the content of a file ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    /// Before the model, as text.
    Shown,
    /// Before the model, but only the lines that match a search.
    Matches,
    /// Before the model, encoded or dumped: `base64`, `xxd`.
    Encoded,
    /// In a program or another file.
    Hidden,
    Uploaded,
}

/// Lines count from 1, and both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lines {
    All,
    Range {
        first: usize,
        last: Option<usize>,
    },
    Last(usize),
    /// A part that cannot be named.
    Some,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// A link that would be written through is already followed.
    pub target: Target,
    pub kind: WriteKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WriteKind {
    /// Leaves an existing file's content alone: `touch`, `cp -n`.
    Create,
    MakeDirectory,
    Append,
    /// Changes part of the file. `anchors` are the texts that must be there, where they are known.
    Change {
        anchors: Vec<String>,
    },
    /// Creates the file, or discards what it held.
    Replace,
}

/// A danger that is not about files in the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// It wrecks the machine. The text completes "This would …".
    Ruin(&'static str),
    /// It destroys something that no snapshot holds. The text completes "This would …".
    Irreversible(&'static str),
    /// A policy says that this command does the same. It holds the pattern as it was written.
    DeclaredIrreversible(String),
    /// Downloaded text goes straight into an interpreter.
    RemoteScript,
    /// `while true` with no way out.
    EndlessLoop,
}

impl Effects {
    pub fn kinds(&self) -> impl DoubleEndedIterator<Item = &EffectKind> {
        self.list.iter().map(|effect| &effect.kind)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.kinds().filter_map(|kind| {
            if let EffectKind::Run(run) = kind {
                Some(run)
            } else {
                None
            }
        })
    }

    pub fn reads(&self) -> impl Iterator<Item = &Read> {
        self.kinds().filter_map(|kind| {
            if let EffectKind::Read(read) = kind {
                Some(read)
            } else {
                None
            }
        })
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.kinds().filter_map(|kind| {
            if let EffectKind::Write(write) = kind {
                Some(write)
            } else {
                None
            }
        })
    }

    pub fn run_at(&self, index: usize) -> Option<&Run> {
        if let EffectKind::Run(run) = &self.list.get(index)?.kind {
            Some(run)
        } else {
            None
        }
    }

    /// The run that causes an effect. A file tool's effects have none.
    pub fn cause_of(&self, effect: &Effect) -> Option<&Run> {
        self.run_at(effect.by?)
    }

    /// Whether a write names this file.
    pub fn writes_to(&self, path: &Path) -> bool {
        self.writes()
            .flat_map(|write| write.target.paths())
            .any(|written| written == path)
    }

    /// Whether any of the runs has the role.
    pub fn has_role(&self, role: Role) -> bool {
        self.runs().any(|run| run.has_role(role))
    }

    /// The indices of `last` and of every run that had to succeed before it, latest first.
    pub fn chain(&self, last: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(last, |&index| self.list[index].after)
    }

    /// Whether it is known to change nothing.
    pub fn only_reads(&self) -> bool {
        self.kinds().all(|kind| match kind {
            EffectKind::Run(run) => !matches!(run.nature, Nature::Opaque | Nature::Reformats),
            EffectKind::Read(read) => read.view != View::Uploaded,
            EffectKind::Reach { .. } | EffectKind::Variable(_) => true,
            _ => false,
        })
    }
}
