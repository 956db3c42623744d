// Draws the report. Recorded text only ever becomes a text node or a title, never markup.

/**
 * @typedef {{at: number, kind: string, agent?: string, call: string, verdict: string, rule?: string,
 *   message?: string, lifted?: string, failed: boolean, looping: boolean}} Mark
 * @typedef {{path: string, change: string, from?: string, by: string, lost: boolean, snapshots: number[]}} ChangedFile
 * @typedef {{at: number, files: ChangedFile[], unlisted: number}} Turn
 * @typedef {{id: string, host: string, outcome: string | null, marks: Mark[], turns: Turn[]}} Session
 * @typedef {{source: string, made: string, isReplay: boolean, notJudged: Record<string, number>,
 *   sessions: Session[]}} Logged
 */

const PAGE = 100
const LEVELS = ["deny", "ask", "rewrite", "note"]
/** Earlier times count from the start of a log that has no dates. */
const FIRST_DATE = Date.UTC(2000) / 1000

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id))
const filter = /** @type {HTMLInputElement} */ (byId("filter"))
const show = /** @type {HTMLSelectElement} */ (byId("show"))
/** @type {Logged} */
const report = JSON.parse(byId("data").textContent)

/** @param {string} tag @param {string} classes @param {(Node | string)[]} children */
function element(tag, classes, children = []) {
  const made = document.createElement(tag)
  made.className = classes
  for (const child of children) made.append(child)
  return made
}

