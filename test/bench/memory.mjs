// What one `set` adds to the peak memory of a server and its children.
import { assertHolds, editset, range, row, tree } from "./harness.mjs"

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

async function megabytesAdded(extension, bytes) {
  const textOf = FORMATS[extension]
  const [small, large] = [`small.${extension}`, `large.${extension}`]
  const root = tree({ [small]: textOf(1, 1000), [large]: textOf(1, bytes) })
  const server = await editset(root)
  const set = (file) => server.call("batch_edit", { operations: [{ op: "set", file, key: ["v"], json: "2" }] })
  await set(small)
  await server.rest()
  const before = server.megabytes("VmRSS")
  await set(large)
  const added = server.megabytes("VmHWM") - before
  await server.close()
  assertHolds(root, { [large]: textOf(2, bytes) })
  return added
}

export async function* memory() {
  for (const size of [1, 10]) {
    const added = []
    for (const extension of Object.keys(FORMATS)) added.push(await megabytesAdded(extension, size * 2 ** 20))
    yield row(`Memory added by a \`set\` in ${size} MB`, "the file", [Math.max(...added), size], 30, "MB")
  }
}
