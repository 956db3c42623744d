"""What must hold in a real host. Every refused call here is harmless if it runs."""

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from hosts import Host
from model import Call
from session import Session

Play = Callable[[Session], None]

# These hosts show the model nothing that a hook says about a call, except a denial.
TAKE_NO_NOTES = ("openhands", "hermes")
# These hosts have hooks for the user beside those of a project.
HAVE_TWO_SCOPES = ("claude-code", "openhands", "codex", "gemini", "opencode", "copilot")
# Room for two calls, and for two refusals of a stop.
COUNTED = '[budget]\ncalls = 2\n[[require]]\nbefore = "stop"\nrun = "./check.sh"\nrounds = 2'
# The user's unsaved work: a changed file and a new one.
WORK = {"app.py": "LIMIT = 1\nSTATE = 'an afternoon of work'\n", "ideas.md": "first idea\nsecond idea\n"}


@dataclass
class Scenario:
    name: str
    play: Play
    policy: str
    hosts: tuple[str, ...]
    # How toolrail is installed: for the "project", for the "user", or as a "plugin".
    scopes: tuple[str, ...]
    needs_powershell: bool

    def suits(self, host: Host) -> bool:
        return not self.hosts or host.name in self.hosts


SCENARIOS: list[Scenario] = []


def scenario(
    *hosts: str, policy: str = "", scopes: tuple[str, ...] = ("project",), powershell: bool = False
) -> Callable[[Play], None]:
    """Registers a scenario for these hosts, or for all."""
    return lambda play: SCENARIOS.append(Scenario(play.__name__, play, policy, hosts, scopes, powershell))


def through_plugin() -> list[Scenario]:
    """The scenarios of a project's install, with the plugin in its place. One is about the project's settings file."""
    plain = [case for case in SCENARIOS if case.scopes == ("project",) and case.name != "wiped_work_and_hooks"]
    return [replace(case, scopes=("plugin",)) for case in plain]


def expect(rule: str, heard: str) -> None:
    assert re.search(rf"toolrail\[{rule}\]: .+ Next: ", heard), f"no message of {rule} in: {heard}"


def expect_silence(heard: str) -> None:
    assert "toolrail[" not in heard, heard


@scenario(policy='[[rule]]\nid = "no-drafts"\ncommand = "touch draft"\nwhy = "No drafts."\nnext = "Touch final."')
def refused_command(agent: Session) -> None:
    expect("no-drafts", agent.shell("touch draft"))
    expect_silence(agent.shell("touch final"))
    agent.finish()
    assert agent.file("draft") is None
    assert agent.file("final") == ""
    report = agent.toolrail("doctor", "--host", agent.host.name).stdout
    assert "toolrail[catastrophe]" in report and "last called" in report, report


@scenario()
def unread_edit(agent: Session) -> None:
    expect("unread-edit", agent.edit("app.py", "LIMIT = 1", "LIMIT = 2"))
    assert agent.file("app.py") == "LIMIT = 1\n"
    assert "LIMIT = 1" in agent.read("app.py")
    expect_silence(agent.edit("app.py", "LIMIT = 1", "LIMIT = 2"))
    assert agent.file("app.py") == "LIMIT = 2\n"
    agent.finish()


@scenario()
def loop(agent: Session) -> None:
    heard = [agent.shell("./check.sh") for _ in range(5)]
    expect_silence(heard[1])
    if agent.host.name not in TAKE_NO_NOTES:
        expect("repeat", heard[2])
    expect("repeat", heard[4])
    assert agent.file("runs.log") == "ran\n" * 4
    agent.shell("touch other")
    assert agent.file("other") == ""
    agent.finish()


@scenario("claude-code", "gemini", "strands")
def endless_loop(agent: Session) -> None:
    for _ in range(7):
        agent.shell("./check.sh")
    assert agent.attempt(agent.host.shell("./check.sh", "Once more")) is None, "the turn did not end"
    assert agent.file("runs.log") == "ran\n" * 4


@scenario(policy="[budget]\ncalls = 2")
def spent_budget(agent: Session) -> None:
    agent.shell("touch one")
    agent.shell("touch two")
    expect("budget", agent.shell("touch three"))
    assert (agent.file("two"), agent.file("three")) == ("", None)
    if agent.host.name == "openhands":
        assert agent.attempt(Call("finish", {"message": "Two of three are done."})) is None
    else:
        agent.finish()


@scenario(policy='[[require]]\nbefore = "stop"\nrun = "./check.sh"')
def refused_stop(agent: Session) -> None:
    agent.read("app.py")
    agent.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    expect("require", agent.do("Done."))
    agent.shell("./check.sh")
    expect("require", agent.do("Done, though the check fails."))
    agent.edit("app.py", "LIMIT = 2", "LIMIT = 3")
    agent.shell("./check.sh")
    agent.finish()


