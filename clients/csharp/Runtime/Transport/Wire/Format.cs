#nullable enable

namespace Gamewire.Transport
{
    /// <summary>How the two sides of a connection have agreed to write messages.</summary>
    internal readonly struct Format
    {
        /// <summary>The largest message that may travel whole.</summary>
        public readonly int MaxWhole;

        /// <summary>Whether a message may be cut anywhere. If not, each fragment but the last has MaxWhole bytes.</summary>
        public readonly bool Resizable;

        public Format(int maxDatagram, bool resizable)
        {
            MaxWhole = maxDatagram - Datagram.FragmentOverhead;
            Resizable = resizable;
        }
    }
}
