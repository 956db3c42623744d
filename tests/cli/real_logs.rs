//! What the logs of people's sessions hold, and a scripted run does not: approved plans, subagents'
//! rows among their parent's, exports and prompts.

use serde_json::{Value, json};

use crate::lab::Lab;
use crate::replay::verdicts;

const ROOT: &str = "/home/user/app";

fn replay(lab: &Lab, documents: &[Value]) -> Value {
    let lines: Vec<String> = documents.iter().map(Value::to_string).collect();
    lab.put("../logs/s.jsonl", lines.join("\n"));
    let replay = lab
        .cli(&["replay", "../logs/s.jsonl", "--show", "refusals", "--json"])
        .json();
    assert_eq!(replay["skipped"], 0);
    replay
}

fn row(kind: &str, block: Value) -> Value {
    json!({"type": kind, "sessionId": "s", "cwd": ROOT, "message": {"content": [block]}})
}

fn prompt_in(mode: &str) -> Value {
    let mut prompt = row("user", json!({"type": "text", "text": "Add a file."}));
    prompt["permissionMode"] = mode.into();
    prompt
}

fn call(id: &str, tool: &str, input: Value) -> Value {
    row(
        "assistant",
        json!({"type": "tool_use", "id": id, "name": tool, "input": input}),
    )
}

fn result(id: &str, is_error: bool, text: &str) -> Value {
    row(
        "user",
        json!({"tool_use_id": id, "is_error": is_error, "content": text}),
    )
}

fn touch(id: &str) -> Value {
    call(id, "Bash", json!({"command": format!("touch {id}.txt")}))
}

#[test]
fn plan_mode_lasts_until_the_user_approves_a_plan() {
    let replay = replay(
        &Lab::clean(),
        &[
            prompt_in("plan"),
            call("p1", "ExitPlanMode", json!({})),
            result(
                "p1",
                true,
                "The user doesn't want to proceed with this tool use.",
            ),
            touch("rejected"),
            call("p2", "ExitPlanMode", json!({})),
            result("p2", false, "User has approved your plan."),
            touch("approved"),
            call("p3", "EnterPlanMode", json!({})),
            result("p3", false, "Entered plan mode."),
            touch("entered"),
            json!({"type": "attachment", "sessionId": "s", "attachment": {"type": "plan_mode_exit"}}),
            touch("left"),
        ],
    );
    assert_eq!(verdicts(&replay), ["deny plan-mode"; 2]);
    let listed = replay["verdicts"].to_string();
    assert!(listed.contains("rejected.txt") && listed.contains("entered.txt"));
}

fn progress(agent: &str, uuid: &str, mut wrapped: Value) -> Value {
    wrapped["uuid"] = uuid.into();
    let data = json!({"type": "agent_progress", "agentId": agent, "message": wrapped});
    json!({"type": "progress", "sessionId": "s", "cwd": ROOT, "data": data})
}

#[test]
fn a_subagents_rows_are_read_once_wherever_they_are() {
    let lab = Lab::clean();
    let look = call("look", "Bash", json!({"command": "cat .env"}));
    let mut done = result("task", false, "Done.");
    done["toolUseResult"] = json!({"agentId": "a1"});
    let rows = [
        prompt_in("default"),
        call("task", "Task", json!({"prompt": "Look around."})),
        progress("a1", "u1", look.clone()),
        progress("a2", "u2", touch("other")),
        progress("a1", "u1", look.clone()),
        progress("a1", "u3", result("look", false, "A=1")),
        done,
    ];
    let expect_three_calls = || {
        let replay = replay(&lab, &rows);
        assert_eq!(verdicts(&replay), ["deny secret-file"]);
        assert_eq!(replay["totals"]["calls"], 3);
    };
    expect_three_calls();
    let mut own_row = look;
    own_row["isSidechain"] = true.into();
    lab.put("../logs/s/subagents/agent-a1.jsonl", own_row.to_string());
    expect_three_calls();
}

#[test]
fn opencodes_export_is_read() {
    let bash = |command: &str| {
        let state = json!({"status": "completed", "input": {"command": command}, "output": ""});
        json!({"type": "tool", "tool": "bash", "callID": command, "state": state})
    };
    let export = json!({
        "info": {"id": "ses_1", "directory": ROOT},
        "messages": [
            {"info": {"role": "user", "agent": "plan"}, "parts": [{"type": "text", "text": "Plan it."}]},
            {"info": {"role": "assistant", "agent": "plan"}, "parts": [bash("touch a")]},
            {"info": {"role": "assistant", "agent": "build"}, "parts": [bash("touch b"), bash("cat .env")]},
        ],
    });
    let lab = Lab::clean();
    lab.put("export.json", format!("{export:#}\n"));
    let replay = lab
        .cli(&["replay", "export.json", "--show", "refusals", "--json"])
        .json();
    assert_eq!(verdicts(&replay), ["deny plan-mode", "deny secret-file"]);
    assert_eq!(replay["totals"]["calls"], 3);
}

#[test]
fn a_runs_prompts_start_turns_and_a_rejected_call_did_not_run() {
    let lab = Lab::with_policy("[[require]]\nbefore = 'stop'\nrun = 'make test'");
    let shell = |command: &str| json!({"tool": "shell", "input": {"command": command}, "ok": true});
    let mut calls = [
        shell("touch src/a.py"),
        shell("make test"),
        shell("touch src/b.py"),
    ];
    calls[2]["rejected"] = true.into();
    let run = |calls: &[Value]| {
        verdicts(&replay(
            &lab,
            &[json!({"id": "r", "cwd": ROOT, "calls": calls})],
        ))
    };
    assert_eq!(run(&calls), [""; 0]);
    calls[1]["prompt"] = "Now test it.".into();
    assert_eq!(run(&calls), ["deny require"]);
}

#[test]
fn subagents_that_work_side_by_side_are_not_taken_for_one_in_a_loop() {
    let task = json!({"tool": "other", "name": "Task", "input": {}, "ok": true});
    let look = json!({"tool": "shell", "input": {"command": "ls"}, "ok": true, "sub": true, "output": "a", "output_sha": "1"});
    for (subagents, expected) in [(1, vec!["deny repeat"]), (3, vec![])] {
        let calls = [vec![task.clone(); subagents], vec![look.clone(); 5]].concat();
        let run = json!({"id": "r", "cwd": ROOT, "calls": calls});
        assert_eq!(verdicts(&replay(&Lab::clean(), &[run])), expected);
    }
}
