// Each scenario checks its results, and yields rows: ours, what it is compared with, and the highest ratio wanted.
import assert from "node:assert/strict"
import { execFileSync, spawnSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { rgPath } from "@vscode/ripgrep"
import { globs, keys, patterns, symbols } from "./edits.mjs"
import { assertHolds, editset, interleaved, median, milliseconds, peer, range, row, tree } from "./harness.mjs"
import { jobs } from "./jobs.mjs"
import { memory } from "./memory.mjs"
import { rename, typecheck } from "./meaning.mjs"
import { perform, TASKS } from "./tasks.mjs"

const versionLine = (version) => `export const version = ${version}`
const HALF = range(30)
  .map((n) => `export function step${n}(value: number): number { return value + ${n} }\n`)
  .join("")
const source = (version) => `${HALF}${versionLine(version)}\n${HALF.replaceAll("step", "next")}`

/** Files of 4 KB, in which each round raises one number. */
function project(count, extension) {
  const names = range(count).map((n) => `folder${n % 20}/file${n}.${extension}`)
  const at = (version) => Object.fromEntries(names.map((name) => [name, source(version)]))
  const root = tree(at(0))
  const timed = (raise) => async (round) => {
    const taken = await milliseconds(() => raise(versionLine(round), versionLine(round + 1)))
    assertHolds(root, at(round + 1))
    return taken
  }
  return {
    root,
    byBatch: (server) =>
      timed((old, fresh) => {
        const operations = names.map((file) => ({ op: "replace", file, edits: [{ old, new: fresh }] }))
        return server.call("batch_edit", { operations, lint: false })
      }),
    byPeer: (server) =>
      timed(async (oldText, newText) => {
        for (const name of names)
          await server.call("edit_file", { path: path.join(root, name), edits: [{ oldText, newText }] })
      }),
    byLoop: timed((old, fresh) => {
      for (const file of names.map((name) => path.join(root, name)))
        fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(old, fresh), { flag: "r+", flush: true })
    })
  }
}

async function* small(open) {
  for (const [count, warmUp, target] of [
    [30, 30, 0.25],
    [1, 300, 1.5]
  ]) {
    const [ours, theirs] = [project(count, "ts"), project(count, "ts")]
    const contenders = [ours.byBatch(await open(editset(ours.root))), theirs.byPeer(await open(peer(theirs.root)))]
    const figures = await interleaved({ warmUp, rounds: 2 * warmUp + 1 }, ...contenders)
    yield row(`${count} TypeScript file${count > 1 ? "s" : ""}, one edit each`, "the peer's calls", figures, target)
  }
}

async function* many(open) {
  const [ours, plain, tenfold] = [project(1000, "txt"), project(1000, "txt"), project(10_000, "txt")]
  const [server, large] = [await open(editset(ours.root)), await open(editset(tenfold.root))]
  const figures = await interleaved(
    { warmUp: 3, rounds: 7 },
    ours.byBatch(server),
    plain.byLoop,
    tenfold.byBatch(large)
  )
  yield row("1,000 text files, one edit each", "a read, write and fsync loop", figures, 0.7)
  yield row("10,000 files", "our 1,000", [figures[2], figures[0]], 11)
  yield row("10,000 files, peak memory", "the limit", [large.megabytes("VmHWM"), 600], 1, "MB")
}

async function* long(open) {
  const line = (n, version) => `const value${n} = compute(${n}, ${n % 100 === 50 ? version : 0})`
  const text = (version) => ({
    "long.txt": range(100_000)
      .map((n) => `${line(n, version)}\n`)
      .join("")
  })
  const pairs = (from, to) => range(1000).map((n) => [line(100 * n + 50, from), line(100 * n + 50, to)])
  const batch = (from, to) => ({
    lint: false,
    operations: [
      { op: "replace", file: "long.txt", edits: pairs(from, to).map(([old, fresh]) => ({ old, new: fresh })) }
    ]
  })
  const [ourRoot, theirRoot] = [tree(text(0)), tree(text(0))]
  const [ours, theirs] = [await open(editset(ourRoot)), await open(peer(theirRoot))]
  const checked = (root, work) => async (round) => {
    const taken = await milliseconds(() => work(round))
    assertHolds(root, text(round + 1))
    return taken
  }
  const [hits, peers, misses] = await interleaved(
    { warmUp: 2, rounds: 5 },
    checked(ourRoot, (round) => ours.call("batch_edit", batch(round, round + 1))),
    checked(theirRoot, (round) => {
      const edits = pairs(round, round + 1).map(([oldText, newText]) => ({ oldText, newText }))
      return theirs.call("edit_file", { path: path.join(theirRoot, "long.txt"), edits })
    }),
    checked(ourRoot, async () =>
      assert.match((await ours.attempt("batch_edit", batch(98, 99))).text, /1000 errors[^]*Closest is line 51 /)
    )
  )
  yield row("1,000 unhinted edits in 100,000 lines", "the peer's call", [hits, peers], 0.015)
  yield row("The same, every anchor missing", "the line above", [misses, hits], 5)
}

