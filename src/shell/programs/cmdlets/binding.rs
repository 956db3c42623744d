//! Gives a cmdlet's arguments to its parameters, as PowerShell does.
//!
//! A parameter may be named in any case, by an alias, or by as much of its start as is unique. Where
//! PowerShell would refuse the command, we read what its writer meant, since a row may lack a parameter.

use crate::shell::interpreter::powershell::{Given, Object, Objects, Truth};
use crate::shell::value::Value;

/// Every cmdlet has these.
#[rustfmt::skip]
const COMMON_VALUED: &[&str] = &[
    "ErrorAction", "ErrorVariable", "InformationAction", "InformationVariable", "OutBuffer", "OutVariable",
    "PipelineVariable", "ProgressAction", "WarningAction", "WarningVariable",
];
const COMMON_SWITCHES: &[&str] = &["Confirm", "Debug", "Verbose", "WhatIf"];

/// An alias, and its parameter. It counts for the cmdlets that have that parameter.
#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("ad", "Directory"), ("af", "File"), ("ah", "Hidden"), ("Args", "ArgumentList"), ("cf", "Confirm"),
    ("Cn", "ComputerName"), ("Command", "ScriptBlock"), ("ea", "ErrorAction"), ("ev", "ErrorVariable"),
    ("First", "TotalCount"), ("Head", "TotalCount"), ("Last", "Tail"), ("LP", "LiteralPath"),
    ("NoOverwrite", "NoClobber"), ("ov", "OutVariable"), ("Path", "FilePath"), ("ProcessName", "Name"),
    ("PSPath", "LiteralPath"), ("r", "Recurse"), ("s", "Recurse"), ("Target", "Value"), ("Type", "ItemType"),
    ("Type", "PathType"), ("vb", "Verbose"), ("wa", "WarningAction"), ("wi", "WhatIf"),
];

/// The parameters of a cmdlet.
#[derive(Clone, Copy)]
pub struct Signature {
    /// Those that take a value which need not be named, in their order.
    pub positional: &'static [&'static str],
    pub valued: &'static [&'static str],
    pub switches: &'static [&'static str],
}

impl Signature {
    pub const EMPTY: Signature = Signature {
        positional: &[],
        valued: &[],
        switches: &[],
    };

    fn own(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.positional
            .iter()
            .chain(self.valued)
            .chain(self.switches)
            .copied()
    }

