//! Has the engine judge the steps of a replay.
//!
//! Each step is played on a [`Stage`]: a workspace, and a scratch state that nothing outlives. A
//! payload is judged against its project's disk, if that still exists. A past conversation is
//! judged without a disk, because its files have changed since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use crate::cli::setup::Setup;
use crate::engine::{Engine, Judgement, Mode, ParsedCall};
use crate::model::{Event, EventKind};
use crate::policy::{self, Policy, PolicyError};
use crate::state::State;
use crate::transcripts::{History, Step};
use crate::util::{Platform, paths};
use crate::workspace::Workspace;

/// Stands for the project when a log names no folder and we are not in a project ourselves. The
/// folder that we happen to be in would not do, since it may be a home or a system tree.
const UNNAMED_PROJECT: &str = "/project";
/// Stands in for the home directory of a Windows session whose project lies elsewhere.
const UNNAMED_WINDOWS_HOME: &str = "C:/Users/user";

/// How steps are judged.
#[derive(Clone, Default)]
pub struct Options {
    /// A policy file to use in place of the project's own.
    pub policy: Option<PathBuf>,
    /// Payloads start from a copy of the project's real state, and not from an empty one.
    pub live_state: bool,
    /// Payloads are judged without the disk, as past conversations are.
    pub no_disk: bool,
}

/// Where the steps of one project, or of one past conversation, are played.
pub struct Stage {
    pub setup: Setup,
    pub state: State,
}

/// The result of playing one step.
pub struct Played {
    pub judgement: Judgement,
    pub stage: Rc<Stage>,
}

/// Plays steps in order, and keeps the stages and policies that they need.
pub struct Player {
    options: Options,
    /// The project in which the replay was started.
    here: Setup,
    policies: HashMap<PolicyKey, Result<Policy, PolicyError>>,
    /// The stages of payloads, by the folder in which the host started. Several may share one.
    project_stages: HashMap<PathBuf, Rc<Stage>>,
    /// Conversations come one after another and share nothing, so only the latest is kept.
    conversation: Option<ConversationStage>,
    /// The latest call, in case the next step is its result.
    previous: Option<ParsedCall>,
}

/// What a policy depends on. A subagent's type may choose a profile.
#[derive(PartialEq, Eq, Hash)]
struct PolicyKey {
    project: PathBuf,
    agent_type: Option<String>,
}

struct ConversationStage {
    history: Rc<History>,
    stage: Rc<Stage>,
}

impl Player {
    /// Fails if `options` name a policy that does not load.
    pub fn new(options: Options) -> Result<Player> {
        let here = Setup::here()?;
        if options.policy.is_some()
            && let Err(error) = here.with_sources(options.policy.clone(), None, policy::load)
        {
            bail!("{error}");
        }
        Ok(Player {
            options,
            here,
            policies: HashMap::new(),
            project_stages: HashMap::new(),
            conversation: None,
            previous: None,
        })
    }

    /// Judges a step, and records it in its stage's state for the steps that follow.
    pub fn play(&mut self, step: &Step) -> Result<Played> {
        let stage = match &step.history {
            Some(history) => self.conversation_stage(history)?,
            None => self.project_stage(&step.event)?,
        };
        let is_past = step.history.is_some();
        let is_past_result = is_past && matches!(step.event.kind, EventKind::After(..));
        let previous = if is_past_result {
            self.previous.take()
        } else {
            None
        };

        let policy = self.policy(&stage, &step.event);
        // For a payload `broken-policy` is the true verdict, but of a history it would tell nothing.
        if is_past && let Err(error) = policy {
            bail!("{error}");
        }
        let engine = Engine {
            mode: if is_past {
                Mode::Replay { previous }
            } else {
                Mode::DryRun
            },
            ..stage.setup.engine(policy, Some(&stage.state), step.at)
        };
        let mut judgement = engine.judge(&step.event);
        self.previous = Some(ParsedCall {
            fingerprint: judgement.fingerprint,
            effects: Rc::clone(&judgement.effects),
        });
        if let Some(fault) = judgement.fault.take() {
            return Err(fault).context("the replay's scratch state failed");
        }
        Ok(Played { judgement, stage })
    }