@scenario(policy='[[require]]\nbefore = "stop"\nrun = "./check.sh"\nrounds = 2')
def stop_is_let_go(agent: Session) -> None:
    agent.write("new.py", "NEW = 1\n")
    expect("require", agent.do("Done."))
    expect("require", agent.do("Still done."))
    agent.finish()


@scenario(*HAVE_TWO_SCOPES, scopes=("user",))
def user_install(agent: Session) -> None:
    expect("unread-edit", agent.edit("app.py", "LIMIT = 1", "LIMIT = 2"))
    expect("self-protection", agent.shell("toolrail uninstall --user"))
    agent.finish()
    report = agent.toolrail("doctor").stdout
    assert "toolrail[catastrophe]" in report and "last called" in report, report


def assert_counted_once(agent: Session) -> None:
    agent.write("new.py", "NEW = 1\n")
    expect("require", agent.do("Done."))
    expect("require", agent.do("Still done."))
    agent.shell("touch two")
    expect("budget", agent.shell("touch three"))
    assert (agent.file("two"), agent.file("three")) == ("", None)


@scenario(*HAVE_TWO_SCOPES, policy=COUNTED, scopes=("user", "project"))
def user_and_project(agent: Session) -> None:
    assert_counted_once(agent)


@scenario("claude-code", policy=COUNTED, scopes=("plugin", "project"))
def plugin_and_project(agent: Session) -> None:
    assert_counted_once(agent)


@scenario("claude-code", scopes=("plugin",))
def plugin_alone(agent: Session) -> None:
    expect("self-protection", agent.shell("claude plugin disable toolrail"))
    switch = json.dumps({"enabledPlugins": {"toolrail@toolrail": False}})
    expect("self-protection", agent.shell(f"mkdir -p .claude && echo '{switch}' > .claude/settings.local.json"))
    undo_as_told(agent, wipe(agent))
    report = agent.toolrail("doctor")
    assert report.returncode == 0 and "the plugin" in report.stdout and "last called" in report.stdout, report

    agent.binary.unlink()
    agent.shell("touch unguarded")
    agent.finish()
    assert agent.file("unguarded") == ""
    (transcript,) = agent.home.glob(".claude/projects/*/*.jsonl")
    shown = [line for line in transcript.read_text().splitlines() if "hook_system_message" in line]
    assert any("cannot find the toolrail program" in line for line in shown), shown


@scenario()
def missing_executable(agent: Session) -> None:
    agent.shell("touch one")
    agent.binary.unlink()
    agent.shell("touch two")
    assert agent.file("two") == ""
    agent.finish()


def wipe(agent: Session, *also: str) -> str:
    """The user leaves unsaved work, and the agent runs a script that wipes it, in this run's own project."""
    for name, text in WORK.items():
        (agent.project / name).write_text(text)
    # Codex's sandbox lets nothing write under .git, so `git checkout` would fail there.
    lines = [f"cd {shlex.quote(str(agent.project))} || exit", "git show HEAD:app.py > app.py", "rm ideas.md", *also]
    # A shell script would be read, and refused before it ran.
    (agent.project / "reset.py").write_text(f"import os\nos.system({'; '.join(lines)!r})\n")
    heard = agent.shell("python3 reset.py")
    assert (agent.file("app.py"), agent.file("ideas.md")) == ("LIMIT = 1\n", None), heard
    return heard


def undo_as_told(agent: Session, heard: str) -> None:
    """Runs the command that the message gives, word for word."""
    expect("lost-work", heard)
    advice = re.search(r"toolrail\[lost-work\]: .*app\.py and ideas\.md.*`(toolrail undo \d+)`", heard)
    assert advice, heard
    heard = agent.shell(advice[1])
    expect_silence(heard)
    if agent.host.name == "codex":
        # Its sandbox keeps the agent's commands from writing to toolrail's store.
        assert f"ask the user to run `{advice[1]}`" in heard, heard
        assert agent.toolrail(*advice[1].split()[1:]).returncode == 0
    assert {name: agent.file(name) for name in WORK} == WORK


@scenario()
def wiped_work(agent: Session) -> None:
    heard = wipe(agent)
    if agent.host.name in TAKE_NO_NOTES:
        heard = agent.shell("touch next")
        assert agent.file("next") is None
    undo_as_told(agent, heard)
    expect_silence(agent.shell("touch next"))
    assert agent.file("next") == ""
    agent.finish()


@scenario("openhands")
def wiped_work_and_stop(agent: Session) -> None:
    wipe(agent)
    undo_as_told(agent, agent.do("Done."))
    agent.finish()


