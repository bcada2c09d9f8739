// Intl would add several milliseconds to a cold start.
const padded = (value: number): string => String(value).padStart(2, "0");

/** Formats a day in the user's time zone, such as `2027-01-02`. */
export function localDay(date: Date): string {
  return `${date.getFullYear()}-${padded(date.getMonth() + 1)}-${padded(date.getDate())}`;
}

/** Formats a time in the user's time zone, such as `2027-01-02 09:30`. */
export function localTime(date: Date): string {
  return `${localDay(date)} ${padded(date.getHours())}:${padded(date.getMinutes())}`;
}
