#nullable enable
using System;
using System.Collections.Generic;
using Gamewire.Timeline;

namespace Gamewire.Scenes.Internal
{
    /// <summary>The times at which entities were last drawn.</summary>
    internal struct DrawTimes
    {
        public bool Drawn;
        public bool Interpolated; // or else the moment is the newest snapshot
        public TimeSpan At;
        public double Moment; // the tick, for those that are interpolated
        public Span Span; // the snapshots that it lies between
        public double Present; // the tick that the server is thought to be at, for those that are extrapolated
        public double LongestGuess; // the most ticks by which those go past their newest state
        public double Fraction; // of the way from the last input but one to the last, for those that are predicted
    }

    // What is drawn in a frame, and what comes and goes in it.
    internal sealed partial class Visit
    {
        private const long LongestGuess = 250 * Nanos.Millisecond;

        /// <summary>How much later than its tick a message is handled at most, if the snapshots that would place it keep being incomplete.</summary>
        private const long LongestWait = Nanos.Second;

        private readonly List<Shown> entered = new List<Shown>(), left = new List<Shown>(); // in this frame
        private DrawTimes frame;
        private ulong drawnWhole; // the tick of the newest whole snapshot that has been drawn

        public double Moment => frame.Moment;

        public void Draw(TimeSpan now, TimeSpan roundTrip, bool interpolate)
        {
            frame.Drawn = true;
            frame.At = now;
            frame.Moment = Math.Max(playout.Tick(now), frame.Moment);
            frame.Span = playout.Span;
            frame.Interpolated = interpolate;
            if (!interpolate)
            {
                frame.Moment = Replica.Tick;
                frame.Span = new Span(Replica.Tick, Replica.Tick, 0);
            }
            frame.Fraction = sender.Fraction(now);
            frame.Present = frame.Moment + Ticks(Nanos.Of(playout.Delay) + Nanos.Of(roundTrip) / 2);
            frame.LongestGuess = Ticks(LongestGuess);
            DrawFrame();
        }

        /// <summary>Has every entity leave.</summary>
        public void Clear()
        {
            foreach (List<Shown> list in ByKind)
            {
                foreach (Shown e in list)
                {
                    if (e.Visible) left.Add(e);
                    e.Visible = false;
                }
            }
            Report();
        }

        /// <summary>
        /// Reports whether a message's time has come. That is its tick, if its entity is shown. Otherwise it waits for a
        /// whole snapshot that is no older, which has what it may name.
        /// </summary>
        public bool HasDrawn(ulong tick, ulong id)
        {
            double late = frame.Moment - tick;
            return late >= 0 && (ValueOf(id) != null || drawnWhole >= tick || late > Ticks(LongestWait));
        }

        private void DrawFrame()
        {
            while (whole.Count > 0 && whole.Peek() <= frame.Moment) drawnWhole = whole.Dequeue();

            foreach (List<Shown> list in ByKind)
            {
                foreach (Shown e in list)
                {
                    bool was = e.Visible;
                    e.Draw(frame);
                    if (e.Visible != was) (was ? left : entered).Add(e);
                }
            }
            Report();
            foreach (List<Shown> list in ByKind) Sweep(list);
        }

        // Calls the game's handlers, once the whole frame is there for them to look at.
        private void Report()
        {
            foreach (Shown e in left) faults.Call(e.Kind.Left, e.Id, e.Value);
            foreach (Shown e in entered) faults.Call(e.Kind.Spawned, e.Id, e.Value);
            left.Clear();
            entered.Clear();
        }

        private void Sweep(List<Shown> list)
        {
            int kept = 0;
            for (int i = 0; i < list.Count; i++)
            {
                Shown e = list[i];
                if (!e.Finished || !Retire(e)) list[kept++] = e;
            }
            list.RemoveRange(kept, list.Count - kept);
        }

        // Forgets an entity, unless it came back into view within the frame.
        private bool Retire(Shown e)
        {
            DropPrediction(e);
            e.Over = false;
            if (e.Present) return false;
            byId.Remove(e.Id);
            e.Kind.Recycle(e);
            return true;
        }
    }
}
