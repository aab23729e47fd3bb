#nullable enable
using System.Collections.Generic;
using Gamewire.Timeline;

namespace Gamewire.Scenes.Internal
{
    // The entities that run ahead of the server.
    internal sealed partial class Visit
    {
        /// <summary>How long a predicted spawn outlasts its input's ack, while no snapshot is whole.</summary>
        private const long LongestDoubt = Nanos.Second;

        private readonly List<Shown> predicted = new List<Shown>();

        /// <summary>Returns the state that the next input will act on, or null unless the entity is shown.</summary>
        public IEntity? Latest(ulong id) => byId.TryGetValue(id, out Shown? e) && e.Visible ? e.Prediction?.State ?? e.Newest.Value : null;

        /// <summary>Predicts a spawn by the step that is running.</summary>
        public ulong Spawn(SceneKind kind, IEntity value)
        {
            ulong id = controls.NextId(Welcome.Salt, kind.Index);
            if (byId.ContainsKey(id)) return id; // this is a replay
            IEntity moved = kind.NewValue();
            moved.Copy(value);
            controls.Move(kind, moved); // as the server's OnTick will, after the input
            StartPredicting(Add(id, kind), moved, controls.Stepping, false).SpawnedBy = controls.Stepping;
            kind.Recycle(moved);
            return id;
        }

        // Begins from the entity's state after some input, and catches up with the later ones.
        private Predicted StartPredicting(Shown e, IEntity from, ulong input, bool steered)
        {
            DropPrediction(e);
            Predicted p = e.Prediction = Predicted.Start(e, controls, from, input, steered);
            predicted.Add(e);
            bool replaying = controls.Replaying;
            controls.Replaying = true;
            for (ulong number = input + 1; number <= made; number++) p.Apply(number);
            controls.Replaying = replaying;
            return p;
        }

        private void DropPrediction(Shown e)
        {
            if (e.Prediction == null) return;
            e.Prediction.Recycle();
            e.Prediction = null;
            predicted.Remove(e);
        }

        // Checks each prediction against the snapshot that has just come.
        private void Reconcile()
        {
            FollowControl();
            ulong tick = Replica.Tick;
            foreach (ulong id in controlled)
            {
                if (!controls.Predicting || !byId.TryGetValue(id, out Shown? e) || e.Kind.Step == null) continue;
                if (!e.Present || e.KnownAt != tick || e.Prediction?.Steered == true) continue;
                Predicted p = StartPredicting(e, e.Newest.Value, Applied, true);
                p.CheckedAt = tick;
                p.Jumps = e.Newest.Jumps;
                e.Smooth(frame);
            }
            // A replay may spawn more, which have nothing to be checked against yet.
            for (int i = 0, count = predicted.Count; i < count; i++)
            {
                Shown e = predicted[i];
                Predicted p = e.Prediction!;
                if (e.Over) continue;
                if (e.Present && e.KnownAt == tick && p.CheckedAt < tick) Correct(e, p);
                else if (e.KnownAt == 0 && p.SpawnedBy <= Applied) Doubt(e, p);
            }
        }

        private void Correct(Shown e, Predicted p)
        {
            PastState actual = e.Newest;
            bool jumped = p.SpawnedBy == 0 && actual.Jumps != p.Jumps;
            p.SpawnedBy = 0;
            p.CheckedAt = e.KnownAt;
            p.Jumps = actual.Jumps;

            controls.Replaying = true;
            bool corrected = p.Reconcile(Applied, actual.Value);
            controls.Replaying = false;
            if (!corrected) return;
            totals.Stats.Corrections++;
            if (jumped) e.Snap();
            else e.Smooth(frame);
        }

        // Withdraws a predicted spawn, once it is clear that the server's input made none.
        private void Doubt(Shown e, Predicted p)
        {
            if (p.CheckedAt == 0) p.CheckedAt = Replica.Tick - 1;
            if (!Replica.Complete && Replica.Tick - p.CheckedAt <= Ticks(LongestDoubt)) return;
            e.Over = true;
            totals.Stats.Withdrawn++;
        }
    }
}
