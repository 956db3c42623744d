//! `-eq`, `-like`, `-match` and the other comparisons.
//!
//! Of known values they give a known answer. Of the files that a search will find they give a test for that
//! search, so `$_.Name -like '*.log'` becomes what `find` calls `-iname '*.log'`. Scripts are written for
//! either separator, so here a backslash and a slash are alike.

use std::time::Duration;

use super::object::{FileProperty, Object, Objects};
use super::state::PowerShell;
use super::truth::{self, Truth};
use crate::model::{self, FindTest, LineMatch, Lines, TextStep, View};
use crate::shell::disk;
use crate::shell::grammars::powershell::{Comparison, Relation};
use crate::shell::value::Value;
use crate::util::paths;

impl PowerShell<'_, '_> {
    /// With a list on its left, a comparison picks the items that pass.
    pub(super) fn compare(
        &mut self,
        left: Vec<Object>,
        comparison: Comparison,
        right: &[Object],
    ) -> Vec<Object> {
        self.note_as_tested(&left);
        self.note_as_tested(right);
        let is_about_membership = matches!(comparison.relation, Relation::In | Relation::Contains);
        if left.iter().any(Object::holds_a_file) && !is_about_membership {
            let step = line_match(comparison, right).unwrap_or(TextStep::Unknown);
            return vec![self.passed_through(&left, Lines::Some, View::Matches, &[step])];
        }
        if left.len() <= 1 || is_about_membership {
            return vec![Object::Truth(self.holds(&left, comparison, right))];
        }
        let mut passing = left;
        passing.retain(|item| {
            self.holds(std::slice::from_ref(item), comparison, right) != Truth::Known(false)
        });
        passing
    }

    pub fn holds(&mut self, left: &[Object], comparison: Comparison, right: &[Object]) -> Truth {
        let truth = match (comparison.relation, left, right) {
            (Relation::In, [item], list) | (Relation::Contains, list, [item]) => {
                self.is_among(item, list, comparison)
            }
            // One side is `$null`.
            (Relation::Equal, [], other) | (Relation::Equal, other, []) => match other {
                [] => Truth::Known(true),
                [only] if only.short_text().is_some() => Truth::Known(false),
                _ => Truth::Unknown,
            },
            (_, [left], [right]) => self.relates(left, comparison, right),
            _ => Truth::Unknown,
        };
        if comparison.negated {
            truth.negated()
        } else {
            truth
        }
    }

    fn is_among(&mut self, item: &Object, list: &[Object], comparison: Comparison) -> Truth {
        let equality = Comparison {
            relation: Relation::Equal,
            ..comparison
        };
        let answers: Vec<Truth> = list
            .iter()
            .map(|other| self.relates(item, equality, other))
            .collect();
        if answers
            .iter()
            .any(|answer| matches!(answer, Truth::OfFile(_)))
        {
            let tests = answers.into_iter().map(Truth::into_test).collect();
            return Truth::OfFile(truth::bounded(FindTest::Any(tests)));
        }
        answers.into_iter().fold(Truth::Known(false), Truth::or)
    }

    /// Whether the relation holds, before any negation.
    fn relates(&mut self, left: &Object, comparison: Comparison, right: &Object) -> Truth {
        if !self.may_go_on() {
            return Truth::Unknown;
        }
        match (left, right) {
            (Object::OfEachFile(property), _) => {
                of_file(property_test(*property, comparison, right))
            }
            _ if left.search().is_some() => of_file(path_test(comparison, right)),
            // `$_.PSIsContainer -eq $false`, or `$LASTEXITCODE -eq 0`.
            (Object::Truth(truth), Object::Truth(Truth::Known(_)) | Object::Number(0))
                if comparison.relation == Relation::Equal =>
            {
                match std::slice::from_ref(right).truth() {
                    Truth::Known(true) => truth.clone(),
                    _ => truth.clone().negated(),
                }
            }
            _ => self.relates_known(left, comparison, right).into(),
        }
    }

    fn relates_known(
        &mut self,
        left: &Object,
        comparison: Comparison,
        right: &Object,
    ) -> Option<bool> {
        let (text, other) = (left.short_text()?, right.short_text()?);
        let fold = |text: &str| folded(text, comparison.minds_case);
        Some(match comparison.relation {
            Relation::Equal => fold(&text) == fold(&other),
            Relation::Like => paths::wildcard(&fold(&other), &fold(&text)),
            Relation::Match => self
                .regex(&for_either_separator(&other), comparison.minds_case)?
                .is_match(&text),
            Relation::Less if matches!(left, Object::Number(_)) => {
                left.number()? < right.number()?
            }
            Relation::Greater if matches!(left, Object::Number(_)) => {
                left.number()? > right.number()?
            }
            _ => return None,
        })
    }
}

/// What `-match` keeps of a file's lines.
fn line_match(comparison: Comparison, right: &[Object]) -> Option<TextStep> {
    if comparison.relation != Relation::Match {
        return None;
    }
    let pattern = with_case_flag(comparison, &right.single()?.short_text()?);
    Some(TextStep::Match(LineMatch::of(pattern, comparison.negated)))
}

