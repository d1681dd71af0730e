import { execFileSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { scratch } from "../support/disk.ts"
import { commandIn, REPOSITORY } from "../support/server.ts"

test("the bundled command finds the encoding tables that are kept beside it", () => {
  const editset = commandIn(scratch({ f: Buffer.from([0x82, 0xa0, 0x0a]) }))
  expect(editset(["call", "read_file", '{"file":"f","encoding":"shift_jis"}']).stdout).toContain("1|あ")
})

/** A copy of the built command, with a home of its own. `log` lists an empty history. */
function install() {
  const root = scratch({ "package.json": fs.readFileSync(path.join(REPOSITORY, "package.json"), "utf8") })
  const home = scratch({})
  fs.cpSync(path.join(REPOSITORY, "dist/bin"), path.join(root, "dist/bin"), { recursive: true })
  fs.symlinkSync(path.join(REPOSITORY, "node_modules"), path.join(root, "node_modules"), "junction")
  const env = { ...process.env, HOME: home, XDG_CACHE_HOME: home, EDITSET_STATE_DIR: scratch({}) }
  const run = (...args: Array<string>) =>
    execFileSync(process.execPath, [path.join(root, "dist/bin/editset.js"), ...args], { cwd: root, env }).toString()
  return { root, home, run, cache: path.join(root, ".cache/log/editset") }
}

test("the code cache is made once, and made again when it is damaged", () => {
  const { run, cache } = install()
  const output = run("log")
  const made = fs.statSync(cache).ino
  expect(run("log")).toBe(output)
  expect(fs.statSync(cache).ino).toBe(made)

  const damaged = fs.readFileSync(cache).fill(255, 1000)
  fs.writeFileSync(cache, damaged)
  expect(run("log")).toBe(output)
  expect(fs.readFileSync(cache).equals(damaged)).toBe(false)
})

test("a bundle that has changed is not run from its old cache, even at the same length", () => {
  const { root, run } = install()
  const bundle = path.join(root, "dist/bin/editset.cjs")
  expect(run("--help")).toContain("Take it back")
  fs.writeFileSync(bundle, fs.readFileSync(bundle, "utf8").replaceAll("Take it back", "Take it away"))
  expect(run("--help")).toContain("Take it away")
})

test("the command runs where no cache can be kept", () => {
  const { root, run } = install()
  fs.writeFileSync(path.join(root, ".cache"), "")
  expect(run("--help")).toContain("Take it back")
})

test.runIf(process.platform === "linux" && process.getuid?.() !== 0)(
  "a read-only install keeps its cache in the user's folder",
  () => {
    const { root, home, run } = install()
    fs.chmodSync(root, 0o555)
    try {
      run("log")
    } finally {
      fs.chmodSync(root, 0o755)
    }
    expect(fs.readdirSync(path.join(home, "editset/log"))).toContain("editset")
  }
)
