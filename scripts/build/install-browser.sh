#!/usr/bin/env bash
# Installs what the browser tests and the page's linters need: Debian's Chromium and Firefox, Node, and the npm packages.
set -euo pipefail
cd "$(dirname "$0")/../.."
scripts/build/install-packages.sh chromium=chromium firefox-esr=firefox-esr npm=npm
npm ci --silent --prefix tests/browser
