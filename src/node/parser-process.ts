/** The parser process. Deep nesting can kill a parser and its process with it, so none runs in the caller's. */
import { checkBrackets } from "../syntax/brackets.ts"
import type { ParseResult, Source } from "../syntax/checker.ts"
import { languageOf } from "../syntax/languages.ts"
import type { Answer, Question } from "./parser-client.ts"
import { lazily, ParserMissing } from "./parsers/load.ts"
import { lintPython, parsePython } from "./parsers/python.ts"
import { parseComponent, parseScript } from "./parsers/script.ts"

// The parsers of data files are loaded only when they are needed, so that the process starts sooner.
const loadJson = lazily(() => import("./parsers/json.ts"))
const loadToml = lazily(() => import("./parsers/toml.ts"))
const loadYaml = lazily(() => import("./parsers/yaml.ts"))

const parse = async (source: Source): Promise<ParseResult> => {
  const language = languageOf(source.file)
  switch (language) {
    case "python":
      return parsePython(source)
    case "javascript":
    case "typescript":
      return parseScript(source)
    case "vue":
    case "svelte":
      return parseComponent(source)
    case "json":
      return (await loadJson()).parseJson(source)
    case "toml":
      return (await loadToml()).parseToml(source)
    case "yaml":
      return (await loadYaml()).parseYaml(source)
    case "go":
    case "rust":
    case "java":
      return checkBrackets(source.text, language)
    case undefined:
      return { kind: "unknown" }
  }
}

const answer = async ({ task, sources }: Question): Promise<Array<Answer>> => {
  const answers: Array<Answer> = []
  for (const source of sources) {
    try {
      answers.push(task === "parse" ? { result: await parse(source) } : { problems: await lintPython(source) })
    } catch (error) {
      if (!(error instanceof ParserMissing)) throw error
      answers.push({ failure: { message: error.message, cause: String(error.cause) } })
    }
  }
  return answers
}

/** Beside parsing a text of this length, collecting the garbage afterwards takes little time. */
const LARGE_TEXT = 512 * 1024

// A parser that has thrown may be left in any state, so the process ends and the client starts another.
process.on("message", (question: Question) => {
  answer(question).then(
    (answers) => {
      process.send?.(answers)
      if (question.sources.some(({ text }) => text.length > LARGE_TEXT)) setImmediate(() => globalThis.gc?.())
    },
    () => process.exit(1)
  )
})
