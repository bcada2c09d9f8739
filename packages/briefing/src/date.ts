import { notesSinceHead, notice, type Plugin } from "@convoke/core";
import { builtInNotes, localDay } from "@convoke/core/helpers";

const DATE = "date";
const DATES = builtInNotes<string>(DATE);
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

function today(): string {
  const now = new Date();
  return `Today is ${WEEKDAYS[now.getDay()]} ${localDay(now)}.`;
}

/** Puts the date in the system prompt. A later date is appended as a notice, so that the prompt's cache holds. */
export function currentDate(): Plugin {
  return {
    name: DATE,
    prompt: () => [{ id: DATE, text: today(), snapshot: true }],
    beforeModel(run) {
      const now = today();
      const inHead = run.head?.sections.find(({ id }) => id === DATE)?.text;
      if (inHead === now || notesSinceHead(run, DATES).at(-1) === now) return;
      return run.note(DATES, now, notice(DATE, now));
    },
  };
}
