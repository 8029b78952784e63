// A second engine for the dialogs, so that their questions do not interrupt the game on the board.

import { Engine } from "./engine.js";

export class Helper {
  /** @type {Promise<Engine> | null} */
  #engine = null;

  /** It connects on first use, and lets go of its engine when `dialog` closes. @param {HTMLDialogElement} dialog */
  constructor(dialog) {
    dialog.addEventListener("close", () => {
      this.#engine?.then(
        (engine) => engine.close(),
        () => {},
      );
      this.#engine = null;
    });
  }

  #connect() {
    if (this.#engine) return this.#engine;
    const engine = new Engine(() => {});
    /** @type {Promise<Engine>} */
    const connected = engine.connect(() => this.#engine === connected && (this.#engine = null)).then(() => engine);
    return (this.#engine = connected);
  }

  /** The state after `commands`. @param {string[]} commands @returns {Promise<State>} */
  async state(...commands) {
    return (await this.#connect()).ask(...commands, "query state");
  }

  /**
   * Searches the position after `commands`, and returns its state, and the expected score and best move of the side
   * to move.
   * @param {string[]} commands @param {string} limit
   */
  async judge(commands, limit) {
    const [state, engine] = [await this.state(...commands), await this.#connect()];
    let last = { chance: state.result === "draw" ? 0.5 : 0, isProved: true };
    let move;
    if (state.result === "none") {
      move = await engine.search({ UCI_ShowWDL: true }, limit, ({ chance = 0.5, isProved = false }) => {
        last = { chance, isProved };
      });
    }
    return { state, move, ...last };
  }
}
