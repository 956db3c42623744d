//! Splits a program's arguments into options and operands, by the usual conventions.
//!
//! [`Args`] understands `--name=value`, clusters such as `-rf`, attached values such as `-n5`, and
//! `--`. It must be told which options take a value. An option is named as it is typed, and its
//! spellings are given together: `args.has(&["-r", "--recursive"])`.

use std::slice::Iter;

use super::value::Value;

/// Letters past this many in one cluster are ignored, so that a huge word costs little.
const MAX_CLUSTER_LETTERS: usize = 64;

/// The arguments of one program, taken apart.
#[derive(Debug, Default)]
pub struct Args {
    /// In the order given, with each letter of a cluster as an option of its own.
    options: Vec<GivenOption>,
    pub operands: Vec<Value>,
    /// How many operands came before `--`, if there was one.
    pub before_dashes: Option<usize>,
}

#[derive(Debug)]
struct GivenOption {
    /// With its dashes: `-r`, `--recursive`.
    name: String,
    value: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OptionsEnd {
    AtDashes,
    AtFirstOperand,
}

impl Args {
    /// Reads options wherever they stand. `valued` lists those that take a value.
    pub fn parse(words: &[Value], valued: &[&str]) -> Args {
        Args::read(words, valued, OptionsEnd::AtDashes)
    }

    /// Reads options only up to the first operand, as a wrapper such as `sudo` does.
    pub fn leading(words: &[Value], valued: &[&str]) -> Args {
        Args::read(words, valued, OptionsEnd::AtFirstOperand)
    }

    fn read(words: &[Value], valued: &[&str], end: OptionsEnd) -> Args {
        let mut args = Args::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                args.before_dashes = Some(args.operands.len());
                break;
            }
            if !text.starts_with('-') || text == "-" {
                args.operands.push(word.clone());
                if end == OptionsEnd::AtFirstOperand {
                    break;
                }
            } else if text.starts_with("--") || valued.contains(&text) {
                args.add_option(word, valued, &mut words);
            } else {
                args.add_cluster(word, valued, &mut words);
            }
        }
        args.operands.extend(words.cloned());
        args
    }

    /// Adds a word that is one whole option. Its value follows an `=`, or is the next word.
    fn add_option(&mut self, word: &Value, valued: &[&str], rest: &mut Iter<Value>) {
        let text = word.text.as_str();
        if let Some((name, _)) = text.split_once('=') {
            self.push(name.to_owned(), Some(word.tail(name.len() + 1)));
        } else if valued.contains(&text) {
            self.push(text.to_owned(), rest.next().cloned());
        } else {
            self.push(text.to_owned(), None);
        }
    }

    /// Adds each letter of `-rf`. One that takes a value takes the rest of the word, or the next.
    fn add_cluster(&mut self, word: &Value, valued: &[&str], rest: &mut Iter<Value>) {
        for (at, letter) in word.text.char_indices().skip(1).take(MAX_CLUSTER_LETTERS) {
            let name = format!("-{letter}");
            if !valued.contains(&name.as_str()) {
                self.push(name, None);
                continue;
            }
            let attached = word.tail(at + letter.len_utf8());
            if attached.text.is_empty() {
                self.push(name, rest.next().cloned());
            } else {
                self.push(name, Some(attached));
            }
            return;
        }
    }

    fn push(&mut self, name: String, value: Option<Value>) {
        self.options.push(GivenOption { name, value });
    }

    fn named(&self, names: &[&str]) -> impl Iterator<Item = &GivenOption> {
        self.options
            .iter()
            .filter(move |option| names.contains(&option.name.as_str()))
    }

    /// Whether any of these options is given.
    pub fn has(&self, names: &[&str]) -> bool {
        self.named(names).next().is_some()
    }

    /// Whether no other option is given, which might change what the program does.
    pub fn has_only(&self, names: &[&str]) -> bool {
        self.count(names) == self.options.len()
    }

    /// How often these options are given, as for `-uuu`.
    pub fn count(&self, names: &[&str]) -> usize {
        self.named(names).count()
    }

    /// The values of these options, in the order given.
    pub fn values(&self, names: &[&str]) -> impl Iterator<Item = &Value> {
        self.named(names).filter_map(|option| option.value.as_ref())
    }

    /// Like [`Args::values`], with each one's option, for options whose order matters.
    pub fn named_values(&self, names: &[&str]) -> impl Iterator<Item = (&str, &Value)> {
        self.named(names)
            .filter_map(|option| Some((option.name.as_str(), option.value.as_ref()?)))
    }

    /// The last value of these options, which is the one that counts in most programs.
    pub fn value(&self, names: &[&str]) -> Option<&Value> {
        self.values(names).last()
    }

    /// Whether any operand is one of these words.
    pub fn has_operand(&self, words: &[&str]) -> bool {
        self.operands
            .iter()
            .any(|operand| words.contains(&operand.text.as_str()))
    }

    /// The text of an operand. It is empty if there are not that many.
    pub fn operand(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", |value| &value.text)
    }

    /// The operands from `index` on, which may be none.
    pub fn operands_from(&self, index: usize) -> &[Value] {
        self.operands.get(index..).unwrap_or_default()
    }
}
