#nullable enable
using System;
using Gamewire.Timeline;

namespace Gamewire.Scenes
{
    /// <summary>
    /// The controls of a client that plays a demo. They take effect in the next Update, and handlers may use them. Times are
    /// the game's, from the demo's first frame.
    /// </summary>
    public sealed class Playback
    {
        private readonly Func<TimeSpan> now;
        private readonly long length;
        private double speed = 1;
        private bool paused;
        private TimeSpan? counted; // up to when the clock's time is in Goal; null until a seek has been drawn

        internal Playback(DemoInfo info, Func<TimeSpan> now)
        {
            Info = info;
            this.now = now;
            length = TimeOf(info.LastTick);
        }

        /// <summary>What the demo says of itself.</summary>
        public DemoInfo Info { get; }

        /// <summary>The time of the last frame.</summary>
        public TimeSpan Length => Nanos.ToTimeSpan(length);

        /// <summary>The time that is drawn, or that has been sought.</summary>
        public TimeSpan Position => Nanos.ToTimeSpan(Drawn);

        /// <summary>Whether the last frame is shown. A seek goes on from there.</summary>
        public bool AtEnd => !Seeking && Drawn == length;

        /// <summary>How many times faster than the clock the demo plays, which is 1 at first. A speed that is not above zero stands still.</summary>
        public double Speed
        {
            get => speed;
            set
            {
                FollowClock();
                speed = value > 0 ? Math.Min(value, float.MaxValue) : 0;
            }
        }

        /// <summary>Stops time, or lets it run again.</summary>
        public bool Paused
        {
            get => paused;
            set
            {
                FollowClock();
                paused = value;
            }
        }

        internal long Drawn { get; set; }

        /// <summary>The time that the next Update draws.</summary>
        internal long Goal { get; set; }

        /// <summary>Whether it gets there by a jump.</summary>
        internal bool Seeking { get; set; } = true;

        /// <summary>
        /// Jumps to a time, forwards or back, or to the nearest that the demo has. Every entity leaves and spawns anew, within
        /// one frame. The messages in between are not handled.
        /// </summary>
        public void Seek(TimeSpan to)
        {
            Goal = Drawn = to >= Length ? length : Math.Max(Nanos.Of(to), 0);
            Seeking = true;
            counted = null;
        }

        /// <summary>Plays on by some time at once, even while paused. Every spawn, leave and message on the way is handled. A negative time does nothing.</summary>
        public void Step(TimeSpan by) => Advance(by >= Length ? length : Nanos.Of(by));

        internal long TimeOf(ulong tick) => (long)(tick - Info.FirstTick) * Info.PeriodNanos;

        internal double MomentOf(long time) => Info.FirstTick + (ulong)(time / Info.PeriodNanos) + (double)(time % Info.PeriodNanos) / Info.PeriodNanos;

        /// <summary>The clock starts after the first frame, and after that of each seek.</summary>
        internal void StartClock()
        {
            if (!Seeking) counted ??= now();
        }

        internal void FollowClock()
        {
            if (counted == null) return;
            TimeSpan time = now();
            if (!paused) Advance((long)Math.Clamp(Nanos.Of(time - counted.Value) * speed, 0, long.MaxValue / 2));
            counted = time;
        }

        private void Advance(long by) => Goal += Math.Clamp(by, 0, length - Goal);
    }
}
