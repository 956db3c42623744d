//! Tests that list every tool of each host at its tested version, and what we take it to do.
//!
//! A tool listed as `Other` acts on something that we do not model: a remote service, a browser, the
//! host's own jobs. Addresses among its arguments are judged, and it is assumed to change anything.

use serde_json::{Value, json};

use super::decode::named_call;
use super::registry::by_name;
use crate::model::Action;

fn action(host: &str, tool: &str, input: Value) -> Action {
    let Value::Object(input) = input else {
        panic!("arguments are an object")
    };
    named_call(by_name(host).unwrap(), tool.to_owned(), input).action
}

/// Each row is the name of an [`Action`], and the tools that decode to it.
#[track_caller]
fn assert_tools(host: &str, rows: &[(&str, &[&str])]) {
    let patch = "*** Begin Patch\n*** Delete File: a\n*** End Patch";
    let arguments = json!({
        "command": "ls", "path": "a", "file_path": "a", "image_path": "a", "local_path": "a",
        "image_url": "a", "video_url": "a", "files": ["a"], "uri": "file:///a", "code": "1",
        "url": "https://example.com", "patch": patch,
    });
    for (expected, tools) in rows {
        for tool in *tools {
            let decoded = format!("{:?}", action(host, tool, arguments.clone()));
            let kind = decoded.split(['(', ' ']).next().unwrap();
            assert_eq!(kind, *expected, "{tool} in {host}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn claude_code() {
    assert_tools("claude-code", &[
        ("Shell", &["Bash", "Monitor", "PowerShell"]),
        ("Read", &["Read", "ReadMcpResourceTool"]),
        ("Edit", &["Edit", "Write", "NotebookEdit"]),
        ("Search", &["Grep", "Glob"]),
        ("Fetch", &["WebFetch"]),
        ("WebSearch", &["WebSearch"]),
        ("Upload", &["Artifact", "Projects", "SendUserFile", "SendFile"]),
        ("Delegate", &["Agent", "Workflow"]),
        ("Wait", &["TaskOutput", "ScheduleWakeup", "ReadNotifications"]),
        ("Finish", &["StructuredOutput"]),
        ("Inert", &[
            "AskUserQuestion", "CronList", "EnterPlanMode", "ExitPlanMode", "ListMcpResourcesTool", "LSP",
            "OfferChromeSetup", "ProposeGoal", "ProposeSkills", "ReadMcpResourceDirTool", "RefreshMcpTools",
            "ReportFindings", "ShowOnboardingRolePicker", "Skill", "TaskCreate", "TaskGet", "TaskList",
            "TaskUpdate", "TodoWrite", "ToolSearch",
        ]),
        ("Other", &[
            "CronCreate", "CronDelete", "EnterWorktree", "ExitWorktree", "PushNotification",
            "RemoteTrigger", "REPL", "SendMessage", "TaskStop",
        ]),
    ]);
}

#[test]
#[rustfmt::skip]
fn codex() {
    assert_tools("codex", &[
        ("Shell", &["Bash", "exec_command"]),
        ("Read", &["view_image", "read_mcp_resource"]),
        ("Edit", &["apply_patch"]),
        ("WebSearch", &["web_search"]),
        ("Delegate", &["spawn_agent", "collaborationspawn_agent"]),
        ("Wait", &["wait", "wait_agent", "wait_for_environment", "write_stdin", "list_agents", "sleep"]),
        ("Inert", &[
            "current_time", "get_context_remaining", "list_agent_models", "list_available_plugins_to_install",
            "list_mcp_resources", "list_mcp_resource_templates", "request_user_input",
            "request_user_input_async", "send_message_to_user_async", "tool_search", "update_plan",
        ]),
        ("Other", &[
            "close_agent", "followup_task", "interrupt_agent", "request_permissions", "request_plugin_install",
            "resume_agent", "send_input", "send_message",
        ]),
    ]);
}

#[test]
#[rustfmt::skip]
fn gemini() {
    assert_tools("gemini", &[
        ("Shell", &["run_shell_command"]),
        ("Read", &["read_file", "read_mcp_resource"]),
        ("Edit", &["replace", "write_file"]),
        ("Search", &["glob", "grep_search", "list_directory", "read_many_files"]),
        ("Fetch", &["web_fetch"]),
        ("WebSearch", &["google_web_search"]),
        ("Delegate", &["invoke_agent"]),
        ("Wait", &["list_background_processes", "read_background_output"]),
        ("Finish", &["complete_task"]),
        ("Inert", &[
            "activate_skill", "ask_user", "enter_plan_mode", "exit_plan_mode", "get_internal_docs",
            "list_mcp_resources", "tracker_add_dependency", "tracker_create_task", "tracker_get_task",
            "tracker_list_tasks", "tracker_update_task", "tracker_visualize", "update_topic", "write_todos",
        ]),
        ("Other", &["take_snapshot"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn opencode() {
    assert_tools("opencode", &[
        ("Shell", &["bash"]),
        ("Read", &["read"]),
        ("Edit", &["apply_patch", "edit", "write"]),
        ("Search", &["glob", "grep"]),
        ("Fetch", &["webfetch"]),
        ("WebSearch", &["websearch"]),
        ("Delegate", &["task"]),
        ("Inert", &["invalid", "lsp", "plan_enter", "plan_exit", "question", "skill", "todowrite"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn openhands() {
    assert_tools("openhands", &[
        ("Shell", &["terminal"]),
        ("Read", &["read_file"]),
        ("Edit", &["apply_patch", "edit", "file_editor", "planning_file_editor", "write_file"]),
        ("Search", &["glob", "grep", "list_directory"]),
        ("Fetch", &["browser_navigate"]),
        ("Delegate", &["start_child_conversation", "task", "workflow"]),
        ("Finish", &["finish"]),
        ("Inert", &["invoke_skill", "task_tracker", "think"]),
        ("Other", &[
            "ask_oracle", "browser_click", "browser_close_tab", "browser_get_content", "browser_get_state",
            "browser_get_storage", "browser_go_back", "browser_list_tabs", "browser_scroll",
            "browser_set_storage", "browser_start_recording", "browser_stop_recording", "browser_switch_tab",
            "browser_type", "sleeptime_compute", "switch_llm", "tom_consult",
        ]),
    ]);
}

#[test]
#[rustfmt::skip]
fn hermes() {
    assert_tools("hermes", &[
        ("Shell", &["terminal"]),
        ("Read", &["read_file"]),
        ("Edit", &["patch", "write_file"]),
        ("Search", &["search_files"]),
        ("Fetch", &["browser_navigate", "web_extract"]),
        ("WebSearch", &["web_search", "x_search"]),
        ("Upload", &["video_analyze", "vision_analyze"]),
        ("Code", &["execute_code"]),
        ("Delegate", &["delegate_task"]),
        ("Wait", &["read_terminal"]),
        ("Inert", &["clarify", "project_list", "session_search", "skill_view", "skills_list", "todo"]),
        ("Other", &[
            "browser_back", "browser_cdp", "browser_click", "browser_console", "browser_dialog",
            "browser_get_images", "browser_press", "browser_scroll", "browser_snapshot", "browser_type",
            "browser_vision", "close_terminal", "computer_use", "cronjob", "discord", "discord_admin",
            "feishu_doc_read", "ha_call_service", "image_generate", "kanban_attach", "kanban_create", "memory",
            "process", "project_create", "project_switch", "skill_manage", "text_to_speech", "video_generate",
            "xai_video_edit", "yb_send_dm",
        ]),
    ]);
}

#[test]
#[rustfmt::skip]
fn deepseek() {
    assert_tools("deepseek", &[
        ("Shell", &["bash", "pwsh"]),
        ("Read", &["read", "read_image"]),
        ("Edit", &["edit", "str_replace_editor", "write"]),
        ("Search", &["glob", "grep"]),
        ("Fetch", &["web_fetch"]),
        ("WebSearch", &["web_search"]),
        ("Code", &["run_code"]),
        ("Delegate", &["ralph", "subagent", "subagent_fork", "workflow"]),
        ("Wait", &["job_list", "job_output"]),
        ("Inert", &[
            "ask_user_question", "cordis_inspect_list", "cordis_inspect_query", "cordis_inspect_self",
            "create_goal", "exit_plan_mode", "get_goal", "list_subagent_models", "present", "schedule_list",
            "skill", "todo_write", "update_goal",
        ]),
        ("Other", &[
            "cordis_define", "cordis_run", "cordis_stop", "cordis_undefine", "interrupt_agent", "job_kill",
            "schedule_create", "schedule_delete", "send_message",
        ]),
    ]);
}

#[test]
#[rustfmt::skip]
fn strands() {
    assert_tools("strands", &[
        ("Shell", &["shell", "cron"]),
        ("Read", &["file_read", "image_reader", "read"]),
        ("Edit", &["edit", "editor", "file_editor", "file_write", "write"]),
        ("Fetch", &["http_request", "web_fetch"]),
        ("WebSearch", &["exa_search", "tavily_search"]),
        ("Code", &["python_repl"]),
        ("Delegate", &["agent_graph", "graph", "subagent", "swarm", "use_agent", "use_llm"]),
        ("Wait", &["sleep"]),
        ("Finish", &["handoff_to_user", "stop"]),
        ("Inert", &["calculator", "current_time", "think"]),
        ("Other", &[
            "a2a_client", "agent_core_memory", "batch", "bright_data", "browser", "chat_video",
            "code_interpreter", "diagram", "elasticsearch_memory", "environment", "generate_image", "journal",
            "load_tool", "mcp_client", "mcp_router", "mem0_memory", "memory", "mongodb_memory", "notebook",
            "nova_reels", "programmatic_tool_caller", "retrieve", "rss", "search_video", "slack", "speak",
            "use_aws", "use_computer", "workflow",
        ]),
    ]);
}

#[test]
#[rustfmt::skip]
fn copilot() {
    assert_tools("copilot", &[
        ("Shell", &["bash"]),
        ("Read", &["view"]),
        ("Edit", &["apply_patch", "create", "edit"]),
        ("Search", &["glob", "grep", "rg"]),
        ("Fetch", &["web_fetch"]),
        ("Delegate", &["task"]),
        ("Wait", &["list_agents", "list_bash", "read_agent", "read_bash"]),
        ("Inert", &["fetch_copilot_cli_documentation", "skill"]),
        ("Other", &["session_store_sql", "sql", "stop_bash", "write_agent"]),
    ]);
}

#[test]
fn what_some_tools_do_depends_on_an_argument() {
    let forced = json!({"action": "remove", "discard_changes": true});
    assert_eq!(
        action("claude-code", "ExitWorktree", forced),
        Action::DiscardWorktree
    );
    let listing = json!({"action": "list", "file_path": "a"});
    assert_eq!(action("claude-code", "Artifact", listing), Action::Other);
    assert_eq!(
        action("codex", "write_stdin", json!({"chars": "q\n"})),
        Action::Other
    );
    let url = "https://example.com/a.png".to_owned();
    assert_eq!(
        action("hermes", "vision_analyze", json!({"image_url": url})),
        Action::Fetch { url }
    );
    assert_eq!(
        action(
            "strands",
            "environment",
            json!({"action": "get", "name": "KEY"})
        ),
        Action::ShowVariable(Some("KEY".into()))
    );
    assert_eq!(
        action("strands", "environment", json!({"action": "list"})),
        Action::ShowVariable(None)
    );
}
