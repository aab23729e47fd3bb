#nullable enable
using System;

namespace Gamewire.Transport
{
    // The ways to end.
    internal sealed partial class Session
    {
        private const long Linger = 3 * Time.Second, LeastRepeat = 25 * Time.Millisecond, LongestRepeat = 400 * Time.Millisecond;

        private enum State
        {
            Open, // or connecting
            Draining, // the game has closed, and its messages are still leaving
            Farewell, // our close frame waits for its ack
            Lingering, // the game has been told; we stay to repeat or to acknowledge a close frame
            Done,
        }

        private State state;
        private CloseReason? closing; // what the game gave to Close
        private byte[]? farewell;
        private long farewellAt = Time.Never, firstFarewell = long.MaxValue, lingerUntil;
        private bool farewellAcknowledged, peerClosed;
        private long progress, lastProgress;

        /// <summary>Whether the game has been told of the end.</summary>
        public bool Ended => state >= State.Lingering;

        /// <summary>Whether there is nothing more to send or to receive.</summary>
        public bool Done => state == State.Done;

        /// <summary>A likelier reason than silence for a connect to time out.</summary>
        public CloseReason? Doubt { get; set; }

        /// <summary>What a timeout says besides, such as why the last WebSocket failed.</summary>
        public string TimeoutText { get; set; } = "";

        private long EndDeadline => state switch
        {
            State.Open => liveness.TimeoutAt,
            State.Lingering => lingerUntil,
            _ => Math.Min(liveness.TimeoutAt, lastProgress + liveness.Timeout),
        };

        private bool Drained => Array.TrueForAll(Channels.Senders, s => s.Drained);

        private bool Undelivered => Array.Exists(Channels.Senders, s => s.Config.Reliable && !s.Drained);

        public void Close(CloseReason reason, long now)
        {
            if (state != State.Open) return;
            (state, closing, lastProgress) = (State.Draining, reason, now);
            Flush();
            if (agreement == null && Drained) Abort(reason, now);
        }

        public void Abort(CloseReason reason, long now)
        {
            if (Ended) return;
            if (agreement == null)
            {
                Fail(reason, now);
                return;
            }
            if (state == State.Farewell) reason = closing!; // it has been given already
            End(reason, State.Lingering, now);
            BeginFarewell(reason, State.Lingering, now);
        }

        /// <summary>Ends without a word to the server.</summary>
        public void Fail(CloseReason reason, long now) => End(reason, State.Done, now);

        /// <summary>Aborts, with one close frame and no lingering: the next <see cref="Expire"/> after it has left is the last.</summary>
        public void Leave(CloseReason reason, long now)
        {
            Abort(reason, now);
            if (farewellAt != Time.Never) farewellAt = now;
            lingerUntil = now;
        }

        /// <summary>Judges timeouts. All that had reached the socket by this time must have been received first.</summary>
        public void Expire(long now)
        {
            if (state == State.Draining)
            {
                long total = 0;
                foreach (Sender s in Channels.Senders) total += (s as ReliableSender)?.Progress ?? 0;
                if (total > progress) (progress, lastProgress) = (total, now);
            }
            if (state == State.Done || now < EndDeadline) return;
            if (state == State.Lingering)
            {
                if (farewellAt > now) state = State.Done;
                return;
            }
            CloseReason reason = agreement == null && Doubt != null ? Doubt : new CloseReason(CloseCause.Timeout, TimeoutText);
            if (resets > 1) reason = new CloseReason(CloseCause.Reset, remote: true);
            if (state == State.Farewell) End(reason, State.Done, now);
            else Leave(reason, now);
        }

        private void BeginFarewell(CloseReason reason, State next, long now)
        {
            (state, farewellAt) = (next, now);
            farewell ??= Farewell.Encode(reason, aborted: next == State.Lingering);
        }

        // Once there is a close frame, every packet has it until it is acknowledged. Returns whether the packet must leave.
        private bool WriteFarewell(long now, bool ackDue)
        {
            if (farewellAt == Time.Never || (now < farewellAt && !ackDue && !packet.HasFrames)) return false;
            packet.Close(farewell!);
            packet.AskFor(Ask.Now);
            firstFarewell = Math.Min(firstFarewell, packet.Header.Number);
            farewellAt = now + (Lossless ? LongestRepeat : Math.Clamp(rtt.Smoothed, LeastRepeat, LongestRepeat));
            return true;
        }

        private void ReceiveClose(CloseReason reason, long now)
        {
            peerClosed = true;
            farewellAt = Time.Never;
            End(state == State.Farewell ? closing! : reason, State.Lingering, now);
        }

        private void CloseAcknowledged(long now) => End(closing!, peerClosed ? State.Lingering : State.Done, now);

        private void End(CloseReason reason, State next, long now)
        {
            if (!Ended)
            {
                (Inbox.Now, lingerUntil, flushAt) = (now, now + Linger, Time.Never);
                reason = reason.WithUndelivered(Undelivered);
                foreach (Sender s in Channels.Senders) s.Abandon();
                Inbox.Closed(reason);
            }
            state = next;
        }
    }
}
