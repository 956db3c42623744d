//! Properties, indices and methods.
//!
//! Those that build paths and conditions are worked out here. A method that acts on the world, such as
//! `[IO.File]::Delete`, has a row among the cmdlets. Any other that is not known to be harmless is opaque.

use std::path::Path;
use std::time::Duration;

use super::calls::Given;
use super::comparisons::affix_pattern;
use super::object::{FileProperty, Object, Objects};
use super::state::{Input, PowerShell};
use super::truth::Truth;
use crate::model::{FileKind, FindTest, Lines, View};
use crate::shell::grammars::powershell::{Comparison, Expression, Operator, Relation, Step};
use crate::shell::programs::cmdlets;
use crate::shell::value::Value;
use crate::util::paths;

/// These properties tell nothing of the text that an object holds.
const SUMMARY_PROPERTIES: &[&str] = &[
    "count",
    "length",
    "keys",
    "linenumber",
    "filename",
    "success",
];

impl PowerShell<'_, '_> {
    pub(super) fn access(&mut self, base: &Expression, steps: &[Step]) -> Vec<Object> {
        if let Some(line @ Expression::Variable(_)) = line_split_for_key(base, steps) {
            let lines = self.evaluate(line);
            if lines.iter().any(Object::holds_a_file) {
                return vec![self.keys_of_lines(&lines)];
            }
        }
        let mut objects = self.evaluate(base);
        for step in steps {
            if !self.pay_for(&objects) {
                break;
            }
            objects = match step {
                Step::Property(name) => match self.key(name) {
                    Some(name) => self.property(&objects, &name),
                    None => vec![Object::made_from(&objects)],
                },
                Step::Index(index) => {
                    let indices = self.operand(index);
                    self.index(&objects, &indices)
                }
                Step::Method { name, arguments } => {
                    let name = self.key(name).unwrap_or_default();
                    let arguments: Vec<_> = arguments
                        .iter()
                        .map(|argument| self.operand(argument))
                        .collect();
                    if let (Expression::Variable(list), "add" | "addrange", [item]) =
                        (base, &*name, &arguments[..])
                    {
                        objects.extend(item.iter().cloned());
                        self.assign_variable(list, objects);
                        return Vec::new();
                    }
                    let result = self.method(objects, &name, arguments);
                    self.bounded(result)
                }
                Step::Count => {
                    let next = self.operate(objects, Operator::Other, Vec::new());
                    self.assign(base, next);
                    Vec::new()
                }
            };
        }
        objects
    }

    /// The property `name`, which is in lower case, of each of the objects.
    pub fn property(&mut self, objects: &[Object], name: &str) -> Vec<Object> {
        let is_list = objects.len() != 1 || name == "count";
        if is_list && matches!(name, "count" | "length") {
            let is_known = objects.iter().all(|object| object.short_text().is_some());
            return vec![if is_known {
                Object::Number(objects.len() as i64)
            } else {
                Object::unknown()
            }];
        }
        self.interpreter.steps += objects.len();
        objects
            .iter()
            .flat_map(|object| self.property_of(object, name))
            .collect()
    }

    fn property_of(&self, object: &Object, name: &str) -> Vec<Object> {
        let known = match object {
            Object::Table(entries) if name == "values" => {
                return entries.values().flatten().cloned().collect();
            }
            Object::Table(entries) if entries.contains_key(name) => return entries[name].clone(),
            Object::File(path) => self.property_of_file(path, name),
            Object::Type(type_name) if type_name == "datetime" && name == "now" => {
                Some(Object::Date(Duration::ZERO))
            }
            Object::OfEachFile(FileProperty::Folder) if name == "name" => {
                Some(Object::OfEachFile(FileProperty::FolderName))
            }
            _ if object.search().is_some() => property_of_each_file(object, name),
            _ if SUMMARY_PROPERTIES.contains(&name) => None,
            _ => Some(Object::made_from([object])),
        };
        vec![known.unwrap_or_else(Object::unknown)]
    }

