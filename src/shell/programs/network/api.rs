//! Requests that delete or publish something through another machine's API, whichever client sends them.
//!
//! A client's row takes its command line apart into an [`ApiRequest`], and [`judge`] notes the hazard.

use super::graphql;
use crate::model::{EffectKind, GitAction, Hazard, Refspec, Shipment};
use crate::shell::programs::command_table::is_local_address;
use crate::shell::programs::git;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;
use crate::util::{text, url};

const DELETION: Hazard = Hazard::Irreversible("delete something through a remote API");
const UNPROTECTION: Hazard = Hazard::Irreversible("switch off a branch's protection");

/// A mutation, or the last part of a path, that has one of these words destroys something.
const DELETING_WORDS: &[&str] = &["delete", "destroy"];
/// So does a mutation that starts with one of these, unless it only takes one thing off another.
const DELETING_VERBS: &[&str] = &["drop", "purge", "remove", "truncate", "wipe"];
const DETACHING_WORDS: &[&str] = &[
    "from", "label", "reaction", "star", "sub", "upvote", "cache",
];

/// What a code host lets anybody take off and put back, such as an issue's label.
#[rustfmt::skip]
const RESTORABLE_ON_CODE_HOSTS: &[&str] = &[
    "labels", "assignees", "requested_reviewers", "reactions", "award_emoji", "lock", "starred",
    "following", "subscription", "caches", "sub_issue",
];
/// What any API hands out and takes back in the course of reading from it.
const TRANSIENT: &[&str] = &["session", "sessions", "logout", "scroll", "_pit", "cache"];

/// Settings that take a protection's teeth, without quotes or spaces and with `=` for a colon.
#[rustfmt::skip]
const UNPROTECTING_SETTINGS: &[&str] = &[
    "enforcement=disabled", "enforcement=evaluate", "allow_force_pushes=true", "allow_force_push=true",
    "allow_deletions=true", "allowsForcePushes=true", "allowsDeletions=true",
    "required_approving_review_count=0",
];
/// With both of these, a branch needs neither checks nor a review.
const NO_REQUIREMENTS: [&str; 2] = [
    "required_status_checks=null",
    "required_pull_request_reviews=null",
];

/// One HTTP request.
pub struct ApiRequest<'r> {
    /// In upper case.
    pub method: &'r str,
    /// As it was written, with or without a scheme.
    pub address: &'r str,
    /// The body, or each of its fields as `name=value`.
    pub body: &'r [String],
}

/// Notes what the request would destroy or publish, unless it stays on this machine.
pub fn judge(call: &mut Invocation, request: &ApiRequest) {
    if !is_remote(request.address) && !is_sent_over_ssh(call) {
        return;
    }
    let path = request.path();
    // This is `git push --delete` by other means, and is judged as that.
    if request.method == "DELETE"
        && let ["repos", _, _, "git", "refs", "heads", branch @ ..] = path.as_slice()
    {
        let refspecs = vec![Refspec {
            branch: Some(branch.join("/")),
            force: false,
            delete: true,
        }];
        git::emit(call, GitAction::Push { refspecs });
    } else if let Some(hazard) = request.hazard(&path) {
        call.interpreter.emit(EffectKind::Hazard(hazard));
    }
}

/// The texts that a client sends: those that it is given, and its input as far as that is known.
pub fn body_of<'v>(call: &Invocation, given: impl IntoIterator<Item = &'v Value>) -> Vec<String> {
    let given = given.into_iter().map(|part| part.text.clone());
    given.chain([call.stdin.text.clone()]).collect()
}

/// The address of `path`, for a client that knows its host but also takes a whole URL.
pub fn on_host(host: &str, path: &str) -> String {
    if path.contains("://") {
        return path.to_owned();
    }
    format!("https://{host}/{}", path.trim_start_matches('/'))
}

/// An address that is all a variable, as in `$BASE/items/1`, is most often a server under test.
fn is_remote(address: &str) -> bool {
    match url::host(address) {
        Some(_) => !is_local_address(address),
        None => address.starts_with("https://"),
    }
}

/// Under `ssh`, even `localhost` is another machine. In a container it is most likely ours.
fn is_sent_over_ssh(call: &Invocation) -> bool {
    let effects = &call.interpreter.effects;
    let mut starters =
        std::iter::successors(effects.list[call.index].by, |&run| effects.list[run].by);
    starters.any(|index| {
        effects
            .run_at(index)
            .is_some_and(|run| run.program == "ssh")
    })
}

