#nullable enable

namespace Gamewire
{
    /// <summary>What carries a connection's datagrams.</summary>
    public enum Carrier
    {
        /// <summary>A UDP socket.</summary>
        Udp = 0,
        /// <summary>A WebSocket, on which one lost segment delays all that follows it.</summary>
        WebSocket = 1,
    }
}
