# shellcheck shell=bash

# shellcheck source=/dev/null disable=SC2154
source "$here/node.sh"

install_pi() {
    npm_install "$1" --ignore-scripts @earendil-works/pi-coding-agent@1.10.0
}

pi=$(provide pi-1.10.0 install_pi)
locations+=("PI_BIN=$pi/node_modules/.bin/pi")
