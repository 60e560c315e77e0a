# shellcheck shell=bash

# shellcheck source=/dev/null disable=SC2154
source "$here/node.sh"

install_opencode_1() {
    npm_install "$1" --ignore-scripts opencode-ai@1.19.5 @opencode-ai/plugin@1.19.3
}

install_opencode_2() {
    npm_install "$1" --ignore-scripts @opencode/cli@2.2.5 @opencode/plugin@2.3.0
}

opencode_1=$(provide opencode-1.19.5 install_opencode_1)
opencode_2=$(provide opencode-2.2.5 install_opencode_2)
locations+=("OPENCODE_1_DIR=$opencode_1/node_modules" "OPENCODE_2_DIR=$opencode_2/node_modules")
