// What generated schemas are built from. They import it as the namespace `wire`, which no name in a schema can hide.
export type { Codec } from "./codec.ts";
export { deflate } from "./compress.ts";
export { enumeration, flags } from "./enums.ts";
export { angle, float32, float64, quantized } from "./floats.ts";
export { bigRange, bool, int, int64, range, uint, uint64 } from "./integers.ts";
export { array, list } from "./lists.ts";
export { arrayKey, map } from "./maps.ts";
export { optional, withDefault } from "./optional.ts";
export { ref } from "./ref.ts";
export { Schema } from "./schema.ts";
export { type Empty, type Entity, entity, type Message, message, type Request, request, type Struct, struct } from "./struct.ts";
export { bytes, string } from "./text.ts";
export { time } from "./time.ts";
export type { Quat, Ref, Timestamp, Vec2, Vec3 } from "./types.ts";
export { union } from "./union.ts";
export { rotation, unit, vec2, vec3 } from "./vectors.ts";