    /// A stage without a disk has no policy files, so it takes those of the project that we are in.
    fn policy(&mut self, stage: &Stage, event: &Event) -> &Result<Policy, PolicyError> {
        let setup = if stage.setup.workspace.is_present() {
            &stage.setup
        } else {
            &self.here
        };
        let key = PolicyKey {
            project: setup.workspace.project.root.clone(),
            agent_type: event.agent.as_ref().and_then(|agent| agent.kind.clone()),
        };
        self.policies.entry(key).or_insert_with_key(|key| {
            setup.with_sources(
                self.options.policy.clone(),
                key.agent_type.clone(),
                policy::load,
            )
        })
    }

    fn conversation_stage(&mut self, history: &Rc<History>) -> Result<Rc<Stage>> {
        if let Some(current) = &self.conversation
            && Rc::ptr_eq(&current.history, history)
        {
            return Ok(Rc::clone(&current.stage));
        }
        let stage = Rc::new(Stage {
            setup: self.setup_without_disk(history.root.as_deref()),
            state: State::scratch()?,
        });
        self.conversation = Some(ConversationStage {
            history: Rc::clone(history),
            stage: Rc::clone(&stage),
        });
        Ok(stage)
    }

    fn project_stage(&mut self, event: &Event) -> Result<Rc<Stage>> {
        let start = event.start_dir.as_ref().or(event.cwd.as_ref());
        let start = start.unwrap_or(&self.here.workspace.project.root);
        if let Some(stage) = self.project_stages.get(start) {
            return Ok(Rc::clone(stage));
        }
        let setup = if self.options.no_disk || !start.is_dir() {
            self.setup_without_disk(Some(start))
        } else {
            Setup::at(start)
        };
        let stage = self.shared_or_new_stage(setup)?;
        self.project_stages.insert(start.clone(), Rc::clone(&stage));
        Ok(stage)
    }

    /// Hosts that started in different folders of one project share its state.
    fn shared_or_new_stage(&self, setup: Setup) -> Result<Rc<Stage>> {
        for stage in self.project_stages.values() {
            if stage.setup.workspace.project.root == setup.workspace.project.root {
                return Ok(Rc::clone(stage));
            }
        }
        let state = if self.options.live_state {
            State::copy_of(&setup.location)
                .with_context(|| format!("cannot copy {}", setup.location.file().display()))?
        } else {
            State::scratch()?
        };
        Ok(Rc::new(Stage { setup, state }))
    }

    /// Guesses the project and the home directory of a host that started in `start`.
    fn setup_without_disk(&self, start: Option<&Path>) -> Setup {
        let platform = start.map_or(Platform::HOST, Platform::of_working_dir);
        let start = start.map(|start| platform.parse(start, Path::new("")));
        let root = self.guess_project_root(start.as_deref());
        let home = self.guess_home(platform, &root);
        Setup::of(Workspace::absent(platform, &root, home))
    }

    fn guess_home(&self, platform: Platform, root: &Path) -> Option<PathBuf> {
        let own_home = self.here.workspace.home();
        let above = root
            .ancestors()
            .find(|&dir| Some(dir) == own_home || dir == "/root" || platform.is_usual_home(dir));
        if above.is_none() && platform == Platform::Windows && Platform::HOST != platform {
            return Some(platform.parse(Path::new(UNNAMED_WINDOWS_HOME), root).into());
        }
        above.or(own_home).map(Path::to_owned)
    }

    fn guess_project_root(&self, start: Option<&Path>) -> PathBuf {
        let here = &self.here.workspace.project;
        let is_in_project = is_project_root(&here.root);
        let start = match start {
            Some(start) => start,
            None if is_in_project => &here.root,
            None => Path::new(UNNAMED_PROJECT),
        };
        let mut root = paths::normalize(&here.root.join(start));
        // A host that started in a folder of this project had this project as its own. Going up
        // from its folder keeps the spelling that the log's other paths have.
        if is_in_project && let Some(inside) = here.relative(&root) {
            for _ in 0..inside.iter().count() {
                root.pop();
            }
        }
        root
    }
}

fn is_project_root(dir: &Path) -> bool {
    dir.join(".git").exists() || dir.join(policy::FILE_NAMES[0]).exists()
}
