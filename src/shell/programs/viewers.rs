//! Programs that print files, whole or in part, and which lines they let through.

use std::rc::Rc;

use super::{Invocation, Program};
use crate::model::{EffectKind, Find, FindTest, Lines, Nature, Search, Target, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program("cat nl less more bat batcat expand pr", Nature::Transparent, whole),
    Program("head tail", Nature::Transparent, head_or_tail),
    Program("grep egrep fgrep rg ag ack zgrep", Nature::Transparent, grep),
    Program("sed gsed", Nature::Transparent, sed),
    Program("awk gawk mawk", Nature::Transparent, awk),
    Program(
        "cut sort uniq tac rev tr fold column paste diff comm sdiff strings",
        Nature::Transparent,
        reshape,
    ),
    Program("jq yq", Nature::Transparent, query),
    Program("base64 base32 xxd od hexdump hd zcat", Nature::Transparent, encode),
    Program("wc cmp md5sum sha1sum sha256sum sha512sum shasum cksum", Nature::Transparent, measure),
];

/// The named files one after another, or else the input.
fn input(call: &mut Invocation, files: &[Value], lines: Lines, form: View) -> Stream {
    let mut all = Stream::default();
    if files.is_empty() {
        return piped(call, lines, form);
    }
    for file in files {
        let content = match file.text.as_str() {
            "-" | "/dev/stdin" => piped(call, lines, form),
            _ => call.reader.read(file, lines, form, None),
        };
        all.append(content);
    }
    all
}

/// The input, with the reads in it narrowed to what this program lets through.
fn piped(call: &mut Invocation, lines: Lines, form: View) -> Stream {
    let mut stream = call.take_stdin();
    if lines == Lines::All && form == View::Shown {
        return stream;
    }
    let alone = stream.content.len() == 1 && stream.text.is_empty();
    for (index, carried) in &mut stream.content {
        if let EffectKind::Read(read) = &mut call.reader.effects.list[*index].kind {
            let one_file = alone && matches!(read.target, Target::Path(_));
            read.lines =
                if one_file || lines == Lines::All { narrow(read.lines, lines) } else { Lines::Some };
        }
        if *carried == View::Shown {
            *carried = form;
        }
    }
    Stream { text: String::new(), unknown: true, ..stream }
}

/// The lines of a file that are left when `inner` is taken from `outer`.
fn narrow(outer: Lines, inner: Lines) -> Lines {
    match (outer, inner) {
        (Lines::All, lines) | (lines, Lines::All) => lines,
        (Lines::Range { first: start, last: end }, Lines::Range { first, last }) => {
            let shift = |line: usize| start.saturating_add(line).saturating_sub(1);
            Lines::Range { first: shift(first), last: last.map(shift).into_iter().chain(end).min() }
        }
        (Lines::Range { first, last: Some(last) }, Lines::Last(count)) => {
            Lines::Range { first: first.max(last.saturating_sub(count).saturating_add(1)), last: Some(last) }
        }
        _ => Lines::Some,
    }
}

fn whole(call: &mut Invocation) {
    let args = call.args(match call.name {
        "nl" => "-b -w -s -v -n -i",
        "bat" | "batcat" => "-r --line-range -l --language --style --paging --color",
        _ => "",
    });
    let lines = if args.has("-r --line-range") { Lines::Some } else { Lines::All };
    call.ran.out = input(call, &args.operands, lines, View::Shown);
}

fn head_or_tail(call: &mut Invocation) {
    let args = call.args("-n -c --lines --bytes --pid -s");
    let bare_count =
        call.words.iter().find_map(|word| word.text.strip_prefix('-').filter(|n| n.parse::<usize>().is_ok()));
    let count = args.value("-n --lines").map(|count| count.text.as_str()).or(bare_count).unwrap_or("10");
    let lines = match (call.name, count.parse()) {
        _ if args.has("-c --bytes") => Lines::Some,
        ("head", Ok(last)) => Lines::Range { first: 1, last: Some(last) },
        (_, Ok(first)) if count.starts_with('+') => Lines::Range { first, last: None },
        (_, Ok(count)) => Lines::Last(count),
        _ => Lines::Some,
    };
    if call.name == "tail"
        && args.operands.iter().any(|file| file.text.ends_with(".log") || file.text.ends_with(".out"))
    {
        call.run().nature = Nature::Status;
    }
    call.ran.out = input(call, &args.operands, lines, View::Shown);
}

