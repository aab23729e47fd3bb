#nullable enable
using System.Text;

namespace Gamewire
{
    /// <summary>The ways for a connection, or a connect, to end. Later releases may add more.</summary>
    public enum CloseCause
    {
        // Values up to PathMtu are those of the wire.

        /// <summary>A game closed, aborted or refused the connection, with a code and a text.</summary>
        Game = 0,
        /// <summary>The server shut down, or our side was disposed.</summary>
        Shutdown = 1,
        /// <summary>A newer connection has the same token, or has returned to the same seat.</summary>
        Replaced = 2,
        /// <summary>One side broke the protocol.</summary>
        Violation = 3,
        /// <summary>One side heard nothing for its timeout, or a close made no progress for as long.</summary>
        Timeout = 4,
        /// <summary>The server is full.</summary>
        ServerFull = 5,
        /// <summary>The server takes nobody new.</summary>
        Draining = 6,
        /// <summary>The server does not accept our <see cref="ConnectionConfig.Protocol"/>.</summary>
        Protocol = 7,
        /// <summary>The two sides give a channel different modes.</summary>
        ChannelMismatch = 8,
        /// <summary>The server requires a token.</summary>
        TokenMissing = 9,
        /// <summary>The token is damaged, or signed with a key that the server does not know.</summary>
        TokenInvalid = 10,
        /// <summary>The token has expired.</summary>
        TokenExpired = 11,
        /// <summary>The token is for another server.</summary>
        TokenServer = 12,
        /// <summary>The server has as many connections from our address as it allows.</summary>
        AddressLimit = 14,
        /// <summary>Our user has connected too many more times, and this connection was the oldest.</summary>
        UserLimit = 15,
        /// <summary>The server ran short of memory, and this connection was among the largest holders.</summary>
        Memory = 16,
        /// <summary>The path drops datagrams that cannot be made smaller.</summary>
        PathMtu = 17,

        /// <summary>The server's key is not <see cref="ConnectOptions.ServerKey"/>.</summary>
        ServerKey = 256,
        /// <summary>The two sides have no wire version in common.</summary>
        Version = 257,
        /// <summary>The server has restarted, or given up on us.</summary>
        Reset = 258,
        /// <summary>A message queued before Connected exceeds the server's limit.</summary>
        TooLarge = 259,
        /// <summary>A message was queued before Connected on a channel that the server lacks.</summary>
        NoChannel = 260,
        /// <summary>The server's name has no address, or no socket could be opened to any.</summary>
        Unreachable = 261,
        /// <summary>Sending or receiving met an exception, as from an <see cref="ICrypto"/>. The text holds it.</summary>
        Fault = 262,
        /// <summary>A scene's client could not reach its server again while its seat was held.</summary>
        SeatLost = 263,
        /// <summary>The server does not let this page's origin connect.</summary>
        Origin = 264,
        /// <summary>The server has too many WebSockets that carry no connection, in all or from our address.</summary>
        TooManySockets = 265,
    }

    /// <summary>Why a connection ended. It never changes.</summary>
    public sealed class CloseReason
    {
        internal CloseReason(CloseCause cause, string text = "", uint code = 0, bool remote = false) =>
            (Cause, Text, Code, Remote) = (cause, text, code, remote);

        /// <summary>The kind of end.</summary>
        public CloseCause Cause { get; }

        /// <summary>The game's code, if the cause is Game.</summary>
        public uint Code { get; }

        /// <summary>The game's reason, or details of another cause. From the server, it can hold anything.</summary>
        public string Text { get; }

        /// <summary>Whether the server gave the reason.</summary>
        public bool Remote { get; }

        /// <summary>Whether reliable messages of ours were still unacknowledged.</summary>
        public bool Undelivered { get; private set; }

        internal CloseReason WithUndelivered(bool undelivered) => new CloseReason(Cause, Text, Code, Remote) { Undelivered = undelivered };

        /// <summary>Describes the reason on one line. The text is quoted, so that a server cannot forge lines or markup in a log.</summary>
        public override string ToString()
        {
            var line = new StringBuilder(Cause.ToString());
            if (Cause == CloseCause.Game) line.Append(' ').Append(Code);
            if (Text.Length > 0)
            {
                line.Append(" \"");
                foreach (char c in Text)
                {
                    if (char.IsControl(c) || "\"\\<\u2028\u2029".IndexOf(c) >= 0) line.Append($"\\u{(int)c:x4}");
                    else line.Append(c);
                }
                line.Append('"');
            }
            if (Remote) line.Append(", from the server");
            if (Undelivered) line.Append(", with reliable messages undelivered");
            return line.ToString();
        }
    }
}
