#nullable enable
using System;
using System.Text;

namespace Gamewire.Messages
{
    /// <summary>What follows a header.</summary>
    internal enum EnvelopeKind { Plain, Request, Reply, Failure }

    /// <summary>The header of every message, and the body of a failure. docs/schema-format.md gives their bytes.</summary>
    internal readonly struct Envelope
    {
        private const int MaxText = 1024;

        public readonly EnvelopeKind Kind;
        public readonly uint Id; // of the body's type or, in a failure, of the request's
        public readonly ulong Number; // pairs a request with its answer

        public Envelope(EnvelopeKind kind, uint id, ulong number) => (Kind, Id, Number) = (kind, id, number);

        /// <summary>Returns a plain header if r fails, so that nothing answers a damaged one.</summary>
        public static Envelope Read(BitReader r)
        {
            ulong first = r.ReadUvarint(34);
            var kind = (EnvelopeKind)(first & 3);
            ulong number = kind == EnvelopeKind.Plain ? 0 : r.ReadUvarint();
            return r.Failed ? default : new Envelope(kind, (uint)(first >> 2), number);
        }

        /// <summary>Empties w, and begins a message in it.</summary>
        public void Begin(BitWriter w)
        {
            w.Reset();
            w.WriteUvarint((ulong)Id << 2 | (uint)Kind);
            if (Kind != EnvelopeKind.Plain) w.WriteUvarint(Number);
        }

        public static void WriteFailure(BitWriter w, MessageFault cause, uint code = 0, string text = "")
        {
            w.WriteBits((ulong)cause, 8);
            if (cause != MessageFault.Game) return;
            w.WriteUvarint(code);
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            int size = Math.Min(bytes.Length, MaxText);
            while (size < bytes.Length && (bytes[size] & 0xc0) == 0x80) size--; // cut between characters
            w.WriteRaw(bytes, 8 * size);
        }

        /// <summary>The result means nothing if r fails.</summary>
        public static RequestError ReadFailure(BitReader r)
        {
            var cause = (MessageFault)r.ReadBits(8);
            if (cause != MessageFault.Game) return new RequestError(cause > MessageFault.Schema ? MessageFault.Unhandled : cause);
            uint code = (uint)r.ReadUvarint(32);
            if (r.Remaining > 8 * MaxText) r.Fail("a failure's text exceeds 1,024 bytes");
            var text = new byte[r.Remaining / 8];
            r.ReadRaw(text, r.Remaining);
            return new RequestError(cause, code, Encoding.UTF8.GetString(text));
        }
    }
}
