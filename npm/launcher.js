#!/usr/bin/env node
// Starts the native toolrail, which npm installs as a package of its own for each platform.
// Only commands that a person types come through here: `toolrail install` gives hooks the native file.
import { spawnSync } from "node:child_process"
import { createRequire } from "node:module"

const platform = `${process.platform}-${process.arch}`
const name = process.platform === "win32" ? "toolrail.exe" : "toolrail"

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`toolrail: ${message}`)
  process.exit(1)
}

function findExecutable() {
  try {
    return createRequire(import.meta.url).resolve(`@toolrail/${platform}/${name}`)
  } catch {
    return fail(
      `the package @toolrail/${platform} is not installed. Either optional dependencies were left out, ` +
        "or there is no build for this platform and toolrail must be built with cargo.",
    )
  }
}

const executable = findExecutable()
const ended = spawnSync(executable, process.argv.slice(2), { stdio: "inherit" })
if (ended.error) fail(`cannot start ${executable}: ${ended.error.message}`)
if (ended.signal) process.kill(process.pid, ended.signal)
process.exit(ended.status ?? 1)
