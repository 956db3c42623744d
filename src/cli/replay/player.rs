//! Feeds steps to the engine, each with the disk, the policy and the scratch state that suit it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use crate::cli::setup::Setup;
use crate::engine::{Engine, Judgement};
use crate::model::{Effects, EventKind};
use crate::policy::{self, Policy, PolicyError};
use crate::state::State;
use crate::transcripts::{History, Step};
use crate::util::paths;
use crate::workspace::Workspace;

#[derive(Clone, Default)]
pub struct Options {
    /// In place of the project's own.
    pub policy: Option<PathBuf>,
    pub live_state: bool,
    pub no_disk: bool,
}

/// One project, or one past conversation.
pub struct Stage {
    pub setup: Setup,
    pub state: State,
}

pub struct Player {
    options: Options,
    here: Setup,
    /// By project and type of subagent.
    policies: HashMap<(PathBuf, Option<String>), Result<Policy, PolicyError>>,
    /// By the directory in which the host started. Several may share a stage.
    projects: HashMap<PathBuf, Rc<Stage>>,
    /// Conversations come one after another and share nothing, so only one is kept.
    past: Option<(Rc<History>, Rc<Stage>)>,
    /// See [`Engine::previous`].
    previous: Option<(u64, Rc<Effects>)>,
}

impl Player {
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
            projects: HashMap::new(),
            past: None,
            previous: None,
        })
    }

    pub fn play(&mut self, step: &Step) -> Result<(Judgement, Rc<Stage>)> {
        let stage = match &step.history {
            Some(history) => self.past_stage(history)?,
            None => self.project_stage(step)?,
        };
        let owner = if stage.setup.workspace.is_present() {
            &stage.setup
        } else {
            &self.here
        };
        let kind = step
            .event
            .agent
            .as_ref()
            .and_then(|agent| agent.kind.clone());
        let policy = self
            .policies
            .entry((owner.workspace.project.root.clone(), kind.clone()))
            .or_insert_with(|| owner.with_sources(self.options.policy.clone(), kind, policy::load));
        // For a payload `broken-policy` is the true verdict; of a history it would tell nothing.
        if let (Err(error), Some(_)) = (&policy, &step.history) {
            bail!("{error}");
        }
        let engine = stage.setup.engine(policy, Some(&stage.state), step.at);
        let is_result = step.history.is_some() && matches!(step.event.kind, EventKind::After(..));
        let previous = self.previous.take().filter(|_| is_result);
        let mut judgement = Engine {
            hindsight: step.history.is_some(),
            previous,
            ..engine
        }
        .judge(&step.event);
        self.previous = Some((judgement.fingerprint, Rc::clone(&judgement.effects)));
        judgement
            .fault
            .take()
            .map_or(Ok(()), Err)
            .context("the replay's scratch state failed")?;
        Ok((judgement, stage))
    }

    fn past_stage(&mut self, history: &Rc<History>) -> Result<Rc<Stage>> {
        if let Some((_, stage)) = self
            .past
            .as_ref()
            .filter(|(current, _)| Rc::ptr_eq(current, history))
        {
            return Ok(stage.clone());
        }
        let stage = Rc::new(Stage {
            setup: self.absent(history.root.as_deref()),
            state: State::scratch()?,
        });
        self.past = Some((history.clone(), stage.clone()));
        Ok(stage)
    }

    fn project_stage(&mut self, step: &Step) -> Result<Rc<Stage>> {
        let start = step.event.start_dir.as_ref().or(step.event.cwd.as_ref());
        let start = start.unwrap_or(&self.here.workspace.project.root);
        if let Some(stage) = self.projects.get(start) {
            return Ok(stage.clone());
        }
        let has_disk = !self.options.no_disk && start.is_dir();
        let setup = if has_disk {
            Setup::at(start)
        } else {
            self.absent(Some(start))
        };
        let root = &setup.workspace.project.root;
        let stage = match self
            .projects
            .values()
            .find(|stage| stage.setup.workspace.project.root == *root)
        {
            Some(stage) => stage.clone(),
            None if self.options.live_state => {
                let failure = || format!("cannot copy {}", setup.location.file().display());
                Rc::new(Stage {
                    state: State::copy_of(&setup.location).with_context(failure)?,
                    setup,
                })
            }
            None => Rc::new(Stage {
                setup,
                state: State::scratch()?,
            }),
        };
        self.projects.insert(start.clone(), stage.clone());
        Ok(stage)
    }

    /// A host that started in a folder of this project had this project as its own.
    fn absent(&self, start: Option<&Path>) -> Setup {
        let here = &self.here.workspace;
        let is_project = [".git", policy::FILE_NAMES[0]]
            .iter()
            .any(|name| here.project.root.join(name).exists());
        // Where the log names no folder, the one that we happen to be in may be a home or a system tree.
        let unnamed = Path::new(if is_project { "" } else { "/project" });
        let start = paths::normalize(&here.project.root.join(start.unwrap_or(unnamed)));
        let inside = here.project.relative(&start).filter(|_| is_project);
        let root = start
            .ancestors()
            .nth(inside.map_or(0, |it| it.iter().count()))
            .unwrap_or(&start);
        let is_a_home = |dir: &&Path| {
            Some(*dir) == here.home()
                || *dir == "/root"
                || dir
                    .parent()
                    .is_some_and(|above| above == "/home" || above == "/Users")
        };
        let home = root.ancestors().find(is_a_home).or(here.home());
        Setup::of(Workspace::absent(root, home.map(Path::to_owned)))
    }
}
