/** kyudo in a worker of its own. It speaks the protocol of the program, on one thread. */
export class Engine {
  /** Sends one or more lines. They may be sent before the engine has loaded. */
  send(commands: string): void;

  /**
   * Returns the lines up to and including the first that starts with `beginning`. It throws if the engine reports an
   * error. If it is waiting for a `bestmove` or `readyok` that is still due, it consumes that line before it throws.
   */
  until(beginning: string): Promise<string[]>;

  /** Yields each line until the engine ends. Lines are buffered until they are read. */
  [Symbol.asyncIterator](): AsyncGenerator<string, void>;

  /** Ends the engine at once. Node does not exit until you call this or send `quit`. */
  close(): void;
}
