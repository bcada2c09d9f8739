import { acceptableId, type Effort, type JsonSchema, type Model, type ModelRequest } from "@convoke/core";
import { PDF_LIMITS } from "@convoke/core/helpers";
import { isAzure, outputSchemaOf, UNKNOWN_DEPLOYMENT, vendorOf } from "@convoke/providers-http";

export interface GptTraits {
  readonly version: number;
  /** Empty for a model that does not reason. */
  readonly efforts: readonly Effort[];
  readonly maxOutputTokens: number;
  readonly outputLimit?: number;
  readonly maxPdfPages?: number;
  /** On the Responses API. */
  readonly searchesWeb: boolean;
  readonly takesFormat: boolean;
  readonly hasFlex: boolean;
  /**
   * Set from GPT-5.6, which bills cache writes and takes explicit breakpoints. It has no `longTtlMs`, so that no default
   * chooses the 12-hour lifetime, whose price we know for one model only.
   */
  readonly cache?: Model["cache"];
}

export const BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } };
/** On the Responses API only. */
export const LONG_BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit", ttl: "12h" } };
/** Without it, the server adds a breakpoint at the end of the request. */
export const EXPLICIT_BREAKPOINTS_ONLY = { prompt_cache_options: { mode: "explicit" } };

/** Room for reasoning and a long file. Not the models' maximum, because a budget reserves the whole cap. */
export const OUTPUT_CAP = 32_000;

function effortsOf(name: string, version: number): Effort[] {
  if (name.startsWith("o")) return ["low", "medium", "high"];
  if (version < 5 || name.includes("-chat")) return [];
  if (name.includes("-pro")) return version < 5.2 ? ["high"] : ["medium", "high", "xhigh"];
  const alwaysReasons = /astra|cyber|codex/.test(name) || (name.includes("-sol") && version >= 6.1);
  const least: Effort[] = alwaysReasons ? [] : [version < 5.1 ? "minimal" : "none"];
  const most: Effort[] = version >= 5.6 ? ["xhigh", "max"] : version >= 5.2 ? ["xhigh"] : [];
  return [...least, "low", "medium", "high", ...most];
}

/** Undefined for a name that is not one of OpenAI's hosted models. It may be Bedrock's, as in `us.openai.gpt-6-luna`. */
export function gptTraits(given: string): GptTraits | undefined {
  const name = given.replace(/^ft:|^(?:[a-z-]+\.)?openai\./, "").toLowerCase();
  const match = /^(?:gpt-(\d(?:\.\d+)?)|o\d(?:-|$))/.exec(name);
  if (!match) return undefined;
  const version = Number(match[1] ?? 0);
  const efforts = effortsOf(name, version);
  const smallCap = /^gpt-(4o|4\.|5)/.test(name) ? 16_384 : 4096;
  return {
    version,
    efforts,
    maxOutputTokens: efforts.length > 0 ? OUTPUT_CAP : smallCap,
    outputLimit: version >= 5.1 && efforts.length > 0 ? 128_000 : undefined,
    // OpenAI limits a request's files by size alone. The models that see no images take no PDFs.
    maxPdfPages: /^(gpt-3|gpt-4(-|$)|o[13]-mini)/.test(name) ? undefined : PDF_LIMITS.pages,
    // Bedrock, whose names have this prefix, runs no tools of its own.
    searchesWeb: version >= 4.1 && !given.includes("openai."),
    takesFormat: !/^(gpt-3|gpt-4(-|$)|gpt-4o-2024-05|o1-(mini|preview))/.test(name),
    hasFlex: /^(o3|o4-mini)/.test(name)
      ? !/-pro|-deep/.test(name)
      : version >= 5 && version < 6.2 && !/-pro|-chat|:/.test(name),
    cache: version >= 5.6 ? { minTokens: 1024, ttlMs: 30 * 60_000 } : undefined,
  };
}

/** The fields of a strict format, which both APIs share. Undefined if the request or the model has none. */
export function strictFormatOf(
  request: ModelRequest,
  traits: GptTraits | undefined,
): { name: string; schema: JsonSchema; strict: true } | undefined {
  const schema = traits?.takesFormat ? outputSchemaOf(request) : undefined;
  return schema && { name: "answer", schema, strict: true };
}

function whyGptTakesNoSampling({ version, efforts }: GptTraits, effort: Effort | undefined): string | undefined {
  if (efforts.length === 0) return undefined;
  if (!efforts.includes("none")) return "it always reasons, and then refuses it";
  // Before GPT-5.5, a model that can do without reasoning does so by default.
  const reasons = effort ? effort !== "none" : version >= 5.5;
  return reasons ? "it takes it only with `effort: none`" : undefined;
}

/** Why the model `name`, on the server at `baseURL`, takes no `temperature` or `top_p`, if it takes none. */
export function whyNoSampling(name: string, effort: Effort | undefined, baseURL?: string): string | undefined {
  // A gateway puts the vendor before the name, and passes the fields on.
  const gpt = gptTraits(name.replace(/^.*\//, ""));
  if (gpt) return whyGptTakesNoSampling(gpt, effort);
  if (/claude-[a-z]+-([5-9]|4[-.][7-9])/.test(name)) return "Claude refuses it from 4.7 on";
  return isAzure(baseURL) && !vendorOf(name) ? UNKNOWN_DEPLOYMENT : undefined;
}

/** What nearly every model that reasons accepts, for a name that tells nothing. */
export const COMMON_EFFORTS: readonly Effort[] = ["low", "medium", "high"];

export function promptCacheKey(key: string | undefined): string | undefined {
  return key ? acceptableId(key, /^.{1,64}$/) : undefined;
}
