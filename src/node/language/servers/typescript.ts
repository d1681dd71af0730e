/** TypeScript 7's own server, which is bundled. It loads no plug-ins, and its requests wait until it is ready. */
import { existsSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import * as Schema from "effect/Schema"
import { foldersAbove } from "../../../language/imports/paths.ts"
import { parentOf } from "../../../model/plan.ts"
import { type Adapter, type Setup, unavailable } from "../adapter.ts"
import type { Connection } from "../connection.ts"
import { BUILT_IN, extensionOf } from "../languages.ts"
import { isManifest } from "./packages.ts"
import { listenForFaults } from "./tsconfig-errors.ts"
import { configurationOverlays, configurationsIn, hasCheckJs, isConfiguration } from "./tsconfig.ts"

const findBinary = (): string => {
  const { platform, arch } = process
  try {
    // The platform package is a dependency of typescript, so strict installers let only that package see it.
    const owner = createRequire(import.meta.url).resolve("typescript/package.json")
    const manifest = createRequire(owner).resolve(`@typescript/typescript-${platform}-${arch}/package.json`)
    return join(dirname(manifest), "lib", platform === "win32" ? "tsc.exe" : "tsc")
  } catch (cause) {
    throw unavailable(
      `TypeScript has no binary for ${platform} ${arch} here. Install editset with its optional dependencies.`,
      cause
    )
  }
}

const SETTINGS = { disableAutomaticTypeAcquisition: true, tsserver: { automaticTypeAcquisition: { enabled: false } } }

/** By default it sends a log message for each request, and several for each file that is opened. */
const ERRORS_ONLY = 5

const ProjectInfo = Schema.Struct({ configFilePath: Schema.String })

/** The path of the configuration that takes an open file in, or "". */
const configurationOf = async (connection: Connection, file: string, signal?: AbortSignal): Promise<string> => {
  const answer = await connection.request(
    "custom/projectInfo",
    { textDocument: { uri: connection.uriOf(file) } },
    signal
  )
  return Schema.decodeUnknownSync(ProjectInfo)(answer).configFilePath
}

/** A file that is not open is judged by any loaded project that imports it, such as that of the tests. */
const hasNearestConfiguration = (files: ReadonlyArray<string>): Setup["judgesUnopened"] => {
  const folders = new Set(files.filter(isConfiguration).map(parentOf))
  return async (connection, file) => {
    const path = folders.size > 1 ? await configurationOf(connection, file) : ""
    const nearest = foldersAbove(file).find((folder) => folders.has(folder))
    return path === "" || parentOf(connection.fileOf(connection.uriOf(path))) === nearest
  }
}

export const typescript = (root: string): Adapter => ({
  name: "TypeScript's language server",
  watches: (file) => file.endsWith(".json") || BUILT_IN.typescript.includes(extensionOf(file)),
  configuredBy: (file) => isConfiguration(file) || isManifest(file),
  languageId: (extension) =>
    (extension.includes("t") ? "typescript" : "javascript") + (extension.endsWith("x") ? "react" : ""),
  setUp: (files) => ({
    launch: { command: findBinary(), args: ["--lsp", "--stdio"] },
    initializationOptions: { logVerbosity: ERRORS_ONLY },
    settings: { "js/ts": SETTINGS, typescript: SETTINGS, javascript: SETTINGS },
    overlays: configurationOverlays(root, files),
    reload: configurationOf,
    judgesUnopened: hasNearestConfiguration(files),
    dependsOn: configurationsIn(root, files),
    configurationErrors: (connection) => {
      const faultsOf = listenForFaults(connection)
      return async (open, signal) => {
        const paths = new Set(await Promise.all(open.map((file) => configurationOf(connection, file))))
        const own = [...paths]
          .filter((path) => existsSync(path))
          .map((path) => connection.fileOf(connection.uriOf(path)))
        return (await connection.wait(Promise.all(own.map(faultsOf)), signal)).flat()
      }
    },
    checksJavaScript: async (connection, file, signal) => {
      const path = await configurationOf(connection, file, signal)
      return path !== "" && (!files.some(isConfiguration) || hasCheckJs(path))
    },
    isInProject: async (connection, file, signal) => {
      const configFilePath = await configurationOf(connection, file, signal)
      // A configuration that is not on disk is an overlay, which is the project's own only where it has no other.
      return configFilePath !== "" && (existsSync(configFilePath) || !files.some(isConfiguration))
    }
  })
})
