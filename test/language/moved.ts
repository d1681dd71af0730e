// Moves of declarations, judged by running the program before and after them.
import { spawnSync } from "node:child_process"
import { expect } from "vitest"
import { tscErrors } from "../support/tsc.ts"
import { projectOf } from "./project.ts"

type Files = Record<string, string>

export const move = (file: string, symbols: string, to: string, more = {}) => ({
  op: "move_symbols",
  file,
  symbols: symbols.split(" "),
  to,
  ...more
})

const JUDGES = [
  ["main.py", "python3", "-B", "main.py"],
  ["main.mjs", process.execPath, "main.mjs"],
  ["go.mod", "go", "run", "."]
]

/** A project that is judged by its main program, or else by the compiler. */
export async function programOf(files: Files) {
  const project = await projectOf(files)
  const [, program, ...args] = JUDGES.find(([file = ""]) => file in files) ?? []
  const output = () => {
    if (program === undefined) return "tsconfig.json" in files ? tscErrors(project.root) : undefined
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: project.root, encoding: "utf8" })
    expect(status === 0 ? "" : stderr + JSON.stringify(project.files(), undefined, 1)).toBe("")
    return stdout
  }
  const send = (operations, more = {}): Promise<any> =>
    project.call("batch_edit", { operations: [operations].flat(), lint: false, typecheck: "off", ...more })
  return { ...project, output, send }
}

/** Expects the program to do the same afterwards. `texts` gives files whole, or their parts, where "!" negates one. */
export async function moves(files: Files, operations, texts: Record<string, string | Array<string> | undefined> = {}) {
  const project = await programOf(files)
  const before = project.output()
  const reply = await project.send(operations)
  expect(reply.text).toMatch(/^batch_edit ✓/)
  expect(reply.text).not.toContain("IMPORTS_LEFT")
  expect(project.output()).toEqual(before)
  const after = project.files()
  for (const [file, parts] of Object.entries(texts)) {
    if (!Array.isArray(parts)) expect(after[file]).toBe(parts)
    for (const part of Array.isArray(parts) ? parts : []) {
      if (part.startsWith("!")) expect(after[file]).not.toContain(part.slice(1))
      else expect(after[file]).toContain(part)
    }
  }
  return reply
}

export async function refuses(files: Files, operations, code: string, ...quotes: Array<string>) {
  const project = await programOf(files)
  const { text } = await project.send(operations)
  expect(text).toMatch(new RegExp(`^batch_edit ✗[^]* ${code}:`))
  for (const quote of quotes) expect(text).toContain(quote)
  expect(project.files()).toEqual(files)
}
