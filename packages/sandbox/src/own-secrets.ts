// Signs that a command, and no person, wrote a file with a secret's name while it ran.
import { basename, dirname } from "node:path";
import { askGit, blobIdOf, repositoryAround } from "@convoke/core/files";

/** Whether the command's text has the file as the target of a redirection, or of a program that writes files. */
export function namesAsTarget(command: string, path: string): boolean {
  // The command may have changed its folder, so any end of the path counts, and so does one below a variable.
  const [name, ...folders] = path
    .split("/")
    .reverse()
    .map((step) => step.replace(/\W/g, "\\$&"));
  const end = folders.reduceRight((above, folder) => `(?:${above}${folder}/)?`, "");
  const file = String.raw`["']?(?:[^\s;&|]*[$~][^\s;&|]*/|(?:\.\.?/)*${end})${name}["']?`;
  const words = String.raw`\b(?:[^;&|\n"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*'){0,1000}\s`;
  const forms = [
    String.raw`(?:>|\s--?(?:o|\w*out\w*)[= ])\s*${file}(?![\w.-])`,
    String.raw`\b(?:tee|touch|chmod|sed -i|perl -\w*i|ssh-keygen|keytool|mkcert)${words}${file}(?![\w.-])`,
    String.raw`\b(?:cp|mv|ln|install)${words}${file} *(?:$|[;&|)\n]|\d?>)`,
  ];
  return new RegExp(forms.join("|")).test(command);
}

/**
 * Whether `text` tells the agent nothing new: each word of it is in the file as committed or in the command, or it is a
 * committed file that has moved.
 */
export function holdsNothingNew(command: string, path: string, text: string): boolean {
  const top = text ? repositoryAround(dirname(path)) : undefined;
  if (!top) return false;
  const committed = askGit(dirname(path), ["cat-file", "blob", `HEAD:./${basename(path)}`]);
  if (committed !== undefined) {
    return text.split(/[^\p{L}\d]+/u).every((word) => committed.includes(word) || command.includes(word));
  }
  const tree = askGit(top, ["ls-tree", "-r", "HEAD"]) ?? "";
  return tree.includes(`blob ${blobIdOf(Buffer.from(text), /\w{40,}/.exec(tree)?.[0] ?? "")}\t`);
}
