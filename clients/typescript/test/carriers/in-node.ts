// Plays the scenarios in Node, and prints their results as JSON: node in-node.mjs SERVER_JSON
import { reconnect, refusals } from "./scenarios.ts";

const server = JSON.parse(process.argv[2]);
const results = await Promise.all([refusals(server, "websocket"), reconnect(server, "websocket")]);
console.log(JSON.stringify({ refusals: results[0], reconnect: results[1] }));
