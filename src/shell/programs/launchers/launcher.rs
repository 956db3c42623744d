//! How to find the command among a launcher's arguments, and where that command runs.

use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Ran};
use crate::shell::programs::behavior::Wrapped;
use crate::shell::programs::invocation::{Invocation, script_of};
use crate::shell::programs::remote::starts_elsewhere;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};

type Words = &'static [&'static str];

/// One way in which a program starts a command.
#[derive(Clone, Copy)]
pub struct Launcher {
    pub programs: Words,
    /// The choices for each word of the subcommand, in order.
    subcommand: &'static [Words],
    /// The options that take a value.
    valued: Words,
    /// The options that take two.
    twice_valued: Words,
    /// How many operands come between the subcommand and the command, as a host's name does.
    own_operands: usize,
    /// The command follows one of these words, wherever that stands.
    separators: Words,
    /// The value of one of these options is a shell script.
    script_options: Words,
    /// The value of one of these options is the command's directory.
    dir_options: Words,
    /// With one of these options it starts nothing.
    unless: Words,
    /// The command may be written for a shell, in one word or in several.
    joins: bool,
    /// A command that starts `rm a.txt`, which the tables' test reads.
    #[cfg_attr(not(test), allow(dead_code))]
    pub example: &'static str,
}

/// Where a launcher's command runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In the launcher's stead, with another environment or under observation.
    Here,
    /// On this machine, but apart from the call, which does not wait for it or see its output.
    Background,
    /// On another machine or in a container.
    Elsewhere,
}

impl Launcher {
    /// A program whose first operand starts the command.
    pub const fn of(programs: Words) -> Launcher {
        Launcher {
            programs,
            subcommand: &[],
            valued: &[],
            twice_valued: &[],
            own_operands: 0,
            separators: &["--"],
            script_options: &[],
            dir_options: &[],
            unless: &[],
            joins: false,
            example: "",
        }
    }

    pub const fn subcommand(self, subcommand: &'static [Words]) -> Launcher {
        Launcher { subcommand, ..self }
    }

    pub const fn valued(self, valued: Words) -> Launcher {
        Launcher { valued, ..self }
    }

    pub const fn twice_valued(self, twice_valued: Words) -> Launcher {
        Launcher {
            twice_valued,
            ..self
        }
    }

    pub const fn after_one_operand(self) -> Launcher {
        Launcher {
            own_operands: 1,
            ..self
        }
    }

    /// Every operand before one of `separators` is the launcher's own.
    pub const fn only_after(self, separators: Words) -> Launcher {
        Launcher {
            own_operands: usize::MAX,
            separators,
            ..self
        }
    }

    pub const fn script_in(self, script_options: Words) -> Launcher {
        Launcher {
            script_options,
            ..self
        }
    }

    /// It takes no command other than the script in one of `options`.
    pub const fn only_script_in(self, options: Words) -> Launcher {
        self.only_after(&[]).script_in(options)
    }

    pub const fn dir_in(self, dir_options: Words) -> Launcher {
        Launcher {
            dir_options,
            ..self
        }
    }

    pub const fn unless(self, unless: Words) -> Launcher {
        Launcher { unless, ..self }
    }

    pub const fn through_shell(self) -> Launcher {
        Launcher {
            joins: true,
            ..self
        }
    }

    pub const fn example(self, example: &'static str) -> Launcher {
        Launcher { example, ..self }
    }

    /// The command that this launcher would start when given `words`, if any.
    pub fn command_in(&self, words: &[Value]) -> Option<Launch> {
        let valued = [self.valued, self.script_options, self.dir_options].concat();
        let (own, command) = words.split_at(self.command_start(words, &valued)?);
        if own
            .iter()
            .any(|word| self.unless.contains(&word.text.as_str()))
        {
            return None;
        }
        let args = Args::parse(own, &valued);
        let command = match args.value(self.script_options) {
            Some(script) => Command::Script(script.clone()),
            None if command.is_empty() => return None,
            None if self.joins && is_for_shell(command) => {
                Command::Script(Value::join(command, " "))
            }
            None => Command::Words(Wrapped::after_settings(command).words.to_vec()),
        };
        Some(Launch {
            command,
            dir: args.value(self.dir_options).cloned(),
        })
    }

