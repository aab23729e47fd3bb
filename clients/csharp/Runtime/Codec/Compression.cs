#nullable enable
using System;
using System.IO;
using System.IO.Compression;

namespace Gamewire
{
    /// <summary>
    /// The wrapping of a compressed message, whose body is its encoded fields. A payload is a 0 and the body, or a
    /// 1, the body's size as a varint, and raw deflate. Each call allocates; any thread may make one.
    /// </summary>
    public static class Compression
    {
        private const byte Stored = 0, Deflated = 1;
        private const long MaxRatio = 4 * 258; // at best, two bits stand for a match of 258 bytes

        /// <summary>Picks a version's limit from those of each, from 1. The last serves all later versions.</summary>
        public static int Limit(int version, params int[] limits) => limits[(version < 1 || version > limits.Length ? limits.Length : version) - 1];

        /// <summary>Returns a writer for the body of a message that is to go in w.</summary>
        public static BitWriter Begin(BitWriter w) => new BitWriter { Version = w.Version };

        /// <summary>Writes a body of at most limit bytes, compressed if that makes it smaller, or passes on its error.</summary>
        public static void Write(BitWriter w, BitWriter body, int limit)
        {
            if (body.Error is string cause)
            {
                w.Fail("compressed content: " + cause);
                return;
            }
            ArraySegment<byte> content = body.Bytes;
            var payload = new MemoryStream();
            payload.WriteByte(Deflated);
            for (int size = content.Count; size > 0; size >>= 7) payload.WriteByte((byte)(size & 0x7f | (size >= 0x80 ? 0x80 : 0)));
            using (var deflate = new DeflateStream(payload, CompressionMode.Compress, leaveOpen: true))
            {
                deflate.Write(content.Array!, content.Offset, content.Count);
            }
            if (payload.Length > content.Count)
            {
                payload.SetLength(0);
                payload.WriteByte(Stored);
                payload.Write(content.Array!, content.Offset, content.Count);
            }
            w.WriteBytes(new ReadOnlySpan<byte>(payload.GetBuffer(), 0, (int)payload.Length), limit + 1);
        }

        /// <summary>
        /// Reads a payload, and returns a reader of its body. One that states more than limit bytes, or more than it
        /// could hold, fails r before any is inflated.
        /// </summary>
        public static BitReader Open(BitReader r, int limit)
        {
            var body = new BitReader();
            body.Reset(r.ReadBytes(limit + 1));
            ulong method = body.ReadBits(8);
            if (method == Deflated) Inflate(body, limit);
            else if (method != Stored) body.Fail("the method is not deflate");
            body.Version = r.Version;
            return body;
        }

        // Points the reader of a payload at its content.
        private static void Inflate(BitReader payload, int limit)
        {
            ulong size = 0;
            for (int shift = 0, more = 1; more != 0; shift += 7)
            {
                ulong group = payload.ReadBits(8);
                if (shift == 63 && group > 1) payload.Fail("the size exceeds 64 bits");
                size |= (group & 0x7f) << shift;
                more = (int)group & 0x80;
            }
            if (size > (ulong)limit) payload.Fail($"{size} bytes exceed the limit of {limit}");
            if (size > (ulong)(payload.Remaining / 8 * MaxRatio)) payload.Fail("the stream cannot hold the size that it states");
            if (payload.Failed) return;
            var content = new byte[size];
            Inflater.Fill(content, payload);
            if (!payload.Failed) payload.Reset(content);
        }

        /// <summary>Fails r if the reader that <see cref="Open"/> returned has failed, or has a whole byte left.</summary>
        public static void Close(BitReader r, BitReader body)
        {
            if (body.Remaining >= 8) body.Fail("bytes follow the last field");
            if (!r.Failed && body.Failed) r.Fail("compressed content: " + body.Error);
        }
    }
}
