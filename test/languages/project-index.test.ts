// A kept listing must equal a plain look at the disk, whatever has happened there. Watching is set for a whole process.
import fs from "node:fs"
import path from "node:path"
import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest"
import { openProject } from "../../src/code/front-ends.ts"
import { allowWatching } from "../../src/node/folder-watch.ts"
import { layer } from "../../src/node/layer.ts"
import { Finder } from "../../src/workspace/finder.ts"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { coin, seeds } from "../support/property.ts"
import { gitIn } from "../support/repository.ts"

function indexed(files) {
  const root = scratch(files)
  const git = gitIn(root)
  git("init")
  const runtime = ManagedRuntime.make(layer({ roots: [root], stateDir: scratch() }))
  onTestFinished(() => runtime.dispose())
  const open = () => runtime.runPromise(openProject(root))
  async function expectCurrent(step?: string) {
    // Nothing may wait between the change and the question.
    const project = await open()
    const texts = Object.entries(readFiles(root)).filter(([name]) => !name.startsWith(".git/"))
    const listed = git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    const searched = texts.filter(([name]) => listed.includes(name))
    const holding = searched.flatMap(([name, text]) => (text.includes("./*") ? name : [])).sort()
    const found = Finder.use((finder) => finder.files(root, { include: [], containing: "./*" }))
    expect({
      step,
      texts: Object.fromEntries([...project.files.keys()].map((name) => [name, project.read(name)])),
      searched: [...project.disk.searched].sort(),
      holding: await Effect.runPromise(project.holding(["./*"])),
      found: await runtime.runPromise(found)
    }).toEqual({
      step,
      texts: Object.fromEntries(texts),
      searched: searched.map(([name]) => name).sort(),
      holding,
      found: holding
    })
  }
  return { root, git, open, expectCurrent, at: (name) => path.join(root, name) }
}

function expectsEveryChange() {
  test.each(seeds(4))("follows random changes, seed %i", async (seed) => {
    const { root, git, at, expectCurrent } = indexed({ "a/b/x.ts": "one", "b/a/y.md": "./*" })
    const toss = coin(seed)
    const pick = (items) =>
      items[Array.from({ length: 8 }).reduce<number>((n) => 2 * n + Number(toss()), 0) % items.length]
    const folder = () => pick(["a", "b", "a/a", "a/b", "b/a", "a/b/a"])
    const file = () => `${folder()}/${pick(["x.ts", "y.md", "z.py"])}`
    const source = () => `${folder()}/x.ts`
    const write = () => writeFiles(root, { [file()]: pick(["one", "two", "./*"]) })
    const outside = scratch()
    const changes = {
      write,
      writeAgain: write,
      remove: () => fs.rmSync(at(pick([file(), folder()])), { recursive: true }),
      move: () => fs.renameSync(at(file()), at(file())),
      moveFolder: () => fs.renameSync(at(folder()), at(folder())),
      moveOut: () => fs.renameSync(at(folder()), fs.mkdtempSync(`${outside}/`)),
      moveIn: () => fs.renameSync(path.join(outside, pick(fs.readdirSync(outside))), at(folder())),
      link: () => fs.linkSync(at(source()), at(source())),
      ignore: () => writeFiles(root, { [`${pick([".", "a"])}/.gitignore`]: pick(["*.md\n", "*.py\n", "b/\n"]) }),
      track: () => git("add", "--force", "."),
      untrack: () => fs.rmSync(at(".git/index"))
    }
    const done: Array<string> = []
    for (let step = 0; step < 30; step++) {
      for (const name of Array.from({ length: pick([1, 2, 6]) }, () => pick(Object.keys(changes)))) {
        // A change whose paths are not there is passed over.
        if (Effect.runSync(Effect.isSuccess(Effect.try(changes[name])))) done.push(name)
      }
      await expectCurrent(done.join())
    }
  })

  test("sees into a folder that takes the place of another", async () => {
    const { at, expectCurrent, root } = indexed({ "a/deep/x.ts": "one", "b/deep/x.ts": "two" })
    await new Promise((resolve) => setTimeout(resolve, 50))
    await expectCurrent()
    fs.renameSync(at("a"), at("c"))
    fs.renameSync(at("b"), at("a"))
    await expectCurrent()
    fs.rmSync(at("a"), { recursive: true })
    writeFiles(root, { "a/deep/x.ts": "new" })
    await expectCurrent()
    writeFiles(root, { "a/deep/x.ts": "./*" })
    await expectCurrent()
  })

  test("sees a write through a hard link from outside", async () => {
    const { at, expectCurrent } = indexed({ "a/x.ts": "one" })
    const other = path.join(scratch(), "x.ts")
    fs.linkSync(at("a/x.ts"), other)
    await expectCurrent()
    fs.writeFileSync(other, "two")
    await expectCurrent()
  })

  test("gives the same listing while nothing changes, but for a log", async () => {
    const { at, open } = indexed({ "a/x.ts": "one", "a/out.log": "" })
    await new Promise((resolve) => setTimeout(resolve, 50))
    const { disk } = await open()
    fs.appendFileSync(at("a/out.log"), "more")
    const later = await open()
    expect([later.disk === disk, later.read("a/out.log")]).toEqual([true, "more"])
  })
}

describe("by stat", expectsEveryChange)

describe.runIf(process.platform === "linux")("by watching", () => {
  beforeAll(allowWatching)
  expectsEveryChange()

  const watchCount = () =>
    fs
      .readdirSync("/proc/self/fdinfo")
      .filter((descriptor) => fs.existsSync(`/proc/self/fdinfo/${descriptor}`))
      .flatMap((descriptor) => fs.readFileSync(`/proc/self/fdinfo/${descriptor}`, "utf8").match(/^inotify/gm) ?? [])
      .length

  test("misses nothing when the queue of events overflows", async () => {
    const { at, expectCurrent } = indexed({ "busy/a.log": "", "busy/b.log": "", "quiet/x.ts": "one" })
    await expectCurrent()
    const queueLength = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"))
    // Two events in a row for one file would be merged.
    for (let n = 0; n < Math.min(queueLength, 100_000) + 2; n++) fs.utimesSync(at(`busy/${"ab"[n % 2]}.log`), n, n)
    fs.writeFileSync(at("quiet/x.ts"), "two")
    await expectCurrent()
  })

  test("gives its watches back when idle, and still sees what changed since", async () => {
    vi.resetModules()
    vi.useFakeTimers({ toFake: ["setTimeout"] })
    onTestFinished(() => void vi.useRealTimers())
    const { beginPass, folderAt } = await import("../../src/node/folders.ts")
    ;(await import("../../src/node/folder-watch.ts")).allowWatching()
    const [root, before] = [scratch(), watchCount()]
    await beginPass(root)
    expect([folderAt(root).entries, watchCount()]).toEqual([[], before + 1])
    vi.advanceTimersByTime(20 * 60_000)
    expect(watchCount()).toBe(before)
    writeFiles(root, { "x.ts": "" })
    await beginPass(root)
    expect(folderAt(root).entries).toEqual([{ name: "x.ts", type: "File" }])
  })
})
