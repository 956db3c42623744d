//! `toolrail check --staged` and `--since`: the policy's rules about files and content, on a diff.
//!
//! There is no agent here, and no session. So the rules about commands have nothing to say, and
//! nothing is lifted by a prompt. It serves git's pre-commit hook and CI.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::output;
use super::setup::{self, variable};
use crate::analysis::diffs::{self, FileDiff};
use crate::analysis::team_content::{self, Breach, Side};
use crate::analysis::{placeholders, policy_files};
use crate::policy::{Level, Mode, Policy, TeamRule};
use crate::util::text;
use crate::workspace::{ChangedFile, Newer, Repository, Source, Workspace};

const UNREADABLE: &str = "git cannot read the index";
const MAX_PATH_CHARS: usize = 4096;
const MAX_MESSAGE_CHARS: usize = 1000;

/// Which changes are checked.
pub enum Range<'a> {
    Staged,
    /// All that the work tree has and this revision lacks.
    Since(&'a str),
}

/// What `--json` prints.
#[derive(Serialize)]
struct Report {
    /// How many were changed.
    files: usize,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    /// From the top of the project.
    path: String,
    /// A removed line has the number that it had. A finding about a whole file is at line 1.
    line: usize,
    rule: String,
    level: Level,
    /// It makes the exit code 1. Otherwise it is a warning.
    fails: bool,
    message: String,
}

