#!/usr/bin/env bash
# Installs what the browser tests and the page's linters need: Debian's browsers, Node, and the npm packages.
# usage: install-browser.sh [BROWSER...], by default chromium and firefox-esr
set -euo pipefail
cd "$(dirname "$0")/../.."
(($#)) || set -- chromium firefox-esr
scripts/build/install-packages.sh "$@" npm
npm ci --silent --prefix tests/browser