/** Inputs that make a careless matcher quadratic. `n` is 1 or 10. */
const SHAPES = {
  "One 10 MB line": (n) => [`${"ab ".repeat(350_000 * n)}end\n`, [{ old: "ab ab end", new: "" }], /part of a line/],
  "100,000 identical lines": (n) => [
    "same\n".repeat(10_000 * n),
    range(100 * n).map((at) => ({ old: `  same\n`.repeat(1 + (at % 5)), new: "" })),
    /ANCHOR_AMBIGUOUS/
  ],
  "1,000 anchors that all miss": (n) => [
    range(10_000 * n)
      .map((at) => `const value${at} = compute(${at})\n`)
      .join(""),
    range(100 * n).map((at) => ({ old: `const value${97 * at} = computed(${at})`, new: "" })),
    /ANCHOR_NOT_FOUND/
  ]
}

async function* shapes(open) {
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [large, small] = [shape(10), shape(1)]
    const server = await open(editset(tree({ large: large[0], small: small[0] })))
    const refusing =
      (file, [, edits, words]) =>
      () =>
        milliseconds(async () =>
          assert.match(
            (await server.attempt("batch_edit", { operations: [{ op: "replace", file, edits }] })).text,
            words
          )
        )
    const figures = await interleaved({ warmUp: 3, rounds: 9 }, refusing("large", large), refusing("small", small))
    yield row(`${name}, refused`, "a tenth of the input", figures, 15)
  }
}

async function* start() {
  const [root, stateDir, memory] = [tree(), tree(), [[], []]]
  const starting = (serve, idle) => async () => {
    let server
    const taken = await milliseconds(async () =>
      assert.ok((await (server = await serve(root, stateDir)).list()).tools.length > 9)
    )
    await new Promise((rested) => setTimeout(rested, 300))
    idle.push(server.megabytes("VmRSS"))
    await server.close()
    return taken
  }
  const figures = await interleaved({ warmUp: 2, rounds: 15 }, starting(editset, memory[0]), starting(peer, memory[1]))
  yield row("Start to the first tools/list reply", "the peer", figures, 0.75)
  yield row("Idle memory", "the peer", memory.map(median), 1, "MB")
}

async function* first() {
  for (const [language, file] of [
    ["TypeScript", "a.ts"],
    ["Python", "a.py"]
  ]) {
    const firstEdit = (name) => async () => {
      const root = tree({ [name]: "value = 1\n" })
      const server = await editset(root)
      const taken = await milliseconds(() => server.call("edit_file", { file: name, old: "1", new: "2" }))
      assertHolds(root, { [name]: "value = 2\n" })
      await server.close()
      return taken
    }
    const [parsed, plain] = await interleaved({ warmUp: 1, rounds: 7 }, firstEdit(file), firstEdit("a.txt"))
    yield row(`First ${language} edit, wait beyond a text edit's`, "the limit", [parsed - plain, 500], 1)
  }
}

async function* parser(open) {
  const server = await open(editset(tree({ "a.ts": "value = 1\n", "a.py": "value = 1\n" })))
  const alone = server.megabytes("VmRSS")
  for (const file of ["a.ts", "a.py"]) await server.call("edit_file", { file, old: "1", new: "2" })
  // The WebAssembly compiler may go on working after the reply.
  await new Promise((rested) => setTimeout(rested, 5000))
  const added = server.megabytes("VmRSS") - alone
  yield row("Memory added by the TypeScript and Python parsers", "the limit", [added, 237], 1, "MB")
}

