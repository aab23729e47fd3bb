#nullable enable

namespace Gamewire.Transport
{
    /// <summary>Hands over the messages that arrive complete, while the game leaves room for them.</summary>
    internal sealed class UnreliableReceiver : Receiver
    {
        private const int MaxAssemblies = 16;

        private readonly Assembly[] assemblies = new Assembly[MaxAssemblies];
        private readonly long[] positions = new long[MaxAssemblies]; // zero where there is no assembly
        private long assemblingBytes, unreadBytes, unreadMessages;
        private long newest, givenUp; // the highest positions handed over and given up on

        public UnreliableReceiver(int channel, ChannelLimits limits, Inbox inbox) : base(channel, limits, inbox) { }

        public override Verdict Receive(ref Frame f, long packetNumber)
        {
            long position = packetNumber - f.Back;
            if (position < 1 || f.Size > limits.MaxMessage) return Verdict.Violation;
            if (!f.IsFragment)
            {
                if (!Wanted(position, f.Size)) return Verdict.Discarded;
                inbox.Message(channel, inbox.Pool.TakeCopy(f.Data), f.Size);
                return Count(position, f.Size);
            }

            int at = Find(position);
            if (at >= 0 && assemblies[at].Size != f.Size) return Verdict.Violation;
            if (!Wanted(position, f.Size))
            {
                if (at >= 0) GiveUp(at);
                return Verdict.Discarded;
            }
            if (at < 0 && (at = MakeRoom(position, f.Size)) < 0) return Verdict.Discarded;
            if (!assemblies[at].Add(ref f, inbox.Pool)) return Verdict.Violation;
            if (!assemblies[at].Complete) return Verdict.Taken;
            assemblies[at].HandOver(channel, inbox);
            positions[at] = 0;
            assemblingBytes -= f.Size;
            return Count(position, f.Size);
        }

        public override void Release(int size)
        {
            unreadMessages--;
            unreadBytes -= size;
        }

        private bool Wanted(long position, int size) =>
            (limits.Mode == ChannelMode.Unreliable || position >= newest) && unreadMessages < limits.WindowMessages && unreadBytes + size <= limits.Window;

        private Verdict Count(long position, int size)
        {
            if (position > newest) newest = position;
            unreadMessages++;
            unreadBytes += size;
            return Verdict.Taken;
        }

        private int Find(long position)
        {
            for (int i = 0; i < MaxAssemblies; i++)
            {
                if (positions[i] == position) return i;
            }
            return -1;
        }

        // Gives up on the oldest messages until this one fits, or is itself the oldest. Nothing at or below a
        // position given up on is begun, or its sender might hear that every fragment had been kept.
        private int MakeRoom(long position, int size)
        {
            int free;
            while ((free = Find(0)) < 0 || assemblingBytes + size > limits.Window)
            {
                int oldest = -1;
                for (int i = 0; i < MaxAssemblies; i++)
                {
                    if (positions[i] != 0 && (oldest < 0 || positions[i] < positions[oldest])) oldest = i;
                }
                if (position < positions[oldest]) return -1;
                GiveUp(oldest);
            }
            if (position <= givenUp) return -1;
            positions[free] = position;
            assemblingBytes += size;
            return free;
        }

        private void GiveUp(int at)
        {
            if (positions[at] > givenUp) givenUp = positions[at];
            positions[at] = 0;
            assemblingBytes -= assemblies[at].Size;
            assemblies[at].Free(inbox.Pool);
        }
    }
}
