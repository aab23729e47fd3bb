using System;
using System.Collections.Generic;
using System.Linq;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>Sessions without a handshake or a cipher, for tests in virtual time.</summary>
    internal static class Bench
    {
        /// <summary>Leaves text as it is. Its tag is the nonce, so a packet number that is expanded wrongly still fails.</summary>
        private sealed class Clear : ICrypto
        {
            public void X25519(byte[] secret, byte[] point, byte[] result) => throw new NotSupportedException();

            public void Hkdf(byte[] salt, byte[] secret, byte[] info, byte[] output) => throw new NotSupportedException();

            public void Seal(byte[] key, byte[] nonce, ArraySegment<byte> associated, ArraySegment<byte> box) =>
                nonce.CopyTo(box.Array!, box.Offset + box.Count - 16);

            public bool Open(byte[] key, byte[] nonce, ArraySegment<byte> associated, ArraySegment<byte> box) =>
                BitConverter.ToInt64(box.Array!, box.Offset + box.Count - 12) == BitConverter.ToInt64(nonce, 4);
        }

        /// <summary>Returns a session that is connected at time 0, to a server with the same config.</summary>
        public static Session Connect(ConnectionConfig config, long roundTrip)
        {
            config = config.Resolve();
            var server = new Parameters { MaxDatagram = config.MaxDatagram, Ceiling = config.Ceiling, Timestamps = config.Timestamps, AckDelay = config.AckDelay.Ticks, Timeout = config.Timeout.Ticks, ResetToken = new byte[16] };
            server.Channels.AddRange(config.Channels!.Select(c => new ChannelLimits(c)));
            var session = new Session(config);
            session.Start(new Agreement(server, new PacketCipher(new Clear(), new byte[32], new byte[32], 0), roundTrip), 0);
            Check.Equal(EventKind.Connected, session.TakeEvent().Kind);
            return session;
        }

        public static IEnumerable<ConnectionEvent> Poll(this Session session)
        {
            for (int count = session.BeginPoll(); count > 0; count--) yield return session.TakeEvent();
        }
    }
}
