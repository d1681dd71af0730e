/**
 * Where a Python file's imports are looked for, as its project's configuration and virtual environment say. No
 * interpreter is asked, since starting one runs the environment's `.pth` files.
 */
import { resolve } from "node:path"
import * as Option from "effect/Option"
import { parse as parseJson } from "jsonc-parser"
import { parse as parseToml } from "smol-toml"
import { fieldAt, type Json, objectOf, stringsIn } from "../../code/json.ts"
import { LANGUAGES } from "../../code/languages.ts"
import { foldersAbove, isForeign, isWithin, join } from "../../code/paths.ts"
import { perShape, type Project } from "../../code/project.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { entriesOf, sitePackagesOf } from "../../node/disk.ts"

/** A path is one from the project's top, or absolute if it lies outside. `project.absolute` takes both. */
export interface Layout {
  /** The nearest folder with a `pyproject.toml` or the like, or else the top. */
  readonly folder: string
  /** The nearest `pyrightconfig.json`, or `pyproject.toml` with settings for Pyright. */
  readonly configuration: string | undefined
  /** The folders that the project puts on `sys.path`, in the order in which they are tried. */
  readonly roots: ReadonlyArray<string>
  /** Those of `roots` that come before the standard library. The others belong to projects that are installed. */
  readonly ownRoots: ReadonlyArray<string>
  /** Where the nearest virtual environment keeps its packages. */
  readonly sitePackages: ReadonlyArray<string>
  /** Such as "3.11": that of the environment, or else of `.python-version`. */
  readonly version: string | undefined
}

/** Packages in such folders are often stand-ins that bear the name of a library. */
const SAMPLE_FOLDER = /(?:^|\/)_*(?:test|fixture|example|sample|vendor|third|doc|stub|typeshed)[^/]*(?:\/|$)/
const MARKERS = new Set(LANGUAGES.get("python")?.markers)
const PROJECT_FILES = new Set([...MARKERS, "pytest.ini", "pytest.toml", "tox.ini", "mypy.ini", ".mypy.ini"])
const ENVIRONMENT_NAMES = [".venv", "venv", "env"]

export const isPackageFile = (file: string): boolean => /^__init__\.pyi?$/.test(baseName(file))

/** Whether a folder is a package with an `__init__.py`, or lies in one. The top does not count. */
export const isInPackage = perShape(
  (project, folder): boolean =>
    folder !== "" &&
    (project.files.has(`${folder}/__init__.py`) ||
      project.files.has(`${folder}/__init__.pyi`) ||
      isInPackage(project, parentOf(folder)))
)

const pathIn = (project: Project, folder: string, path: string): string =>
  project.fileAt(resolve(project.absolute(folder), path))

/** A folder and all above it, up to the root of the disk. */
const upwardFrom = (project: Project, folder: string): Array<string> => {
  const depth = project.absolute("").split("/").length - 1
  const above = Array.from({ length: depth }, (_, up) => join("", "../".repeat(up + 1)))
  return [...foldersAbove(join(folder, "file")), ...above]
}

