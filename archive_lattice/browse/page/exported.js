// The entry point of an exported site.

import { start } from "./app.js";
import { fileSource } from "./sources/files.js";

start(fileSource);
