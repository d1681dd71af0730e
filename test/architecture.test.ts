import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { VERSION } from "../src/model/version.ts"
import { OPERATIONS } from "../src/operations/all.ts"

const repository = path.join(import.meta.dirname, "..")
const source = path.join(repository, "src")

const NODE_ENTRY = ["index.ts", "layer.ts"].map((name) => path.join("node", name))

// From the bottom up. The entry files are in the top row, with the other entry points.
const ROWS = [
  ["model"],
  ["text"],
  ["workspace", "syntax"],
  ["data"],
  ["plan", "commit"],
  ["code"],
  ["lint"],
  ["refactorings", "resolvers"],
  ["operations", "guards", "patch"],
  ["batch"],
  ["tools"],
  ["node"],
  ["languages"],
  ["cli", "setup", "mcp", "adapters", "testing", "index.ts", "promise.ts", ...NODE_ENTRY]
]
const ENTRY_POINTS = ROWS.length - 1
const partOf = (file) => (NODE_ENTRY.includes(file) ? file : file.split(path.sep)[0])
const rowOf = (file) => ROWS.findIndex((row) => row.includes(partOf(file)))

const imports = fs
  .readdirSync(source, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    [...fs.readFileSync(path.join(source, file), "utf8").matchAll(/(?:from |import |import\()"([^"]+)"/g)].map(
      ([, name]) => ({
        file,
        name
      })
    )
  )

test("a folder imports only from the rows below it", () => {
  const local = imports.filter(({ name }) => name.startsWith("."))
  const upward = local.filter(({ file, name }) => {
    const target = path.join(path.dirname(file), name)
    return partOf(target) !== partOf(file) && rowOf(file) !== ENTRY_POINTS && rowOf(target) >= rowOf(file)
  })
  expect(local.length).toBeGreaterThan(100)
  expect(local.filter(({ file }) => rowOf(file) === -1)).toEqual([])
  expect(upward).toEqual([])
})

/** The cycles of a graph, each as the path around it. */
function cyclesOf(edges: Array<Array<string>>) {
  const cycles: Array<Array<string>> = []
  const done = new Set()
  const visit = (node, way) => {
    if (way.includes(node)) cycles.push([...way.slice(way.indexOf(node)), node])
    else if (!done.has(node)) for (const [from, to] of edges) if (from === node) visit(to, [...way, node])
    done.add(node)
  }
  for (const [from] of edges) visit(from, [])
  return cycles
}

test("no files import each other in a cycle, not even for types or on first use", () => {
  expect(cyclesOf(["ab", "bc", "cb"].map((edge) => edge.split("")))).toEqual([["b", "c", "b"]])
  const local = imports.filter(({ name }) => name.startsWith("."))
  expect(cyclesOf(local.map(({ file, name }) => [file, path.join(path.dirname(file), name)]))).toEqual([])
})

test("globs are matched by the bundled matcher, whichever Effect is installed", () => {
  const users = imports.filter(({ name }) => name === "effect/Glob").map(({ file }) => file)
  expect(users).toEqual([path.join("workspace", "glob.ts")])
  expect(fs.readFileSync(path.join(repository, "dist/workspace/glob.js"), "utf8")).not.toMatch(/^import /m)
})

test("the core imports nothing of Node but its hashing", () => {
  const core = imports.filter(({ file }) => rowOf(file) < ENTRY_POINTS - 2)
  expect(core.filter(({ name }) => /^node:(?!crypto$)|platform-node/.test(name))).toEqual([])
})

test("the version is the package's", () => {
  expect(VERSION).toBe(JSON.parse(fs.readFileSync(path.join(repository, "package.json"), "utf8")).version)
})

test("the planner knows no operation and no patch", () => {
  const names = OPERATIONS.flatMap(({ schemas }) => schemas.map(({ fields }) => fields.op.literal))
  const mentions = new RegExp(
    `\\bop [!=]== "|"(?:${names.filter((name) => name !== "rewrite" && name !== "rename").join("|")}|hunk|chunk)"`
  )
  const folder = path.join(source, "plan")
  const knowing = fs
    .readdirSync(folder)
    .filter((file) => mentions.test(fs.readFileSync(path.join(folder, file), "utf8")))
  expect(knowing).toEqual([])
})

test("operations/ holds the operations of the list, and nothing else", () => {
  const folder = path.join(source, "operations")
  const files = fs.readdirSync(folder).filter((file) => file !== "all.ts")
  const defined = files.filter((file) =>
    fs.readFileSync(path.join(folder, file), "utf8").includes("= defineOperation({")
  )
  expect(defined).toEqual(files)
  expect(defined).toHaveLength(OPERATIONS.length)
})
