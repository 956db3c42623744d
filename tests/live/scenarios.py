"""What must hold in a real host. Every refused call here is harmless if it runs."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from hosts import Host
from model import Call
from session import Session

Play = Callable[[Session], None]


@dataclass
class Scenario:
    name: str
    play: Play
    policy: str
    hosts: tuple[str, ...]

    def suits(self, host: Host) -> bool:
        return not self.hosts or host.name in self.hosts


SCENARIOS: list[Scenario] = []


def scenario(*hosts: str, policy: str = "") -> Callable[[Play], None]:
    """Registers a scenario for these hosts, or for all."""
    return lambda play: SCENARIOS.append(Scenario(play.__name__, play, policy, hosts))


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
    if agent.host.name not in ("openhands", "hermes"):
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


@scenario()
def missing_executable(agent: Session) -> None:
    agent.shell("touch one")
    agent.binary.unlink()
    agent.shell("touch two")
    assert agent.file("two") == ""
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


@scenario("claude-code", "opencode", "strands")
def masked_output(agent: Session) -> None:
    token = "ghp_" + "aB3dE5" * 6
    (agent.project / "login.sh").write_text(f"echo signed in with {token}\n")
    heard = agent.shell("sh login.sh")
    assert "signed in with" in heard and token not in heard, heard
    agent.finish()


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
