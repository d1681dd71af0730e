/** The planner's input: five kinds of edit to a file, and the resolvers that give them. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import type { Origin } from "../model/change.ts"
import type { Problem, Refusal } from "../model/diagnostic.ts"
import { forEachFile } from "../model/concurrency.ts"
import type { Plan, Rename } from "../model/plan.ts"
import type { EditSpan } from "../text/anchors/spans.ts"
import type { Range } from "../text/offsets.ts"
import type { Finder } from "../workspace/finder.ts"
import type { Host } from "../workspace/host.ts"
import { BatchLimit } from "./limits.ts"
import type { Move, NamedFile, TextFile, Tree, Write } from "./tree.ts"

export type ResolveServices = FileSystem | Path | Finder | Host

/** A part of the call, and its file as the caller spelled it. */
export interface Subject {
  readonly origin: Origin
  readonly file: string
}

export type FileEdit = Subject &
  /** Changes parts of a text. If `source` is absent from the disk, this makes it. */
  (
    | {
        readonly kind: "splice"
        readonly source: TextFile
        readonly spans: ReadonlyArray<EditSpan>
        /** Operations that the spans carry out too, although none has their origin. */
        readonly sharedBy?: ReadonlyArray<Origin>
      }
    | Write
    | { readonly kind: "mode"; readonly executable: boolean }
    /** Removes one name. All that a directory holds must be removed by edits of its own. */
    | { readonly kind: "remove" }
    | Move
  )

export type Splice = Extract<FileEdit, { kind: "splice" }>

export interface Finding extends Subject {
  readonly kind: "finding"
  readonly problem: Problem
}

/** Something that the reply should say although nothing is wrong. */
export interface Note extends Subject {
  readonly kind: "note"
  readonly text: string
}

/** What a resolver gives. An operation with an error among its findings is not applied, whatever edits it has. */
export type Resolution = ReadonlyArray<FileEdit | Finding | Note>

/** One operation, with what it assumes of its file. */
export interface Request extends Subject, NamedFile {
  readonly checksum?: string | undefined
  /** It reaches across the project, and asks a compiler, which may take long. */
  readonly isRefactoring?: boolean | undefined
  /** It changes something unless it fails, even if the edits that do so bear another operation's origin. */
  readonly alwaysChanges?: boolean | undefined
}

/** One of a file's spans, with the range that its text has afterwards. */
export interface PlacedSpan extends Range {
  readonly span: EditSpan
}

/** What a batch has done so far. Paths are real, and those of before its moves. */
export interface Interim extends Pick<Plan, "changes" | "texts"> {
  readonly tree: Tree
  readonly renames: ReadonlyArray<Rename & Subject>
  /** The spans of a file's edits, in order. Nothing for a file that the batch writes whole. */
  readonly placedIn: (path: string) => ReadonlyArray<PlacedSpan> | undefined
}

/** Changes to the text that a file has so far, which is empty if it is yet to be made. Without spans it is removed. */
export interface Retouch extends Subject {
  readonly kind: "retouch"
  readonly text: string
  readonly spans: ReadonlyArray<EditSpan> | undefined
  /** The other operations that have a part in it. */
  readonly sharedBy?: ReadonlyArray<Origin> | undefined
  /** What the file was read in, if it is not UTF-8. */
  readonly encoding?: string | undefined
}

/** Work that is judged on the result of the batch's edits, such as mending the imports that its moves break. */
export type Refactoring = (
  interim: Interim
) => Effect.Effect<ReadonlyArray<Retouch | (Subject & Move) | Finding | Note>, Refusal, ResolveServices>

export interface Resolver {
  readonly requests: ReadonlyArray<Request>
  /** It runs before the others, and those after it see the files that it writes. */
  readonly early?: boolean | undefined
  /** A failure refuses the whole batch; the problems of one operation are findings. */
  readonly resolve: (tree: Tree) => Effect.Effect<Resolution, Refusal, ResolveServices>
  /** They run in turn once every resolver has, and each sees what the earlier ones did. */
  readonly refactorings?: ReadonlyArray<Refactoring> | undefined
  /** It runs after all refactorings, to judge their result. */
  readonly review?: Refactoring | undefined
}

/** Operations, patches and the one-file tools all become this. */
export interface Changes {
  readonly resolvers: ReadonlyArray<Resolver>
  /** The parts of the call that could not be read. */
  readonly findings: ReadonlyArray<Finding>
}

export const finding = ({ origin, file }: Subject, problem: Problem): Finding => ({
  kind: "finding",
  origin,
  file,
  problem
})

export const note = ({ origin, file }: Subject, text: string): Note => ({ kind: "note", origin, file, text })

export const splice = ({ origin, file }: Subject, source: TextFile, spans: ReadonlyArray<EditSpan>): Splice => ({
  kind: "splice",
  origin,
  file,
  source,
  spans
})

/** A refusal as a finding about `subject`. A limit of the batch still fails. */
export const asFinding = (subject: Subject, refusal: Refusal): Effect.Effect<Array<Finding>, Refusal> =>
  refusal instanceof BatchLimit ? Effect.fail(refusal) : Effect.succeed([finding(subject, refusal)])

/** Runs `work` for each subject, and gives a refusal as a finding about that subject. */
export const forEachSubject = <S extends Subject, A, R>(
  subjects: ReadonlyArray<S>,
  work: (subject: S) => Effect.Effect<ReadonlyArray<A>, Refusal, R>
): Effect.Effect<Array<A | Finding>, Refusal, R> => {
  const attempt = (subject: S): Effect.Effect<ReadonlyArray<A | Finding>, Refusal, R> =>
    Effect.catch(work(subject), (refusal) => asFinding(subject, refusal))
  return Effect.map(forEachFile(subjects, attempt), (results) => results.flat())
}
