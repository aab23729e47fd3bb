#nullable enable
using System;
using System.Runtime.ExceptionServices;

namespace Gamewire.Scenes.Internal
{
    /// <summary>Calls the game's code, and holds what that throws until the frame is whole. An engine logs it and goes on, so nothing may be left half done.</summary>
    internal sealed class Faults
    {
        private readonly Action<string> log;
        private ExceptionDispatchInfo? first;

        public Faults(Action<string> log) => this.log = log;

        public void Call(Action? f) => Call(run => run?.Invoke(), f);

        public void Call<T>(Action<T>? f, T value) => Call((run, v) => run?.Invoke(v), f, value);

        public void Call<T, U>(Action<T, U>? f, T a, U b)
        {
            try
            {
                f?.Invoke(a, b);
            }
            catch (Exception e)
            {
                Add(e);
            }
        }

        public void Add(Exception e)
        {
            if (first == null) first = ExceptionDispatchInfo.Capture(e);
            else log($"Gamewire met another exception in the same frame: {e}");
        }

        public void Throw()
        {
            ExceptionDispatchInfo? held = first;
            first = null;
            held?.Throw();
        }
    }
}
