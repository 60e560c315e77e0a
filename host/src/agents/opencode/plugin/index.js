// hookgate for OpenCode. Version 1 calls `server`, and version 2 `setup`.

import { server } from "./version1.js";
import { setup } from "./version2.js";

export default { id: "hookgate", server, setup };
