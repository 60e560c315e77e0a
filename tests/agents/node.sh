# shellcheck shell=bash
# Node.js and TypeScript, for the install scripts of the agents that load a JavaScript plugin.

install_node() {
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge 'nodejs>=24.16,<25'
}

# npm_install FOLDER ARGUMENTS
npm_install() {
    PATH="$node/bin:$PATH" npm install --no-audit --no-fund --loglevel error --prefix "$@"
}

install_typescript() {
    npm_install "$1" typescript@5.9.3 @types/node@24.10.1
}

node=$(provide node-24 install_node)
typescript=$(provide typescript-5.9.3 install_typescript)
locations+=("NODE_DIR=$node/bin" "TYPESCRIPT_DIR=$typescript/node_modules")
