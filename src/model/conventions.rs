//! How a program spells its name and options.
//!
//! A policy names a command in one spelling and means all of them. The catalog of programs gives
//! each run its [`Conventions`], so that patterns are matched without knowing any program.

/// What it takes to tell that two spellings of a command mean the same.
#[derive(Debug, PartialEq, Eq)]
pub struct Conventions {
    /// Each entry lists the spellings of one option, such as `--force` and `-f`.
    pub synonyms: &'static [&'static [&'static str]],
    /// Whether `-rf` is two options. In `find -name` it is one.
    pub has_clusters: bool,
    /// The word after one of these is free text, in which nothing is an option.
    pub message_options: &'static [&'static str],
    /// Whether the program is also installed with a version in its name, as `python3.12` is.
    pub has_versioned_names: bool,
    /// Whether its name and its options may be written in any case, as a cmdlet's may.
    pub ignores_case: bool,
}

impl Conventions {
    /// Those of a program about which nothing is known.
    pub const USUAL: Conventions = Conventions {
        synonyms: &[],
        has_clusters: true,
        message_options: &[],
        has_versioned_names: false,
        ignores_case: false,
    };
}

impl Default for &Conventions {
    fn default() -> Self {
        &Conventions::USUAL
    }
}
