#nullable enable
using System;
using System.Linq;
using Gamewire.Scenes.Internal;
using static Gamewire.Transport.Settings;

namespace Gamewire.Scenes
{
    /// <summary>
    /// An input that says whether it may lead to a shot. Each input carries what the player was drawing, in about 7 bytes.
    /// If a part of your own adds this to the generated class, only those do that need it.
    /// </summary>
    public interface IAimer
    {
        /// <summary>Reports whether the server may rewind for this input.</summary>
        bool Aims();
    }

    // Inputs and prediction.
    public sealed partial class SceneClient
    {
        private readonly Controls controls;

        /// <summary>The entity that the player has controlled longest, of those that are shown, or 0.</summary>
        public ulong Controlled => drawn?.Controlled ?? 0;

        /// <summary>Whether a step is being called for an input that it has had before. Start sounds and flashes only if it is not.</summary>
        public bool Replaying => controls.Replaying;

        /// <summary>Switches off what <see cref="Predict"/> began, or on again, from the next snapshot. Inputs are sent either way.</summary>
        public bool Prediction { get => controls.Predicting; set => controls.Predicting = value; }

        /// <summary>
        /// Returns an entity after the player's last input if it is predicted, and otherwise as the server last had it. That is what
        /// the next input acts on, so aim and check cooldowns by it. It is null if <see cref="Get{T}"/> would be. Do not change or keep it.
        /// </summary>
        public T? Latest<T>(ulong id) where T : class => drawn?.Latest(id) as T;

        /// <summary>Reports whether the player's inputs act on an entity.</summary>
        public bool IsControlled(ulong id) => drawn?.IsControlled(id) ?? false;

        /// <summary>
        /// Has read fill in a blank input once for each of the server's ticks, and sends that. The player's entities move when
        /// the server's word comes back. <see cref="Predict"/> has them move at once.
        /// </summary>
        /// <exception cref="ArgumentException">TInput is not the game's one type of input.</exception>
        public void SendInputs<TInput>(Action<TInput> read) where TInput : class, IValue<TInput>, new()
        {
            if (read == null) throw new ArgumentNullException(nameof(read));
            Require(Schema.Inputs.Contains(typeof(TInput)), $"{typeof(TInput)} is not an input of the schema; mark it //gamewire:input, and run gamewire gen");
            controls.Inputs ??= new Inputs<TInput>(() => new TInput(), read);
            var inputs = controls.Inputs as Inputs<TInput> ?? throw new ArgumentException($"a game has one type of input, and {typeof(TInput)} is a second; join them in one struct");
            inputs.Read = read;
        }

        /// <summary>
        /// Is SendInputs, and also applies each input at once to every T that the player controls. step must do to the entity
        /// what the server's OnInput does, and may <see cref="Spawn"/>. When the server disagrees, step is called again for the
        /// inputs since. Call this for each kind that is to be predicted, with the same read.
        /// </summary>
        /// <exception cref="ArgumentException">T is not an entity of the schema, or TInput is not the game's one type of input.</exception>
        public void Predict<T, TInput>(Action<TInput> read, Action<T, TInput> step) where T : class, IEntity where TInput : class, IValue<TInput>, new()
        {
            if (step == null) throw new ArgumentNullException(nameof(step));
            SceneKind kind = KindOf(typeof(T));
            SendInputs(read);
            var inputs = (Inputs<TInput>)controls.Inputs!;
            kind.Step = (entity, number) => step((T)entity, inputs.Lend(number));
        }

        /// <summary>
        /// Says how a T that the player has spawned moves in a tick, such as a rocket. move must do to it what the server's OnTick
        /// does. Without it, such an entity follows the server's word.
        /// </summary>
        /// <exception cref="ArgumentException">T is not an entity of the schema.</exception>
        public void PredictMotion<T>(Action<T> move) where T : class, IEntity
        {
            if (move == null) throw new ArgumentNullException(nameof(move));
            KindOf(typeof(T)).Move = entity => move((T)entity);
        }

        /// <summary>
        /// Predicts the spawn of a copy of an entity, which is shown at once, and returns its id. If the server's handler of the
        /// same input spawns one of the kind too, the two have one id, and the server's takes over. If not, it leaves.
        /// </summary>
        /// <exception cref="InvalidOperationException">It is not called from a step that was given to <see cref="Predict"/>.</exception>
        public ulong Spawn(IEntity entity)
        {
            SceneKind kind = KindOf((entity ?? throw new ArgumentNullException(nameof(entity))).GetType());
            if (controls.Stepping == 0) throw new InvalidOperationException("a client may Spawn only in the step that it gave to Predict");
            return drawn!.Spawn(kind, entity);
        }
    }
}
