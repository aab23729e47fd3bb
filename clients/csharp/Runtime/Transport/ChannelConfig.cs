#nullable enable
using System;
using static Gamewire.Transport.Settings;

namespace Gamewire
{
    /// <summary>What a channel promises about its messages.</summary>
    public enum ChannelMode
    {
        /// <summary>Every message arrives once, in the order sent.</summary>
        ReliableOrdered = 1,
        /// <summary>Every message arrives once, as soon as it can.</summary>
        ReliableUnordered = 2,
        /// <summary>The newest message arrives. Older ones may be skipped, and never come after a newer one.</summary>
        ReliableLatest = 3,
        /// <summary>A message arrives at most once, in any order.</summary>
        Unreliable = 4,
        /// <summary>Unreliable, but a message that a newer one has overtaken is discarded.</summary>
        UnreliableSequenced = 5,
    }

    /// <summary>One stream of messages, each way. The server must have the same mode; the rest is each side's own choice.</summary>
    public sealed class ChannelConfig
    {
        /// <summary>Makes a channel with the default limits.</summary>
        public ChannelConfig(ChannelMode mode) => Mode = mode;

        /// <summary>What the channel promises.</summary>
        public ChannelMode Mode { get; }

        /// <summary>
        /// Spends bytes to save time. The channel goes before others of its priority and, if it is reliable, repeats
        /// messages of up to 256 bytes before any loss is known: never on a clean link, up to five times in all on a
        /// lossy one, and up to 16 where losses come in bursts.
        /// </summary>
        public bool Urgent { get; set; }

        /// <summary>Gives the channel only the capacity that the others leave.</summary>
        public bool Bulk { get; set; }

        /// <summary>Orders channels when not everything can be sent. A higher one goes first, and equals take turns.</summary>
        public int Priority { get; set; }

        /// <summary>The largest message, in bytes. Zero means 1 MiB on a reliable channel, and 64 KiB on an unreliable one.</summary>
        public int MaxMessage { get; set; }

        /// <summary>The largest message that the server may send. Zero means <see cref="MaxMessage"/>.</summary>
        public int MaxInbound { get; set; }

        /// <summary>
        /// Bounds the bytes of received messages that the game has yet to poll. Beyond it a reliable sender waits, and
        /// unreliable messages are discarded. Zero means twice <see cref="MaxInbound"/>, and at least 256 KiB.
        /// </summary>
        public int Window { get; set; }

        /// <summary>Bounds the number of those messages, to at most 65,536. Zero means 4,096.</summary>
        public int WindowMessages { get; set; }

        /// <summary>
        /// Bounds the bytes that wait to be sent or acknowledged. Each message, and each receipt not yet polled, counts
        /// 64 more. An empty queue takes any message. Zero means 2 MiB more than twice <see cref="MaxMessage"/>.
        /// </summary>
        public int SendQueue { get; set; }

        /// <summary>
        /// How long an unreliable message may wait for its turn. Zero means one second or, when the path is full,
        /// until a message 100 ms newer waits behind it.
        /// </summary>
        public TimeSpan Lifetime { get; set; }

        internal bool Reliable => Mode <= ChannelMode.ReliableLatest;

        /// <summary>Returns a checked copy with the defaults filled in.</summary>
        internal ChannelConfig Resolve(int index)
        {
            string name = $"Channels[{index}].";
            Require(Mode >= ChannelMode.ReliableOrdered && Mode <= ChannelMode.UnreliableSequenced, name + "Mode is not a mode");
            Require(!(Urgent && Bulk), name + "Urgent and Bulk exclude each other");
            Require(Lifetime == TimeSpan.Zero || !Reliable, name + "Lifetime is for unreliable modes only");
            var c = (ChannelConfig)MemberwiseClone();
            c.MaxMessage = Choose(name + nameof(MaxMessage), MaxMessage, Reliable ? 1 << 20 : 64 << 10, 1, 1 << 30);
            c.MaxInbound = Choose(name + nameof(MaxInbound), MaxInbound, c.MaxMessage, 1, 1 << 30);
            c.Window = Choose(name + nameof(Window), Window, Math.Max(2L * c.MaxInbound, 256 << 10), c.MaxInbound, int.MaxValue);
            c.WindowMessages = Choose(name + nameof(WindowMessages), WindowMessages, 4096, 1, 1 << 16);
            c.SendQueue = Choose(name + nameof(SendQueue), SendQueue, 2L * c.MaxMessage + (2 << 20), 1, int.MaxValue);
            c.Lifetime = Choose(name + nameof(Lifetime), Lifetime, TimeSpan.Zero, TimeSpan.Zero, TimeSpan.FromDays(1));
            return c;
        }
    }
}
