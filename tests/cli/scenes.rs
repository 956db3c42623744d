//! Plays steps that are written as data: a rule's examples, and the scenes in `tests/messages/`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::documents::{PAGES, pdf};
use crate::lab::{Answer, Call, Lab, feed};

/// The project that the top of docs/rules.md describes.
pub fn sample_project(policy: &str) -> Lab {
    let lab = Lab::with_policy(policy);
    lab.put_old("paper.pdf", &pdf(&PAGES, ""));
    lab.put("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    lab.put_old("run.bat", "@echo off\r\necho one\r\n");
    lab.git("add paper.pdf logo.png run.bat");
    lab.git("commit -qm samples");
    lab
}

/// A step as `explain --json` gives it, with a few more keys that only the tests use.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Step {
    // What happens: one of these.
    run: Option<String>,
    read: Option<String>,
    edit: Option<String>,
    write: Option<String>,
    call: Option<String>,
    prompt: Option<String>,
    stop: Option<String>,
    compact: bool,
    user_writes: Option<String>,
    /// Arguments with which git really runs: as the user's doing, or during a `run`.
    git: Option<String>,

    old: String,
    new: String,
    text: String,
    /// More of the call's input, as JSON text.
    input: Option<String>,
    /// More of the payload.
    fields: Map<String, Value>,
    env: BTreeMap<String, String>,
    subagent: bool,
    another_session: bool,
    /// Calls only the pre hook, as this host.
    host: Option<String>,
    /// With `host`: the hook is a copy of toolrail at this path.
    program: Option<String>,

    prints: String,
    fails: Option<String>,
    pending: bool,
    /// The user is asked, and lets the call run.
    approved: bool,
    /// Files that the call changes while it runs.
    changes: BTreeMap<String, String>,
    /// A file that the call deletes while it runs.
    deletes: Option<String>,
}

/// The steps one by one, with repeats written out.
pub fn unroll(steps: &[Value]) -> Vec<Value> {
    let mut unrolled = Vec::new();
    for step in steps {
        let Some(times) = step["times"].as_u64() else {
            unrolled.push(step.clone());
            continue;
        };
        for round in 1..=times {
            let numbered = step["steps"].to_string().replace("{n}", &round.to_string());
            unrolled.extend(unroll(&serde_json::from_str::<Vec<_>>(&numbered).unwrap()));
        }
    }
    unrolled
}

/// What the hooks say to one step, before and after it. `{home}` stands for the lab's home.
pub fn play(lab: &Lab, step: &Value) -> Answer {
    let filled = step
        .to_string()
        .replace("{home}", lab.home.to_str().unwrap());
    let step: Step = serde_json::from_str(&filled).unwrap();
    if let Some(answer) = &step.stop {
        return lab.stop(answer);
    }
    if let Some(host) = &step.host {
        return ask_as(host, lab, &step);
    }
    if let Some(text) = &step.prompt {
        return lab.prompt(text);
    } else if step.compact {
        lab.compact();
    } else if let Some(path) = &step.user_writes {
        lab.user_writes(path, &step.text);
    } else if let (Some(args), None) = (&step.git, &step.run) {
        lab.git(args);
    } else if step.pending {
        return call(lab, &step).pre();
    } else if step.approved {
        let call = with_result(call(lab, &step), lab, &step);
        assert_eq!(call.pre().verdict, "ask");
        return call.post();
    } else {
        return with_result(call(lab, &step), lab, &step).run();
    }
    Answer::default()
}

fn ask_as(host: &str, lab: &Lab, step: &Step) -> Answer {
    let mut hook = lab.toolrail();
    if let Some(path) = &step.program {
        // Had this process written the copy, a child of another test could hold it open, and it would not start.
        let copied = lab.program("cp").arg(hook.get_program()).arg(path).status();
        assert!(copied.unwrap().success());
        hook = lab.program(path);
    }
    let input = match &step.input {
        Some(input) => serde_json::from_str(input).unwrap(),
        None => json!({"command": step.run}),
    };
    let tool = step.call.as_deref().unwrap_or("Bash");
    let payload =
        json!({"session_id": "s1", "cwd": lab.project, "tool_name": tool, "tool_input": input});
    hook.args(["pre-tool-use", "--host", host]);
    feed(&mut hook, payload.to_string().as_bytes()).into()
}

fn call<'a>(lab: &'a Lab, step: &Step) -> Call<'a> {
    let mut call = if let Some(command) = &step.run {
        lab.bash(command)
    } else if let Some(path) = &step.read {
        lab.read(path)
    } else if let Some(path) = &step.edit {
        lab.edit(path, &step.old, &step.new)
    } else if let Some(path) = &step.write {
        lab.write(path, &step.text)
    } else {
        let tool = step.call.as_ref().expect("a step must say what happens");
        lab.tool(tool, json!({}))
    };
    if let Some(input) = &step.input {
        for (key, value) in serde_json::from_str::<Map<_, _>>(input).unwrap() {
            call = call.argument(&key, value);
        }
    }
    for (key, value) in &step.fields {
        call = call.field(key, value.clone());
    }
    for (name, value) in &step.env {
        call = call.env(name, value);
    }
    if step.another_session {
        call = call.field("session_id", "another");
    }
    if step.subagent {
        call = call
            .field("agent_id", "helper")
            .field("agent_type", "general-purpose");
    }
    call
}

fn with_result<'a>(mut call: Call<'a>, lab: &'a Lab, step: &'a Step) -> Call<'a> {
    if !step.changes.is_empty() || step.deletes.is_some() || step.git.is_some() {
        call = call.during(move || {
            if let Some(path) = &step.deletes {
                std::fs::remove_file(lab.path(path)).unwrap();
            }
            for (path, text) in &step.changes {
                lab.put(path, text);
            }
            if let Some(args) = &step.git {
                lab.git(args);
            }
        });
    }
    match &step.fails {
        Some(output) if step.run.is_some() => call.fails(1, output),
        Some(error) => call.error(error),
        None => call.output(&step.prints),
    }
}
