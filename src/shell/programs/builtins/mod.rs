//! The shell's own commands, and the small programs that compute paths.
//!
//! Few of them have effects. They matter because they decide what later commands mean: where those
//! run, what their variables hold, and whether they run at all. The examples show that.

mod conditions;
mod control;
mod directories;
mod printing;
mod variables;
mod zsh;

pub use conditions::{file_test, fits};
pub use zsh::{only_works_on_files, set_option};

use super::row::{Output, Program};

pub const PROGRAMS: &[Program] = &[
    Program::builtin(&["cd", "pushd", "popd"])
        .code(directories::cd)
        .prints(Output::Nothing)
        .example("cd src; rm x.py", &["run rm x.py", "delete src/x.py"]),
    Program::builtin(&["echo"]).code(printing::echo).example(
        "echo a.txt | xargs rm",
        &["run xargs rm", "run rm a.txt", "delete a.txt"],
    ),
    Program::builtin(&["printf"])
        .code(printing::printf)
        .example(
            "printf -v f %s a.txt; rm $f",
            &["run rm a.txt", "delete a.txt"],
        ),
    Program::builtin(&["test", "["])
        .code(conditions::test)
        .prints(Output::Nothing)
        .example("[ -d a.txt ] && rm a.txt || pwd", &["run pwd"]),
    Program::builtin(&[":", "true"])
        .code(control::succeed)
        .prints(Output::Nothing)
        .example("true | xargs rm", &["run xargs rm", "run rm"]),
    Program::builtin(&[
        "false", "umask", "ulimit", "hash", "alias", "unalias", "let", "getopts",
    ])
    .prints(Output::Nothing),
    Program::builtin(&["setopt", "unsetopt", "shopt"])
        .code_with_args(zsh::set_options)
        .prints(Output::Nothing)
        .example(
            "shopt -s nullglob; rm *.none a.txt",
            &["run rm a.txt", "delete a.txt"],
        ),
    Program::builtin(&["emulate"])
        .code_with_args(zsh::emulate)
        .prints(Output::Nothing)
        .example("emulate zsh; f='a b'; rm $f", &["run rm a b", "delete a b"]),
    Program::builtin(&["print"]).code(zsh::print).example(
        "print -l a.* | xargs rm",
        &["run xargs rm", "run rm a.txt", "delete a.txt"],
    ),
    Program::transparent(&["noglob"])
        .code(zsh::noglob)
        .example("noglob rm a.*", &["run rm a.*", "delete a.*"]),
    Program::builtin(&["type", "dirs", "times"]),
    Program::builtin(&["pwd"])
        .code(directories::pwd)
        .example("rm $(pwd)/a.txt", &["run rm /p/a.txt", "delete a.txt"]),
    Program::builtin(&["exit", "return", "break", "continue"])
        .code(control::leave)
        .prints(Output::Nothing)
        .example("exit 1; rm a.txt", &[]),
    Program::builtin(&["set"])
        .code(variables::set)
        .prints(Output::Nothing)
        .example("set -- a.txt; rm $1", &["run rm a.txt", "delete a.txt"]),
    Program::builtin(&["export", "declare", "typeset", "local", "readonly"])
        .code_with_args(variables::declare)
        .prints(Output::Nothing)
        .example("declare -p TOKEN", &["variable TOKEN"]),
    Program::builtin(&["unset"])
        .code_with_args(variables::unset)
        .prints(Output::Nothing)
        .example("f=a.txt; unset f; rm $f", &["run rm $f", "delete unknown"]),
    Program::builtin(&["shift"])
        .code(variables::shift)
        .prints(Output::Nothing)
        .example(
            "set -- a.txt b.txt; shift; rm $1",
            &["run shift", "run rm b.txt", "delete b.txt"],
        ),
    Program::builtin(&["read"])
        .valued(&["-d", "-n", "-N", "-p", "-t", "-u"])
        .code_with_args(variables::read)
        .prints(Output::Nothing)
        .example(
            "read -r f <<< a.txt; rm $f",
            &["run rm a.txt", "delete a.txt"],
        ),
    Program::builtin(&["mapfile", "readarray"])
        .valued(&["-d", "-n", "-s"])
        .code_with_args(variables::read)
        .prints(Output::Nothing)
        .example(
            "mapfile -t f <<< a.txt; rm $f",
            &["run rm a.txt", "delete a.txt"],
        ),
    Program::builtin(&["wait"])
        .code(control::wait)
        .prints(Output::Nothing)
        .example("cd src; make & wait", &["run make", "run wait"]),
    Program::builtin(&["trap"])
        .code(control::trap)
        .example("trap 'rm a.txt' EXIT", &["run rm a.txt", "delete a.txt"]),
    Program::transparent(&["eval"])
        .code(control::eval)
        .example("eval rm a.txt", &["run rm a.txt", "delete a.txt"]),
    Program::opaque(&["source", "."])
        .code(control::source)
        .example("source .env", &["read .env"]),
    Program::transparent(&["mktemp"])
        .code(directories::mktemp)
        .example(
            "rm $(mktemp)",
            &["run rm /tmp/tmp.XXXXXX0", "delete /tmp/tmp.XXXXXX0"],
        ),
    Program::transparent(&["dirname"])
        .code_with_args(directories::dirname)
        .example(
            "rm -r $(dirname src/x.py)",
            &["run rm -r src", "delete tree src"],
        ),
    Program::transparent(&["basename"])
        .code_with_args(directories::basename)
        .example("rm $(basename src/x.py .py)", &["run rm x", "delete x"]),
    Program::transparent(&["realpath"])
        .code_with_args(directories::realpath)
        .example(
            "rm -r $(realpath link)",
            &["run rm -r /p/src", "delete tree src"],
        ),
    Program::transparent(&["readlink"])
        .code_with_args(directories::readlink)
        .example(
            "rm -r $(readlink -f link)",
            &["run rm -r /p/src", "delete tree src"],
        ),
];
