// What one `set` adds to the memory of a server and its children, and how long a ping waits meanwhile.
import { setTimeout as sleep } from "node:timers/promises"
import { assertHolds, editset, milliseconds, range, row, tree } from "./harness.mjs"

const rows = (bytes, line) =>
  range(Math.round(bytes / line(bytes / 100).length))
    .map(line)
    .join("")

const FORMATS = {
  json: (v, bytes) =>
    `{"v": ${v}, "d": [\n${rows(bytes, (n) => `  {"id": ${n}, "name": "n${n}", "t": [1, 2]},\n`)}  0\n]}\n`,
  yaml: (v, bytes) => `v: ${v}\nd:\n${rows(bytes, (n) => `  - id: ${n}\n    name: n${n}\n    t: [1, 2]\n`)}`,
  toml: (v, bytes) => `v = ${v}\n${rows(bytes, (n) => `[[d]]\nid = ${n}\nname = "n${n}"\nt = [1, 2]\n`)}`
}

export async function* memory() {
  for (const [extension, textOf] of Object.entries(FORMATS)) {
    for (const size of [1, 10]) {
      const [small, large] = [`small.${extension}`, `large.${extension}`]
      const text = textOf(1, size * 1e6)
      const root = tree({ [small]: textOf(1, 1000), [large]: text })
      const server = await editset(root)
      const set = (file) => server.call("batch_edit", { operations: [{ op: "set", file, key: ["v"], json: "2" }] })
      await set(small)
      const before = server.megabytes("VmRSS")
      const done = set(large).then(() => true)
      let wait = 0
      while (!(await Promise.race([done, sleep(20)]))) wait = Math.max(wait, await milliseconds(server.ping))
      const grown = server.megabytes("VmHWM") - before
      await server.close()
      assertHolds(root, { [large]: textOf(2, size * 1e6) })
      const work = `set in ${size} MB of ${extension.toUpperCase()}`
      yield row(`${work}: memory added`, "the file", [grown, text.length / 2 ** 20], 30, "MB")
      yield row(`${work}: the slowest ping`, "the budget", [wait, 250], 1)
    }
  }
}
