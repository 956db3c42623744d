//! Pins what each subcommand prints, plain and as JSON, in `tests/snapshots/subcommands/`.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::lab::{Lab, feed};
use crate::snapshot;

const POLICY: &str = "\
[budget]
calls = 100

[[rule]]
id = 'pnpm-only'
command = 'npm'
why = 'We use pnpm.'
matches = ['npm install']
passes = ['pnpm install']
";

/// A terminal session in a lab, which starts with a subcommand's `--help`.
struct Terminal {
    lab: Lab,
    subcommand: &'static str,
    text: String,
}

impl Terminal {
    fn new(subcommand: &'static str) -> Terminal {
        let mut terminal = Terminal {
            lab: Lab::with_policy(POLICY),
            subcommand,
            text: String::new(),
        };
        terminal.run("--help");
        terminal
    }

    /// After a session with a note, refusals, a snapshot and a stop.
    fn after_a_session(subcommand: &'static str) -> Terminal {
        let terminal = Terminal::new(subcommand);
        let lab = &terminal.lab;
        lab.prompt("Tidy up.");
        lab.edit("src/cart.py", "1", "2")
            .run()
            .denies("unread-edit");
        lab.read("src/cart.py").run().silent();
        lab.edit("src/cart.py", "1", "2").run().silent();
        lab.bash("git restore src/cart.py")
            .during(|| drop(lab.git("restore src/cart.py")))
            .run()
            .silent();
        lab.bash("nohup ./serve.sh &").run().notes("background");
        lab.bash("npm install").run().denies("pnpm-only");
        lab.bash("terraform destroy").run().asks("irreversible");
        lab.bash("rm -r notes").run().denies("unsaved-work");
        lab.stop("Done.").silent();
        terminal
    }

    /// Runs the subcommand with these arguments.
    fn run(&mut self, args: &str) -> &mut Terminal {
        self.pipe(args, "")
    }

    fn pipe(&mut self, args: &str, input: &str) -> &mut Terminal {
        let command = format!("{} {args}", self.subcommand);
        let words = shlex::split(&command).unwrap();
        let ran = feed(self.lab.toolrail().args(words), input.as_bytes());
        if !input.is_empty() {
            writeln!(self.text, "< {}", input.trim_end()).unwrap();
        }
        writeln!(self.text, "$ toolrail {}", command.trim()).unwrap();
        self.text += &ran.stdout;
        for line in ran.stderr.lines() {
            writeln!(self.text, "[stderr] {line}").unwrap();
        }
        writeln!(self.text, "[exit {}]\n", ran.code.unwrap()).unwrap();
        self
    }

    fn send(&mut self, event: &str, fields: &Value) -> &mut Terminal {
        let payload = self.lab.payload(event, fields);
        self.pipe("", &payload.to_string())
    }

    fn pin(&self) {
        let name = match self.subcommand {
            "" => "toolrail",
            name => name,
        };
        let text = snapshot::without_paths(&self.text, &self.lab.root);
        snapshot::assert_matches("subcommands", name, &text);
    }
}

fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}})
}

#[test]
fn toolrail() {
    Terminal::new("").run("--version").run("instal").pin();
}

#[test]
fn every_subcommand_is_pinned() {
    let help = Lab::clean().cli(&["--help"]).stdout;
    let (_, list) = help.split_once("Commands:\n").unwrap();
    let (list, _) = list.split_once("\n  help ").unwrap();
    for line in list.lines() {
        let name = line.split_whitespace().next().unwrap();
        let test = format!("fn {}()", name.replace('-', "_"));
        assert!(include_str!("subcommands.rs").contains(&test), "add {test}");
    }
}

#[test]
fn pre_tool_use() {
    Terminal::new("pre-tool-use")
        .send("PreToolUse", &bash("ls"))
        .send("PreToolUse", &bash("nohup ./serve.sh &"))
        .send("PreToolUse", &bash("terraform destroy"))
        .send("PreToolUse", &bash("npm install"))
        .pipe("--dry-run", &bash("cat README.md").to_string())
        .pipe("", "{")
        .run("--host nowhere")
        .pin();
}

#[test]
fn post_tool_use() {
    let mut result = bash("./settings");
    result["tool_response"] = json!({"stdout": "postgres://app:s3cr3t-pa55word@db", "stderr": ""});
    Terminal::new("post-tool-use")
        .send("PostToolUse", &result)
        .pipe("", "[]")
        .pin();
}

#[test]
fn stop() {
    let mut terminal = Terminal::new("stop");
    let policy = "[[require]]\nbefore = 'stop'\nrun = 'pytest'\nchanged = []\nrounds = 1";
    terminal.lab.put(".toolrail.toml", policy);
    let answer = json!({"last_assistant_message": "Done."});
    terminal.send("Stop", &answer).send("Stop", &answer).pin();
}

#[test]
fn session() {
    Terminal::new("session")
        .send("SessionStart", &json!({"source": "startup"}))
        .send("UserPromptSubmit", &json!({"prompt": "Tidy up."}))
        .pin();
}

#[test]
fn install() {
    Terminal::new("install")
        .run("--host claude-code --dry-run")
        .run("--host codex --shared --dry-run")
        .run("--host claude-code --host codex")
        .run("--host claude-code")
        .run("--user --host claude-code,copilot")
        .run("--user --host strands")
        .pin();
}

#[test]
fn uninstall() {
    let mut terminal = Terminal::new("uninstall");
    terminal
        .lab
        .cli(&["install", "--host", "claude-code"])
        .exits(0);
    terminal.run("--dry-run").run("").run("").pin();
}

