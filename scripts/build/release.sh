#!/usr/bin/env bash
# Builds a release's packages into dist/, on x86-64 Linux. It publishes nothing. check-release.sh tests the packages.
# It needs Python, npm, Debian's gcc-aarch64-linux-gnu, and what toolchain.sh and wine.sh ask for.
set -euo pipefail
cd "$(dirname "$0")/../.."
version=$(cargo pkgid -p kyudo | sed 's/.*[#@]//')
for other in "$(cargo pkgid -p kyudo-python | sed 's/.*[#@]//')" "$(npm pkg get version --prefix bindings/wasm | tr -d '"')"; do
    [[ $other == "$version" ]] || { echo "error: a binding has the version $other, not $version" >&2 && exit 1; }
done
rm -rf dist
mkdir dist

# No need to verify the crate here: check-release.sh builds it.
cargo package --locked -p kyudo --no-verify
cp "target/package/kyudo-$version.crate" dist

python3 -m venv target/venv
target/venv/bin/pip install -q -c .ci/requirements.txt maturin
target/venv/bin/maturin build --locked --release -m bindings/python/Cargo.toml --out dist

scripts/site.sh dist/site
npm pack --silent ./bindings/wasm --pack-destination dist

manual=(README.md protocol.md LICENSE docs bindings/*/README.md)
pack() { tar -czf "dist/kyudo-$version-$1-linux.tar.gz" "${manual[@]}" -C "$2" kyudo; }
cargo build --locked --release
pack x86_64 target/release
scripts/build/toolchain.sh aarch64-unknown-linux-gnu cargo build --locked --release
pack aarch64 target/cross/aarch64-unknown-linux-gnu/release
scripts/build/wine.sh cargo build --locked --release
git archive --format=zip -o "dist/kyudo-$version-x86_64-windows.zip" \
    --add-file target/cross/x86_64-pc-windows-gnu/release/kyudo.exe HEAD "${manual[@]}"
ls -l dist
