/** Reads the settings of a project's type checker. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { isString } from "effect/Predicate"
import { parse } from "jsonc-parser"
import { parse as parseToml } from "smol-toml"
import { escapeGlob, globMatcher } from "../../workspace/glob.ts"
import { join } from "../imports/paths.ts"
import { fieldAt } from "../json.ts"
import type { Checker } from "./project-index.ts"

const SETTINGS = new Map([
  ["typescript", ["tsconfig.json", "jsconfig.json"]],
  ["python", ["pyrightconfig.json", "pyproject.toml"]]
])

const settingsOf = (name: string, text: string): unknown =>
  name.endsWith(".toml") ? fieldAt(parseToml(text), "tool", "pyright") : parse(text)

/** The value of `key` in the configuration that `folder` holds, if it has one. */
export const settingIn = Effect.fnUntraced(function* ({ root, language }: Checker, folder: string, key: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  for (const name of SETTINGS.get(language) ?? []) {
    const value = yield* fs.readFileString(paths.join(root, folder, name)).pipe(
      Effect.flatMap((text) => Effect.try(() => fieldAt(settingsOf(name, text), key))),
      Effect.orElseSucceed(() => undefined)
    )
    if (value !== undefined) return value
  }
  return undefined
})

/** Whether a list of paths in the configuration of `folder` covers `file`. Only `*` and `?` are wildcards there. */
export const isListed = (patterns: unknown, folder: string, file: string): boolean =>
  Array.isArray(patterns) &&
  patterns
    .filter(isString)
    .map((pattern) => join(folder, pattern).replace(/[^*?/]+/g, (plain) => escapeGlob(plain)))
    .some((glob) => [glob, `${glob}/**`].some((each) => globMatcher(each)(file)))