    /// How many words are the launcher's own. `None` if they hold another subcommand.
    fn command_start(&self, words: &[Value], valued: &[&str]) -> Option<usize> {
        let mut subcommand = self.subcommand;
        let mut own_operands = self.own_operands;
        let mut follows_option = false;
        let mut at = 0;
        while let Some(word) = words.get(at) {
            let text = word.text.as_str();
            at += 1;
            let may_be_value = std::mem::take(&mut follows_option);
            if self.separators.contains(&text) {
                break;
            } else if self.twice_valued.contains(&text) {
                at += 2;
            } else if takes_next_word(text, valued) {
                at += 1;
            } else if text.starts_with('-') {
                follows_option = !text.contains('=');
            } else if let Some((choices, later)) = subcommand.split_first() {
                if choices.contains(&text) {
                    subcommand = later;
                } else if !may_be_value && !RELEASE_TRACKS.contains(&text) {
                    return None;
                }
            } else if own_operands > 0 {
                own_operands -= 1;
            } else {
                return Some(at - 1);
            }
        }
        subcommand.is_empty().then_some(at.min(words.len()))
    }
}

/// True for `'make all'` and `make '&&' ls`. In `sh -c 'make all'`, the words are meant to stay apart.
fn is_for_shell(command: &[Value]) -> bool {
    let is_operator =
        |word: &Value| matches!(word.text.as_str(), "&&" | "||" | ";" | "|" | ">" | ">>");
    let is_assignment = |word: &&Value| word.text.contains('=') && !word.text.contains(' ');
    let program = command.iter().find(|word| !is_assignment(word));
    command.len() == 1
        || program.is_some_and(|word| word.text.contains(' '))
        || command.iter().any(is_operator)
}

/// These may stand before a subcommand, as in `gcloud beta compute ssh`.
const RELEASE_TRACKS: &[&str] = &["alpha", "beta"];

/// Whether the word is one of `valued`, or a cluster such as `-qu` that ends with one.
fn takes_next_word(word: &str, valued: &[&str]) -> bool {
    if valued.contains(&word) {
        return true;
    }
    let Some(letters) = word.strip_prefix('-') else {
        return false;
    };
    let is_valued = |letter: char| valued.contains(&format!("-{letter}").as_str());
    letters.chars().all(|letter| letter.is_ascii_alphabetic())
        && letters
            .find(is_valued)
            .is_some_and(|at| at + 1 == letters.len())
}

/// A command as a launcher hands it on.
pub enum Command {
    /// A program and its arguments.
    Words(Vec<Value>),
    /// Text for a shell.
    Script(Value),
}

impl Command {
    fn read(&self, interpreter: &mut Interpreter, stdin: Stream) -> Ran {
        match self {
            Command::Words(words) => interpreter.command(words, stdin),
            Command::Script(script) => script_of(interpreter, script, stdin),
        }
    }
}

/// A command, and the directory in which it starts if that is not the launcher's.
pub struct Launch {
    pub command: Command,
    pub dir: Option<Value>,
}

impl Launch {
    /// Notes the command's effects.
    pub fn start(&self, call: &mut Invocation, place: Place) {
        if let Command::Script(script) = &self.command {
            call.executes(script);
        }
        match place {
            Place::Elsewhere => {
                starts_elsewhere(call, |interpreter, stdin| {
                    self.command.read(interpreter, stdin)
                });
            }
            Place::Here => {
                call.mark_as_wrapper();
                // It may write a lock file, a log or a profile of its own.
                call.may_change_more();
                call.starts(|interpreter, stdin| self.read_here(interpreter, stdin));
            }
            Place::Background => {
                let own_result = std::mem::take(&mut call.ran);
                call.starts(|interpreter, _| {
                    // Whatever holds the command can also end it, so it is no stray job.
                    interpreter.context.detached = true;
                    interpreter.context.bounded = true;
                    self.read_here(interpreter, Stream::default())
                });
                call.ran = own_result;
            }
        }
    }

    fn read_here(&self, interpreter: &mut Interpreter, stdin: Stream) -> Ran {
        if let Some(dir) = &self.dir {
            let path = interpreter.path(dir);
            interpreter.scope.settings.dir = path.map_or_else(Dir::unknown, Dir::Known);
        }
        self.command.read(interpreter, stdin)
    }
}
