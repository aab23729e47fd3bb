#nullable enable
using System;
using System.Collections.Generic;
using Gamewire.Prediction;
using Gamewire.Replication;
using Gamewire.Timeline;

namespace Gamewire.Scenes.Internal
{
    /// <summary>What a client keeps for one epoch. This file takes what the server says.</summary>
    internal sealed partial class Visit
    {
        private readonly SceneKind[] kinds;
        private readonly Controls controls;
        private readonly Faults faults;
        private readonly Totals totals;
        private readonly Playout playout;
        private readonly Sender sender;
        private readonly Dictionary<ulong, Shown> byId = new Dictionary<ulong, Shown>();
        private readonly Queue<ulong> whole = new Queue<ulong>(); // the ticks of whole snapshots that have yet to be drawn
        private long period; // just now

        public Visit(Welcome welcome, Replica replica, SceneKind[] kinds, Controls controls, Faults faults, Totals totals)
        {
            Welcome = welcome;
            this.kinds = kinds;
            this.controls = controls;
            this.faults = faults;
            this.totals = totals;
            period = welcome.Period;
            ByKind = Array.ConvertAll(kinds, _ => new List<Shown>());
            Replica = replica;
            playout = new Playout(Nanos.ToTimeSpan(period), welcome.Interval);
            sender = new Sender(Nanos.ToTimeSpan(period), Controls.Limits);
        }

        public Welcome Welcome { get; }

        public Replica Replica { get; private set; }

        /// <summary>Oldest first.</summary>
        public List<Shown>[] ByKind { get; }

        /// <summary>The number of the last input that the server is known to have applied.</summary>
        public ulong Applied { get; private set; }

        public double Dilation => (double)period / Welcome.Period;

        /// <summary>Returns null unless the entity is shown.</summary>
        public IEntity? ValueOf(ulong id) => byId.TryGetValue(id, out Shown? e) && e.Visible ? e.Value : null;

        /// <summary>Takes a period that is in range.</summary>
        public void SetPeriod(ulong tick, long nanos)
        {
            period = nanos;
            sender.SetPeriod(Nanos.ToTimeSpan(nanos));
            playout.SetPeriod(tick, Nanos.ToTimeSpan(nanos));
        }

        /// <summary>Returns false if the ack is for an input that was never made.</summary>
        public bool Acknowledge(in Ack ack)
        {
            if (!sender.Ack(ack)) return false;
            Applied = ack.Applied;
            return true;
        }

        /// <summary>Follows a snapshot that the replica has taken.</summary>
        public void Learn(TimeSpan at)
        {
            ulong tick = Replica.Tick;
            if (frame.Moment == 0) frame.Moment = tick; // nothing is drawn from before the first snapshot
            totals.Stats.Snapshots++;
            playout.Arrived(tick, at);
            if (Replica.Complete) whole.Enqueue(tick);
            Record();
            Reconcile();
        }

        // Returns how many ticks pass in some nanoseconds.
        private double Ticks(long duration) => (double)duration / period;

        // Adds what the replica has just learned to each entity's past.
        private void Record()
        {
            ArraySegment<EntityChange> changes = Replica.Changes;
            for (int i = 0; i < changes.Count; i++)
            {
                EntityChange change = changes[i];
                if (change.Event != EntityEvent.Left && Replica.State(change.Id, out EntityState state)) Take(state);
                if (change.Event == EntityEvent.Left && byId.TryGetValue(change.Id, out Shown? gone)) gone.End();
            }
            foreach (EntityState state in Replica.All)
            {
                if (byId.TryGetValue(state.Id, out Shown? e)) e.Rest(state.Tick, frame);
            }
        }

        // Adds a state that is new to the replica.
        private void Take(in EntityState state)
        {
            if (state.Codes.Count == 0) return; // it is of the one kind that stands in for none
            if (!byId.TryGetValue(state.Id, out Shown? e) && Mark.RemovedAt(state.Codes[0], state.Tick) == 0) e = Add(state.Id, kinds[state.Kind]);
            if (e?.Kind.Index == state.Kind) e.Change(state.Tick, state.Codes, frame);
        }

        private Shown Add(ulong id, SceneKind kind)
        {
            Shown e = kind.NewShown(id);
            byId.Add(id, e);
            ByKind[kind.Index].Add(e);
            return e;
        }
    }
}
