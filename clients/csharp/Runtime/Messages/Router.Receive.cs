#nullable enable
using System;

namespace Gamewire.Messages
{
    public sealed partial class Router
    {
        /// <summary>
        /// Is for a game that polls the connection itself, and must be shown every event. It reports whether the event was a
        /// message on one of the schema's channels, and so has been dealt with. Closed fails the pending requests, and is
        /// still the game's to handle.
        /// </summary>
        public bool Dispatch(in ConnectionEvent e)
        {
            if (e.Kind == EventKind.Closed)
            {
                closed = e.Reason;
                Expire();
            }
            if (e.Kind != EventKind.Message || (channels >> e.Channel & 1) == 0) return false;

            ReceivedAt = e.At;
            reader.Reset(e.Data);
            Envelope header = Envelope.Read(reader);
            if (reader.Failed) Drop(e, header, null, MessageFault.Malformed, "its header is damaged");
            else if (!routes.TryGetValue(header.Id, out Route route) || route.Type.Since > Version) Drop(e, header, null, MessageFault.Schema);
            else Receive(e, header, route);
            return true;
        }

        private void Receive(in ConnectionEvent e, in Envelope header, Route route)
        {
            MessageType type = route.Type;
            bool request = header.Kind == EnvelopeKind.Request;
            if (e.Channel != type.Channel) Drop(e, header, type, MessageFault.Malformed, "it came on the wrong channel");
            else if (header.Kind >= EnvelopeKind.Reply) Answered(e, header, type);
            else if (type.Direction == MessageDirection.ToServer) Drop(e, header, type, MessageFault.Direction);
            else if (request != (type.Reply != null)) Drop(e, header, type, MessageFault.Malformed, "it and the schema disagree on whether it is a request");
            else
            {
                ArraySegment<byte> body = e.Data.Slice(reader.Position / 8);
                Route.Subscriber[] subscribers = route.Subscribers;
                foreach (Route.Subscriber subscriber in subscribers)
                {
                    if (subscriber.Run != null && !Deliver(e, header, body, route, subscriber)) return;
                }
                if (route.Server != null) Deliver(e, header, body, route, route.Server);
                else if (request || subscribers.Length == 0) Drop(e, header, type, MessageFault.Unhandled);
            }
        }

        // It decodes afresh for each subscriber, since the one before may have changed the value.
        private bool Deliver(in ConnectionEvent e, in Envelope header, ArraySegment<byte> body, Route route, Route.Subscriber subscriber)
        {
            reader.Reset(body);
            Decode(route.Value);
            if (reader.Failed)
            {
                Drop(e, header, route.Type, MessageFault.Malformed);
                return false;
            }
            subscriber.Run!(header.Number);
            return true;
        }

        private void Decode(IMessage message)
        {
            reader.Version = Version;
            message.Decode(reader);
            if (reader.Remaining >= 8) reader.Fail("bytes follow its last field");
        }

        private void Drop(in ConnectionEvent e, in Envelope header, MessageType? type, MessageFault cause, string? detail = null)
        {
            // This saves the caller a wait. If it cannot be sent, the caller times out.
            if (header.Kind == EnvelopeKind.Request) Refuse(e.Channel, header.Id, header.Number, cause);
            if (drops.Add(type?.Name ?? "", cause, outlet.Now, out ulong total))
            {
                string name = type?.Name ?? (cause == MessageFault.Schema ? $"id {header.Id}" : "a message");
                string why = cause switch
                {
                    MessageFault.Unhandled => "nothing handles it",
                    MessageFault.Direction => "only a client may send it",
                    MessageFault.Schema => "the schema does not have it",
                    _ => $"it does not decode: {detail ?? reader.Error}",
                };
                log($"Gamewire dropped {name}, {total} in all: {why}");
            }
            onDrop?.Invoke(cause, type);
        }
    }
}
