export type { Connection, ConnectionEvent, ConnectionState, ConnectionStats, SendResult } from "./transport/connection.ts";
export { type CloseCode, type CloseDetails, ConnectionError } from "./transport/errors.ts";
export { newTicket } from "./transport/keys.ts";
export type { ChannelMode, ChannelOptions, ConnectionOptions } from "./transport/options.ts";
export { CodecError } from "./codec/bits.ts";
export { BitReader } from "./codec/reader.ts";
export { Schema } from "./codec/schema.ts";
export type { Code, EntityField, EntityType, MessageType, Quat, Ref, RequestType, Timestamp, ValueType, Vec2, Vec3 } from "./codec/types.ts";
export { BitWriter } from "./codec/writer.ts";
