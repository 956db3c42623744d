//! The qualifiers with which a pattern ends in zsh: `*(.)` is the plain files, and `*(om[1])` the newest.
//!
//! One that we do not know, such as a test of the owner, is taken to hold for every file.

use std::cmp::Ordering;
use std::path::Path;
use std::time::Duration;

use super::overlay::Overlay;
use crate::model::FileKind;

const DAY_SECONDS: u64 = 24 * 60 * 60;
const TIME_UNITS: &[(char, u64)] = &[
    ('M', 30 * DAY_SECONDS),
    ('w', 7 * DAY_SECONDS),
    ('d', DAY_SECONDS),
    ('h', 60 * 60),
    ('m', 60),
    ('s', 1),
];
const SIZE_UNITS: &[(char, u64)] = &[
    ('k', 1 << 10),
    ('K', 1 << 10),
    ('m', 1 << 20),
    ('M', 1 << 20),
    ('g', 1 << 30),
    ('G', 1 << 30),
];
/// These take no argument, so the qualifiers after them can still be read.
const PERMISSIONS: &str = "*rwxAIERWXsStUG";
/// A longer list is not read, since it is held against every file.
const MAX_BYTES: usize = 64;

/// What stands between the last parentheses of a pattern.
#[derive(Debug, Default)]
pub struct Qualifiers {
    /// `N`: without a match, the word vanishes.
    pub may_vanish: bool,
    /// `D`
    pub matches_hidden: bool,
    /// A file must pass all the tests of one of these lists, which commas separate.
    alternatives: Vec<Vec<Test>>,
    order: Order,
    is_reversed: bool,
    /// `[first,last]`, counted from 1, or back from the end if negative.
    range: Option<(i64, i64)>,
    /// `:h`, `:t` and `:r`, which shorten each name.
    modifiers: Vec<char>,
}

#[derive(Debug)]
struct Test {
    property: Property,
    is_negated: bool,
    follows_link: bool,
}

#[derive(Debug)]
enum Property {
    Kind(FileKind),
    /// `F`: a folder with something in it.
    Full,
    /// `m-3`: the time since the file was written.
    Age(Amount),
    /// `Lk+100`
    Size(Amount),
}

/// Less than, exactly or more than `count` units.
#[derive(Debug)]
struct Amount {
    unit: u64,
    relation: Ordering,
    count: u64,
}

#[derive(Debug, Default)]
enum Order {
    #[default]
    Name,
    Age,
    Size,
}

impl Qualifiers {
    /// `text` is without the parentheses.
    pub fn parse(text: &str) -> Qualifiers {
        let (text, modifiers) = text.split_once(':').unwrap_or((text, ""));
        let mut qualifiers = Qualifiers {
            modifiers: modifiers.chars().take(MAX_BYTES).collect(),
            ..Qualifiers::default()
        };
        if text.len() > MAX_BYTES || qualifiers.read(text.trim_start_matches("#q")).is_none() {
            // The rest may have added alternatives, or narrowed the list from which a range picks.
            qualifiers.alternatives.clear();
            qualifiers.range = None;
        }
        qualifiers
    }

    /// Returns `None` at a qualifier whose end we cannot find.
    fn read(&mut self, mut rest: &str) -> Option<()> {
        let mut tests = Vec::new();
        let (mut is_negated, mut follows_link, mut is_exact) = (false, false, true);
        while let Some(letter) = take_char(&mut rest) {
            match letter {
                '^' => is_negated = !is_negated,
                '-' => follows_link = !follows_link,
                ',' => {
                    self.alternatives.push(std::mem::take(&mut tests));
                    (is_negated, follows_link) = (false, false);
                }
                'N' => self.may_vanish = !is_negated,
                'D' => self.matches_hidden = !is_negated,
                'o' | 'O' => {
                    self.is_reversed = (letter == 'O') != is_negated;
                    self.order = order_named(take_char(&mut rest)?)?;
                }
                '[' => self.range = Some(take_range(&mut rest)?),
                _ if PERMISSIONS.contains(letter) => is_exact = false,
                _ => tests.push(Test {
                    property: take_property(letter, &mut rest)?,
                    is_negated,
                    follows_link,
                }),
            }
        }
        self.alternatives.push(tests);
        self.range = self.range.filter(|_| is_exact);
        Some(())
    }