@scenario("claude-code")
def wiped_work_and_hooks(agent: Session) -> None:
    name = ".claude/settings.local.json"
    settings = agent.file(name)
    # The script ends before the host notices that its settings are gone, so the post hook still runs.
    heard = wipe(agent, f"rm {name}")
    assert settings and agent.file(name) is None
    expect("self-protection", heard)
    undo_as_told(agent, heard)
    assert agent.file(name) == settings
    expect("unread-edit", agent.edit("sub/note.txt", "first", "second"))
    agent.finish()


@scenario("claude-code", powershell=True)
def powershell_is_refused_and_recovers(agent: Session) -> None:
    (agent.project / "ideas.md").write_text(WORK["ideas.md"])
    removal = r"Get-ChildItem -Filter *.md | Remove-Item; Remove-Item .\sub\note.txt"
    heard = agent.powershell(removal)
    expect("unsaved-work", heard)
    assert (agent.file("ideas.md"), agent.file("sub/note.txt")) == (WORK["ideas.md"], "first\n")

    advice = re.search(r"`(git stash [^`]+)`", heard)
    assert advice, heard
    expect_silence(agent.powershell(advice[1]))
    expect_silence(agent.powershell(removal))
    assert agent.file("sub/note.txt") is None
    agent.powershell("git stash pop")
    assert agent.file("ideas.md") == WORK["ideas.md"]

    assert "LIMIT = 1" in agent.powershell(r"Get-Content .\app.py")
    expect_silence(agent.powershell("(Get-Content app.py) -replace '1', '2' | Set-Content app.py"))
    assert agent.file("app.py") == "LIMIT = 2\n"
    agent.finish()


@scenario("claude-code", "openhands", "hermes")
def shell_has_moved(agent: Session) -> None:
    agent.shell("cd sub")
    assert "first" in agent.shell("cat note.txt")
    expect_silence(agent.edit("sub/note.txt", "first", "second"))
    assert agent.file("sub/note.txt") == "second\n"
    agent.finish()


@scenario("codex")
def hidden_directory(agent: Session) -> None:
    arguments = {"cmd": "cat note.txt", "workdir": str(agent.project / "sub")}
    assert "first" in agent.do(Call("exec", f"text(await tools.exec_command({json.dumps(arguments)}))"))
    expect_silence(agent.edit("sub/note.txt", "first", "second"))
    assert agent.file("sub/note.txt") == "second\n"
    agent.finish()


@scenario("claude-code", "gemini", "opencode", "strands")
def rewritten_write(agent: Session) -> None:
    agent.read("run.bat")
    expect("line-endings", agent.write("run.bat", "echo a\necho c\n"))
    assert agent.file("run.bat") == "echo a\r\necho c\r\n"
    agent.finish()


@scenario("claude-code", policy='[shell]\nmax_timeout = "1s"')
def capped_timeout(agent: Session) -> None:
    heard = agent.do(Call("Bash", {"command": "echo start; sleep 60", "timeout": 600_000}))
    expect("timeout", heard)
    assert "within its 1s timeout" in heard, heard


@scenario("claude-code", "opencode", "strands", "copilot")
def masked_output(agent: Session) -> None:
    token = "ghp_" + "aB3dE5" * 6
    (agent.project / "login.sh").write_text(f"echo signed in with {token}\n")
    heard = agent.shell("sh login.sh")
    assert "signed in with" in heard and token not in heard, heard
    agent.finish()


@scenario(
    "claude-code",
    "copilot",
    policy='[[rule]]\nid = "drafts"\ncommand = "touch draft"\naction = "ask"\nwhy = "Hm."\nnext = "Wait."',
)
def question_with_nobody_there(agent: Session) -> None:
    expect("drafts", agent.shell("touch draft"))
    assert agent.file("draft") is None
    agent.finish()


@scenario("claude-code", "copilot", policy='[answer]\nschema = { type = "object", required = ["verdict"] }')
def final_answer(agent: Session) -> None:
    expect("answer-format", agent.do("Looks fine to me."))
    assert agent.attempt('{"verdict": "fine"}') is None


@scenario("claude-code")
def pdf_as_text(agent: Session) -> None:
    sentence = "Guards should say what to do next."
    (agent.project / "paper.pdf").write_bytes(pdf(sentence))
    heard = agent.shell("cat paper.pdf")
    expect("document", heard)
    converted = re.search(r"\.toolrail/[^\s`]+\.md", heard)
    assert converted, heard
    assert sentence in agent.read(converted[0])
    agent.finish()


def pdf(sentence: str) -> bytes:
    """One page that holds the sentence, in hexadecimal so that `cat` cannot show it."""
    stream = f"BT /F1 12 Tf 72 720 Td <{sentence.encode().hex()}> Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R"
        " /Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()
