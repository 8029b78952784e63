// Reaches the engine through the server that sent this page. The static site replaces this file with its own version.

export const TROUBLE =
  "There is no connection to the engine. Is kyudo still running, with fewer than eight boards open?";

/** @type {Host["open"]} */
export const open = (route) => new WebSocket(`ws://${location.host}/${route}`);

/** @type {Host["post"]} */
export const post = (route, body) => fetch(route, { method: "POST", body });

/** @type {Host["guestNames"]} */
export const guestNames = async () => (await fetch("engines")).json();
