/**
 * Loads a CommonJS bundle through V8's code cache, which Node 20 cannot keep by itself. A cache that is missing, stale or
 * damaged only costs the compiling, and is made again.
 */
import { createHash, randomUUID } from "node:crypto"
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { basename, dirname, join } from "node:path"
import { Script } from "node:vm"
import envPaths from "env-paths"

const SEAL_BYTES = 32

/** A server may be killed in the end, so it saves the cache once it has started. */
const SAVE_AFTER_MS = 1000

const orNothing = <A>(action: () => A): A | undefined => {
  try {
    return action()
  } catch {
    return undefined
  }
}

/** A cache is code, so it is kept in the package, or else in the user's own folder, and never in the temporary one. */
const cacheFolder = (packageRoot: string): string => {
  try {
    accessSync(packageRoot, constants.W_OK)
    return join(packageRoot, ".cache")
  } catch {
    return envPaths("editset", { suffix: "" }).cache
  }
}

/** V8 itself compares only the length of the source, and may crash on damaged data. */
const sealOf = (source: Buffer, data: Buffer): Buffer =>
  createHash("sha256").update(`${process.version} ${process.arch}`).update(source).update(data).digest()

const readCache = (file: string, source: Buffer): Buffer | undefined => {
  const stored = readFileSync(file)
  const data = stored.subarray(SEAL_BYTES)
  return sealOf(source, data).equals(stored.subarray(0, SEAL_BYTES)) ? data : undefined
}

const writeCache = (file: string, source: Buffer, data: Buffer): void => {
  const unfinished = `${file}.${randomUUID()}`
  mkdirSync(dirname(file), { recursive: true })
  try {
    writeFileSync(unfinished, Buffer.concat([sealOf(source, data), data]), { mode: 0o644 })
    renameSync(unfinished, file)
  } finally {
    rmSync(unfinished, { force: true })
  }
}

/** Runs `entry`, which is in `dist/bin`, and the chunks that it requires, with the caches that are named `name`. */
export const loadBundle = (entry: string, name: string): void => {
  const folder = dirname(entry)
  const caches = orNothing(() => join(cacheFolder(join(folder, "../..")), name))
  const requireOutside = createRequire(entry)
  const modules = new Map<string, { exports: unknown }>()
  const unsaved: Array<() => void> = []

  const save = (): void => {
    // A run that was refused has called too little to be worth keeping.
    if (!process.exitCode) for (const write of unsaved.splice(0)) orNothing(write)
  }
  process.on("exit", save)

  const compile = (file: string): Script => {
    const source = readFileSync(file)
    const cache = caches && join(caches, basename(file, ".cjs"))
    const cachedData = cache ? orNothing(() => readCache(cache, source)) : undefined
    const wrapped = `(function (exports, require, module, __filename, __dirname, importModule) {${source.toString()}\n})`
    const script = new Script(wrapped, { filename: file, ...(cachedData && { cachedData }) })
    if (cache && (!cachedData || script.cachedDataRejected)) {
      unsaved.push(() => writeCache(cache, source, script.createCachedData()))
      setTimeout(save, SAVE_AFTER_MS).unref()
    }
    return script
  }

  const load = (file: string): unknown => {
    const loaded = modules.get(file)
    if (loaded) return loaded.exports
    const module = { exports: {} }
    const run = compile(file).runInThisContext()
    modules.set(file, module)
    // Code from a cache cannot use `import()` on Node 20, so the build has it call this last argument instead.
    run(module.exports, require, module, file, folder, (specifier: string) => import(specifier))
    return module.exports
  }

  const require = (id: string): unknown => (/^\.\/.*\.cjs$/.test(id) ? load(join(folder, id)) : requireOutside(id))

  load(entry)
}
