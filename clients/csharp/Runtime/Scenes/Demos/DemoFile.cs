#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Gamewire.Replication;

namespace Gamewire.Scenes.Internal
{
    /// <summary>A demo that has been read through once, and can be read from any key. Every fault is a <see cref="DemoException"/>.</summary>
    internal sealed class DemoFile
    {
        private const int Version = 1, MaxBlock = 1 << 25, MaxCountBytes = 5, ChecksumBytes = 4;
        private const int MaxKeys = 1 << 16; // in the index; leaving some out only makes seeks slower

        private static readonly byte[] Magic = { 0x89, 0x47, 0x57, 0x44, 0x0d, 0x0a, 0x1a, 0x0a };
        private static readonly byte[] EndBlock = { 0x04, 0x00, 0xfb, 0xd7, 0xb5, 0x25 };

        private readonly Stream stream;
        private readonly long size;
        private readonly List<Key> keys = new List<Key>();
        private byte[] block = new byte[1 << 10];
        private int filled;
        private long start; // of the block
        private ulong previous; // the tick of the last frame that was read

        /// <summary>Throws only if not one frame can be read. Call Rewind next.</summary>
        public DemoFile(Stream stream)
        {
            this.stream = stream;
            size = stream.Length;
            stream.Position = 0;
            ReadMagic();
            if (ReadBlock(out ArraySegment<byte> header) != BlockType.Header) throw Damaged("it has no header");
            Info = new DemoInfo(header);
            try
            {
                Index();
            }
            catch (DemoException e) when (keys.Count > 0)
            {
                Info.Problem = e;
            }
            if (keys.Count == 0) throw Damaged("it has no frame");
            Info.FirstTick = keys[0].Tick;
        }

        private enum BlockType { Header = 1, Key, Frame, End }

        public DemoInfo Info { get; }

        /// <summary>Has Next begin from a key that is no later than a tick, or else from the first.</summary>
        public void Rewind(ulong tick)
        {
            Key key = keys[Math.Max(keys.FindLastIndex(k => k.Tick <= tick), 0)];
            stream.Position = key.Offset;
            previous = key.Previous;
        }

        /// <summary>Gives the next frame, which is valid until the next call. It returns false at the end of a whole file.</summary>
        public bool Next(out DemoFrame frame)
        {
            while (true)
            {
                BlockType type = ReadBlock(out ArraySegment<byte> payload);
                if (type == BlockType.Header) throw Damaged("there is a second header");
                if (type == BlockType.End)
                {
                    if (stream.Position < size) throw Damaged("more follows the demo's end");
                    frame = default;
                    return false;
                }
                if (type != BlockType.Key && type != BlockType.Frame) continue; // a later release may have more types
                if (!DemoFrame.TryParse(payload, type == BlockType.Key, previous, Info, out frame)) throw Damaged("a frame breaks the format, or is out of order");
                previous = frame.Tick;
                return true;
            }
        }

        private void Index()
        {
            while (Next(out DemoFrame frame))
            {
                bool spaced = keys.Count == 0 || start - keys[keys.Count - 1].Offset > size / MaxKeys;
                if (frame.Key && spaced) keys.Add(new Key { Tick = frame.Tick, Previous = Info.LastTick, Offset = start });
                Info.LastTick = frame.Tick;
                Info.Lost += frame.Lost;
            }
        }

        private void ReadMagic()
        {
            Fill((int)Math.Min(Magic.Length, size));
            if (size == 0 || !Holds(Magic, filled)) throw new DemoException(DemoFault.Format, "the file is not a Gamewire demo");
            Fill(1);
            int version = block[Magic.Length];
            if (version != Version) throw new DemoException(DemoFault.Format, $"the demo is of version {version}, and the newest known is {Version}; upgrade Gamewire");
        }

        private BlockType ReadBlock(out ArraySegment<byte> payload)
        {
            start = stream.Position;
            filled = 0;
            Fill(2);
            while (block[filled - 1] >= 0x80 && filled <= MaxCountBytes) Fill(1);
            int head = filled;
            var count = new Payload(new ArraySegment<byte>(block, 1, head - 1));
            int length = (int)count.Number(MaxBlock);
            if (count.Failed) throw Damaged("a block is too long");
            Fill(length + ChecksumBytes);
            uint checksum = 0;
            for (int i = 1; i <= ChecksumBytes; i++) checksum = checksum << 8 | block[filled - i];
            if (Crc32.Of(new ArraySegment<byte>(block, 0, head + length)) != checksum) throw Damaged("a block's checksum is wrong");
            payload = new ArraySegment<byte>(block, head, length);
            return (BlockType)block[0];
        }

        // Adds bytes to the block. It takes no memory for more than the file has.
        private void Fill(int count)
        {
            if (count > size - start - filled) throw RunsOver();
            int end = filled + count;
            if (end > block.Length) Array.Resize(ref block, end + end / 4);
            while (filled < end)
            {
                int read = stream.Read(block, filled, end - filled);
                if (read == 0) throw Damaged("it has changed since it was opened");
                filled += read;
            }
        }

        private DemoException RunsOver()
        {
            var cut = new DemoException(DemoFault.Cut, $"the demo is cut short at byte {size}");
            if (size - start < EndBlock.Length) return cut;
            stream.Position = size - EndBlock.Length;
            filled = 0;
            Fill(EndBlock.Length);
            return Holds(EndBlock, filled) ? Damaged("a block runs over the file's end") : cut;
        }

        private bool Holds(byte[] bytes, int count) => block.AsSpan(0, count).SequenceEqual(bytes.AsSpan(0, count));

        private DemoException Damaged(string cause) => new DemoException(DemoFault.Damaged, $"the demo is damaged at byte {start}: {cause}");

        private struct Key
        {
            public ulong Tick, Previous;
            public long Offset;
        }
    }
}
