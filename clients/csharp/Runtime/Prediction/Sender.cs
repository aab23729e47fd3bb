#nullable enable
using System;
using Gamewire.Timeline;

namespace Gamewire.Prediction
{
    /// <summary>
    /// Numbers our inputs, from 1, and repeats each until the server's predict.Buffer has it. It lasts as long as the
    /// connection, from room to room. A sender is for one thread at a time. It copies what it is given.
    /// </summary>
    public sealed class Sender
    {
        private const long TimeUnit = 10 * Nanos.Millisecond;
        private const long MaxTime = (1L << 36) - 1;

        private readonly InputConfig config;
        private readonly byte[] bytes; // MaxInput for each input, by number
        private readonly int[] sizes;
        private readonly long[] madeAt; // by clock
        private readonly InputPacer pacer = new InputPacer();
        private ulong made, sent, received, applied;
        private long epoch; // of the first Due
        private long clock; // from epoch to the latest Due

        /// <summary>Makes a sender for a server whose ticks are a period apart.</summary>
        /// <exception cref="ArgumentException">The period or the config is out of range.</exception>
        public Sender(TimeSpan period, InputConfig config = default)
        {
            (this.config, pacer.Period) = (config.Resolve(), Nanos.Period(period));
            (bytes, sizes) = (new byte[this.config.Window * this.config.MaxInput], new int[this.config.Window]);
            madeAt = new long[this.config.Window];
        }

        /// <summary>Whether to send a message: since the last Append, an input has been added, or a tick has gone by with the window full.</summary>
        public bool Ready { get; private set; }

        /// <summary>How many inputs the server is not known to have applied or dropped.</summary>
        public int Pending => (int)(made - applied);

        /// <summary>Says that the server's ticks are now a new period apart. It returns false unless that is from a microsecond to a minute.</summary>
        public bool SetPeriod(TimeSpan period)
        {
            if (!Nanos.IsPeriod(Nanos.Of(period))) return false;
            pacer.Period = Nanos.Of(period);
            return true;
        }

        /// <summary>
        /// Returns how many inputs to add now. Call it once a frame: it is also the clock by which the server is told each
        /// input's age. They come one a period, and up to 10% sooner or later to keep the server's queue just short of running
        /// dry. After a stall they come at an eighth of the rate until that queue is gone. None is due while the window is full.
        /// </summary>
        public int Due(TimeSpan now)
        {
            if (!pacer.Started) epoch = Nanos.Of(now);
            clock = Math.Max(clock, Nanos.Of(now) - epoch);
            int count = pacer.Due(Nanos.Of(now), made, config.Window - Pending, out bool ticked);
            Ready |= ticked;
            return count;
        }

        /// <summary>Returns how far now is from the last input that was due to the next, from 0 to 1, for drawing between predicted states.</summary>
        public double Fraction(TimeSpan now) => Pending == config.Window ? 1 : pacer.Fraction(Nanos.Of(now));

        /// <summary>
        /// Takes the input for one tick, and returns its number. If the input was not due and the window is full, it returns 0,
        /// and the input must not be predicted.
        /// </summary>
        /// <exception cref="ArgumentException">The input exceeds MaxInput.</exception>
        public ulong Add(ReadOnlySpan<byte> input)
        {
            if (input.Length > config.MaxInput) throw new ArgumentException($"an input of {input.Length} bytes exceeds the MaxInput of {config.MaxInput}");
            if (Pending == config.Window) return 0;
            sizes[Slot(++made)] = input.Length;
            madeAt[Slot(made)] = clock;
            input.CopyTo(Input(made));
            Ready = true;
            return made;
        }

        /// <summary>Appends to w a message of every input that the server is not known to have. Send it on an unreliable channel.</summary>
        public void Append(BitWriter w)
        {
            Ready = false;
            if (made > sent) pacer.Batch = (int)(made - sent);
            sent = made;
            w.WriteUvarint(received + 1);
            if (pacer.Started)
            {
                w.WriteUvarint(0);
                WriteTime(w, clock);
            }
            for (ulong n = received + 1; n <= made; n++)
            {
                Span<byte> input = Input(n);
                bool repeats = n > received + 1 && input.SequenceEqual(Input(n - 1));
                w.WriteUvarint(repeats ? 0 : (ulong)input.Length + 1);
                if (!repeats) w.WriteRaw(input, 8 * input.Length);
                if (pacer.Started) WriteTime(w, clock - madeAt[Slot(n)]);
            }
        }

        /// <summary>Takes the server's word. Acks may be lost, repeated and reordered. It refuses one for an input that was never made, with false.</summary>
        public bool Ack(in Ack ack)
        {
            if (!ack.Sound || ack.Applied + (ulong)ack.Queued > made) return false;
            received = Math.Max(received, ack.Applied + (ulong)ack.Queued);
            if (ack.Applied >= applied)
            {
                applied = ack.Applied;
                pacer.Hear(ack);
            }
            return true;
        }

        private static void WriteTime(BitWriter w, long time) => w.WriteUvarint((ulong)Math.Min(time / TimeUnit, MaxTime));

        private int Slot(ulong number) => (int)(number % (ulong)sizes.Length);

        private Span<byte> Input(ulong number) => bytes.AsSpan(Slot(number) * config.MaxInput, sizes[Slot(number)]);
    }
}
