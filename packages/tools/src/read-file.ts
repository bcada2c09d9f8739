import { closeSync } from "node:fs";
import { defineTool, type Tool, type ToolOutput } from "@convoke/core";
import { serially } from "@convoke/core/helpers";
import * as z from "@convoke/core/zod";
import { noteSeen, versionToTrack } from "./file-versions.js";
import { readImage } from "./read-image.js";
import { BINARY_PROBE_BYTES, isBinary, readBytes, readPage } from "./read-page.js";
import { isPdf, readPdf } from "./read-pdf.js";
import { withPathRepair } from "./repair-path.js";
import { badPath, type FileToolOptions, locate, nameIn, openChecked, pathSubject, policyFor } from "./workspace.js";

const READ_INPUT = z.strictObject({
  path: z.string(),
  offset: z.optional(z.int().check(z.gte(0))),
  limit: z.optional(z.int().check(z.gte(1))),
  // `column` needs no description: the note under a cut line gives its value.
  column: z.optional(z.int().check(z.gte(1))),
});

export function readFileTool(options: FileToolOptions): Tool<z.infer<typeof READ_INPUT>> {
  const tool = defineTool({
    name: "read_file",
    description:
      "Read a text file (line numbers added), image or PDF. offset, limit: first line and count; pages in a PDF.",
    input: z.toolInput(READ_INPUT),
    argumentAliases: { file: "path", filename: "path", start_line: "offset", max_lines: "limit" },
    group: "file",
    readOnly: true,
    subject: pathSubject(options, "forRead"),
    async execute({ path, ...page }, context) {
      const policy = await policyFor(options, context);
      const { real, stats: found } = await locate(policy, path);
      if (found.isDirectory()) throw badPath(path, 'is a folder. List it with glob: this path and the pattern "**"');
      // A program that calls the tool itself has no run, and wants the text as it is.
      const isForModel = context.run !== undefined;
      return serially(real, async () => {
        const { descriptor, stats } = openChecked(policy, real, path);
        try {
          const head = await readBytes(descriptor, 0, BINARY_PROBE_BYTES);
          // The hash is taken before the read. If the file changes in between, the next edit is then refused rather
          // than let through.
          const version = await versionToTrack(context.run, { descriptor, stats });
          let output: ToolOutput;
          if (isPdf(head)) output = await readPdf(descriptor, stats.size, path, page, context);
          else if (isBinary(head)) output = await readImage(descriptor, head, stats.size, path);
          else output = await readPage(descriptor, page, stats.size, context, isForModel);
          if (version) await noteSeen(context.run, nameIn(policy, real), version);
          return output;
        } finally {
          closeSync(descriptor);
        }
      });
    },
  });
  return withPathRepair(options, "page", tool);
}
