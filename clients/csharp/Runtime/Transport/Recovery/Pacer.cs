#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>Spreads packets over time, so that a burst does not fill a router's queue.</summary>
    internal struct Pacer
    {
        private long paidAt; // when all that has been sent is paid for

        /// <summary>When a sender that may run this many bytes ahead can go on. The rate is in bytes a tick.</summary>
        public long Next(int burst, double rate) => paidAt - (long)(burst / rate);

        /// <summary>Charges a packet. Up to slack of unused time may be made up for.</summary>
        public void Spend(int bytes, double rate, long slack, long now) => paidAt = Math.Max(paidAt, now - slack) + (long)(bytes / rate);
    }
}
