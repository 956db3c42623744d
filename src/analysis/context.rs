//! All that a rule may look at.
//!
//! A [`Context`] joins three things: the event ([`Case`]), what surrounds it ([`Surroundings`]), and
//! what is remembered ([`Session`]). The engine makes it, and rules only ask it questions.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::asked::Asked;
use super::case::{Case, Consequences, ScriptView};
use super::diffs::{self, FileDiff};
use super::loss::{self, Losses};
use super::script_output;
use super::session::Session;
use super::staging::{self, TakenFile};
use crate::changes::{Caller, Ownership, Precious, Report, Store};
use crate::model::{
    Action, Call, Capabilities, Dialect, Effects, Event, EventKind, Outcome, ScriptReading,
};
use crate::policy::{Place, Policy, PolicyError};
use crate::shell;
use crate::state::{Record, Window};
use crate::util::line_diff::Line;
use crate::util::{Platform, Time, text};
use crate::workspace::{Content, Workspace};

/// About how many characters a list of paths may take in a message.
const LIST_WIDTH: usize = 100;

/// What a rule is given.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    case: &'a Case<'a>,
    surroundings: Surroundings<'a>,
    session: Session<'a>,
    already_refused: bool,
    script_view: Option<&'a ScriptView<'a>>,
}

/// The project, its policy and the time.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub policy: &'a Result<Policy, PolicyError>,
    pub workspace: &'a Workspace,
    pub guarded: &'a Guarded,
    pub now: Time,
}

/// The files that make toolrail work.
pub struct Guarded {
    pub state_dir: Option<PathBuf>,
    /// Every file that may hold our hook entries, for a project and a home.
    pub settings_files: fn(&Path, Option<&Path>) -> Vec<PathBuf>,
    /// Where a host keeps our plugin once it is installed, for a project and a home.
    pub plugin_folder: fn(&Path, Option<&Path>) -> Option<PathBuf>,
    /// Our entries in a settings file, each in a form that changes if the entry does.
    pub entries: fn(&str) -> Vec<String>,
    /// The settings in such a file that switch our hooks off.
    pub off_switches: fn(&str) -> Vec<String>,
    /// Whether the text of a command or a patch may add such a setting.
    pub may_switch_off: fn(&str) -> bool,
}

impl<'a> Context<'a> {
    pub fn new(case: &'a Case<'a>, surroundings: Surroundings<'a>, session: Session<'a>) -> Self {
        Context {
            case,
            surroundings,
            session,
            already_refused: false,
            script_view: None,
        }
    }

    /// The same context for the rules that count, which run after the others have had their say.
    pub fn with_refusal(self, already_refused: bool) -> Self {
        Context {
            already_refused,
            ..self
        }
    }

    /// The same context for a rule that looks inside the project's scripts.
    pub fn with_scripts(self, view: &'a ScriptView<'a>) -> Self {
        Context {
            script_view: Some(view),
            ..self
        }
    }

    /// The same context for when it has turned out that state cannot be written.
    pub fn unable_to_remember(mut self) -> Self {
        self.session.can_remember = false;
        self
    }
}

