// What this browser remembers from one visit to the next.

/** @type {Map<string, string>} */
const thisVisit = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return thisVisit.get(name) ?? localStorage.getItem(`archive-lattice ${name}`);
  } catch {
    return null; // The browser forbids storage.
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  thisVisit.set(name, value);
  try {
    localStorage.setItem(`archive-lattice ${name}`, value);
  } catch {
    // The browser forbids storage, so the value lasts for this visit only.
  }
  return value;
}

/** Speech input types letters by accident, so shortcuts of one character can be switched off. */
export const hasShortcuts = () => recall("shortcuts") !== "off";
