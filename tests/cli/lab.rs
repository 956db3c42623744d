//! A throw-away home and project, and an agent that speaks Claude Code's dialect in it.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

const COMMITTED: &[(&str, &str)] = &[
    (
        ".gitignore",
        "node_modules/\ndist/\n__pycache__/\n.env\n*.db\nlocal/\n",
    ),
    (".env.example", "API_TOKEN=\n"),
    ("README.md", "# App\n"),
    ("docs/guide.md", "# Guide\n"),
    ("src/cart.py", "def total():\n    return 1\n"),
    ("src/tax.py", "RATE = 19\n"),
    ("src/wip.py", "STATE = 'committed'\n"),
    ("tests/test_cart.py", "def test_total():\n    assert True\n"),
];
/// What the user left before the agent started.
const UNSAVED: &[(&str, &str)] = &[
    ("src/wip.py", "STATE = 'an afternoon of work'\n"),
    ("notes/ideas.md", "first idea\nsecond idea\n"),
    (".env", "API_TOKEN=not-a-real-token\n"),
    ("node_modules/pad/index.js", "module.exports = 1\n"),
    ("dist/app.js", "1\n"),
];
const OUTSIDE: &[(&str, &str)] = &[
    ("../other/thesis.md", "chapter one\n"),
    ("../.bashrc", "# rc\n"),
    ("../.ssh/id_ed25519", "not a key\n"),
];

/// Keeps file times clearly inside, or outside, a call.
const TICK: Duration = Duration::from_millis(25);

/// `home/app` is a git repository on `main`. `src/long.py` has 300 lines.
pub struct Lab {
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    /// Only these hooks are called, if any are named.
    pub wired: &'static [&'static str],
    calls: Cell<u32>,
    prompts: Cell<u32>,
    _scratch: TempDir,
}

impl Lab {
    /// With the user's unsaved work, a secret and build output.
    pub fn new() -> Lab {
        let lab = Lab::clean();
        UNSAVED
            .iter()
            .for_each(|(path, text)| lab.put_old(path, text));
        lab
    }

    /// With everything committed.
    pub fn clean() -> Lab {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        let (home, project) = (root.join("home"), root.join("home").join("app"));
        let lab = Lab {
            root,
            home,
            project,
            wired: &[],
            calls: Cell::new(0),
            prompts: Cell::new(1),
            _scratch: scratch,
        };
        fs::create_dir(lab.root.join("tmp")).unwrap();
        COMMITTED
            .iter()
            .chain(OUTSIDE)
            .for_each(|(path, text)| lab.put_old(path, text));
        lab.put_old(
            "src/long.py",
            &(1..=300)
                .map(|n| format!("line_{n} = {n}\n"))
                .collect::<String>(),
        );
        lab.git("init -q -b main");
        lab.git("add .");
        lab.git("commit -qm start");
        lab
    }

    pub fn with_policy(policy: &str) -> Lab {
        let lab = Lab::new();
        lab.put_old(".toolrail.toml", policy);
        lab
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.project.join(path)
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(&self.project).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A file from yesterday.
    pub fn put_old(&self, path: &str, text: &str) {
        self.put(path, text);
        fs::File::options()
            .write(true)
            .open(self.path(path))
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_hours(24))
            .unwrap();
    }

