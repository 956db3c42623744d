//! Reading the layers, and laying one over another.
//!
//! Each file is checked alone, so that an error has a line. They are then merged as TOML, so that a
//! new key needs no code here.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue, Deserializer, ValueDeserializer};

use super::error::{Fault, File};
use super::programs::Program;
use super::suggest::unknown;
use super::{FILE_NAMES, Mode, Policy, PolicyError, TeamRule};
use crate::model::limits;
use crate::util::text;

/// The keys whose lists add up. Any other value is replaced.
const ADDITIVE: &[&str] = &[
    "deny",
    "deny_read",
    "deny_write",
    "secret",
    "program",
    "rule",
    "require",
    "limit",
    "route",
    "arguments",
];

const BUILT_IN_PROFILES: &[(&str, &str)] = &[
    ("ci", "unattended = true"),
    ("plan", "plan_only = true"),
    ("review", include_str!("profiles/review.toml")),
    ("strict", include_str!("profiles/strict.toml")),
];

#[derive(Clone, Debug, Default)]
pub struct Sources<'a> {
    pub user_file: Option<PathBuf>,
    pub project: PathBuf,
    pub home: Option<PathBuf>,
    /// One file in place of the project's two.
    pub instead: Option<PathBuf>,
    /// `TOOLRAIL_PROFILE`, which must exist.
    pub profile: Option<String>,
    /// Chooses the profile of exactly that name, if there is one: a host's own `Plan` agent is not `plan`.
    pub agent_type: Option<String>,
    /// The built-in rules that `[rules]` may name.
    pub rule_ids: &'a [&'a str],
    /// Asked about a policy file that is a link. Without it, every link is followed.
    pub check_link: Option<LinkCheck>,
}

/// The error says why the link at `path` must not be followed.
type LinkCheck = fn(project: &Path, path: &Path) -> Result<(), String>;

/// A file, or one profile in it.
#[derive(Clone)]
pub(super) struct Layer<'a> {
    pub name: String,
    pub table: DeTable<'a>,
}

pub fn load(sources: &Sources) -> Result<Policy, PolicyError> {
    load_and_inspect(sources, |_| {})
}

/// Shows `inspect` the layers in force, earliest first.
pub(super) fn load_and_inspect(
    sources: &Sources,
    inspect: impl FnOnce(&[Layer]),
) -> Result<Policy, PolicyError> {
    let mut faults = Vec::new();
    let files = read_files(sources, &mut faults);
    let parsed = parse_all(&files, sources.rule_ids, &mut faults);
    let (layers, mut alone): (Vec<_>, Vec<_>) = parsed.into_iter().unzip();
    let layers = with_profiles(layers, sources, &mut faults);
    inspect(&layers);
    let mut policy = match alone.pop() {
        _ if layers.is_empty() => Policy::default(),
        Some(mut policy) if layers.len() == 1 => {
            start_trials(&mut policy, std::iter::repeat(true));
            policy
        }
        _ => merge(layers)
            .map_err(|fault| faults.push(fault))
            .unwrap_or_default(),
    };
    policy.profiles.clear();
    anchor_globs(&mut policy, &sources.project);
    match faults.into_iter().next() {
        None => Ok(policy),
        Some(fault) => Err(PolicyError {
            fallback: Box::new(policy),
            fault,
        }),
    }
}

fn read_files(sources: &Sources, faults: &mut Vec<Fault>) -> Vec<File> {
    let project_files = match &sources.instead {
        Some(file) => vec![file.clone()],
        None => FILE_NAMES.map(|name| sources.project.join(name)).into(),
    };
    let mut files = Vec::new();
    for path in sources.user_file.iter().chain(&project_files) {
        let name = || shown(path, sources);
        let is_linked = sources.user_file.as_ref() != Some(path) && path.is_symlink();
        if is_linked
            && let Some(check_link) = sources.check_link
            && let Err(problem) = check_link(&sources.project, path)
        {
            faults.push(Fault::Invalid {
                place: name(),
                problem,
            });
            continue;
        }
        match read(path) {
            Ok(text) => files.push(File {
                name: name(),
                text,
                is_linked,
            }),
            Err(error) if is_absent(path, &error) && sources.instead.as_ref() != Some(path) => {}
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                faults.push(Fault::TooLarge { file: name() });
            }
            Err(error) => faults.push(Fault::Invalid {
                place: name(),
                problem: error.to_string(),
            }),
        }
    }
    files
}

