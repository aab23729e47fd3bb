#nullable enable

namespace Gamewire.Transport
{
    internal enum PartKind : byte { Whole, Fragment, Skip, Credit }

    /// <summary>A frame that a packet carried, and whose fate matters.</summary>
    internal readonly struct Part
    {
        public readonly long Id;
        public readonly Extent Bytes;
        public readonly int Channel;
        public readonly PartKind Kind;

        public Part(int channel, PartKind kind, long id, Extent bytes = default)
        {
            Channel = channel;
            Kind = kind;
            Id = id;
            Bytes = bytes;
        }
    }
}
