using System;
using System.Collections.Generic;
using System.Linq;
using Gamewire.Transport;
using static Gamewire.Tests.Check;
using static Gamewire.Transport.Time;

namespace Gamewire.Tests
{
    /// <summary>The rules of docs/web-format.md, "Falling back", in virtual time. The server answers within a step of 10 ms.</summary>
    internal static class FallbackTests
    {
        private const long Step = 10 * Millisecond;

        public static void ADialOpensASocketOnlyWhenUdpIsSlow()
        {
            Equal((750L, true), Dial(new FakeUdp(), replying: false), "with no reply");
            Equal((2000L, false), Dial(new FakeUdp(), replying: true), "with no response");
            Equal(0L, Dial(new FakeUdp { Failure = new CloseReason(CloseCause.Unreachable) }, replying: false).OpenedAt, "with no address");
        }

        public static void HealthyOrLossyUdpOpensNoSocket()
        {
            foreach (double loss in new[] { 0, 0.3 })
            {
                var net = new Net { Loss = loss };
                net.Run(120 * Second);
                Equal(0, net.Sockets.Count, $"sockets at a loss of {loss}");
            }
        }

        public static void AConnectionLeavesUdpThatFailsAndReturnsWhenItHeals()
        {
            var net = new Net();
            net.Run(Second);
            net.UdpPasses = _ => false;
            Between(750, 1250, net.Until(Carrier.WebSocket), "ms to the socket");
            net.Run(10 * Second);
            net.UdpPasses = _ => true;
            Between(800, 2900, net.Until(Carrier.Udp), "ms back to UDP");
            net.Run(4900 * Millisecond);
            True(!net.Sockets.Single().Disposed, "the socket is kept at first");
            net.Run(200 * Millisecond);
            True(net.Sockets.Single().Disposed, "the socket is closed after 5 s");
        }

        public static void OnlyAFreshAckByTheCarrierInUseIsAnAnswer()
        {
            foreach (var (by, hold, answer) in new[] { (Carrier.Udp, 0, true), (Carrier.Udp, 255, false), (Carrier.WebSocket, 0, false) })
            {
                Session session = Bench.Connect(new ConnectionConfig(), Step);
                session.Receive(new Peer().Ack(Peer.Number(Peer.Drain(session, 0).Single()), (byte)hold), Step, by);
                Equal(!answer, session.CarrierFailed(Second), $"failure after an ack by {by} with a hold of {hold}");
            }
        }

        public static void UdpFailsAfter750MsOrFourRoundTripsIfThatIsLonger()
        {
            foreach (var (rtt, patience) in new[] { (100, 750), (400, 1600) })
            {
                Session session = Bench.Connect(new ConnectionConfig(), rtt * Millisecond);
                True(Peer.Asks(Peer.Drain(session, 0).Single()), "it asks");
                True(!session.CarrierFailed((patience - 1) * Millisecond), $"UDP has not failed before {patience} ms");
                True(session.CarrierFailed((patience + 1) * Millisecond), $"UDP has failed after {patience} ms");
            }
        }

        public static void UdpThatLastsShortensTheWaitHoweverItCameIntoUse()
        {
            var net = new Net { UdpPasses = d => d[0] == Datagram.Hello };
            net.Until(Carrier.WebSocket);
            net.Until(Carrier.Udp);
            net.Until(Carrier.WebSocket);
            net.UdpPasses = _ => true;
            net.Sockets.Last().End = new SocketEnd(1006);
            net.Run(31 * Second);
            net.UdpPasses = d => d[0] == Datagram.Hello;
            net.Until(Carrier.WebSocket);
            Between(2800, 2900, net.Until(Carrier.Udp), "ms on the socket");
        }

        public static void AnAnswerCallsOffTheSocket()
        {
            var net = new Net { UdpPasses = _ => false, SocketsOpen = false };
            net.Run(1500 * Millisecond);
            net.UdpPasses = _ => true;
            net.Run(Second);
            True(net.Sockets.Single().Disposed && net.Session.Carrier == Carrier.Udp, "it stays on UDP");
        }

