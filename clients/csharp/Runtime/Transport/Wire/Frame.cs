#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>A frame's first byte, less its channel.</summary>
    internal enum FrameType
    {
        Credit = 0x01,
        Skip = 0x02,
        Challenge = 0x03,
        Proof = 0x04,
        Close = 0x05,
        Padding = 0x06,
        Timestamp = 0x07, // read with the ack that it follows
        Unreliable = 0x40,
        UnreliableLast = 0x60,
        Reliable = 0x80,
        ReliableLast = 0xa0,
        UnreliableFragment = 0xc0,
        ReliableFragment = 0xe0,
    }

    /// <summary>A frame as it came, pointing into its packet. Only the fields of its type are set.</summary>
    internal struct Frame
    {
        public const int IdSize = 3;
        private const int ChannelBits = 31, MaxSize = 1 << 30;

        public FrameType Type;
        public int Channel;
        public long Id; // its low bits
        public int Size, Offset, Back;
        public ArraySegment<byte> Data;
        public long Messages, Bytes; // of credit
        public long Echo; // the bytes of a challenge or a proof
        public CloseReason? Reason;

        public bool IsFragment => Type >= FrameType.UnreliableFragment;

        public bool IsUnreliable => Type == FrameType.Unreliable || Type == FrameType.UnreliableLast || Type == FrameType.UnreliableFragment;

        /// <summary>Reads a frame, and returns false if it is malformed.</summary>
        public static bool Read(ref Reader r, Format format, out Frame f)
        {
            f = default;
            int first = r.Byte();
            if (first >= (int)FrameType.Unreliable) f.Channel = first & ChannelBits;
            f.Type = (FrameType)(first - f.Channel);
            switch (f.Type)
            {
                case FrameType.Credit:
                    f.Channel = (int)r.Varint(0, ChannelBits);
                    f.Messages = r.Varint(0, long.MaxValue);
                    f.Bytes = r.Varint(0, long.MaxValue);
                    break;
                case FrameType.Skip:
                    f.Channel = (int)r.Varint(0, ChannelBits);
                    f.Id = r.Fixed(IdSize);
                    f.Size = (int)r.Varint(0, MaxSize);
                    break;
                case FrameType.Challenge:
                case FrameType.Proof:
                    f.Echo = r.Fixed(8);
                    break;
                case FrameType.Close:
                    f.Reason = Farewell.Read(ref r);
                    break;
                case FrameType.Padding when format.Resizable:
                    r.Rest();
                    break;
                case FrameType.Unreliable:
                case FrameType.UnreliableLast:
                case FrameType.Reliable:
                case FrameType.ReliableLast:
                    if (!f.IsUnreliable) f.Id = r.Fixed(IdSize);
                    f.Data = f.Type == FrameType.Unreliable || f.Type == FrameType.Reliable ? r.Sized() : r.Rest();
                    f.Size = f.Data.Count;
                    if (f.Size > format.MaxWhole) return false;
                    break;
                case FrameType.UnreliableFragment:
                case FrameType.ReliableFragment:
                    if (f.IsUnreliable) f.Back = (int)r.Varint(0, int.MaxValue);
                    else f.Id = r.Fixed(IdSize);
                    if (format.Resizable) f.ReadPiece(ref r);
                    else f.ReadFixedPiece(ref r, format.MaxWhole);
                    break;
                default:
                    return false;
            }
            return !r.Failed;
        }

        private void ReadPiece(ref Reader r)
        {
            Size = (int)r.Varint(1, MaxSize);
            Offset = (int)r.Varint(0, Size);
            Data = r.Sized(Size - Offset);
            if (Data.Count == 0) r.Fail();
        }

        private void ReadFixedPiece(ref Reader r, int fragmentSize)
        {
            Size = (int)r.Varint(fragmentSize + 1, MaxSize);
            Offset = fragmentSize * (int)r.Varint(0, (Size - 1) / fragmentSize);
            Data = r.Bytes(Math.Min(fragmentSize, Size - Offset));
        }
    }
}
