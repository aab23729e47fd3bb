#nullable enable
#if UNITY_WEBGL && !UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Gamewire.Transport
{
    /// <summary>
    /// A pumped driver that the page also pumps between frames: whenever a socket has news, and on a timer. A hidden tab gets
    /// few frames or none, but its messages still arrive, so it stays connected. A close also finishes with nobody polling.
    /// </summary>
    internal sealed class BrowserDriver : PumpedDriver
    {
        private static readonly List<BrowserDriver> Running = new List<BrowserDriver>();
        private static readonly Action WakeCallback = Wake; // kept, since the page holds a pointer to it

        private BrowserDriver(Session session, Dialer dialer, Uri address) : base(session, dialer, () => new BrowserWebSocket(address)) { }

        public static Driver Create(Session session, Dialer dialer, Destination to) => new BrowserDriver(session, dialer, to.Web!);

        public override void Start()
        {
            Running.Add(this);
            if (Running.Count == 1) GamewireStartWaking(WakeCallback);
            base.Start();
        }

        public override void Pump()
        {
            base.Pump();
            if (Finished && Running.Remove(this) && Running.Count == 0) GamewireStopWaking();
        }

        [AOT.MonoPInvokeCallback(typeof(Action))]
        private static void Wake()
        {
            for (int i = Running.Count - 1; i >= 0; i--) Running[i].Pump();
        }

        [DllImport("__Internal")]
        private static extern void GamewireStartWaking(Action callback);

        [DllImport("__Internal")]
        private static extern void GamewireStopWaking();
    }
}
#endif
