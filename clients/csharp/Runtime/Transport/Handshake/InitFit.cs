#nullable enable

namespace Gamewire.Transport
{
    /// <summary>
    /// Finds out whether inits go unanswered because the path is too narrow for them, and not because the server is
    /// busy. After each round of inits, the first few hellos are padded to the same size.
    /// </summary>
    internal struct InitFit
    {
        private const int PaddedHellos = 4;

        // How often only small hellos must have been answered before the path is blamed. Once could be an outage.
        private const int LeastMisfits = 2;

        private int size, hellos, misfits;
        private bool fits;

        /// <summary>Blames the path, if the evidence does. Every path must carry an init of the least size.</summary>
        public CloseReason? Failure => fits || size <= Datagram.MinSize || misfits < LeastMisfits ? null :
            new CloseReason(CloseCause.PathMtu, $"the path drops the handshake's datagram of {size} bytes; a shorter token would make that smaller");

        public void InitSent(int bytes)
        {
            size = bytes;
            hellos = 0;
        }

        /// <summary>Returns the size to pad the next hello to.</summary>
        public int NextHello() => ++hellos > PaddedHellos ? 0 : size;

        /// <summary>Notes a reply to the latest hellos.</summary>
        public void Replied()
        {
            if (size == 0 || hellos == 0) return;
            if (hellos > PaddedHellos) misfits++;
            else fits = true;
        }
    }
}
