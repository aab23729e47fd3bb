#nullable enable
using System;
using System.IO;
using Gamewire.Replication;

namespace Gamewire.Scenes.Internal
{
    /// <summary>A playback's place in its file, and the replica that its frames have built. To a client it is a link that takes nothing.</summary>
    internal sealed class Reel : ILink
    {
        // How memory is divided.
        private const long DefaultMemory = 1 << 30;
        private const int ListShare = 4; // lists may take one part in this many
        private const int EntityBytes = 4 << 10; // a slot, and what a client keeps to draw it
        private const int StateBytes = 160, FieldBytes = 24;

        private readonly Stream stream;
        private readonly DemoFile file;
        private readonly Func<TimeSpan> now;
        private readonly ReplicaConfig config;
        private readonly long memory;
        private DemoFrame? next; // read, and not yet decoded

        public Reel(Stream stream, DemoFile file, EntityType[] kinds, long maxMemory, Func<TimeSpan> now)
        {
            this.stream = stream;
            this.file = file;
            this.now = now;
            memory = maxMemory == 0 ? DefaultMemory : maxMemory;
            long fields = 0;
            foreach (EntityType kind in kinds) fields = Math.Max(fields, kind.Fields.Count);
            long lists = memory / ListShare;
            long each = EntityBytes + (file.Info.History + 2) * (StateBytes + FieldBytes * fields);
            config = new ReplicaConfig
            {
                Kinds = kinds,
                History = file.Info.History,
                Version = file.Info.SchemaVersion,
                MaxEntities = (int)Math.Clamp((memory - lists) / each, 1, Layout.MostEntities),
                MaxListBytes = (int)Math.Clamp(lists, 1, int.MaxValue),
            };
        }

        /// <summary>Null until a frame has been decoded since the last Rewind.</summary>
        public Replica? Replica { get; private set; }

        /// <summary>The tick of the last frame that was decoded.</summary>
        public ulong Ahead { get; private set; }

        /// <summary>The tick of the one before.</summary>
        public ulong Behind { get; set; }

        TimeSpan ILink.Now => now();

        ConnectionStats ILink.Stats => default;

        public void Rewind(ulong tick)
        {
            file.Rewind(tick);
            next = null;
            Replica = null;
            Ahead = Behind = 0;
        }

        /// <summary>Gives the next frame, unless the last has been decoded. Its bytes are valid until the one after is asked for.</summary>
        public bool Peek(out DemoFrame frame)
        {
            if (next == null && Ahead < file.Info.LastTick)
            {
                next = file.Next(out frame) ? frame : throw new DemoException(DemoFault.Damaged, "the demo has changed since it was opened");
            }
            frame = next ?? default;
            return next != null;
        }

        /// <summary>Takes the frame that Peek gave.</summary>
        public Replica Decode()
        {
            DemoFrame f = next!.Value;
            next = null;
            Behind = Ahead;
            Ahead = f.Tick;
            if (f.Key || Replica == null) Replica = new Replica(config);
            if (f.Snapshot.Count == 0) return Replica;
            DecodeResult result = Replica.Decode(f.Snapshot);
            if (result == DecodeResult.TooLarge || result == DecodeResult.TooManyEntities)
            {
                throw new DemoException(DemoFault.TooLarge, $"tick {f.Tick} of the demo needs more memory; raise DemoOptions.MaxMemory from {memory}");
            }
            if (result == DecodeResult.Taken && Replica.Tick == f.Tick && Replica.Complete) return Replica;
            throw new DemoException(DemoFault.Damaged, $"the demo is damaged at tick {f.Tick}: the snapshot breaks the format");
        }

        public void Dispose() => stream.Dispose();

        void ILink.Close() => Dispose();

        void ILink.Abort(string reason) => Dispose();

        SendResult ILink.Send(int channel, ReadOnlySpan<byte> data) => SendResult.Closed;

        bool ILink.Next(out ConnectionEvent e)
        {
            e = default;
            return false;
        }

        void ILink.Poll() { }

        void ILink.Flush() { }

        void ILink.Redial() { }

        void ILink.Rebind() { }
    }
}
