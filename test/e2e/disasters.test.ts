// Real processes on the real disk: kills, rivals, cancellations, a full disk and missing permissions.
import { spawnSync } from "node:child_process"
import fs from "node:fs"
import { setImmediate } from "node:timers/promises"
import { describe, expect, test } from "vitest"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { BIN, serve } from "../support/server.ts"
import { node, replace } from "../support/workspace.ts"

const NAMES = Array.from({ length: 1500 }, (_, n) => `f${n}.txt`)
const all = (text) => Object.fromEntries(NAMES.map((name) => [name, text]))
const [OLD, NEW] = [all("old\n"), all("new\n")]
const operations = NAMES.map((name) => replace(name, "old", "new"))
const read = (root, name) => fs.readFileSync(`${root}/${name}`, "utf8")

/** A server that is stopped with some files written and the last not. If it was too quick for that, another is tried. */
async function caughtMidCommit(options = {}) {
  const root = scratch(OLD)
  const server = await serve(root)
  const reply = server.call("batch_edit", { operations }, options).catch(() => undefined)
  while (read(root, NAMES[0]) === "old\n") await setImmediate()
  process.kill(server.pid, "SIGSTOP")
  if (read(root, NAMES.at(-400)) === "old\n")
    return { ...server, root, reply, resume: () => process.kill(server.pid, "SIGCONT") }
  process.kill(server.pid, "SIGKILL")
  return caughtMidCommit(options)
}

async function killedMidCommit() {
  const { root, pid, ended, stateDir } = await caughtMidCommit()
  process.kill(pid, "SIGKILL")
  await ended
  return { root, stateDir }
}

describe("in the middle of a commit", () => {
  test("after SIGKILL, the next call makes the tree whole and says so", async () => {
    const { root, stateDir } = await killedMidCommit()
    const { text } = await (await serve(root, { stateDir })).call("read_file", { file: NAMES[0] })
    expect(text).toMatch(/has been rolled back[^]*1\|old/)
    expect(readFiles(root)).toEqual(OLD)
  })

  test("a person's edit after the crash is kept, reported once, and blocks nothing", async () => {
    const { root, stateDir } = await killedMidCommit()
    writeFiles(root, { [NAMES[0]]: "mine, and longer\n" })
    const torn = readFiles(root)
    const { call } = await serve(root, { stateDir })
    const { text, data } = await call("list_checkpoints")
    expect([text, data.checkpoints[0].state]).toEqual([
      expect.stringContaining("has since been changed"),
      "interrupted"
    ])
    expect(readFiles(root)).toEqual(torn)
    expect((await call("write_file", { file: "other", content: "" })).data.notices).toBeUndefined()
    const checkpoint = data.checkpoints[0].id
    expect((await call("batch_rollback", { checkpoint })).data.conflicts).toEqual([NAMES[0]])
    await call("batch_rollback", { checkpoint, on_conflict: "overwrite" })
    expect(readFiles(root)).toEqual({ ...OLD, other: "" })
  })

  test("a reader waits for the commit, and does not take it for a crash", async () => {
    const { root, stateDir, resume, reply } = await caughtMidCommit()
    const reading = (await serve(root, { stateDir })).call("read_file", { file: NAMES.at(-1) })
    resume()
    expect([(await reading).data.content, (await reply)?.success]).toEqual(["1|new", true])
    expect(readFiles(root)).toEqual(NEW)
  })

  test("a cancelled call is undone", async () => {
    const controller = new AbortController()
    const { root, call, resume } = await caughtMidCommit({ signal: controller.signal })
    controller.abort()
    resume()
    expect((await call("list_checkpoints")).data).toEqual({ checkpoints: [] })
    expect(readFiles(root)).toEqual(OLD)
  })

  test.each([
    ["the client goes away", ({ client }) => void client.close()],
    ["the terminal closes", ({ pid }) => process.kill(pid, "SIGHUP")],
    ["the host sends SIGTERM", ({ pid }) => process.kill(pid, "SIGTERM")]
  ])("when %s, the server leaves a whole tree", async (_, leave) => {
    const server = await caughtMidCommit()
    leave(server)
    server.resume()
    await server.ended
    expect([OLD, NEW]).toContainEqual(readFiles(server.root))
    // A notice may be left for the next call, but no journal.
    expect(fs.readdirSync(`${server.stateDir}/pending`).filter((name) => !name.endsWith(".notice"))).toEqual([])
  })
})

