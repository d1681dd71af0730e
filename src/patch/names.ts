/** File names in unified diffs: quoted as git quotes them, followed by a date, and behind prefixes such as a/ and b/. */

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" }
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

/** The name on a `---` or `+++` line. Nothing stands for no file: /dev/null, or the date that `diff -N` gives it. */
export const nameOn = (line: string): string | undefined => {
  const [name = "", date] = line.slice(4).split("\t")
  const absent = name.trim() === "/dev/null" || /^(?:1970-01-01|1969-12-31) \d\d:[03]0:00/.test(date ?? "")
  return absent ? undefined : unquote(date === undefined ? name.trim() : name)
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

/** The names before and after, from those on the `---` and `+++` lines. */
export const namesOf = (
  old: string | undefined,
  fresh: string | undefined
): [string | undefined, string | undefined] => {
  const [from, to] = [old?.replace(/^[ab]\//, ""), fresh?.replace(/^[ab]\//, "")]
  if (old === undefined || fresh === undefined) return [from, to]
  // `diff file.orig file` compares two versions of one file; only a/old against b/new is a rename.
  const backup = [old, fresh].find((name) =>
    [old, fresh].some((other) => other.startsWith(`${name}.`) || other === `${name}~`)
  )
  const one = sharedName(old, fresh) ?? backup
  return one === undefined ? [from, to] : [one, one]
}
