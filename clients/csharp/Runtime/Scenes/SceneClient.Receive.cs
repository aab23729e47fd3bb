#nullable enable
using System;
using Gamewire.Prediction;
using Gamewire.Replication;
using Gamewire.Scenes.Internal;
using Gamewire.Timeline;

namespace Gamewire.Scenes
{
    // What the server sends.
    public sealed partial class SceneClient
    {
        private const string Malformed = "a scene's message is malformed; is the server a scene?";

        private readonly BitReader reader = new BitReader();

        private void Handle(in ConnectionEvent e)
        {
            if (e.Kind == EventKind.Closed) Lose(e.Reason!, e.At);
            if (e.Kind != EventKind.Message) return;
            reader.Reset(e.Data);
            switch (e.Channel)
            {
                case Channel.Tick:
                    if (visit != null) ReceiveSnapshot(visit, e);
                    break;
                case Channel.Clock:
                    if (!clock.Pong(e.Data, e.At)) Fail(Malformed);
                    break;
                default:
                    if (!ReceiveFrame(e)) Fail(Malformed);
                    break;
            }
        }

        // Gives up on a server that makes no sense.
        private void Fail(string why)
        {
            link.Abort(why);
            End(new CloseReason(CloseCause.Violation, why));
        }

        private void ReceiveSnapshot(Visit current, in ConnectionEvent e)
        {
            int of = (int)reader.ReadBits(Epoch.Bits);
            Ack ack = SnapshotHead.ReadAck(reader, current.Applied);
            if (reader.Failed) Fail(Malformed);
            if (reader.Failed || of != epoch) return;

            Replica replica = current.Replica;
            ulong before = replica.Tag;
            if (replica.Decode(e.Data.Slice(SnapshotHead.Bytes)) != DecodeResult.Taken) Fail(replica.Error!);
            else if (replica.Tag == before) return; // it was skipped, as part of a broken chain
            else if (!current.Acknowledge(ack)) Fail("the server acknowledged an input that was never made");
            else
            {
                if (current != drawn) Show(current);
                current.Learn(e.At);
            }
        }

        // These return false if the frame is malformed.
        private bool ReceiveFrame(in ConnectionEvent e)
        {
            int of = (int)reader.ReadBits(Epoch.Bits);
            var kind = (FrameKind)reader.ReadBits(8 - Epoch.Bits);
            if (kind != FrameKind.Control) return Queue(kind, of, e);
            var sort = (ControlSort)reader.ReadUvarint();
            if (sort == ControlSort.Welcome) return Enter(of);
            if (visit == null || of != epoch) return false; // control frames come in order
            if (sort == ControlSort.Period) return ChangePeriod(visit);
            if (sort == ControlSort.Entities) visit.ReadControlled(reader);
            return !reader.Failed; // a later release may have more sorts
        }

        private bool ChangePeriod(Visit current)
        {
            ulong tick = reader.ReadUvarint();
            long period = (long)reader.ReadUvarint(63);
            if (reader.Failed || !Nanos.IsPeriod(period)) return false;
            current.SetPeriod(tick, period);
            clock.SetPeriod(tick, Nanos.ToTimeSpan(period));
            return true;
        }

        private bool Enter(int next)
        {
            var welcome = new Welcome(reader);
            if (reader.Failed) return false;
            Deliver(all: true);
            bool back = welcome.Back && welcome.Room == drawn?.Welcome.Room;
            if (!back) Show(null);
            if (Reason != null) return true; // a handler has closed the client
            epoch = next;
            var replica = new Replica(new ReplicaConfig { Kinds = Array.ConvertAll(kinds, k => k.Marked), MaxEntities = welcome.MaxEntities });
            visit = new Visit(welcome, replica, kinds, controls, faults, totals);
            clock.Reset();
            hold = welcome.Hold;
            lostBy = null;
            SendFrame(FrameKind.Control, 0, Array.Empty<byte>());
            if (back) faults.Call(Back);
            else faults.Call(RoomEntered, welcome.Name);
            return true;
        }

        // Has everything leave that was shown, and makes way for another visit's entities.
        private void Show(Visit? next)
        {
            drawn?.Clear();
            drawn = next;
        }
    }
}
