#nullable enable
using System;
using System.Collections.Generic;
using Gamewire.Timeline;

namespace Gamewire.Scenes.Internal
{
    /// <summary>An entity as it was from some tick on.</summary>
    internal struct PastState
    {
        public ulong Tick;
        public ulong Before; // the last tick at which it was known to have the state before, or 0 after a jump
        public ulong End; // the tick after which it is gone or out of view, or 0
        public int Jumps;
        public IEntity Value;
    }

    /// <summary>An entity on a client: what the server has said of it, and what is drawn.</summary>
    internal sealed class Shown
    {
        /// <summary>How long a correction takes to fade.</summary>
        private static readonly TimeSpan SmoothingTime = TimeSpan.FromMilliseconds(150);

        private readonly Track<bool> ticks = new Track<bool>((a, b, fraction) => a); // at which its state is known
        private readonly List<PastState> states = new List<PastState>(); // one for each change, from the one that is being drawn
        private bool removed;
        private bool ended; // it has been drawn at the end of its first state
        private ulong copied; // the tick of the state that Value is a plain copy of, or 0

        // The difference between what was drawn and what should have been, which fades.
        private IEntity? believed, drawn;
        private TimeSpan since;
        private bool fading;

        public Shown(SceneKind kind)
        {
            Kind = kind;
            Value = kind.NewValue();
        }

        public SceneKind Kind { get; }

        public ulong Id { get; set; }

        /// <summary>What is drawn.</summary>
        public IEntity Value { get; }

        public bool Visible { get; set; }

        public Span Span { get; private set; }

        /// <summary>The newest tick at which its state is known, or 0 for a predicted spawn that the server has yet to confirm.</summary>
        public ulong KnownAt { get; private set; }

        public Predicted? Prediction { get; set; }

        /// <summary>Whether it was predicted, and is to leave at once.</summary>
        public bool Over { get; set; }

        public PastState Newest => states[states.Count - 1];

        /// <summary>Whether the server's last word is that it is in view.</summary>
        public bool Present => states.Count > 0 && Newest.End == 0;

        /// <summary>Whether it has left, and has no future.</summary>
        public bool Finished => Over || (!Visible && ended && !Present && StateAt(Span.From) == states.Count - 1);

        private bool Extrapolates => Kind.Extrapolated && Prediction == null;

        public void Reset()
        {
            Forget(states.Count);
            ticks.Reset();
            removed = ended = fading = Visible = Over = false;
            copied = KnownAt = 0;
            Span = default;
        }

        /// <summary>Adds a state that differs from the last. Its codes begin with the mark.</summary>
        public void Change(ulong tick, ArraySegment<ulong> codes, in DrawTimes frame)
        {
            if (removed || tick <= KnownAt) return;
            var s = new PastState { Tick = tick, Jumps = Mark.Jumps(codes[0]), Value = Kind.NewValue() };
            if (states.Count > 0) s.Value.Copy(Newest.Value); // so that strings which have not changed are kept
            s.Value.SetCodes(codes.Array!, codes.Offset + 1);
            ulong removedAt = Mark.RemovedAt(codes[0], tick);
            if (removedAt != 0) s.Tick = Math.Max(removedAt, KnownAt + 1);
            if (Present && Newest.Jumps == s.Jumps)
            {
                s.Before = KnownAt;
                ticks.Add(s.Tick, true);
            }
            else ticks.Teleport(s.Tick, true);
            states.Add(s);
            KnownAt = s.Tick;
            removed = removedAt != 0;
            if (removed) End();
            if (Extrapolates && s.Before != 0) Smooth(frame);
        }

        /// <summary>Notes that it still had its newest state at a tick.</summary>
        public void Rest(ulong tick, in DrawTimes frame)
        {
            if (tick <= KnownAt || !Present) return;
            bool stops = Extrapolates && KnownAt == Newest.Tick;
            ticks.Add(tick, true);
            KnownAt = tick;
            if (stops) Smooth(frame);
        }

        /// <summary>Notes that it is gone, or out of view, after the last tick at which it is known.</summary>
        public void End()
        {
            if (Present)
            {
                PastState last = Newest;
                last.End = KnownAt;
                states[states.Count - 1] = last;
            }
            Over = Prediction != null;
        }

