#nullable enable

namespace Gamewire.Transport
{
    /// <summary>Learns how coarse the clock is from how late the pacer's timers fire.</summary>
    internal struct ClockStep
    {
        // Any timer may be this late, which the pacer allows for anyway.
        private const long Prompt = 2 * Time.Millisecond;

        // This covers Windows' 15.6 ms. A later timer was stalled, and a stall earns no burst.
        private const long Coarsest = 20 * Time.Millisecond;

        // A later timer moves the estimate by one part in Rise, so that one hiccup counts for half. A prompter one
        // moves it by one in Decay, so that it stays near the top of what a stepping clock shows.
        private const int Rise = 2, Decay = 32;

        private long lateness;

        /// <summary>The clock's step, or zero if its timers are as prompt as any.</summary>
        public long Length => lateness > Prompt ? lateness : 0;

        public void TimerFired(long late)
        {
            if (late <= Coarsest) lateness += (late - lateness) / (late > lateness ? Rise : Decay);
        }
    }
}