fn read(path: &Path) -> io::Result<String> {
    // Opening a FIFO would wait for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let limit = limits::POLICY_BYTES as u64;
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    fs::File::open(path)?
        .take(limit + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > limits::POLICY_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(text::decode(&bytes).into_owned())
}

/// A sandbox may hide the whole config directory, which is no reason to refuse every call.
fn is_absent(path: &Path, error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
        && fs::symlink_metadata(path).is_err()
}

fn shown(path: &Path, sources: &Sources) -> String {
    if let Ok(relative) = path.strip_prefix(&sources.project) {
        return relative.display().to_string();
    }
    match sources
        .home
        .as_deref()
        .and_then(|home| path.strip_prefix(home).ok())
    {
        Some(relative) => format!("~/{}", relative.display()),
        None => path.display().to_string(),
    }
}

/// Each file as a layer, and as the policy that it would be alone.
fn parse_all<'a>(
    files: &'a [File],
    built_in: &[&str],
    faults: &mut Vec<Fault>,
) -> Vec<(Layer<'a>, Policy)> {
    let mut parsed = Vec::new();
    for file in files {
        match DeTable::parse(&file.text).map(Spanned::into_inner) {
            Ok(table) => parsed.push((file, deserialize(table.clone()), table)),
            Err(error) => faults.push(file.syntax_fault(&error)),
        }
    }
    let valid = parsed
        .iter()
        .filter_map(|(_, policy, _)| policy.as_ref().ok());
    let with_profiles =
        valid.flat_map(|policy| std::iter::once(policy).chain(policy.profiles.values()));
    let team_ids: Vec<String> = with_profiles
        .flat_map(|it| &it.team_rules)
        .map(|rule| rule.id.clone())
        .collect();
    let rule_ids: Vec<&str> = built_in
        .iter()
        .copied()
        .chain(team_ids.iter().map(String::as_str))
        .collect();

    let layer = |(file, policy, mut table): (&File, Result<Policy, _>, DeTable<'a>)| {
        let checked = policy.map_err(|error| file.schema_fault(&error, &table));
        let policy = checked
            .and_then(|policy| check_rules(file, &table, &rule_ids).map(|()| policy))
            .or_else(|fault| {
                faults.push(fault);
                // A slip elsewhere in the file must not lift its locked rules.
                table = table
                    .clone()
                    .into_iter()
                    .filter(|(key, _)| matches!(&**key.get_ref(), "rule" | "on_error"))
                    .collect();
                deserialize(table.clone())
            });
        Some((
            Layer {
                name: file.name.clone(),
                table,
            },
            policy.ok()?,
        ))
    };
    parsed.into_iter().filter_map(layer).collect()
}

fn deserialize(table: DeTable) -> Result<Policy, toml::de::Error> {
    Policy::deserialize(Deserializer::from(Spanned::new(0..0, table)))
}

fn subtable<'a, 'i>(table: &'a DeTable<'i>, key: &str) -> Option<&'a DeTable<'i>> {
    table.get(key)?.get_ref().as_table()
}

/// The items of a list, which may be written as its only item.
pub(super) fn items<'a, 'i>(value: &'a Spanned<DeValue<'i>>) -> &'a [Spanned<DeValue<'i>>] {
    value
        .get_ref()
        .as_array()
        .map_or(std::slice::from_ref(value), |items| items)
}

/// What types cannot say: `[rules]` names real rules, and each `[[rule]]` is about something.
fn check_rules(file: &File, table: &DeTable, rule_ids: &[&str]) -> Result<(), Fault> {
    for key in subtable(table, "rules").into_iter().flat_map(DeTable::keys) {
        let problem = match key.get_ref().as_ref() {
            "catastrophe" => {
                "`rules.catastrophe`: no setting changes this rule; remove the line".into()
            }
            TeamRule::FAMILY => "`rules.team-rule`: name the [[rule]] by its own id".into(),
            id if rule_ids.contains(&id) => continue,
            id => unknown("rule", id, rule_ids),
        };
        return Err(file.fault_at(key.span().start, problem));
    }
    for rule in table.get("rule").map(items).unwrap_or_default() {
        if !["command", "tool", "read", "write", "url"]
            .iter()
            .any(|key| rule.get_ref().get(key).is_some())
        {
            let problem = "a [[rule]] needs one of `command`, `tool`, `read`, `write` and `url`";
            return Err(file.fault_at(rule.span().start, problem.into()));
        }
    }
    check_programs(file, table)?;
    for profile in subtable(table, "profile")
        .into_iter()
        .flat_map(DeTable::values)
    {
        if let Some(nested) = profile.get_ref().get("profile") {
            return Err(file.fault_at(
                nested.span().start,
                "a profile cannot hold another `profile`".into(),
            ));
        }
        profile
            .get_ref()
            .as_table()
            .map_or(Ok(()), |profile| check_rules(file, profile, rule_ids))?;
    }
    Ok(())
}

/// Each `[[program]]` must say something, and must not contradict itself.
fn check_programs(file: &File, table: &DeTable) -> Result<(), Fault> {
    for entry in table.get("program").map(items).unwrap_or_default() {
        let program = Program::deserialize(ValueDeserializer::from(entry.clone()));
        if let Some(problem) = program.ok().as_ref().and_then(Program::contradiction) {
            return Err(file.fault_at(entry.span().start, problem.into()));
        }
    }
    Ok(())
}

