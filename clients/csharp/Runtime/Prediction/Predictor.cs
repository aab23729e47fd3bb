#nullable enable
using System;

namespace Gamewire.Prediction
{
    /// <summary>
    /// Runs the player's part of the game ahead of the server. States and inputs are copied by assignment, so neither may
    /// refer to memory that changes. A predictor is for one thread at a time. It remembers Window inputs.
    /// </summary>
    public sealed class Predictor<TState, TInput> where TState : struct where TInput : struct
    {
        private readonly Func<TState, TInput, ulong, TState> step;
        private readonly Func<TState, TState, bool> agree;
        private readonly (TInput Input, TState State)[] frames; // each input and the state after it, by number
        private ulong oldest, newest; // of the oldest, only the state matters

        /// <summary>Makes a predictor.</summary>
        /// <param name="state">The state to begin in.</param>
        /// <param name="step">
        /// Returns the state after a numbered input, as the server would work it out. It is called again for each replay, so it
        /// must start effects only through <see cref="Effects{TKey}.Fire"/>.
        /// </param>
        /// <param name="agree">Reports whether a prediction is close enough to the server's state. It should forgive what quantizing loses.</param>
        /// <param name="config">That of the sender.</param>
        public Predictor(TState state, Func<TState, TInput, ulong, TState> step, Func<TState, TState, bool> agree, InputConfig config = default)
        {
            this.step = step ?? throw new ArgumentNullException(nameof(step));
            this.agree = agree ?? throw new ArgumentNullException(nameof(agree));
            frames = new (TInput, TState)[config.Resolve().Window + 1];
            frames[0].State = state;
        }

        /// <summary>The predicted state after the newest input.</summary>
        public TState State => Frame(newest).State;

        /// <summary>Predicts the input that <see cref="Sender.Add"/> gave a number. If that does not follow the last, earlier inputs are forgotten.</summary>
        public TState Apply(ulong number, TInput input)
        {
            TState before = State;
            if (number != newest + 1)
            {
                oldest = Math.Max(number, 1) - 1;
                Frame(oldest).State = before;
            }
            newest = number;
            ulong window = (ulong)frames.Length - 1;
            if (number - oldest > window) oldest = number - window;
            Frame(number) = (input, step(before, input, number));
            return State;
        }

        /// <summary>
        /// Takes the server's state after the input numbered applied. If the prediction for that input disagrees, it starts
        /// from the server's state, replays the later inputs, and returns true. Give it states in the order of the server's ticks.
        /// </summary>
        public bool Reconcile(ulong applied, TState actual)
        {
            if (applied < oldest) return false;
            oldest = applied;
            if (applied > newest) newest = applied;
            else if (agree(Frame(applied).State, actual)) return false;
            Frame(applied).State = actual;
            for (ulong n = applied; n < newest; n++) Frame(n + 1).State = step(Frame(n).State, Frame(n + 1).Input, n + 1);
            return true;
        }

        /// <summary>Forgets every input, and begins again from the state after a numbered one.</summary>
        internal void Restart(ulong number, TState state)
        {
            oldest = newest = number;
            Frame(number).State = state;
        }

        private ref (TInput Input, TState State) Frame(ulong number) => ref frames[number % (ulong)frames.Length];
    }
}
