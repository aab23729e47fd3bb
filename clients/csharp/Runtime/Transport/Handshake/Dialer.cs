#nullable enable
using System;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Gamewire.Transport
{
    /// <summary>What a successful handshake leaves.</summary>
    internal sealed class Agreement
    {
        public readonly Parameters Server;
        public readonly PacketCipher Cipher;
        public readonly long RoundTrip; // a first guess

        public Agreement(Parameters server, PacketCipher cipher, long roundTrip) => (Server, Cipher, RoundTrip) = (server, cipher, roundTrip);
    }

    /// <summary>
    /// The handshake, without socket or clock. It goes on until there is an <see cref="Agreement"/> or a
    /// <see cref="Failure"/>; the timeout is its caller's. Paths number the addresses that the server's name has.
    /// </summary>
    internal sealed class Dialer
    {
        public const int EveryPath = -1;
        private const int Version = 1, HelloSize = 128, CookieSize = 20, InitsForEachCookie = 4;
        private const long Interval = 250 * Time.Millisecond, Grace = Time.Second;

        private static readonly byte[] Magic = Encoding.ASCII.GetBytes("gamewire");

        // One for the process, so that two of its connections behind one address never replace each other.
        private static readonly byte[] Instance = Random(8);

        private readonly ICrypto crypto;
        private readonly byte[] secret, payload;
        private readonly byte[]? serverKey;
        private byte[]? ephemeral;
        private Noise? noise;
        private byte[] cookie = Array.Empty<byte>();
        private int initsLeft, initPath;
        private long nextSend;
        private long firstHello = Time.Never, firstReply = Time.Never; // each exchange bounds the round trip from above
        private CloseCause doubt;
        private InitFit fit;
        private int doubts;
        private long firstDoubt;

        public Dialer(ConnectionConfig config, byte[]? serverKey, ConnectOptions options)
            : this(config.Crypto!, serverKey, Random(Datagram.KeySize), Parameters.Encode(config, options, Instance)) { }

        public Dialer(ICrypto crypto, byte[]? serverKey, byte[] secret, byte[] payload) =>
            (this.crypto, this.serverKey, this.secret, this.payload) = (crypto, serverKey, secret, payload);

        public Agreement? Agreement { get; private set; }

        public CloseReason? Failure { get; private set; }

        /// <summary>What unauthenticated replies, or their absence, suggest is wrong, if anything. It explains a timeout better than silence does.</summary>
        public CloseReason? Doubt => doubts > 0 ? new CloseReason(doubt) : fit.Failure;

        private byte[] Ephemeral => ephemeral ??= Noise.PublicKey(crypto, secret);

        /// <summary>Returns the datagram that is due, if any, and its path.</summary>
        public ArraySegment<byte>? Transmit(long now, out int path)
        {
            path = initsLeft > 0 ? initPath : EveryPath;
            if (doubts >= 2 && now - firstDoubt >= Grace) Failure ??= Doubt;
            if (Failure != null || Agreement != null || now < nextSend) return null;
            nextSend = now + Interval;
            firstHello = Math.Min(firstHello, now);
            if (initsLeft == 0) return Hello(Ephemeral, Math.Max(HelloSize, fit.NextHello()));
            initsLeft--;
            var w = new Writer();
            w.Byte(Datagram.Init).Byte(Version).Byte(Version).Byte(Version).Bytes(cookie).Bytes(Ephemeral).Bytes(noise!.Sealed!);
            fit.InitSent(w.Length);
            return w.Written;
        }

        /// <summary>Returns a hello with this key, padded to a size.</summary>
        public static ArraySegment<byte> Hello(byte[] key, int size)
        {
            var w = new Writer();
            w.Byte(Datagram.Hello).Bytes(Magic).Byte(Version).Byte(Version).Bytes(key).Length = size;
            return w.Written;
        }

        /// <summary>Goes back to hellos at once, because there is a new path.</summary>
        public void StartOver(long now)
        {
            initsLeft = 0;
            nextSend = now;
            fit = default;
        }

        /// <summary>Returns whether the datagram was a reply that inits will follow.</summary>
        public bool Receive(ArraySegment<byte> datagram, int path, long now)
        {
            if (Failure != null || Agreement != null || datagram.Count > Datagram.MaxSize) return false;
            var r = new Reader(datagram);
            switch (r.Byte())
            {
                case Datagram.Reply: return ReceiveReply(r, path, now);
                case Datagram.Response: ReceiveResponse(r, now); break;
            }
            return false;
        }

        private bool ReceiveReply(Reader r, int path, long now)
        {
            bool ours = r.Bytes(Datagram.KeySize).SequenceEqual(Ephemeral);
            byte[] offered = r.Bytes(CookieSize).ToArray();
            int version = r.Byte();
            byte[] key = r.Bytes(Datagram.KeySize).ToArray();
            if (!ours || r.Failed || r.Left > 0 || initsLeft > 0) return false;

            if (version != Version || !Trust(key))
            {
                doubt = version != Version ? CloseCause.Version : CloseCause.ServerKey;
                if (doubts++ == 0) firstDoubt = now;
                return false;
            }
            fit.Replied();
            (cookie, initPath, initsLeft, nextSend, doubts) = (offered, path, InitsForEachCookie, now, 0);
            firstReply = Math.Min(firstReply, now);
            return true;
        }

        // With no key to insist on, the latest reply's is taken. Whoever offers a second key could as well have posed as the server.
        private bool Trust(byte[] key)
        {
            if (serverKey != null && !key.SequenceEqual(serverKey)) return false;
            if (serverKey != null && noise != null) return true;
            byte[] prologue = Magic.Concat(new byte[] { Version, Version, Version }).ToArray();
            var attempt = new Noise(crypto, prologue, key, secret, Ephemeral, payload);
            if (attempt.Sealed == null) return false;
            noise = attempt;
            return true;
        }

        private void ReceiveResponse(Reader r, long now)
        {
            bool ours = r.Bytes(8).SequenceEqual(Ephemeral.Take(8));
            byte[] serverEphemeral = r.Bytes(Datagram.KeySize).ToArray();
            if (!ours || r.Left < Datagram.TagSize) return;
            if (noise?.Open(serverEphemeral, r.Rest().ToArray()) is not var (plain, toServer, toClient)) return;
            Parameters? server = Parameters.Decode(plain);
            if (server == null) return;
            Failure = server.Refusal;
            long roundTrip = Math.Min(firstReply - firstHello, now - firstReply);
            if (Failure == null) Agreement = new Agreement(server, new PacketCipher(crypto, toServer, toClient, server.ConnectionId), roundTrip);
            Array.Clear(secret, 0, secret.Length);
        }

        public static byte[] Random(int count)
        {
            var bytes = new byte[count];
        #pragma warning disable SYSLIB0023 // obsolete in .NET 6, but no linker strips it
            using var source = new RNGCryptoServiceProvider();
        #pragma warning restore SYSLIB0023
            source.GetBytes(bytes);
            return bytes;
        }
    }
}
