//! Commands that the user has typed out, as in "run `git reset --hard`".
//!
//! They are read as an agent's commands are, so whatever the catalog knows can be asked for this way.

use std::path::Path;

use super::clauses::{Clause, Mood};
use super::facts::{Name, NamedPath, Reading, Request, Wish};
use super::resolver::Resolver;
use super::words::{Word, after_phrase};
use crate::model::{EffectKind, Effects, Git, GitAction, Hazard, Role, Shipment};
use crate::shell;
use crate::util::paths;

const RUNNING: &[&str] = &["run the command", "run", "execute", "do a", "do", "use"];
/// A longer prompt is not taken for a command that ships something.
const MAX_BARE_WORDS: usize = 12;
/// Ordinary words that are often an option's value, as in `npm publish --access public`.
const OPTION_VALUES: &[&str] = &["public", "latest", "next", "beta", "production", "prod"];

/// What the command in an instruction to run one requests.
pub(super) fn read(clause: &Clause, resolver: &Resolver) -> Reading {
    let command = after_phrase(clause.words, RUNNING);
    let (Some(words), Mood::Instruction) = (command, clause.mood) else {
        return Reading::default();
    };
    if clause.waits_for_user() {
        return Reading::default();
    }
    let effects = effects_of(words, resolver);
    let mut reading = Reading::default();
    if !clause.is_conditional {
        reading = losses(&effects, resolver).unwrap_or_default();
    }
    reading.requests.extend(other_requests(&effects));
    reading
}

/// What a prompt requests that is nothing but a command, such as `rm -r notes` or `npm publish`.
pub(super) fn read_bare(words: &[Word], resolver: &Resolver) -> Reading {
    let words = after_phrase(words, &["please", "pls", "now"]).unwrap_or(words);
    if command_length(words) < words.len() {
        return Reading::default();
    }
    let effects = effects_of(words, resolver);
    let mut reading = losses(&effects, resolver).unwrap_or_default();
    let requests = other_requests(&effects);
    if !requests.is_empty() && !has_prose(words, resolver) {
        reading.requests.extend(requests);
    }
    reading
}

/// Whether the command would request something even without one of its ordinary words. This tells the
/// sentence "npm publish hangs" from the command `npm publish`.
fn has_prose(words: &[Word], resolver: &Resolver) -> bool {
    if words.len() > MAX_BARE_WORDS {
        return true;
    }
    (1..words.len()).any(|index| {
        let word = &words[index];
        let is_options_value = words[index - 1].text.starts_with('-') && word.is(OPTION_VALUES);
        if is_options_value || !word.plain.chars().all(char::is_alphabetic) {
            return false;
        }
        let others = [&words[..index], &words[index + 1..]].concat();
        !other_requests(&effects_of(&others, resolver)).is_empty()
    })
}

/// A command ends with its backtick, or at a comma.
fn command_length(words: &[Word]) -> usize {
    let is_end = |pair: &[Word]| pair[0].ends_quotation || pair[1].follows_pause;
    words
        .windows(2)
        .position(is_end)
        .map_or(words.len(), |last| last + 1)
}

fn effects_of(words: &[Word], resolver: &Resolver) -> Effects {
    let mut words = &words[..command_length(words)];
    if let [command @ .., last] = words
        && last.is(&["please", "pls", "now"])
    {
        words = command;
    }
    let texts: Vec<&str> = words.iter().map(|word| word.text).collect();
    shell::effects_of_command(&texts.join(" "), resolver.cwd, resolver.workspace)
}

/// `None` if any operand is no file, which shows that some of the words were prose.
fn losses(effects: &Effects, resolver: &Resolver) -> Option<Reading> {
    let mut reading = Reading::default();
    for kind in effects.kinds() {
        match kind {
            EffectKind::Delete { target, .. } => {
                for path in target.paths() {
                    reading.paths.push(named(path, Wish::Remove, resolver)?);
                }
            }
            EffectKind::Git(git) => add_discards(git, resolver, &mut reading)?,
            _ => {}
        }
    }
    Some(reading)
}

fn add_discards(git: &Git, resolver: &Resolver, reading: &mut Reading) -> Option<()> {
    let (pathspecs, wish, request) = match &git.action {
        GitAction::Discard {
            source: Some(source),
            ..
        } if source != "HEAD" => return None,
        GitAction::Discard { pathspecs, .. } => (
            pathspecs.clone(),
            Wish::DiscardChanges,
            Request::DiscardChanges,
        ),
        GitAction::CheckoutEither { name, pathspecs } => {
            let all = [std::slice::from_ref(name), pathspecs].concat();
            (all, Wish::DiscardChanges, Request::DiscardChanges)
        }
        GitAction::Clean { pathspecs, .. } if pathspecs.is_empty() => {
            (Vec::new(), Wish::Unknown, Request::DiscardUntracked)
        }
        _ => return Some(()),
    };
    if pathspecs.is_empty() {
        reading.requests.push(request);
    }
    for pathspec in pathspecs {
        let path = paths::normalize(&git.dir.join(pathspec));
        if path == resolver.workspace.project.root {
            reading.requests.push(request);
        } else {
            reading.paths.push(named(&path, wish, resolver)?);
        }
    }
    Some(())
}

fn named(path: &Path, wish: Wish, resolver: &Resolver) -> Option<NamedPath> {
    let name = Name::Exact(resolver.existing(path.to_str()?)?);
    Some(NamedPath { name, wish })
}

fn other_requests(effects: &Effects) -> Vec<Request> {
    effects.kinds().filter_map(other_request).collect()
}

fn other_request(kind: &EffectKind) -> Option<Request> {
    match kind {
        EffectKind::Run(run) if run.has_role(Role::SkipsHooks) => Some(Request::SkipHooks),
        EffectKind::Git(git) => match &git.action {
            GitAction::Add { pathspecs, .. } if pathspecs.iter().all(|spec| spec == ".") => {
                Some(Request::CommitEverything)
            }
            GitAction::Commit { all: true, .. } => Some(Request::CommitEverything),
            _ => None,
        },
        EffectKind::Hazard(Hazard::Publish(shipment)) => Some(match shipment {
            Shipment::Package | Shipment::Image | Shipment::Release => Request::Publish,
            Shipment::Deploy | Shipment::Infrastructure => Request::Deploy,
            Shipment::ForcedMerge => Request::ForceMerge,
        }),
        _ => None,
    }
}
