// The parts of the manual that the code writes. `vitest -u` rewrites them.
import fs from "node:fs"
import { expect, test } from "vitest"
import { OPERATIONS } from "../../src/operations/all.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { readFiles } from "../support/disk.ts"
import { project } from "../support/memory.ts"
import { REPOSITORY } from "../support/server.ts"

const typeOf = ({ type, items, enum: choices }) =>
  choices?.map((choice) => `\`${choice}\``).join(", ") ?? (items ? `list of ${typeOf(items)}` : type)

const rowsOf = ({ properties = {}, required = [] }: any, prefix = "") =>
  Object.entries<any>(properties).flatMap(([key, shape]) => [
    `| \`${prefix}${key}\`${required.includes(key) ? " (required)" : ""} | ${typeOf(shape)} | ${shape.description ?? ""} |`,
    ...rowsOf(shape.items ?? shape, `${prefix}${key}${shape.items ? "[]" : ""}.`)
  ])

test("the tool reference is what the schemas say", async () => {
  const sections = Object.values(TOOLS).map(({ name, description, readOnly, jsonSchema }) => {
    const rows = rowsOf(jsonSchema()).filter((row) => name === "batch_edit" || !row.includes("operations[]"))
    const table = ["| Argument | Type | Notes |", "|---|---|---|", ...rows].join("\n")
    return `## ${name}\n\n${readOnly ? "It only reads.\n\n" : ""}\`\`\`text\n${description}\n\`\`\`\n\n${table}\n`
  })
  const head = `# Tools

Each tool's description and arguments, as a model is shown them. This page is generated from the schemas.
[Editing](editing.md) has the rules in full, and [Results](results.md) what each tool returns.
`
  await expect([head, ...sections].join("\n")).toMatchFileSnapshot("../../docs/tools.md")
})

test("the table of operations is what their definitions say", async () => {
  const keysOf = ({ fields }) =>
    Object.entries<any>(fields)
      .filter(
        ([key]) => key !== "op" && key !== "encoding" && !(key === "checksum" && fields[key].ast.context?.isOptional)
      )
      .map(([key, { ast }]) => `\`${key}${ast.context?.isOptional ? "?" : ""}\``)
  const rows = OPERATIONS.map(({ schemas, meaning }: any) => {
    const names = schemas.map(({ fields }) => `\`${fields.op.literal}\``)
    return `| ${names.join(", ")} | ${[...new Set(schemas.flatMap(keysOf))].join(", ")} | ${meaning} |\n`
  })
  const page = fs.readFileSync(`${REPOSITORY}/docs/editing.md`, "utf8")
  const table = page.replace(/(?<=\| `op` \| Keys \| Meaning \|\n\|---\|---\|---\|\n)(?:\|.*\n)+/, () => rows.join(""))
  await expect(table).toMatchFileSnapshot("../../docs/editing.md")
})

test("the recipes give the replies that they show", async () => {
  const rewritten: Array<string> = []
  for (const recipe of fs.readFileSync(`${REPOSITORY}/docs/recipes.md`, "utf8").split(/^(?=## )/m)) {
    const { call } = project(readFiles(`${REPOSITORY}/docs/examples/shop`))
    // Ids are random, so the page shows these in their order of appearance.
    const [shown, real] = [{ c: ["c_7k2m9x4q", "c_b3n5r8vz", "c_q6e0y2hd"], d: ["d_4h8c1w6t"] }, new Map()]
    const asShown = (id) => {
      if (!real.has(id)) real.set(id, shown[id[0]].shift())
      return real.get(id)
    }
    let text = recipe
    for (const [block, sent, tool, json] of recipe.matchAll(/(```json (\w+)\n([^]*?)```\n)```text\n[^]*?```\n/g)) {
      const args = [...real].reduce((typed, [id, name]) => typed.replace(name, id), json)
      const reply = (await call(tool, JSON.parse(args))).text.replace(/\b[cd]_\w{8}\b/g, asShown)
      text = text.replace(block, () => `${sent}\`\`\`text\n${reply}\n\`\`\`\n`)
    }
    rewritten.push(text)
  }
  await expect(rewritten.join("")).toMatchFileSnapshot("../../docs/recipes.md")
})
