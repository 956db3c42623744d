// Written by `toolrail install`, which overwrites any change.
// An OpenCode plugin that hands each tool call to toolrail. If toolrail fails, the call passes.
import { spawnSync } from "node:child_process"

const TOOLRAIL = "toolrail"
const TIMEOUT_MS = 30_000

/** @typedef {{denial?: string, note?: string, input?: object, output?: string, warning?: string}} Answer */

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Toolrail = async ({ client, directory }) => {
  /** The parent of each subagent's session. @type {Map<string, string>} */
  const parents = new Map()
  /** The agent that each session last ran. @type {Map<string, string>} */
  const agents = new Map()
  /** Each session's latest text, which may be its final answer. @type {Map<string, string>} */
  const answers = new Map()
  /** Calls that passed and have no result yet. @type {Set<string>} */
  const running = new Set()
  /** @type {Set<string>} */
  const warned = new Set()
  /** @type {string[]} */
  let servers = []

  /** @param {string} message */
  function warn(message) {
    if (warned.has(message)) return
    warned.add(message)
    if (process.argv.includes("run")) console.error(message)
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {})
  }

  /** @param {string} session @returns {string} */
  function root(session) {
    const parent = parents.get(session)
    return parent ? root(parent) : session
  }

  /**
   * Blocks until toolrail answers, because OpenCode does not wait for bus events and their order matters.
   * @param {string} subcommand @param {string} event @param {string} session @param {object} fields
   * @returns {Answer}
   */
  function send(subcommand, event, session, fields = {}) {
    try {
      const payload = {
        host: "opencode",
        hook_event_name: event,
        session_id: root(session),
        cwd: directory,
        permission_mode: agents.get(session) === "plan" ? "plan" : "default",
        ...(parents.has(session) && { agent_id: session, agent_type: agents.get(session) }),
        ...fields,
      }
      const done = spawnSync(TOOLRAIL, [subcommand, "--host", "opencode"], {
        input: JSON.stringify(payload),
        encoding: "utf8",
        timeout: TIMEOUT_MS,
        maxBuffer: 1 << 27,
      })
      if (done.status === 2) return { denial: done.stderr.trim() }
      if (done.status !== 0) throw done.error ?? new Error(done.stderr.trim() || `exit ${done.status ?? done.signal}`)
      /** @type {Answer} */
      const answer = JSON.parse(done.stdout || "{}")
      if (answer.warning) warn(answer.warning)
      return answer
    } catch (error) {
      warn(`toolrail failed, so calls pass unchecked: ${error}`)
      return {}
    }
  }

  /** @param {string} tool @param {string} id @param {unknown} args */
  function call(tool, id, args) {
    const server = servers.find((name) => tool.startsWith(`${name}_`))
    const name = server ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool
    return { tool_name: name, tool_input: args, tool_use_id: id }
  }

  /** @param {{type: string, text?: string}[]} parts */
  const textOf = (parts) => parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")

  /** A refusal becomes a prompt, which the loop picks up if it is still running. @param {string} session */
  function stop(session) {
    if (parents.has(session)) return void send("session", "SubagentStop", session)
    const { denial } = send("stop", "Stop", session, { last_assistant_message: answers.get(session) })
    if (!denial) return
    client.session
      .promptAsync({ path: { id: session }, body: { agent: agents.get(session), parts: [{ type: "text", text: denial }] } })
      .catch((error) => warn(`toolrail could not refuse the stop: ${error}`))
  }

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"))
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      agents.set(sessionID, message.agent)
      send("session", parents.has(sessionID) ? "SubagentStart" : "UserPromptSubmit", sessionID, { prompt: textOf(parts) })
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const { denial, input } = send("pre-tool-use", "PreToolUse", sessionID, call(tool, callID, args))
      if (denial !== undefined) throw new Error(denial)
      running.add(callID)
      // OpenCode ignores a new object, so the old one is changed.
      if (input) Object.assign(args, input)
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      running.delete(callID)
      if (!result) return
      // An MCP tool's result arrives as the server sent it.
      const mcp = /** @type {{content?: {type: string, text?: string}[], isError?: boolean}} */ (result)
      const { exit, truncated, display } = result.metadata ?? {}
      const tool_response = {
        text: mcp.content ? textOf(mcp.content) : result.output,
        // A command that was killed has a null exit code.
        failed: mcp.isError || exit === null,
        exit_code: exit,
        truncated,
        lines: display && [display.lineStart, display.lineEnd, display.totalLines],
      }
      const { note, output } = send("post-tool-use", "PostToolUse", sessionID, { ...call(tool, callID, args), tool_response })
      if (mcp.content) {
        if (output !== undefined) mcp.content = [{ type: "text", text: output }, ...mcp.content.filter((part) => part.type !== "text")]
        if (note) mcp.content.push({ type: "text", text: note })
      } else if (note || output !== undefined) {
        result.output = [output ?? result.output, note].filter(Boolean).join("\n\n")
      }
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => void answers.set(sessionID, text),

    event: async ({ event }) => {
      if (event.type === "session.created") {
        const { id, parentID } = event.properties.info
        if (parentID) parents.set(id, parentID)
        else send("session", "SessionStart", id)
      } else if (event.type === "session.compacted") {
        send("session", "PostCompact", event.properties.sessionID)
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties
        if (part.type === "step-finish" && part.reason === "stop") {
          stop(part.sessionID)
        } else if (part.type === "tool" && part.state.status === "error" && running.delete(part.callID)) {
          // A tool that fails fires no callback, and nothing that we answer here is delivered.
          const tool_response = { text: part.state.error, failed: true }
          send("post-tool-use", "PostToolUse", part.sessionID, { ...call(part.tool, part.callID, part.state.input), tool_response, unanswered: true })
        }
      }
    },
  }
}