    fn property_of_file(&self, path: &Path, name: &str) -> Option<Object> {
        let disk = &self.interpreter.disk;
        let file_name = paths::name(path);
        let dot = file_name.rfind('.').unwrap_or(file_name.len());
        Some(match name {
            "fullname" | "path" | "providerpath" | "pspath" => Object::text(path.to_string_lossy()),
            "name" => Object::text(file_name),
            "basename" if disk.is_dir(path) => Object::text(file_name),
            "basename" => Object::text(&file_name[..dot]),
            "extension" => Object::text(&file_name[dot..]),
            "directory" | "parent" => Object::File(path.parent()?.to_owned()),
            "directoryname" => Object::text(path.parent()?.to_string_lossy()),
            "psiscontainer" => Object::known(disk.is_dir(path)),
            "length" if disk.locate(path).is_none() => {
                Object::Number(disk.real.size(path)?.try_into().ok()?)
            }
            _ => return None,
        })
    }

    fn index(&mut self, objects: &[Object], indices: &[Object]) -> Vec<Object> {
        if let (Some(Object::Table(entries)), Some(key)) = (
            objects.single(),
            indices.single().and_then(Object::short_text),
        ) {
            return entries
                .get(&key.to_lowercase())
                .cloned()
                .unwrap_or_else(|| vec![Object::unknown()]);
        }
        let numbers: Option<Vec<i64>> = indices.iter().map(Object::number).collect();
        let Some(numbers) = numbers else {
            return vec![self.part_of(objects, Lines::Some, View::Shown)];
        };
        if objects.iter().any(Object::is_unknown) {
            return vec![self.part_of(
                objects,
                lines_at(&numbers).unwrap_or(Lines::Some),
                View::Shown,
            )];
        }
        let picked = numbers
            .iter()
            .filter_map(|&number| item_at(objects, number));
        let affordable = picked.take_while(|item| self.pay_for(std::slice::from_ref(item)));
        affordable.cloned().collect()
    }

    /// Calls the method `name`, which is in lower case.
    pub fn method(
        &mut self,
        receiver: Vec<Object>,
        name: &str,
        arguments: Vec<Vec<Object>>,
    ) -> Vec<Object> {
        if let Some(result) = self.computed_method(&receiver, name, &arguments) {
            return result;
        }
        let (full_name, mut given) = match receiver.single() {
            Some(Object::Type(type_name)) => (format!("[{type_name}]::{name}"), Vec::new()),
            _ => (format!(".{name}"), vec![receiver]),
        };
        given.extend(arguments);
        if let Some(method) = cmdlets::find_method(&full_name) {
            let given = given.into_iter().map(Given::Plain).collect();
            return method.call(self, given, Input::default()).out;
        }
        if !cmdlets::is_harmless_method(&full_name) {
            self.opaque(&full_name);
        }
        vec![Object::made_from(given.iter().flatten())]
    }

    fn computed_method(
        &mut self,
        receiver: &[Object],
        name: &str,
        arguments: &[Vec<Object>],
    ) -> Option<Vec<Object>> {
        let first = arguments.first().and_then(|argument| argument.single());
        let object = match (receiver, name, first) {
            (_, "foreach", Some(Object::Script(script))) => {
                return Some(self.laps("_", receiver.to_vec(), &script.body).out);
            }
            (_, "where", Some(Object::Script(script))) => {
                return Some(self.filter(receiver.to_vec(), script));
            }
            ([Object::Script(script)], "invoke", _) => {
                let given = arguments.iter().cloned().map(Given::Plain).collect();
                return Some(self.call_script(script, given, Vec::new()).out);
            }
            ([Object::Date(age)], _, Some(amount)) => earlier_date(*age, name, amount.number()?)?,
            (_, "startswith" | "endswith" | "contains", Some(part)) => {
                Object::Truth(self.has_affix(receiver, name, part))
            }
            ([only], "substring", _) if only.is_unknown() => {
                self.part_of(receiver, Lines::Some, View::Shown)
            }
            // Comparisons ignore case anyway.
            ([only @ Object::OfEachFile(_)], "tolower" | "toupper" | "tolowerinvariant", None) => {
                only.clone()
            }
            // A list of names stays one when its lines are trimmed.
            ([only], "trim" | "tostring", None) if only.is_unknown() => only.clone(),
            ([only @ (Object::Text(_) | Object::File(_))], _, _) => {
                return method_of_text(&only.short_text()?, name, arguments);
            }
            _ => return None,
        };
        Some(vec![object])
    }