const parseIni = (text: string): Json => {
  const sections: Record<string, Record<string, string>> = {}
  let section: Record<string, string> = {}
  const entries = text.replace(/^[ \t]*[#;].*/gm, "").matchAll(/^\[(.+)\]|^([\w.-]+)[ \t]*[=:](.*(?:\s*\n[ \t].*)*)/gm)
  for (const [, name, key = "", value = ""] of entries) {
    if (name === undefined) section[key] = value.trim()
    else sections[name] = section = {}
  }
  return sections
}

/** A file that is absent or malformed sets nothing. */
const settingsIn = perShape((project, file): Json => {
  const text = project.files.has(file) || isForeign(file) ? project.read(file) : undefined
  const parse = file.endsWith(".toml") ? parseToml : file.endsWith(".json") ? parseJson : parseIni
  return text === undefined ? {} : objectOf(Option.getOrUndefined(Option.liftThrowable(() => parse(text))()))
})

const pyrightSettingsIn = (project: Project, file: string): unknown => {
  const settings = settingsIn(project, file)
  if (file.endsWith(".json")) return project.read(file) === undefined ? undefined : settings
  return fieldAt(settings, "tool", "pyright") ?? fieldAt(settings, "tool", "basedpyright")
}

const configurationIn = perShape((project, folder) =>
  ["pyrightconfig.json", "pyproject.toml"]
    .map((name) => join(folder, name))
    .filter((file) => project.files.has(file) || isForeign(file))
    .find((file) => pyrightSettingsIn(project, file) !== undefined)
)

/** Pyright's settings in a configuration and in those that it extends, each with the folder that its paths start in. */
export const pyrightSettingsOf = (project: Project, configuration: string | undefined): Array<[Json, string]> => {
  const chain = new Set(configuration === undefined ? [] : [configuration])
  const all: Array<[Json, string]> = []
  for (const file of chain) {
    const settings = objectOf(pyrightSettingsIn(project, file))
    all.push([settings, parentOf(file)])
    if (typeof settings["extends"] === "string") chain.add(join(parentOf(file), settings["extends"]))
  }
  return all
}

export const pyrightSetting = (project: Project, configuration: string | undefined, key: string): [unknown, string] => {
  const [settings, folder = ""] =
    pyrightSettingsOf(project, configuration).find(([one]) => one[key] !== undefined) ?? []
  return [settings?.[key], folder]
}

const listOf = (value: unknown): Array<unknown> => (Array.isArray(value) ? value : [])

const pyrightRoots = (project: Project, configuration: string | undefined, folder: string): Array<string> => {
  const pathsIn = ([value, base]: [unknown, string]): Array<string> =>
    stringsIn(value).map((path) => pathIn(project, base, path))
  const [environments, base] = pyrightSetting(project, configuration, "executionEnvironments")
  const own = listOf(environments).find((one) =>
    pathsIn([fieldAt(one, "root"), base]).some((root) => isWithin(root, folder) || isForeign(root))
  )
  const extra = fieldAt(own, "extraPaths")
  return [
    ...pathsIn([fieldAt(own, "root"), base]),
    ...pathsIn(extra === undefined ? pyrightSetting(project, configuration, "extraPaths") : [extra, base])
  ]
}

/** The root that setuptools' `package_dir` implies by putting a package, or "" for all, in a folder. */
const rootOfPackage = (name: string, folder: string): Array<string> => {
  const path = `/${join("", folder)}`
  const ending = name === "" ? "" : `/${name.replaceAll(".", "/")}`
  return path.endsWith(ending) ? [`.${path.slice(0, path.length - ending.length)}`] : []
}

/** The pairs of setuptools' `package_dir`: a package, or "" for all, and its folder from the project's. */
const packageFoldersIn = (project: Project, folder: string): Array<readonly [string, string]> => {
  const at = (file: string, ...names: ReadonlyArray<string>): unknown =>
    fieldAt(settingsIn(project, join(folder, file)), ...names)
  const setup = project.files.get(join(folder, "setup.py"))?.read() ?? ""
  return [
    ...Object.entries(objectOf(at("pyproject.toml", "tool", "setuptools", "package-dir"))),
    ...stringsIn(at("setup.cfg", "options", "package_dir"))
      .flatMap((value) => value.split(/[\n,]/))
      .map((line) => line.split("=").map((one) => one.trim())),
    ...Array.from(
      /\bpackage_dir\s*=\s*\{([^}]*)/.exec(setup)?.[1]?.matchAll(/["'](.*?)["']\s*:\s*["'](.*?)["']/g) ?? [],
      (pair) => pair.slice(1)
    )
  ].flatMap(([name = "", path]) => (typeof path === "string" ? [[name, path] as const] : []))
}

/** The folders that the build, pytest and mypy are told to take packages from, relative to the project's folder. */
const namedRoots = (project: Project, folder: string): Array<string> => {
  const at = (file: string, ...names: ReadonlyArray<string>): unknown =>
    fieldAt(settingsIn(project, join(folder, file)), ...names)
  const tool = (path: string): unknown => at("pyproject.toml", "tool", ...path.split("."))
  const split = (separator: RegExp, ...values: ReadonlyArray<unknown>): Array<string> =>
    values.flatMap((value) => (typeof value === "string" ? value.split(separator).filter(Boolean) : stringsIn(value)))
  const hatch = [tool("hatch.build"), tool("hatch.build.targets.wheel")].map(objectOf)
  return [
    ...packageFoldersIn(project, folder).flatMap(([name, path]) => rootOfPackage(name, path)),
    ...stringsIn([
      tool("setuptools.packages.find.where"),
      at("setup.cfg", "options.packages.find", "where"),
      listOf(tool("poetry.packages")).map((one) => fieldAt(one, "from")),
      hatch.map(({ packages }) => stringsIn(packages).map((path) => join(path, ".."))),
      hatch.map(({ sources }) =>
        Array.isArray(sources) ? sources : Object.keys(objectOf(sources)).filter((key) => fieldAt(sources, key) === "")
      ),
      tool("pdm.build.package-dir"),
      tool("maturin.python-source"),
      tool("uv.build-backend.module-root")
    ]),
    ...split(
      /\s+/,
      tool("pytest.ini_options.pythonpath"),
      tool("pytest.pythonpath"),
      at("pytest.toml", "pytest", "pythonpath"),
      at("pytest.ini", "pytest", "pythonpath"),
      at("tox.ini", "pytest", "pythonpath"),
      at("setup.cfg", "tool:pytest", "pythonpath")
    ),
    ...split(
      /\s*[,:\n]\s*/,
      tool("mypy.mypy_path"),
      ...["mypy.ini", ".mypy.ini", "setup.cfg"].map((file) => at(file, "mypy", "mypy_path"))
    ).map((path) => path.replace("$MYPY_CONFIG_FILE_DIR", "."))
  ]
}

/** Flit, like most builds, looks in `src` and the project's folder unasked. */
const rootsOfProject = perShape((project, folder): ReadonlyArray<string> => {
  const named = namedRoots(project, folder).map((path) => pathIn(project, folder, path))
  const usual = [folder, join(folder, "src")].filter((root) => !isInPackage(project, root))
  return [...named, ...usual].map((root) => (isForeign(root) ? root : project.realPath(root)))
})

/** The folders of all projects in the repository, the deepest first. */
const projectFolders = perShape((project): ReadonlyArray<string> => {
  const marked = [...project.files.keys()].filter((file) => PROJECT_FILES.has(baseName(file)))
  const own = marked.filter((file) => project.isOwn(file))
  return [...new Set(["", ...own.map(parentOf)])].sort((a, b) => b.length - a.length)
})

/** A package that the build takes from a folder of another name. */
export interface MappedPackage {
  readonly name: string
  readonly folder: string
  /** The folder of its project. */
  readonly root: string
}

/** The longest name comes first. */
export const mappedPackagesOf = perShape((project): ReadonlyArray<MappedPackage> =>
  projectFolders(project)
    .flatMap((root) =>
      packageFoldersIn(project, root).flatMap(([name, path]) =>
        name !== "" && rootOfPackage(name, path).length === 0 ? { name, root, folder: join(root, path) } : []
      )
    )
    .sort((a, b) => b.name.length - a.name.length)
)

/** The other paths at which imports find `path`: under a mapped package's name, and through symbolic links. */
export const otherPathsOf = (project: Project, path: string): Array<string> => [
  ...mappedPackagesOf(project).flatMap(({ name, folder, root }) =>
    isWithin(folder, path) ? join(join(root, name.replaceAll(".", "/")), path.slice(folder.length)) : []
  ),
  ...project.linkedPaths(path)
]

/** Where nothing marks the top, the folders beside the batch's root may be strangers, whose packages share only names. */
export const mayShareRoots = (project: Project, a: string, b: string): boolean =>
  project.surelyHolds(a) === project.surelyHolds(b)

const environmentIn = perShape((project, folder): string | undefined => {
  const listed = [...project.disk.installed.keys()].filter(
    (path) => parentOf(path) === folder && baseName(path) !== "node_modules"
  )
  const usual = ENVIRONMENT_NAMES.map((name) => join(folder, name)).filter(
    (path) =>
      listed.includes(path) ||
      ((isForeign(path) || project.disk.links.has(path)) && project.read(`${path}/pyvenv.cfg`) !== undefined)
  )
  return usual[0] ?? listed[0]
})

const readEnvironment = perShape((project, environment) => {
  const sitePackages = sitePackagesOf(project.absolute(environment)).map((path) => project.fileAt(path))
  // An editable install adds its folder by a `.pth` file. The lines of one that are code are passed over.
  const linked = sitePackages.flatMap((packages) =>
    entriesOf(project.absolute(packages))
      .filter(({ name }) => name.endsWith(".pth"))
      .flatMap(({ name }) => project.read(`${packages}/${name}`)?.split("\n") ?? [])
      .filter((line) => !/^(?:#|import\s|\s*$)/.test(line))
      .map((line) => pathIn(project, packages, line.trim()))
  )
  const stated = /^version(?:_info)?\s*=\s*(\d+\.\d+)/m.exec(project.read(`${environment}/pyvenv.cfg`) ?? "")
  return { sitePackages, linked, version: (stated ?? /(\d+\.\d+)t?\/site-packages$/.exec(sitePackages[0] ?? ""))?.[1] }
})

const pinnedVersionIn = perShape((project, folder) => {
  const file = join(folder, ".python-version")
  return project.files.has(file) ? /^\D*(\d+\.\d+)/.exec(project.read(file) ?? "")?.[1] : undefined
})

const layoutIn = perShape((project, here): Layout => {
  const upward = upwardFrom(project, here)
  const nearest = <A>(find: (project: Project, folder: string) => A | undefined): A | undefined =>
    upward.map((folder) => find(project, folder)).find((found) => found !== undefined)
  const configuration = nearest(configurationIn)
  const [venvPath, base] = pyrightSetting(project, configuration, "venvPath")
  const [venv] = pyrightSetting(project, configuration, "venv")
  const named =
    typeof venvPath === "string" && typeof venv === "string" ? pathIn(project, base, `${venvPath}/${venv}`) : ""
  const environment = [named, nearest(environmentIn), process.env["VIRTUAL_ENV"], process.env["CONDA_PREFIX"]]
    .flatMap((path) => (path ? readEnvironment(project, project.fileAt(path)) : []))
    .find(({ sitePackages, version }) => sitePackages.length > 0 || version !== undefined)

  const folders = projectFolders(project)
  const around = (project.isAssumed ? [...folders, project.root].sort((a, b) => b.length - a.length) : folders).filter(
    (folder) => isWithin(folder, here)
  )
  // The projects of one repository are usually installed together.
  const others = folders.filter((folder) => !SAMPLE_FOLDER.test(folder) && mayShareRoots(project, folder, here))
  const ownRoots = [
    ...pyrightRoots(project, configuration, here),
    ...around.flatMap((folder) => rootsOfProject(project, folder))
  ]
  const roots = [
    ...ownRoots,
    ...(environment?.linked ?? []),
    ...others.flatMap((folder) => rootsOfProject(project, folder))
  ]
  return {
    folder: around.find((folder) => [...MARKERS].some((name) => project.files.has(join(folder, name)))) ?? "",
    configuration: configuration && pathIn(project, "", configuration),
    roots: [...new Set(roots)].filter((root) => isForeign(root) || project.folders.has(root)),
    ownRoots,
    sitePackages: environment?.sitePackages ?? [],
    version: environment?.version ?? nearest(pinnedVersionIn)
  }
})

/** `file` need not exist. */
export const layoutOf = (project: Project, file: string): Layout => layoutIn(project, parentOf(file))

/**
 * The folders that are on `sys.path` if a file, or a script or test above it, is run: those around it that are in no
 * package, the nearest first, each with its `src`.
 */
export const scriptFoldersOf = (project: Project, file: string): Array<string> =>
  foldersAbove(file)
    .flatMap((folder) => (project.folders.has(join(folder, "src")) ? [folder, join(folder, "src")] : folder))
    .filter((folder) => !isInPackage(project, folder))

/**
 * Other folders that hold a package, which code may put on `sys.path` as it runs. They are those on the disk, since a
 * move puts no folder there.
 */
export const likelyRootsOf = perShape((project): ReadonlyArray<string> => {
  if (project !== project.origin) return likelyRootsOf(project.origin)
  const { files, searched } = project.disk
  const packages = new Set([...searched].filter((file) => isPackageFile(file) && files.has(file)).map(parentOf))
  const outermost = [...packages].filter(
    (folder) => !foldersAbove(folder).some((above) => above && packages.has(above))
  )
  return [...new Set(outermost.map(parentOf))].filter((folder) => !SAMPLE_FOLDER.test(folder))
})
