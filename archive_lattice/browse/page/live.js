// The entry point of the page that `archive-lattice browse` serves.

import { start } from "./app.js";
import { serverSource } from "./sources/server.js";

start(serverSource);
