/** Opens the candidates in a server, and finds which of a line's identifiers a call means. */
import * as Effect from "effect/Effect"
import { Refusal } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import type { Tree } from "../../plan/tree.ts"
import type { Candidates } from "../candidates.ts"
import { Document } from "../document.ts"
import type { Session } from "../server.ts"
import type { Start } from "../start.ts"
import { findUses } from "./find.ts"
import { keyOf, type Occurrence, Search, type Step, type Workspace } from "./search.ts"

/** TypeScript reads files that are not open, and opening hundreds takes it seconds. */
const OPENED_FIRST = 100

export const openWorkspace = (
  session: Session,
  tree: Tree,
  language: string,
  candidates: Candidates
): Step<Workspace> => {
  const { documents, recoded, source } = candidates
  const loaded = new Map(documents)
  const load: Workspace["load"] = Effect.fnUntraced(function* (file) {
    if (loaded.has(file)) return loaded.get(file)
    const text = yield* Effect.catch(source(file), (refusal) =>
      refusal.code === "PATH_REFUSED"
        ? Effect.undefined
        : Effect.fail(new Refusal({ code: refusal.code, message: `${file}: ${refusal.message}`, hint: refusal.hint }))
    )
    if (text === undefined) return undefined
    const document = loaded.get(text.at.path) ?? new Document(text.at.path, text.lines.text)
    loaded.set(file, document).set(document.file, document)
    return document
  })
  const shown = new Map<string, string>()
  const open: Workspace["open"] = (wanted) =>
    Effect.suspend(() => {
      const fresh = [...new Set(wanted)].filter(({ file, text }) => shown.get(file) !== text)
      for (const { file, text } of fresh) shown.set(file, text)
      return Effect.as(session.open(fresh), fresh.length > 0)
    })
  const all = [...documents.values()]
  const first = language === "typescript" ? all.filter(({ file }, at) => at < OPENED_FIRST || recoded.has(file)) : all
  return Effect.as(open(first), { session, tree, language, documents, open, load })
}

/** The uses of what `start` names, and the occurrence from which they were found. */
export const searchFrom: (
  workspace: Workspace,
  start: Start,
  newName: string
) => Step<{ readonly search: Search; readonly from: Occurrence }> = Effect.fnUntraced(function* (
  workspace,
  { file, name, offsets },
  newName
) {
  const document = (yield* workspace.load(file)) ?? new Document(file, "")
  const all = offsets.map((start) => ({ document, start }))
  const asked = all.length > 1 ? yield* new Search(workspace, name, newName).withDefinitions(all) : []
  const identifiers = asked.filter(({ definitions }) => definitions.length > 0)
  const from = identifiers[0] ?? { document, start: offsets[0] ?? 0 }
  const search = yield* findUses(workspace, from, name, newName)
  if (identifiers.slice(1).every((other) => search.edits.has(keyOf(other)))) return { search, from }
  return yield* new Refusal({
    code: "ANCHOR_AMBIGUOUS",
    message: `On this line ${quoted(name)} names more than one thing.`,
    hint: "Send symbol, or a line on which only the one that you mean stands."
  })
})
