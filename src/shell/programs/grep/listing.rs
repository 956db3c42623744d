//! Searches whose output is a list of files, put in the terms of `find` so that the list can be
//! worked out if a later command acts on it: `grep -rl TODO . | xargs rm`.

use std::rc::Rc;

use crate::model::{Entries, FileKind, Filter, Find, FindTest, Search, Target};
use crate::shell::args::Args;
use crate::shell::interpreter::Interpreter;
use crate::shell::programs::find::{named, resolve_roots};
use crate::shell::value::Value;

/// The files that `grep -l` would name.
pub fn files_with_matches(
    interpreter: &mut Interpreter,
    files: &[Value],
    search: &Search,
    args: &Args,
) -> Option<Target> {
    let act_on_matches = FindTest::All(vec![
        is_included(search),
        has_match(search, args)?,
        FindTest::Act,
    ]);
    Some(Target::Found(Rc::new(Find {
        roots: resolve_roots(interpreter, files)?,
        min_depth: 0,
        max_depth: usize::MAX,
        follow_links: false,
        test: FindTest::Any(vec![prune_skipped(search), act_on_matches]),
    })))
}

fn prune_skipped(search: &Search) -> FindTest {
    let exclusions = search.filters.iter().filter(|filter| filter.excludes);
    let mut skipped: Vec<FindTest> = exclusions.map(filter_test).collect();
    if !search.everywhere {
        skipped.push(named(".?*"));
    }
    FindTest::All(vec![FindTest::Any(skipped), FindTest::Prune])
}

fn is_included(search: &Search) -> FindTest {
    let inclusions: Vec<FindTest> = search.inclusions().map(filter_test).collect();
    if inclusions.is_empty() {
        FindTest::True
    } else {
        FindTest::Any(inclusions)
    }
}

/// `None` if the patterns are unknown.
fn has_match(search: &Search, args: &Args) -> Option<FindTest> {
    // With these the patterns alone do not say what matches, so any file may.
    if args.has(&["-v", "-S", "--invert-match", "--smart-case"]) {
        return Some(FindTest::Kind(vec![FileKind::File]));
    }
    let pattern = search.patterns.join("|");
    if pattern.is_empty() {
        return None;
    }
    Some(FindTest::Contains(pattern))
}

/// Whether a filter matches, as `find` would ask it.
fn filter_test(filter: &Filter) -> FindTest {
    let Some(patterns) = filter.name_patterns() else {
        return FindTest::Unknown;
    };
    let is_named = FindTest::Any(patterns.into_iter().map(named).collect());
    let is_folder = FindTest::Kind(vec![FileKind::Directory]);
    match filter.applies_to {
        Entries::Files => FindTest::All(vec![FindTest::Not(Box::new(is_folder)), is_named]),
        Entries::Folders => FindTest::All(vec![is_folder, is_named]),
        Entries::Both => is_named,
    }
}

/// The names that are left of a list after `find … | grep PATTERN`, or `grep -v` if `inverted`.
pub fn filter_names(names: Target, search: &Search, inverted: bool) -> Option<Target> {
    let Target::Found(find) = names else {
        return None;
    };
    let mut passes = FindTest::Regex {
        pattern: search.patterns.join("|"),
        whole: false,
    };
    if inverted {
        passes = FindTest::Not(Box::new(passes));
    }
    Some(Target::Found(Rc::new(Find {
        test: find.test.only_if(&passes),
        ..Find::clone(&find)
    })))
}
