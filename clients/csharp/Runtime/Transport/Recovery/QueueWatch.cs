#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Looks in round trips for a queue of our making. Jitter only adds delay, so it judges the least of each few samples.</summary>
    internal struct QueueWatch
    {
        private const long LeastTolerance = 7 * Time.Millisecond, MostTolerance = 60 * Time.Millisecond;
        private const int GroupSize = 4;

        private long floor, groupStart, groupLeast, groupMost, wander, beforeCut;
        private int samples;

        /// <summary>Takes a sample, and returns the share of the bytes in flight that the path holds without a queue: 1 if there is none.</summary>
        /// <remarks>On a slow link a full datagram takes datagramTime longer than a small one, and that is no queue.</remarks>
        public double Add(long sample, long datagramTime, long clockStep, long now, bool limited)
        {
            sample = Math.Max(sample, 1);
            if (samples++ == 0) (groupStart, groupLeast, groupMost) = (now, sample, sample);
            // A growing queue raises each sample above the last; only a fall shows that the path wanders by itself.
            // A fall within one step of the clock may be the clock's.
            long fall = Math.Max(groupMost - sample - clockStep, 0);
            wander += (fall - wander) / (fall > wander ? 4 : 16);
            groupLeast = Math.Min(groupLeast, sample);
            groupMost = Math.Max(groupMost, sample);
            if (samples < GroupSize || now - groupStart < groupLeast / 4) return 1;

            samples = 0;
            long usual = groupLeast + 2 * wander; // one lucky sample must not set the floor
            if (floor == 0 || usual < floor) floor = usual;
            long tolerance = Math.Min(LeastTolerance + datagramTime + Math.Max(2 * wander, clockStep), MostTolerance), before = beforeCut;
            beforeCut = 0;
            if (groupLeast - floor <= tolerance || !limited) return 1;
            if (before != 0 && groupLeast > before - (before - floor) / 8)
            {
                floor = usual; // a cut did not help: the route has changed, or the queue is another flow's
                return 1;
            }
            beforeCut = groupLeast;
            return (double)floor / sample;
        }
    }
}
