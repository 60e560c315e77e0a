# shellcheck shell=bash

# shellcheck source=/dev/null disable=SC2154
source "$here/node.sh"

install_openclaw() {
    npm_install "$1" openclaw@2026.9.6
}

openclaw=$(provide openclaw-2026.9.6 install_openclaw)
locations+=("OPENCLAW_BIN=$openclaw/node_modules/.bin/openclaw")
