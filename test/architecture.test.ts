import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { VERSION } from "../src/model/version.ts"

const repository = path.join(import.meta.dirname, "..")
const source = path.join(repository, "src")

// From the bottom up. The entry files are in the top row, with the other doors.
const ROWS = [
  ["model"],
  ["text"],
  ["workspace", "syntax", "patch"],
  ["plan", "commit", "lint"],
  ["batch"],
  ["tools"],
  ["node"],
  ["cli", "mcp", "adapters", "testing", "index.ts", "promise.ts"]
]
const DOORS = ROWS.length - 1
const partOf = (file) => file.split(path.sep)[0]
const rowOf = (file) => ROWS.findIndex((row) => row.includes(partOf(file)))

const imports = fs
  .readdirSync(source, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    [...fs.readFileSync(path.join(source, file), "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => ({
      file,
      name
    }))
  )

test("a folder imports only from the rows below it", () => {
  const local = imports.filter(({ name }) => name.startsWith("."))
  const upward = local.filter(({ file, name }) => {
    const target = path.join(path.dirname(file), name)
    return partOf(target) !== partOf(file) && rowOf(file) !== DOORS && rowOf(target) >= rowOf(file)
  })
  expect(local.length).toBeGreaterThan(100)
  expect(local.filter(({ file }) => rowOf(file) === -1)).toEqual([])
  expect(upward).toEqual([])
})

test("the core imports nothing of Node but its hashing", () => {
  const core = imports.filter(({ file }) => rowOf(file) < DOORS - 1)
  expect(core.filter(({ name }) => /^node:(?!crypto$)|platform-node/.test(name))).toEqual([])
})

test("the version is the package's", () => {
  expect(VERSION).toBe(JSON.parse(fs.readFileSync(path.join(repository, "package.json"), "utf8")).version)
})