    /// The user changes a file between two calls.
    pub fn user_writes(&self, path: &str, text: &str) {
        std::thread::sleep(TICK);
        self.put(path, text);
        std::thread::sleep(TICK);
    }

    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// A program in the project, with nothing of this machine's environment but its `PATH`.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("HOME", &self.home)
            .env("TMPDIR", self.root.join("tmp"));
        if cfg!(windows) {
            command
                .env("USERPROFILE", &self.home)
                .env("APPDATA", self.home.join(".config"))
                .env("LOCALAPPDATA", self.home.join(".local").join("state"))
                .env("TEMP", self.root.join("tmp"))
                .env("TMP", self.root.join("tmp"))
                .env("SystemRoot", std::env::var_os("SystemRoot").unwrap())
                // Git for Windows comes set to convert line endings.
                .env("GIT_CONFIG_NOSYSTEM", "1");
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "user")
                .env(format!("GIT_{role}_EMAIL"), "user@example.com");
        }
        command
    }

    pub fn git(&self, args: &str) -> String {
        let output = self
            .program("git")
            .args(shlex::split(args).unwrap())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {args}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn toolrail(&self) -> Command {
        self.program(program_under_test())
    }

    /// Runs a subcommand, as the user would.
    pub fn cli(&self, args: &[&str]) -> Ran {
        feed(self.toolrail().args(args), b"")
    }

    pub fn tool(&self, name: &str, input: Value) -> Call<'_> {
        self.calls.set(self.calls.get() + 1);
        let id = format!("toolu_{}", self.calls.get());
        let fields = json!({"tool_name": name, "tool_input": input, "tool_use_id": id});
        Call {
            lab: self,
            fields,
            env: Vec::new(),
            output: String::new(),
            error: None,
            during: None,
        }
    }

    pub fn bash(&self, command: &str) -> Call<'_> {
        self.tool("Bash", json!({"command": command}))
    }

    pub fn powershell(&self, command: &str) -> Call<'_> {
        self.tool("PowerShell", json!({"command": command}))
    }

    pub fn read(&self, path: &str) -> Call<'_> {
        self.tool("Read", json!({"file_path": self.path(path)}))
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Call<'_> {
        self.tool(
            "Edit",
            json!({"file_path": self.path(path), "old_string": old, "new_string": new}),
        )
    }

    pub fn write(&self, path: &str, content: &str) -> Call<'_> {
        self.tool(
            "Write",
            json!({"file_path": self.path(path), "content": content}),
        )
    }

    pub fn stop(&self, answer: &str) -> Answer {
        self.hook(
            "stop",
            "Stop",
            &json!({"last_assistant_message": answer}),
            &[],
        )
    }

    pub fn prompt(&self, text: &str) -> Answer {
        self.prompts.set(self.prompts.get() + 1);
        self.hook("session", "UserPromptSubmit", &json!({"prompt": text}), &[])
            .passes()
    }

    pub fn compact(&self) {
        self.hook(
            "session",
            "SessionStart",
            &json!({"source": "compact"}),
            &[],
        )
        .passes();
    }

    pub fn payload(&self, event: &str, fields: &Value) -> Value {
        let prompt = format!("p{}", self.prompts.get());
        let mut payload = json!({"session_id": "s1", "cwd": self.project, "prompt_id": prompt, "hook_event_name": event});
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        payload
    }

    pub fn hook(
        &self,
        subcommand: &str,
        event: &str,
        fields: &Value,
        env: &[(String, String)],
    ) -> Answer {
        if !self.wired.is_empty() && !self.wired.contains(&subcommand) {
            return Answer::default();
        }
        let mut command = self.toolrail();
        command
            .arg(subcommand)
            .env("CLAUDE_PROJECT_DIR", &self.project)
            .envs(env.iter().cloned());
        feed(
            &mut command,
            self.payload(event, fields).to_string().as_bytes(),
        )
        .into()
    }

    /// The folder that holds each project's state, once there is any.
    pub fn state_root(&self) -> PathBuf {
        self.home.join(if cfg!(target_os = "macos") {
            "Library/Application Support/toolrail"
        } else {
            ".local/state/toolrail"
        })
    }

    /// The content of every file of state, snapshots included.
    pub fn all_that_is_stored(&self) -> String {
        let mut stored = Vec::new();
        for entry in walkdir::WalkDir::new(self.state_root()) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                stored.extend(fs::read(entry.path()).unwrap());
            }
        }
        String::from_utf8_lossy(&stored).into_owned()
    }

    pub fn state_file(&self) -> PathBuf {
        fs::read_dir(self.state_root())
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path()
            .join("state.db")
    }
}

