/** Small ast-grep rules, from which larger ones are built. */
import type { Rule } from "./ast-grep.ts"

/** `names` are node kinds, separated by spaces. */
export const kinds = (names: string): Rule => ({ any: names.split(" ").map((kind) => ({ kind })) })

export const all = (...rules: ReadonlyArray<Rule>): Rule => ({ all: rules })

export const any = (...rules: ReadonlyArray<Rule>): Rule => ({ any: rules })

export const not = (rule: Rule): Rule => ({ not: rule })

/** Captures where it can, and matches either way. */
export const maybe = (...rules: ReadonlyArray<Rule>): Rule => any(...rules, { regex: "" })

/** Two dollars also capture a node without a name, such as a keyword. */
export const capture = (name: string): Rule => ({ pattern: `$$${name}` })

export const field = (name: string, ...rules: ReadonlyArray<Rule>): Rule => ({ has: { field: name, all: rules } })

export const child = (...rules: ReadonlyArray<Rule>): Rule => ({ has: { all: rules } })

/** The double negation keeps ast-grep from printing the text of the node that was only looked at. */
export const holds = (rule: Rule): Rule => not(not(rule))

export const parent = (...rules: ReadonlyArray<Rule>): Rule => holds({ inside: { all: rules } })

/** Some ancestor is one of `names`, with none of `unless` on the way. */
export const within = (names: string, unless?: string): Rule =>
  holds({ inside: { ...kinds(names), stopBy: unless === undefined ? "end" : kinds(unless) } })
