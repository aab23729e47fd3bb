#nullable enable

namespace Gamewire
{
    /// <summary>The outcome of a send. With any but Queued, nothing was queued and no receipt will come.</summary>
    public enum SendResult
    {
        /// <summary>The message waits for the next flush.</summary>
        Queued = 0,
        /// <summary>The server or the path is not keeping up. The message may be offered again later.</summary>
        QueueFull = 1,
        /// <summary>The message exceeds our limit or the server's.</summary>
        TooLarge = 2,
        /// <summary>One side lacks the channel, or its mode does not suit the call.</summary>
        NoChannel = 3,
        /// <summary>The connection is closing or closed.</summary>
        Closed = 4,
        /// <summary>A router did not send it, because the connection speaks a version of the schema from before the message.</summary>
        NotInSchema = 5,
        /// <summary>A scene's client has lost its connection, and is dialling again.</summary>
        Away = 6,
    }
}