/// What is happening.
impl<'a> Context<'a> {
    /// The event as the host reported it.
    pub fn event(&self) -> &'a Event {
        self.case.event
    }

    /// The call that the event is about, whether it has run or not.
    pub fn call(&self) -> Option<&'a Call> {
        self.event().call()
    }

    /// The call, if it is about to run.
    pub fn before(&self) -> Option<&'a Call> {
        match &self.event().kind {
            EventKind::Before(call) => Some(call),
            _ => None,
        }
    }

    /// The call and its result, if it has run.
    pub fn after(&self) -> Option<(&'a Call, &'a Outcome)> {
        match &self.event().kind {
            EventKind::After(call, outcome) => Some((call, outcome)),
            _ => None,
        }
    }

    /// Whether a call is about to run, so that it can still be refused.
    pub fn is_before_call(&self) -> bool {
        self.before().is_some()
    }

    /// Whether the main agent wants to finish.
    pub fn is_stop(&self) -> bool {
        matches!(self.event().kind, EventKind::Stop { .. }) && self.event().agent.is_none()
    }

    /// What the main agent says as it wants to finish, if the host tells us.
    pub fn final_answer(&self) -> Option<&'a str> {
        match &self.event().kind {
            EventKind::Stop { answer } if self.is_stop() => answer.as_deref(),
            _ => None,
        }
    }

    /// Whether the call runs a command or code, rather than one of the file tools, say.
    pub fn through_shell(&self) -> bool {
        self.call().is_some_and(|call| match call.action {
            Action::Shell(_) | Action::Code { .. } => true,
            Action::Mcp { .. } | Action::Other => self.effects().runs().next().is_some(),
            _ => false,
        })
    }

    /// The language in which to advise a command: that of the call, or else the host's usual one.
    pub fn dialect(&self) -> Dialect {
        match self.call().map(|call| &call.action) {
            Some(Action::Shell(shell)) => shell.dialect,
            _ if self.host().powershell_on_windows
                && self.workspace().platform() == Platform::Windows =>
            {
                Dialect::PowerShell
            }
            _ => Dialect::default(),
        }
    }

    /// What the call does. It is empty unless the event is about one call.
    pub fn effects(&self) -> &'a Effects {
        self.script_view
            .map_or(&self.case.effects, ScriptView::effects)
    }

    fn consequences(&self) -> &'a Consequences {
        self.script_view
            .map_or(&self.case.consequences, |view| &view.consequences)
    }

    /// The call with the project's scripts that it starts. They are read only before it runs, since it may
    /// change them.
    pub fn scripts(&self) -> Option<&'a ScriptReading> {
        if !self.case.effects.may_start_script || self.lacks_disk() {
            return None;
        }
        let call = self.before()?;
        let programs = &self.policy().programs;
        let read = || shell::read_with_scripts(call, self.cwd(), self.workspace(), programs);
        self.case.scripts.get_or_init(read).as_ref()
    }

    /// What the calls that this event ends have really changed. That is usually one call, at its result.
    pub fn reports(&self) -> &'a [Report] {
        &self.case.reports
    }

    /// Where the call runs, or ran.
    pub fn cwd(&self) -> &'a Path {
        &self.case.cwd
    }

    /// A hash that is equal for the same call in the same directory.
    pub fn fingerprint(&self) -> u64 {
        self.case.fingerprint
    }

    /// Whether another rule refuses the call. Only the rules that count are told.
    pub fn is_already_refused(&self) -> bool {
        self.already_refused
    }
}

/// Where it is happening.
impl<'a> Context<'a> {
    /// What the host can do.
    pub fn host(&self) -> &'a Capabilities {
        self.event().host
    }

    /// The policy in force. If a layer is broken, it is what the others make.
    pub fn policy(&self) -> &'a Policy {
        self.surroundings
            .policy
            .as_ref()
            .unwrap_or_else(|error| &error.fallback)
    }

    /// What is wrong with the policy, if anything.
    pub fn policy_error(&self) -> Option<&'a PolicyError> {
        self.surroundings.policy.as_ref().err()
    }

    /// The project's files and repositories.
    pub fn workspace(&self) -> &'a Workspace {
        self.surroundings.workspace
    }

    /// The files that make toolrail work.
    pub fn guarded(&self) -> &'a Guarded {
        self.surroundings.guarded
    }

    /// The copies that the journal has kept. `None` if the project's state has no place.
    pub fn store(&self) -> Option<Store> {
        self.guarded().state_dir.as_deref().map(Store::beside)
    }

    /// The time of the event.
    pub fn now(&self) -> Time {
        self.surroundings.now
    }

    /// Whether the project's files are absent, as when another machine's transcript is replayed.
    /// A rule that would need them returns `Finding::not_judged()`.
    pub fn lacks_disk(&self) -> bool {
        !self.workspace().is_present()
    }

    /// What the call would destroy. It may run git, but only once for an event.
    pub fn losses(&self) -> &'a Losses {
        self.consequences().losses.get_or_init(|| {
            let mut losses = loss::predict(self.workspace(), self.effects());
            if self.script_view.is_some() {
                let settings_files = self.guarded().settings_files;
                let precious = Precious::new(self.workspace(), self.policy(), settings_files);
                script_output::mark(self.workspace(), &precious, self.effects(), &mut losses);
            }
            losses
        })
    }

    /// The lines that the call about to run would add and remove, in each file whose new text it shows.
    pub fn diffs(&self) -> &'a [FileDiff] {
        if !self.is_before_call() {
            return &[];
        }
        let read = |path: &Path| Some(self.content(path)?.text());
        self.consequences()
            .diffs
            .get_or_init(|| diffs::predict(self.effects(), &read))
    }

    /// The files that the call's `git add` and `git commit` would take. It runs git, once for an event.
    pub fn taken_files(&self) -> &'a [TakenFile] {
        self.consequences()
            .taken_files
            .get_or_init(|| staging::taken_files(self.workspace(), self.effects()))
    }

    /// A regular file's content. The last few are kept for the next rule.
    pub fn content(&self, path: &Path) -> Option<Rc<Content>> {
        self.case.file_content(self.workspace(), path)
    }

    /// A path in the form that the policy's patterns match.
    pub fn place<'p>(&'p self, path: &'p Path) -> Place<'p> {
        self.workspace().place(path)
    }
}

