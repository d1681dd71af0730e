// Four everyday refactors, done as the tool descriptions advise. `call` gives a reply's text; `budget` is in characters sent.
const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1)
const filesOf = (count, file) => Object.fromEntries(numbers(count).map(file))

const feature = (name, from) => (n) => [
  `src/features/feature${n}.ts`,
  `import { ${name} } from "${from}"\n\nexport const feature${n} = (id: string) => ${name}(id).then((user) => user.name)\n`
]
const users = (name) => `export const ${name} = async (id: string) => ({ id, name: "someone" })\n`

const FUNCTION = [
  "export function buildReport(rows: number[]): number {",
  "  let total = 0",
  ...numbers(46).map((n) => `  total += (rows[${n}] ?? 0) * ${n} + Math.round(total / ${n + 1})`),
  "  return total",
  "}\n"
].join("\n")
const [HEAD, TAIL] = ['export const TITLE = "Report"\n\n', "export const run = () => buildReport([1, 2, 3])\n"]
const IMPORT = 'import { buildReport } from "./report.js"\n'

const setting = (value) => (n) => [`src/settings/part${n}.ts`, `export const requestTimeout${n} = ${value}\n`]
const raise = (n, name = "requestTimeout") => ({
  op: "replace",
  file: `src/settings/part${n}.ts`,
  edits: [{ old: `export const ${name}${n} = 1000`, new: `export const requestTimeout${n} = 5000` }]
})

export const TASKS = [
  {
    name: "Rename over 14 files",
    budget: () => 400,
    before: { "src/users.ts": users("getUser"), ...filesOf(13, feature("getUser", "../users.js")) },
    after: { "src/users.ts": users("loadUser"), ...filesOf(13, feature("loadUser", "../users.js")) },
    async run(call) {
      const found = await call("search_files", { pattern: "getUser", word: true, include: ["*.ts"] })
      const expected_count = Number(/(\d+) matches/.exec(found)[1])
      await call("batch_edit", {
        operations: [
          { op: "substitute", include: ["*.ts"], old: "getUser", new: "loadUser", word: true, expected_count }
        ]
      })
    }
  },
  {
    name: "Move a module and fix four imports",
    budget: () => 500,
    before: { "src/users.ts": users("getUser"), ...filesOf(4, feature("getUser", "../users.js")) },
    after: { "src/api/users.ts": users("getUser"), ...filesOf(4, feature("getUser", "../api/users.js")) },
    async run(call) {
      await call("search_files", { pattern: "users.js" })
      await call("batch_edit", {
        operations: [
          { op: "move", file: "src/users.ts", to: "src/api/users.ts" },
          { op: "substitute", include: ["*.ts"], old: "../users.js", new: "../api/users.js", expected_count: 4 }
        ]
      })
    }
  },
  {
    name: "Move a 50-line function",
    budget: () => 1200,
    before: { "src/main.ts": HEAD + FUNCTION + TAIL },
    after: { "src/main.ts": `${IMPORT}\n${HEAD}${TAIL}`, "src/report.ts": FUNCTION },
    async run(call) {
      const checksum = /checksum (\w+)/.exec(await call("read_file", { file: "src/main.ts" }))[1]
      const edits = [
        { old: HEAD.trim(), new: `${IMPORT}\n${HEAD.trim()}` },
        { line: 3, old: FUNCTION.split("\n")[0], end_line: 52, end_old: "}", move_to: { file: "src/report.ts" } }
      ]
      await call("batch_edit", { operations: [{ op: "replace", file: "src/main.ts", checksum, edits }] })
    }
  },
  {
    name: "Retry after one bad anchor in 15",
    retry: true,
    budget: (first) => first / 5,
    before: filesOf(15, setting(1000)),
    after: filesOf(15, setting(5000)),
    async run(call) {
      const operations = numbers(15).map((n) => raise(n, n === 9 ? "requestTimeOut" : undefined))
      const draft = /draft (d_\w+)/.exec(await call("batch_edit", { operations }))[1]
      await call("batch_edit", { draft, operations: [{ replaces: 9, ...raise(9) }] })
    }
  }
]

/** Does a task, and counts the characters of its arguments and replies. Of a retry, only the last call counts. */
export async function perform(task, call) {
  const calls = []
  await task.run(async (name, args) => {
    const text = await call(name, args)
    calls.push({ sent: name.length + JSON.stringify(args).length, received: text.length })
    return text
  })
  const sum = (key) => calls.slice(task.retry ? -1 : 0).reduce((total, counted) => total + counted[key], 0)
  return { sent: sum("sent"), received: sum("received"), budget: Math.floor(task.budget(calls[0].sent)) }
}
