//! A search's command line: which files it reads, and what it prints.

use super::listing::{files_with_matches, filter_names};
use super::steps::{matches_only_a_key, steps};
use crate::model::{Lines, Search, View};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::regex_syntax::Dialect;
use crate::shell::programs::viewers::piped_through;
use crate::shell::programs::{search_filters, system};
use crate::shell::value::{Report, Stream, Value};

const OPTIONS_WITH_VALUE: &[&str] = &[
    "-e",
    "-f",
    "-m",
    "-A",
    "-B",
    "-C",
    "-d",
    "-D",
    "-g",
    "-t",
    "--regexp",
    "--file",
    "--max-count",
    "--include",
    "--exclude",
    "--exclude-dir",
    "--glob",
    "--iglob",
    "--type",
    "--type-not",
    "--context",
    "--after-context",
    "--before-context",
    "--max-depth",
];

/// With one of these, the first operand is a file like the rest, and not the pattern.
const NO_PATTERN_OPERAND_OPTIONS: &[&str] = &["-e", "-f", "--regexp", "--file", "--files"];

/// With one of these, no line of a file is printed.
const NO_LINES_OPTIONS: &[&str] = &[
    "-c",
    "-q",
    "-L",
    "--count",
    "--quiet",
    "--silent",
    "--files",
    "--files-without-match",
];

/// With any other option, we cannot tell which lines pass.
const PLAIN_FILTER_OPTIONS: &[&str] = &["-e", "-i", "-v", "-E", "-F", "--invert-match"];
const INVERT_OPTIONS: &[&str] = &["-v", "--invert-match"];

/// A known input that is longer than this is not searched.
const MAX_FILTERED_BYTES: usize = 16 << 10;

/// `grep` reads its input unless it is given files. It descends into folders only with `-r`, and
/// then it skips nothing.
pub fn grep(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    let search = Search {
        patterns: patterns(call.name, &args),
        filters: search_filters::of_grep(&args),
        everywhere: true,
        dir: call.interpreter.path(&Value::known(".")),
    };
    let recursive = args.has(&["-r", "-R", "--recursive"]);
    let mut files = file_operands(&args).to_vec();
    if files.is_empty() && recursive {
        files.push(Value::known("."));
    }
    read(
        call,
        &Request {
            args,
            search,
            files,
            recursive,
        },
    );
}

/// `rg` searches the working directory unless it is given files or input. It always descends, and
/// by default skips hidden and ignored files.
pub fn ripgrep(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    // One `-u` takes in ignored files, and a second takes in hidden ones.
    let skips_nothing = args.count(&["-u"]) > 1
        || (args.has(&["--hidden", "-."]) && args.has(&["--no-ignore", "-u"]));
    let search = Search {
        patterns: patterns(call.name, &args),
        filters: search_filters::of_ripgrep(&args),
        everywhere: skips_nothing,
        dir: call.interpreter.path(&Value::known(".")),
    };
    let mut files = file_operands(&args).to_vec();
    if files.is_empty() && call.stdin.is_empty() {
        files.push(Value::known("."));
    }
    read(
        call,
        &Request {
            args,
            search,
            files,
            recursive: true,
        },
    );
}

/// What a search was asked to do, whichever program does it.
struct Request {
    args: Args,
    search: Search,
    /// Empty if it searches its input.
    files: Vec<Value>,
    recursive: bool,
}

fn file_operands(args: &Args) -> &[Value] {
    if args.has(NO_PATTERN_OPERAND_OPTIONS) {
        &args.operands
    } else {
        args.operands_from(1)
    }
}

/// The patterns as extended regular expressions. Empty unless all of them are known.
fn patterns(program: &str, args: &Args) -> Vec<String> {
    if args.has(&["-f", "--file"]) {
        return Vec::new();
    }
    let written: Vec<&Value> = if args.has(NO_PATTERN_OPERAND_OPTIONS) {
        args.values(&["-e", "--regexp"]).collect()
    } else {
        args.operands.iter().take(1).collect()
    };
    if written.iter().any(|pattern| pattern.unknown) {
        return Vec::new();
    }
    let dialect = Dialect::of(program, args);
    written
        .iter()
        .map(|pattern| dialect.to_extended(&pattern.text))
        .collect()
}

