#nullable enable
using System;
using System.Collections.Generic;
using Gamewire.Rewind;
using Gamewire.Timeline;

namespace Gamewire.Scenes.Internal
{
    // The player's inputs, and which entities they act on.
    internal sealed partial class Visit
    {
        private readonly BitWriter inputWriter = new BitWriter();
        private readonly BitReader inputReader = new BitReader();
        private readonly Stamp stamp = new Stamp();
        private List<ulong> controlled = new List<ulong>();
        private List<ulong> nextControlled = new List<ulong>();
        private ulong nextControlledAt; // the tick at which that takes its place, or 0
        private ulong made;

        public ulong Controlled
        {
            get
            {
                foreach (ulong id in controlled)
                {
                    if (ValueOf(id) != null) return id;
                }
                return 0;
            }
        }

        public bool IsControlled(ulong id) => controlled.Contains(id);

        public void ReadControlled(BitReader r)
        {
            nextControlledAt = Math.Max(r.ReadUvarint(), 1);
            nextControlled.Clear();
            for (ulong count = r.ReadUvarint(); count > 0 && !r.Failed; count--) nextControlled.Add(r.ReadUvarint());
        }

        /// <summary>Makes and predicts the inputs that are due, and reports whether a batch should be sent.</summary>
        public bool MakeInputs(TimeSpan now)
        {
            if (controls.Inputs == null) return false;
            for (int due = sender.Due(now); due > 0; due--) MakeInput(controls.Inputs);
            return sender.Ready;
        }

        public void AppendInputs(BitWriter w) => sender.Append(w);

        private void MakeInput(Inputs inputs)
        {
            try
            {
                inputWriter.Reset();
                inputs.Make(inputWriter);
                if (inputWriter.WriteIf(Welcome.Rewinds && inputs.Aims && frame.Drawn)) WriteAim(inputWriter);
                if (inputWriter.Failed) throw new ArgumentException($"an input cannot be sent: {inputWriter.Error}");
                made = sender.Add(inputWriter.Bytes);
            }
            catch (Exception e) // the game's mistake costs it this input
            {
                faults.Add(e);
                return;
            }
            inputReader.Reset(inputWriter.Bytes);
            inputs.Keep(made, inputReader);
            totals.Stats.Inputs++;
            // Those that a step spawns have had this input already.
            for (int i = 0, count = predicted.Count; i < count; i++) predicted[i].Prediction!.Apply(made);
        }

        // Says what the last frame drew.
        private void WriteAim(BitWriter w)
        {
            stamp.Reset(frame.Span);
            foreach (List<Shown> list in ByKind)
            {
                foreach (Shown e in list)
                {
                    // The nearest that the server has to a guess is the state that it was made from.
                    if (e.Visible && e.Prediction == null) stamp.Add(e.Id, e.Kind.Extrapolated ? new Span(e.KnownAt, e.KnownAt, 0) : e.Span);
                }
            }
            w.WriteBool(byId.TryGetValue(ValueOf(Controlled).Parent(), out Shown? parent) && parent.Prediction != null);
            stamp.Write(w);
        }

        // Takes up a new list once the snapshots have come to its tick, and stops predicting what inputs are no longer to move at once.
        private void FollowControl()
        {
            if (nextControlledAt != 0 && nextControlledAt <= Replica.Tick)
            {
                nextControlledAt = 0;
                (controlled, nextControlled) = (nextControlled, controlled);
            }
            for (int i = predicted.Count - 1; i >= 0; i--)
            {
                Shown e = predicted[i];
                if (!e.Prediction!.Steered || (controls.Predicting && controlled.Contains(e.Id)) || !e.Present) continue;
                DropPrediction(e);
                e.Smooth(frame);
            }
        }
    }
}
