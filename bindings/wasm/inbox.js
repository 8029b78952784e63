// A message queue that a reader can wait on.

/** @template Message */
export class Inbox {
  /** @type {Message[]} */
  messages = [];
  hasEnded = false;
  /** @type {Set<() => void>} */
  #sleepers = new Set();

  /** @param {Message | null} message Null ends the queue. */
  put(message) {
    if (message === null) this.hasEnded = true;
    else if (!this.hasEnded) this.messages.push(message);
    this.#sleepers.forEach((wake) => wake());
  }

  /** Resolves at the next `put`, or after the timeout. @returns {Promise<void>} */
  change(milliseconds = Infinity) {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = milliseconds < 2 ** 31 ? setTimeout(wake, milliseconds) : undefined;
      this.#sleepers.add(wake);
    });
  }
}
