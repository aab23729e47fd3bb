#nullable enable
using System;
using System.Text;

namespace Gamewire.Transport
{
    /// <summary>A <see cref="CloseReason"/> on the wire, in a refusal or a close frame.</summary>
    internal static class Farewell
    {
        private const int MaxText = 255;

        // A game's reason, from a side that did not wait for its messages to arrive.
        private const CloseCause Aborted = (CloseCause)13;
        private const CloseCause LastOnWire = CloseCause.PathMtu;

        public static CloseReason OfGame(uint code, string? text) =>
            new CloseReason(CloseCause.Game, Encoding.UTF8.GetString(Cut(text ?? "")), code);

        public static CloseReason Read(ref Reader r)
        {
            var cause = (CloseCause)r.Byte();
            uint code = (uint)r.Varint(0, uint.MaxValue);
            ArraySegment<byte> text = r.Sized(MaxText);
            if (cause == Aborted || cause > LastOnWire) cause = CloseCause.Game;
            return new CloseReason(cause, Encoding.UTF8.GetString(text.Array!, text.Offset, text.Count), code, remote: true);
        }

        /// <summary>Encodes a reason. One that only a client knows goes as a bare shutdown.</summary>
        public static byte[] Encode(CloseReason reason, bool aborted)
        {
            if (reason.Cause > LastOnWire) reason = new CloseReason(CloseCause.Shutdown);
            CloseCause cause = aborted && reason.Cause == CloseCause.Game ? Aborted : reason.Cause;
            return new Writer().Byte((int)cause).Varint(reason.Code).Sized(Cut(reason.Text)).Written.ToArray();
        }

        // Cuts between characters.
        private static byte[] Cut(string text)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            int size = Math.Min(bytes.Length, MaxText);
            while (size < bytes.Length && (bytes[size] & 0xc0) == 0x80) size--;
            Array.Resize(ref bytes, size);
            return bytes;
        }
    }
}
