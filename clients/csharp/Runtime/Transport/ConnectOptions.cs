#nullable enable
using System;
using static Gamewire.Transport.Settings;

namespace Gamewire
{
    /// <summary>Whom a client expects to reach, and who it is.</summary>
    public sealed class ConnectOptions
    {
        private const string KeyPrefix = "gw1-public-";
        private const int MaxToken = 554;
        internal const int TicketSize = 16;
        internal const int MaxData = 32;

        /// <summary>The server's public key as <c>gamewire keygen</c> prints it. Only the key's holder can answer.</summary>
        public string? ServerKey { get; set; }

        /// <summary>
        /// Trusts whoever answers, if there is no <see cref="ServerKey"/>. The connection is still encrypted,
        /// but anyone on the path can pose as the server, and so take the token.
        /// </summary>
        public bool InsecureSkipVerify { get; set; }

        /// <summary>
        /// The server's http or https URL. With it, the connection uses a WebSocket whenever UDP does not get through,
        /// and always in a WebGL build. Null means UDP alone.
        /// </summary>
        public string? WebAddress { get; set; }

        /// <summary>What the game's backend issued, for a server that demands a token.</summary>
        public byte[]? Token { get; set; }

        /// <summary>
        /// A secret from <see cref="NewTicket"/>. A client that presents the same one at each connect returns to the seat
        /// that the server holds for it, even with an expired token or none. Null means none.
        /// </summary>
        public byte[]? Ticket { get; set; }

        /// <summary>At most 32 bytes of the client's own, which the server's game can read.</summary>
        public byte[]? Data { get; set; }

        /// <summary>Returns a random ticket. A server learns it, so use another for each server.</summary>
        public static byte[] NewTicket() => Transport.Dialer.Random(TicketSize);

        /// <summary>Returns the key's bytes, or null to trust anyone. Errors never quote the text, which may be a secret.</summary>
        internal byte[]? ParseKey()
        {
            if (string.IsNullOrEmpty(ServerKey))
            {
                Require(InsecureSkipVerify, "ServerKey is missing; give the server's public key, or set InsecureSkipVerify");
                return null;
            }
            string text = ServerKey!.TrimStart('\ufeff').Trim();
            Require(text.StartsWith(KeyPrefix, StringComparison.Ordinal), $"ServerKey must be a public key, which begins with {KeyPrefix}");
            text = text.Substring(KeyPrefix.Length);
            Require(text.Length == 64 && Array.TrueForAll(text.ToCharArray(), Uri.IsHexDigit), "ServerKey must end in 64 hexadecimal digits");
            var key = new byte[32];
            for (int i = 0; i < key.Length; i++) key[i] = Convert.ToByte(text.Substring(2 * i, 2), 16);
            return key;
        }

        /// <summary>Checks the size of all that goes to the server.</summary>
        internal void CheckSizes()
        {
            Require(Token == null || Token.Length <= MaxToken, $"Token has {Token?.Length} bytes, and none has more than {MaxToken}; is it still in base64?");
            Require(Ticket == null || Ticket.Length == TicketSize, $"Ticket has {Ticket?.Length} bytes, not {TicketSize}; get one from NewTicket");
            Require(Data == null || Data.Length <= MaxData, $"Data has {Data?.Length} bytes, and may have {MaxData}");
        }
    }
}
