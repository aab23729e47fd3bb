#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>A driver with no thread and no UDP, for a browser. It works only within <see cref="Pump"/>, and all calls come from one thread.</summary>
    internal class PumpedDriver : Driver
    {
        // After this long without a turn, the page has been busy or frozen. A browser delivers what arrived meanwhile
        // only once the frame is over, so timeouts then wait for Grace.
        private const long LongGap = 250 * Time.Millisecond, Grace = 100 * Time.Millisecond;

        // Enough to empty a socket's queue.
        private const int MostTurns = 64;

        private long pumpedAt, judgedAt, graceUntil;

        public PumpedDriver(Session session, Dialer dialer, Func<IMessageSocket> open) : base(session, dialer, null, new WebCarrier(open)) { }

        /// <summary>Whether the connection is over, and its socket closed.</summary>
        public bool Finished { get; private set; }

        public override void Start()
        {
            base.Start();
            Pump();
        }

        public override void Pump()
        {
            if (Finished) return;
            long now = Now;
            if (now - pumpedAt > LongGap)
            {
                judgedAt = pumpedAt;
                graceUntil = now + Grace;
            }
            if (now >= graceUntil) judgedAt = now;
            pumpedAt = now;

            long? next = 0;
            for (int turns = 0; next == 0 && turns < MostTurns; turns++) next = Turn(judgedAt);
            if (next != null) return;
            Finished = true;
            Finish();
        }
    }
}
