/**
 * Stops a program that has bundled editset, which would fail later and obscurely: the parser process, the file lock and
 * the language servers are found from editset's own files. Each entry point imports this first, since some dependencies
 * throw as soon as they are loaded from a bundle.
 */
if (!/\/node\/unbundled\.[jt]s\b/.test(import.meta.url)) {
  throw new Error(
    "editset cannot be bundled, because it runs programs and native code from its own files. Mark it as external, " +
      "and effect too if you import it (for esbuild: --external:editset --external:effect), and install them where the bundle runs."
  )
}
