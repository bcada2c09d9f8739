import { type Batches, ConvokeError, type Model, type Settings, type TierName } from "@convoke/core";
import { tierOf } from "@convoke/core/helpers";

export const TIERS = ["standard", "batch", "flex"] as const;
export type TierChoice = (typeof TIERS)[number];

/** Thrown by a call that would cost more in a batch, to have it made outside one. */
export const CHEAPER_AT_ONCE: Error = new Error("The request costs less in the standard tier.");

export function describeLack(model: Model, tier: TierName): string {
  const others = ["standard", ...TIERS.filter((name) => name !== "standard" && model.tiers?.[name])];
  return `${model.id} has no ${tier} tier. Its tiers: ${others.join(", ")}.`;
}

export function checkTier(settings: Settings, model: Model): void {
  const given = settings.options?.tier;
  if (given !== undefined && !TIERS.includes(given as TierChoice))
    throw new ConvokeError("invalid_input", `${JSON.stringify(given)} is not a tier. They are: ${TIERS.join(", ")}.`);
  const tier = tierOf(settings);
  if (tier && !model.tiers?.[tier]) throw new ConvokeError("invalid_input", describeLack(model, tier));
  if (settings.options?.detach && !(tier && model.tiers?.[tier]?.batches))
    throw new ConvokeError(
      "invalid_input",
      "A turn can detach only from a batch. Give it that tier as well (--tier batch).",
    );
}

/** The API through which a batch on record was submitted. */
export function batchesIn(model: Model, tier: TierName): Batches {
  const batches = model.tiers?.[tier]?.batches;
  if (batches) return batches;
  const advice = "Set its provider up as it was when the batch was submitted.";
  throw new ConvokeError("invalid_setup", `A batch is open, and ${describeLack(model, tier)} ${advice}`);
}
