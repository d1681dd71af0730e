/** TypeScript's server cannot be asked for the faults of a configuration. It sends them soon after it loads the project. */
import * as Schema from "effect/Schema"
import type { ServerDiagnostic } from "../../../language/server.ts"
import type { Connection } from "../connection.ts"
import { diagnosticsOf, PublishedDiagnostics } from "../protocol.ts"

/** Starts listening, and gives a function that waits for the faults of one loaded configuration. */
export const listenForFaults = (connection: Connection): ((file: string) => Promise<Array<ServerDiagnostic>>) => {
  const latest = new Map<string, Array<ServerDiagnostic>>()
  const waiting = new Map<string, (faults: Array<ServerDiagnostic>) => void>()
  connection.rpc.onNotification("textDocument/publishDiagnostics", (params: unknown) => {
    if (!Schema.is(PublishedDiagnostics)(params)) return
    const file = connection.fileOf(params.uri)
    const faults = diagnosticsOf(file, params.diagnostics)
    latest.set(file, faults)
    waiting.get(file)?.(faults)
  })
  return async (file) => latest.get(file) ?? new Promise((resolve) => waiting.set(file, resolve))
}