/// Adds the session's profile, then the subagent's.
fn with_profiles<'a>(
    mut layers: Vec<Layer<'a>>,
    sources: &Sources,
    faults: &mut Vec<Fault>,
) -> Vec<Layer<'a>> {
    let chosen = sources
        .profile
        .as_deref()
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let (mut below, mut above) = (Vec::new(), Vec::<Layer>::new());
    for name in chosen.into_iter().chain(
        sources
            .agent_type
            .as_deref()
            .filter(|&name| Some(name) != chosen),
    ) {
        let mut profile = profile_layers(name, &layers);
        if profile.is_empty() && Some(name) == chosen {
            let defined = layers
                .iter()
                .filter_map(|layer| subtable(&layer.table, "profile"));
            let mut names: Vec<&str> = defined
                .flat_map(DeTable::keys)
                .map(|key| key.get_ref().as_ref())
                .collect();
            names.extend(BUILT_IN_PROFILES.iter().map(|(name, _)| name));
            let problem = unknown("profile", name, &names);
            faults.push(Fault::Invalid {
                place: "TOOLRAIL_PROFILE".into(),
                problem,
            });
        }
        // `strict` closes what the policy does not list. Laid on top, it would widen a narrower list.
        if name == "strict" {
            below.push(profile.remove(0));
        }
        // A read-only session stays so when it delegates.
        if above
            .iter()
            .rev()
            .find_map(|layer| write_list(&layer.table))
            .is_some_and(<[_]>::is_empty)
        {
            profile
                .iter_mut()
                .for_each(|layer| remove_write_list(&mut layer.table));
        }
        above.append(&mut profile);
    }
    below.append(&mut layers);
    below.append(&mut above);
    below
}

fn write_list<'a, 'i>(table: &'a DeTable<'i>) -> Option<&'a [Spanned<DeValue<'i>>]> {
    subtable(table, "files")?.get("write").map(items)
}

fn remove_write_list(table: &mut DeTable) {
    if let Some(DeValue::Table(files)) = table.get_mut("files").map(Spanned::get_mut) {
        files.remove("write");
    }
}

/// The built-in profile of that name, then what each file adds to it.
fn profile_layers<'a>(name: &str, files: &[Layer<'a>]) -> Vec<Layer<'a>> {
    let built_in = BUILT_IN_PROFILES
        .iter()
        .filter(|(known, _)| *known == name)
        .map(|(_, text)| Layer {
            name: format!("profile {name}"),
            table: DeTable::parse(text)
                .expect("built-in profiles are valid TOML")
                .into_inner(),
        });
    let written = files.iter().filter_map(|file| {
        let table = subtable(subtable(&file.table, "profile")?, name)?.clone();
        Some(Layer {
            name: format!("profile {name} in {}", file.name),
            table,
        })
    });
    built_in.chain(written).collect()
}

fn merge(layers: Vec<Layer>) -> Result<Policy, Fault> {
    let mut merged = DeTable::new();
    // For each team rule, whether the mode was "observe" as of its own layer.
    let mut observed = Vec::new();
    for mut layer in layers {
        layer.table.remove("profile");
        overlay(&mut merged, layer.table);
        let mode = merged
            .get("mode")
            .and_then(|mode| mode.get_ref().as_str()?.trim().parse().ok());
        observed.resize(
            merged.get("rule").map_or(0, |rules| items(rules).len()),
            mode == Some(Mode::Observe),
        );
    }
    let mut policy = deserialize(merged).map_err(|error| Fault::Invalid {
        place: "the merged policy".into(),
        problem: error.message().into(),
    })?;
    start_trials(&mut policy, observed);
    Ok(policy)
}

fn start_trials(policy: &mut Policy, observed: impl IntoIterator<Item = bool>) {
    for (rule, observed) in policy.team_rules.0.iter_mut().zip(observed) {
        rule.on_trial = observed && policy.mode == Mode::Observe;
    }
}

pub(super) fn adds_up(key: &str) -> bool {
    ADDITIVE.contains(&key)
}

fn overlay<'a>(lower: &mut DeTable<'a>, upper: DeTable<'a>) {
    for (key, value) in upper {
        let Some(old) = lower.get_mut(key.get_ref().as_ref()) else {
            lower.insert(key, value);
            continue;
        };
        if adds_up(key.get_ref()) {
            let both: DeArray = items(old).iter().chain(items(&value)).cloned().collect();
            *old.get_mut() = DeValue::Array(both);
            continue;
        }
        match (old.get_mut(), value.into_inner()) {
            (DeValue::Table(old), DeValue::Table(new)) => overlay(old, new),
            (old, new) => *old = new,
        }
    }
}

fn anchor_globs(policy: &mut Policy, project: &Path) {
    for program in &mut policy.programs.0 {
        program.project = project.to_owned();
    }
    let files = &mut policy.files;
    [
        &mut files.deny_read,
        &mut files.deny_write,
        &mut files.secret,
        &mut files.not_secret,
        &mut files.plan,
    ]
    .into_iter()
    .chain(files.read.iter_mut().chain(&mut files.write))
    .chain(
        policy
            .team_rules
            .0
            .iter_mut()
            .flat_map(|rule| [&mut rule.read, &mut rule.write]),
    )
    .chain(
        policy
            .requires
            .0
            .iter_mut()
            .flat_map(|require| &mut require.changed),
    )
    .for_each(|globs| globs.anchor(project));
}
