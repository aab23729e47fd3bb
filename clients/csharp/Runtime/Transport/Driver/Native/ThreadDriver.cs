#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Threading;

namespace Gamewire.Transport
{
    /// <summary>A driver that takes its turns on a background thread, with the system's sockets.</summary>
    internal sealed class ThreadDriver : Driver
    {
        // A wait on a socket cannot be cut short without garbage, so this is how late work left by another thread can be.
        private const long LongestWait = 10 * Time.Millisecond;

        private readonly UdpCarrier? udp;
        private readonly AutoResetEvent? webNews;

        private ThreadDriver(Session session, Dialer dialer, UdpCarrier? udp, WebCarrier? web, AutoResetEvent? webNews) : base(session, dialer, udp, web)
        {
            this.udp = udp;
            this.webNews = webNews;
        }

        public static Driver Create(Session session, Dialer dialer, Destination to)
        {
            UdpCarrier? udp = to.Host == null ? null : new UdpCarrier(to.Host, to.Port, session);
            if (to.Web == null) return new ThreadDriver(session, dialer, udp, null, null);
            var news = new AutoResetEvent(false); // left to the collector, since a socket may set it while closing
            return new ThreadDriver(session, dialer, udp, new WebCarrier(() => new NativeWebSocket(to.Web, () => news.Set())), news);
        }

        public override void Start()
        {
            base.Start();
            AppDomain.CurrentDomain.DomainUnload += Unloading;
            new Thread(Run) { Name = "Gamewire", IsBackground = true }.Start();
        }

        // Unity is about to reload its scripts, and to abort our thread.
        private void Unloading(object? sender, EventArgs e) => Stop();

        private void Run()
        {
            try
            {
                // If the process freezes after Now is read, packets will wait that timeouts must allow for.
                while (Turn(Now) is long next)
                {
                    if (next > 0) Wait(Math.Clamp(next - Now, 0, LongestWait));
                }
            }
            catch (Exception e) // it would end the process
            {
                Fault(e);
            }
            finally
            {
                AppDomain.CurrentDomain.DomainUnload -= Unloading;
                Finish();
            }
        }

        private void Wait(long duration)
        {
            if (ExpectsWeb) webNews!.WaitOne((int)((duration + Time.Millisecond - 1) / Time.Millisecond));
            else udp!.Wait(duration, LongestWait);
        }
    }
}
#endif
