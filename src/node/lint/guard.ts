/**
 * Ends the linters' worker before it runs a file that editset has written. It is preloaded into each thread.
 * V8's debugger names every script once it is compiled and before it runs, however it was loaded: by `import`, by
 * `require`, or by a loader such as jiti. Node 20's module hooks miss the last, and the imports of a required ES module.
 */
import { statSync } from "node:fs"
import { Session } from "node:inspector"
import { isAbsolute } from "node:path"
import { fileURLToPath } from "node:url"
import { BroadcastChannel, getEnvironmentData } from "node:worker_threads"
import { endWith, listen, LOADED, REFUSED, RULES, type Rules, UNSURE } from "./protocol.ts"
import { CLOCK_TICK_MS, isWritten } from "./written-files.ts"

const isRules = (value: unknown): value is Rules => typeof value === "object" && value !== null && "written" in value

let latest: unknown = getEnvironmentData(RULES)
const catchUp = listen(RULES, (rules) => (latest = rules))
const loaded = new BroadcastChannel(LOADED).unref()

const admit = (path: string): void => {
  catchUp()
  if (!isRules(latest)) return
  if (isWritten(latest.written, path)) endWith(REFUSED + path)
  // Another call may have written the file since the question was asked.
  const changedAt = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0
  if (changedAt > latest.askedAt - CLOCK_TICK_MS && changedAt <= Date.now() + CLOCK_TICK_MS) endWith(UNSURE)
  loaded.postMessage(path)
}

const session = new Session()
session.connect()
session.on("Debugger.scriptParsed", ({ params }) => {
  // A `sourceURL` comment replaces `url`, but not `embedderName`.
  const name = "embedderName" in params && typeof params.embedderName === "string" ? params.embedderName : params.url
  if (name.startsWith("file:")) admit(fileURLToPath(name))
  else if (isAbsolute(name)) admit(name)
})
session.post("Debugger.enable")
session.post("Debugger.setSkipAllPauses", { skip: true })

const dlopen = process.dlopen.bind(process)
process.dlopen = (...args) => {
  admit(args[1])
  dlopen(...args)
}
