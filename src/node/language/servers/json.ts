/** Reads the project's JSON configuration, of which nothing can be assumed. */
import { readFileSync } from "node:fs"
import * as Option from "effect/Option"
import { isObject } from "effect/Predicate"
import { parse } from "jsonc-parser"
import { withoutBom } from "../../../text/encoding/codec.ts"

export type Json = Readonly<Record<string, unknown>>

export const objectOf = (value: unknown): Json => (isObject(value) ? value : {})

/** Nothing if the file cannot be read. */
export const readJson = (path: string): Json | undefined =>
  Option.getOrUndefined(Option.liftThrowable(() => objectOf(parse(withoutBom(readFileSync(path, "utf8")))))())