pub fn run(
    workspace: &Workspace,
    policy: &Policy,
    range: &Range,
    as_json: bool,
) -> Result<ExitCode> {
    let repository = workspace.repository(&workspace.project.root);
    let mut repository =
        repository.context("this is not a git repository, so there is no diff to check")?;
    if let Some(index) = variable("GIT_INDEX_FILE") {
        repository.index_file = Some(repository.top.join(index));
    }
    // A new file cannot have lost code to a placeholder, so it is read only if a rule looks at it.
    let is_wanted = |file: &ChangedFile| {
        let mut rules = policy.team_rules.iter();
        file.before != Source::Absent
            || rules.any(|rule| team_content::looks_at(rule, &file.path, workspace))
    };
    let changes = Changes::in_range(&repository, range, &is_wanted);
    let report = changes.map(|changes| judge(policy, workspace, &changes));
    // An answer that git could not give must never pass for a clean diff.
    if let Some(problem) = workspace.finish_queries().first() {
        bail!("the diff was not checked: {problem}");
    }
    let report = report?;
    if as_json {
        output::json(&report)?;
    } else {
        print_text(&report)?;
    }
    if report.findings.iter().any(|finding| finding.fails) {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

struct Changes {
    /// Every path that is changed, with both names of a renamed file.
    paths: Vec<PathBuf>,
    diffs: Vec<FileDiff>,
}

impl Changes {
    /// Only the files for which `is_wanted` holds are read.
    fn in_range(
        repository: &Repository,
        range: &Range,
        is_wanted: &dyn Fn(&ChangedFile) -> bool,
    ) -> Result<Changes> {
        let mut changed = match range {
            Range::Staged => staged(repository)?,
            Range::Since(revision) => since(repository, revision)?,
        };
        let paths = paths_of(&changed);
        changed.retain(is_wanted);
        let diffs = match range {
            Range::Staged => diffs::in_commit(repository, changed),
            Range::Since(_) => diffs::in_git(repository, changed),
        };
        Ok(Changes { paths, diffs })
    }
}

/// In a merge, a file that is as the other branch has it is left out.
fn staged(repository: &Repository) -> Result<Vec<ChangedFile>> {
    let head = repository.commit("HEAD");
    let mut changed = repository
        .changed_since(head.as_deref(), Newer::Index)
        .context(UNREADABLE)?;
    if let Some(from_other) = diffs::changed_since_merged_branch(repository) {
        let differing: HashSet<PathBuf> = from_other.into_iter().map(|file| file.path).collect();
        changed.retain(|file| differing.contains(&file.path));
    }
    Ok(changed)
}

/// The comparison starts where the histories part, so what has been added to `revision` since is not
/// taken for a removal.
fn since(repository: &Repository, revision: &str) -> Result<Vec<ChangedFile>> {
    let Some(commit) = repository.commit(revision) else {
        bail!("git knows no commit `{revision}`; in a shallow clone, fetch it first");
    };
    let Some(base) = repository.merge_base(&commit) else {
        bail!(
            "`{revision}` and HEAD have no commit in common; in a shallow clone, fetch more history"
        );
    };
    let mut changed = repository
        .changed_since(Some(&base), Newer::WorkTree)
        .context(UNREADABLE)?;
    // That also lists a file which was only touched.
    let unsaved = repository
        .changes(&repository.top, &[])
        .into_iter()
        .map(|entry| entry.path);
    let committed = repository
        .changes_between(&base, "HEAD")
        .into_iter()
        .map(|change| change.path);
    let differing: HashSet<PathBuf> = unsaved.chain(committed).collect();
    changed.retain(|file| file.after != Source::Disk || differing.contains(&file.path));
    Ok(changed)
}

fn paths_of(changed: &[ChangedFile]) -> Vec<PathBuf> {
    let paths = changed
        .iter()
        .flat_map(|file| file.renamed_from.iter().chain([&file.path]));
    paths.cloned().collect()
}

fn judge(policy: &Policy, workspace: &Workspace, changes: &Changes) -> Report {
    let mut judge = Judge {
        policy,
        workspace,
        findings: Vec::new(),
    };
    for path in &changes.paths {
        judge.file_lists(path);
    }
    // What an agent has read says nothing about a diff.
    for rule in policy
        .team_rules
        .iter()
        .filter(|rule| rule.unless_read.is_empty())
    {
        judge.team_rule(rule, changes);
    }
    for diff in &changes.diffs {
        judge.placeholder(diff);
    }
    let mut findings = judge.findings;
    findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Report {
        files: changes.paths.len(),
        findings,
    }
}

/// Collects the findings about one diff.
struct Judge<'a> {
    policy: &'a Policy,
    workspace: &'a Workspace,
    findings: Vec<Finding>,
}

impl Judge<'_> {
    fn file_lists(&mut self, path: &Path) {
        let (files, place) = (&self.policy.files, self.workspace.place(path));
        let is_unlisted = files
            .write
            .as_ref()
            .is_some_and(|allowed| !allowed.matches(&place));
        if files.deny_write.matches(&place) {
            self.add_built_in(
                "file-scope",
                path,
                1,
                "The policy's files.deny_write protects this file.",
            );
        } else if is_unlisted
            && place.relative.is_some()
            && !policy_files::is_projects_policy(self.workspace, path)
        {
            self.add_built_in(
                "file-scope",
                path,
                1,
                "The policy's files.write does not list this file.",
            );
        }
    }

    fn team_rule(&mut self, rule: &TeamRule, changes: &Changes) {
        for path in &changes.paths {
            if rule.protects(&self.workspace.place(path)) {
                self.add_team_rule(rule, path, 1, "This file is changed.");
            }
        }
        for Breach { path, side, line } in
            team_content::breaches(rule, &changes.diffs, self.workspace)
        {
            let verb = match side {
                Side::Added => "Adds",
                Side::Removed => "Removes",
            };
            let quoted = team_content::quote(self.policy, self.workspace, path, line);
            self.add_team_rule(
                rule,
                path,
                line.number.unwrap_or(1),
                &format!("{verb} {quoted}."),
            );
        }
    }

    fn placeholder(&mut self, diff: &FileDiff) {
        if let Some(found) = placeholders::find(diff) {
            let lost = text::count(found.lost_lines, "line");
            let message = format!("This comment has taken the place of {lost} of code.");
            self.add_built_in(
                "placeholder",
                &diff.path,
                found.line.number.unwrap_or(1),
                &message,
            );
        }
    }

    fn add_team_rule(&mut self, rule: &TeamRule, path: &Path, line: usize, what: &str) {
        let sentences = [Some(what.to_owned()), rule.reason(), rule.advice()];
        let sentences: Vec<String> = sentences.into_iter().flatten().collect();
        let level = self.policy.level_of(rule);
        self.add(Finding {
            path: self.name(path),
            line,
            rule: rule.id.clone(),
            level,
            fails: self.is_refusal(level) && (rule.is_binding() || self.is_enforcing()),
            message: sentences.join(" "),
        });
    }

    fn add_built_in(&mut self, id: &str, path: &Path, line: usize, message: &str) {
        let level = self.policy.level(id).unwrap_or(Level::Deny);
        self.add(Finding {
            path: self.name(path),
            line,
            rule: id.to_owned(),
            level,
            fails: self.is_refusal(level) && self.is_enforcing(),
            message: message.to_owned(),
        });
    }

    fn add(&mut self, finding: Finding) {
        if finding.level != Level::Off {
            self.findings.push(finding);
        }
    }

    /// Whoever commits has answered what a rule would ask, unless the policy says that nobody is there.
    fn is_refusal(&self, level: Level) -> bool {
        level == Level::Deny || level == Level::Ask && self.policy.unattended
    }

    fn is_enforcing(&self) -> bool {
        self.policy.mode != Mode::Observe && !setup::is_skip_set()
    }

    fn name(&self, path: &Path) -> String {
        let relative = self.workspace.project.relative(path).unwrap_or(path);
        let names: Vec<_> = relative.iter().map(|name| name.to_string_lossy()).collect();
        names.join("/")
    }
}

/// Prints nothing for a clean diff, as befits a git hook.
fn print_text(report: &Report) -> Result<()> {
    for finding in &report.findings {
        let Finding { line, rule, .. } = finding;
        let path = text::excerpt(&finding.path, MAX_PATH_CHARS);
        let severity = if finding.fails { "error" } else { "warning" };
        let label = output::bold(&format!("{severity}[{rule}]"));
        let message = text::excerpt(&finding.message, MAX_MESSAGE_CHARS);
        output::line(format!("{path}:{line}: {label}: {message}"))?;
    }
    Ok(())
}
