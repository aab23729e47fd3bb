#nullable enable

namespace Gamewire.Messages
{
    /// <summary>Why a message was dropped, or a request failed. Later releases may add more.</summary>
    public enum MessageFault
    {
        // Values up to Schema are those of the wire.

        /// <summary>The server's game refused the request, with a code and a text.</summary>
        Game = 0,
        /// <summary>Nothing handles it.</summary>
        Unhandled = 1,
        /// <summary>It, or its reply, does not decode.</summary>
        Malformed = 2,
        /// <summary>Only its receiver may send it.</summary>
        Direction = 3,
        /// <summary>The receiver's schema does not have it.</summary>
        Schema = 4,

        /// <summary>No answer came in time. The server may have acted all the same.</summary>
        Timeout = 256,
        /// <summary>The connection ended. The server may have acted all the same.</summary>
        Closed = 257,
        /// <summary>A scene's client lost its connection, and is dialling again. The server may have acted all the same.</summary>
        Away = 258,
    }

    /// <summary>Why a request got no reply. It never changes.</summary>
    public sealed class RequestError
    {
        internal RequestError(MessageFault cause, uint code = 0, string text = "", CloseReason? reason = null) =>
            (Cause, Code, Text, Reason) = (cause, code, text, reason);

        /// <summary>The kind of failure.</summary>
        public MessageFault Cause { get; }

        /// <summary>The server's code, if the cause is Game.</summary>
        public uint Code { get; }

        /// <summary>The server's text, if the cause is Game. It can hold anything.</summary>
        public string Text { get; }

        /// <summary>Why the connection ended, if the cause is Closed or Away.</summary>
        public CloseReason? Reason { get; }

        /// <summary>Describes the error on one line, with the text quoted as a <see cref="CloseReason"/> quotes it.</summary>
        public override string ToString() => Cause switch
        {
            MessageFault.Game => new CloseReason(CloseCause.Game, Text, Code).ToString(),
            MessageFault.Closed or MessageFault.Away => $"{Cause}: {Reason}",
            _ => Cause.ToString(),
        };
    }
}
