#nullable enable

namespace Gamewire.Transport
{
    /// <summary>What a receiver made of a frame.</summary>
    internal enum Verdict { Taken, Discarded, Violation }

    /// <summary>The receiving half of a channel.</summary>
    internal abstract class Receiver
    {
        protected readonly int channel;
        protected readonly ChannelLimits limits;
        protected readonly Inbox inbox;

        protected Receiver(int channel, ChannelLimits limits, Inbox inbox) => (this.channel, this.limits, this.inbox) = (channel, limits, inbox);

        public abstract Verdict Receive(ref Frame frame, long packetNumber);

        /// <summary>Hears that the game has taken a message.</summary>
        public abstract void Release(int size);
    }
}
