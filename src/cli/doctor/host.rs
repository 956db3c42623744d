//! Examines one host: which of its settings files hold our hooks, and whether those would run.
//!
//! The host itself is never started. What would make it skip a hook is known to its
//! [`Host::obstacles`], and each hook is tried by `trial`.

use std::path::Path;

use anyhow::Result;

use super::report::HostReport;
use super::trial::{self, TrialResult};
use crate::cli::lasting::{self, Program, Stay};
use crate::cli::place::Place;
use crate::hosts::Host;
use crate::hosts::plugin::Plugin;
use crate::hosts::settings::{self, Entry};
use crate::model::{Hook, HookSource};
use crate::util::text;
use crate::workspace::trust;

/// The matchers that leave no tool out.
const MATCH_ALL: &[&str] = &["", "*", ".*"];

/// The most characters for a list of hooks in a note.
const HOOK_LIST_LENGTH: usize = 80;

const PLUGIN_ID_LENGTH: usize = 60;

pub fn examine(host: &dyn Host, place: &Place) -> Result<HostReport> {
    let mut examination = Examination {
        host,
        place,
        wired_hooks: Vec::new(),
        source: HookSource::Project,
        report: HostReport {
            host: host.name(),
            title: host.wiring().title,
            ..HostReport::default()
        },
    };
    for file in host.wiring().files() {
        examination.check_file(file)?;
    }
    examination.check_plugin()?;
    examination.check_worktrees();
    examination.check_for_missing_hooks();
    Ok(examination.report)
}

struct Examination<'a> {
    host: &'a dyn Host,
    place: &'a Place,
    /// The hooks that have an entry in any of the files checked so far.
    wired_hooks: Vec<Hook>,
    /// The installation to which the latest of those entries belongs.
    source: HookSource,
    report: HostReport,
}

impl Examination<'_> {
    fn check_file(&mut self, file: &str) -> Result<()> {
        let wiring = self.host.wiring();
        let site = self.place.site();
        let Some(path) = site.locate(wiring, file) else {
            return Ok(());
        };
        let shown_path = self.place.show(&path);
        // In the home directory, a project's file and the user's are one and the same.
        if self.report.files.contains(&shown_path) {
            return Ok(());
        }
        if let Err(link) = trust::check_links(site.project, &path) {
            self.report.files.push(shown_path);
            self.report.problems.push(link.to_string());
            return Ok(());
        }

        let text = site.read(wiring, file);
        let mut entries = settings::entries(&text);
        entries.retain(|entry| entry.hook().is_some());
        let syntax_error = settings::syntax_error(&wiring.format, &text);
        // A file that does not parse shows no entries, but its text tells that it was wired.
        let was_wired = syntax_error.is_some() && text.contains(Hook::Pre.subcommand());
        if entries.is_empty() && !was_wired {
            return Ok(());
        }

        if let Some(error) = syntax_error {
            let problem = format!("the host cannot read {shown_path}: {error}");
            self.report.problems.push(problem);
        }
        self.report.files.push(shown_path);
        for obstacle in self.host.obstacles(&site, &path, &entries) {
            self.report.add_problem(obstacle);
        }
        for entry in &entries {
            self.check_entry(entry, &path)?;
        }
        Ok(())
    }

    fn check_entry(&mut self, entry: &Entry, file: &Path) -> Result<()> {
        let Some(hook) = entry.hook() else {
            return Ok(());
        };
        self.wired_hooks.push(hook);
        self.source = entry.source();
        if hook == Hook::Pre {
            self.check_program(entry);
        }
        if let Some(matcher) = &entry.matcher
            && !MATCH_ALL.contains(&matcher.as_str())
        {
            let note = format!("{} runs only for tools that match `{matcher}`", entry.event);
            self.report.notes.push(note);
        }
        let result = trial::run(self.host, entry, hook, file, &self.place.project)?;
        self.count(result);
        Ok(())
    }

    fn check_plugin(&mut self) -> Result<()> {
        let site = self.place.site();
        let Some(plugin) = Plugin::find(self.host, &site) else {
            return Ok(());
        };
        // A repository may have written the id.
        let name = format!("the plugin {}", text::excerpt(&plugin.id, PLUGIN_ID_LENGTH));
        if !plugin.is_enabled {
            self.report.disabled_plugin =
                Some(format!("{name} is disabled in {}", plugin.decided_in));
            return Ok(());
        }

        self.source = HookSource::Plugin;
        let file = plugin.hooks_file().unwrap_or_default();
        let entries = settings::entries(&settings::read(&file).unwrap_or_default());
        let Some(root) = plugin.root.filter(|_| !entries.is_empty()) else {
            let remedy = trial::install_again(self.host, self.source);
            self.report.files.push(plugin.decided_in.to_owned());
            self.report
                .add_problem(format!("{name} is enabled, but not installed; {remedy}"));
            return Ok(());
        };
        self.report.files.push(name);
        for obstacle in self.host.obstacles(&site, &file, &entries) {
            self.report.add_problem(obstacle);
        }
        for entry in &entries {
            let Some(hook) = entry.hook() else { continue };
            self.wired_hooks.push(hook);
            self.count(trial::run_in_plugin(
                self.host,
                entry,
                hook,
                &root,
                site.project,
            )?);
        }
        Ok(())
    }

    fn count(&mut self, result: TrialResult) {
        let report = &mut self.report;
        match result {
            TrialResult::Answered => report.working += 1,
            TrialResult::RefusedProbe(message) => {
                report.working += 1;
                report.refusal = Some(message);
            }
            TrialResult::Problem(problem) => report.add_problem(problem),
        }
    }

    /// Notes an executable that works today, but that may vanish or has missed an upgrade.
    fn check_program(&mut self, entry: &Entry) {
        let Some(path) = entry
            .program()
            .filter(|path| path.is_absolute() && path.exists())
        else {
            return;
        };
        let fault = if lasting::stay_of(&path) != Stay::Lasting {
            "is in a place that may not last"
        } else if Program::find().is_ok_and(|this| this.path == path && this.needs_copying()) {
            "is a copy of another version"
        } else {
            return;
        };
        let path = self.place.show(&path);
        let remedy = trial::install_again(self.host, entry.source());
        self.report.notes.push(format!("{path} {fault}; {remedy}"));
    }

    /// An unguarded work tree is a problem if we are in it, and otherwise a note.
    fn check_worktrees(&mut self) {
        for worktree in self.place.unguarded_worktrees(self.host) {
            if worktree.path == self.place.project {
                self.report.problems.push(worktree.message);
                self.report.is_unguarded_worktree = true;
            } else {
                self.report.notes.push(worktree.message);
            }
        }
    }

    fn check_for_missing_hooks(&mut self) {
        let remedy = trial::install_again(self.host, self.source);
        if !self.wired_hooks.contains(&Hook::Pre) {
            let problem = format!("nothing runs before a tool call; {remedy}");
            self.report.problems.push(problem);
            return;
        }
        let missing: Vec<&str> = Hook::ALL
            .into_iter()
            .filter(|hook| !self.wired_hooks.contains(hook))
            .map(Hook::subcommand)
            .collect();
        if !missing.is_empty() {
            let missing = text::list(&missing, HOOK_LIST_LENGTH);
            let note = format!("some rules stand down without {missing}; {remedy}");
            self.report.notes.push(note);
        }
    }
}
