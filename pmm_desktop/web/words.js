// Formats numbers and names for use in a sentence.

/** A name in a sentence is cut to this many characters. */
const LONGEST_NAME = 40;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** @param {number} number */
export function figure(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} noun
 * @param {string} [plural]
 */
export function count(number, noun, plural = `${noun}s`) {
  return `${figure(number)} ${number === 1 ? noun : plural}`;
}

/** @param {string} name */
export function shortened(name) {
  const characters = [...name];
  return characters.length > LONGEST_NAME ? `${characters.slice(0, LONGEST_NAME).join("").trimEnd()}…` : name;
}

/** @param {string} name */
export function quoted(name) {
  return `“${shortened(name)}”`;
}

/**
 * Write an ISO date as the window does: "3 Mar 2026".
 * @param {string} date
 */
export function day(date) {
  const [year, month, number] = date.slice(0, 10).split("-").map(Number);
  return `${number} ${MONTHS[month - 1]} ${year}`;
}
