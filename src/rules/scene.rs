//! Examples that take more than one shell command: another tool, a call's result, or a history.
//!
//! A rule lists them in `Rule::scenes`. `toolrail explain` prints them, and the tests play what
//! `explain --json` prints against the real hooks. Nothing in a step is ever run.

use std::fmt;

use serde::Serialize;

/// A few steps in the sample project. The rule is judged by what it says of the last one.
#[derive(Serialize)]
pub struct Scene {
    pub fires: bool,
    /// The scene in a few words.
    pub summary: &'static str,
    pub steps: &'static [Step],
}

impl Scene {
    pub const fn fires(summary: &'static str, steps: &'static [Step]) -> Scene {
        Scene {
            fires: true,
            summary,
            steps,
        }
    }

    pub const fn passes(summary: &'static str, steps: &'static [Step]) -> Scene {
        Scene {
            fires: false,
            summary,
            steps,
        }
    }
}

/// One thing that the agent or the user does. It displays as a sentence without its full stop.
#[derive(Clone, Copy, Serialize)]
pub struct Step {
    #[serde(flatten)]
    action: Action,
    #[serde(flatten)]
    ending: Option<Ending>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    subagent: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    another_session: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Action {
    Run {
        run: &'static str,
    },
    Read {
        read: &'static str,
    },
    Edit {
        edit: &'static str,
        old: &'static str,
        new: &'static str,
    },
    Write {
        write: &'static str,
        text: &'static str,
    },
    Call {
        call: &'static str,
        input: &'static str,
    },
    Prompt {
        prompt: &'static str,
    },
    Stop {
        stop: &'static str,
    },
    UserWrites {
        user_writes: &'static str,
        text: &'static str,
    },
    Repeat {
        times: usize,
        steps: &'static [Step],
    },
}

/// How a call ends, where it does not simply succeed.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Ending {
    Prints { prints: &'static str },
    Fails { fails: &'static str },
    Pending { pending: bool },
    Deletes { deletes: &'static str },
}

impl Step {
    const fn of(action: Action) -> Step {
        Step {
            action,
            ending: None,
            subagent: false,
            another_session: false,
        }
    }

    pub const fn run(command: &'static str) -> Step {
        Step::of(Action::Run { run: command })
    }

    pub const fn read(path: &'static str) -> Step {
        Step::of(Action::Read { read: path })
    }

    pub const fn edit(path: &'static str, old: &'static str, new: &'static str) -> Step {
        Step::of(Action::Edit {
            edit: path,
            old,
            new,
        })
    }

    pub const fn write(path: &'static str, text: &'static str) -> Step {
        Step::of(Action::Write { write: path, text })
    }

    /// A call of any tool, by Claude Code's name for it. `input` is a JSON object.
    pub const fn call(tool: &'static str, input: &'static str) -> Step {
        Step::of(Action::Call { call: tool, input })
    }

    pub const fn prompt(text: &'static str) -> Step {
        Step::of(Action::Prompt { prompt: text })
    }

    /// The agent wants to finish with this answer.
    pub const fn stop(answer: &'static str) -> Step {
        Step::of(Action::Stop { stop: answer })
    }

    /// The user saves a file between two calls.
    pub const fn user_writes(path: &'static str, text: &'static str) -> Step {
        Step::of(Action::UserWrites {
            user_writes: path,
            text,
        })
    }

    /// Repeats `steps`, in which `{n}` stands for the round, counted from 1.
    pub const fn times(times: usize, steps: &'static [Step]) -> Step {
        Step::of(Action::Repeat { times, steps })
    }

    pub const fn prints(mut self, output: &'static str) -> Step {
        self.ending = Some(Ending::Prints { prints: output });
        self
    }

    pub const fn fails(mut self, error: &'static str) -> Step {
        self.ending = Some(Ending::Fails { fails: error });
        self
    }

    /// The call starts, and its result does not come within the scene.
    pub const fn pending(mut self) -> Step {
        self.ending = Some(Ending::Pending { pending: true });
        self
    }

    /// The call deletes a file that its text does not name.
    pub const fn deletes(mut self, path: &'static str) -> Step {
        self.ending = Some(Ending::Deletes { deletes: path });
        self
    }

    pub const fn in_another_session(mut self) -> Step {
        self.another_session = true;
        self
    }

    pub const fn by_subagent(mut self) -> Step {
        self.subagent = true;
        self
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.subagent {
            write!(out, "in a subagent, ")?;
        }
        if self.another_session {
            write!(out, "in another session, ")?;
        }
        write!(out, "{}", self.action)?;
        match self.ending {
            None => Ok(()),
            Some(Ending::Prints { prints }) => write!(out, ", which prints {}", code(prints)),
            Some(Ending::Fails { fails }) => write!(out, ", which fails with {}", code(fails)),
            Some(Ending::Deletes { deletes }) => write!(out, ", which deletes `{deletes}`"),
            Some(Ending::Pending { .. }) => write!(out, ", which does not answer yet"),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Action::Run { run } => write!(out, "run {}", code(run)),
            Action::Read { read } => write!(out, "read `{read}`"),
            Action::Edit { edit, old, new } => {
                write!(
                    out,
                    "edit `{edit}`, replacing {} with {}",
                    code(old),
                    code(new)
                )
            }
            Action::Write { write, text } => write!(out, "write {} to `{write}`", code(text)),
            Action::Call { call, input } => write!(out, "call `{call}` with `{input}`"),
            Action::Prompt { prompt } => write!(out, "the user says \"{prompt}\""),
            Action::Stop { stop } => write!(out, "finish with the answer {}", code(stop)),
            Action::UserWrites { user_writes, text } => {
                write!(out, "the user saves `{user_writes}` as {}", code(text))
            }
            Action::Repeat { times, steps } => {
                let steps: Vec<String> = steps.iter().map(Step::to_string).collect();
                write!(out, "{times} times: {}", steps.join("; then "))
            }
        }
    }
}

/// Text as Markdown code, on one line.
fn code(text: &str) -> String {
    format!("`{}`", text.replace('\r', "\\r").replace('\n', "\\n"))
}
