# shellcheck shell=bash

install_claude_code() {
    npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error @anthropic-ai/claude-code@2.1.358
}

claude_code=$(provide claude-code-2.1.358 install_claude_code)
locations+=("CLAUDE_BIN=$(find "$claude_code" -type f -name claude -print -quit)")

install_claude_agent_sdk() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile claude-agent-sdk==0.2.205
}

claude_agent_sdk=$(provide claude-agent-sdk-0.2.205 install_claude_agent_sdk)
locations+=("CLAUDE_SDK_PYTHON=$claude_agent_sdk/bin/python")
