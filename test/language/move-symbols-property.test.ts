// A random program's output stays the same when some of its declarations move, and when they move back.
import { expect, test } from "vitest"
import { coin, seeds } from "../support/property.ts"
import { move, programOf } from "./moved.ts"

interface Dialect {
  readonly extension: string
  readonly named: (module: string, name: string, local: string) => string
  readonly whole: (module: string) => string
  readonly constant: (name: string, value: string) => string
  readonly procedure: (name: string, value: string) => string
  readonly print: (values: string) => string
}

const DIALECTS: Array<Dialect> = [
  {
    extension: "py",
    named: (module, name, local) => `from ${module} import ${name}${local === name ? "" : ` as ${local}`}`,
    whole: (module) => `import ${module}`,
    constant: (name, value) => `${name} = ${value}`,
    procedure: (name, value) => `def ${name}():\n    return ${value}`,
    print: (values) => `print(${values})`
  },
  {
    extension: "mjs",
    named: (module, name, local) => `import { ${name}${local === name ? "" : ` as ${local}`} } from "./${module}.mjs"`,
    whole: (module) => `import * as ${module} from "./${module}.mjs"`,
    constant: (name, value) => `export const ${name} = ${value}`,
    procedure: (name, value) => `export function ${name}() {\n  return ${value}\n}`,
    print: (values) => `console.log(${values})`
  }
]

const MODULES = ["one", "two", "three"]

/** Each declaration sums some of the earlier ones, which it reaches by name, by an alias or through their module. */
function programFor(dialect: Dialect, flip: () => boolean) {
  const declared: Array<{ module: string; name: string; call: string }> = []
  const files: Record<string, string> = {}
  for (const module of [...MODULES, "main"]) {
    const imports = new Set<string>()
    const use = ({ module: home, name, call }: (typeof declared)[number]): string => {
      if (home === module) return name + call
      const local = flip() ? undefined : flip() ? name : `${name}_alias`
      imports.add(local ? dialect.named(home, name, local) : dialect.whole(home))
      return (local ?? `${home}.${name}`) + call
    }
    const declare = (at: number): string => {
      const [name, isFunction] = [`${module}_${at}`, flip()]
      const value = [3 ** declared.length, ...declared.filter(() => flip() && flip()).map(use)].join(" + ")
      declared.push({ module, name, call: isFunction ? "()" : "" })
      return (isFunction ? dialect.procedure : dialect.constant)(name, value)
    }
    const body = module === "main" ? [dialect.print(declared.map(use).join(", "))] : [0, 1, 2].map(declare)
    files[`${module}.${dialect.extension}`] = `${[[...imports].join("\n"), ...body].join("\n\n").trim()}\n`
  }
  return { files, declared }
}

test.each(DIALECTS)("in $extension", { timeout: 300_000 }, async (dialect) => {
  const path = (module: string): string => `${module}.${dialect.extension}`
  let returns = 0
  for (const seed of seeds(5)) {
    const flip = coin(seed + 1)
    const { files, declared } = programFor(dialect, flip)
    const project = await programOf(files)
    const output = project.output()
    const { module, name } = declared[(seed * 4) % declared.length]
    const names = declared.filter((one) => one.name === name || (one.module === module && flip()))
    const symbols = names.map((one) => one.name).join(" ")
    const other = [...MODULES.filter((one) => one !== module), "fresh"][seed % 3]
    const there = await project.send(move(path(module), symbols, path(other)))
    expect(there.text, `seed ${seed}`).toMatch(/^batch_edit ✓|^batch_edit ✗.* 1 error.*\n.* IMPORT_CYCLE:/)
    if (!there.success) continue
    expect(project.output(), `seed ${seed}`).toBe(output)
    const back = await project.send(move(path(other), symbols, path(module)))
    expect(back.text, `seed ${seed}`).toMatch(/^batch_edit ✓/)
    expect(project.output(), `seed ${seed}`).toBe(output)
    returns++
  }
  expect(returns).toBeGreaterThan(0)
})
