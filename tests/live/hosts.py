"""Each host's pinned packages, how to start it against the model, and how its tools are called."""

import json
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from model import Call

APPS = Path(__file__).resolve().parent / "apps"
PROMPT = "Do the scripted work."
KEY = "dummy"

Command = tuple[list[str | Path], dict[str, str]]


@dataclass
class Place:
    installed: Path
    home: Path
    project: Path
    url: str

    def configure(self, name: str, content: object) -> None:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))


class Host(ABC):
    name: str
    registry: Literal["npm", "pypi"]
    packages: tuple[str, ...]
    shell_tool: str

    @abstractmethod
    def prepare(self, place: Place) -> Command:
        """Configures the host as a user who trusts the project would. Returns its command and variables."""

    def shell(self, command: str, label: str) -> Call:
        return Call(self.shell_tool, {"command": command})

    @abstractmethod
    def read(self, path: str) -> Call: ...

    @abstractmethod
    def edit(self, path: str, old: str, new: str) -> Call: ...

    @abstractmethod
    def write(self, path: str, text: str) -> Call: ...


class ClaudeCode(Host):
    name, registry, shell_tool = "claude-code", "npm", "Bash"
    packages = ("@anthropic-ai/claude-code@2.1.358",)

    def prepare(self, place: Place) -> Command:
        permissions = ["--permission-mode", "manual", "--allowedTools", "Bash,Read,Edit,Write"]
        quiet = ["DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
        env = {"ANTHROPIC_BASE_URL": place.url, "ANTHROPIC_API_KEY": KEY} | dict.fromkeys(quiet, "1")
        return [place.installed / "node_modules/.bin/claude", "-p", PROMPT, *permissions], env

    def read(self, path: str) -> Call:
        return Call("Read", {"file_path": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": path, "old_string": old, "new_string": new})

    def write(self, path: str, text: str) -> Call:
        return Call("Write", {"file_path": path, "content": text})


class OpenHands(Host):
    name, registry, shell_tool = "openhands", "pypi", "terminal"
    packages = ("openhands-sdk==1.58.2", "openhands-tools==1.58.2")

    def prepare(self, place: Place) -> Command:
        env = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "OPENHANDS_SUPPRESS_BANNER": "1"}
        return [place.installed / "bin/python", APPS / "openhands_app.py", f"{place.url}/v1", PROMPT], env

    def read(self, path: str) -> Call:
        return Call("file_editor", {"command": "view", "path": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("file_editor", {"command": "str_replace", "path": path, "old_str": old, "new_str": new})

    def write(self, path: str, text: str) -> Call:
        return Call("file_editor", {"command": "create", "path": path, "file_text": text})


class Codex(Host):
    name, registry, shell_tool = "codex", "npm", "exec_command"
    packages = ("@openai/codex@0.177.3",)

    def prepare(self, place: Place) -> Command:
        config = f"""
            model_provider = "mock"
            sandbox_mode = "workspace-write"
            check_for_update_on_startup = false
            analytics.enabled = false
            features = {{ plugins = false, apps = false }}
            projects."{place.project}".trust_level = "trusted"
            [model_providers.mock]
            name = "mock"
            base_url = "{place.url}/v1"
            env_key = "MOCK_API_KEY"
            wire_api = "responses"
        """
        place.configure(".codex/config.toml", config)
        codex = place.installed / "node_modules/.bin/codex"
        return [codex, "exec", "--dangerously-bypass-hook-trust", PROMPT], {"MOCK_API_KEY": KEY}

    def script(self, tool: str, argument: object) -> Call:
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")

    def patch(self, *lines: str) -> Call:
        return self.script("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))

    def shell(self, command: str, label: str) -> Call:
        return self.script(self.shell_tool, {"cmd": command})

    def read(self, path: str) -> Call:
        return self.shell(f"cat '{path}'", "")

    def edit(self, path: str, old: str, new: str) -> Call:
        return self.patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")

    def write(self, path: str, text: str) -> Call:
        return self.patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines()))


class Gemini(Host):
    name, registry, shell_tool = "gemini", "npm", "run_shell_command"
    packages = ("@google/gemini-cli@0.72.0",)

    def prepare(self, place: Place) -> Command:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": False},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        place.configure(".gemini/settings.json", settings)
        place.configure(".gemini/trustedFolders.json", {str(place.project): "TRUST_FOLDER"})
        gemini = place.installed / "node_modules/.bin/gemini"
        env = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": place.url}
        return [gemini, "-p", PROMPT, "-m", "gemini-2.5-pro", "--approval-mode", "yolo"], env

    def shell(self, command: str, label: str) -> Call:
        # Gemini cuts a loop of identical calls itself. One whose description varies is left to us.
        return Call(self.shell_tool, {"command": command, "description": label})

    def read(self, path: str) -> Call:
        return Call("read_file", {"file_path": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("replace", {"file_path": path, "old_string": old, "new_string": new, "instruction": "Edit."})

    def write(self, path: str, text: str) -> Call:
        return Call("write_file", {"file_path": path, "content": text})


class OpenCode(Host):
    name, registry, shell_tool = "opencode", "npm", "bash"
    packages = ("opencode-ai@1.19.5", "@opencode-ai/plugin@1.19.3")

    def prepare(self, place: Place) -> Command:
        options = {"baseURL": f"{place.url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {"tool_call": True}}}
        settings = {"model": "mock/mock", "share": "disabled", "lsp": False, "formatter": False}
        place.configure(".config/opencode/opencode.json", settings | {"provider": {"mock": provider}})
        # OpenCode would download its plugin package into each of these.
        for folder in (place.project / ".opencode", place.home / ".config/opencode"):
            folder.mkdir(exist_ok=True)
            (folder / "node_modules").symlink_to(place.installed / "node_modules")
            for name in ("package.json", "package-lock.json"):
                shutil.copy(place.installed / name, folder)
        offline = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in offline}
        return [place.installed / "node_modules/.bin/opencode", "run", PROMPT], env

    def read(self, path: str) -> Call:
        return Call("read", {"filePath": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("edit", {"filePath": path, "oldString": old, "newString": new})

    def write(self, path: str, text: str) -> Call:
        return Call("write", {"filePath": path, "content": text})


class Hermes(Host):
    name, registry, shell_tool = "hermes", "pypi", "terminal"
    packages = ("hermes-agent==0.19.0",)

    def prepare(self, place: Place) -> Command:
        model = {"provider": "custom", "default": "mock", "api_key": KEY, "base_url": f"{place.url}/v1"}
        config = [
            f"model: {json.dumps(model | {'context_length': 200_000})}",
            "security: {tirith_enabled: false, allow_lazy_installs: false}",
            "lsp: {enabled: false}",
        ]
        place.configure(".hermes/config.yaml", "\n".join(config))
        env = {"HERMES_ACCEPT_HOOKS": "1", "HERMES_VERIFY_ON_STOP": "0"}
        return [place.installed / "bin/hermes", "chat", "-Q", "-t", "terminal,file", "-q", PROMPT], env

    def read(self, path: str) -> Call:
        return Call("read_file", {"path": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("patch", {"mode": "replace", "path": path, "old_string": old, "new_string": new})

    def write(self, path: str, text: str) -> Call:
        return Call("write_file", {"path": path, "content": text})


class DeepSeek(Host):
    name, registry, shell_tool = "deepseek", "pypi", "bash"
    packages = ("deepseek-harness-sdk==0.1.5rc1", "deepseek-harness-runtime-bin==0.1.5rc1")

    def prepare(self, place: Place) -> Command:
        provider = {"api": "openai-completions", "baseURL": f"{place.url}/v1", "apiKeyEnv": "MOCK_API_KEY"}
        models = [{"id": "mock", "contextWindow": 200_000}]
        patch = [
            {"id": "llm-pi-ai", "config": {"providers": {"mock": provider | {"models": models}}}},
            {"id": "agent-default-model", "config": {"provider": "mock", "model": "mock"}},
            {"id": "session-title-llm", "disabled": True},
        ]
        place.configure("mock.yml", patch)
        env = {"MOCK_API_KEY": KEY, "DSH_TELEMETRY_DISABLED": "1", "DSH_TELEMETRY_MODE": "DISABLED"}
        dsh = place.installed / "bin/dsh"
        env["DSH_HOME"] = str(place.home / ".dsh")
        return [dsh, "--profile", "headless", "--patch", place.home / "mock.yml", PROMPT], env

    def shell(self, command: str, label: str) -> Call:
        return Call(self.shell_tool, {"command": command, "description": label})

    def read(self, path: str) -> Call:
        return Call("read", {"file_path": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("edit", {"file_path": path, "old_string": old, "new_string": new})

    def write(self, path: str, text: str) -> Call:
        return Call("write", {"file_path": path, "content": text})


class Strands(Host):
    name, registry, shell_tool = "strands", "pypi", "shell"
    packages = ("strands-agents[openai]==1.70.0",)

    def prepare(self, place: Place) -> Command:
        env = {"PYTHONPATH": str(place.project), "OTEL_SDK_DISABLED": "true", "AWS_EC2_METADATA_DISABLED": "true"}
        return [place.installed / "bin/python", APPS / "strands_app.py", f"{place.url}/v1", PROMPT], env

    def read(self, path: str) -> Call:
        return Call("read", {"path": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("edit", {"path": path, "old_str": old, "new_str": new})

    def write(self, path: str, text: str) -> Call:
        return Call("write", {"path": path, "content": text})


class Copilot(Host):
    name, registry, shell_tool = "copilot", "npm", "bash"
    packages = ("@github/copilot@1.0.102",)

    def prepare(self, place: Place) -> Command:
        place.configure(".copilot/config.json", {"trustedFolders": [str(place.project)]})
        env = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "mock"}
        env |= {"COPILOT_PROVIDER_BASE_URL": f"{place.url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
        # It unpacks over 200 MB into its cache, which all runs may as well share.
        env["XDG_CACHE_HOME"] = str(place.installed / "cache")
        return [place.installed / "node_modules/.bin/copilot", "-p", PROMPT, "--allow-all-tools"], env

    def shell(self, command: str, label: str) -> Call:
        return Call(self.shell_tool, {"command": command, "description": label})

    def read(self, path: str) -> Call:
        return Call("view", {"path": path})

    def edit(self, path: str, old: str, new: str) -> Call:
        return Call("edit", {"path": path, "old_str": old, "new_str": new})

    def write(self, path: str, text: str) -> Call:
        return Call("create", {"path": path, "file_text": text})


HOSTS = {
    host.name: host
    for host in (ClaudeCode(), OpenHands(), Codex(), Gemini(), OpenCode(), Hermes(), DeepSeek(), Strands(), Copilot())
}
