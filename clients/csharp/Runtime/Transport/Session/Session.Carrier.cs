#nullable enable
using System;

namespace Gamewire.Transport
{
    // The rules of docs/web-format.md: for a carrier that loses nothing, and for moving between carriers.
    // An answer is a packet that comes by the carrier in use, with a new ack whose hold is known.
    internal sealed partial class Session
    {
        // While messages pass, a watched carrier is asked for an answer this often.
        private const long CheckInterval = 400 * Time.Millisecond;

        // How long each carrier may leave an ask unanswered, or four round trips if that is longer.
        private const long UdpPatience = 750 * Time.Millisecond, SocketPatience = 4 * Time.Second;

        private Carrier heardBy; // that brought the last authentic packet
        private long unansweredSince = Time.Never;
        private long askedAt, answeredAt, movedAt; // most recently
        private long lastMessageAt; // sent or received

        /// <summary>The carrier that datagrams leave by.</summary>
        public Carrier Carrier { get; private set; }

        /// <summary>Whether the carrier can be replaced, so that its failure is worth noticing early.</summary>
        public bool WatchesCarrier { get; set; }

        /// <summary>Whether the carrier has enough queued. Data then waits in its channel, where what goes stale is dropped.</summary>
        public bool Backlogged { get; set; }

        /// <summary>Whether there has been an answer since the last move.</summary>
        public bool Answered { get; private set; }

        /// <summary>How long the carrier in use has worked: from the move to it until its latest answer.</summary>
        public long CarrierLasted => Math.Max(answeredAt - movedAt, 0);

        private bool Lossless => Carrier == Carrier.WebSocket;

        private bool WaitsForCarrier => Backlogged || prober.Stalled;

        private long Patience => Math.Max(Lossless ? SocketPatience : UdpPatience, 4 * rtt.Smoothed);

        // When a watched carrier must be asked for an answer.
        private long CheckAt
        {
            get
            {
                if (!WatchesCarrier) return Time.Never;
                if (unansweredSince == Time.Never) return lastMessageAt >= answeredAt ? answeredAt + CheckInterval : Time.Never;
                if (Lossless || askedAt - unansweredSince > Patience) return askedAt + CheckInterval;
                // Several asks fit in the second half of the wait, so that chance losses do not condemn UDP.
                return Math.Max(unansweredSince + Patience / 2, askedAt + Patience / 8);
            }
        }

        /// <summary>Whether the carrier in use has left an ask unanswered for so long that it should be replaced.</summary>
        public bool CarrierFailed(long now) => now - unansweredSince > Patience;

        /// <summary>Whether a datagram is a reset that does not count, since its carrier may lead to another server with the same key.</summary>
        public bool IsStrayReset(ArraySegment<byte> datagram, Carrier by) => by != heardBy && IsReset(datagram);

        /// <summary>Moves to another carrier, or to another WebSocket. All that is in flight counts as lost.</summary>
        public void Move(Carrier to, long now)
        {
            Carrier = to;
            Answered = false;
            movedAt = now;
            unansweredSince = Time.Never;
            prober.Restart(Lossless);
            if (state >= State.Farewell) return;
            ledger.GiveUp(now);
            probing = false;
            Moved(newNetwork: true, now);
        }

        private void NoteAsk(long now)
        {
            askedAt = now;
            unansweredSince = Math.Min(unansweredSince, now);
        }

        private void NoteAnswer(long now)
        {
            Answered = true;
            answeredAt = now;
            unansweredSince = ledger.Asking > 0 ? now : Time.Never;
        }
    }
}