test("a call that is cancelled during verify is undone", async () => {
  const root = scratch({ f: "old\n" })
  const { call } = await serve(root, { flags: ["--verify", `slow=${node("setTimeout(() => {}, 60000)")}`] })
  const controller = new AbortController()
  const options = { signal: controller.signal, onprogress: () => controller.abort(read(root, "f")) }
  await expect(
    call("batch_edit", { operations: [replace("f", "old", "new")], verify: "slow" }, options)
  ).rejects.toThrow("new")
  await expect.poll(() => read(root, "f"), { timeout: 30_000 }).toBe("old\n")
})

test("four servers on one file, from nested roots too, lose no edit", async () => {
  const lines = Array.from({ length: 200 }, (_, n) => `line ${n}`)
  const [root, stateDir] = [scratch({ "sub/f": `${lines.join("\n")}\n` }), scratch()]
  const servers = await Promise.all([root, root, `${root}/sub`, `${root}/sub`].map((at) => serve(at, { stateDir })))
  const replies = await Promise.all(
    lines.map((line, n) => servers[n % 4].edit(replace(`${root}/sub/f`, line, `${line} done`)))
  )
  expect(replies.filter(({ success }) => !success)).toEqual([])
  expect(read(root, "sub/f")).toBe(lines.map((line) => `${line} done\n`).join(""))
})

const mayMount = spawnSync("unshare", ["-rm", "true"]).status === 0
if (!mayMount) process.stderr.write('Skipped "on a full disk": unshare cannot make a mount namespace here.\n')

describe.runIf(mayMount)("on a full disk", () => {
  /** A server that sees a disk of 256 KiB at `folder`. */
  const small = (folder) => [
    "unshare",
    "-rm",
    "sh",
    "-c",
    'mount -t tmpfs -o size=256k tmpfs "$0" && exec "$@"',
    folder,
    process.execPath
  ]
  const growth = [
    replace("a", "old", "new"),
    { op: "append", file: "b", content: "x".repeat(500_000) },
    { op: "delete", file: "c" }
  ]

  test.each([
    ["the tree's", "IO_ERROR"],
    ["the state folder's", "STATE_UNAVAILABLE"]
  ])("%s, the batch fails whole and a smaller one lands", async (which, code) => {
    const [root, stateDir] = [scratch(), scratch()]
    const { call, edit } = await serve(root, { stateDir, before: small(which === "the tree's" ? root : stateDir) })
    await edit(...["a", "b", "c"].map((file) => ({ op: "create", file, content: "old\n" })))
    expect((await edit(...growth)).text).toMatch(new RegExp(`${code}: .*ENOSPC`))
    const { data } = await call("read_file", { files: ["a", "b", "c"].map((file) => ({ file })) })
    expect(data.files.map(({ content }) => content)).toEqual(["1|old", "1|old", "1|old"])
    expect((await edit(growth[0])).success).toBe(true)
  })
})

describe("without permission", () => {
  // Root ignores permissions, so the command drops its privileges once it has loaded.
  const DROP = `data:text/javascript,import { createRequire } from "node:module";
    createRequire(${JSON.stringify(BIN)})("fs-native-extensions");
    process.stdin.once("end", () => process.getuid() === 0 && (process.setgid(65534), process.setuid(65534)))`
  const apply = (root, stateDir, input) =>
    spawnSync(process.execPath, ["--import", DROP, BIN, "apply", "--root", root, "--state-dir", stateDir], {
      input: JSON.stringify(input),
      encoding: "utf8"
    })
  const folder = (mode, files = {}) => {
    const made = scratch(files)
    fs.chmodSync(made, mode)
    return made
  }
  const files = { a: { text: "old\n", mode: 0o666 }, locked: { directory: true, mode: 0o555 } }

  test("to write a directory, the batch is refused before anything is written", () => {
    const root = folder(0o777, files)
    const { status, stdout } = apply(root, folder(0o777), [
      replace("a", "old", "new"),
      { op: "create", file: "locked/b", content: "" }
    ])
    expect([status, stdout, read(root, "a")]).toEqual([1, expect.stringMatching(/FILE_READ_ONLY.*EACCES/), "old\n"])
  })

  test("to write the state folder, the refusal names --state-dir", () => {
    const root = folder(0o777, files)
    const { status, stdout } = apply(root, folder(0o555), [replace("a", "old", "new")])
    expect([status, stdout, read(root, "a")]).toEqual([
      1,
      expect.stringMatching(/STATE_UNAVAILABLE[^]*--state-dir/),
      "old\n"
    ])
  })
})
