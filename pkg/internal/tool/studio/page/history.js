// Keeps the last readings of a run, and makes rates of them.

const keptReadings = 120;
const rateSpan = 5; // readings, which are a second apart, as in the table on a terminal

/** @typedef {"in" | "out" | "failed"} Counter */

export class History {
  /** @type {Reading[]} */
  #readings = [];

  /** The time from which readings are lacking. */
  get next() {
    return (this.#readings.at(-1)?.at ?? -1) + 1;
  }

  /** @param {Reading[]} readings */
  add(readings) {
    this.#readings = [...this.#readings, ...readings].slice(-keptReadings);
  }

  /**
   * @param {string} place
   * @returns {Gauges}
   */
  latest(place) {
    return this.#readings.at(-1)?.gauges[place] ?? { in: 0 };
  }

  /**
   * Returns the events of a second, as a mean of the last few.
   * @param {string} place
   * @param {Counter} counter
   */
  rate(place, counter) {
    return rateBetween(this.#readings.at(-1 - rateSpan) ?? this.#readings[0], this.#readings.at(-1), place, counter);
  }

  /**
   * @param {string} place
   * @param {Counter} counter
   */
  rates(place, counter) {
    return this.#readings.slice(1).map((reading, index) => rateBetween(this.#readings[index], reading, place, counter));
  }

  /** @param {string} place */
  backlogs(place) {
    const inBytes = this.#readings.some(({ gauges }) => gauges[place]?.backlogBytes);
    return this.#readings.map(({ gauges }) => gauges[place]?.[inBytes ? "backlogBytes" : "backlog"] ?? 0);
  }
}

/**
 * @param {Reading | undefined} earlier
 * @param {Reading | undefined} later
 * @param {string} place
 * @param {Counter} counter
 */
function rateBetween(earlier, later, place, counter) {
  if (!earlier || !later || earlier === later) return 0;
  return (1000 * ((later.gauges[place]?.[counter] ?? 0) - (earlier.gauges[place]?.[counter] ?? 0))) / (later.at - earlier.at);
}