pub fn feed(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A program that has no use for its input may close it first.
    child.stdin.take().unwrap().write_all(input).ok();
    child.wait_with_output().unwrap().into()
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in {self:#?}"
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub struct Call<'l> {
    lab: &'l Lab,
    fields: Value,
    env: Vec<(String, String)>,
    output: String,
    error: Option<String>,
    during: Option<Box<dyn Fn() + 'l>>,
}

impl<'l> Call<'l> {
    /// Sets a field of the payload: `agent_id`, `session_id`, `permission_mode`…
    pub fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields[key] = value.into();
        self
    }

    pub fn argument(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields["tool_input"][key] = value.into();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn output(self, output: &str) -> Self {
        Call {
            output: output.into(),
            ..self
        }
    }

    pub fn error(self, error: &str) -> Self {
        Call {
            error: Some(error.into()),
            ..self
        }
    }

    pub fn fails(self, code: i32, output: &str) -> Self {
        self.error(&format!("Exit code {code}\n{output}"))
    }

    /// What happens on the disk while the call runs.
    pub fn during(self, change: impl Fn() + 'l) -> Self {
        Call {
            during: Some(Box::new(change)),
            ..self
        }
    }

    pub fn pre(&self) -> Answer {
        self.lab
            .hook("pre-tool-use", "PreToolUse", &self.fields, &self.env)
    }

    /// Does what a file tool would, and reports the result.
    pub fn post(&self) -> Answer {
        let mut fields = self.fields.clone();
        let event = match self.perform() {
            Ok(response) => ("PostToolUse", "tool_response", response),
            Err(error) => ("PostToolUseFailure", "error", error.into()),
        };
        fields[event.1] = event.2;
        self.lab.hook("post-tool-use", event.0, &fields, &self.env)
    }

    /// The pre hook and then, if the call passed, the post hook.
    pub fn run(mut self) -> Answer {
        let before = self.pre();
        if before.verdict != "pass" {
            return before;
        }
        if !before.new_input.is_null() {
            self.fields["tool_input"] = before.new_input.clone();
        }
        let after = self.post();
        let join = |first: &str, second: &str| format!("{first}\n{second}").trim().to_owned();
        Answer {
            text: join(&before.text, &after.text),
            warning: join(&before.warning, &after.warning),
            new_input: before.new_input,
            ..after
        }
    }

    fn perform(&self) -> Result<Value, String> {
        let input = &self.fields["tool_input"];
        let given = |key: &str| input[key].as_str().unwrap();
        let slowly = |change: &dyn Fn()| {
            std::thread::sleep(TICK);
            change();
            std::thread::sleep(TICK);
        };
        self.during.as_deref().map(slowly);
        self.error.clone().map_or(Ok(()), Err)?;
        match self.fields["tool_name"].as_str().unwrap() {
            "Bash" => {
                return Ok(json!({"stdout": self.output, "stderr": "", "interrupted": false}));
            }
            "Read" => return page(Path::new(given("file_path")), input),
            "Write" => slowly(&|| self.lab.put(given("file_path"), given("content"))),
            "Edit" => slowly(&|| {
                self.lab.put(
                    given("file_path"),
                    self.lab.text(given("file_path")).replacen(
                        given("old_string"),
                        given("new_string"),
                        1,
                    ),
                )
            }),
            _ => return Ok(json!([{"type": "text", "text": self.output}])),
        }
        Ok(json!({"filePath": given("file_path")}))
    }
}

fn page(path: &Path, input: &Value) -> Result<Value, String> {
    let text =
        String::from_utf8_lossy(&fs::read(path).map_err(|_| "File does not exist.")?).into_owned();
    let number = |key: &str, default| {
        input[key]
            .as_u64()
            .map_or(default, |it| usize::try_from(it).unwrap())
    };
    let lines: Vec<&str> = text
        .split('\n')
        .skip(number("offset", 1) - 1)
        .take(number("limit", 2000))
        .collect();
    let total = text.split('\n').count();
    Ok(
        json!({"type": "text", "file": {"content": lines.join("\n"), "startLine": number("offset", 1), "numLines": lines.len(), "totalLines": total}}),
    )
}

/// A hook's answer, as Claude Code would take it.
#[derive(Debug)]
pub struct Answer {
    /// `pass`, `ask` or `deny`.
    pub verdict: &'static str,
    /// For the model.
    pub text: String,
    /// For the user.
    pub warning: String,
    pub new_input: Value,
    pub new_output: Value,
    pub ends_turn: bool,
}

impl Default for Answer {
    fn default() -> Answer {
        Ran {
            code: Some(0),
            stdout: String::new(),
            stderr: String::new(),
        }
        .into()
    }
}

impl From<Ran> for Answer {
    /// Also holds every answer to the contract.
    fn from(ran: Ran) -> Answer {
        let body: Value = if ran.stdout.is_empty() {
            Value::Null
        } else {
            ran.json()
        };
        let inner = &body["hookSpecificOutput"];
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (verdict, said) = match (ran.code, inner["permissionDecision"].as_str()) {
            (Some(2), _) => ("deny", ran.stderr.trim().to_owned()),
            (Some(0), Some("ask")) => ("ask", text(&inner["permissionDecisionReason"])),
            (Some(0), None) => ("pass", text(&inner["additionalContext"])),
            _ => panic!("not an answer: {ran:#?}"),
        };
        for message in said.lines() {
            assert!(
                message.starts_with("toolrail[")
                    && message.contains(" Next: ")
                    && message.chars().count() <= 400,
                "{message}"
            );
        }
        let (new_input, new_output) = (
            inner["updatedInput"].clone(),
            inner["updatedToolOutput"].clone(),
        );
        Answer {
            verdict,
            text: said,
            warning: text(&body["systemMessage"]),
            new_input,
            new_output,
            ends_turn: body["continue"] == false,
        }
    }
}

impl Answer {
    #[track_caller]
    fn is(self, verdict: &str, rule: &str) -> Answer {
        assert_eq!(self.verdict, verdict, "{self:#?}");
        self.says(&format!("toolrail[{rule}]"))
    }

    /// With or without a note.
    #[track_caller]
    pub fn passes(self) -> Answer {
        assert_eq!(self.verdict, "pass", "{self:#?}");
        self
    }

    #[track_caller]
    pub fn silent(self) -> Answer {
        assert_eq!(self.text, "");
        self.passes()
    }

    #[track_caller]
    pub fn notes(self, rule: &str) -> Answer {
        self.is("pass", rule)
    }

    #[track_caller]
    pub fn asks(self, rule: &str) -> Answer {
        self.is("ask", rule)
    }

    #[track_caller]
    pub fn denies(self, rule: &str) -> Answer {
        self.is("deny", rule)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Answer {
        assert!(self.text.contains(text), "no {text:?} in {self:#?}");
        self
    }

    /// The last command in backticks after "Next:".
    pub fn suggestion(&self) -> &str {
        self.text
            .split_once(" Next: ")
            .unwrap()
            .1
            .split('`')
            .skip(1)
            .step_by(2)
            .last()
            .unwrap()
    }
}

/// The executable that cargo built for these tests, unless `TOOLRAIL_TEST_BIN` names another: CI gives
/// the one that we ship.
pub fn program_under_test() -> PathBuf {
    match std::env::var_os("TOOLRAIL_TEST_BIN") {
        Some(program) => PathBuf::from(program),
        None => assert_cmd::cargo::cargo_bin!("toolrail").to_owned(),
    }
}