fn reshape(call: &mut Invocation) {
    let args = call.args(match call.name {
        "sort" => "-k -t -o -S -T --output",
        "diff" => "-U -C -x -I --exclude --label",
        "tr" | "comm" => "",
        _ => "-b -c -d -f -n -s -w",
    });
    let files = if call.name == "tr" { &[][..] } else { &args.operands };
    let hides_values = call.name == "cut"
        && args.value("-d").is_some_and(|it| it.text == "=")
        && args.value("-f").is_some_and(|it| it.text == "1");
    let content = input(call, files, Lines::Some, View::Shown);
    if let Some(output) = args.value("-o --output") {
        let in_place = files.iter().any(|file| file.text == output.text);
        call.reader.write(
            output,
            &if in_place { WriteKind::Change { anchors: Vec::new() } } else { WriteKind::Replace },
        );
    } else if !(hides_values || args.has("-q --brief")) {
        let names =
            content.names.clone().filter(|_| crate::model::text::among(call.name, "sort uniq tac tr"));
        call.ran.out = Stream { names, ..content };
    }
}

fn query(call: &mut Invocation) {
    let args = call.args("--indent -o -p");
    // The values of `--arg NAME VALUE` pass for operands here, so only the last is taken as a file.
    let files = args.operands_from(if args.has("--arg --argjson") {
        args.operands.len().saturating_sub(1).max(3)
    } else {
        1
    });
    if call.name == "yq" && args.has("-i --inplace") {
        return change_all(call, files.last().map(std::slice::from_ref).unwrap_or_default());
    }
    let lines = if matches!(args.operand(0), "." | "") { Lines::All } else { Lines::Some };
    call.ran.out =
        Stream { text: String::new(), unknown: true, names: None, ..input(call, files, lines, View::Shown) };
}

fn encode(call: &mut Invocation) {
    let args = call.args("-w -l -s -n -N -t -A -j");
    let lines = if args.has("-l -n -N") { Lines::Some } else { Lines::All };
    call.ran.out = Stream { names: None, ..input(call, &args.operands, lines, View::Encoded) };
}

fn measure(call: &mut Invocation) {
    let args = call.args("-a");
    input(call, &args.operands, Lines::All, View::Shown);
}

fn change_all(call: &mut Invocation, files: &[Value]) {
    call.ran.out = Stream::default();
    for file in files {
        call.reader.write(file, &WriteKind::Change { anchors: Vec::new() });
    }
}

fn sed(call: &mut Invocation) {
    // `-i` may carry a suffix, as in `-i.bak`, or be followed by an empty one on BSD.
    let plain = |word: &Value| if word.text.starts_with("-i") { Value::known("-i") } else { word.clone() };
    let words: Vec<Value> = call.words.iter().filter(|word| !word.text.is_empty()).map(plain).collect();
    let args = Args::parse(&words, "-e -f --expression --file -l");
    let given = args.has("-e -f --expression --file");
    let files = args.operands_from(usize::from(!given));
    if args.has("-i --in-place") {
        return change_all(call, files);
    }
    let scripts: Vec<&str> = if given {
        args.values("-e --expression").map(|it| it.text.as_str()).collect()
    } else {
        vec![args.operand(0)]
    };
    let lines = match scripts.as_slice() {
        [script] => sed_lines(script, args.has("-n --quiet --silent")),
        _ => None,
    };
    let content = input(call, files, lines.unwrap_or(Lines::Some), View::Shown);
    if !scripts.iter().any(|script| script.starts_with("s/=.*/")) {
        call.ran.out = Stream { names: None, ..content };
    }
}

fn sed_lines(script: &str, quiet: bool) -> Option<Lines> {
    if !quiet {
        return Some(Lines::Range { first: 1, last: Some(script.strip_suffix('q')?.parse().ok()?) });
    }
    let range = script.trim().trim_end_matches(';').strip_suffix('p')?.trim();
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let first: usize = if range.is_empty() { return Some(Lines::All) } else { first.parse().ok()? };
    let last = match last.strip_prefix('+') {
        _ if last == "$" => None,
        Some(more) => first.checked_add(more.parse().ok()?),
        None => Some(last.parse().ok()?),
    };
    Some(Lines::Range { first, last })
}

fn awk(call: &mut Invocation) {
    let args = call.args("-F -v -f -i");
    let files = args.operands_from(usize::from(!args.has("-f")));
    let files: Vec<Value> = files.iter().filter(|file| !file.text.contains('=')).cloned().collect();
    if args.value("-i").is_some_and(|library| library.text == "inplace") {
        return change_all(call, &files);
    }
    let program: String = args.operand(0).split_whitespace().collect();
    if args.has("-f") || program.contains("system(") || program.contains(">\"") {
        call.run().nature = Nature::Opaque;
    }
    let lines =
        if matches!(program.as_str(), "1" | "{print}" | "{print$0}") { Lines::All } else { Lines::Some };
    let content = input(call, &files, lines, View::Shown);
    if !(args.value("-F").is_some_and(|separator| separator.text == "=") && program == "{print$1}") {
        call.ran.out = Stream { names: None, ..content };
    }
}

