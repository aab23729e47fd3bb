#nullable enable
using System;
using System.Collections.Generic;
using static Gamewire.Transport.Settings;

namespace Gamewire.Messages
{
    public sealed partial class Router
    {
        private readonly List<Pending> pending = new List<Pending>(); // oldest first
        private readonly TimeSpan defaultTimeout;
        private readonly int maxPending;
        private ulong lastNumber, late;
        private CloseReason? closed;

        /// <summary>
        /// Sends a request. If the result is Queued, done is called exactly once, in a later poll, with either a reply that
        /// it may keep or an error. Otherwise it is never called. The result is also QueueFull while MaxPending requests are
        /// unanswered. A timeout of zero means the config's.
        /// </summary>
        /// <exception cref="ArgumentException">The request is not ours to send, or has a value that the schema does not allow.</exception>
        public SendResult Call<TReply>(IRequest<TReply> request, Action<TReply?, RequestError?> done, TimeSpan timeout = default)
            where TReply : class, IMessage
        {
            if (done == null) throw new ArgumentNullException(nameof(done));
            MessageType type = Outbound(request);
            TimeSpan deadline = outlet.Now + ChooseTimeout(timeout, defaultTimeout);
            if (pending.Count >= maxPending) return SendResult.QueueFull;
            SendResult result = Transmit(EnvelopeKind.Request, ++lastNumber, request);
            if (result == SendResult.Queued) pending.Add(new Pending(lastNumber, type, deadline, (reply, error) => done((TReply?)reply, error)));
            return result;
        }

        /// <summary>Fails the requests whose time is up. A game that uses <see cref="Dispatch"/> calls it after each poll.</summary>
        public void Expire()
        {
            TimeSpan now = outlet.Now;
            for (int i = 0; i < pending.Count;)
            {
                if (closed != null) Take(i).Done(null, new RequestError(MessageFault.Closed, reason: closed));
                else if (pending[i].Deadline <= now) Take(i).Done(null, new RequestError(MessageFault.Timeout));
                else i++;
            }
        }

        /// <summary>Fails every request. The outlet must refuse new ones meanwhile.</summary>
        internal void FailPending(RequestError error)
        {
            while (pending.Count > 0) Take(0).Done(null, error);
        }

        private static TimeSpan ChooseTimeout(TimeSpan timeout, TimeSpan byDefault) =>
            Choose("Timeout", timeout, byDefault, TimeSpan.FromTicks(1), TimeSpan.FromDays(365));

        private void Answered(in ConnectionEvent e, in Envelope header, MessageType type)
        {
            int i = 0;
            while (i < pending.Count && pending[i].Number != header.Number) i++;
            if (i == pending.Count)
            {
                late++;
                return;
            }
            (IMessage? reply, RequestError? error) = (null, null);
            if (header.Kind == EnvelopeKind.Reply && type == pending[i].Request.Reply) Decode(reply = type.Create());
            else if (header.Kind == EnvelopeKind.Failure && type == pending[i].Request) error = Envelope.ReadFailure(reader);
            else reader.Fail("it does not answer the request that it names");
            if (reader.Failed)
            {
                Drop(e, header, type, MessageFault.Malformed);
                (reply, error) = (null, new RequestError(MessageFault.Malformed));
            }
            Take(i).Done(reply, error);
        }

        // A request leaves the list before its callback runs, so it ends once even if that throws.
        private Pending Take(int i)
        {
            Pending taken = pending[i];
            pending.RemoveAt(i);
            return taken;
        }

        private readonly struct Pending
        {
            public readonly ulong Number;
            public readonly MessageType Request;
            public readonly TimeSpan Deadline;
            public readonly Action<IMessage?, RequestError?> Done;

            public Pending(ulong number, MessageType request, TimeSpan deadline, Action<IMessage?, RequestError?> done) =>
                (Number, Request, Deadline, Done) = (number, request, deadline, done);
        }
    }
}
