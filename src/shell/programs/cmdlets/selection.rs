//! Which files a cmdlet is aimed at: its `-Path`, its `-LiteralPath` or its input, and the patterns of
//! `-Filter`, `-Include` and `-Exclude` that narrow those.

use std::path::Path;

use super::call::Call;
use crate::model::{FindTest, Target};
use crate::shell::interpreter::Hidden;
use crate::shell::interpreter::powershell::{Object, Objects};
use crate::shell::value::Value;
use crate::util::paths;

/// The parameters, besides `-Path`, with which a cmdlet is told its files.
pub const SELECTING: &[&str] = &["LiteralPath", "Filter", "Include", "Exclude", "Credential"];

/// Each pattern is held against each file, so a longer list counts as unknown.
const MAX_PATTERNS: usize = 64;

/// The patterns for the names of the files that a cmdlet takes, in lower case.
pub struct NameFilter {
    /// A name must match one pattern of each list: that of `-Filter`, and that of `-Include`.
    wanted: Vec<Vec<String>>,
    unwanted: Vec<String>,
    /// There is a further pattern that we do not know.
    is_incomplete: bool,
}

impl NameFilter {
    pub fn of(call: &Call) -> NameFilter {
        let mut filter = NameFilter {
            wanted: Vec::new(),
            unwanted: Vec::new(),
            is_incomplete: false,
        };
        filter.unwanted = filter.patterns(call.given.objects("Exclude"));
        for parameter in ["Filter", "Include"] {
            let mut patterns = filter.patterns(call.given.objects(parameter));
            // As in DOS, this filter does not ask for a dot.
            patterns.retain(|pattern| parameter != "Filter" || pattern != "*.*");
            if !patterns.is_empty() {
                filter.wanted.push(patterns);
            }
        }
        filter
    }

    fn patterns(&mut self, objects: &[Object]) -> Vec<String> {
        self.is_incomplete |=
            objects.len() > MAX_PATTERNS || objects.iter().any(Object::is_unknown);
        let objects = &objects[..objects.len().min(MAX_PATTERNS)];
        objects
            .values()
            .iter()
            .map(|value| value.text.to_lowercase())
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.unwanted.is_empty()
    }

    pub fn is_known(&self) -> bool {
        !self.is_incomplete
    }

    fn excludes(&self, path: &Path) -> bool {
        matches_any(&self.unwanted, path)
    }

    pub fn admits(&self, path: &Path) -> bool {
        self.wanted
            .iter()
            .all(|patterns| matches_any(patterns, path))
            && !self.excludes(path)
    }

    /// The same as a test for a search.
    pub fn test(&self) -> FindTest {
        let mut tests: Vec<FindTest> = self
            .wanted
            .iter()
            .map(|patterns| named_any(patterns))
            .collect();
        if !self.unwanted.is_empty() {
            tests.push(FindTest::Not(Box::new(named_any(&self.unwanted))));
        }
        FindTest::All(tests)
    }

    /// Of the files that `file` stands for, those that it admits. `None` if there are none.
    fn narrow(&self, mut file: Value) -> Option<Value> {
        if self.is_empty() {
            return Some(file);
        }
        if self.is_incomplete {
            return Some(Object::unknown().value());
        }
        match &mut file.names {
            Some(Target::Glob { matches, .. }) => {
                matches.retain(|path| self.admits(path));
                Some(file)
            }
            Some(_) => Some(Object::Text(file).only_if(&self.test()).value()),
            None => (file.unknown || self.admits(Path::new(&file.text))).then_some(file),
        }
    }
}

fn matches_any(patterns: &[String], path: &Path) -> bool {
    let name = paths::name(path).to_lowercase();
    patterns
        .iter()
        .any(|pattern| paths::wildcard(pattern, &name))
}

fn named_any(patterns: &[String]) -> FindTest {
    let named = patterns.iter().map(|pattern| FindTest::Name {
        pattern: pattern.clone(),
        ignore_case: true,
    });
    FindTest::Any(named.collect())
}

/// The drive of a path that names no file, in lower case: `env` for `Env:\PATH`, `hklm` for the registry.
pub fn provider(path: &Value) -> Option<String> {
    let (drive, _) = path.text.split_once(':')?;
    let is_drive_name = drive.len() > 1 && drive.chars().all(|c| c.is_ascii_alphabetic());
    is_drive_name.then(|| drive.to_ascii_lowercase())
}

impl Call<'_, '_, '_> {
    pub fn hidden(&self) -> Hidden {
        if self.given.has("Force") || self.given.has("Hidden") {
            Hidden::Included
        } else {
            Hidden::Skipped
        }
    }

    pub fn names_paths(&self) -> bool {
        ["Path", "FilePath", "LiteralPath"]
            .iter()
            .any(|name| self.given.mentions(name))
    }

    /// The paths that it is given, with their wildcards worked out. The input counts if no parameter does.
    pub fn paths(&mut self) -> Vec<Value> {
        let objects = if self.names_paths() {
            [self.given.objects("Path"), self.given.objects("FilePath")].concat()
        } else {
            self.take_input()
        };
        let interpreter = &*self.shell.interpreter;
        let literal = self.given.objects("LiteralPath").values();
        let mut paths: Vec<Value> = literal
            .iter()
            .map(|path| interpreter.windows_path(path))
            .collect();
        paths.extend(objects.iter().map(|object| match object {
            Object::File(_) => object.value(),
            _ => interpreter.windows_files(&object.value(), self.hidden()),
        }));
        paths
    }

    /// Those of its paths that are files, and that its patterns admit.
    pub fn files(&mut self) -> Vec<Value> {
        let paths = self.paths();
        self.files_among(paths)
    }

    pub fn files_among(&self, paths: Vec<Value>) -> Vec<Value> {
        let filter = NameFilter::of(self);
        let files = paths.into_iter().filter(|path| provider(path).is_none());
        files.filter_map(|file| filter.narrow(file)).collect()
    }

    /// The one path, without wildcards, that a parameter such as `-Destination` gives.
    pub fn path_in(&self, parameter: &str) -> Option<Value> {
        Some(
            self.shell
                .interpreter
                .windows_path(&self.given.value(parameter)?),
        )
    }
}
