/** Commands that `run_command` refuses. This is a guardrail against a slip, and no sandbox: any script can do the same. */

/** Quoted text, comments, the marks that end a simple command, and words. */
const TOKEN = /#.*|[;&|()`\n{}]|(?:\$\{\w+\}|"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^]|[^\s;&|()`"'\\])+/g
const HEREDOC = /<<-?\s*(["']?)(\w+)\1(.*)(?=\n)[^]*?(?:\n[ \t]*\2$|(?![^]))/gm

/** Words that come before the program itself. */
const LEADS = /^(?:\w+=.*|-.*|!|env|exec|command|nohup|time|nice|xargs|if|then|else|elif|do|while|until)$/
const EVERYTHING = /^(?:\/+|~|\$HOME|\$\{HOME\})\/*\*?$/
const DISK = /^>+\/dev\/(?:sd|hd|vd|xvd|nvme|mmcblk|r?disk)/

const faultOf = (words: ReadonlyArray<string>): string | undefined => {
  const [path = "", ...args] = words.slice(words.findIndex((word) => !LEADS.test(word)))
  const program = path.replace(/^(?:\/usr)?\/s?bin\//, "")
  if (words[0] === "command" && /^-[vV]$/.test(words[1] ?? "")) return undefined
  if (/^(?:sudo|su|doas|shutdown|reboot|poweroff|mkfs(?:\.\w+)?)$/.test(program)) return program
  const recursive = args.some((arg) => /^(?:-[a-zA-Z]*[rR]|--recursive$)/.test(arg))
  if (/^(?:rm|chmod|chown)$/.test(program) && recursive && args.some((arg) => EVERYTHING.test(arg))) {
    return `${program} on the whole system or home folder`
  }
  const outputs = program === "dd" ? words.map((word) => word.replace(/^of=/, ">")) : words
  const writesDisk = outputs.some(
    (word, at) => DISK.test(word) || (/^>+$/.test(word) && DISK.test(word + words[at + 1]))
  )
  return writesDisk ? "writing to a disk device" : undefined
}

/** What a command line does that is refused, in words. Text that is only an argument, as in a commit message, is fine. */
export const deniedIn = (line: string): string | undefined => {
  if (/:\s*\(\)\s*\{\s*:\s*\|\s*:\s*&\s*\}/.test(line)) return "a fork bomb"
  const commands: Array<Array<string>> = [[]]
  for (const [token] of line.replace(HEREDOC, "$3").matchAll(TOKEN)) {
    if (/^[;&|()`\n{}]$/.test(token)) commands.push([])
    else if (!token.startsWith("#")) commands.at(-1)?.push(token.replace(/["'\\]/g, ""))
  }
  return commands.map(faultOf).find((fault) => fault !== undefined)
}