/** @param {number} number @param {string} noun */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`
/** @param {Mark} mark */
const isCall = (mark) => mark.kind === "call"
/** @param {Mark} mark */
const isRefusal = (mark) => !mark.lifted && (mark.verdict === "deny" || mark.verdict === "ask")
/** @param {Mark} mark */
const classesOf = (mark) => `${mark.verdict}${mark.looping ? " looping" : ""}`
/** @param {Mark} mark */
const verdictOf = (mark) => `${mark.verdict}${mark.lifted ? ` (${mark.lifted})` : ""}`

/** @type {Record<string, (mark: Mark) => boolean>} */
const KINDS = {
  all: () => true,
  interventions: (mark) => Boolean(mark.rule),
  refusals: isRefusal,
  loops: (mark) => mark.looping,
}

function drawTotals() {
  const { sessions } = report
  const marks = sessions.flatMap((session) => session.marks)
  const totals = {
    Sessions: sessions,
    Calls: marks.filter(isCall),
    Interventions: marks.filter(KINDS.interventions),
    Refusals: marks.filter(isRefusal),
    "Sessions interrupted": sessions.filter((session) => session.marks.some(isRefusal)),
    "Sessions with a loop": sessions.filter((session) => session.marks.some(KINDS.loops)),
  }
  for (const [name, { length }] of Object.entries(totals)) {
    byId("totals").append(element("div", "", [element("dt", "", [name]), element("dd", "", [length.toLocaleString("en")])]))
  }
  const source = report.isReplay ? "What the policy would have done in" : "What the hooks did in"
  byId("source").append(`${source} ${report.source}, as of ${new Date(report.made).toLocaleString()}.`)
  const unjudged = Object.entries(report.notJudged).map(([rule, calls]) => `${rule} ${calls.toLocaleString("en")}`)
  if (unjudged.length) byId("unjudged").append(`Not judged without the disk: ${unjudged.join(", ")}.`)
}

function drawChart() {
  /** @type {Map<string, string[]>} */
  const verdicts = new Map()
  for (const { rule, verdict } of report.sessions.flatMap((session) => session.marks)) {
    if (rule && !verdicts.get(rule)?.push(verdict)) verdicts.set(rule, [verdict])
  }
  const rules = [...verdicts].sort(([, a], [, b]) => b.length - a.length)
  if (!rules.length) byId("chart").append("No rule had anything to say.")
  for (const [rule, all] of rules) {
    const parts = LEVELS.map((level) => ({ level, size: all.filter((it) => it === level).length })).filter((it) => it.size)
    const bars = parts.map(({ level, size }) => {
      const bar = element("span", level)
      bar.style.width = `${(100 * size) / rules[0][1].length}%`
      return bar
    })
    const name = element("button", "", [rule])
    name.addEventListener("click", () => {
      filter.value = `[${rule}]`
      drawSessions(PAGE)
    })
    const figures = parts.map(({ level, size }) => `${size} ${level}`).join(", ")
    byId("chart").append(name, element("div", "bar", bars), element("span", "quiet", [figures]))
  }
}

/** @param {Mark} mark @param {number} number @param {number} start */
function row(mark, number, start) {
  const seconds = Math.max(0, mark.at - start)
  const remarks = [mark.agent && `subagent ${mark.agent}`, mark.kind === "result" && "its result", mark.failed && "failed"]
  const call = [element("code", "", [mark.call]), " ", element("span", "quiet", [remarks.filter(Boolean).join(", ")])]
  return element("tr", classesOf(mark), [
    element("td", "quiet", [isCall(mark) ? String(number) : ""]),
    element("td", "quiet", [`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`]),
    element("td", "verdict", [verdictOf(mark)]),
    element("td", "", mark.message ? [...call, element("p", "", [mark.message])] : call),
  ])
}

/** @param {ChangedFile} file */
function drawFile({ path, change, from, by, lost, snapshots }) {
  const remarks = [by === "during-call" && "while a command ran", `undo ${snapshots.join(", ")}`]
  const facts = [
    element("code", "", [from ? `${from} → ${path}` : path]),
    " ",
    ...(lost ? [element("strong", "", ["work lost"]), " "] : []),
    element("span", "quiet", [remarks.filter(Boolean).join(" · ")]),
  ]
  return element("li", "", [element("span", "quiet", [change]), element("span", "", facts)])
}

/** @param {Turn} turn @param {Set<Mark | ChangedFile>} matches */
function drawTurn({ at, files, unlisted }, matches) {
  const shown = files.filter((file) => matches.has(file))
  if (!shown.length) return []
  const heading = `The turn of ${new Date(at * 1000).toLocaleString()} changed ${count(files.length + unlisted, "file")}`
  const rest = unlisted ? [element("p", "quiet", [`Not listed: ${count(unlisted, "file")}.`])] : []
  return [element("section", "turn", [element("h3", "", [heading]), element("ul", "", shown.map(drawFile)), ...rest])]
}

/** @param {Session} session @param {Set<Mark | ChangedFile>} matches */
function drawSession({ id, host, outcome, marks, turns }, matches) {
  const start = marks[0].at
  const facts = [
    outcome ?? host,
    start > FIRST_DATE && new Date(start * 1000).toLocaleString(),
    count(marks.filter(isCall).length, "call"),
    count(marks.filter(isRefusal).length, "refusal"),
    turns.some((turn) => turn.files.some((file) => file.lost)) && "work lost",
  ]
  const ticks = marks.map((mark) => {
    const tick = element("i", `${classesOf(mark)}${matches.has(mark) ? "" : " unmatched"}`)
    tick.title = `${verdictOf(mark)}: ${mark.call}`
    return tick
  })
  const heading = [element("b", "", [id]), element("span", "quiet", [facts.filter(Boolean).join(" · ")])]
  const details = element("details", "", [element("summary", "", [...heading, element("span", "timeline", ticks)])])
  const addCalls = () => {
    let number = 0
    const rows = marks.flatMap((mark) => {
      number += Number(isCall(mark))
      return matches.has(mark) ? [row(mark, number, start)] : []
    })
    details.append(element("table", "", rows), ...turns.flatMap((turn) => drawTurn(turn, matches)))
  }
  details.addEventListener("toggle", addCalls, { once: true })
  return details
}

/** Those with the most refusals come first, then the latest. @param {number} limit */
function drawSessions(limit) {
  const wanted = filter.value.trim().toLowerCase()
  /** @param {(string | null | undefined)[]} texts */
  const holds = (...texts) => texts.some((text) => text?.toLowerCase().includes(wanted))
  const found = report.sessions.flatMap((session) => {
    const whole = holds(session.id, session.host) || session.outcome === wanted
    const marks = session.marks.filter((it) => KINDS[show.value](it) && (whole || holds(it.call, it.message, it.agent)))
    const files = show.value === "all" ? session.turns.flatMap((turn) => turn.files) : []
    const matches = new Set([...marks, ...files.filter((it) => whole || holds(it.path, it.from))])
    return matches.size ? [{ session, matches, refusals: session.marks.filter(isRefusal).length }] : []
  })
  found.sort((a, b) => b.refusals - a.refusals || b.session.marks[0].at - a.session.marks[0].at)
  const drawn = found.slice(0, limit).map(({ session, matches }) => drawSession(session, matches))
  if (drawn.length === 1) drawn[0].toggleAttribute("open")
  byId("sessions").replaceChildren(...drawn)
  byId("count").textContent = `${found.length} of ${count(report.sessions.length, "session")}`
  byId("more").hidden = found.length <= limit
}

filter.addEventListener("input", () => drawSessions(PAGE))
show.addEventListener("change", () => drawSessions(PAGE))
byId("more").addEventListener("click", () => drawSessions(byId("sessions").childElementCount + PAGE))
drawTotals()
drawChart()
drawSessions(PAGE)
