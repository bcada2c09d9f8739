// Signs that a command, and no person, wrote a file with a secret's name while it ran.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { askGit, blobIdOf, repositoryAround } from "@convoke/core/files";

/** Whether the command's text has the file as the target of a redirection, or of a program that writes files. */
export function namesAsTarget(command: string, path: string): boolean {
  // The command may have changed its folder, so any end of the path counts, and so does one below a variable.
  const [name, ...folders] = path
    .split("/")
    .reverse()
    .map((step) => step.replace(/\W/g, "\\$&"));
  const end = folders.reduceRight((above, folder) => `(?:${above}${folder}/)?`, "");
  const file = String.raw`["']?(?:[^\s;&|$~]*[$~][^\s;&|]*/|(?:\.\.?/)*${end})${name}["']?`;
  const words = String.raw`\b[^;&|\n]{0,1000}\s`;
  // A quoted script may hold the signs that else end a command.
  const script = String.raw`\b(?:[^;&|\n"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*'){0,1000}\s`;
  const forms = [
    String.raw`(?:>|\s--?(?:o|\w*out\w*)[= ])\s*${file}(?![\w.-])`,
    String.raw`\b(?:sed -i|perl -\w*i)${script}${file}(?![\w.-])`,
    String.raw`\b(?:tee|touch|chmod|ssh-keygen|keytool|mkcert)${words}${file}(?![\w.-])`,
    String.raw`\b(?:cp|mv|ln|install)${words}${file} *(?:$|[;&|)\n]|\d?>)`,
  ];
  return new RegExp(forms.join("|")).test(command);
}

/** The last commit's blob for each path, and its paths for each blob. */
interface Tree {
  readonly ids: ReadonlyMap<string, string>;
  readonly names: ReadonlyMap<string, readonly string[]>;
}

function treeOf(top: string): Tree {
  const entries = (askGit(top, ["ls-tree", "-rz", "HEAD"]) ?? "").matchAll(/blob (\w+)\t([^\0]+)/g);
  const ids = new Map(entries.map(([, id = "", name = ""]) => [join(top, name), id]));
  return { ids, names: Map.groupBy(ids.keys(), (path) => ids.get(path) ?? "") };
}

/**
 * Gives a test for whether a file's text tells the agent nothing new: each word of it is in the file as committed or in
 * the command, or it is a committed file that has moved. The test keeps what it has read of git, so make one for each check.
 */
export function nothingNewTo(command: string): (path: string, text: string) => boolean {
  const trees = new Map<string, Tree>();
  return (path, text) => {
    const top = text ? repositoryAround(dirname(path)) : undefined;
    if (!top) return false;
    const { ids, names } = trees.get(top) ?? treeOf(top);
    trees.set(top, { ids, names });
    const id = ids.get(path);
    if (!id) {
      const [sample = ""] = names.keys();
      return names.get(blobIdOf(Buffer.from(text), sample))?.some((from) => !existsSync(from)) ?? false;
    }
    const committed = askGit(top, ["cat-file", "blob", id]) ?? "";
    return text.split(/[^\p{L}\d]+/u).every((word) => committed.includes(word) || command.includes(word));
  };
}
