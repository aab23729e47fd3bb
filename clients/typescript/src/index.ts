export type { Connection, ConnectionEvent, ConnectionState, ConnectionStats, SendResult } from "./transport/connection.ts";
export { type CloseCode, type CloseDetails, ConnectionError } from "./transport/errors.ts";
export { newTicket } from "./transport/keys.ts";
export type { ChannelMode, ChannelOptions, ConnectionOptions } from "./transport/options.ts";
