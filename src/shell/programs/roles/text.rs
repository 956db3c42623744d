//! The roles of programs that show, search and write text.

use super::table::RoleTable;
use crate::model::{Role, Run};
use crate::shell::pattern::{ANY_PROGRAM, Pattern};

/// So few bytes are a look at a file's signature.
const SIGNATURE_BYTES: u32 = 64;

#[rustfmt::skip]
pub const TABLES: &[RoleTable] = &[
    RoleTable::new(Role::Echoes, &[
        Pattern::of(&["echo"]).example("echo ---"),
    ]),
    RoleTable::new(Role::WritesTextAsGiven, &[
        Pattern::of(&["cat", "echo", "printf", "tee"]).example("printf 'a\\n' > a.txt"),
    ]),
    RoleTable::new(Role::ShortensOutput, &[
        Pattern::of(&["head", "tail"]).example("make | tail"),
    ]),
    RoleTable::new(Role::SelectsLines, &[
        Pattern::of(&["head", "tail", "sed"]).example("sed -n 1,20p a.py"),
    ]),
    RoleTable::new(Role::StopsReading, &[
        Pattern::of(&["head"]).example("tail -f log | head -3"),
        Pattern::of(&["sed"]).when(ends_by_quitting).example("tail -f log | sed /ready/q"),
        Pattern::of(&["grep"]).when(limits_matches).example("tail -f log | grep -m1 ready"),
    ]),
    RoleTable::new(Role::MakesPrintable, &[
        Pattern::of(&["strings", "tr", "iconv"]).example("strings a.out"),
        Pattern::of(&["cat"]).with(&["-v", "-A", "-e", "-t"]).example("cat -v a.out"),
    ]),
    RoleTable::new(Role::SparesBinaryContent, &[
        Pattern::of(&["diff"]).example("diff a.png b.png"),
        Pattern::of(&["head", "tail"]).when(takes_signature).example("head -c 8 logo.png"),
    ]),
    RoleTable::new(Role::TakesExcludeOption, &[
        Pattern::of(ANY_PROGRAM).when(is_a_grep).example("egrep -r KEY ."),
    ]),
    RoleTable::new(Role::InterpretsScripts, &[
        Pattern::of(ANY_PROGRAM).when(is_a_python).example("python3.12 -c 'print(1)'"),
        Pattern::of(&["node", "deno", "ruby", "perl"]).example("node -e 'console.log(1)'"),
    ]),
];

fn ends_by_quitting(run: &Run) -> bool {
    run.args.last().is_some_and(|word| word.text.ends_with('q'))
}

fn limits_matches(run: &Run) -> bool {
    run.args.iter().any(|word| {
        word.text.starts_with("-m") || matches!(&*word.text, "-q" | "--quiet" | "--max-count")
    })
}

fn takes_signature(run: &Run) -> bool {
    byte_count(run).is_some_and(|count| count <= SIGNATURE_BYTES)
}

/// The number in `-c 8` or `-c8`.
fn byte_count(run: &Run) -> Option<u32> {
    let mut words = run.args.iter().map(|word| word.text.as_str());
    let attached = words.find_map(|word| word.strip_prefix("-c"))?;
    let count = if attached.is_empty() {
        words.next()?
    } else {
        attached
    };
    count.trim().parse().ok()
}

fn is_a_grep(run: &Run) -> bool {
    run.program.ends_with("grep")
}

fn is_a_python(run: &Run) -> bool {
    run.program.starts_with("python")
}
