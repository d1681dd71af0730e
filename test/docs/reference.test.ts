// The parts of docs/reference.md that the code writes. `vitest -u` rewrites them.
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { Diagnostic } from "../../src/model/diagnostic.ts"
import { LIMITS, MIB } from "../../src/model/limits.ts"
import { OPERATIONS } from "../../src/operations/all.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { skippedNames } from "../../src/workspace/ignore.ts"
import { BIN } from "../support/server.ts"
import { read } from "./pages.ts"

const code = (text) => `\`${text}\``

const tools = () =>
  Object.values(TOOLS).map(({ name, description, readOnly, jsonSchema }) => {
    const { properties, required = [] }: any = jsonSchema()
    const keys = Object.keys(properties)
      .filter((key) => key !== "path")
      .map((key) => {
        const [, fallback] = /\bDefault (\d+(?:\.\d+)?|true)\.$/.exec(properties[key].description ?? "") ?? []
        return required.includes(key) ? `**${code(key)}**` : code(fallback ? `${key}=${fallback}` : key)
      })
    return `- ${code(name)}${readOnly ? "" : " (writes)"}: ${description.split(/[.:]\s/)[0]}. Takes ${keys.join(", ")}.`
  })

function operations() {
  const isOptional = ({ ast }) => Boolean(ast.context?.isOptional)
  const isCommon = ([key, field]) => key === "op" || key === "encoding" || (key === "checksum" && isOptional(field))
  const keysOf = ({ fields }) =>
    Object.entries<any>(fields)
      .filter((entry) => !isCommon(entry))
      .map(([key, field]) => (isOptional(field) ? `${key}?` : key))
  return OPERATIONS.map(({ schemas, meaning }: any) => {
    const forms = schemas.map((schema) => code(`${schema.fields.op.literal} {${keysOf(schema).join(", ")}}`))
    return `- ${forms.join(", ")}: ${meaning}`
  })
}

/** The doc comment on the line above `start` in a source file. */
function commentAbove(file, start) {
  const lines = read(file).split("\n")
  const above = lines[lines.findIndex((line) => line.trim().startsWith(start)) - 1]
  expect(above, `${start} in ${file} needs a one-line doc comment`).toMatch(/^ *\/\*\* .* \*\/$/)
  return above.trim().slice(4, -3)
}

const codes = () =>
  Diagnostic.fields.code.literals.map(
    (name) => `- ${code(name)}: ${commentAbove("src/model/diagnostic.ts", `"${name}"`)}`
  )

function amount(key, value) {
  const units = key.endsWith("Bytes")
    ? { GiB: 1024 * MIB, MiB: MIB }
    : key.endsWith("Ms")
      ? { days: 86_400_000, h: 3_600_000, min: 60_000, s: 1000 }
      : {}
  const unit = Object.entries(units).find(([, size]) => value > size && value % size === 0)
  return unit ? `${value / unit[1]} ${unit[0]}` : value.toLocaleString("en-US")
}

const limits = () =>
  Object.entries(LIMITS).map(
    ([key, value]) => `- ${commentAbove("src/model/limits.ts", `${key}:`).replace(/\.$/, "")}: ${amount(key, value)}`
  )

function skipped() {
  const always = skippedNames(true)
  const others = skippedNames(false).filter((name) => !always.includes(name))
  return [
    `They skip ${always.map(code).join(", ")}. Without \`no_ignore\` they also skip`,
    `${others.map(code).join(", ")}.`
  ]
}

/** The rows of each section of `--help`, as a name and a description. */
async function help(...command) {
  const env = { ...process.env, NO_COLOR: "1" }
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, ...command, "--help"], { env })
  return (section) =>
    (stdout.split(/\n(?=[A-Z][A-Z ]+\n)/).find((part) => part.startsWith(`${section}\n`)) ?? "")
      .split("\n")
      .slice(1)
      .filter(Boolean)
      .map((row) => row.trim().split(/ {2,}/))
}

async function commandLine() {
  const subcommands = (await help())("SUBCOMMANDS")
  const helps = await Promise.all(subcommands.map(([name]) => help(name)))
  const commands = subcommands.map(([, description], at) => {
    const [[usage]] = helps[at]("USAGE")
    return `- ${code(usage.replace("editset ", "").replace(" [flags]", ""))}: ${description}.`
  })
  const takers = new Map<string, Array<string>>()
  for (const [at, [name]] of subcommands.entries()) {
    for (const [flag, text] of helps[at]("FLAGS")) {
      const [, description, choices] = /^(.*?)(?: \(choices: (.*)\))?$/.exec(text)!
      const shown = choices ? flag.replace(/choice$/, choices.replaceAll(", ", "|")) : flag
      const entry = `${code(shown)}: ${description}.`
      takers.set(entry, [...(takers.get(entry) ?? []), name])
    }
  }
  const groups = new Map<string, Array<string>>()
  for (const [entry, names] of takers) {
    const heading = names.length === subcommands.length ? "Every command" : names.map(code).join(", ")
    groups.set(heading, [...(groups.get(heading) ?? []), `  - ${entry}`])
  }
  return { commands, flags: [...groups].flatMap(([heading, entries]) => [`- ${heading}`, ...entries]) }
}

test("the reference is what the code says", async () => {
  const parts = {
    tools: tools(),
    operations: operations(),
    codes: codes(),
    limits: limits(),
    skipped: skipped(),
    ...(await commandLine())
  }
  let page = read("docs/reference.md")
  for (const [name, lines] of Object.entries(parts)) {
    const marker = `<!-- generated:${name} -->\n`
    expect(page).toContain(marker)
    page = page.replace(new RegExp(`${marker}(?:.+\n)*`), () => `${marker}${lines.join("\n")}\n`)
  }
  await expect(page).toMatchFileSnapshot("../../docs/reference.md")
})
