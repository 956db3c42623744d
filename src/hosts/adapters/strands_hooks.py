# Written by `toolrail install`, which overwrites any change.
"""Hands each tool call of a Strands agent to toolrail. If toolrail fails, the call passes.

Usage: Agent(tools=[...], hooks=[Toolrail()])
"""

import asyncio
import json
import logging
import os
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any

from strands.hooks import (
    AfterInvocationEvent,
    AfterToolCallEvent,
    BeforeInvocationEvent,
    BeforeToolCallEvent,
    HookProvider,
    HookRegistry,
)

TOOLRAIL = "toolrail"
TIMEOUT_SECONDS = 30

log = logging.getLogger("toolrail")


class Toolrail(HookProvider):
    def register_hooks(self, registry: HookRegistry, **_: Any) -> None:
        registry.add_callback(BeforeInvocationEvent, self.prompt)
        registry.add_callback(BeforeToolCallEvent, self.before)
        registry.add_callback(AfterToolCallEvent, self.after)
        registry.add_callback(AfterInvocationEvent, self.stop)

    async def prompt(self, event: BeforeInvocationEvent) -> None:
        # Without messages, the agent is only going on after an interrupt.
        if event.messages:
            await send("session", "UserPromptSubmit", event.agent, prompt=text_of(event.messages[-1]["content"]))

    async def before(self, event: BeforeToolCallEvent) -> None:
        answer = await send("pre-tool-use", "PreToolUse", event.agent, **call_of(event))
        if "denial" in answer:
            event.cancel_tool = answer["denial"]
        if "input" in answer:
            event.tool_use["input"] = answer["input"]
        if answer.get("end_turn"):
            agent: Any = event.agent
            agent.cancel(message=answer.get("denial"), after_current_tools=True)

    async def after(self, event: AfterToolCallEvent) -> None:
        content = event.result.get("content", [])
        response = {
            "text": text_of(content),
            "failed": event.result.get("status") == "error",
            "cancelled": event.cancel_message is not None,
        }
        answer = await send("post-tool-use", "PostToolUse", event.agent, **call_of(event), tool_response=response)
        if "output" in answer:
            content[:] = [{"text": answer["output"]}, *(part for part in content if not part.keys() & {"text", "json"})]
        if "note" in answer:
            content.append({"text": answer["note"]})

    async def stop(self, event: AfterInvocationEvent) -> None:
        if event.result is not None and event.result.stop_reason == "end_turn":
            final = text_of(event.result.message["content"])
            answer = await send("stop", "Stop", event.agent, last_assistant_message=final)
            if "denial" in answer:
                event.resume = answer["denial"]


def text_of(content: Iterable[Mapping[str, Any]]) -> str:
    parts = (part for part in content if "text" in part or "json" in part)
    return "\n".join(part["text"] if "text" in part else json.dumps(part["json"], default=str) for part in parts)


def call_of(event: BeforeToolCallEvent | AfterToolCallEvent) -> dict[str, Any]:
    name = event.tool_use["name"]
    if mcp_tool := getattr(event.selected_tool, "mcp_tool", None):
        server = name.removesuffix(mcp_tool.name).rstrip("_") or "server"
        name = f"mcp__{server}__{mcp_tool.name}"
    return {"tool_name": name, "tool_input": event.tool_use.get("input"), "tool_use_id": event.tool_use["toolUseId"]}


async def send(subcommand: str, event: str, agent: Any, **fields: Any) -> dict[str, Any]:
    try:
        common = {"host": "strands", "hook_event_name": event, "session_id": agent.session_id, "cwd": os.getcwd()}
        done = await asyncio.to_thread(
            subprocess.run,
            [TOOLRAIL, subcommand, "--host", "strands"],
            input=json.dumps(common | fields, default=str),
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        if done.returncode not in (0, 2):
            raise RuntimeError(done.stderr.strip() or f"exit {done.returncode}")
        answer = dict(json.loads(done.stdout or "{}"))
    except Exception as error:  # An exception in a hook would abort the whole run.
        log.warning("toolrail failed, so the call passes unchecked: %s", error)
        return {}
    if done.returncode == 2:
        answer["denial"] = done.stderr.strip()
    if "warning" in answer:
        log.warning("%s", answer["warning"])
    return answer
