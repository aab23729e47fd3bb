#nullable enable
using System;
using Gamewire.Timeline;

namespace Gamewire.Prediction
{
    /// <summary>The server's word on our inputs. It comes in the same message as the state that those inputs led to.</summary>
    public readonly struct Ack
    {
        private const ulong MaxNumber = (1UL << 48) - 1;

        /// <summary>Makes an ack from its parts, for a game whose schema carries them.</summary>
        public Ack(ulong applied, int queued, TimeSpan wait) => (Applied, Queued, Wait) = (applied, queued, wait);

        /// <summary>The number of the last input handed to the game or dropped for its age, or 0.</summary>
        public ulong Applied { get; }

        /// <summary>How many more have been received, and wait their turn.</summary>
        public int Queued { get; }

        /// <summary>The shortest time that any of the last eight applied inputs spent queued.</summary>
        public TimeSpan Wait { get; }

        internal bool Sound => Applied <= MaxNumber && Queued >= 0 && Queued <= InputConfig.MaxWindow && Wait.Ticks >= 0 && Wait.Ticks <= TimeSpan.TicksPerMinute;

        /// <summary>Reads what the server's Ack.Write wrote. After an error, which r keeps, the ack is zero.</summary>
        public static Ack Read(BitReader r)
        {
            var ack = new Ack(r.ReadUvarint(), (int)r.ReadUvarint(31), Nanos.ToTimeSpan((long)r.ReadUvarint(50) * Nanos.Microsecond));
            if (!ack.Sound) r.Fail("an ack holds a number below 2^48, at most 1,024 queued inputs and a wait of at most a minute");
            return r.Failed ? default : ack;
        }
    }
}
