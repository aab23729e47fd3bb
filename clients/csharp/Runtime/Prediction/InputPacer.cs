#nullable enable
using System;
using Gamewire.Timeline;

namespace Gamewire.Prediction
{
    /// <summary>
    /// Times inputs so that the unluckiest of them reaches the server half a tick early. It works in rounds: find the
    /// shortest wait among some inputs, shift the schedule by what that is off, and begin again with the inputs made after
    /// the shift. It thus never acts twice on one error, whatever the round trip. The queue that a stall leaves ends a
    /// round early, and is shifted out quickly.
    /// </summary>
    internal sealed class InputPacer
    {
        private const ulong WaitSamples = 8; // inputs that an ack's Wait covers
        private const ulong RoundInputs = 64; // inputs that each adjustment is based on
        private const long MaxHitch = 250 * Nanos.Millisecond; // a longer one is not made up for
        private const long MaxBacklog = 100 * Nanos.Millisecond; // a queue as long as this, and as four messages' worth, is the wake of a stall
        private const long MaxExtraWait = 40 * Nanos.Millisecond; // so is one in which every input waits this much too long
        private const long DrainStretch = 7; // periods added after each input until such a queue is gone

        private bool started;
        private long next; // when an input is due
        private long gap; // how long before that the last one was

        private long shift; // still to be added to the schedule
        private ulong round; // the last input made before the round
        private bool measured;
        private long shortest;
        private bool draining; // whether shift is a stall's queue
        private int backlog; // the longest that acks have reported that queue
        private ulong drained; // the last input made while draining

        public long Period { get; set; }

        /// <summary>New inputs in the last message that had any.</summary>
        public int Batch { get; set; } = 1;

        public bool Started => started;

        private long Spacing => Batch * Period;

        private long LongestQueue => Math.Max(MaxBacklog, 4 * Spacing);

        /// <summary>Returns how many inputs to make, at most room, and whether the time for one has come, with room or without.</summary>
        public int Due(long now, ulong made, int room, out bool ticked)
        {
            if (!started || now - next > Math.Max(MaxHitch, Period)) (started, next) = (true, now);
            ticked = next <= now;
            int count = 0;
            for (; next <= now; next += gap)
            {
                if (count < room) count++;
                gap = Period + Stretch(made + (ulong)count);
            }
            return count;
        }

        public double Fraction(long now) => started ? Math.Clamp(1 - (double)(next - now) / gap, 0, 1) : 1;

        /// <summary>Takes the newest ack.</summary>
        public void Hear(in Ack ack)
        {
            if (!draining && Backlogged(ack))
            {
                shift = (ack.Queued - Batch + 1) * Period;
                (draining, backlog) = (true, ack.Queued);
            }
            if (draining && ack.Queued > backlog) // the first ack saw only part of the queue
            {
                shift += (ack.Queued - backlog) * Period;
                backlog = ack.Queued;
            }
            long wait = Nanos.Of(ack.Wait);
            if (shift != 0 || ack.Applied < round + WaitSamples) return;
            if (!measured || wait < shortest) (measured, shortest) = (true, wait);
            if (ack.Applied >= round + RoundInputs) (shift, round, measured) = (Math.Min(shortest, LongestQueue) - Period / 2, ack.Applied, false);
        }

        // Whether an ack tells of a queue that has yet to be drained.
        private bool Backlogged(in Ack ack)
        {
            if (ack.Queued < Batch || ack.Applied + (ulong)ack.Queued <= drained) return false;
            if (ack.Queued * Period >= LongestQueue) return true;
            long extra = Nanos.Of(ack.Wait) - Period / 2;
            return ack.Applied >= drained + WaitSamples && extra > Math.Max(MaxExtraWait, 3 * Spacing / 2);
        }

        // Returns what to add to the period after an input.
        private long Stretch(ulong number)
        {
            if (shift == 0) return 0;
            long most = draining ? DrainStretch * Period : Period / 10;
            if (draining) drained = number;
            long step = Math.Clamp(shift, -most, most);
            shift -= step;
            draining &= shift != 0;
            (round, measured) = (number, false);
            return step;
        }
    }
}
