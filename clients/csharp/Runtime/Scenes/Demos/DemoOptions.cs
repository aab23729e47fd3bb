#nullable enable
using System;

namespace Gamewire.Scenes
{
    /// <summary>How a demo is played. The client copies what it needs.</summary>
    public sealed class DemoOptions
    {
        /// <summary>The clock that playback follows. Null means real time.</summary>
        public Func<TimeSpan>? Now { get; set; }

        /// <summary>About the most bytes that a demo's entities may take. Each counts for all the states that a file could make us keep of it. Zero means 1 GiB.</summary>
        public long MaxMemory { get; set; }

        /// <inheritdoc cref="Messages.RouterConfig.Log"/>
        public Action<string>? Log { get; set; }
    }
}