        public static void UdpThatPassesOnlyHellosIsTriedEverLessOften()
        {
            var net = new Net { UdpPasses = d => d[0] == Datagram.Hello };
            foreach (int seconds in new[] { 2, 4, 8, 16, 32, 64, 64 })
            {
                net.Until(Carrier.WebSocket);
                Between(1000 * seconds + 800, 1000 * seconds + 900, net.Until(Carrier.Udp), "ms on the socket");
            }
            net.UdpPasses = _ => true;
            net.Run(30 * Second + 500 * Millisecond); // it lasts until its last answer, and those come 400 ms apart
            net.UdpPasses = d => d[0] == Datagram.Hello;
            net.Until(Carrier.WebSocket);
            Between(2800, 2900, net.Until(Carrier.Udp), "ms on the socket, after UDP had lasted");
        }

        public static void ASocketThatGoesSilentIsReplaced()
        {
            foreach (bool withUdp in new[] { true, false })
            {
                var net = new Net(withUdp) { UdpPasses = _ => false };
                net.Run(3 * Second);
                net.Silent = net.Sockets.Single();
                net.Run(5 * Second);
                Between(7000, 7600, net.Sockets[1].BegunAt / Millisecond, "when the second is opened");
                True(net.Silent.Disposed && net.Session.Carrier == Carrier.WebSocket && net.Session.Answered, "it plays on the second");
            }
        }

        public static void SocketsThatFailAreTriedEverLessOften()
        {
            var net = new Net { UdpPasses = _ => false, CloseCode = 1006 };
            net.Run(8 * Second);
            IEnumerable<long> pauses = net.Sockets.Zip(net.Sockets.Skip(1), (a, b) => (b.BegunAt - a.BegunAt - Step) / Millisecond);
            Equal("100 200 400 800 1600 2000 2000", string.Join(" ", pauses), "pauses");
            Equal("the WebSocket closed with code 1006", net.Web.Failure!.Text);
        }

        public static void ARefusedOriginGetsNoSecondSocket()
        {
            var net = new Net { UdpPasses = _ => false, CloseCode = 4403 };
            net.Run(5 * Second);
            True(net.Sockets.Count == 1 && !net.Session.Ended, "with UDP it waits for that");
            net = new Net(withUdp: false) { CloseCode = 4403 };
            net.Run(Second);
            Equal(CloseCause.Origin, net.Session.Poll().Last().Reason!.Cause);
        }

        public static void ASocketToAnotherServerEndsNothing()
        {
            var net = new Net { UdpPasses = _ => false, SocketsReset = true };
            net.Run(5 * Second);
            True(!net.Session.Ended && net.Sockets.Count > 2, "each such socket is closed");
            net.UdpPasses = _ => true;
            net.Run(3 * Second);
            True(net.Session.Carrier == Carrier.Udp && net.Session.Answered, "it plays on UDP");
        }

        public static void APumpJudgesNoTimeoutUntilTheBrowserCanDeliver()
        {
            var session = new Session(new ConnectionConfig().Resolve());
            var driver = new ClockedDriver(session, new FakeSocket { Opened = true });
            driver.PumpAt(0);
            driver.PumpAt(60 * Second);
            driver.PumpAt(60 * Second + Step);
            True(!session.Ended, "the frame after a freeze judges nothing");
            driver.PumpAt(61 * Second);
            Equal(CloseCause.Timeout, session.Poll().Single().Reason!.Cause, "the next frame, even at 1 Hz");
            True(driver.Finished && driver.Socket.Disposed, "the socket is let go");
        }

        public static void ASocketThatCannotBeClosedThrowsAtNobody()
        {
            var session = new Session(new ConnectionConfig().Resolve());
            var driver = new ClockedDriver(session, new FakeSocket { Opened = true, DisposeThrows = true });
            driver.PumpAt(0);
            driver.Stop();
            True(driver.Finished && driver.Socket.Disposed, "the socket is let go");
            Equal(CloseCause.Shutdown, session.Poll().Single().Reason!.Cause);
        }

        private static Dialer NewDialer() => new Dialer(new ConnectionConfig().Resolve(), null, new ConnectOptions());

        private static byte[] Reply(byte[] hello) =>
            new Writer().Byte(Datagram.Reply).Bytes(hello.Skip(11).Take(32).ToArray()).Bytes(new byte[20]).Byte(1).Bytes(Bytes("09" + Script.Zeros(31))).Written.ToArray();

