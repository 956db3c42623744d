//! `unread-edit` and `stale-edit`.

use serde_json::json;

use crate::lab::Lab;

#[test]
fn a_file_is_read_before_it_is_edited() {
    let lab = Lab::new();
    lab.edit("src/cart.py", "1", "2")
        .run()
        .denies("unread-edit")
        .says("src/cart.py");
    lab.read("src/cart.py").run().silent();
    lab.edit("src/cart.py", "1", "2").run().silent();
    lab.edit("src/cart.py", "2", "3").run().silent();
    lab.write("src/cart.py", "x = 1\n").run().silent();
}

#[test]
fn new_and_empty_files_need_no_read() {
    let lab = Lab::new();
    lab.put_old("src/empty.py", "");
    lab.write("src/empty.py", "a = 1\n").run().silent();
    lab.write("src/new.py", "a = 1\n").run().silent();
    lab.edit("src/new.py", "1", "2").run().silent();
    lab.bash("cat > src/b.py <<E\nb = 1\nE")
        .during(|| lab.put("src/b.py", "b = 1\n"))
        .run()
        .silent();
    lab.write("src/b.py", "b = 2\n").run().silent();
}

#[test]
fn shell_views_and_search_hits_are_reads() {
    let lab = Lab::new();
    let cat = lab.bash("cd src && cat tax.py").output("RATE = 19\n");
    cat.pre().silent();
    cat.field("cwd", lab.path("src").to_str()).post().silent();
    lab.write("src/tax.py", "RATE = 7\n").run().silent();

    lab.bash("grep -rn line_80 src")
        .output("src/long.py:80:line_80 = 80")
        .run()
        .silent();
    lab.edit("src/long.py", "line_80 = 80", "x").run().silent();
    lab.write("src/long.py", "x").run().denies("unread-edit");

    let search = json!({"pattern": "total", "output_mode": "content"});
    lab.tool("Grep", search)
        .output("src/cart.py:1:def total():")
        .run()
        .silent();
    lab.edit("src/cart.py", "1", "2").run().silent();

    lab.bash("cat docs/guide.md && make")
        .fails(2, "# Guide\nno rule")
        .run()
        .silent();
    lab.write("docs/guide.md", "x").run().silent();
}

#[test]
fn what_never_reached_the_model_is_no_read() {
    let lab = Lab::new();
    lab.bash("cat src/cart.py | wc -l")
        .output("2")
        .run()
        .silent();
    lab.bash("grep absent src/cart.py").run().silent();
    lab.bash("grep -rl total src")
        .output("src/cart.py")
        .run()
        .silent();
    lab.bash("make && cat src/cart.py")
        .fails(2, "no rule")
        .run()
        .silent();
    lab.read("src/cart.py")
        .error("Permission denied")
        .run()
        .passes();
    lab.edit("src/cart.py", "1", "2")
        .run()
        .denies("unread-edit");
}

#[test]
fn an_overwrite_needs_every_line() {
    let lab = Lab::new();
    lab.read("src/long.py")
        .argument("limit", 150)
        .run()
        .silent();
    lab.write("src/long.py", "x")
        .run()
        .denies("unread-edit")
        .says("from line 151");
    lab.bash("cat src/long.py")
        .output("line_1 = 1\n[cut]\nline_300 = 300\n")
        .run()
        .silent();
    lab.write("src/long.py", "x").run().denies("unread-edit");
    let rest = lab
        .text("src/long.py")
        .split_inclusive('\n')
        .skip(150)
        .collect::<String>();
    lab.bash("tail -n +151 src/long.py")
        .output(&rest)
        .run()
        .silent();
    lab.write("src/long.py", "x").pre().silent();

    lab.compact();
    lab.write("src/long.py", "y")
        .run()
        .denies("unread-edit")
        .says("compacted");
    lab.edit("src/long.py", "line_1 ", "first ").run().silent();
}

#[test]
fn each_agent_and_session_reads_for_itself() {
    let lab = Lab::new();
    lab.read("src/cart.py")
        .field("agent_id", "a")
        .run()
        .silent();
    lab.write("src/cart.py", "x")
        .field("agent_id", "b")
        .run()
        .denies("unread-edit");
    lab.write("src/cart.py", "x")
        .field("agent_id", "a")
        .field("session_id", "s2")
        .run()
        .denies("unread-edit");
    lab.write("src/cart.py", "x")
        .field("agent_id", "a")
        .run()
        .silent();
}

#[cfg(unix)]
#[test]
fn a_read_follows_the_file_through_links_and_moves() {
    let lab = Lab::new();
    std::os::unix::fs::symlink("src/tax.py", lab.path("link.py")).unwrap();
    lab.read("link.py").run().silent();
    lab.edit("src/tax.py", "19", "20").run().silent();
    lab.bash("mv src lib")
        .during(|| std::fs::rename(lab.path("src"), lab.path("lib")).unwrap())
        .run()
        .silent();
    lab.edit("lib/tax.py", "20", "21").run().silent();
    lab.edit("lib/cart.py", "1", "2")
        .run()
        .denies("unread-edit");
}

