//! Options and operands, by the usual conventions.

use super::value::Value;
use crate::util::text::among;

#[derive(Debug, Default)]
pub struct Args {
    /// Each as `-r` or `--recursive`, clusters taken apart.
    options: Vec<(String, Option<Value>)>,
    pub operands: Vec<Value>,
    /// How many operands came before `--`, if there was one.
    pub before_dashes: Option<usize>,
}

impl Args {
    /// `valued` lists the options that take a value, with spaces between.
    pub fn parse(words: &[Value], valued: &str) -> Args {
        Args::read(words, valued, false)
    }

    /// For a program whose options end at its first operand, as a wrapper's do.
    pub fn leading(words: &[Value], valued: &str) -> Args {
        Args::read(words, valued, true)
    }

    fn read(words: &[Value], valued: &str, stop_at_operand: bool) -> Args {
        let mut args = Args::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                args.before_dashes = Some(args.operands.len());
                break;
            } else if !text.starts_with('-') || text == "-" {
                args.operands.push(word.clone());
                if stop_at_operand {
                    break;
                }
            } else if text.starts_with("--") || among(text, valued) {
                args.options.push(match text.split_once('=') {
                    Some((name, _)) => (name.to_owned(), Some(word.tail(name.len() + 1))),
                    None => (
                        text.to_owned(),
                        among(text, valued).then(|| words.next().cloned()).flatten(),
                    ),
                });
            } else {
                args.add_cluster(word, valued, &mut words);
            }
        }
        args.operands.extend(words.cloned());
        args
    }

    fn add_cluster(&mut self, word: &Value, valued: &str, rest: &mut std::slice::Iter<Value>) {
        for (at, letter) in word.text.char_indices().skip(1).take(64) {
            let name = format!("-{letter}");
            if among(&name, valued) {
                let attached =
                    Some(word.tail(at + letter.len_utf8())).filter(|value| !value.text.is_empty());
                return self
                    .options
                    .push((name, attached.or_else(|| rest.next().cloned())));
            }
            self.options.push((name, None));
        }
    }

    /// Whether any of the space-separated options is given.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| among(name, names))
    }

    /// Whether no other option is given, which might change what the program does.
    pub fn has_only(&self, names: &str) -> bool {
        self.options.iter().all(|(name, _)| among(name, names))
    }

    pub fn count(&self, names: &str) -> usize {
        self.options
            .iter()
            .filter(|(name, _)| among(name, names))
            .count()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Value> {
        self.options
            .iter()
            .filter(move |(name, _)| among(name, names))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// Like [`Args::values`], with each one's option, for options whose order matters.
    pub fn named_values(&self, names: &str) -> impl Iterator<Item = (&str, &Value)> {
        self.options
            .iter()
            .filter(move |(name, _)| among(name, names))
            .filter_map(|(name, value)| Some((name.as_str(), value.as_ref()?)))
    }

    pub fn value(&self, names: &str) -> Option<&Value> {
        self.values(names).last()
    }

    /// The text of an operand, or nothing.
    pub fn operand(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", |value| &value.text)
    }

    pub fn operands_from(&self, index: usize) -> &[Value] {
        self.operands.get(index..).unwrap_or_default()
    }
}
