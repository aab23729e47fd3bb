#nullable enable
using System;
using Gamewire.Messages;
using Gamewire.Scenes.Internal;

namespace Gamewire.Scenes
{
    /// <summary>What a message is about, and when it happened.</summary>
    public readonly struct SceneEvent
    {
        internal SceneEvent(in Letter letter, bool gone) => (Id, Gone, Tick, Addressee) = (letter.Id, gone, letter.Tick, letter.Addressee);

        /// <summary>The entity that it was emitted for. It is zero for a message that was sent or broadcast, and for an event that was only heard.</summary>
        public ulong Id { get; }

        /// <summary>Whether that entity is not shown: it has left, or came and went unseen.</summary>
        public bool Gone { get; }

        /// <summary>The server's tick.</summary>
        public ulong Tick { get; }

        /// <summary>In a demo, for a message to a single player: the entity that this player controlled, or 0. Otherwise it is null.</summary>
        public ulong? Addressee { get; }
    }

    // Messages, each at the moment being drawn.
    public sealed partial class SceneClient
    {
        private readonly Router router;
        private readonly Mailbox mailbox = new Mailbox();
        private SceneEvent handling;

        /// <summary>
        /// Has a handler called for each message of a type, in the frame that draws its tick, until the result is disposed. By
        /// then what the server spawned in that tick is shown. The message is reused, so copy what must outlive the call.
        /// </summary>
        /// <exception cref="ArgumentException">The schema lacks the type, or only a client may send it.</exception>
        public IDisposable On<T>(Action<SceneEvent, T> handler) where T : class, IMessage
        {
            if (handler == null) throw new ArgumentNullException(nameof(handler));
            return router.Handle<T>(message => faults.Call(handler, handling, message));
        }

        /// <summary>Sends a message to the scene that the player is in. If the player is moved first, nobody handles it. The caller keeps it.</summary>
        /// <exception cref="ArgumentException">It is a request, is not ours to send, or has a value that the schema does not allow.</exception>
        public SendResult Send(IMessage message) => router.Send(message);

        /// <summary>
        /// Sends a request, as <see cref="Router.Call"/> does. If the result is Queued, done is called exactly once. If the
        /// connection is lost before the answer, the error's cause is Away.
        /// </summary>
        /// <exception cref="ArgumentException">The request is not ours to send, or has a value that the schema does not allow.</exception>
        public SendResult Call<TReply>(IRequest<TReply> request, Action<TReply?, RequestError?> done, TimeSpan timeout = default)
            where TReply : class, IMessage
        {
            if (done == null) throw new ArgumentNullException(nameof(done));
            return router.Call(request, (reply, error) => faults.Call(done, reply, error), timeout);
        }

        // Returns false if the frame is malformed.
        private bool Queue(FrameKind kind, int of, in ConnectionEvent e)
        {
            var letter = new Letter { Epoch = kind == FrameKind.Answer ? epoch : of, Tick = reader.ReadUvarint(), Channel = e.Channel - Channel.Control, At = e.At };
            if (kind == FrameKind.Event) letter.Id = reader.ReadUvarint();
            bool elsewhere = kind == FrameKind.Answer && reader.ReadUvarint() != visit?.Welcome.Room;
            if (reader.Failed) return false;
            letter.Data = e.Data.Slice(reader.Position / 8);

            if (elsewhere) Dispatch(letter); // its room's ticks mean nothing here
            else if (letter.Epoch == epoch || Epoch.After(letter.Epoch, epoch)) mailbox.Add(letter);
            if (mailbox.Overfull) Deliver(all: true);
            return !mailbox.Overfull; // or else so much is for scenes that the player has yet to enter
        }

        // Hands over the messages of the ticks that have been drawn, or all that is left of an epoch which is ending.
        private void Deliver(bool all)
        {
            int done = 0;
            for (; done < mailbox.Count && visit != null && !Interrupted; done++)
            {
                Letter letter = mailbox[done];
                if (Epoch.After(letter.Epoch, epoch)) break;
                if (letter.Epoch != epoch) continue;
                if (!all && !visit.HasDrawn(letter.Tick, letter.Id)) break;
                Dispatch(letter);
            }
            mailbox.RemoveFirst(done);
        }

        private void Dispatch(in Letter letter)
        {
            handling = new SceneEvent(letter, letter.Id != 0 && drawn?.ValueOf(letter.Id) == null);
            router.Dispatch(new ConnectionEvent(EventKind.Message, letter.Channel, letter.Data, 0, letter.At.Ticks, null));
        }

        private sealed class Outlet : IOutlet
        {
            private readonly SceneClient client;

            public Outlet(SceneClient client) => this.client = client;

            public TimeSpan Now => client.link.Now;

            public SendResult Send(int channel, ReadOnlySpan<byte> data) => client.State switch
            {
                SceneState.Away => SendResult.Away,
                SceneState.Closed => SendResult.Closed,
                _ => client.SendFrame(FrameKind.Message, channel, data),
            };
        }
    }
}
