//! Reads single values as people write them: `Deny` for `deny`, `"10m"` for a duration.
//!
//! Patterns and keywords are strings in TOML. A type gets its serde and schema implementations from
//! `written_as_text!`, and an enum of keywords is declared with `choice!`. The functions and modules
//! at the end are for serde's `deserialize_with` and `with` attributes.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};

/// Reads a string, and parses it as a `T`. `expected` completes "expected …" in an error.
pub(super) fn parse_text<'de, D, T>(deserializer: D, expected: &'static str) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: fmt::Display>,
{
    deserializer.deserialize_str(TextVisitor {
        expected,
        parsed: PhantomData,
    })
}

/// Parsing inside the visitor makes an error point at the string, and not at the list around it.
struct TextVisitor<T> {
    expected: &'static str,
    parsed: PhantomData<T>,
}

impl<T: FromStr<Err: fmt::Display>> Visitor<'_> for TextVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        let text = text.trim_matches(' ');
        if text.is_empty() {
            let expected = self.expected;
            return Err(E::custom(format_args!(
                "expected {expected}, not an empty string"
            )));
        }
        text.parse().map_err(E::custom)
    }
}

/// Implements `Deserialize`, `Serialize` and `JsonSchema` for a type that is written as a string,
/// through its `FromStr` and `Display`.
///
/// In `written_as_text!(PathGlob, "a path or a glob")` the text says in errors what was expected.
/// A third argument, `"keyword": value`, is added to the schema.
macro_rules! written_as_text {
    ($type:ty, $expected:literal $(, $keyword:literal: $value:tt)?) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::policy::values::parse_text(deserializer, $expected)
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string" $(, $keyword: $value)? })
            }
        }
    };
}

/// Declares an enum whose variants are written as words, in any case.
///
/// The variants are ordered as they are declared. An unknown word is an error with a suggestion.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $($(#[$variant_meta])* $variant),+
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word.to_ascii_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::policy::suggest::unknown("value", word, &[$($word),+])),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $word),+ })
            }
        }

        $crate::policy::values::written_as_text!($name, "a word in quotes", "enum": [$($word),+]);
    };
}

pub(super) use choice;
pub(super) use written_as_text;

choice!(
    /// Whether verdicts reach the agent, or are only logged.
    Mode { Enforce = "enforce", Observe = "observe" }
);

choice!(
    /// What happens to a call when the hook itself fails.
    OnError { Pass = "pass", Deny = "deny" }
);

choice!(
    /// How strongly a rule intervenes, from the weakest to the strongest.
    Level { Off = "off", Note = "note", Ask = "ask", Deny = "deny" }
);

/// Reads a number that would make no sense as zero.
pub(super) fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    match usize::deserialize(deserializer)? {
        0 => Err(de::Error::custom("expected 1 or more")),
        number => Ok(number),
    }
}

/// The same as [`positive`], for a key that may be left out.
pub(super) fn some_positive<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<usize>, D::Error> {
    positive(deserializer).map(Some)
}

/// Reads and writes a `Duration`, or an optional one, as text such as `"90s"` or `"10m"`.
pub(super) mod duration {
    use std::str::FromStr;
    use std::time::Duration;

    use serde::{Deserializer, Serialize, Serializer};

    const EXPECTED: &str = r#"a duration such as "30s" or "10m""#;

    /// A duration whose parse error shows examples.
    struct DurationText(Duration);

    impl FromStr for DurationText {
        type Err = String;

        fn from_str(text: &str) -> Result<DurationText, String> {
            match humantime::parse_duration(text) {
                Ok(duration) => Ok(DurationText(duration)),
                Err(_) => Err(format!("expected {EXPECTED}")),
            }
        }
    }

    pub fn deserialize<'de, D, T>(deserializer: D) -> Result<T, D::Error>
    where
        D: Deserializer<'de>,
        T: From<Duration>,
    {
        let DurationText(duration) = super::parse_text(deserializer, EXPECTED)?;
        Ok(duration.into())
    }

    pub fn serialize<S, T>(duration: &T, serializer: S) -> Result<S::Ok, S::Error>
    where
        S: Serializer,
        T: Copy + Into<Option<Duration>>,
    {
        let duration: Option<Duration> = (*duration).into();
        let text = duration.map(|duration| humantime::format_duration(duration).to_string());
        text.serialize(serializer)
    }
}

/// Reads and writes an optional `Duration` as a number of minutes, whole or not.
pub(super) mod minutes {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer, de};

    const SECONDS_PER_MINUTE: f64 = 60.0;

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Duration>, D::Error> {
        let minutes = f64::deserialize(deserializer)?;
        match Duration::try_from_secs_f64(minutes * SECONDS_PER_MINUTE) {
            Ok(duration) => Ok(Some(duration)),
            Err(_) => Err(de::Error::custom("expected a number of minutes, 0 or more")),
        }
    }

    pub fn serialize<S: Serializer>(
        duration: &Option<Duration>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let Some(duration) = duration else {
            return serializer.serialize_none();
        };
        let minutes = duration.as_secs_f64() / SECONDS_PER_MINUTE;
        if minutes.fract() == 0.0 {
            return serializer.serialize_u64(minutes as u64);
        }
        serializer.serialize_some(&minutes)
    }
}
