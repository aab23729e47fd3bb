#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using static Gamewire.Transport.Settings;

namespace Gamewire.Replication
{
    /// <summary>A config that has been checked. It never changes.</summary>
    internal sealed class Layout
    {
        public const int MostEntities = 1 << 20;
        private const int FormatVersion = 3;

        public Layout(ReplicaConfig config)
        {
            History = Choose(nameof(History), config.History, 64, 1, 1024);
            MaxEntities = Choose(nameof(MaxEntities), config.MaxEntities, 4096, 1, MostEntities);
            MaxListBytes = Choose(nameof(MaxListBytes), config.MaxListBytes, 64 << 20, 1, int.MaxValue);
            int version = config.Version > 0 ? config.Version : int.MaxValue;
            var kinds = new List<Kind>();
            void Add(int listed, EntityType? type, IReadOnlyList<EntityField> all)
            {
                Form? newest = version == int.MaxValue ? null : Form.Of(all, int.MaxValue);
                kinds.Add(new Kind(kinds.Count, listed, type, Form.Of(all, version), newest, version));
            }

            IReadOnlyList<EntityField> fields = config.Fields ?? Array.Empty<EntityField>();
            IReadOnlyList<EntityType> types = config.Kinds ?? Array.Empty<EntityType>();
            for (int i = 0; i < types.Count; i++)
            {
                EntityType type = types[i];
                Require(fields.Count == 0, "the config has both Kinds and Fields; give only one");
                Require(type != null && !kinds.Exists(k => k.Type == type), $"Kinds[{i}] is null or listed twice");
                if (type!.Since <= version) Add(i, type, type.Fields);
            }
            if (kinds.Count == 0) Add(0, null, fields);
            Kinds = kinds.ToArray();
            foreach (Kind kind in Kinds) MostFields = Math.Max(MostFields, kind.Form.Members.Length);
            HasLists = kinds.Exists(k => k.Form.HasLists);
            Fingerprint = Crc32.Of(Describe());
        }

        public Kind[] Kinds { get; }

        public int History { get; }

        public int MaxEntities { get; }

        public int MaxListBytes { get; }

        public bool HasLists { get; }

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
                Describe(w, kind.Form);
            }
            return w.Bytes;
        }

        private static void Describe(BitWriter w, Form form)
        {
            w.WriteUvarint((ulong)form.Members.Length);
            foreach (Member m in form.Members)
            {
                EntityField f = m.Field;
                WriteText(w, f.Name);
                w.WriteBits((ulong)f.Bits, 8);
                w.WriteBits((f.Float ? 1UL : 0) | (f.Private ? 2UL : 0) | (m.Item != null ? 4UL : 0) | (f.Life ? 8UL : 0), 8);
                w.WriteUvarint(f.Default);
                WriteText(w, f.Meaning);
                if (m.Item == null) continue;
                w.WriteUvarint((ulong)f.Max);
                Describe(w, m.Item);
            }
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
