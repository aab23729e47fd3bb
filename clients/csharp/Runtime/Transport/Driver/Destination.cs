#nullable enable
using System;
using System.Globalization;
using System.Net;
using static Gamewire.Transport.Settings;

namespace Gamewire.Transport
{
    /// <summary>Where a server is, as a game gives it: a UDP host and port, a web address, or both.</summary>
    internal sealed class Destination
    {
        private const string DefaultPath = "/gamewire";

        private Destination(string name) => Name = name;

        /// <summary>The address that is tried first, as it was given.</summary>
        public string Name { get; }

        /// <summary>The host for UDP, or null if UDP is not to be used.</summary>
        public string? Host { get; private set; }

        public int Port { get; private set; }

        /// <summary>The WebSocket's ws or wss URL, if there is one.</summary>
        public Uri? Web { get; private set; }

        /// <summary>Whether every address that may be used is on this machine.</summary>
        public bool IsLoopback => (Host == null || NamesLoopback(Host)) && (Web == null || NamesLoopback(Web.DnsSafeHost));

        /// <summary>Takes a host and port or a URL, and perhaps a URL to fall back to. With the latter, the address may be empty.</summary>
        public static Destination Parse(string address, string? webAddress)
        {
            bool hasFallback = !string.IsNullOrEmpty(webAddress);
            if (address.Contains("://"))
            {
                Require(!hasFallback, "the address is a URL, which means WebSocket alone; give host:port, or leave WebAddress out");
                return new Destination(address) { Web = ParseWeb(address) };
            }
        #if UNITY_WEBGL && !UNITY_EDITOR
            Require(hasFallback, "a browser has no UDP; set WebAddress, or give an http or https URL as the address");
            return new Destination(webAddress!) { Web = ParseWeb(webAddress!) };
        #else
            if (address == "" && hasFallback) return new Destination(webAddress!) { Web = ParseWeb(webAddress!) };
            int colon = address.LastIndexOf(':');
            string host = address.Substring(0, Math.Max(colon, 0));
            bool bracketed = host.Length > 2 && host[0] == '[' && host[host.Length - 1] == ']';
            bool numbered = ushort.TryParse(address.Substring(colon + 1), NumberStyles.None, CultureInfo.InvariantCulture, out ushort port);
            Require(numbered && port != 0 && host.Length > 0 && (bracketed || host.IndexOfAny(new[] { ':', '[', ']', '/' }) < 0),
                $"\"{address}\" is not an address; write host:port, [IPv6]:port, or an http or https URL");
            return new Destination(address)
            {
                Host = bracketed ? host.Substring(1, host.Length - 2) : host,
                Port = port,
                Web = hasFallback ? ParseWeb(webAddress!) : null,
            };
        #endif
        }

        public static bool NamesLoopback(string host) => host == "localhost" || (IPAddress.TryParse(host, out IPAddress? ip) && IPAddress.IsLoopback(ip));

        // The error does not quote the text, which may hold a password.
        private static Uri ParseWeb(string text)
        {
            bool parsed = Uri.TryCreate(text, UriKind.Absolute, out Uri? url);
            Require(parsed && url!.Scheme is "http" or "https" or "ws" or "wss" && url.UserInfo == "" && url.Port != 0,
                "a web address must be an http or https URL with no password, such as https://play.example.com/gamewire");
            string scheme = url!.Scheme is "https" or "wss" ? "wss" : "ws";
            string path = url.AbsolutePath == "/" ? DefaultPath : url.AbsolutePath;
            return new Uri($"{scheme}://{url.Authority}{path}{url.Query}");
        }
    }
}