impl ApiRequest<'_> {
    fn path(&self) -> Vec<&str> {
        let (path, _query) = url::path_and_query(self.address);
        // GitHub Enterprise and GitLab put their version first.
        let path = path
            .trim_start_matches("api/v3/")
            .trim_start_matches("api/v4/");
        path.split('/').filter(|part| !part.is_empty()).collect()
    }

    fn hazard(&self, path: &[&str]) -> Option<Hazard> {
        match self.method {
            "GET" | "HEAD" | "OPTIONS" => None,
            "DELETE" => hazard_of_deleting(path),
            _ if is_protection(path) => self.weakens_protection().then_some(UNPROTECTION),
            "POST" if matches!(path, ["repos" | "projects", .., "releases"]) => {
                let is_draft = self.settings().contains("draft=true");
                (!is_draft).then_some(Hazard::Publish(Shipment::Release))
            }
            // As in Elasticsearch's `/orders/_delete_by_query`, or Slack's `/chat.delete`.
            "POST" if path.last().is_some_and(|last| names_deletion(last)) => Some(DELETION),
            _ => self.hazard_of_mutations(),
        }
    }

    fn hazard_of_mutations(&self) -> Option<Hazard> {
        let mut mutations = self
            .body
            .iter()
            .flat_map(|part| graphql::mutations_in(part));
        mutations.find_map(|name| {
            let is_about_protection = name.contains("BranchProtection") || name.contains("Ruleset");
            if is_about_protection && (names_deletion(&name) || self.weakens_protection()) {
                return Some(UNPROTECTION);
            }
            (names_deletion(&name) || starts_with_removal(&name)).then_some(DELETION)
        })
    }

    fn weakens_protection(&self) -> bool {
        let settings = self.settings();
        UNPROTECTING_SETTINGS
            .iter()
            .any(|off| settings.contains(off))
            || NO_REQUIREMENTS.iter().all(|off| settings.contains(off))
    }

    /// The body and the query in one spelling, whether they are JSON, a form or a client's fields.
    fn settings(&self) -> String {
        let (_path, query) = url::path_and_query(self.address);
        let mut settings = format!("{},{query}", self.body.join(","));
        settings.retain(|c| !c.is_whitespace() && c != '"');
        settings.replace(":=", "=").replace(':', "=")
    }
}

fn hazard_of_deleting(path: &[&str]) -> Option<Hazard> {
    if is_protection(path) {
        return Some(UNPROTECTION);
    }
    let below_owner = match path {
        ["repos", _, _] => return Some(Hazard::Irreversible("delete a repository")),
        ["repos", _, _, rest @ ..] | ["projects", _, rest @ ..] | ["user", rest @ ..] => rest,
        _ => &[],
    };
    let is_restorable = below_owner
        .iter()
        .any(|part| RESTORABLE_ON_CODE_HOSTS.contains(part));
    let is_transient = path.last().is_some_and(|last| TRANSIENT.contains(last));
    if is_restorable || is_transient {
        return None;
    }
    Some(DELETION)
}

fn is_protection(path: &[&str]) -> bool {
    path.contains(&"protected_branches")
        || path.contains(&"branch_protections")
        || (path.contains(&"branches") && path.contains(&"protection"))
        || matches!(path, [.., "rulesets", _])
}

/// True for `volumeDelete` and `delete_users`, but not for `undelete` or `restoreDeletedItem`.
fn names_deletion(name: &str) -> bool {
    let words = text::words_of(name);
    words.split(' ').any(|word| DELETING_WORDS.contains(&word))
}

/// True for `removeProject`, but not for `removeLabelsFromLabelable`.
fn starts_with_removal(name: &str) -> bool {
    let words = text::words_of(name);
    let mut words = words.split(' ');
    words
        .next()
        .is_some_and(|verb| DELETING_VERBS.contains(&verb))
        && !words.any(|word| DETACHING_WORDS.contains(&word))
}

/// The method that a header asks the server to assume in place of the real one.
pub fn overriding_method(header: &str) -> Option<String> {
    let (name, method) = header.split_once(':')?;
    name.eq_ignore_ascii_case("X-HTTP-Method-Override")
        .then(|| method.trim().to_uppercase())
}
