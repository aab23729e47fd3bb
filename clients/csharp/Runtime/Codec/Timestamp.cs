#nullable enable
using System;

namespace Gamewire
{
    /// <summary>
    /// An instant, as Go's time.Time is sent. It converts to and from DateTimeOffset, which holds only the years 1 to 9999
    /// in steps of 100 ns. The default is Go's zero Time, and equals DateTimeOffset.MinValue.
    /// </summary>
    public readonly struct Timestamp : IEquatable<Timestamp>
    {
        private const int SecondsBits = 40, MaxNanos = 999_999_999, NanosPerTick = 100;
        private const long MaxSeconds = (1L << (SecondsBits - 1)) - 1;

        /// <summary>Makes an instant from its parts.</summary>
        /// <exception cref="ArgumentException">A part is out of range.</exception>
        public Timestamp(long seconds, int nanos)
        {
            Arithmetic.Require(seconds >= -MaxSeconds - 1 && seconds <= MaxSeconds, "a time is within the years -17000..17000");
            Arithmetic.Require(nanos >= 0 && nanos <= MaxNanos, "nanoseconds are less than a second");
            (Seconds, Nanos) = (seconds, nanos);
        }

        /// <summary>Whole seconds since the start of the year 1, in UTC.</summary>
        public long Seconds { get; }

        /// <summary>The nanoseconds after those.</summary>
        public int Nanos { get; }

        /// <summary>Keeps the instant, and drops the offset.</summary>
        public static implicit operator Timestamp(DateTimeOffset time) =>
            new Timestamp(time.UtcTicks / TimeSpan.TicksPerSecond, (int)(time.UtcTicks % TimeSpan.TicksPerSecond) * NanosPerTick);

        /// <summary>Returns the instant in UTC. One that DateTimeOffset cannot hold becomes its least or greatest value.</summary>
        public DateTimeOffset ToDateTimeOffset()
        {
            long ticks = Seconds * TimeSpan.TicksPerSecond + Nanos / NanosPerTick;
            return new DateTimeOffset(Math.Min(Math.Max(ticks, 0), DateTime.MaxValue.Ticks), TimeSpan.Zero);
        }

        /// <summary>Compares instants.</summary>
        public static bool Same(Timestamp a, Timestamp b) => a.Equals(b);

        /// <summary>Writes a time.</summary>
        public static void Write(BitWriter w, Timestamp time)
        {
            w.WriteSigned(time.Seconds, SecondsBits);
            w.WriteRange(time.Nanos, 0, MaxNanos);
        }

        /// <summary>Reads a time.</summary>
        public static Timestamp Read(BitReader r) => new Timestamp(r.ReadSigned(SecondsBits), (int)r.ReadRange(0, MaxNanos));

        /// <summary>Stores a time's two codes from index at, and returns the index after them.</summary>
        public static int GetCodes(Timestamp time, ulong[] codes, int at)
        {
            codes[at++] = Codes.OfSigned(time.Seconds, SecondsBits);
            codes[at++] = (ulong)time.Nanos;
            return at;
        }

        /// <summary>Returns the time that two codes stand for.</summary>
        public static Timestamp Decode(ulong seconds, ulong nanos) =>
            new Timestamp(Codes.ToSigned(seconds, SecondsBits), (int)Math.Min(nanos, MaxNanos));

        /// <summary>Compares instants.</summary>
        public static bool operator ==(Timestamp a, Timestamp b) => a.Equals(b);

        /// <summary>Compares instants.</summary>
        public static bool operator !=(Timestamp a, Timestamp b) => !a.Equals(b);

        /// <inheritdoc/>
        public bool Equals(Timestamp other) => Seconds == other.Seconds && Nanos == other.Nanos;

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is Timestamp time && Equals(time);

        /// <inheritdoc/>
        public override int GetHashCode() => (Seconds, Nanos).GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => ToDateTimeOffset().ToString("O");
    }
}