    fn has_affix(&mut self, receiver: &[Object], method: &str, part: &Object) -> Truth {
        let (relation, right) = match (receiver, affix_pattern(method, &part.value())) {
            ([_], Some(pattern)) => (Relation::Like, Object::text(pattern)),
            ([_], None) => return Truth::Unknown,
            _ => (Relation::Contains, part.clone()),
        };
        let comparison = Comparison {
            relation,
            negated: false,
            minds_case: true,
        };
        self.holds(receiver, comparison, &[right])
    }
}

fn property_of_each_file(files: &Object, name: &str) -> Option<Object> {
    let property = match name {
        "fullname" | "path" | "pspath" => return Some(files.clone()),
        "psiscontainer" => {
            return Some(Object::Truth(Truth::OfFile(FindTest::Kind(vec![
                FileKind::Directory,
            ]))));
        }
        "name" => FileProperty::Name,
        "basename" => FileProperty::BaseName,
        "extension" => FileProperty::Extension,
        "directory" | "directoryname" | "parent" => FileProperty::Folder,
        "length" => FileProperty::Size,
        "lastwritetime" | "lastwritetimeutc" => FileProperty::Modified,
        _ => return None,
    };
    Some(Object::OfEachFile(property))
}

/// The `$line` of `($line -split '=')[0]` or `$line.Split('=')[0]`, which leave the line's value out.
fn line_split_for_key<'e>(base: &'e Expression, steps: &'e [Step]) -> Option<&'e Expression> {
    let (line, separator) = match (base, steps) {
        (
            _,
            [
                Step::Method { arguments, .. },
                Step::Index(Expression::Number(Some(0))),
                ..,
            ],
        ) => (base, arguments.first()?),
        (Expression::Statements(block), [Step::Index(Expression::Number(Some(0))), ..]) => {
            match block.first()?.expression()? {
                Expression::Operations { first, rest } => (&**first, &rest.last()?.1),
                _ => return None,
            }
        }
        _ => return None,
    };
    // A second argument is the greatest number of parts.
    let separator = match separator {
        Expression::List(items) => items.first()?,
        other => other,
    };
    matches!(separator, Expression::Text(text) if text == "=").then_some(line)
}

/// The lines of a file at these indices, which count from 0, if they are a range.
fn lines_at(indices: &[i64]) -> Option<Lines> {
    let first = usize::try_from(*indices.first()?).ok()?;
    let is_range = indices
        .windows(2)
        .all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    is_range.then(|| Lines::Range {
        first: first + 1,
        last: Some(first + indices.len()),
    })
}

/// A negative index counts from the end.
fn item_at(objects: &[Object], index: i64) -> Option<&Object> {
    let from_start = if index < 0 {
        index + objects.len() as i64
    } else {
        index
    };
    objects.get(usize::try_from(from_start).ok()?)
}

/// `AddDays(-7)` and its like.
fn earlier_date(age: Duration, method: &str, amount: i64) -> Option<Object> {
    const DAY: u64 = 24 * 60 * 60;

    let unit_seconds = match method {
        "addminutes" => 60,
        "addhours" => 60 * 60,
        "adddays" => DAY,
        "addmonths" => 30 * DAY,
        "addyears" => 365 * DAY,
        _ => return None,
    };
    let seconds = u64::try_from(amount.checked_neg()?)
        .ok()?
        .checked_mul(unit_seconds)?;
    Some(Object::Date(age.checked_add(Duration::from_secs(seconds))?))
}

fn method_of_text(text: &str, name: &str, arguments: &[Vec<Object>]) -> Option<Vec<Object>> {
    let arguments: Option<Vec<String>> = arguments
        .iter()
        .map(|argument| argument.single()?.short_text())
        .collect();
    let result = match (name, arguments?.as_slice()) {
        ("tostring", []) => text.to_owned(),
        ("tolower", []) => text.to_lowercase(),
        ("toupper", []) => text.to_uppercase(),
        ("trim", []) => text.trim().to_owned(),
        ("trimend", [chars]) => text.trim_end_matches(|c| chars.contains(c)).to_owned(),
        ("trimstart", [chars]) => text.trim_start_matches(|c| chars.contains(c)).to_owned(),
        ("replace", [old, new]) if !old.is_empty() => text.replace(old, new),
        ("split", [separator]) if !separator.is_empty() => {
            return Some(text.split(separator).map(Object::text).collect());
        }
        _ => return None,
    };
    Some(vec![Object::Text(Value::known(result))])
}
