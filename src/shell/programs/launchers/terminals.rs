//! Terminal multiplexers: the commands that they start, and ending the one that the agent runs in.
//!
//! A hook inherits the agent's environment, in which a multiplexer leaves the name of its session.
//! Ending that session ends the agent, and whatever else the user has open in it.

use super::launcher::{Command, Launch, Place};
use crate::model::{EffectKind, Hazard};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

pub fn tmux(call: &mut Invocation) {
    let global = call.leading(&["-c", "-f", "-L", "-S", "-T"]);
    if let Some(script) = global.value(&["-c"]) {
        call.wraps_script(script);
        return;
    }
    for command in global.operands.split(|word| word.text == ";") {
        let Some((name, words)) = command.split_first() else {
            continue;
        };
        match name.text.as_str() {
            "new-session" | "new" | "new-window" | "neww" | "split-window" | "splitw"
            | "respawn-pane" | "respawnp" | "respawn-window" | "respawnw" => {
                start_in_pane(call, words);
            }
            "run-shell" | "run" | "display-popup" | "popup" => start_beside_panes(call, words),
            "send-keys" | "send" => type_keys(call, words),
            "kill-server" if is_own_server(call, &global) => {
                end(
                    call,
                    "end the tmux server that the agent runs in, and all its sessions",
                );
            }
            "kill-session" | "kill-window" | "killw" | "kill-pane" | "killp"
                if is_own_server(call, &global) && hits_own_pane(words) =>
            {
                end(
                    call,
                    "end the tmux session that the agent runs in, or the user's others",
                );
            }
            _ => {}
        }
    }
}

fn start_in_pane(call: &mut Invocation, words: &[Value]) {
    const VALUED: &[&str] = &["-c", "-e", "-F", "-l", "-n", "-p", "-s", "-t", "-x", "-y"];

    let args = Args::leading(words, VALUED);
    start_tmux_command(call, &args.operands, args.value(&["-c"]));
}

fn start_beside_panes(call: &mut Invocation, words: &[Value]) {
    const VALUED: &[&str] = &["-c", "-d", "-e", "-h", "-t", "-T", "-w", "-x", "-y"];

    start_tmux_command(call, &Args::leading(words, VALUED).operands, None);
}

/// One word is given to a shell, and several are run as they are.
fn start_tmux_command(call: &mut Invocation, words: &[Value], dir: Option<&Value>) {
    let command = match words {
        [] => return,
        [script] => Command::Script(script.clone()),
        _ => Command::Words(words.to_vec()),
    };
    start(call, command, dir);
}

/// What is typed and then entered is taken for a command, in a pane that is where we are.
fn type_keys(call: &mut Invocation, words: &[Value]) {
    let args = Args::leading(words, &["-c", "-N", "-t"]);
    let mut line = Value::default();
    for key in &args.operands {
        match key.text.as_str() {
            "Enter" | "ENTER" | "C-m" | "C-j" | "KPEnter" => {
                start(call, Command::Script(std::mem::take(&mut line)), None);
            }
            "C-c" | "C-u" | "Escape" => line = Value::default(),
            "Space" => line.append(Value::known(" ")),
            _ => line.append(key.clone()),
        }
    }
}

/// `TMUX` holds the socket of the agent's server. Unless an option names another, tmux uses that.
fn is_own_server(call: &Invocation, global: &Args) -> bool {
    let Some(inherited) = inherited(call, "TMUX") else {
        return false;
    };
    let socket = inherited.split(',').next().unwrap_or_default();
    if let Some(path) = global.value(&["-S"]) {
        return path.text == socket;
    }
    let scope = &call.interpreter.scope;
    let name = match global.value(&["-L"]) {
        Some(name) => name.text.as_str(),
        None if scope.values("TMUX").is_some() => "default",
        None => return true,
    };
    scope.values("TMUX_TMPDIR").is_none() && socket.rsplit('/').next() == Some(name)
}

/// Without a target the command takes the caller's own, and with `-a` all but the target.
fn hits_own_pane(words: &[Value]) -> bool {
    let args = Args::parse(words, &["-t"]);
    // `-C` only clears alerts.
    !args.has(&["-C"])
        && (args.has(&["-a"])
            || args
                .value(&["-t"])
                .is_none_or(|target| target.text == "$TMUX_PANE"))
}

pub fn screen(call: &mut Invocation) {
    const VALUED: &[&str] = &["-c", "-e", "-h", "-p", "-s", "-S", "-t", "-T", "-Logfile"];
    /// With these, an operand names a session.
    const SESSION_OPTIONS: &[&str] = &["-ls", "-list", "-wipe", "-r", "-R", "-x", "-Q"];

    let args = call.leading(VALUED);
    let mut options = call
        .words
        .iter()
        .take(call.words.len() - args.operands.len());
    let only_detaches = args.has(&["-d", "-D"]) && !args.has(&["-m"]);
    if args.has(&["-X"]) {
        send_to_screen(call, &args);
    } else if !only_detaches && !options.any(|word| SESSION_OPTIONS.contains(&word.text.as_str())) {
        start(call, Command::Words(args.operands), None);
    }
}

/// `screen -X COMMAND` has a running session carry out one of screen's own commands.
fn send_to_screen(call: &mut Invocation, args: &Args) {
    match args.operand(0) {
        "stuff" => {
            let typed = args
                .operand(1)
                .replace("\\n", "\n")
                .replace("^M", "\n")
                .replace('\r', "\n");
            if let Some((entered, _)) = typed.rsplit_once('\n') {
                start(call, Command::Script(Value::known(entered)), None);
            }
        }
        "quit" | "kill" if is_own_screen(call, args.value(&["-S"])) => {
            end(call, "end the screen session that the agent runs in");
        }
        _ => {}
    }
}

/// `STY` holds `PID.NAME`, and either part names the session.
fn is_own_screen(call: &Invocation, session: Option<&Value>) -> bool {
    let Some(own) = inherited(call, "STY") else {
        return false;
    };
    let (pid, name) = own.split_once('.').unwrap_or_default();
    session.is_none_or(|session| [&own, pid, name, "$STY"].contains(&session.text.as_str()))
}

pub fn zellij(call: &mut Invocation) {
    const VALUED: &[&str] = &[
        "-s",
        "-n",
        "-d",
        "--session",
        "--name",
        "--direction",
        "--cwd",
    ];

    let args = call.args(VALUED);
    let ends = |own: String| match args.operand(0) {
        "kill-all-sessions" | "ka" => true,
        "delete-all-sessions" | "da" => args.has(&["-f", "--force"]),
        "kill-session" | "k" | "delete-session" | "d" => {
            [&own, "$ZELLIJ_SESSION_NAME"].contains(&args.operand(1))
        }
        _ => false,
    };
    if matches!(args.operand(0), "run" | "r") {
        let command = Command::Words(args.operands_from(1).to_vec());
        start(call, command, args.value(&["--cwd"]));
    } else if inherited(call, "ZELLIJ_SESSION_NAME").is_some_and(ends) {
        end(call, "end the Zellij session that the agent runs in");
    }
}

/// A variable of the agent's environment. On another machine there is none.
fn inherited(call: &Invocation, name: &str) -> Option<String> {
    if call.interpreter.context.remote {
        return None;
    }
    call.interpreter.disk.real.variable(name)
}

fn start(call: &mut Invocation, command: Command, dir: Option<&Value>) {
    let dir = dir.cloned();
    Launch { command, dir }.start(call, Place::Background);
}

fn end(call: &mut Invocation, what: &'static str) {
    call.interpreter
        .emit(EffectKind::Hazard(Hazard::Irreversible(what)));
}
