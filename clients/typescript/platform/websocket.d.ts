/** The platform's WebSocket. The options are for Node's ws package, and a browser ignores them. */
export declare const WebSocket: new (url: string, protocol: string, options: object) => globalThis.WebSocket;
