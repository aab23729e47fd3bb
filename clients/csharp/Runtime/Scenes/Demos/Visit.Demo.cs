#nullable enable
using System;
using Gamewire.Replication;

namespace Gamewire.Scenes.Internal
{
    // A visit whose snapshots come from a demo, which also chooses its moments.
    internal sealed partial class Visit
    {
        /// <summary>Takes all that the replica has as new.</summary>
        public void BeginDemo(ulong tick)
        {
            frame.Moment = tick;
            whole.Enqueue(tick);
            foreach (EntityState state in Replica.All) Take(state);
        }

        /// <summary>Follows a frame that a replica has taken.</summary>
        public void Feed(Replica replica, in DemoFrame f)
        {
            Replica = replica;
            whole.Enqueue(f.Tick);
            if (f.Snapshot.Count == 0) return;
            totals.Stats.Snapshots++;
            Record();
            if (!f.Key) return;
            // A new replica does not say what has left.
            foreach (Shown e in byId.Values)
            {
                if (!replica.State(e.Id, out _)) e.End();
            }
        }

        public void DrawDemo(double moment, bool interpolate)
        {
            frame.Moment = Math.Max(frame.Moment, moment);
            frame.Interpolated = interpolate;
            DrawFrame();
        }
    }
}
