#nullable enable
using System;

namespace Gamewire.Transport
{
    /// <summary>A message that is being put together, in arrays of the pool's.</summary>
    internal struct Assembly
    {
        // A message may be in ScatterBase separate stretches, and one more for every ScatterBytes of its size, up to
        // MaxScatter. That bounds the work of a fragment, and no loss scatters a message as much.
        private const int ScatterBase = 16, ScatterBytes = 128, MaxScatter = 16_384;

        private byte[]? data;
        private ExtentSet arrived;

        public int Size { get; private set; }

        public int Done { get; private set; }

        public bool Begun => data != null;

        public bool Complete => Begun && Done == Size;

        /// <summary>Adds a whole message or a fragment, of the same size as the last. Returns false if that leaves it too scattered.</summary>
        public bool Add(ref Frame f, BufferPool pool)
        {
            if (data == null)
            {
                Size = f.Size;
                data = pool.Take(Size);
            }
            Buffer.BlockCopy(f.Data.Array!, f.Data.Offset, data, f.Offset, f.Data.Count);
            Done = f.IsFragment ? Done + arrived.Add(new Extent(f.Offset, f.Offset + f.Data.Count), pool) : Size;
            return arrived.Count <= Math.Min(ScatterBase + Size / ScatterBytes, MaxScatter);
        }

        /// <summary>Gives the message to the game, and leaves this empty.</summary>
        public void HandOver(int channel, Inbox inbox)
        {
            inbox.Message(channel, data!, Size);
            data = null;
            Free(inbox.Pool);
        }

        public void Free(BufferPool pool)
        {
            pool.Give(data);
            arrived.Free(pool);
            this = default;
        }
    }
}
