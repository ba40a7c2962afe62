// Serves each deployment in the file given, with the built package.

import { pathToFileURL } from "node:url";

import { deploy } from "./deployment.js";
import { serveAll } from "./serve.js";

const [entry, file] = process.argv.slice(2);
const built = await import(pathToFileURL(entry));
await serveAll(file, (deployment) => deploy(built, deployment));
