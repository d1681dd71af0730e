// Edits with lint off, and the start, beside the reference filesystem server. Every round's files are checked.
import assert from "node:assert/strict"
import fs from "node:fs"
import path from "node:path"
import { assertHolds, editset, interleaved, milliseconds, peer, range, row, tree } from "./harness.mjs"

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

export async function* small(open) {
  for (const [count, warmUp, target] of [
    [1, 300, 2],
    [30, 30, 0.45]
  ]) {
    const [ours, theirs] = [project(count, "ts"), project(count, "ts")]
    const contenders = [ours.byBatch(await open(editset(ours.root))), theirs.byPeer(await open(peer(theirs.root)))]
    const figures = await interleaved({ warmUp, rounds: 2 * warmUp + 1 }, ...contenders)
    yield row(count > 1 ? `${count} TypeScript files` : "One TypeScript file", "the peer", figures, target)
  }
}

export async function* many(open) {
  const [ours, plain, tenfold] = [project(1000, "txt"), project(1000, "txt"), project(10_000, "txt")]
  const [server, large] = [await open(editset(ours.root)), await open(editset(tenfold.root))]
  const figures = await interleaved({ warmUp: 3, rounds: 7 }, ours.byBatch(server), plain.byLoop)
  yield row("1,000 text files", "a read, write and fsync loop", figures, 0.7)
  const [taken] = await interleaved({ warmUp: 0, rounds: 3 }, tenfold.byBatch(large))
  yield row("10,000 text files", "our 1,000", [taken, figures[0]], 11)
}

export async function* long(open) {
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
  const figures = await interleaved(
    { warmUp: 2, rounds: 3 },
    checked(ourRoot, (round) => ours.call("batch_edit", batch(round, round + 1))),
    checked(theirRoot, (round) => {
      const edits = pairs(round, round + 1).map(([oldText, newText]) => ({ oldText, newText }))
      return theirs.call("edit_file", { path: path.join(theirRoot, "long.txt"), edits })
    })
  )
  yield row("1,000 edits in a file of 100,000 lines", "the peer", figures, 0.02)
}

export async function* start() {
  const root = tree()
  const starting = (serve) => async () => {
    let server
    const taken = await milliseconds(async () =>
      assert.ok((await (server = await serve(root)).list()).tools.length > 9)
    )
    await server.close()
    return taken
  }
  const figures = await interleaved({ warmUp: 2, rounds: 11 }, starting(editset), starting(peer))
  yield row("Start, to the first list of tools", "the peer", figures, 0.6)
}
