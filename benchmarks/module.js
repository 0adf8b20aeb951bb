// Usage: node module.js FOLDER. Reads a JSON list of [deal, options], and prints what the module
// exported into that folder makes of each, with the CPU seconds that they took together.

import { json } from "node:stream/consumers";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { load } = await import(pathToFileURL(join(process.argv[2], "klondike.js")));
const solver = await load();
const questions = await json(process.stdin);

const before = process.cpuUsage();
const answers = questions.map((question) => {
  try {
    return solver.solve(...question);
  } catch (error) {
    return { error: error.message, name: error.name };
  }
});
const { user, system } = process.cpuUsage(before);
console.log(JSON.stringify({ answers, seconds: (user + system) / 1e6 }));
