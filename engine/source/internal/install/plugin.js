import { spawnSync } from "node:child_process";

const [program, ...args] = ["WORDS"];
const events = ["EVENTS"];

// Runs CCE's hook and returns its answer. It waits, since the agent may be about to exit. A failure never reaches the chat.
async function callHook(event, input) {
  if (!events.includes(event)) return {};
  try {
    const options = { input: JSON.stringify(input), encoding: "utf8", timeout: 10000, windowsHide: true };
    return JSON.parse(spawnSync(program, [...args, event], options).stdout || "{}");
  } catch {
    return {};
  }
}