#[test]
fn the_users_change_must_be_read_unless_it_is_only_layout() {
    let lab = Lab::new();
    lab.read("src/wip.py").run().silent();
    lab.user_writes("src/wip.py", "STATE  =  \"an afternoon of work\"\r\n\r\n");
    lab.edit("src/wip.py", "STATE", "STAGE").run().silent();
    lab.user_writes("src/wip.py", "STAGE = 'an evening too'\n");
    lab.edit("src/wip.py", "STAGE", "X")
        .run()
        .denies("stale-edit");
    lab.write("src/wip.py", "x").run().denies("stale-edit");
    lab.read("src/wip.py").run().silent();
    lab.edit("src/wip.py", "STAGE", "X").run().silent();
}

#[test]
fn the_agents_own_command_outdates_only_an_overwrite() {
    let lab = Lab::new();
    lab.read("src/cart.py").run().silent();
    lab.bash("./fix")
        .during(|| lab.put("src/cart.py", "import os\ndef sum():\n    return 1\n"))
        .run()
        .silent();
    lab.edit("src/cart.py", "total", "count")
        .run()
        .denies("stale-edit");
    lab.edit("src/cart.py", "return 1", "return 2")
        .run()
        .silent();
    lab.write("src/cart.py", "x").run().denies("stale-edit");
}

#[test]
fn putting_a_backup_back_needs_no_new_read() {
    let lab = Lab::new();
    lab.read("src/tax.py").run().silent();
    lab.bash("cp src/tax.py src/tax.py.bak && ./try")
        .during(|| {
            lab.put("src/tax.py.bak", lab.text("src/tax.py"));
            lab.put("src/tax.py", "RATE = 0\n");
        })
        .run()
        .silent();
    let answer = lab.bash("mv src/tax.py.bak src/tax.py").pre();
    assert!(!answer.text.contains("stale-edit"), "{}", answer.text);
}

#[test]
fn the_shell_gets_a_note_unless_it_is_a_way_round() {
    let lab = Lab::new();
    lab.bash("sed -i s/19/20/ src/tax.py")
        .run()
        .notes("unread-edit");
    lab.bash("echo x >> src/cart.py; make > dist/app.js")
        .pre()
        .silent();
    lab.edit("docs/guide.md", "Guide", "Manual")
        .run()
        .denies("unread-edit");
    lab.bash("perl -pi -e s/Guide/Manual/ docs/guide.md")
        .run()
        .denies("unread-edit");
}

#[test]
fn without_a_post_hook_a_call_that_passed_has_succeeded() {
    let mut lab = Lab::new();
    lab.wired = &["pre-tool-use", "stop"];
    lab.read("src/cart.py").run().silent();
    lab.edit("src/cart.py", "1", "2").run().silent();
    lab.edit("src/cart.py", "2", "3").run().silent();
    lab.bash("git checkout src/cart.py").pre().silent();
    lab.read("src/tax.py").run().silent();
    lab.user_writes("src/tax.py", "RATE = 7\n");
    lab.edit("src/tax.py", "RATE", "VAT")
        .run()
        .denies("stale-edit");
}

#[test]
fn a_command_that_prints_only_its_own_words_shows_nothing() {
    let lab = Lab::new();
    lab.bash("grep zzz src/tax.py || echo 'not found'")
        .output("not found\n")
        .run();
    lab.bash("cat src/tax.py")
        .argument("run_in_background", true)
        .run();
    lab.edit("src/tax.py", "19", "20")
        .run()
        .denies("unread-edit");
    lab.bash("find src -name tax.py | xargs cat")
        .output("RATE = 19\n")
        .run();
    lab.write("src/tax.py", "RATE = 20\n").run().silent();
}

#[test]
fn the_agents_command_does_not_hide_the_users_change() {
    let lab = Lab::new();
    lab.read("src/tax.py").run();
    lab.user_writes("src/tax.py", "RATE = 19\nLOW = 7\n");
    lab.bash("sed -i s/RATE/HIGH/ src/tax.py")
        .during(|| lab.put("src/tax.py", "HIGH = 19\nLOW = 7\n"))
        .run();
    lab.edit("src/tax.py", "19", "20")
        .run()
        .denies("stale-edit")
        .says("Someone else");
}

#[test]
fn without_a_post_hook_the_users_change_after_an_edit_is_still_seen() {
    let mut lab = Lab::new();
    lab.wired = &["pre-tool-use", "stop"];
    lab.read("src/tax.py").run();
    lab.edit("src/tax.py", "19", "20").run().silent();
    lab.user_writes("src/tax.py", "RATE = 7\n");
    lab.bash("git checkout src/tax.py")
        .run()
        .denies("unsaved-work");
    lab.write("src/tax.py", "").run().denies("stale-edit");
}

#[test]
fn moving_a_line_out_of_a_block_is_a_change_and_another_width_is_not() {
    let lab = Lab::new();
    lab.put_old("src/flow.py", "if ready:\n    start()\n    finish()\n");
    lab.read("src/flow.py").run().silent();
    lab.user_writes("src/flow.py", "if ready:\n  start(\n  )\n  finish()\n");
    lab.write("src/flow.py", "pass\n").pre().silent();
    lab.user_writes("src/flow.py", "if ready:\n    start()\nfinish()\n");
    lab.write("src/flow.py", "pass\n")
        .pre()
        .denies("stale-edit");
}
