// Where other products keep a project's settings.
import { realpathSync } from "node:fs";
import { dirname, posix, relative, sep } from "node:path";
import { type AcceptedFiles, nameFrom, repositoryAround } from "@convoke/core/files";
import { locate, type SettingsFile } from "./locate.js";
import type { Product } from "./types.js";

export interface ProductFile extends SettingsFile {
  readonly product: Product;
  /** The folders from which the file's relative paths are resolved, themselves relative to the workspace. */
  readonly bases: readonly string[];
}

const FILES: Readonly<Record<string, Product>> = {
  ".claude/settings.json": "claude-code",
  ".claude/settings.local.json": "claude-code",
  "opencode.json": "opencode",
  "opencode.jsonc": "opencode",
  ".opencode/opencode.json": "opencode",
  ".opencode/opencode.jsonc": "opencode",
  ".gemini/settings.json": "gemini",
  ".codex/config.toml": "codex",
};

/**
 * Finds the outermost repository. If only the nearest counted, a command could escape the outer one's restrictions with
 * `git init`.
 */
function outermost(top: string): string {
  const outer = dirname(top) === top ? undefined : repositoryAround(top, dirname(top));
  return outer === undefined ? top : outermost(outer);
}

/** Finds other products' settings files in the workspace, and in each folder above it within its repository. */
export function productFiles(root: string, accepted: AcceptedFiles): ProductFile[] {
  const real = realpathSync.native(root);
  const top = repositoryAround(real);
  const steps = relative(real, top === undefined ? real : outermost(top)).split(sep);
  const wayToTop = nameFrom(real, top ?? real) || ".";
  const folders = [".", ...steps.filter(Boolean).map((_, index) => steps.slice(0, index + 1).join("/"))];
  return folders.flatMap((folder) =>
    Object.entries(FILES).flatMap(([name, product]) => {
      // Gemini CLI does not look above the folder that it is started in.
      if (product === "gemini" && folder !== ".") return [];
      // Claude Code also resolves the local file's paths from where it is started, and opencode resolves paths from the
      // top of the repository.
      const also = product === "opencode" ? wayToTop : name.includes(".local.") ? "." : undefined;
      const bases = [...new Set([folder, also ?? folder])];
      return locate(accepted, [posix.join(folder, name)]).map((file) => ({ ...file, product, bases }));
    }),
  );
}
