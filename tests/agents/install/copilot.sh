# shellcheck shell=bash

install_copilot() {
    npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error @github/copilot@1.0.102
}

copilot=$(provide copilot-1.0.102 install_copilot)
locations+=("COPILOT_BIN=$(find "$copilot" -type f -name copilot -print -quit)")
