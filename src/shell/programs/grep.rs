//! Searches: which files they read, and what they let through a pipe.

use std::rc::Rc;

use super::viewers::piped;
use super::{Invocation, Program, search_filters, system};
use crate::model::{Entries, FileKind, Filter, Find, FindTest, Lines, Search, Target, View};
use crate::shell::args::Args;
use crate::shell::value::{Report, Stream, Value};

pub const PROGRAMS: &[Program] =
    &[Program::transparent(&["grep", "egrep", "fgrep", "rg", "ag", "ack", "zgrep"]).code(grep)];

/// With any other option, we cannot tell which lines pass.
const PLAIN_FILTER: &[&str] = &["-e", "-i", "-v", "-E", "-F", "--invert-match"];
const MAX_SIFTED_BYTES: usize = 16 << 10;
const VALUED: &[&str] = &[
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

fn grep(call: &mut Invocation) {
    let args = call.args(VALUED);
    let is_grep = call.name.ends_with("grep");
    let given = args.has(&["-e", "-f", "--regexp", "--file", "--files"]);
    let patterns: Vec<&Value> = if given {
        args.values(&["-e", "--regexp"]).collect()
    } else {
        args.operands.iter().take(1).collect()
    };
    let dialect = Dialect::of(call.name, &args);
    let known: Option<Vec<String>> = patterns
        .iter()
        .map(|pattern| Some(dialect.extended(pattern.literal()?)))
        .collect();
    let search = Search {
        patterns: known
            .filter(|_| !args.has(&["-f", "--file"]))
            .unwrap_or_default(),
        filters: if is_grep {
            search_filters::of_grep(&args)
        } else {
            search_filters::of_ripgrep(&args)
        },
        everywhere: is_grep
            || args.count(&["-u"]) > 1
            || args.has(&["--hidden", "-."]) && args.has(&["--no-ignore", "-u"]),
        dir: call.interpreter.path(&Value::known(".")),
    };
    let shown = as_shown(&search, &args);
    let mut files = args.operands_from(usize::from(!given)).to_vec();
    let recursive = !is_grep || args.has(&["-r", "-R", "--recursive"]);
    if files.is_empty() && recursive && (is_grep || call.stdin.is_empty()) {
        files.push(Value::known("."));
    }
    if let Some(lines) = files
        .is_empty()
        .then(|| sifted(&call.stdin, &search, &args))
        .flatten()
    {
        return call.ran.out = lines;
    }
    let listed = call.stdin.names.clone().filter(|_| files.is_empty());
    let mut hits = if files.is_empty() {
        piped(call, Lines::Some, View::Matches)
    } else {
        Stream::default()
    };
    for file in &files {
        let skipped = !recursive
            && call
                .interpreter
                .path(file)
                .is_some_and(|path| call.interpreter.disk.is_dir(&path));
        if !skipped {
            hits.append(call.interpreter.read(
                file,
                Lines::Some,
                View::Matches,
                Some(shown.clone()),
            ));
        }
    }
    let only_keys = args.has(&["-o", "--only-matching"])
        && search.patterns.iter().all(|it| stops_at_equals(it));
    if args.has(&["-l", "--files-with-matches"]) {
        call.ran.out =
            holders(call, &files, &search, &args).map_or_else(Stream::unknown, Stream::names);
    } else if !(only_keys
        || args.has(&[
            "-c",
            "-q",
            "-L",
            "--count",
            "--quiet",
            "--silent",
            "--files",
            "--files-without-match",
        ]))
    {
        let inverted = args.has(&["-v", "--invert-match"]);
        let names = listed.and_then(|names| match args.has_only(PLAIN_FILTER) {
            true => filtered(names, &search, inverted),
            false => inverted.then_some(names),
        });
        let report = hits
            .report
            .and_then(|report| narrowed(report, &search, inverted));
        call.ran.out = Stream {
            names,
            report,
            unknown: true,
            ..hits
        };
    }
}

/// The search with patterns that match at least the lines that it prints.
fn as_shown(search: &Search, args: &Args) -> Search {
    let mut shown = search.clone();
    if args.has(&["-v", "--invert-match", "--passthru", "-U", "--multiline"]) {
        shown.patterns = vec!["^".to_owned()];
    } else if args.has(&["-S", "--smart-case"]) {
        for pattern in &mut shown.patterns {
            pattern.insert_str(0, "(?i)");
        }
    }
    shown
}

/// `^[A-Z_]*=`, `^[^=]*`: of a setting, it matches only the name.
fn stops_at_equals(pattern: &str) -> bool {
    let name = pattern.trim_end_matches("(?==)").trim_end_matches('=');
    let rest = name
        .replace("[^=]", "")
        .replace("[^#=]", "")
        .replace("[^=#]", "");
    name.starts_with('^')
        && !["=", ".", "[^", "\\S", "[:"]
            .iter()
            .any(|wider| rest.contains(wider))
}

/// How a search reads its patterns.
struct Dialect {
    is_fixed: bool,
    is_basic: bool,
    ignores_case: bool,
}

impl Dialect {
    fn of(program: &str, args: &Args) -> Dialect {
        Dialect {
            is_fixed: program == "fgrep" || args.has(&["-F", "--fixed-strings"]),
            is_basic: program == "grep" && !args.has(&["-E", "-P", "--extended-regexp"]),
            ignores_case: args.has(&["-i", "--ignore-case"]),
        }
    }

    /// The pattern as an extended regular expression.
    fn extended(&self, pattern: &str) -> String {
        let body = if self.is_fixed {
            regex_lite::escape(pattern)
        } else if self.is_basic {
            ["|", "(", ")", "+", "?", "{", "}"]
                .into_iter()
                .fold(pattern.to_owned(), swap_escaping)
        } else {
            pattern.to_owned()
        };
        if self.ignores_case {
            format!("(?i){body}")
        } else {
            body
        }
    }
}

/// Escapes `sign` where it is bare, and bares it where it is escaped.
fn swap_escaping(pattern: String, sign: &str) -> String {
    if !pattern.contains(sign) {
        return pattern;
    }
    let escaped = format!("\\{sign}");
    let parts = pattern
        .split(&escaped)
        .map(|part| part.replace(sign, &escaped));
    parts.collect::<Vec<_>>().join(sign)
}

/// The files that `grep -l` would name.
fn holders(call: &mut Invocation, files: &[Value], search: &Search, args: &Args) -> Option<Target> {
    let wanted: Vec<FindTest> = search.inclusions().map(filter_test).collect();
    let excluded = search.filters.iter().filter(|filter| filter.excludes);
    let hidden = (!search.everywhere).then(|| name_test(".?*"));
    let pruned = FindTest::All(vec![
        FindTest::Any(excluded.map(filter_test).chain(hidden).collect()),
        FindTest::Prune,
    ]);
    let named = if wanted.is_empty() {
        FindTest::True
    } else {
        FindTest::Any(wanted)
    };
    let holds = match args.has(&["-v", "-S", "--invert-match", "--smart-case"]) {
        true => FindTest::Kind(vec![FileKind::File]),
        false => FindTest::Contains(Some(search.patterns.join("|")).filter(|it| !it.is_empty())?),
    };
    let found = FindTest::All(vec![named, holds, FindTest::Act]);
    let roots = super::find::roots(call.interpreter, files)?;
    Some(Target::Found(Rc::new(Find {
        roots,
        min_depth: 0,
        max_depth: usize::MAX,
        follow_links: false,
        test: FindTest::Any(vec![pruned, found]),
    })))
}

/// Whether a filter matches, as `find` would ask it.
fn filter_test(filter: &Filter) -> FindTest {
    let Some(patterns) = filter.name_patterns() else {
        return FindTest::Unknown;
    };
    let is_named = FindTest::Any(patterns.into_iter().map(name_test).collect());
    let is_folder = FindTest::Kind(vec![FileKind::Directory]);
    match filter.applies_to {
        Entries::Files => FindTest::All(vec![FindTest::Not(Box::new(is_folder)), is_named]),
        Entries::Folders => FindTest::All(vec![is_folder, is_named]),
        Entries::Both => is_named,
    }
}

fn name_test(pattern: &str) -> FindTest {
    FindTest::Name {
        pattern: pattern.to_owned(),
        ignore_case: false,
    }
}

/// The names in a list that pass through `grep`.
fn filtered(names: Target, search: &Search, inverted: bool) -> Option<Target> {
    let Target::Found(find) = names else {
        return None;
    };
    let fits = FindTest::Regex {
        pattern: search.patterns.join("|"),
        whole: false,
    };
    let kept = if inverted {
        FindTest::Not(Box::new(fits))
    } else {
        fits
    };
    Some(Target::Found(Rc::new(Find {
        test: find.test.only_if(&kept),
        ..Find::clone(&find)
    })))
}

/// The lines of a known text that pass through.
fn sifted(input: &Stream, search: &Search, args: &Args) -> Option<Stream> {
    let is_plain = args.has_only(PLAIN_FILTER) && !search.patterns.is_empty();
    if input.unknown || input.text.is_empty() || input.text.len() > MAX_SIFTED_BYTES || !is_plain {
        return None;
    }
    let pattern = regex_lite::Regex::new(&search.patterns.join("|")).ok()?;
    let passes = |line: &&str| pattern.is_match(line) != args.has(&["-v", "--invert-match"]);
    Some(Stream::text(
        input
            .text
            .lines()
            .filter(passes)
            .flat_map(|line| [line, "\n"])
            .collect::<String>(),
    ))
}

fn narrowed(report: Report, search: &Search, inverted: bool) -> Option<Report> {
    let pattern = search
        .patterns
        .join("|")
        .replace("(?i)", "")
        .replace('\\', "");
    match report {
        Report::Processes | Report::AgentProcesses if inverted => Some(report),
        Report::Processes if system::names_the_agent(&pattern) => Some(Report::AgentProcesses),
        Report::UnsavedFiles if !inverted && pattern.trim_matches(['^', ' ']) == "??" => {
            Some(Report::UntrackedFiles)
        }
        _ => None,
    }
}
