//! Faults in a settings file that keep the host from running our entries.
//!
//! We find entries more leniently than any host does. `doctor` asks here whether the host, with its
//! own [`Format`], would see what we see.

use super::entry::{Entry, snake_case};
use super::{json, yaml};
use crate::hosts::wiring::{Format, Groups};
use crate::model::Hook;

/// Why the host could not parse this text, if it could not.
pub fn syntax_error(format: &Format, text: &str) -> Option<anyhow::Error> {
    match format {
        Format::Groups(groups) | Format::Bridged { groups, .. } => {
            json::parse_as_host(groups, text).err()
        }
        Format::Versioned(events) => json::parse_as_host(&Groups::of(events), text).err(),
        Format::Commands(_) => yaml::parse(text).err(),
        Format::Adapter(_) => None,
    }
}

/// False for a pre hook that is listed under an event that does not come before a call.
pub fn fires_in_time(format: &Format, entry: &Entry) -> bool {
    let (events, allows_snake_case) = match format {
        Format::Groups(groups) | Format::Bridged { groups, .. } => {
            (groups.events, groups.allows_bare_events)
        }
        Format::Versioned(events) | Format::Commands(events) => (*events, false),
        Format::Adapter(_) => return true,
    };
    let allows_camel_case = matches!(format, Format::Versioned(_));
    if entry.hook() != Some(Hook::Pre) {
        return true;
    }
    events
        .iter()
        .filter(|(_, hook)| *hook == Hook::Pre)
        .any(|(name, _)| {
            entry.event == *name
                || (allows_snake_case && entry.event == snake_case(name))
                || (allows_camel_case && entry.event.eq_ignore_ascii_case(name))
        })
}
