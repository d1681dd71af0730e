/** Commands that `run_command` refuses. This is a guardrail against a slip, and no sandbox: any script can do the same. */

/** Quoted text, comments, the marks that end a simple command, and words. */
const TOKEN = /#.*|[;&|()`\n{}]|(?:\$\{\w+\}|"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^]|[^\s;&|()`"'\\])+/g
const HEREDOC = /<<-?\s*(["']?)(\w+)\1(.*)\n[^]*?\n\s*\2$/gm

/** Words that come before the program itself. */
const LEADS = /^(?:\w+=.*|-.*|!|env|exec|command|nohup|time|nice|xargs|if|then|else|elif|do|while|until)$/
const EVERYTHING = /^(?:\/+|~|\$HOME|\$\{HOME\})\/*\*?$/
const DISK = /^(?:of=|>+)\/dev\/(?:sd|hd|vd|xvd|nvme|mmcblk|r?disk)/

const faultOf = (words: ReadonlyArray<string>): string | undefined => {
  const [path = "", ...args] = words.slice(words.findIndex((word) => !LEADS.test(word)))
  const program = path.slice(path.lastIndexOf("/") + 1)
  if (/^(?:sudo|su|doas|shutdown|reboot|halt|poweroff|mkfs(?:\.\w+)?)$/.test(program)) return program
  const recursive = args.some((arg) => /^(?:-[a-zA-Z]*[rR]|--recursive$)/.test(arg))
  if (/^(?:rm|chmod|chown)$/.test(program) && recursive && args.some((arg) => EVERYTHING.test(arg))) {
    return `${program} on the whole system or home folder`
  }
  const writesDisk = words.some((word, at) => DISK.test(word) || (/^>+$/.test(word) && DISK.test(word + words[at + 1])))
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
