#nullable enable
using System;
using System.Globalization;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;

namespace Gamewire.Transport
{
    /// <summary>A server's host and port, as a game gives them.</summary>
    internal sealed class ServerAddress
    {
        private const int MostOfEachFamily = 2;

        private readonly string host;
        private readonly int port;

        private ServerAddress(string host, int port) => (this.host, this.port) = (host, port);

        public static ServerAddress Parse(string text)
        {
            int colon = text.LastIndexOf(':');
            string host = text.Substring(0, Math.Max(colon, 0));
            bool bracketed = host.Length > 2 && host[0] == '[' && host[host.Length - 1] == ']';
            bool numbered = ushort.TryParse(text.Substring(colon + 1), NumberStyles.None, CultureInfo.InvariantCulture, out ushort port);
            Settings.Require(numbered && port != 0 && host.Length > 0 && (bracketed || host.IndexOfAny(new[] { ':', '[', ']', '/' }) < 0),
                $"\"{text}\" is not an address; write host:port, or [IPv6]:port");
            return new ServerAddress(bracketed ? host.Substring(1, host.Length - 2) : host, port);
        }

        public async Task<IPEndPoint[]> Resolve()
        {
            IPAddress[] all = IPAddress.TryParse(host, out IPAddress? literal) ? new[] { literal } : await Dns.GetHostAddressesAsync(host).ConfigureAwait(false);
            if (all.Length == 0) throw new SocketException((int)SocketError.HostNotFound);
            return all.Select(a => a.IsIPv4MappedToIPv6 ? a.MapToIPv4() : a).Distinct()
                .GroupBy(a => a.AddressFamily).SelectMany(family => family.Take(MostOfEachFamily))
                .Select(a => new IPEndPoint(a, port)).ToArray();
        }
    }
}
