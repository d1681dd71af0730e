// Jobs with default settings on a real repository. The bare tools then make the same change in a second checkout.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { openWorkspace } from "../../dist/promise.js"
import { bareTools } from "./bare-tools.mjs"
import { COMMAND, editset, interleaved, milliseconds, shown, tree } from "./harness.mjs"
import { checkOutTwice } from "./repositories.mjs"

/** The first round may be cold, and the median passes it over. */
const ROUNDS = 3

const LANGUAGES = {
  typescript: { extensions: ["ts", "tsx", "js"], parameter: (name) => `${name}?: number` },
  python: { extensions: ["py"], parameter: (name) => `${name}=0` },
  go: { extensions: ["go"], parameter: (name) => `${name} int` }
}

/** What a name or a path has become by round `n`. No text comes twice, so that no cache has met it. */
const atRound = (name, n) => (n === 0 ? name : name.replace(/(\.\w+)?$/, `${n}$1`))

const editOf = ({ file, line }, n) => ({ op: "replace", file, edits: [{ old: line(n), new: line(n + 1) }] })

/** Each job gives its operation for round `n`, and how the bare tools find the places that it changes. */
function jobsOf(repository, bare) {
  const { language, file, renamed, extended, relocated, word, module } = repository
  const { extensions, parameter } = LANGUAGES[language]
  const step = (name, n) => [atRound(name, n), atRound(name, n + 1)]
  return {
    // The command line has made the first edits.
    "One edit": (n) => [editOf(repository, ROUNDS + n), () => {}],
    "A regular expression in all files": (n) => {
      const [old, fresh] = step(word, n)
      const everywhere = { include: extensions.map((extension) => `*.${extension}`), expected_count: -1 }
      return [
        { op: "substitute", ...everywhere, is_regex: true, old: `\\b${old}\\b`, new: fresh },
        () => bare.search(old)
      ]
    },
    "`rename`": (n) => {
      const [symbol, fresh] = step(renamed, n)
      return [{ op: "rename", file, symbol, new: fresh }, () => bare.findUses(file, symbol)]
    },
    "`move` a module": (n) => {
      const [from, to] = step(module, n)
      return [{ op: "move", file: from, to, update_imports: true }, () => bare.findImporters(from, to)]
    },
    "`signature`": (n) => {
      const change = { params: ["...", parameter(`_added${n}`)], args: [`_added${n}=1`] }
      return [{ op: "signature", file, symbol: extended, ...change }, () => bare.findUses(file, extended)]
    },
    "`move_symbols`": (n) => {
      const [from, to] = n % 2 === 0 ? step(file, 0) : step(file, 0).toReversed()
      return [{ op: "move_symbols", file: from, symbols: [relocated], to }, () => bare.findUses(from, relocated)]
    }
  }
}

/** The cells of a repository's column, by job. A job that fails is named, and the others go on. */
export async function measureJobs(repository, open) {
  const { title, language, file, checked = "" } = repository
  console.error(`Measuring ${title}…`)
  const [root, twin] = checkOutTwice(repository)
  const bare = await open(bareTools(twin, language))
  const server = await open(editset(root, "--structured"))
  const bytesOf = (name) => fs.readFileSync(path.join(root, name))
  const isSource = (name) => LANGUAGES[language].extensions.includes(path.extname(name).slice(1))
  const cells = new Map()

  async function measure(job, ...contenders) {
    try {
      cells.set(job, `${(await interleaved({ warmUp: 0, rounds: ROUNDS }, ...contenders)).map(shown).join(" / ")} ms`)
    } catch (error) {
      console.error(`${title}, ${job}: ${error.message}`)
      cells.set(job, "failed")
      process.exitCode = 1
    }
  }

  /** Writes and lints the files that editset has changed, and checks their types if it did. */
  function repeat({ files, typecheck }) {
    const names = files.map((one) => one.to ?? one.file).filter((name) => fs.statSync(path.join(root, name)).isFile())
    const contents = names.map((name) => [name, bytesOf(name)])
    return async () => {
      for (const one of files) if (one.to !== undefined) await bare.move(one.file, one.to)
      for (const [name, bytes] of contents) bare.write(name, bytes)
      for (const name of names.filter(isSource)) await bare.lint(name)
      if (typecheck !== undefined)
        await bare.checkTypes(names.filter((name) => isSource(name) && name.startsWith(checked)))
    }
  }

  const apply = [COMMAND, "apply", "-", "--root", root, "--state-dir", tree()]
  await measure(
    "One edit by `editset apply`",
    (n) => milliseconds(() => execFileSync(process.execPath, apply, { input: JSON.stringify(editOf(repository, n)) })),
    () =>
      milliseconds(() => {
        execFileSync(process.execPath, ["--eval", "0"])
        bare.write(file, bytesOf(file))
        bare.lintByCommand(file)
      })
  )

  /** `first` is the round that a job goes on from. */
  async function measureCalls(job, stepOf, { call, rest }, first = 0) {
    let reply
    const ours = async (n) => {
      const operations = [stepOf(first + n)[0]]
      const taken = await milliseconds(async () => (reply = await call("batch_edit", { operations })))
      assert.ok(reply.data.files.length > 0 && reply.data.typecheck !== "errors", reply.text)
      await rest?.()
      return taken
    }
    const theirs = async (n) => (await milliseconds(stepOf(first + n)[1])) + (await milliseconds(repeat(reply.data)))
    await measure(job, ours, theirs)
  }

  const jobs = jobsOf(repository, bare)
  await server.call("read_file", { file })
  await server.rest()
  for (const [job, stepOf] of Object.entries(jobs)) await measureCalls(job, stepOf, server)
  cells.set("Memory after these jobs", `${shown(server.megabytes("VmRSS"))} MB`)

  const library = await open(openWorkspace({ root, stateDir: tree() }))
  await measureCalls("`rename` by the library", jobs["`rename`"], library, ROUNDS)
  return cells
}