fn with_case_flag(comparison: Comparison, regex: &str) -> String {
    let flag = if comparison.minds_case { "" } else { "(?i)" };
    format!("{flag}{regex}")
}

fn folded(text: &str, minds_case: bool) -> String {
    let text = text.replace('\\', "/");
    if minds_case {
        text
    } else {
        text.to_lowercase()
    }
}

fn for_either_separator(regex: &str) -> String {
    regex
        .replace(r"[\\/]", "/")
        .replace(r"[/\\]", "/")
        .replace(r"\\", "/")
}

fn of_file(test: Option<FindTest>) -> Truth {
    test.map_or(Truth::Unknown, Truth::OfFile)
}

/// The shell pattern that a text must match to be equal to `right`, or like it.
fn pattern_for(comparison: Comparison, right: &Object) -> Option<String> {
    let text = right.short_text()?.replace('\\', "/");
    match comparison.relation {
        Relation::Equal => Some(disk::escape(&text)),
        Relation::Like => Some(text),
        _ => None,
    }
}

/// A test of a file's full name.
fn path_test(comparison: Comparison, right: &Object) -> Option<FindTest> {
    if comparison.relation == Relation::Match {
        return Some(regex_test(
            comparison,
            &for_either_separator(&right.short_text()?),
        ));
    }
    Some(FindTest::Path {
        pattern: pattern_for(comparison, right)?,
        ignore_case: !comparison.minds_case,
    })
}

fn regex_test(comparison: Comparison, regex: &str) -> FindTest {
    FindTest::Regex {
        pattern: with_case_flag(comparison, regex),
        whole: false,
    }
}

fn property_test(
    property: FileProperty,
    comparison: Comparison,
    right: &Object,
) -> Option<FindTest> {
    let ignore_case = !comparison.minds_case;
    let named = |pattern| FindTest::Name {
        pattern,
        ignore_case,
    };
    Some(match (property, comparison.relation) {
        (FileProperty::Name | FileProperty::Extension, Relation::Match) => {
            regex_test(comparison, &within_last_name(&right.short_text()?))
        }
        (FileProperty::Name, _) => named(pattern_for(comparison, right)?),
        (FileProperty::Extension, _) => {
            let extension = pattern_for(comparison, right).filter(|pattern| !pattern.is_empty())?;
            named(format!("*{extension}"))
        }
        (FileProperty::BaseName, _) => {
            let stem = pattern_for(comparison, right)?;
            FindTest::Any(vec![named(format!("{stem}.*")), named(stem)])
        }
        (FileProperty::Folder, Relation::Match) => {
            let regex = for_either_separator(&right.short_text()?);
            if regex.contains('$') {
                return None;
            }
            regex_test(comparison, &format!("(?:{regex}).*/"))
        }
        (FileProperty::Folder, _) => FindTest::Path {
            pattern: pattern_for(comparison, right)? + "/*",
            ignore_case,
        },
        (FileProperty::FolderName, _) => FindTest::Path {
            pattern: format!("*/{}/*", pattern_for(comparison, right)?),
            ignore_case,
        },
        (FileProperty::Size, relation) => FindTest::Size {
            unit: 1,
            is: bound(relation, right.number()?.try_into().ok()?)?,
        },
        (FileProperty::Modified, relation) => age_test(relation, right)?,
    })
}

/// A regular expression for a whole path that holds `regex` against the last name in it.
fn within_last_name(regex: &str) -> String {
    // A `^` that opens a class is no anchor. One that is stands for the slash before the name.
    let anchored = regex
        .replace("[^", "[\0")
        .replace('^', "/")
        .replace('\0', "^/");
    format!("(?:{})[^/]*$", anchored.replace(".*", "[^/]*"))
}

fn bound(relation: Relation, number: u64) -> Option<model::Comparison> {
    match relation {
        Relation::Equal => Some(model::Comparison::Exactly(number)),
        Relation::Less => Some(model::Comparison::Below(number)),
        Relation::Greater => Some(model::Comparison::Above(number)),
        _ => None,
    }
}

/// A file that was written before a date is older than that date.
fn age_test(relation: Relation, date: &Object) -> Option<FindTest> {
    let Object::Date(age) = date else {
        return None;
    };
    let is_younger = FindTest::Age {
        unit: Duration::from_secs(1),
        is: model::Comparison::Below(age.as_secs()),
    };
    match relation {
        Relation::Greater => Some(is_younger),
        Relation::Less => Some(FindTest::Not(Box::new(is_younger))),
        _ => None,
    }
}

/// The pattern of `-like` for a text that starts with, ends with or contains `part`.
pub(super) fn affix_pattern(method: &str, part: &Value) -> Option<String> {
    let part = disk::escape(&part.literal()?.replace('\\', "/"));
    // Our `-like` takes a backslash for a separator, so a text that needs an escape is left alone.
    if part.contains('\\') {
        return None;
    }
    match method {
        "startswith" => Some(format!("{part}*")),
        "endswith" => Some(format!("*{part}")),
        "contains" => Some(format!("*{part}*")),
        _ => None,
    }
}
