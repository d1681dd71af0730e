/** All uses of a name. A server's own rename is only the start: each occurrence that it left is asked about. */
import * as Effect from "effect/Effect"
import { findPythonUses } from "./python.ts"
import { rarestFirst } from "./receivers.ts"
import { type Edit, keyOf, type Occurrence, Search, type Step, type Workspace } from "./search.ts"
import { findScriptUses } from "./typescript.ts"

const PLATFORM_FILE =
  /_(?:aix|android|darwin|freebsd|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|riscv64|wasm)(?:_test)?\.go$/

/** gopls renames a method that implements an interface only from the interface, and its refusal says where that is. */
const INTERFACE_METHOD = /([^\s/\\]+):(\d+):\d+:\s*\(rename \S+ if you intend to change both types\)/

const proposeWithInterface = (search: Search, start: Occurrence): Step<Array<Edit>> =>
  Effect.catchTag(search.propose(start), "LanguageServerError", (error) => {
    const [, name, line] = INTERFACE_METHOD.exec(error.message) ?? []
    const methods = search
      .occurrences()
      .filter(
        ({ document, start: at }) =>
          `/${document.file}`.endsWith(`/${name}`) && document.positionAt(at).line + 1 === Number(line)
      )
    return Effect.gen(function* () {
      for (const method of methods) {
        const edits = yield* search.propose(method)
        if (edits.some((edit) => keyOf(edit) === keyOf(start))) return edits
      }
      return yield* error
    })
  })

/** gopls, for one, leaves out the files of other platforms unless the rename starts there. */
const findOtherUses = Effect.fnUntraced(function* (search: Search, start: Occurrence) {
  search.add(yield* proposeWithInterface(search, start))
  for (const one of yield* search.withDefinitions(search.untouched())) {
    const isUse = one.definitions.some((found) => search.isRenamed(search.occurrenceAt(found)))
    if (isUse && !search.isRenamed(one)) search.add(yield* search.propose(one))
  }
  for (const one of yield* search.withDefinitions(search.untouched())) {
    const isUse = one.definitions.some((found) => search.isRenamed(search.occurrenceAt(found)))
    // A declaration that the server does not link may be this one's twin for another platform or configuration.
    const isConditional =
      /^(?:\/\/go:build |\s*#\[cfg\((?!test\)))/m.test(one.document.text) || PLATFORM_FILE.test(one.document.file)
    if (isUse || (isConditional && one.definitions.some(({ file }) => file === one.document.file))) search.doubt(one)
  }
})

const FINDERS = new Map<string, (search: Search, start: Occurrence) => Step<void>>([
  ["typescript", findScriptUses],
  ["python", findPythonUses]
])

export const findUses = (workspace: Workspace, start: Occurrence, name: string, newName: string): Step<Search> => {
  const search = new Search(workspace, name, newName)
  return Effect.as((FINDERS.get(workspace.language) ?? findOtherUses)(search, start), search)
}

/** The occurrences that stay without being known to mean something else. */
export const leftoversIn = (search: Search): Step<Array<Occurrence>> =>
  Effect.map(search.withDefinitions(search.untouched()), (untouched) => [
    ...search.doubtful.values(),
    ...[...search.edits.values()].filter(({ document }) => search.generated.has(document.file)),
    ...rarestFirst(untouched.filter(({ definitions }) => definitions.length === 0))
  ])
