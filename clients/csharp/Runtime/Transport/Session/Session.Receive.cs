#nullable enable
using System;

namespace Gamewire.Transport
{
    // Datagrams from the server.
    internal sealed partial class Session
    {
        private const int MaxChallenges = 4;

        // Any server with the same key can make a valid reset, and sends one when a packet strays to it. So it takes
        // this many, over this long, with no authentic packet among them.
        private const int ResetsToEnd = 3;
        private const long ResetGrace = 500 * Time.Millisecond;

        private readonly Ring<long> challenges = new Ring<long>();
        private long lastAckCarrier, firstResetAt;
        private int resets; // since the last authentic packet

        /// <summary>Takes any datagram, which it may overwrite.</summary>
        public void Receive(ArraySegment<byte> datagram, long now, Carrier by = Carrier.Udp)
        {
            if (agreement == null || state == State.Done) return;
            Inbox.Now = now;
            if (IsReset(datagram))
            {
                if (!IsStrayReset(datagram, by)) ReceiveReset(now);
            }
            else if (datagram.Count <= Math.Max(config.MaxDatagram, config.Ceiling) && Header.Read(datagram, acker.Largest, out Header h) &&
                acker.IsFresh(h.Number) && agreement.Cipher.Open(h, datagram, out ArraySegment<byte> payload))
            {
                liveness.Heard(now);
                heardBy = by;
                resets = 0;
                received.Add(datagram.Count, now);
                if (!ReceivePayload(h, new Reader(payload), now)) Abort(new CloseReason(CloseCause.Violation, $"in the server's packet {h.Number}"), now);
            }
            else
            {
                dropped++;
            }
        }

        private void ReceiveReset(long now)
        {
            if (resets++ == 0)
            {
                firstResetAt = now;
                pinging = true;
            }
            if (resets < ResetsToEnd || now - firstResetAt < Math.Max(ResetGrace, 2 * rtt.Smoothed)) return;
            End(state == State.Farewell ? closing! : new CloseReason(CloseCause.Reset, remote: true), State.Done, now);
        }

        private bool IsReset(ArraySegment<byte> datagram)
        {
            if (datagram.Count != 1 + Datagram.ResetTokenSize || datagram[0] != Datagram.Reset) return false;
            int difference = 0;
            for (int i = 0; i < Datagram.ResetTokenSize; i++) difference |= datagram[1 + i] ^ agreement!.Server.ResetToken[i];
            return difference == 0;
        }

        // Returns false on a violation.
        private bool ReceivePayload(Header h, Reader r, long now)
        {
            if (h.HasAck && !ReceiveAck(h, ref r, now)) return false;
            witnessHeard |= r.Left == 0 && h.Ask == Ask.Now;
            Fate fate = Fate.Arrived;
            while (r.Left > 0)
            {
                if (!Frame.Read(ref r, packet.Format, out Frame f)) return false;
                switch (f.Type)
                {
                    case FrameType.Close:
                        ReceiveClose(f.Reason!, now);
                        r.Rest();
                        break;
                    case FrameType.Challenge:
                        if (challenges.Count == MaxChallenges) challenges.RemoveFront();
                        challenges.Add() = f.Echo;
                        break;
                    case FrameType.Proof:
                    case FrameType.Padding:
                        break;
                    default:
                        if (state >= State.Lingering) return true; // the game will not see it, so it gets no ack
                        liveness.HeardMessage();
                        lastMessageAt = now;
                        Verdict verdict = Channels.Receive(ref f, h.Number);
                        if (verdict == Verdict.Violation) return false;
                        if (verdict == Verdict.Discarded && h.Ask != Ask.None) fate = Fate.Discarded;
                        break;
                }
            }
            acker.Record(h, fate, now);
            if (farewellAcknowledged) CloseAcknowledged(now);
            return true;
        }

        private bool ReceiveAck(Header h, ref Reader r, long now)
        {
            long previous = ledger.LargestAcknowledged;
            Ack ack = Ack.Read(ref r, h.WideAck, previous);
            if (Stamped) ack.ReadTimestamp(ref r);
            if (r.Failed) return false;
            if (h.Number < lastAckCarrier) return true;
            lastAckCarrier = h.Number;
            bool news = ack.Largest > previous;
            if (news && prober.Stalled) ledger.EndStall();
            if (!ledger.Apply(ack, now)) return false;
            if (news) prober.Answered(now);
            if (news && heardBy == Carrier && ack.Hold != Ack.UnknownHold) NoteAnswer(now);
            farewellAcknowledged |= ack.Largest >= firstFarewell; // every packet from that one on has the close frame
            return true;
        }
    }
}
