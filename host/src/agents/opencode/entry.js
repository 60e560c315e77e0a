// Written by `hookgate install opencode`. Both versions of OpenCode load every file in this folder.
export { default } from "../hookgate/index.js";
