//! The options with which a program chooses files, such as `--include` and `--exclude`.
//!
//! Each program has its own rules for how these combine. They are all put into one form, a list of
//! [`Filter`]s, so that a rule can ask whether a search or a copy would come to a given file.

use crate::model::{Entries, Filter, Search};
use crate::shell::args::Args;
use crate::shell::value::Value;

/// The globs of ripgrep's commonest file types. Any other type is taken to narrow nothing.
const FILE_TYPES: &[(&str, &str)] = &[
    ("c", "*.{c,h,H,cats}"),
    ("cpp", "*.{C,cc,cpp,cxx,h,H,hh,hpp,hxx,inl}"),
    ("css", "*.{css,scss}"),
    ("go", "*.go"),
    ("html", "*.{htm,html,ejs}"),
    ("java", "*.{java,jsp,jspx,properties}"),
    ("js", "*.{js,jsx,cjs,mjs,vue}"),
    ("json", "{*.json,*.sarif,composer.lock}"),
    ("markdown", "*.{md,markdown,mdx}"),
    ("md", "*.{md,markdown,mdx}"),
    ("py", "*.{py,pyi}"),
    ("python", "*.{py,pyi}"),
    ("ruby", "{*.rb,*.rake,*.gemspec,Gemfile,Rakefile}"),
    ("rust", "*.rs"),
    ("toml", "{*.toml,Cargo.lock}"),
    ("ts", "*.{ts,tsx,cts,mts}"),
    ("typescript", "*.{ts,tsx,cts,mts}"),
    ("yaml", "*.{yaml,yml}"),
];
/// Each file is held against each filter. With more than this many, none narrows the search.
const MAX_FILTERS: usize = 64;

/// Grep's `--include`, `--exclude` and `--exclude-dir`, which go by an entry's name alone.
pub fn of_grep(args: &Args) -> Vec<Filter> {
    let mut filters = Vec::new();
    for (option, value) in args.named_values(&["--include", "--exclude"]) {
        if option == "--include" {
            filters.push(Filter {
                applies_to: Entries::Files,
                ..Filter::include(glob_or_any(value))
            });
            continue;
        }
        // If an exclusion comes first, a file that nothing matches is searched.
        if filters.is_empty() && args.has(&["--include"]) {
            filters.push(Filter::include("*"));
        }
        filters.extend(exclusion_by_name(&value.text, Entries::Files));
    }
    for folder in args.values(&["--exclude-dir"]) {
        let glob = folder.text.trim_end_matches('/');
        filters.extend(exclusion_by_name(glob, Entries::Folders));
    }
    bounded(filters)
}

/// `None` for a glob with a slash, which no entry's name can match.
fn exclusion_by_name(glob: &str, applies_to: Entries) -> Option<Filter> {
    if glob.contains('/') {
        return None;
    }
    Some(Filter {
        applies_to,
        ..Filter::exclude(glob)
    })
}

/// Every file but those that the `--exclude` of `rsync`, `tar` or a cloud's client leaves out.
pub fn without_excluded(args: &Args) -> Search {
    let globs = args.values(&["--exclude"]);
    let globs = globs.map(|glob| glob.text.trim_start_matches("./").trim_matches('/'));
    Search {
        filters: globs.map(Filter::exclude).collect(),
        everywhere: true,
        ..Search::default()
    }
}

/// Ripgrep's `-g`, `--iglob` and `-t`.
pub fn of_ripgrep(args: &Args) -> Vec<Filter> {
    let all_ignore_case = args.has(&["--glob-case-insensitive"]);
    let exact = args.values(&["-g", "--glob"]).map(|glob| Filter {
        ignores_case: all_ignore_case,
        ..ripgrep_glob(glob_or_any(glob))
    });
    // These come after all the others, wherever they stand.
    let caseless = args.values(&["--iglob"]).map(|glob| Filter {
        ignores_case: true,
        ..ripgrep_glob(glob_or_any(glob))
    });
    let types: Vec<&str> = args
        .values(&["-t", "--type"])
        .map(|name| name.text.as_str())
        .collect();
    with_types(exact.chain(caseless).collect(), &types)
}

/// The `glob` and `type` of a host's search tool, which hands them to ripgrep. It takes several
/// globs with spaces or commas between.
pub fn of_tool(globs: &str, file_type: Option<&str>) -> Vec<Filter> {
    let globs = globs.split_whitespace().flat_map(|glob| {
        let has_choices = glob.contains('{');
        glob.split(move |c| c == ',' && !has_choices)
    });
    let filters = globs.filter(|glob| !glob.is_empty()).map(ripgrep_glob);
    with_types(filters.collect(), file_type.as_slice())
}

/// A glob that starts with `!` excludes. Any other takes a file in even if it is ignored.
fn ripgrep_glob(glob: &str) -> Filter {
    match glob.strip_prefix('!') {
        Some(excluded) => Filter::exclude(excluded),
        None => Filter {
            overrides_ignoring: true,
            ..Filter::include(glob)
        },
    }
}

/// Types count only where no glob asks for files.
fn with_types(globs: Vec<Filter>, types: &[&str]) -> Vec<Filter> {
    if globs.iter().any(|filter| !filter.excludes) {
        return bounded(globs);
    }
    let by_type = types.iter().map(|name| {
        let known = FILE_TYPES.iter().find(|(known, _)| known == name);
        Filter::include(known.map_or("*", |(_, glob)| glob))
    });
    bounded(by_type.chain(globs).collect())
}

/// An unknown glob may match anything.
fn glob_or_any(value: &Value) -> &str {
    if value.unknown { "*" } else { &value.text }
}

fn bounded(filters: Vec<Filter>) -> Vec<Filter> {
    if filters.len() > MAX_FILTERS {
        Vec::new()
    } else {
        filters
    }
}