        /// <summary>Moves its past up to a frame, and sets Visible and Value. One that ends is drawn for a frame at its end.</summary>
        public void Draw(in DrawTimes frame)
        {
            bool begun = ticks.At(frame.Moment, out _, out Span span);
            Span = span;
            bool inPast = false;
            if (begun)
            {
                int passed = StateAt(span.From);
                if (Kind.Extrapolated && passed > 0 && passed == states.Count - 1) passed--; // extrapolation needs the last two
                Forget(passed);
                ulong end = states[StateAt(span.From)].End;
                bool atEnd = end != 0 && frame.Moment >= end;
                bool outdated = !frame.Interpolated && !removed; // the newest snapshot is without it
                inPast = !atEnd || (!ended && !outdated);
                ended = atEnd;
            }
            // One that is no longer predicted stays in sight, though its past may begin a little later.
            Visible = !Over && (inPast || Prediction != null || (!begun && Visible));
            if (Visible) Compose(frame);
        }

        /// <summary>Follows a change in what is believed of it. The difference from what the last frame drew is carried on, and fades.</summary>
        public void Smooth(in DrawTimes frame)
        {
            if (!Visible || Over) return;
            believed ??= Kind.NewValue();
            drawn ??= Kind.NewValue();
            Believe(believed, frame);
            drawn.Copy(Value);
            since = frame.At;
            fading = believed.Parent() == drawn.Parent();
        }

        /// <summary>Drops what is left of a correction.</summary>
        public void Snap() => fading = false;

        private void Compose(in DrawTimes frame)
        {
            Believe(Value, frame);
            if (!fading) return;
            double passed = (double)(frame.At - since).Ticks / SmoothingTime.Ticks;
            fading = passed < 1 && drawn.Parent() == Value.Parent();
            if (!fading) return;
            // A cubic that starts and ends at rest, so that the entity's speed does not jump.
            ((IBlended)Value).WireAdvance(believed!, drawn!, (1 - passed) * (1 - passed) * (1 + 2 * passed));
            copied = 0;
        }

        // Sets x to the entity as it is thought to be in a frame.
        private void Believe(IEntity x, in DrawTimes frame)
        {
            if (Prediction != null) Blend(x, Prediction.Previous, Prediction.State, frame.Fraction);
            else if (Kind.Extrapolated) Extrapolate(x, frame);
            else Interpolate(x);
        }

        private void Interpolate(IEntity x)
        {
            PastState from = states[StateAt(Span.From)];
            PastState to = states[StateAt(Span.To)];
            if (from.Tick != to.Tick) Blend(x, from.Value, to.Value, Span.Fraction);
            else if (x != Value) x.Copy(from.Value);
            else if (copied != from.Tick) // most entities rest most of the time
            {
                x.Copy(from.Value);
                copied = from.Tick;
            }
        }

        private void Extrapolate(IEntity x, in DrawTimes frame)
        {
            PastState newest = Newest;
            if (states.Count < 2 || newest.Before == 0 || newest.End != 0 || KnownAt > newest.Tick)
            {
                Blend(x, newest.Value, newest.Value, 0);
                return;
            }
            double tick = Math.Clamp(frame.Present, newest.Tick, newest.Tick + frame.LongestGuess);
            Blend(x, states[states.Count - 2].Value, newest.Value, (tick - newest.Before) / (newest.Tick - newest.Before));
        }

        // It does not mix offsets from two parents.
        private void Blend(IEntity x, IEntity from, IEntity to, double t)
        {
            copied = 0;
            if (from.Parent() == to.Parent()) ((IBlended)x).WireBlend(from, to, t);
            else x.Copy(t < 1 ? from : to);
        }

        // Returns the index of the state that it had at a tick, or of the oldest.
        private int StateAt(ulong tick)
        {
            int i = 0;
            while (i + 1 < states.Count && states[i + 1].Tick <= tick) i++;
            return i;
        }

        private void Forget(int oldest)
        {
            for (int i = 0; i < oldest; i++) Kind.Recycle(states[i].Value);
            states.RemoveRange(0, oldest);
        }
    }
}