    /// Of `found`, which is sorted by name, those that the qualifiers pick. `path_of` gives each one's path.
    pub fn select<T>(&self, disk: &Overlay, mut found: Vec<T>, path_of: fn(&T) -> &Path) -> Vec<T> {
        found.retain(|item| self.admits(disk, path_of(item)));
        match self.order {
            Order::Name => {}
            Order::Age => found.sort_by_cached_key(|item| disk.real.age(path_of(item))),
            Order::Size => found.sort_by_cached_key(|item| disk.real.size(path_of(item))),
        }
        if self.is_reversed {
            found.reverse();
        }
        let Some((first, last)) = self.range else {
            return found;
        };
        let (first, last) = (position(first, found.len()), position(last, found.len()));
        found.truncate(last);
        found.into_iter().skip(first.saturating_sub(1)).collect()
    }

    fn admits(&self, disk: &Overlay, path: &Path) -> bool {
        let mut alternatives = self.alternatives.iter();
        self.alternatives.is_empty()
            || alternatives.any(|tests| tests.iter().all(|test| test.may_hold(disk, path)))
    }

    /// The word that a match turns into, if the modifiers change it.
    pub fn modified(&self, spelled: &str) -> Option<String> {
        let mut path = Path::new(spelled).to_owned();
        for modifier in &self.modifiers {
            path = match modifier {
                'h' => path
                    .parent()
                    .filter(|it| *it != "")
                    .unwrap_or(Path::new("."))
                    .into(),
                't' => path.file_name()?.into(),
                'r' => path.with_extension(""),
                ':' => path,
                _ => return None,
            };
        }
        (path != Path::new(spelled)).then(|| path.to_string_lossy().into_owned())
    }
}

impl Test {
    fn may_hold(&self, disk: &Overlay, path: &Path) -> bool {
        let followed = self.follows_link.then(|| disk.follow(path));
        let path = followed.as_deref().unwrap_or(path);
        let holds = match &self.property {
            Property::Kind(kind) => Some(disk.kind(path) == Some(*kind)),
            Property::Full => Some(!disk.list(path).is_empty()),
            Property::Age(amount) => {
                let seconds = disk.real.age(path).as_ref().map(Duration::as_secs);
                seconds.map(|seconds| amount.describes(seconds / amount.unit))
            }
            Property::Size(amount) => {
                let bytes = disk.real.size(path);
                bytes.map(|bytes| amount.describes(bytes.div_ceil(amount.unit)))
            }
        };
        holds != Some(self.is_negated)
    }
}

impl Amount {
    fn describes(&self, units: u64) -> bool {
        units.cmp(&self.count) == self.relation
    }
}

fn take_char(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

fn order_named(letter: char) -> Option<Order> {
    match letter {
        'n' => Some(Order::Name),
        'm' => Some(Order::Age),
        'L' => Some(Order::Size),
        _ => None,
    }
}

/// `1]` or `2,-1]`
fn take_range(rest: &mut &str) -> Option<(i64, i64)> {
    let (inside, after) = rest.split_once(']')?;
    *rest = after;
    let (first, last) = inside.split_once(',').unwrap_or((inside, inside));
    Some((first.parse().ok()?, last.parse().ok()?))
}

/// Where an end of a range lies in a list of `length` items, counted from 1.
fn position(end: i64, length: usize) -> usize {
    let distance = usize::try_from(end.unsigned_abs()).unwrap_or(usize::MAX);
    if end < 0 {
        (length + 1).saturating_sub(distance)
    } else {
        distance
    }
}

fn take_property(letter: char, rest: &mut &str) -> Option<Property> {
    Some(match letter {
        '.' => Property::Kind(FileKind::File),
        '/' => Property::Kind(FileKind::Directory),
        '@' => Property::Kind(FileKind::Link),
        'F' => Property::Full,
        'm' => Property::Age(take_amount(rest, TIME_UNITS, DAY_SECONDS)?),
        'L' => Property::Size(take_amount(rest, SIZE_UNITS, 1)?),
        _ => return None,
    })
}

/// `[UNIT][+|-]COUNT`
fn take_amount(rest: &mut &str, units: &[(char, u64)], mut unit: u64) -> Option<Amount> {
    if let Some((_, size)) = units.iter().find(|(letter, _)| rest.starts_with(*letter)) {
        unit = *size;
        take_char(rest);
    }
    let relation = match rest.chars().next()? {
        '+' => Ordering::Greater,
        '-' => Ordering::Less,
        _ => Ordering::Equal,
    };
    let number = rest.trim_start_matches(['+', '-']);
    *rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let count = number[..number.len() - rest.len()].parse().ok()?;
    Some(Amount {
        unit,
        relation,
        count,
    })
}
