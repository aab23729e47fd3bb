#nullable enable
using System;
using Gamewire.Messages;
using Gamewire.Scenes.Internal;

namespace Gamewire.Scenes
{
    // Getting the seat back after a connection is lost.
    public sealed partial class SceneClient
    {
        // The pause before a redial doubles from the first to the longest.
        private const long FirstPause = 100 * TimeSpan.TicksPerMillisecond, LongestPause = 2 * TimeSpan.TicksPerSecond;

        private TimeSpan hold; // of the last scene

        // While the client is away.
        private CloseReason? lostBy;
        private TimeSpan giveUp;
        private TimeSpan? retryAt; // null while a connect is under way
        private long pause;

        // Reports whether a connection ended, or could not begin, by a fault of the network.
        private static bool Mendable(CloseCause cause) =>
            cause is CloseCause.Timeout or CloseCause.Reset or CloseCause.PathMtu or CloseCause.Unreachable or CloseCause.TooManySockets;

        private void Lose(CloseReason reason, TimeSpan at)
        {
            Deliver(all: true);
            mailbox.RemoveFirst(mailbox.Count);
            bool wasPlaying = visit != null;
            visit = null;
            if (!Mendable(reason.Cause) || hold == TimeSpan.Zero) End(reason);
            if (Reason != null) return;
            if (wasPlaying)
            {
                // The server notices at about the same time, and a connect may be under way at the last moment.
                giveUp = at + hold;
                pause = 0;
                lostBy = reason;
            }
            // The clock's low bits spread the clients that one outage has cut off.
            retryAt = at + new TimeSpan(pause + (long)(Controls.Mix((ulong)at.Ticks) % FirstPause));
            pause = Math.Clamp(2 * pause, FirstPause, LongestPause);
            if (!wasPlaying) return;
            router.FailPending(new RequestError(MessageFault.Away, reason: reason));
            faults.Call(Away, reason);
        }

        private void Redial(TimeSpan now)
        {
            if (Reason != null || retryAt == null || now < retryAt) return;
            if (now > giveUp)
            {
                End(new CloseReason(CloseCause.SeatLost, $"the server was out of reach for longer than it holds a seat, after {lostBy!.Cause}"));
                return;
            }
            totals.Stats.Redials++;
            link.Redial();
            retryAt = null;
            epoch = Epoch.First;
        }
    }
}