fn read(call: &mut Invocation, request: &Request) {
    let Request {
        args,
        search,
        files,
        ..
    } = request;
    let mut names_in_input = None;
    let matches = if files.is_empty() {
        if let Some(lines) = filter_known_text(&call.stdin, search, args) {
            call.ran.out = lines;
            return;
        }
        names_in_input = call.stdin.names.clone();
        piped_through(call, Lines::Some, View::Matches, &steps(search, args, None))
    } else {
        read_files(call, request)
    };

    if args.has(&["-l", "--files-with-matches"]) {
        if let Some(names) = files_with_matches(call.interpreter, files, search, args) {
            call.ran.out = Stream::names(names);
        }
        return;
    }
    if args.has(NO_LINES_OPTIONS) {
        return;
    }
    if prints_only_keys(search, args) {
        call.ran.out = matches.only_names_of_settings();
        return;
    }
    let inverted = args.has(INVERT_OPTIONS);
    let names = if args.has_only(PLAIN_FILTER_OPTIONS) {
        names_in_input.and_then(|names| filter_names(names, search, inverted))
    } else if inverted {
        // Taking a few names out of a list leaves most of it.
        names_in_input
    } else {
        None
    };
    call.ran.out = Stream {
        names,
        report: matches
            .report
            .and_then(|report| filter_report(report, search, inverted)),
        unknown: true,
        ..matches
    };
}

fn read_files(call: &mut Invocation, request: &Request) -> Stream {
    let printed = widen_to_printed_lines(&request.search, &request.args);
    let mut matches = Stream::default();
    for file in &request.files {
        if !request.recursive && is_folder(call, file) {
            continue;
        }
        let search = Some(printed.clone());
        let label = is_labelled(call, request, file).then_some(file.text.as_str());
        let steps = steps(&request.search, &request.args, label);
        matches.append(call.interpreter.read_through(
            file,
            Lines::Some,
            View::Matches,
            search,
            &steps,
        ));
    }
    matches
}

/// Whether each line is printed after the name of its file.
fn is_labelled(call: &Invocation, request: &Request, file: &Value) -> bool {
    let Request { args, files, .. } = request;
    if args.has(&["-h", "--no-filename"]) {
        return false;
    }
    args.has(&["-H", "--with-filename"])
        || files.len() > 1
        || file.pattern.is_some()
        || file.names.is_some()
        || (request.recursive && is_folder(call, file))
}

fn is_folder(call: &Invocation, file: &Value) -> bool {
    let path = call.interpreter.path(file);
    path.is_some_and(|path| call.interpreter.disk.is_dir(&path))
}

/// The search with patterns that match at least the lines that it prints.
fn widen_to_printed_lines(search: &Search, args: &Args) -> Search {
    /// With these, a line may be printed although no pattern matches it.
    const ANY_LINE_OPTIONS: &[&str] = &["-v", "--invert-match", "--passthru", "-U", "--multiline"];

    let mut widened = search.clone();
    if args.has(ANY_LINE_OPTIONS) {
        widened.patterns = vec!["^".to_owned()];
    } else if args.has(&["-S", "--smart-case"]) {
        for pattern in &mut widened.patterns {
            pattern.insert_str(0, "(?i)");
        }
    }
    widened
}

/// `grep -o '^[A-Z_]*=' .env` shows the names of the settings, and none of their values.
fn prints_only_keys(search: &Search, args: &Args) -> bool {
    args.has(&["-o", "--only-matching"])
        && search
            .patterns
            .iter()
            .all(|pattern| matches_only_a_key(pattern))
}

/// The lines of `input` that pass, if it is known and short enough to be searched here.
fn filter_known_text(input: &Stream, search: &Search, args: &Args) -> Option<Stream> {
    let is_plain = args.has_only(PLAIN_FILTER_OPTIONS) && !search.patterns.is_empty();
    if !is_plain || input.unknown || input.text.is_empty() || input.text.len() > MAX_FILTERED_BYTES
    {
        return None;
    }
    let pattern = regex_lite::Regex::new(&search.patterns.join("|")).ok()?;
    let inverted = args.has(INVERT_OPTIONS);
    let mut passed = String::new();
    for line in input.text.lines() {
        if pattern.is_match(line) != inverted {
            passed.push_str(line);
            passed.push('\n');
        }
    }
    Some(Stream::text(passed))
}

/// What is left of the table that `ps` or `git status --short` printed, if we can still name it.
fn filter_report(report: Report, search: &Search, inverted: bool) -> Option<Report> {
    let pattern = search
        .patterns
        .join("|")
        .replace("(?i)", "")
        .replace('\\', "");
    match report {
        // The usual one is `grep -v grep`, which leaves nearly every process.
        Report::Processes | Report::AgentProcesses if inverted => Some(report),
        Report::Processes if system::names_the_agent(&pattern) => Some(Report::AgentProcesses),
        // Git marks untracked files with `??`.
        Report::UnsavedFiles if !inverted && pattern.trim_matches(['^', ' ']) == "??" => {
            Some(Report::UntrackedFiles)
        }
        _ => None,
    }
}
