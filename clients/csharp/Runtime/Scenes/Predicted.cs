#nullable enable
using Gamewire.Prediction;

namespace Gamewire.Scenes.Internal
{
    /// <summary>
    /// Runs one entity ahead of the server. Its predictor copies only references, so each state has a value of its own
    /// here, whatever lists and maps it holds. One is used again for other entities of its kind.
    /// </summary>
    internal sealed class Predicted
    {
        private readonly SceneKind kind;
        private readonly Controls controls;
        private readonly Predictor<Held, bool> predictor;
        private readonly IEntity[] after = new IEntity[Controls.Limits.Window + 1]; // the value after each input, by number
        private IEntity basis; // the server's, from which those follow
        private IEntity spare;
        private ulong id;

        private Predicted(SceneKind kind, Controls controls)
        {
            this.kind = kind;
            this.controls = controls;
            for (int i = 0; i < after.Length; i++) after[i] = kind.NewValue();
            Previous = basis = kind.NewValue();
            spare = kind.NewValue();
            predictor = new Predictor<Held, bool>(default, Step, (a, b) => ((IBlended)a.Value).WireEqual(b.Value), Controls.Limits);
        }

        /// <summary>Whether the player's inputs act on it. If not, it is one that they have spawned.</summary>
        public bool Steered { get; private set; }

        /// <summary>The state after the newest input.</summary>
        public IEntity State => predictor.State.Value;

        /// <summary>The state before that.</summary>
        public IEntity Previous { get; private set; }

        /// <summary>The input that spawned it, until the server has the entity.</summary>
        public ulong SpawnedBy { get; set; }

        /// <summary>The tick of the state that it was last checked against.</summary>
        public ulong CheckedAt { get; set; }

        public int Jumps { get; set; }

        /// <summary>Begins from a copy of an entity's state after some input.</summary>
        public static Predicted Start(Shown e, Controls controls, IEntity from, ulong input, bool steered)
        {
            Predicted p = e.Kind.SparePredictions.Count > 0 ? e.Kind.SparePredictions.Pop() : new Predicted(e.Kind, controls);
            p.id = e.Id;
            p.Steered = steered;
            p.SpawnedBy = p.CheckedAt = 0;
            p.Jumps = 0;
            p.basis.Copy(from);
            p.Previous = p.basis;
            p.predictor.Restart(input, new Held(p.basis));
            return p;
        }

        public void Recycle() => kind.SparePredictions.Push(this);

        public void Apply(ulong number) => predictor.Apply(number, true);

        /// <summary>Takes the server's state after an input, and reports whether the prediction was wrong.</summary>
        public bool Reconcile(ulong applied, IEntity actual)
        {
            spare.Copy(actual);
            IEntity previous = Previous;
            Previous = spare; // unless a replay follows
            if (!predictor.Reconcile(applied, new Held(spare)))
            {
                Previous = previous;
                return false;
            }
            (basis, spare) = (spare, basis);
            return true;
        }

        private Held Step(Held before, bool _, ulong number)
        {
            IEntity value = after[number % (ulong)after.Length];
            value.Copy(before.Value);
            if (Steered) controls.Step(kind, id, value, number);
            else controls.Move(kind, value);
            Previous = before.Value;
            return new Held(value);
        }

        private readonly struct Held
        {
            public readonly IEntity Value;

            public Held(IEntity value) => Value = value;
        }
    }
}
