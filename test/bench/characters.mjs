// A dozen whole jobs, done with editset and with the peer. Both must end in the same files.
import assert from "node:assert/strict"
import path from "node:path"
import { assertHolds, editset, peer, range, row, tree } from "./harness.mjs"

const mapFiles = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text, name)]))
const lines = (count, line) =>
  range(count)
    .map((n) => `${line(n)}\n`)
    .join("")
const filler = lines(25, (n) => `export const rate${n} = (amount: number): number => amount * ${n}`)

const method = (n, value) => `  method${n}(value: number): number {\n    return value + ${value}\n  }\n`

/** A class of 5,000 lines, in which one method returns `value`. */
const longClass = (value) => `export class Service {\n${lines(1250, (n) => method(n, n === 700 ? value : n))}}\n`

const REPORT = `export function report(rows: number[]): number {\n  let total = 0\n${lines(40, (n) => `  total += rows[${n}] ?? ${n}`)}  return total\n}\n`
const SAVE = lines(12, (n) => `    store.write("key${n}", values[${n}])`)
const cell = (n, source) => ({
  cell_type: "code",
  execution_count: null,
  id: `cell${n}`,
  metadata: {},
  outputs:
    n % 2 === 0 ? [{ data: { "image/png": "QUJD".repeat(1500) }, metadata: {}, output_type: "display_data" }] : [],
  source: [source]
})
const notebook = (source) =>
  `${JSON.stringify({ cells: range(8).map((n) => cell(n, n === 3 ? source : `plot(${n})`)), metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`

const SOURCES = {
  "src/cart.ts": "export class Cart {\n  total = 0\n  add(price: number): void {\n    this.total += price\n  }\n}\n",
  "src/money.ts": "export function format(cents: number): string {\n  return String(cents)\n}\n",
  ...Object.fromEntries(
    range(12).map((n) => [
      `src/page${n}.ts`,
      `import { Cart } from "./cart.js"\nimport { format } from "./money.js"\n\nnew Cart().add(${n})\nnew Set().add(${n})\nconsole.log(format(${n}), Math.pow(${n}, 2))\n${filler}`
    ])
  )
}
const MANIFESTS = Object.fromEntries(
  range(6).map((n) => [
    `packages/p${n}/package.json`,
    `${JSON.stringify({ name: `p${n}`, dependencies: { a: "1", zod: `^3.${n}.0` } }, null, 2)}\n`
  ])
)
const PROJECT = {
  "tsconfig.json": '{ "compilerOptions": { "strict": true, "noEmit": true, "module": "nodenext", "types": [] } }\n',
  ...SOURCES,
  ...MANIFESTS,
  "lib/main.ts": `export const TITLE = "Report"\n\n${REPORT}\n${filler}`,
  "lib/service.ts": longClass(0),
  "store.py": `def save(store, values):\n${SAVE}`,
  "plots.ipynb": notebook("rate = 1")
}

const batch = (...operations) => [["batch_edit", { operations }]]
const everywhere = { op: "substitute", include: ["src/*.ts"], expected_count: -1 }

/** `after` holds the files that change, under their old names, and `ours` the calls to editset. */
const JOBS = [
  {
    name: "Rename a common method",
    after: mapFiles(SOURCES, (text) => text.replace("  add(", "  put(").replace("Cart().add", "Cart().put")),
    ours: batch({ op: "rename", file: "src/cart.ts", symbol: "Cart.add", new: "put" })
  },
  {
    name: "Move a module",
    moves: [["src/money.ts", "src/cash.ts"]],
    after: mapFiles(SOURCES, (text) => text.replace("./money.js", "./cash.js")),
    ours: batch({ op: "move", file: "src/money.ts", to: "src/cash.ts", update_imports: true })
  },
  {
    name: "Split a file",
    after: { "lib/main.ts": PROJECT["lib/main.ts"].replace(`${REPORT}\n`, ""), "lib/report.ts": REPORT },
    ours: batch({
      op: "replace",
      file: "lib/main.ts",
      edits: [{ symbol: "report", move_to: { file: "lib/report.ts" } }]
    })
  },
  {
    name: "A codemod",
    after: mapFiles(SOURCES, (text) => text.replace(/Math\.pow\((\d+), 2\)/, "$1 ** 2")),
    ours: batch({ ...everywhere, is_pattern: true, old: "Math.pow($A, $B)", new: "$A ** $B" })
  },
  {
    name: "Add a parameter",
    after: mapFiles(SOURCES, (text) =>
      text.replace("cents: number", "cents: number, unit: string").replace(/format\((\d+)\)/, 'format($1, "EUR")')
    ),
    ours: batch(
      { op: "substitute", file: "src/money.ts", old: "cents: number", new: "cents: number, unit: string" },
      { ...everywhere, is_pattern: true, old: "format($A)", new: 'format($A, "EUR")' }
    )
  },
  {
    name: "Wrap a block",
    after: {
      "store.py": `def save(store, values):\n    with store.lock:\n${SAVE.replaceAll("    store", "        store")}`
    },
    ours: batch({
      op: "replace",
      file: "store.py",
      edits: [{ symbol: "save", body: true, insert_before: "with store.lock:", indent: 1 }]
    })
  },
  {
    name: "Edit one method of a huge file",
    after: { "lib/service.ts": longClass(-1) },
    ours: [
      ["read_file", { file: "lib/service.ts", symbol: "method700" }],
      ...batch({
        op: "replace",
        file: "lib/service.ts",
        edits: [{ symbol: "method700", body: true, new: "return value + -1" }]
      })
    ]
  },
  {
    name: "Set a dependency everywhere",
    after: mapFiles(MANIFESTS, (text) => text.replace(/\^3\.\d\.0/, "^4.0.0")),
    ours: batch({ op: "set", include: ["package.json"], key: ["dependencies", "zod"], value: "^4.0.0" })
  },
  {
    name: "Edit a notebook cell",
    after: { "plots.ipynb": notebook("rate = 2") },
    ours: [
      ["read_file", { file: "plots.ipynb", outline: true }],
      ...batch({ op: "replace", file: "plots.ipynb", edits: [{ symbol: "cell3", new: "rate = 2" }] })
    ]
  },
  {
    name: "Add a header",
    after: mapFiles(SOURCES, (text) => `// SPDX-License-Identifier: MIT\n${text}`),
    ours: batch({ op: "prepend", include: ["src/*.ts"], content: "// SPDX-License-Identifier: MIT" })
  }
]

