/** The parts of the Language Server Protocol that editset uses. A server's answers are checked, not trusted. */
import * as Schema from "effect/Schema"

const optional = <S extends Schema.Top>(schema: S) => Schema.optionalKey(Schema.NullOr(schema))

const Position = Schema.Struct({ line: Schema.Int, character: Schema.Int })
const Range = Schema.Struct({ start: Position, end: Position })
const Location = Schema.Struct({ uri: Schema.String, range: Range })
const TextEdits = Schema.Array(Schema.Struct({ range: Range, newText: Schema.String }))

export const Locations = Schema.NullOr(Schema.Union([Schema.Array(Location), Location]))

export const WorkspaceEdit = Schema.NullOr(
  Schema.Struct({
    changes: optional(Schema.Record(Schema.String, TextEdits)),
    documentChanges: optional(
      Schema.Array(
        Schema.Union([
          Schema.Struct({ textDocument: Schema.Struct({ uri: Schema.String }), edits: TextEdits }),
          Schema.Struct({ kind: Schema.Literal("rename"), oldUri: Schema.String, newUri: Schema.String })
        ])
      )
    )
  })
)

const Diagnostic = Schema.Struct({
  range: Range,
  message: Schema.String,
  severity: optional(Schema.Int),
  code: optional(Schema.Union([Schema.String, Schema.Finite]))
})

export const DiagnosticReport = Schema.Struct({ items: Schema.NullOr(Schema.Array(Diagnostic)) })

export const PublishedDiagnostics = Schema.Struct({
  uri: Schema.String,
  version: optional(Schema.Int),
  diagnostics: Schema.Array(Diagnostic)
})

export type Position = typeof Position.Type
export type Range = typeof Range.Type
export type Diagnostic = typeof Diagnostic.Type

export const FILE_CHANGE_TYPES = { created: 1, changed: 2, deleted: 3 }

/** Only UTF-16 is offered, since some servers would choose UTF-8. With `willRename`, rust-analyzer would withhold edits. */
export const CAPABILITIES = {
  general: { positionEncodings: ["utf-16"] },
  window: { workDoneProgress: true },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    workspaceEdit: { documentChanges: true, resourceOperations: ["rename"] }
  },
  textDocument: {
    definition: {},
    implementation: {},
    references: {},
    rename: {},
    diagnostic: { dynamicRegistration: true },
    publishDiagnostics: { versionSupport: true }
  },
  experimental: { serverStatusNotification: true }
}
