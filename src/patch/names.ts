/** File names in unified diffs: quoted as git quotes them, followed by a date, and behind prefixes such as a/ and b/. */

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" }
const BACKUP = /^\.(?:orig|old|bak|new)$/
/** What `diff -N` and svn put in place of the date of a file that does not exist. */
const ABSENT = /^(?:(?:1970-01-01|1969-12-31) \d\d:[03]0:00|\((?:nonexistent|revision 0)\))/
const QUOTED = /^"(?:\\.|[^"\\])*"/

/** Git quotes as C does, and writes each byte of a non-ASCII character in octal. */
export const unquote = (name: string): string =>
  QUOTED.exec(name)?.[0]
    .slice(1, -1)
    .replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octals: string | undefined, escaped: string) => {
      if (octals === undefined) return ESCAPES[escaped] ?? escaped
      const bytes = Uint8Array.from(octals.split("\\").slice(1), (octal) => Number.parseInt(octal, 8))
      return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes)
    }) ?? name

/** The name on a `---` or `+++` line, and whether it stands for no file. */
const nameOn = (line: string): { readonly name: string; readonly absent: boolean } => {
  const [name = "", date] = line.slice(4).split("\t")
  const absent = name.trim() === "/dev/null" || ABSENT.test(date ?? "")
  return { name: unquote(date === undefined ? name.trim() : name), absent }
}

const unprefixed = (name: string): string => name.slice(name.indexOf("/") + 1)

/** The one file that two names stand for, if they are the same but for a first folder. */
const sharedName = (a: string, b: string): string | undefined =>
  a === b ? a : unprefixed(a) === unprefixed(b) ? unprefixed(a) : undefined

/** The file that a `diff --git` line names twice. Names may hold spaces, so it is split in the middle. */
export const nameOnGitLine = (line: string): string | undefined => {
  const both = line.slice("diff --git ".length)
  const middle = QUOTED.exec(both)?.[0].length ?? (both.split(" ").length === 2 ? both.indexOf(" ") : both.length >> 1)
  return sharedName(unquote(both.slice(0, middle)), unquote(both.slice(middle + 1)))
}

/** The names before and after, from the `---` and `+++` lines. Nothing stands for no file. */
export const namesOf = (oldLine: string, newLine: string): Array<string | undefined> => {
  const old = nameOn(oldLine)
  const fresh = nameOn(newLine)
  const names = [old, fresh].map(({ name }) => name.replace(/^[ab]\//, ""))
  // `diff file.orig file` compares two versions of one file; only a/old against b/new is a rename.
  const backup = names.find((name) =>
    names.some((other) => other === `${name}~` || (other.startsWith(name) && BACKUP.test(other.slice(name.length))))
  )
  const one = sharedName(old.name, fresh.name) ?? backup
  return [old, fresh].map(({ absent }, side) => (absent ? undefined : (one ?? names[side])))
}
