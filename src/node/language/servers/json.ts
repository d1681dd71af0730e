/** Reads the project's JSON configuration. */
import { readFileSync } from "node:fs"
import * as Option from "effect/Option"
import { parse } from "jsonc-parser"
import { type Json, objectOf } from "../../../language/json.ts"
import { withoutBom } from "../../../text/encoding/codec.ts"

/** Nothing if the file cannot be read. */
export const readJson = (path: string): Json | undefined =>
  Option.getOrUndefined(Option.liftThrowable(() => objectOf(parse(withoutBom(readFileSync(path, "utf8")))))())
