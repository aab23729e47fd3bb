#nullable enable

namespace Gamewire.Transport
{
    /// <summary>The bytes of a message from Start up to End.</summary>
    internal readonly struct Extent
    {
        public readonly int Start, End;

        public Extent(int start, int end)
        {
            Start = start;
            End = end;
        }

        public int Length => End - Start;
    }
}
