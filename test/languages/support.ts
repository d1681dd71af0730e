// Questions to the front ends themselves. The tests of a file share one folder, and so its servers.
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { afterAll } from "vitest"
import { codeOf, openProject } from "../../src/code/front-ends.ts"
import { versionOf } from "../../src/code/project.ts"
import { layer } from "../../src/node/layer.ts"
import { writeFiles } from "../support/disk.ts"

const MARK = /[«»‹›⟦⟧▸]/g
const BRACKETS = { use: "«»", alias: "⟦⟧", unsure: "‹›" }

export function frontEndOf(language: string) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "editset-front-end-")))
  const root = path.join(folder, "project")
  fs.mkdirSync(root)
  const runtime = ManagedRuntime.make(layer({ roots: [root], stateDir: path.join(folder, "state") }))
  afterAll(async () => {
    await runtime.dispose()
    fs.rmSync(folder, { recursive: true })
  })
  const ask = (question): Promise<any> =>
    runtime.runPromise(
      Effect.flatMap(openProject(root), (project) => Effect.flatMap(codeOf(project, language), question)) as any
    )
  const write = (files) => writeFiles(root, files)
  const reset = (files) => {
    for (const name of fs.readdirSync(root)) fs.rmSync(path.join(root, name), { recursive: true })
    write(files)
  }
  return {
    root,
    ask,
    write,
    reset,
    /** The errors of `files` as "file:line code", and their gaps. In `overlay`, null removes a file. */
    async errors(files: Array<string>, overlay: Record<string, string | null> = {}): Promise<Array<string>> {
      const written = new Map(
        Object.entries(overlay).map(([file, text]) => [file, text === null ? undefined : versionOf(text)])
      )
      const checks = await ask((code) => code.of(code.project.with({ written })).check(files))
      return [...checks].flatMap(([file, { errors, gap }]) => [
        ...errors.map(({ line, code }) => `${file}:${line} ${code}`),
        ...(gap ? [`${file} gap`] : [])
      ])
    },
    /**
     * Writes marked texts, asks for the uses of the name after ▸, and marks the texts by the answer: «a use»,
     * ⟦a use that is not respelled⟧ and ‹unsure›. It gives them with the texts that were expected.
     */
    async uses(marked: Record<string, string>, newName = "Fresh") {
      const mapTexts = (change) =>
        Object.fromEntries(Object.entries(marked).map(([file, text]) => [file, change(text, file)]))
      reset(mapTexts((text) => text.replace(MARK, "")))
      const [file, text] = Object.entries(marked).find(([, one]) => one.includes("▸"))!
      const [before, after] = text.split("▸").map((part) => part.replace(MARK, ""))
      const query = { file, offset: before.length, name: /^\w+/.exec(after)![0], newName }
      const answer = await ask((code) => code.uses(query))
      const found = mapTexts((one, name) =>
        answer.uses
          .filter((use) => use.file === name && use.kind in BRACKETS)
          .toSorted((a, b) => b.start - a.start)
          .reduce(
            (result, { start, end, kind, respelled }) => {
              const [open, close] = BRACKETS[respelled === undefined ? "alias" : kind]
              return result.slice(0, start) + open + result.slice(start, end) + close + result.slice(end)
            },
            one.replace(MARK, "")
          )
      )
      return { ...answer, found, expected: mapTexts((one) => one.replace("▸", "")) }
    }
  }
}