#[test]
fn doctor() {
    let mut terminal = Terminal::new("doctor");
    terminal.run("--host claude-code");
    terminal
        .lab
        .cli(&["install", "--host", "claude-code"])
        .exits(0);
    terminal
        .run("--host claude-code")
        .run("--host claude-code --json")
        .pin();
}

#[test]
fn init() {
    let mut terminal = Terminal::new("init");
    terminal.run("");
    std::fs::remove_file(terminal.lab.path(".toolrail.toml")).unwrap();
    terminal
        .lab
        .put("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    terminal.lab.put("pnpm-lock.yaml", "");
    terminal.run("--dry-run").run("--preset research").pin();
}

/// The scripts themselves are clap's work, and follow from the help texts.
#[test]
fn completions() {
    Terminal::new("completions").run("nowhere").pin();
}

#[test]
fn check() {
    let mut terminal = Terminal::new("check");
    terminal.lab.put("paper.pdf", "%PDF-1.4\n");
    terminal
        .run("'head -3 README.md | tee -a /tmp/log'")
        .run("'test -d dist || cp README.md copy.md; mv copy.md docs; chmod +x $FILE'")
        .run("'ssh web rm notes.txt; curl example.com; psql -c \"SELECT 1\"; echo $PATH'")
        .run("'git add . && git commit -m x && git switch topic && git push'")
        .run("'rm -r dist'")
        .run("'cat paper.pdf'")
        .run("'git reset --hard'")
        .run("--json 'git reset --hard'")
        .run("--json ls")
        .pin();
}

/// `--all` is docs/rules.md, which has a test of its own.
#[test]
fn explain() {
    Terminal::new("explain")
        .run("")
        .run("budget")
        .run("budget --json")
        .run("pnpm-only")
        .run("pnpm-only --json")
        .run("repaet")
        .pin();
}

#[test]
fn test() {
    let mut terminal = Terminal::new("test");
    terminal.run("").run("--json");
    let faulty = "[files]\ndeny_read = ['nowhere/']\n[[rule]]\nid = 'a'\ncommand = 'npm'\nmatches = ['yarn']";
    terminal.lab.put(".toolrail.toml", faulty);
    terminal.run("").run("--json").pin();
}

/// `--schema` is docs/toolrail.schema.json, which has a test of its own.
#[test]
fn config() {
    Terminal::new("config")
        .run("")
        .run("--profile review --json")
        .run("--profile nowhere")
        .pin();
}

#[test]
fn allow() {
    Terminal::after_a_session("allow")
        .run("")
        .run("1")
        .run("99")
        .pin();
}

#[test]
fn pause() {
    Terminal::new("pause").run("").run("2h").run("soon").pin();
}

#[test]
fn resume() {
    let mut terminal = Terminal::new("resume");
    terminal.run("");
    terminal.lab.cli(&["pause"]).exits(0);
    terminal.run("").pin();
}

#[test]
fn undo() {
    Terminal::after_a_session("undo")
        .run("--list")
        .run("--list --json")
        .run("--dry-run")
        .run("--turn --dry-run --json")
        .run("--path README.md")
        .run("")
        .run("99")
        .pin();
}

#[test]
fn changes() {
    let mut terminal = Terminal::new("changes");
    terminal.run("");
    let lab = &terminal.lab;
    lab.prompt("Add a discount.");
    lab.write("src/discount.py", "RATE = 5\n").run().silent();
    lab.user_writes("README.md", "# Shop\n");
    lab.prompt("Tidy up.");
    lab.bash("git mv docs/guide.md docs/manual.md")
        .during(|| drop(lab.git("mv docs/guide.md docs/manual.md")))
        .run()
        .silent();
    let reset = lab.bash("./reset.sh").during(|| {
        lab.git("restore src/wip.py");
        lab.put(".env", "API_TOKEN=\n");
    });
    reset.run().notes("lost-work");
    terminal
        .run("")
        .run("--turn --diff")
        .run("--json")
        .run("--turn --session")
        .pin();
}

#[test]
fn reset() {
    Terminal::after_a_session("reset")
        .run("nobody")
        .run("")
        .run("--all")
        .pin();
}

#[test]
fn replay() {
    let mut terminal = Terminal::new("replay");
    let mut payloads = String::new();
    for command in ["cat README.md", "npm install", "git reset --hard"] {
        writeln!(payloads, "{}", bash(command)).unwrap();
    }
    terminal.lab.put("calls.jsonl", payloads);
    terminal
        .lab
        .put("looser.toml", "[rules]\nunsaved-work = 'note'");
    terminal
        .run("calls.jsonl")
        .run("calls.jsonl --json")
        .run("calls.jsonl --no-disk --show none")
        .run("calls.jsonl --against looser.toml")
        .run("absent.jsonl")
        .pin();
}

#[test]
fn log() {
    Terminal::after_a_session("log")
        .run("")
        .run("--refused")
        .run("--json -n 3")
        .run("--rule repeat")
        .pin();
}

#[test]
fn stats() {
    Terminal::after_a_session("stats")
        .run("")
        .run("--json")
        .pin();
}

/// Of the page, only the data is pinned; tests/live/report.py looks at the rest in a browser.
#[test]
fn report() {
    let mut terminal = Terminal::after_a_session("report");
    terminal.run("");
    let page = terminal.lab.text("toolrail-report.html");
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    let (data, _) = data.split_once("</script>").unwrap();
    let data: Value = serde_json::from_str(data).unwrap();
    writeln!(terminal.text, "{data:#}").unwrap();
    terminal.pin();
}