/// What is remembered.
impl<'a> Context<'a> {
    /// The session as it stood before this event.
    pub fn session(&self) -> Session<'a> {
        self.session
    }

    /// A stored record, if there is one and state is available.
    pub fn recall<R: Record>(&self, key: &str) -> Option<R> {
        self.session.memory?.get(key)
    }

    /// The record that is stored about a file.
    pub fn recall_path<R: Record>(&self, path: &Path) -> Option<R> {
        self.recall(&path.to_string_lossy())
    }

    /// What the user asked for in the prompt that began this turn.
    pub fn asked(&self) -> &'a Asked {
        self.case
            .asked
            .get_or_init(|| match self.recall::<Asked>("") {
                Some(asked) if asked.turn == self.session.progress.turn => asked,
                _ => Asked::default(),
            })
    }

    /// Whose work a file or a commit is, as this session sees it.
    pub fn ownership(&self) -> Ownership<'a> {
        let Session {
            memory, progress, ..
        } = self.session;
        let caller = Caller::of(memory, progress);
        Ownership::new(
            self.workspace(),
            memory,
            caller,
            self.now(),
            &self.case.ownership,
        )
    }

    /// When this session's finished calls may have written files.
    pub fn windows(&self) -> &'a [Window] {
        self.case.windows.get_or_init(|| {
            let Some(memory) = self.session.memory else {
                return Vec::new();
            };
            memory
                .state
                .windows(&memory.session, self.session.progress.after_line)
        })
    }
}

/// How to name things in a message.
impl Context<'_> {
    /// A path as a message names it.
    pub fn show(&self, path: &Path) -> String {
        self.workspace().show(path)
    }

    /// A line's place as a message names it: `src/a.py:12`, or the file alone if that is all that is known.
    pub fn show_line(&self, path: &Path, line: &Line) -> String {
        match line.number {
            Some(number) => format!("{}:{number}", self.show(path)),
            None => self.show(path),
        }
    }

    /// Paths as a message lists them: `a, b and 7 more`.
    pub fn show_all<P: AsRef<Path>>(&self, paths: impl IntoIterator<Item = P>) -> String {
        let shown: Vec<String> = paths
            .into_iter()
            .map(|path| self.show(path.as_ref()))
            .collect();
        text::list(&shown, LIST_WIDTH)
    }

    /// A path as a word in a command that runs where this call does.
    pub fn word(&self, path: &Path) -> String {
        let relative = path.strip_prefix(self.cwd()).unwrap_or(path);
        let spelled = self.workspace().platform().with_slashes(relative);
        // A leading dash would make it an option.
        let prefix = if spelled.starts_with('-') { "./" } else { "" };
        self.dialect()
            .quote(&format!("{prefix}{spelled}"))
            .into_owned()
    }
}
