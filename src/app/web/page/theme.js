// The switch between light and dark, which every page has.

import { byId } from "./dom.js";
import { store, stored } from "./storage.js";

const THEME_KEY = "kyudo.theme";

const root = document.documentElement;
root.dataset.theme = stored(THEME_KEY) ?? "";
byId("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  store(THEME_KEY, (root.dataset.theme = isDark ? "light" : "dark"));
});
