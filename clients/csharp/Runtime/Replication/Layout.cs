#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using static Gamewire.Transport.Settings;

namespace Gamewire.Replication
{
    /// <summary>One list of fields. Its public and private fields travel apart.</summary>
    internal sealed class Kind
    {
        public Kind(int index, EntityType? type, IReadOnlyList<EntityField> fields)
        {
            (Index, Type, Fields) = (index, type, new List<EntityField>(fields).ToArray());
            foreach (EntityField f in Fields)
            {
                Require(f.Bits >= 1 && f.Bits <= 64, $"field \"{f.Name}\" has {f.Bits} Bits, outside 1..64");
                Require(!f.Float || f.Bits == 32, $"field \"{f.Name}\" is a Float, so it needs 32 Bits, not {f.Bits}");
                Require(Bits.Width(f.Default) <= f.Bits, $"field \"{f.Name}\" has a Default of {f.Default}, which exceeds its {f.Bits} Bits");
            }
            (Public, Private) = (new Shape(Fields, false), new Shape(Fields, true));
        }

        public int Index { get; }

        public EntityType? Type { get; }

        public EntityField[] Fields { get; }

        public Shape Public { get; }

        public Shape Private { get; }
    }

    /// <summary>A config that has been checked. It never changes.</summary>
    internal sealed class Layout
    {
        public const int MostEntities = 1 << 20;
        private const int FormatVersion = 3;

        public Layout(ReplicaConfig config)
        {
            History = Choose(nameof(History), config.History, 64, 1, 1024);
            MaxEntities = Choose(nameof(MaxEntities), config.MaxEntities, 4096, 1, MostEntities);
            IReadOnlyList<EntityField> fields = config.Fields ?? Array.Empty<EntityField>();
            var kinds = new List<Kind>();
            foreach (EntityType type in config.Kinds ?? Array.Empty<EntityType>())
            {
                Require(fields.Count == 0, "the config has both Kinds and Fields; give only one");
                Require(type != null && !kinds.Exists(k => k.Type == type), $"Kinds[{kinds.Count}] is null or listed twice");
                kinds.Add(new Kind(kinds.Count, type, type!.Fields));
            }
            if (kinds.Count == 0) kinds.Add(new Kind(0, null, fields));
            Kinds = kinds.ToArray();
            foreach (Kind kind in Kinds) MostFields = Math.Max(MostFields, kind.Fields.Length);
            Fingerprint = Crc32.Of(Describe());
        }

        public Kind[] Kinds { get; }

        public int History { get; }

        public int MaxEntities { get; }

        /// <summary>Of any kind. Every row has room for this many, so that any kind can reuse it.</summary>
        public int MostFields { get; }

        public uint Fingerprint { get; }

        private ArraySegment<byte> Describe()
        {
            var w = new BitWriter();
            w.WriteBits(FormatVersion, 8);
            w.WriteUvarint((ulong)History);
            foreach (Kind kind in Kinds)
            {
                WriteText(w, kind.Type?.Name);
                w.WriteUvarint((ulong)kind.Fields.Length);
                foreach (EntityField f in kind.Fields)
                {
                    WriteText(w, f.Name);
                    w.WriteBits((ulong)f.Bits, 8);
                    w.WriteBits((f.Float ? 1UL : 0) | (f.Private ? 2UL : 0), 8);
                    w.WriteUvarint(f.Default);
                    WriteText(w, f.Meaning);
                }
            }
            return w.Bytes;
        }

        private static void WriteText(BitWriter w, string? text)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(text ?? "");
            w.WriteUvarint((ulong)bytes.Length);
            w.WriteRaw(bytes, 8 * bytes.Length);
        }
    }

    /// <summary>The CRC-32 of IEEE 802.3, which .NET Standard lacks.</summary>
    internal static class Crc32
    {
        private static readonly uint[] Table = MakeTable();

        public static uint Of(ArraySegment<byte> data)
        {
            uint crc = uint.MaxValue;
            for (int i = 0; i < data.Count; i++) crc = crc >> 8 ^ Table[(crc ^ data.Array![data.Offset + i]) & 0xff];
            return ~crc;
        }

        private static uint[] MakeTable()
        {
            var table = new uint[256];
            for (uint i = 0; i < table.Length; i++)
            {
                uint crc = i;
                for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
                table[i] = crc;
            }
            return table;
        }
    }
}
