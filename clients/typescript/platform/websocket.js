// What "#websocket" means everywhere but in Node, where package.json gives the ws package instead.
export const WebSocket = globalThis.WebSocket;
