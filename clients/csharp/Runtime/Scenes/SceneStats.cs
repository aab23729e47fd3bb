#nullable enable

namespace Gamewire.Scenes
{
    /// <summary>A client's totals.</summary>
    public struct SceneStats
    {
        /// <summary>Inputs made.</summary>
        public long Inputs { get; internal set; }

        /// <summary>Messages of state that were taken.</summary>
        public long Snapshots { get; internal set; }

        /// <summary>Times that a prediction was wrong.</summary>
        public long Corrections { get; internal set; }

        /// <summary>Predicted spawns that the server did not make.</summary>
        public long Withdrawn { get; internal set; }

        /// <summary>Connects after the first.</summary>
        public long Redials { get; internal set; }
    }
}
