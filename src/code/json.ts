/** Looks into a project's configuration, of which nothing can be assumed. */
import { isObject } from "effect/Predicate"

export type Json = Readonly<Record<string, unknown>>

export const objectOf = (value: unknown): Json => (isObject(value) ? value : {})

export const fieldAt = (value: unknown, ...names: ReadonlyArray<string>): unknown =>
  names.reduce((outer, name) => objectOf(outer)[name], value)

/** Every string in a value, so that all conditions of an export count. */
export const stringsIn = (value: unknown): Array<string> => {
  if (typeof value === "string") return [value]
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : []
}
