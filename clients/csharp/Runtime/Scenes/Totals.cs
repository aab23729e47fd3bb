#nullable enable

namespace Gamewire.Scenes.Internal
{
    /// <summary>The totals that a client shares with its visits.</summary>
    internal sealed class Totals
    {
        public SceneStats Stats;
    }
}
