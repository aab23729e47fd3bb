#nullable enable
using System;
using System.IO;

namespace Gamewire.Scenes.Internal
{
    /// <summary>A file that holds a ticket and the address of its server, as the Go client writes it.</summary>
    internal static class SeatFile
    {
        private const string Prefix = "gw1-ticket-";

        /// <summary>Returns the file's ticket for a server. If it has none, as when it is damaged or another server's, a new one takes its place.</summary>
        public static byte[] Keep(string path, string address)
        {
            byte[]? saved = File.Exists(path) ? Parse(File.ReadAllText(path), address) : null;
            if (saved != null) return saved;
            byte[] ticket = ConnectOptions.NewTicket();
            File.WriteAllText(path, $"{Prefix}{BitConverter.ToString(ticket).Replace("-", "").ToLowerInvariant()} {address}\n");
            return ticket;
        }

        private static byte[]? Parse(string text, string address)
        {
            string[] words = text.Trim().Split(' ');
            if (words.Length != 2 || words[1] != address || !words[0].StartsWith(Prefix, StringComparison.Ordinal)) return null;
            string digits = words[0].Substring(Prefix.Length);
            var ticket = new byte[ConnectOptions.TicketSize];
            if (digits.Length != 2 * ticket.Length || !Array.TrueForAll(digits.ToCharArray(), Uri.IsHexDigit)) return null;
            for (int i = 0; i < ticket.Length; i++) ticket[i] = Convert.ToByte(digits.Substring(2 * i, 2), 16);
            return ticket;
        }
    }
}