const GREP_VALUED: &str = "-e -f -m -A -B -C -d -D -g -t --regexp --file --max-count --include --exclude \
    --exclude-dir --glob --iglob --type --type-not --context --after-context --before-context --max-depth";

fn grep(call: &mut Invocation) {
    let args = call.args(GREP_VALUED);
    let is_grep = call.name.ends_with("grep");
    let given = args.has("-e -f --regexp --file --files");
    let patterns: Vec<&Value> =
        if given { args.values("-e --regexp").collect() } else { args.operands.iter().take(1).collect() };
    let included = args.values("--include -g --glob --iglob").map(|filter| filter.text.clone());
    let typed =
        args.values("-t --type").map(|kind| format!("*.{}*", kind.text.chars().next().unwrap_or_default()));
    let excluded = args.values("--exclude --exclude-dir").map(|filter| format!("!{}", filter.text));
    let search = Search {
        patterns: patterns
            .iter()
            .filter_map(|pattern| Some(extended(call.name, &args, pattern.literal()?)))
            .collect(),
        filters: included.chain(typed).chain(excluded).collect(),
        everywhere: is_grep || args.count("-u") > 1 || args.has("--hidden -.") && args.has("--no-ignore -u"),
    };
    let mut files = args.operands_from(usize::from(!given)).to_vec();
    let recursive = !is_grep || args.has("-r -R --recursive");
    if files.is_empty() && recursive && (is_grep || call.stdin.is_empty()) {
        files.push(Value::known("."));
    }
    let listed = call.stdin.names.clone().filter(|_| files.is_empty());
    let mut hits = if files.is_empty() { piped(call, Lines::Some, View::Matches) } else { Stream::default() };
    for file in &files {
        let skipped = !recursive && call.reader.path(file).is_some_and(|path| call.reader.disk.is_dir(&path));
        if !skipped {
            hits.append(call.reader.read(file, Lines::Some, View::Matches, Some(search.clone())));
        }
    }
    let only_keys = args.has("-o --only-matching")
        && search.patterns.iter().all(|it| it.contains("^[") && !it.contains(".*"));
    if args.has("-l --files-with-matches") {
        call.ran.out = holders(call, &files, &search).map_or_else(Stream::unknown, Stream::names);
    } else if !(only_keys || args.has("-c -q -L --count --quiet --silent --files --files-without-match")) {
        let names = listed.and_then(|names| filtered(names, &search, args.has("-v --invert-match")));
        call.ran.out = Stream { names, unknown: true, ..hits };
    }
}

/// The pattern as an extended regular expression.
fn extended(program: &str, args: &Args, pattern: &str) -> String {
    let body = if program == "fgrep" || args.has("-F --fixed-strings") {
        regex_lite::escape(pattern)
    } else if program == "grep" && !args.has("-E -P --extended-regexp") {
        let swap = |text: String, c| {
            text.split(&format!("\\{c}"))
                .map(|part| part.replace(c, &format!("\\{c}")))
                .collect::<Vec<_>>()
                .join(c)
        };
        ["|", "(", ")", "+", "?", "{", "}"].into_iter().fold(pattern.to_owned(), swap)
    } else {
        pattern.to_owned()
    };
    if args.has("-i --ignore-case") { format!("(?i){body}") } else { body }
}

/// The files that `grep -l` would name.
fn holders(call: &mut Invocation, files: &[Value], search: &Search) -> Option<Target> {
    let name = |pattern: &str| FindTest::Name { pattern: pattern.to_owned(), ignore_case: false };
    let wanted: Vec<FindTest> =
        search.filters.iter().filter(|it| !it.starts_with('!')).map(|it| name(it)).collect();
    let skipped = search
        .filters
        .iter()
        .filter_map(|it| it.strip_prefix('!'))
        .chain((!search.everywhere).then_some(".?*"));
    let pruned = FindTest::All(vec![FindTest::Any(skipped.map(name).collect()), FindTest::Prune]);
    let named = if wanted.is_empty() { FindTest::True } else { FindTest::Any(wanted) };
    let found =
        FindTest::All(vec![named, FindTest::Contains(search.patterns.first()?.clone()), FindTest::Act]);
    let roots = super::find::roots(call.reader, files)?;
    Some(Target::Found(Rc::new(Find {
        roots,
        min_depth: 0,
        max_depth: usize::MAX,
        follow_links: false,
        test: FindTest::Any(vec![pruned, found]),
    })))
}

/// The names in a list that pass through `grep`.
fn filtered(names: Target, search: &Search, inverted: bool) -> Option<Target> {
    let Target::Found(find) = names else { return None };
    let fits = FindTest::Regex { pattern: search.patterns.join("|"), whole: false };
    let kept = if inverted { FindTest::Not(Box::new(fits)) } else { fits };
    Some(Target::Found(Rc::new(Find { test: find.test.only_if(&kept), ..Find::clone(&find) })))
}
