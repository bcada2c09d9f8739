import { join } from "node:path";
import license from "rollup-plugin-license";

/**
 * A bundle starts faster than a tree of packages, and installs as one tarball. What is behind an `import()` becomes a
 * chunk of its own, which is read only when it is asked for.
 */
export function bundle({ format, external = [], plugins = [] }) {
  const licences = license({ thirdParty: { multipleVersions: true, output: "dist/THIRD-PARTY-LICENSES.txt" } });
  return {
    input: ["src/index.ts", "src/peer.ts"],
    platform: "node",
    // Its `paths` lead to the packages' sources, so the CLI does not get a second copy of them from the runtime's bundle.
    tsconfig: join(import.meta.dirname, "../../tsconfig.json"),
    // ripgrep is a binary for each platform. A thread loads unpdf by its path, as that of a script does quickjs-wasi.
    external: ["@vscode/ripgrep", "unpdf", ...external],
    resolve: {
      alias: {
        // The provider names the build that is quickest to load as installed. This one is the better to bundle.
        "openai/client.js": "openai/client",
        // An optional import of gray-matter's own YAML engine, which the parser of agent files replaces.
        esprima: false,
      },
    },
    plugins: [...plugins, licences],
    // gray-matter has an `eval` for JavaScript front matter.
    checks: { eval: false },
    output: {
      dir: "dist",
      cleanDir: true,
      // With no hash in its name, a chunk that is restored from the build cache replaces its older version.
      chunkFileNames: "[name].js",
      format,
      strict: true,
      // Names and line breaks stay, so that a stack trace can still be read. One character outside ASCII would double a
      // file's size in memory.
      minify: { mangle: false, compress: true, codegen: { removeWhitespace: false, asciiOnly: true } },
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  };
}
