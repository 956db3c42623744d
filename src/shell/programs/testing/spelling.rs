//! The several ways to write one run of tests.

use crate::util::paths::without_padding;

/// Other names of a runner, each with its usual one.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("py.test", "pytest"),
    ("mvnw", "mvn"),
    ("gradlew", "gradle"),
];

/// The words of a command without what makes no difference to its tests: `python -m`, the name of a
/// build tool's wrapper, and the `./` and `/` around a path.
pub fn plainest_spelling<'w>(words: impl Iterator<Item = &'w str>) -> Vec<String> {
    let words: Vec<&str> = words.collect();
    let (program, args) = match words.as_slice() {
        [python, "-m", module, args @ ..] if python.starts_with("python") => (*module, args),
        [program, args @ ..] => (*program, args),
        [] => return Vec::new(),
    };
    let mut other_names = OTHER_NAMES.iter();
    let usual = other_names.find(|(other, _)| *other == without_padding(program));
    let mut plain = vec![usual.map_or(program, |(_, usual)| usual).to_owned()];
    plain.extend(args.iter().map(|arg| without_padding(arg).to_owned()));
    plain
}
