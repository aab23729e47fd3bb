#nullable enable
using System;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Gamewire.Transport
{
    /// <summary>The initiator's side of Noise_NK_25519_ChaChaPoly_SHA256, towards one server key.</summary>
    internal sealed class Noise
    {
        private static readonly byte[] Name = Encoding.ASCII.GetBytes("Noise_NK_25519_ChaChaPoly_SHA256");

        private readonly ICrypto crypto;
        private readonly byte[] secret, hash, chain; // the last two as the first message leaves them

        public Noise(ICrypto crypto, byte[] prologue, byte[] serverKey, byte[] secret, byte[] ephemeral, byte[] payload)
        {
            (this.crypto, this.secret, chain) = (crypto, secret, Name);
            hash = Mix(Mix(Mix(Name, prologue), serverKey), ephemeral);
            if (!Agree(serverKey, out byte[] shared)) return;
            byte[] key;
            (chain, key) = Derive(chain, shared);
            Sealed = payload.Concat(new byte[Datagram.TagSize]).ToArray();
            crypto.Seal(key, new byte[12], hash, Sealed);
            hash = Mix(hash, Sealed);
        }

        /// <summary>The first message's payload, or null if the server's key is of low order.</summary>
        public byte[]? Sealed { get; }

        public static byte[] PublicKey(ICrypto crypto, byte[] secret)
        {
            byte[] basePoint = new byte[Datagram.KeySize], key = new byte[Datagram.KeySize];
            basePoint[0] = 9;
            crypto.X25519(secret, basePoint, key);
            return key;
        }

        /// <summary>Opens the second message, or returns null. It changes no state, so a forgery spoils nothing.</summary>
        public (ArraySegment<byte> Payload, byte[] ToServer, byte[] ToClient)? Open(byte[] serverEphemeral, byte[] box)
        {
            if (!Agree(serverEphemeral, out byte[] shared)) return null;
            (byte[] last, byte[] key) = Derive(chain, shared);
            if (!crypto.Open(key, new byte[12], Mix(hash, serverEphemeral), box)) return null;
            (byte[] toServer, byte[] toClient) = Derive(last, Array.Empty<byte>());
            return (new ArraySegment<byte>(box, 0, box.Length - Datagram.TagSize), toServer, toClient);
        }

        private bool Agree(byte[] point, out byte[] shared)
        {
            shared = new byte[Datagram.KeySize];
            crypto.X25519(secret, point, shared);
            int any = 0;
            foreach (byte b in shared) any |= b;
            return any != 0;
        }

        private (byte[], byte[]) Derive(byte[] salt, byte[] input)
        {
            var both = new byte[2 * Datagram.KeySize];
            crypto.Hkdf(salt, input, Array.Empty<byte>(), both);
            return (both.Take(Datagram.KeySize).ToArray(), both.Skip(Datagram.KeySize).ToArray());
        }

        private static byte[] Mix(byte[] hash, byte[] data)
        {
        #pragma warning disable SYSLIB0021 // obsolete in .NET 6, but SHA256.Create finds its class by name, which a linker may strip
            using var sha = new SHA256Managed();
        #pragma warning restore SYSLIB0021
            return sha.ComputeHash(hash.Concat(data).ToArray());
        }
    }
}