async function* search(open) {
  const root = tree(Object.fromEntries(range(10_000).map((n) => [`folder${n % 100}/file${n}.ts`, source(n % 250)])))
  const [server, pattern] = [await open(editset(root)), versionLine(249)]
  const figures = await interleaved(
    { warmUp: 5, rounds: 21 },
    () =>
      milliseconds(async () => assert.match(await server.call("search_files", { pattern }), /40 matches in 40 files/)),
    () =>
      milliseconds(() =>
        assert.equal(
          execFileSync(rgPath, ["-nF", pattern, "."], { cwd: root, encoding: "utf8" }).split("\n").length,
          41
        )
      )
  )
  yield row("search_files on 10,000 files", "rg", figures, 1.5)
}

async function* history(open) {
  const [old, young, youngState] = [project(1, "txt"), project(1, "txt"), tree()]
  const commits = [
    old.byBatch(await open(editset(old.root))),
    young.byBatch(await open(editset(young.root, youngState)))
  ]
  // Both servers are equally warm, and then one loses its history.
  await interleaved({ warmUp: 0, rounds: 495 }, ...commits)
  fs.rmSync(path.join(youngState, "history"), { recursive: true })
  const figures = await interleaved(
    { warmUp: 0, rounds: 9 },
    ...commits.map((commit) => (round) => commit(495 + round))
  )
  yield row("Commits 496 to 504", "commits 1 to 9", figures, 1.2)
}

async function* lint(open) {
  if (spawnSync("ruff", ["--version"]).status !== 0) return console.error("Lint is skipped: Ruff is not on PATH.")
  const body = range(60)
    .map((n) => `\n\ndef step${n}(value):\n    return value + ${n}\n`)
    .join("")
  const [before, edited, after] = [
    `import os\n\nhome = os.sep\n${body}`,
    `import os\n\nhome =  '/'\n${body}`,
    `home = "/"\n${body}`
  ]
  const names = range(30).map((n) => `module${n}.py`)
  const all = (text) => Object.fromEntries(names.map((name) => [name, text]))
  const root = tree(all(before))
  const server = await open(editset(root))
  const operations = names.map((file) => ({
    op: "replace",
    file,
    edits: [{ old: "home = os.sep", new: "home =  '/'" }]
  }))
  const ours = async () => {
    let reply
    const taken = await milliseconds(async () => (reply = await server.call("batch_edit", { operations })))
    assertHolds(root, all(after))
    await server.call("batch_rollback", { checkpoint: /c_\w+/.exec(reply)[0] })
    return taken
  }
  const inTurn = (name) => {
    const ruff = (input, ...args) =>
      execFileSync("ruff", [...args, "--no-cache", "--force-exclude", `--stdin-filename=${name}`, "-"], {
        cwd: root,
        input,
        encoding: "utf8"
      })
    const check = ["check", "--no-fix", "--exit-zero", "--output-format=json"]
    ruff(edited, ...check, "--extend-select=I")
    const formatted = ruff(ruff(edited, "check", "--fix", "--exit-zero", "--quiet", "--extend-select=I"), "format")
    assert.equal(ruff(before, "format"), before)
    ruff(formatted, ...check)
    assert.equal(formatted, after)
  }
  const figures = await interleaved({ warmUp: 1, rounds: 7 }, ours, () => milliseconds(() => names.forEach(inTurn)))
  yield row("An edit and lint of 30 Python files", "the same Ruff runs in turn", figures, 0.8)
}

async function* size(open) {
  for (const task of TASKS) {
    const root = tree(task.before)
    const server = await open(editset(root))
    const { sent, received, budget } = await perform(
      task,
      async (name, args) => (await server.attempt(name, args)).text
    )
    assertHolds(root, task.after)
    yield row(`${task.name}: sent (${received} received)`, "the budget", [sent, budget], 1, "characters")
  }
}

export const SCENARIOS = {
  small,
  many,
  long,
  shapes,
  start,
  first,
  parser,
  search,
  history,
  lint,
  keys,
  memory,
  globs,
  symbols,
  patterns,
  rename,
  typecheck,
  size,
  jobs
}
