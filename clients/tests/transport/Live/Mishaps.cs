using System;
using System.Net;
using System.Net.Sockets;
using System.Reflection;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>What a device or a runtime does to a connection. The server's half is mishaps_test.go.</summary>
    internal static class Mishaps
    {
        private sealed class Brittle : ICrypto
        {
            private readonly ICrypto inner = new ManagedCrypto();
            public volatile string Broken = "";

            private ICrypto For(string method) => method == Broken ? throw new DllNotFoundException("no " + method) : inner;

            public void X25519(byte[] secret, byte[] point, byte[] result) => For("X25519").X25519(secret, point, result);

            public void Hkdf(byte[] salt, byte[] secret, byte[] info, byte[] output) => inner.Hkdf(salt, secret, info, output);

            public void Seal(byte[] key, byte[] nonce, ArraySegment<byte> associated, ArraySegment<byte> box) => For("Seal").Seal(key, nonce, associated, box);

            public bool Open(byte[] key, byte[] nonce, ArraySegment<byte> associated, ArraySegment<byte> box) => For("Open").Open(key, nonce, associated, box);
        }

        /// <summary>An address that no socket can be opened for.</summary>
        private sealed class Nowhere : IPEndPoint
        {
            public Nowhere() : base(IPAddress.Loopback, 1) { }

            public override AddressFamily AddressFamily => AddressFamily.Unknown;
        }

        private static Game? undisposed; // or the collector might close it first

        /// <summary>Needs a server that echoes.</summary>
        public static void Faults(Args args)
        {
            ADeadSocketIsReplaced(args);
            ANetworkWithNoRouteLooksTheNameUpAgain(args);
            SocketsForbidFragments(args);
            APortThatRefusesIsOnlySilent();
            ANameThatCannotBeLookedUpIsUnreachable();
            foreach (string method in new[] { "X25519", "Open", "Seal" }) CryptographyThatThrowsIsAFault(args, method);
        }

        /// <summary>The process is frozen for longer than our timeout. The server waits for one connection, and gives up on the other.</summary>
        public static void Suspension(Args args)
        {
            using Game kept = new Game(args, Game.Config()), dropped = new Game(args, Game.Config());
            RoundTrip(kept);
            RoundTrip(dropped);
            kept.Connection.SetTimeout(TimeSpan.FromSeconds(int.Parse(args["timeout"])));
            kept.Send(0, new byte[] { 0 });
            dropped.Send(0, new byte[] { 1 });
            Equal("Timeout, from the server", dropped.UntilClosed().WithUndelivered(false).ToString());
            kept.Connection.SetTimeout(TimeSpan.FromMinutes(1));
            RoundTrip(kept);
            kept.Finish();
        }

        /// <summary>Unloads a domain in which a connection was forgotten, as Unity does when scripts change. Only Mono can.</summary>
        public static void Reload(Args args)
        {
            AppDomain scripts = AppDomain.CreateDomain("scripts");
            Equal(0, scripts.ExecuteAssembly(typeof(Mishaps).Assembly.Location, new[] { "forget", "address=" + args["address"], "key=" + args["key"] }));
            AppDomain.Unload(scripts);
        }

        /// <summary>Quits as an IL2CPP player does, with one connection up and one that is still dialling.</summary>
        public static void Quit(Args args)
        {
            Forget(args);
            using var silent = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
            silent.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            var dialling = new Game(silent.LocalEndPoint.ToString(), Game.Config(), new ConnectOptions { InsecureSkipVerify = true });
            Equal(2, UnityEngine.Application.Listeners, "connections that listen for the quit");
            UnityEngine.Application.Quit();

            // A thread stops listening as it ends.
            True(System.Threading.SpinWait.SpinUntil(() => UnityEngine.Application.Listeners == 0, TimeSpan.FromSeconds(5)), "both threads end");
            Equal(CloseCause.Shutdown, dialling.UntilClosed().Cause);
        }

        public static void Forget(Args args) => RoundTrip(undisposed = new Game(args, Game.Config()));

        /// <summary>Sends a last message, and drops every reference to its connection.</summary>
        public static void Abandon(Args args)
        {
            // Mono takes any word on a stack for a reference, so the game gets a thread that ends.
            var player = new System.Threading.Thread(() =>
            {
                var game = new Game(args, Game.Config());
                RoundTrip(game);
                game.Send(0, Pattern(7, 100_000));
            });
            player.Start();
            player.Join();
            for (; UnityEngine.Application.Listeners > 0; System.Threading.Thread.Sleep(20)) GC.Collect();
        }

        private static void ANetworkWithNoRouteLooksTheNameUpAgain(Args args)
        {
            using var game = new Game(args, Game.Config());
            RoundTrip(game);
            object udp = Udp(game), old = Field(udp, "path");
            udp.GetType().GetField("addresses", BindingFlags.NonPublic | BindingFlags.Instance)!.SetValue(udp, new IPEndPoint[] { new Nowhere() });
            game.Connection.Driver.Rebind(new Nowhere());
            game.Until(() => Field(udp, "path") != old);
            RoundTrip(game);
            game.Finish();
        }

        // Not every runtime has the option on macOS.
        private static void SocketsForbidFragments(Args args)
        {
            if (System.Runtime.InteropServices.RuntimeInformation.IsOSPlatform(System.Runtime.InteropServices.OSPlatform.OSX)) return;
            using var game = new Game(args, Game.Config());
            for (int sockets = 0; sockets < 2; sockets++)
            {
                RoundTrip(game);
                object path = Field(Udp(game), "path");
                True(((Socket)Field(path, "socket")).DontFragment, "don't-fragment is set");
                game.Connection.Rebind();
                game.Until(() => Field(Udp(game), "path") != path);
            }
            Equal(1152, game.Connection.FragmentSize);
            game.Finish();
        }

        // Sends then fail with EPIPE, as they do once iOS has reclaimed a suspended app's socket.
        private static void ADeadSocketIsReplaced(Args args)
        {
            using var game = new Game(args, Game.Config());
            for (int deaths = 0; deaths < 2; deaths++)
            {
                RoundTrip(game);
                ((Socket)Field(Field(Udp(game), "path"), "socket")).Shutdown(SocketShutdown.Send);
            }
            RoundTrip(game);
            game.Finish();
        }

        // A socket that is connected to itself holds its port, and the system refuses everyone else.
        private static void APortThatRefusesIsOnlySilent()
        {
            using var closed = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
            closed.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            closed.Connect(closed.LocalEndPoint);
            using var game = new Game(closed.LocalEndPoint.ToString(), new ConnectionConfig { Timeout = TimeSpan.FromSeconds(1) }, new ConnectOptions { InsecureSkipVerify = true });
            Equal("Timeout", game.UntilClosed().ToString());
        }

        // The name is too long for a query, so none leaves the machine.
        private static void ANameThatCannotBeLookedUpIsUnreachable()
        {
            using var game = new Game(new string('a', 300) + ":1", Game.Config(), new ConnectOptions { InsecureSkipVerify = true });
            CloseReason reason = game.UntilClosed();
            True(reason.Cause == CloseCause.Unreachable && reason.Text != "", $"{reason} is Unreachable, and says why");
        }

        // X25519 fails in the handshake, Open in the background, and Seal on the game's thread.
        private static void CryptographyThatThrowsIsAFault(Args args, string method)
        {
            var crypto = new Brittle { Broken = method == "X25519" ? method : "" };
            ConnectionConfig config = Game.Config();
            config.Crypto = crypto;
            using var game = new Game(args, config);
            if (crypto.Broken == "") RoundTrip(game);
            crypto.Broken = method;
            game.Connection.Send(0, new byte[4]);
            CloseReason reason = game.UntilClosed();
            True(reason.Cause == CloseCause.Fault && reason.Text.Contains("no " + method), $"{reason} is a fault in {method}");
        }

        private static void RoundTrip(Game game)
        {
            bool echoed = false;
            game.Handle = e => echoed |= e.Kind == EventKind.Message;
            game.Send(0, new byte[4]);
            game.Until(() => echoed);
        }

        private static object Udp(Game game) => Field(game.Connection.Driver, "udp");

        private static object Field(object of, string name) => of.GetType().GetField(name, BindingFlags.NonPublic | BindingFlags.Instance)!.GetValue(of);
    }
}
