//! The rules by which `rsync` chooses what it copies, and what it may delete.

use crate::model::{Filter, Search};
use crate::shell::args::Args;

const RULE_OPTIONS: &[&str] = &["--exclude", "--include", "-f", "--filter"];

/// One end of a transfer. A rule holds for both unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Sender,
    Receiver,
}

/// The entries that are copied.
pub fn copied(args: &Args) -> Search {
    rules_of(args, Side::Sender)
}

/// The entries of the destination that `--delete` may remove.
pub fn deletable(args: &Args) -> Search {
    rules_of(args, Side::Receiver)
}

fn rules_of(args: &Args, side: Side) -> Search {
    // With this option, the rules for both sides hold only for the sender.
    let shares_rules = side == Side::Sender || !args.has(&["--delete-excluded"]);
    let mut filters = Vec::new();
    for (option, value) in args.named_values(RULE_OPTIONS) {
        let (rule, pattern) = match option {
            "--exclude" => ("-", value.text.as_str()),
            "--include" => ("+", value.text.as_str()),
            _ => value.text.split_once([' ', '_']).unwrap_or_default(),
        };
        let glob = pattern
            .trim_start_matches("./")
            .trim_end_matches("/***")
            .trim_end_matches('/');
        match (rule, side) {
            ("-" | "exclude", _) if shares_rules => filters.push(Filter::exclude(glob)),
            ("+" | "include", _) if shares_rules => filters.push(Filter::include(pattern)),
            ("H" | "hide", Side::Sender) | ("P" | "protect", Side::Receiver) => {
                filters.push(Filter::exclude(glob));
            }
            ("S" | "show", Side::Sender) | ("R" | "risk", Side::Receiver) => {
                filters.push(Filter::include(pattern));
            }
            _ => {}
        }
    }
    // To rsync the first rule that matches decides, and what none matches is included.
    filters.push(Filter::include("*"));
    filters.reverse();
    Search {
        filters,
        everywhere: true,
        ..Search::default()
    }
}
