#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>
    /// Notices that packets within the floor keep being lost, and that none as large arrives. Only then are they
    /// probed for, so that they cost nothing on a path that carries them.
    /// </summary>
    internal struct FloorWatch
    {
        // Long enough for plain loss to have let every usual size through.
        private const long Delay = Time.Second;

        // Outlasts the wait for any resend.
        private const long Memory = 5 * Time.Second;

        private long from, until, passedAt;
        private int passed; // the largest to arrive since the first loss, or less once that is out of date

        public bool Suspects(int size, long now) => size > passed && from <= now && now < until;

        public void Arrived(int size, long now)
        {
            if (size < passed) return;
            passed = size;
            passedAt = now;
        }

        public void Lost(in SentPacket p, long now)
        {
            if (now >= until) this = new FloorWatch { from = p.At + Delay };
            if (now - passedAt >= Delay) passed = Math.Min(passed, p.Size - 1); // the path may have narrowed since
            if (p.Size > passed) until = now + Memory;
        }
    }
}
