// Random lists, calls and changes. Python and Node say what each parameter receives, before and after.
import { execFileSync } from "node:child_process"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { type Choose, fromChoices } from "../../src/testing/choices.ts"
import { runs } from "../support/property.ts"
import { warmWorkspaceOf } from "../support/workspace.ts"

const FUNCTIONS = 12

const shuffled = <A>(items: Array<A>, { below }: Choose): Array<A> =>
  items.reduce<Array<A>>((all, item) => all.toSpliced(below(all.length + 1), 0, item), [])

const laidOut = (items: Array<string>, comment: string, { below }: Choose): string =>
  [
    items.join(", "),
    items.map((item) => `\n    ${item}${item.startsWith("...") ? "" : ","}`).join("") + "\n",
    items.map((item, at) => `\n    ${item}${at < items.length - 1 ? "," : ""}  ${comment} a, b`).join("") + "\n",
    items.join(",\n  ")
  ][below(4)]

/** A parameter's default is its name in capitals, and what `args` gives it is its name twice. */
const declared = (name: string, isOptional: boolean): string => (isOptional ? `${name}="${name.toUpperCase()}"` : name)

/** What a change keeps and adds, in any order. */
const changeOf = (names: Array<string>, optional: Set<string>, choose: Choose) => {
  const added = ["x", "y"].slice(0, choose.below(3))
  for (const name of added) if (choose.below(2)) optional.add(name)
  const passed = added.filter((name) => !optional.has(name) || choose.below(2))
  return {
    next: shuffled([...names.filter(() => choose.below(5) > 0), ...added], choose),
    entryOf: (name: string) => (added.includes(name) ? declared(name, optional.has(name)) : name),
    args: passed.map((name) => `${name}="${name + name}"`),
    gained: Object.fromEntries(added.map((name) => [name, passed.includes(name) ? name + name : name.toUpperCase()]))
  }
}

const python = (name: string, choose: Choose) => {
  const { below } = choose
  const positional = ["a", "b", "c"].slice(0, below(4))
  const named = ["d", "e"].slice(0, below(3))
  const [slash, required, hasRest, hasMore] = [
    below(positional.length + 1),
    below(positional.length + 1),
    below(3) === 0,
    below(3) === 0
  ]
  const optional = new Set([...positional.slice(required), ...named.filter(() => below(2))])
  const listOf = (first, second, slashAt, spell, [rest, more]) => [
    ...first.map(spell).toSpliced(slashAt, 0, ...(slashAt > 0 ? ["/"] : [])),
    ...(rest ? [rest] : second.length > 0 ? ["*"] : []),
    ...second.map(spell),
    ...(more ? [more] : [])
  ]
  const old = listOf(positional, named, slash, (one) => declared(one, optional.has(one)), [
    hasRest && "*rest",
    hasMore && "**more"
  ])
  const calls = Array.from({ length: 4 }, () => {
    const count = Math.max(Math.min(slash, required), below(positional.length + 1))
    const byName = [...positional.slice(Math.max(count, slash)), ...named].filter(
      (one) => !optional.has(one) || below(2)
    )
    const rest = hasRest && count === positional.length ? ["7", "8"].slice(below(3)) : []
    const keywords = shuffled([...byName, ...(hasMore && below(2) ? ["z"] : [])], choose)
    return [
      ...positional.slice(0, count).map((one) => `"${one}1"`),
      ...rest,
      ...keywords.map((one) => `${one}="${one}2"`)
    ]
  })
  const { next, entryOf, args, gained } = changeOf([...positional, ...named], optional, choose)
  const cut = below(next.length + 1)
  const first = next.slice(0, cut).sort((a, b) => Number(optional.has(a)) - Number(optional.has(b)))
  const variadic = [hasRest && below(4) > 0 && "rest", hasMore && below(4) > 0 && "more"] as const
  return {
    text: [
      `def ${name}(${laidOut(old, "#", choose)}): print(json.dumps(locals()))`,
      ...calls.map((call) => `${name}(${laidOut(call, "#", choose)})`)
    ],
    operation: { symbol: name, params: listOf(first, next.slice(cut), below(cut + 1), entryOf, variadic), args },
    kept: [...next, ...variadic],
    gained
  }
}

const script = (name: string, choose: Choose) => {
  const { below } = choose
  const names = ["a", "b", "c", "d"].slice(0, below(5))
  const optional = new Set(names.filter(() => below(2)))
  const hasRest = below(3) === 0
  const old = [...names.map((one) => declared(one, optional.has(one))), ...(hasRest ? ["...rest"] : [])]
  const calls = Array.from({ length: 4 }, () => ["1", "[2, 3]", '"4,)"', "(0, 5)", "6", "7"].slice(0, below(7)))
  const { next, entryOf, args, gained } = changeOf(names, optional, choose)
  const rest = hasRest && below(4) > 0 ? ["rest"] : []
  return {
    text: [
      `function ${name}(${laidOut(old, "//", choose)}) { show((name) => eval(name)) }`,
      ...calls.map((call) => `${name}(${laidOut(call, "//", choose)})`)
    ],
    operation: { symbol: name, params: [...next.map(entryOf), ...rest], args },
    kept: [...next, ...rest],
    gained
  }
}

const SHOW = `const show = (read) => console.log(JSON.stringify(Object.fromEntries(
  "a b c d x y rest".split(" ").map((name) => [name, read(\`typeof \${name} === "undefined" ? undefined : \${name}\`)]))))`

for (const { file, program, head, build } of [
  { file: "main.py", program: "python3", head: "import json", build: python },
  { file: "main.mjs", program: process.execPath, head: SHOW, build: script }
]) {
  const functions = fromChoices((choose) => Array.from({ length: FUNCTIONS }, (_, at) => build(`f${at}`, choose)))
  it.effect.prop(
    `each parameter in ${file} receives after a change what it received before`,
    [functions],
    ([all]) =>
      Effect.promise(async () => {
        const workspace = await warmWorkspaceOf({ [file]: [head, ...all.flatMap(({ text }) => text), ""].join("\n") })
        const run = () =>
          execFileSync(program, [file], { cwd: workspace.root, encoding: "utf8" })
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line))
        const expected = run().map((received, at) => {
          const { kept, gained } = all[Math.floor(at / 4)]
          return { ...Object.fromEntries(Object.entries(received).filter(([name]) => kept.includes(name))), ...gained }
        })
        const operations = all.map(({ operation }) => ({ op: "signature", file, ...operation }))
        // The scripts show their parameters by `eval`, which is unsure of one that is removed.
        const allow = file.endsWith(".py") ? [] : ["UNSURE_USES"]
        const result: any = await workspace.call("batch_edit", { operations, allow, lint: false })
        expect(result.text).toMatch(/^batch_edit ✓/)
        expect(run()).toEqual(expected)
      }),
    runs(4)
  )
}