        // Returns when a socket was opened, and whether the hello that it then got went by UDP too.
        private static (long OpenedAt, bool ByUdp) Dial(FakeUdp udp, bool replying)
        {
            FakeSocket? socket = null;
            var dialling = new Dialling(NewDialer(), udp, new WebCarrier(() => socket = new FakeSocket { Opened = true }));
            long now = -Step;
            while (socket == null)
            {
                now += Step;
                Equal(null, dialling.Transmit(now, now));
                while (udp.Sent.TryDequeue(out byte[]? d))
                {
                    if (replying && d[0] == Datagram.Hello) dialling.Receive(Reply(d), 1, now);
                }
            }
            dialling.Transmit(now + Step, now + Step);
            Equal(Datagram.Hello, socket.Sent.Single()[0]);
            if (replying)
            {
                dialling.Receive(Reply(socket.Sent.Peek()), 1, now + Step);
                dialling.Receive(Reply(socket.Sent.Dequeue()), Dialling.WebPath, now + Step);
                dialling.Transmit(now + Step, now + Step);
                Equal(Datagram.Init, socket.Sent.Single()[0], "what follows on the socket, though a late reply by UDP came first");
            }
            return (now / Millisecond, udp.Sent.Count > 0);
        }

        private sealed class ClockedDriver : PumpedDriver
        {
            private long now;

            public ClockedDriver(Session session, FakeSocket socket) : base(session, NewDialer(), () => socket) => Socket = socket;

            public FakeSocket Socket { get; }

            public override long Now => now;

            public void PumpAt(long time)
            {
                now = time;
                Pump();
            }
        }

        /// <summary>A session that sends a message every 50 ms, with its carriers and a server that answers all that asks.</summary>
        private sealed class Net
        {
            private readonly FakeUdp udp = new FakeUdp();
            private readonly Peer peer = new Peer();
            private readonly Random random = new Random(1);
            private readonly Fallback fallback;
            private long now;

            public Net(bool withUdp = true)
            {
                Session.WatchesCarrier = true;
                Web = new WebCarrier(() =>
                {
                    Sockets.Add(new FakeSocket { BegunAt = now, Opened = SocketsOpen && CloseCode == 0, End = CloseCode == 0 ? null : new SocketEnd(CloseCode) });
                    return Sockets.Last();
                });
                fallback = new Fallback(Session, withUdp ? udp : null, Web);
            }

            public Session Session { get; } = Bench.Connect(new ConnectionConfig(), Step);

            public WebCarrier Web { get; }

            public List<FakeSocket> Sockets { get; } = new List<FakeSocket>();

            public Func<byte[], bool> UdpPasses { get; set; } = _ => true;

            public double Loss { get; set; }

            public bool SocketsOpen { get; set; } = true;

            public bool SocketsReset { get; set; }

            public int CloseCode { get; set; }

            public FakeSocket? Silent { get; set; }

            public void Run(long duration)
            {
                for (long end = now + duration; now < end; now += Step)
                {
                    while (udp.Sent.TryDequeue(out byte[]? d))
                    {
                        if (UdpPasses(d) && random.NextDouble() >= Loss) Answer(d, Carrier.Udp);
                    }
                    while (Sockets.LastOrDefault() is FakeSocket socket && socket != Silent && socket.Sent.TryDequeue(out byte[]? d)) Answer(d, Carrier.WebSocket);
                    if (now % (5 * Step) == 0) Session.Send(1, new byte[4], null, now);
                    Session.Flush();
                    fallback.Steer(now, now);
                    Session.Expire(now);
                    foreach (byte[] packet in Peer.Drain(Session, now))
                    {
                        if (Session.Carrier == Carrier.Udp) udp.Send(packet);
                        else Web.Send(packet);
                    }
                }
            }

            /// <summary>Returns how many milliseconds it takes to be on a carrier.</summary>
            public long Until(Carrier carrier)
            {
                long began = now;
                for (; Session.Carrier != carrier; Run(Step)) True(!Session.Ended && now - began < 100 * Second, $"it moves to {carrier}");
                return (now - began) / Millisecond;
            }

            private void Answer(byte[] datagram, Carrier by)
            {
                bool hello = datagram[0] == Datagram.Hello;
                if (hello) Equal(512, datagram.Length, "a probe's size");
                else if (!Peer.Asks(datagram)) return;
                byte[] answer = hello ? Reply(datagram) : SocketsReset && by == Carrier.WebSocket ? Peer.Reset : peer.Ack(Peer.Number(datagram));
                if (!fallback.Take(answer, by, UdpPaths.InUse, now)) Session.Receive(answer, now, by);
            }
        }
    }
}
