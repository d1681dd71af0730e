/** How a module's exports reach other files without their names: by `export *`, as a whole, or as the default. */
import * as Effect from "effect/Effect"
import type { Answer, Code, Use, UseKind, UsesQuery } from "../../code/code.ts"
import { graphOf } from "../../code/graph.ts"
import { filesOf, type ImportedName, WHOLE } from "../../code/module.ts"
import { occurrencesOf } from "../../code/names.ts"
import type { Range } from "../../text/offsets.ts"
import { passagesIn } from "../../code/places.ts"

/** Each import of one of `files`, with the file that has it. */
const importsOf = Effect.fnUntraced(function* (code: Code, files: ReadonlyArray<string>) {
  const importers = yield* graphOf(code)?.importers(files) ?? Effect.succeed([])
  return importers.flatMap(({ file, imports }) =>
    imports.flatMap((one) => (filesOf(one.target).some((target) => files.includes(target)) ? { ...one, file } : []))
  )
})

/** Those of `files` that export `name`, and the modules that pass it on with `export *`, however indirectly. */
export const exportersOf = Effect.fnUntraced(function* (code: Code, files: ReadonlyArray<string>, name: string) {
  const modules = yield* code.modules?.read([...new Set(files)]) ?? Effect.succeed([])
  const direct = modules.flatMap(({ file, exports }) => (exports.has(name) ? file : []))
  const barrels = new Set<string>()
  for (let next = direct; next.length > 0;) {
    const stars = (yield* importsOf(code, next)).filter(({ form, file }) => form === "star" && !barrels.has(file))
    next = stars.map(({ file }) => file)
    for (const file of next) barrels.add(file)
  }
  return { direct, barrels: [...barrels] }
})

/** Whether an item that takes a whole module lets it be used as a value, and not only to read members from. */
const isValue = (code: Code, file: string, { local, start, end }: ImportedName): boolean => {
  const passages = passagesIn(code.project, file)
  return (
    local === undefined ||
    occurrencesOf(local, passages.text, "typescript").some((at) => {
      const { left, right } = passages.around({ start: at, end: at + local.length })
      const isRead = /^\s*(?:\??\.|\[["'])/.test(right) || /[^.]\.$|\btypeof $/.test(left)
      return !isRead && (at < start || at >= end) && passages.at(at) === "code"
    })
  )
}

/** Whether a module that offers `name` is used as a value, so that a member of any object may be that export. */
export const isPassedAround = Effect.fnUntraced(function* (code: Code, files: ReadonlyArray<string>, name: string) {
  const { direct, barrels } = yield* exportersOf(code, files, name)
  return (yield* importsOf(code, [...direct, ...barrels])).some(
    ({ file, names, form }) => form !== "type" && names.some((item) => item.name === WHOLE && isValue(code, file, item))
  )
})

/**
 * The names that other files give to the default export of `file`, or with `WHOLE` to its `module.exports`, and the
 * uses that give it none, such as `module.default`.
 */
export const namesGivenTo: (
  code: Code,
  file: string,
  exported: string,
  seen?: ReadonlyArray<string>
) => Answer<Array<UsesQuery | Use>> = Effect.fnUntraced(function* (code, file, exported, seen = []) {
  const found: Array<UsesQuery | Use> = []
  for (const one of seen.includes(file) ? [] : yield* importsOf(code, [file])) {
    const useAt = ({ start, end }: Range, kind: UseKind): Use => ({ file: one.file, start, end, kind })
    for (const item of one.names) {
      const name = item.local ?? item.exported
      if (item.name === WHOLE && (exported !== WHOLE || name === undefined || one.form === "import")) {
        found.push(...item.members.flatMap((member) => (member.name === "default" ? useAt(member, "use") : [])))
        if (one.form !== "type" && isValue(code, one.file, item)) found.push(useAt(one, "unsure"))
      } else if (item.name !== exported && item.name !== "default") continue
      else if (name === "default") found.push(...(yield* namesGivenTo(code, one.file, name, [...seen, file])))
      else
        found.push(name === undefined ? useAt(item, "use") : { file: one.file, offset: item.end - name.length, name })
    }
  }
  return found
})
