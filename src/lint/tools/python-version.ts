/** The oldest Python that a project supports. Ruff reads only `requires-python`, and otherwise assumes a recent one. */
import * as Effect from "effect/Effect"
import { oncePerFolder, type ToolLocator } from "../locator.ts"

const MANIFESTS = ["pyproject.toml", "setup.cfg", "setup.py", "Pipfile"]

/** The standard key, setuptools' and Pipenv's, or Poetry's in its table of dependencies. */
const REQUIREMENT =
  /(?:^[^#\n]*?\b(?:requires-python|python[_-]requires)["']?|^python_version(?= *= *")|^\[tool\.poetry\.dependencies\](?:\r?\n(?!\[).*)*?\r?\n[ \t]*python)\s*[=:]\s*["']?(?<versions>[\d\s.,*<>=!~^|]+)/m
const CLASSIFIER = /Programming Language :: Python :: (\d\.\d+)/g
const BOUND = /(?<operator>[<>=!~^]*)\s*(?<major>\d+)(?:\.(?<minor>\d+))?[\d.*]*/g
/** A script's own metadata, as PEP 723 has it. */
const SCRIPT_REQUIREMENT = /^# requires-python\s*=\s*["'](?<versions>[^"'\n]*)/m

/** The minor version of the lowest Python 3 in a list of versions or bounds. Python 2 counts as 3.0. */
const lowestOf = (versions: string | undefined): number | undefined => {
  const minors = [...(versions ?? "").matchAll(BOUND)].flatMap(({ groups: { operator = "", major, minor } = {} }) =>
    /[<!]/.test(operator) ? [] : major === "3" ? Number(minor ?? 0) : 0
  )
  return minors.length > 0 ? Math.min(...minors) : undefined
}

const oldestIn = oncePerFolder(
  Effect.fnUntraced(function* (folder, locator) {
    const manifests = (yield* Effect.forEach(MANIFESTS, (name) => locator.read(folder, name))).join("\n")
    return (
      lowestOf(REQUIREMENT.exec(manifests)?.groups?.["versions"]) ??
      lowestOf([...manifests.matchAll(CLASSIFIER)].map(([, version]) => version).join()) ??
      lowestOf((yield* locator.read(folder, ".python-version")).match(/^\d+\.\d+/gm)?.join())
    )
  })
)

/** As a minor version of Python 3. The nearest folder that names one decides. */
export const oldestPython = Effect.fnUntraced(function* (
  file: string,
  text: string,
  locator: ToolLocator
): Effect.fn.Return<number | undefined> {
  const own = lowestOf(SCRIPT_REQUIREMENT.exec(text)?.groups?.["versions"])
  if (own !== undefined) return own
  for (const folder of locator.ancestors(file)) {
    const oldest = yield* oldestIn(folder, locator)
    if (oldest !== undefined) return oldest
  }
  return undefined
})
