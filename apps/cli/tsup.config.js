import { library } from "@convoke/presets/tsup";
import { build } from "tsup";
import { asScript } from "./bundling/as-script.js";
import { dockerWithoutExtras } from "./bundling/docker-without-extras.js";
import { leanSdks } from "./bundling/lean-sdks.js";

// One bundle starts faster than a tree of packages, and installs from a git URL. What is behind an `import()` runs
// only when it is asked for. ripgrep stays outside, because it is a binary for each platform.
const bundle = library({
  config: false,
  entry: ["src/bundle.ts"],
  format: "cjs",
  clean: false,
  noExternal: [/^(?!@vscode\/ripgrep)/],
  external: ["@vscode/ripgrep"],
  define: { "import.meta.url": "bundleUrl" },
  esbuildPlugins: [dockerWithoutExtras, leanSdks],
  plugins: [asScript],
  // Names stay, and lines stay short, so that a stack trace can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
  esbuildOptions(options) {
    options.lineLimit = 200;
    options.legalComments = "external";
  },
});

export default library({
  entry: ["src/index.ts", "src/peer.ts"],
  splitting: false,
  // The built page of `convoke ui`.
  publicDir: "../ui/dist",
  onSuccess: () => build(bundle),
});
