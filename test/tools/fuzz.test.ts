import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { fromChoices } from "../../src/testing/choices.ts"
import { MemoryDisk } from "../../src/testing/index.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { on } from "../support/memory.ts"
import { runs } from "../support/property.ts"

const PATHS = [
  "a.txt",
  "a.txt",
  "sub/b.txt",
  "sub",
  "new/c.txt",
  "../outside/f",
  "/outside/f",
  "out/f",
  "out",
  "/state/x",
  ".git/x",
  "sub/../..",
  "loop",
  "a.txt/x",
  "."
]
const STRINGS: any = [
  ...PATHS,
  "a",
  "b",
  "a\nb",
  "",
  "\n",
  "\0",
  "\ud800",
  "😀",
  "*",
  "(",
  "[{",
  "{}",
  "[1]",
  "__proto__",
  "0",
  "-1",
  "utf-16le",
  "c_00000000",
  "x".repeat(5000)
]
const NUMBERS: any = [0, 1, 1, 2, -1, 1.5, 1e9, -1e9, 1e300]

/** Arguments that mostly follow a tool's schema, so that they get past the decoder, and are anything at all here and there. */
const calls = fromChoices(({ below, oneOf }) => {
  const anything = (depth) => {
    const kind = below(depth > 2 ? 3 : 5)
    if (kind < 3) return oneOf([STRINGS, NUMBERS, [null, true, false]][kind])
    const items = Array.from({ length: below(3) }, () => anything(depth + 1))
    return kind === 3
      ? items
      : Object.fromEntries(items.map((item) => [oneOf(["op", "file", "old", "__proto__", "toString"]), item]))
  }
  const usual = { replace: "edits", create: "content", append: "content", substitute: "old new", move: "to" }
  const following = (shape, key = "") => {
    if (below(30) === 29) return anything(0)
    if (shape.enum) return oneOf(shape.enum)
    if (shape.type === "array") return Array.from({ length: 1 + below(2) }, () => following(shape.items))
    if (!shape.properties)
      return oneOf(
        { string: /^(?:file|to|path)$/.test(key) ? PATHS : STRINGS, boolean: [true, false] }[shape.type] ?? NUMBERS
      )
    const op = shape.properties.op && following(shape.properties.op)
    const likely = [
      ...(shape.required ?? []),
      "file",
      "operations",
      ...(op ? String(usual[typeof op === "string" ? op : ""]).split(" ") : ["new"])
    ]
    const keys = Object.keys(shape.properties).filter((name) => (below(12) === 11) !== likely.includes(name))
    const value = Object.fromEntries(
      keys.map((name) => [name, name === "op" ? op : following(shape.properties[name], name)])
    )
    return below(10) === 9 ? JSON.stringify(value) : value
  }
  const tool = oneOf(["batch_edit", "batch_edit", "batch_edit", ...Object.keys(TOOLS)])
  return { tool, args: following(TOOLS[tool].jsonSchema()) }
})

it.live.prop(
  "any JSON as arguments gives a result, and nothing outside the root is written",
  [calls],
  Effect.fnUntraced(function* ([{ tool, args }]) {
    const disk = new MemoryDisk({
      "a.txt": "a\nb\n",
      "sub/b.txt": "b",
      "../outside/f": "a\n",
      out: { symlink: "/outside" },
      loop: { symlink: "loop" },
      ".git/x": "a\n"
    })
    const guarded = () =>
      Object.entries(disk.snapshot("/")).filter(([name]) => !/^(?:state|project(?!\/\.git))\b/.test(name))
    const [before, outside] = [disk.snapshot(), guarded()]
    const { success, text } = yield* on(disk, tool, args)
    expect(text).toMatch(/^\w+ [✓✗]/)
    expect(text.isWellFormed()).toBe(true)
    expect(text.length).toBeLessThanOrEqual(success ? 30_000 : 10_000)
    expect(guarded()).toEqual(outside)
    if (!success || TOOLS[tool].readOnly) expect(disk.snapshot()).toEqual(before)
  }),
  runs(5000)
)
