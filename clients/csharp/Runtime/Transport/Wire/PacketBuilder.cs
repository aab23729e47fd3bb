#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Fills one packet at a time with frames. A method that returns false has written nothing, for lack of room.</summary>
    internal sealed class PacketBuilder
    {
        private const int ToLastForm = FrameType.ReliableLast - FrameType.Reliable;
        private const int ProofSize = 9;

        private int limit;
        private int lastFrame, lastLength, lastSize; // where the last whole message and its length are; and its size
        private bool endsInMessage;

        public Header Header;

        public PacketBuilder(Format format) => Format = format;

        public Writer Writer { get; } = new Writer();

        public Format Format { get; }

        /// <summary>The most of a message that one frame of this packet may carry.</summary>
        public int FragmentSize { get; private set; }

        public bool HasFrames { get; private set; }

        /// <summary>Whether a frame has been turned away.</summary>
        public bool Overflowed { get; private set; }

        public void Begin(long number, bool wide, int maxDatagram)
        {
            limit = maxDatagram - Datagram.TagSize;
            FragmentSize = maxDatagram - Datagram.FragmentOverhead;
            Header = new Header { Number = number, Flags = wide ? Header.WideBit : 0 };
            Writer.Length = PacketCipher.PayloadOffset(Header);
            HasFrames = Overflowed = endsInMessage = false;
        }

        public void AskFor(Ask ask)
        {
            if (ask > Header.Ask) Header.Flags = Header.Flags & ~Header.AskBits | (int)ask;
        }

        /// <summary>Must come straight after the ack. It is no reason for the packet to leave.</summary>
        public void Timestamp(long now) => Writer.Byte((int)FrameType.Timestamp).Fixed(Ack.EncodeTimestamp(now), sizeof(ushort));

        public bool Credit(int channel, long messages, long bytes)
        {
            if (!Start((int)FrameType.Credit, 1 + Writer.VarintSize(messages) + Writer.VarintSize(bytes))) return false;
            Writer.Varint(channel).Varint(messages).Varint(bytes);
            return true;
        }

        public bool Skip(int channel, long id, int size)
        {
            if (!Start((int)FrameType.Skip, 1 + Frame.IdSize + Writer.VarintSize(size))) return false;
            Writer.Varint(channel).Fixed(id, Frame.IdSize).Varint(size);
            return true;
        }

        public bool Proof(long echo)
        {
            if (!Start((int)FrameType.Proof, 8)) return false;
            Writer.Fixed(echo, 8);
            return true;
        }

        public void Close(byte[] farewell)
        {
            if (Start((int)FrameType.Close, farewell.Length)) Writer.Bytes(farewell);
        }

        /// <summary>Makes a packet with no frames into a datagram of this size.</summary>
        /// <remarks>A fixed connection has no padding, but ignores proofs. Its packet must hold an ack, whose empty runs make up the odd bytes.</remarks>
        public void Pad(int size)
        {
            int end = size - Datagram.TagSize;
            if (!Format.Resizable)
            {
                if (Writer.Length < end) StretchAck((end - Writer.Length) % ProofSize);
                while (Writer.Length < end && Proof(0)) { }
            }
            else if (Writer.Length < end && Start((int)FrameType.Padding, 0))
            {
                Array.Clear(Writer.Array, Writer.Length, end - Writer.Length);
                Writer.Length = end;
            }
        }

        // An ack with no room for that many more runs gives up its oldest instead, to make room for one more proof.
        private void StretchAck(int extra)
        {
            if (extra == 0) return;
            int numberSize = (Header.Flags & Header.WideAckBit) != 0 ? 4 : 2;
            int firstRun = PacketCipher.PayloadOffset(Header) + numberSize + 1;
            int end = Writer.Length + extra;
            if (end - firstRun > Ack.MaxRuns) end -= ProofSize;
            Writer.Array[Writer.Length - 1] |= (byte)Fate.Arrived;
            while (Writer.Length < end) Writer.Byte((int)Fate.Arrived);
            Writer.Length = end - 1;
            Writer.Byte(0);
        }

        /// <summary>Whether a message that leaves now needs no fragment frame.</summary>
        public bool TravelsWhole(int size) => size <= Math.Min(FragmentSize, Format.MaxWhole);

        /// <summary>Returns as much of the front of these bytes as one frame may carry.</summary>
        public Extent Cut(Extent bytes) => new Extent(bytes.Start, bytes.Start + Math.Min(bytes.Length, FragmentSize));

        public bool Reliable(int channel, long id, ArraySegment<byte> message)
        {
            if (!Start((int)FrameType.Reliable + channel, Frame.IdSize + WholeSize(message))) return false;
            Writer.Fixed(id, Frame.IdSize);
            WriteWhole(message);
            return true;
        }

        public bool ReliableFragment(int channel, long id, ArraySegment<byte> message, Extent piece)
        {
            if (!Start((int)FrameType.ReliableFragment + channel, Frame.IdSize + PieceSize(message, piece))) return false;
            Writer.Fixed(id, Frame.IdSize);
            WritePiece(message, piece);
            return true;
        }

        public bool Unreliable(int channel, ArraySegment<byte> message)
        {
            if (!Start((int)FrameType.Unreliable + channel, WholeSize(message))) return false;
            WriteWhole(message);
            return true;
        }

        /// <summary>Writes a piece of a message whose first is in packet number position.</summary>
        public bool UnreliableFragment(int channel, long position, ArraySegment<byte> message, Extent piece)
        {
            long back = Header.Number - position;
            if (!Start((int)FrameType.UnreliableFragment + channel, Writer.VarintSize(back) + PieceSize(message, piece))) return false;
            Writer.Varint(back);
            WritePiece(message, piece);
            return true;
        }

        /// <summary>Ends the payload. If its last frame is a whole message, that gives up its length.</summary>
        public void Finish()
        {
            if (!endsInMessage) return;
            Writer.Array[lastFrame] += ToLastForm;
            var data = Writer.Written.Slice(Writer.Length - lastSize);
            Writer.Length = lastLength;
            Writer.Bytes(data);
        }

        private bool Start(int first, int restSize)
        {
            if (Writer.Length + 1 + restSize > limit)
            {
                Overflowed = true;
                return false;
            }
            lastFrame = Writer.Length;
            HasFrames = true;
            endsInMessage = false;
            Writer.Byte(first);
            return true;
        }

        private static int WholeSize(ArraySegment<byte> message) => Writer.VarintSize(message.Count) + message.Count;

        private int PieceSize(ArraySegment<byte> message, Extent piece)
        {
            int place = Format.Resizable ? Writer.VarintSize(piece.Start) + Writer.VarintSize(piece.Length) : Writer.VarintSize(piece.Start / Format.MaxWhole);
            return Writer.VarintSize(message.Count) + place + piece.Length;
        }

        private void WritePiece(ArraySegment<byte> message, Extent piece)
        {
            Writer.Varint(message.Count);
            if (Format.Resizable) Writer.Varint(piece.Start).Varint(piece.Length);
            else Writer.Varint(piece.Start / Format.MaxWhole);
            Writer.Bytes(message.Slice(piece.Start, piece.Length));
        }

        private void WriteWhole(ArraySegment<byte> message)
        {
            lastLength = Writer.Length;
            lastSize = message.Count;
            endsInMessage = true;
            Writer.Sized(message);
        }
    }
}
