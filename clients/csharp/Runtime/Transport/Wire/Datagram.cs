#nullable enable

namespace Gamewire.Transport
{
    /// <summary>Types and sizes of datagrams. Like the rest of this folder, it follows docs/protocol.md.</summary>
    internal static class Datagram
    {
        public const byte Hello = 0x01, Init = 0x02, Reply = 0x81, Response = 0x82, Reset = 0x83;
        public const int MinSize = 512, MaxSize = 1452, TagSize = 16, KeySize = 32, ResetTokenSize = 16;

        /// <summary>How much smaller a fragment is than the largest datagram.</summary>
        public const int FragmentOverhead = 48;

        /// <summary>Returns the number with these low bits that is nearest to the one expected.</summary>
        public static long Nearest(long expected, long low, int bits)
        {
            long span = 1L << bits, ahead = (low - expected) & (span - 1), n = expected + ahead;
            return ahead > span / 2 && n >= span ? n - span : n;
        }
    }

    /// <summary>How soon a packet wants an ack. The values are its flag bits.</summary>
    internal enum Ask
    {
        None = 0x00,
        Soon = 0x08,
        Now = 0x10,
    }
}
