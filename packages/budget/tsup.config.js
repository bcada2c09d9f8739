import { library } from "@convoke/presets/tsup";
import { quickPrices } from "./bundling/quick-prices.js";

// The price list becomes a chunk of its own, which is loaded on demand.
export default library({ esbuildPlugins: [quickPrices] });
