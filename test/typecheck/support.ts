import { warmWorkspaceOf } from "../support/workspace.ts"

export const tsconfig = (more = {}, options = {}) =>
  JSON.stringify({
    compilerOptions: { strict: true, module: "esnext", moduleResolution: "bundler", target: "es2022", ...options },
    ...more
  })

/** A function, its caller, and an error that was there before. */
export const SHOP = {
  "tsconfig.json": tsconfig({ include: ["src"] }, { lib: ["es2022"] }),
  "src/a.ts": 'export const old: number = "was wrong"\nexport function f(n: number) {}\n',
  "src/u.ts": 'import { f } from "./a"\nf(1)\n'
}

export const swap = (file, old, fresh, count = 1) => ({
  op: "substitute",
  file,
  old,
  new: fresh,
  expected_count: count
})

export const BREAK = swap("src/a.ts", "n: number", "n: string")

export const placesOf = ({ data }) => data.type_errors.map(({ file, line, code }) => `${file}:${line} ${code}`)

export async function projectOf(files, options = {}) {
  const workspace = await warmWorkspaceOf(files, options)
  const run = (typecheck, operations) => workspace.call("batch_edit", { operations, typecheck, lint: false })
  const report = (...operations) => run("report", operations)
  /** The new errors of a batch that must apply and get a verdict. */
  const errors = async (...operations) => {
    const reply = await report(...operations)
    if (!reply.success || reply.data.typecheck === "no_verdict") throw new Error(reply.text)
    return placesOf(reply)
  }
  return { ...workspace, report, errors, require: (...operations) => run("require", operations) }
}