    /// The parameter that `-written` names. The cmdlet's own come before the common ones.
    fn parameter(&self, written: &str) -> Option<&'static str> {
        let common = COMMON_VALUED.iter().chain(COMMON_SWITCHES).copied();
        let all = self.own().chain(common.clone());
        let aliased = ALIASES
            .iter()
            .filter(|(alias, _)| alias.eq_ignore_ascii_case(written));
        let mut exact = std::iter::once(written).chain(aliased.map(|(_, name)| *name));
        if let Some(name) =
            exact.find_map(|wanted| all.clone().find(|name| name.eq_ignore_ascii_case(wanted)))
        {
            return Some(name);
        }
        let mut matches = starting_with(self.own(), written);
        if matches.is_empty() {
            matches = starting_with(common, written);
        }
        match matches[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn is_switch(&self, name: &str) -> bool {
        self.switches.contains(&name) || COMMON_SWITCHES.contains(&name)
    }
}

fn starting_with(names: impl Iterator<Item = &'static str>, start: &str) -> Vec<&'static str> {
    let starts_so = |name: &&str| {
        name.get(..start.len())
            .is_some_and(|own| own.eq_ignore_ascii_case(start))
    };
    names.filter(starts_so).collect()
}

/// What each parameter was given in one call.
#[derive(Default)]
pub struct Parameters {
    bound: Vec<(&'static str, Vec<Object>)>,
    /// The values for which there is no parameter left.
    pub surplus: Vec<Object>,
    /// The names that stand for no parameter, or for several.
    pub strangers: Vec<String>,
    /// The arguments as a policy sees them, with the parameters' names in full.
    pub words: Vec<Value>,
}

impl Parameters {
    pub fn bind(signature: &Signature, arguments: Vec<Given>) -> Parameters {
        let mut parameters = Parameters::default();
        let mut unnamed = Vec::new();
        let mut arguments = arguments.into_iter().peekable();
        while let Some(argument) = arguments.next() {
            let (written, value) = match argument {
                Given::Named { name, value } => (name, value),
                Given::Plain(objects) => {
                    parameters.words.extend(objects.values());
                    unnamed.push(objects);
                    continue;
                }
            };
            let Some(name) = signature.parameter(&written) else {
                parameters.words.push(Value::known(format!("-{written}")));
                parameters.strangers.push(written);
                continue;
            };
            if signature.is_switch(name) {
                parameters.add_switch(name, value);
                continue;
            }
            let next = || match arguments.next_if(|next| matches!(next, Given::Plain(_)))? {
                Given::Plain(objects) => Some(objects),
                Given::Named { .. } => None,
            };
            let value = value.or_else(next).unwrap_or_default();
            parameters.words.push(Value::known(format!("-{name}")));
            parameters.words.extend(value.values());
            parameters.bound.push((name, value));
        }
        parameters.add_unnamed(signature, unnamed);
        parameters
    }

    fn add_switch(&mut self, name: &'static str, value: Option<Vec<Object>>) {
        let value = value.unwrap_or_else(|| vec![Object::known(true)]);
        if value.truth() != Truth::Known(false) {
            self.words.push(Value::known(format!("-{name}")));
        }
        self.bound.push((name, value));
    }

    fn add_unnamed(&mut self, signature: &Signature, unnamed: Vec<Vec<Object>>) {
        // `-LiteralPath` takes the place of the path.
        let has_literal_path = self.mentions("LiteralPath");
        let is_free = |name: &&'static str| {
            !(self.mentions(name)
                || (has_literal_path && name.ends_with("Path") && *name != "DestinationPath"))
        };
        let free: Vec<&'static str> = signature
            .positional
            .iter()
            .copied()
            .filter(is_free)
            .collect();
        let mut unnamed = unnamed
            .into_iter()
            .filter(|objects| !is_end_of_options(objects));
        self.bound.extend(free.into_iter().zip(unnamed.by_ref()));
        self.surplus = unnamed.flatten().collect();
    }

    /// Sets a switch that the command implies.
    pub fn turn_on(&mut self, name: &'static str) {
        self.bound.push((name, vec![Object::known(true)]));
    }

    /// Whether the parameter is given, with whatever value.
    pub fn mentions(&self, name: &str) -> bool {
        self.bound.iter().any(|(bound, _)| *bound == name)
    }

    /// The parameter's value, which is empty if it is not given.
    pub fn objects(&self, name: &str) -> &[Object] {
        let found = self.bound.iter().find(|(bound, _)| *bound == name);
        found.map_or(&[], |(_, objects)| objects)
    }

    pub fn truth(&self, name: &str) -> Truth {
        self.objects(name).truth()
    }

    /// Whether a switch is on, or may be.
    pub fn has(&self, name: &str) -> bool {
        self.truth(name) != Truth::Known(false)
    }

    /// The parameter's value as one text.
    pub fn value(&self, name: &str) -> Option<Value> {
        self.mentions(name).then(|| self.objects(name).joined())
    }

    /// The parameter's value in lower case. It is empty unless it is known.
    pub fn keyword(&self, name: &str) -> String {
        let text = self.objects(name).single().and_then(Object::short_text);
        text.unwrap_or_default().to_lowercase()
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.objects(name).single()?.number()?.try_into().ok()
    }
}

fn is_end_of_options(objects: &[Object]) -> bool {
    matches!(objects, [Object::Text(value)] if value.text == "--")
}
