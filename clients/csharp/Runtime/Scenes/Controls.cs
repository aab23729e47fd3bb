#nullable enable
using System;
using Gamewire.Prediction;

namespace Gamewire.Scenes.Internal
{
    /// <summary>The game's one type of input.</summary>
    internal abstract class Inputs
    {
        /// <summary>Whether the latest may lead to a shot.</summary>
        public abstract bool Aims { get; }

        /// <summary>Asks the game for an input, and writes it.</summary>
        public abstract void Make(BitWriter w);

        /// <summary>Keeps an input for its steps, as the server will read it.</summary>
        public abstract void Keep(ulong number, BitReader r);
    }

    internal sealed class Inputs<T> : Inputs where T : class, IValue<T>
    {
        private readonly T blank, latest;
        private readonly T[] kept = new T[Controls.Limits.Window + 1];

        public Inputs(Func<T> create, Action<T> read)
        {
            Read = read;
            blank = create();
            latest = create();
            for (int i = 0; i < kept.Length; i++) kept[i] = create();
        }

        public Action<T> Read { get; set; }

        public override bool Aims => !(latest is IAimer aimer) || aimer.Aims();

        private T this[ulong number] => kept[number % (ulong)kept.Length];

        /// <summary>Returns a copy of a kept input, which a step may change without harm to its replays.</summary>
        public T Lend(ulong number)
        {
            latest.CopyFrom(this[number]);
            return latest;
        }

        public override void Make(BitWriter w)
        {
            latest.CopyFrom(blank);
            Read(latest);
            latest.Encode(w);
        }

        public override void Keep(ulong number, BitReader r) => this[number].Decode(r);
    }

    /// <summary>Calls the game's steps, and works out the ids of what they spawn, as the server does.</summary>
    internal sealed class Controls
    {
        /// <summary>Half of MaxInput is room for a rewind stamp.</summary>
        public static readonly InputConfig Limits = new InputConfig { Window = 64, MaxInput = 1024 };

        /// <summary>The first of the ids that inputs give. The scene counts the others from 1.</summary>
        private const ulong CausedIds = 1UL << 40;

        private readonly Faults faults;
        private readonly ulong[] spawned; // by the step so far, for each kind
        private ulong source;

        public Controls(int kinds, Faults faults)
        {
            spawned = new ulong[kinds];
            this.faults = faults;
        }

        /// <summary>Null until the game has said how to make them.</summary>
        public Inputs? Inputs { get; set; }

        /// <summary>The number of the input whose step is running, or 0.</summary>
        public ulong Stepping { get; private set; }

        public bool Replaying { get; set; }

        public bool Predicting { get; set; } = true;

        /// <summary>SplitMix64's step.</summary>
        public static ulong Mix(ulong z)
        {
            unchecked
            {
                z += 0x9e3779b97f4a7c15;
                z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
                z = (z ^ z >> 27) * 0x94d049bb133111eb;
                return z ^ z >> 31;
            }
        }

        /// <summary>Applies an input to an entity, and rounds it as the server's will be.</summary>
        public void Step(SceneKind kind, ulong id, IEntity value, ulong number)
        {
            Array.Clear(spawned, 0, spawned.Length);
            source = id;
            Stepping = number;
            faults.Call(kind.Step, value, number);
            Stepping = 0;
            value.Round();
        }

        /// <summary>Is Step for an entity that an input has spawned.</summary>
        public void Move(SceneKind kind, IEntity value)
        {
            ulong stepping = Stepping;
            Stepping = 0;
            faults.Call(kind.Move, value);
            Stepping = stepping;
            value.Round();
        }

        public ulong NextId(ulong salt, int kind)
        {
            unchecked
            {
                ulong hash = Mix(salt + Stepping);
                hash = Mix(hash + source);
                hash = Mix(hash + (ulong)kind);
                hash = Mix(hash + spawned[kind]++);
                return CausedIds | hash & (CausedIds - 1);
            }
        }
    }
}
