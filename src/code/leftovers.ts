/**
 * What becomes of the places that may name a renamed, moved or deleted thing, but are no sure uses of it. Those of the
 * kinds in `also` are respelled. Of the rest, unsure code refuses the batch, and strings and docs are listed.
 */
import type { Problem } from "../model/diagnostic.ts"
import type { LeftoverKind, Pending } from "../model/leftover.ts"
import { type Finding, finding, type Subject } from "../plan/edits.ts"
import type { Range } from "../text/offsets.ts"
import { linesOf, quotedAt } from "./places.ts"
import type { Project } from "./project.ts"
import type { FileSpan, Stage } from "./stage.ts"

/** A classed place in a file of the stage. `Stage.carry` gives that for a place of before the batch. */
export interface Mention extends Range {
  readonly file: string
  readonly kind: LeftoverKind
  /** What takes the place of the range if `also` names its kind. Without it the place can only be listed. */
  readonly respelled?: string | undefined
  /** Unsure code that is listed, and refuses nothing. */
  readonly isTolerated?: boolean | undefined
}

export interface Mentions {
  /** The old name or path, as the reply calls it. */
  readonly name: string
  readonly mentions: ReadonlyArray<Mention>
  readonly also?: ReadonlyArray<LeftoverKind> | undefined
  /** The state that the mentions are in, if that is the stage with the refactoring's own changes. Such are only listed. */
  readonly project?: Project | undefined
  /** What to do about those that are listed. */
  readonly hint?: string | undefined
}

export interface Settled {
  /** To be given to `Stage.retouch` with the refactoring's own spans. A mention that one of those replaces is not listed. */
  readonly spans: ReadonlyArray<FileSpan & Pick<Subject, "origin">>
  /** It becomes the refusal, the listing or nothing, once the whole batch is planned. */
  readonly finding: Finding
}

const ALLOW = 'allow: ["UNSURE_USES"]'
const RETRY = `If all are uses, add also: ["unsure"] to the operation. If none is, send the draft with ${ALLOW}. To take only some, edit those lines in the same batch and allow the rest.`
const RETRY_WITH_BOTH = `also: ["unsure"] on the operation changes the lines that hold the name. Edit any others in the same batch, and leave the rest with ${ALLOW}.`
const RETRY_BY_HAND = `Edit those that are uses in the same batch, and leave the rest with ${ALLOW}.`

const pendingOf = (stage: Stage, project: Project, mention: Mention): Pending => {
  const { change } = stage
  const { file, start, end, kind, isTolerated } = mention
  const pending = {
    file: project.pathOf(change.backward(file)),
    source: linesOf(project, file).text,
    start,
    end,
    kind
  }
  if (kind !== "unsure" || isTolerated) return pending
  // A refusal writes nothing, so it quotes the line that is on the disk.
  const earlier = stage.origin(mention)
  return { ...pending, refusing: earlier ? quotedAt(change.before, earlier) : quotedAt(project, mention) }
}

export const settleMentions = (
  stage: Stage,
  subject: Subject,
  { name, mentions, also = [], hint, project = stage.project }: Mentions
): Settled => {
  const isTaken = (mention: Mention): boolean => mention.respelled !== undefined && also.includes(mention.kind)
  const near = mentions.filter(({ file }) => project.surelyHolds(file))
  const left = near.filter((mention) => !isTaken(mention))
  const refusing = left.filter(({ kind, isTolerated }) => kind === "unsure" && !isTolerated)
  const fixed = refusing.filter(({ respelled }) => respelled === undefined).length
  const problem: Problem = {
    code: "LEFTOVERS",
    severity: "warning",
    message: "",
    hint: hint ?? "Look at them, and change those that meant it.",
    leftovers: {
      name,
      places: left.map((mention) => pendingOf(stage, project, mention)),
      retry: fixed === 0 ? RETRY : fixed < refusing.length ? RETRY_WITH_BOTH : RETRY_BY_HAND
    }
  }
  return {
    spans: near
      .filter(isTaken)
      .map(({ file, start, end, respelled = "" }) => ({ origin: subject.origin, file, start, end, text: respelled })),
    finding: finding(subject, problem)
  }
}