/** A server whose calls and characters are counted. */
function metered(server) {
  const cost = { calls: 0, characters: 0 }
  const call = async (name, args, shown = args) => {
    const { text } = await server.call(name, args)
    cost.calls++
    cost.characters += name.length + JSON.stringify(shown).length + text.length
    return text
  }
  return { cost, call }
}

/** The one edit of whole lines that turns `before` into `after`, with lines above it until it is unique. */
function smallestEdit(before, after) {
  const [old, fresh] = [before, after].map((text) => text.split(/(?<=\n)/))
  let head = old.findIndex((line, at) => line !== fresh[at])
  let tail = 0
  while (tail < Math.min(old.length, fresh.length) - head && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++
  if (head + tail === old.length && tail > 0) tail--
  const part = (all) => all.slice(head, all.length - tail).join("")
  while (head > 0 && before.split(part(old)).length > 2) head--
  return { oldText: part(old), newText: part(fresh) }
}

/** The peer at its cheapest: one read of just the files that change, and one smallest edit of each. */
async function withPeer(call, root, before, { after, moves = [] }, mustRead = true) {
  const changed = Object.keys(after).filter((name) => after[name] !== before[name])
  const existing = changed.filter((name) => name in before)
  const full = (name) => path.join(root, name)
  if (mustRead) await call("read_multiple_files", { paths: existing.map(full) }, { paths: existing })
  for (const name of changed) {
    const args = name in before ? { edits: [smallestEdit(before[name], after[name])] } : { content: after[name] }
    await call(name in before ? "edit_file" : "write_file", { path: full(name), ...args }, { path: name, ...args })
  }
  for (const [source, destination] of moves) {
    await call("move_file", { source: full(source), destination: full(destination) }, { source, destination })
  }
}

const expected = ({ after, moves = [] }) =>
  Object.fromEntries(Object.entries(after).map(([name, text]) => [new Map(moves).get(name) ?? name, text]))

export async function* characters(open) {
  const total = [0, 0]
  const count = (name, ours, theirs) => {
    total[0] += ours.cost.characters
    total[1] += theirs.cost.characters
    assert.ok(ours.cost.calls <= 2, name)
  }
  let last
  for (const job of JOBS) {
    await Promise.all(last?.servers.map((server) => server.close()) ?? [])
    const roots = [tree(PROJECT), tree(PROJECT)]
    const servers = [await open(editset(roots[0])), await open(peer(roots[1]))]
    const [ours, theirs] = servers.map(metered)
    for (const [name, args] of job.ours) await ours.call(name, args)
    await withPeer(theirs.call, roots[1], PROJECT, job)
    for (const root of roots) assertHolds(root, expected(job))
    count(job.name, ours, theirs)
    last = { job, roots, servers }
  }

  // The last job is then reviewed and undone. The peer reads its files again, and edits each of them back.
  const { job, roots, servers } = last
  const [reviewer, reader] = servers.map(metered)
  const shown = await reviewer.call("show_changes", {})
  const paths = Object.keys(job.after)
  await reader.call("read_multiple_files", { paths: paths.map((name) => path.join(roots[1], name)) }, { paths })
  count("Review", reviewer, reader)
  const [ours, theirs] = servers.map(metered)
  await ours.call("batch_rollback", { checkpoint: /c_\w+/.exec(shown)[0], and_later: true })
  await withPeer(theirs.call, roots[1], job.after, { after: SOURCES }, false)
  for (const root of roots) assertHolds(root, PROJECT)
  count("Undo all", ours, theirs)
  yield row("A dozen everyday jobs, sent and received", "the peer", total, 0.1, "characters")
}
